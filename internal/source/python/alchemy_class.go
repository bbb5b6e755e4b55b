package python

// This file makes the table of a class that SQLAlchemy maps, also through Flask-SQLAlchemy or SQLModel.

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/python/syntax"
)

func isOfSQLAlchemy(v value) bool {
	return slices.Contains([]string{"sqlalchemy", "flask_sqlalchemy", "sqlmodel", "sqlalchemy_utils"}, v.library())
}

// isMapped reports whether a class has a table, or shares that of its parent. Mixins and abstract classes have none.
func (r *reader) isMapped(c *class) bool {
	isMapped, isKnown := r.alchemy.isMapped[c]
	if isKnown || !r.enter() {
		return isMapped
	}
	defer r.leave()
	r.alchemy.isMapped[c] = false
	switch {
	case r.own(c, "__abstract__").isTrue() || r.isDeclarativeBase(c):
	case r.descendsFrom(c, "SQLModel"):
		isMapped = r.keyword(c, "table").isTrue()
	case isDecorated(c.at.statement(), "mapped", "mapped_as_dataclass") || r.hasDeclarativeBase(c):
		isMapped = true
	default:
		isMapped = r.isOpen(c) && (r.find(c, "__tablename__").isSet() || r.own(c, "__table__").isSet() || r.isFlaskModel(c))
	}
	r.alchemy.isMapped[c] = isMapped
	return isMapped
}

func (r *reader) isDeclarativeBase(c *class) bool {
	return isDecorated(c.at.statement(), "as_declarative", "as_declarative_base") ||
		slices.ContainsFunc(r.bases(c), func(base value) bool { return base.isNamed("DeclarativeBase", "DeclarativeBaseNoMeta") })
}

func (r *reader) hasDeclarativeBase(c *class) bool {
	return slices.ContainsFunc(r.lineage(c.value())[1:], func(base value) bool {
		if base.class != nil {
			return r.isDeclarativeBase(base.class)
		}
		return isOfSQLAlchemy(base) && base.isNamed("declarative_base", "Model")
	})
}

// isFlaskModel also takes a base db.Model whose db is out of sight.
func (r *reader) isFlaskModel(c *class) bool {
	return slices.ContainsFunc(r.lineage(c.value()), func(base value) bool {
		return base.isNamed("Model") && (strings.HasPrefix(base.library(), "flask_") || strings.HasSuffix(base.text, ".db.Model"))
	})
}

// mappedParent returns the nearest mapped ancestor, if any, and the classes whose columns a class adds to those of that.
func (r *reader) mappedParent(c *class) (parent *class, own []*class) {
	classes := r.classes(c)
	i := slices.IndexFunc(classes[1:], r.isMapped)
	if i < 0 {
		return nil, classes
	}
	parent = classes[1+i]
	if arguments := r.classAttribute(c, "__mapper_args__"); arguments.entry("concrete").isTrue() {
		return nil, slices.DeleteFunc(classes, func(ancestor *class) bool { return ancestor != c && r.isMapped(ancestor) })
	}
	ofParent := r.classes(parent)
	r.spend(len(classes) * len(ofParent) / scanStep)
	return parent, slices.DeleteFunc(classes, func(ancestor *class) bool { return slices.Contains(ofParent, ancestor) })
}

// mappedTable returns the table of a mapped class, or nil.
func (r *reader) mappedTable(c *class) *alchemyTable {
	if t, isKnown := r.alchemy.byClass[c]; isKnown || !r.enter() {
		return t
	}
	defer r.leave()
	r.alchemy.byClass[c] = nil
	r.alchemy.byClass[c] = r.buildMappedTable(c)
	return r.alchemy.byClass[c]
}

func (r *reader) buildMappedTable(c *class) *alchemyTable {
	parent, own := r.mappedParent(c)
	if given := r.own(c, "__table__"); given.isSet() {
		return r.givenTable(c, given)
	}
	columns, isOpen := r.declaredColumns(c, own)
	name := r.tableNameOf(c, own)
	hasKey := slices.ContainsFunc(columns, func(column alchemyColumn) bool { return column.args.get("primary_key").isTrue() })
	if !name.isSet() && r.isFlaskModel(c) && (parent == nil || hasKey) {
		name = textValue(snakeCase(c.name))
	}
	// Flask-SQLAlchemy passes over the name of a subclass that has no key of its own.
	if parent != nil && (!name.isSet() || !hasKey && (name.kind != textKind || r.isFlaskModel(c))) {
		return r.sharedTable(parent, columns)
	}
	// SQLAlchemy refuses a class without a name for its table, so this is a base or a mixin.
	if !name.isSet() && !r.isOpen(c) || name.kind != textKind && len(columns) == 0 {
		return nil
	}
	t := r.newAlchemyTable(r.newTable(c), name)
	t.owner, t.IsOpen = c, t.IsOpen || isOpen
	if t.Name == "" {
		r.doubt(t.Pos, c.name, "the name of the table is computed", "__tablename__")
	}
	r.addColumns(t, columns)
	r.addTableOptions(t, r.find(c, "metadata").args)
	for _, base := range r.lineage(c.value()) {
		r.addTableOptions(t, base.args.get("metadata").args)
	}
	r.addTableArguments(t, r.directive(c, own, "__table_args__"))
	return t
}

// sharedTable returns the table of a parent, with those of a subclass's columns that it lacks.
func (r *reader) sharedTable(parent *class, columns []alchemyColumn) *alchemyTable {
	t := r.mappedTable(parent)
	for _, column := range columns {
		if t != nil && t.byAttribute[column.attribute] == nil {
			r.addColumn(t, column)
		}
	}
	return t
}

// givenTable returns the table that a class has as __table__. One that also stands on its own is not the class's.
func (r *reader) givenTable(c *class, given value) *alchemyTable {
	t := r.plainTable(given)
	if t == nil {
		return nil
	}
	t.Class = c.name
	if index, _ := c.scope.lastBinding("__table__", len(c.scope.body)); c.scope.body[index].Value != nil &&
		c.scope.body[index].Value.Kind == syntax.Call {
		t.owner = c
	}
	return t
}

// directive returns an attribute such as __tablename__. That of a mapped parent counts only if it is computed for each class.
func (r *reader) directive(c *class, own []*class, name string) value {
	for _, ancestor := range r.classes(c) {
		found := r.own(ancestor, name)
		if found.kind == functionKind || found.kind != absentKind && slices.Contains(own, ancestor) {
			return r.asSeenFrom(c, found)
		}
	}
	return absent
}

func (r *reader) tableNameOf(c *class, own []*class) value {
	name := r.directive(c, own, "__tablename__")
	if r.descendsFrom(c, "SQLModel") {
		return name.or(textValue(strings.ToLower(c.name)))
	}
	return name
}

// declaredColumns returns the columns that some classes give the table of the first.
func (r *reader) declaredColumns(c *class, own []*class) (columns []alchemyColumn, isOpen bool) {
	declarations, isSQLModel := slices.Concat(r.inherited(own)...), r.descendsFrom(c, "SQLModel")
	if isSQLModel {
		declarations = r.basesFirst(own)
	}
	for _, at := range declarations {
		s := at.statement()
		declared := absent
		switch {
		case strings.HasPrefix(s.Name, "__") || s.Annotation != nil && isClassVariable(at):
			continue
		case s.Kind == syntax.Function && isComputed(s):
			declared = r.asSeenFrom(c, r.bound(at.scope, at.index))
		case s.Kind != syntax.Assignment || s.Value != nil && strings.EqualFold(s.Value.LastName(), "relationship"):
			continue
		case s.Value != nil && isPlainlyNoColumn(s) && !isSQLModel:
			continue
		case s.Value != nil:
			declared = r.bound(at.scope, at.index)
		}
		column, isColumn := r.declaredColumn(c, at, declared, isSQLModel)
		if isColumn {
			columns = append(columns, column)
			r.doubtCondition(c, at)
		}
		isOpen = isOpen || !isColumn && declared.kind == unknownKind && (s.Value == nil || s.Value.Kind == syntax.Call)
	}
	return columns, isOpen
}

func (r *reader) declaredColumn(c *class, at place, declared value, isSQLModel bool) (_ alchemyColumn, isColumn bool) {
	column, isColumn := r.asColumn(declared)
	annotation := at.statement().Annotation
	switch {
	case annotation == nil || isColumn && !column.readsAnnotation:
	case isSQLModel && !isColumn && !strings.HasPrefix(at.statement().Name, "_") && at.statement().Name != "model_config":
		column, isColumn = r.sqlModelColumn(at), true
	case isColumn || declared.kind == absentKind && (annotation.Kind == syntax.String || annotation.Kind == syntax.Subscript):
		if v := r.eval(at, annotation); v.isNamed("Mapped") || v.kind == textKind && strings.Contains(v.text, "Mapped[") {
			column, isColumn = r.annotatedColumn(column, r.hintOf(at, v)), true
			column.annotation = v
		}
	}
	column.attribute, column.at, column.pos, column.class = at.statement().Name, at, at.pos(), c
	return column, isColumn
}

// annotatedColumn adds what Mapped says, and any mapped_column within Annotated.
func (r *reader) annotatedColumn(column alchemyColumn, h hint) alchemyColumn {
	for _, extra := range slices.Backward(h.extras) {
		if template, isColumn := r.asColumn(extra); isColumn {
			column.parts = slices.Concat(column.parts, template.parts)
			column.args = template.args.then(column.args)
		}
	}
	column.hint = &h
	return column
}

// sqlModelColumn restates a field of SQLModel as the column that it makes.
func (r *reader) sqlModelColumn(at place) alchemyColumn {
	h := r.hintOf(at, r.eval(at, at.statement().Annotation))
	options := r.fieldOptions(at, h)
	if given := options.get("sa_column"); given.isSet() {
		column, isColumn := r.asColumn(given)
		column.args.isOpen = column.args.isOpen || !isColumn
		return column
	}
	column := alchemyColumn{hint: &h, args: updated(options, options.get("sa_column_kwargs"))}
	if given := options.get("sa_type"); given.isSet() {
		column.parts = append(column.parts, given)
	}
	return column
}
