package python

// This file makes the tables of a Django model.

import (
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
)

// isDjangoModel also takes a class whose base is out of sight, if it names a table or declares one of Django's fields.
func (r *reader) isDjangoModel(c *class) bool {
	isModel := func(base value) bool { return base.library() == "django" && base.isNamed("Model") }
	if slices.ContainsFunc(r.lineage(c.value()), isModel) {
		return true
	}
	if !r.isOpen(c) {
		return false
	}
	meta := r.own(c, "Meta").class
	return meta != nil && r.own(meta, "db_table").isSet() || slices.ContainsFunc(r.basesFirst(r.classes(c)), func(at place) bool {
		s := at.statement()
		if s.Value == nil || s.Value.Kind != syntax.Call || !isFieldName(s.Value.LastName()) {
			return false
		}
		field := r.bound(at.scope, at.index).callee()
		return field.kind == symbolKind && strings.HasPrefix(field.text, "django.db.")
	})
}

func (r *reader) isAbstract(c *class) bool {
	meta := r.own(c, "Meta").class
	return meta != nil && r.own(meta, "abstract").isTrue()
}

// metaOption returns an option of a model's Meta. A model that has no Meta takes that of an abstract base.
func (r *reader) metaOption(c *class, name string) value {
	for _, ancestor := range r.classes(c) {
		if meta := r.own(ancestor, "Meta").class; meta != nil && (ancestor == c || r.isAbstract(ancestor)) {
			return r.find(meta, name)
		}
		if ancestor != c && r.isConcrete(ancestor) {
			break
		}
	}
	return absent
}

// isConcrete reports whether a class is a model with rows, be they in its own table or in that of which it is a proxy.
func (r *reader) isConcrete(c *class) bool { return !r.isAbstract(c) && r.isDjangoModel(c) }

// parentsOf returns the models with tables that a model extends directly, and the classes whose fields go into its own table.
func (r *reader) parentsOf(c *class) (parents, own []*class) {
	isOfParent := map[*class]bool{}
	own = []*class{c}
	for _, ancestor := range r.classes(c)[1:] {
		switch {
		case isOfParent[ancestor]:
		case r.isConcrete(ancestor):
			parents = append(parents, ancestor)
			for _, further := range r.classes(ancestor) {
				isOfParent[further] = true
			}
		case r.isAbstract(ancestor):
			own = append(own, ancestor)
		}
	}
	return parents, own
}

// unproxied returns the model whose table holds a model's rows.
func (r *reader) unproxied(c *class) *class {
	for _, ancestor := range r.classes(c) {
		if r.isConcrete(ancestor) && !r.metaOption(ancestor, "proxy").isTrue() {
			return ancestor
		}
	}
	return c
}

// fieldsOf returns the fields of a model's own table, with the key or the links to its parents that Django adds.
func (r *reader) fieldsOf(c *class) []field {
	if r.django.fields[c] == nil {
		r.django.fields[c] = r.gatherFields(c)
	}
	r.spend(len(r.django.fields[c]) / scanStep)
	return r.django.fields[c]
}

func (r *reader) gatherFields(c *class) (fields []field) {
	parents, own := r.parentsOf(c)
	for _, at := range r.basesFirst(own) {
		if f, isField := r.fieldAt(at); isField {
			fields = append(fields, f)
		}
	}
	hasKey := slices.ContainsFunc(fields, field.isKey)
	var added []field
	for _, parent := range parents {
		parent = r.unproxied(parent)
		link := slices.IndexFunc(fields, func(f field) bool {
			return f.args.get("parent_link").isTrue() && r.relatedModel(c, f.args.at(0, "to")) == parent
		})
		options := arguments{named: map[string]lazy{"primary_key": boolValue(!hasKey).given}}
		hasKey = true
		if link >= 0 {
			fields[link].args = options.then(fields[link].args)
			continue
		}
		options.positional = []lazy{parent.value().given}
		added = append(added, field{name: strings.ToLower(parent.name) + "_ptr", kind: "OneToOneField", args: options})
	}
	if !hasKey && !r.mayInheritKey(c) {
		added = append(added, r.automaticField(c))
	}
	return append(added, fields...)
}

// mayInheritKey reports whether a model has a base that is out of sight, and is not called a mixin.
func (r *reader) mayInheritKey(c *class) bool {
	return slices.ContainsFunc(r.lineage(c.value()), func(base value) bool {
		return base.class == nil && isOutOfSight(base) && !strings.HasSuffix(base.name(), "Mixin")
	})
}

func (r *reader) automaticField(c *class) field {
	f, _ := r.asField(r.call(r.automaticKey(c.at.module.path), arguments{}, c.at.pos()))
	f.name, f.args = "id", arguments{named: map[string]lazy{"primary_key": boolValue(true).given}}
	return f
}

// djangoTables returns a model's table, and those of its many-to-many fields.
func (r *reader) djangoTables(c *class) []*schema.Table {
	if r.isAbstract(c) || r.metaOption(c, "proxy").isTrue() {
		return nil
	}
	r.django.hasModels = true
	t := r.newTable(c)
	name := r.metaOption(c, "db_table")
	if !name.isSet() {
		name = r.defaultTableName(r.labelOf(c), c.name)
	}
	if t.Namespace, t.Name = splitTableName(name.asText()); t.Name == "" {
		r.doubt(t.Pos, c.name, "the name of the table is computed", "db_table")
	}
	t.Comment = cmp.Or(r.metaOption(c, "db_table_comment").asText(), t.Comment)
	tables := []*schema.Table{t}
	fields := r.fieldsOf(c)
	columnNames := map[string]string{}
	for _, f := range fields {
		switch f.kind {
		case "ManyToManyField":
			if !f.args.get("through").isSet() {
				tables = append(tables, r.joinTable(c, t, f))
			}
		case "CompositePrimaryKey":
		default:
			column := r.addField(c, t, f)
			columnNames[f.name], columnNames[f.attributeName()] = column, column
		}
	}
	r.addDjangoKeys(c, t, fields, columnNames)
	return tables
}

// addField returns the name of the field's column.
func (r *reader) addField(c *class, t *schema.Table, f field) string {
	column := r.djangoColumn(c, f)
	if column.Name == "" {
		t.IsOpen = true
		return ""
	}
	r.putColumn(t, column)
	if f.at.scope != nil {
		r.doubtCondition(c, f.at)
	}
	switch {
	case f.isKey():
		t.PrimaryKey = []string{column.Name}
	case f.kind == "OneToOneField" || f.args.get("unique").isTrue():
		t.UniqueKeys = append(t.UniqueKeys, []string{column.Name})
	}
	return column.Name
}

func (r *reader) addDjangoKeys(c *class, t *schema.Table, fields []field, columnNames map[string]string) {
	columnsOf := func(fieldNames value) (columns []string) {
		for _, name := range fieldNames.texts() {
			columns = append(columns, cmp.Or(columnNames[name], name))
		}
		return columns
	}
	for _, f := range fields {
		if f.kind == "CompositePrimaryKey" {
			t.PrimaryKey = columnsOf(listValue(f.args.positional...))
		}
	}
	together := r.metaOption(c, "unique_together")
	keys := together.items
	if together.texts() != nil {
		keys = []lazy{together.given}
	}
	for _, key := range keys {
		addUniqueKey(t, columnsOf(key()))
	}
	for _, constraint := range r.metaOption(c, "constraints").items {
		switch constraint := constraint(); {
		case constraint.isNamed("UniqueConstraint") && !constraint.args.get("condition").isSet():
			addUniqueKey(t, columnsOf(constraint.args.get("fields").or(listValue(constraint.args.positional...))))
		case constraint.isNamed("CheckConstraint"):
			r.addListedValues(t, constraint.args.get("condition").or(constraint.args.get("check")), columnNames)
		}
	}
}

// addListedValues reads a condition such as Q(status__in=["open", "paid"]), for a column without choices.
func (r *reader) addListedValues(t *schema.Table, condition value, columnNames map[string]string) {
	if !condition.isNamed("Q") || len(condition.args.positional) > 0 {
		return
	}
	for lookup, list := range condition.args.named {
		name, isList := strings.CutSuffix(lookup, "__in")
		if column := t.Column(columnNames[name]); isList && column != nil && column.Values == nil {
			r.setValues(column, list())
			column.ValuesPos = condition.pos
		}
	}
}

func addUniqueKey(t *schema.Table, columns []string) {
	if len(columns) > 0 {
		t.UniqueKeys = append(t.UniqueKeys, columns)
	}
}

// joinTable returns the table that Django makes for a many-to-many field.
func (r *reader) joinTable(c *class, owner *schema.Table, f field) *schema.Table {
	target := f.args.at(0, "to")
	related := r.relatedModel(c, target)
	from, to := strings.ToLower(c.name), strings.ToLower(target.callee().text)
	if to = to[strings.LastIndexByte(to, '.')+1:]; related != nil {
		to = strings.ToLower(related.name)
	}
	if from == to {
		from, to = "from_"+from, "to_"+to
	}
	t := &schema.Table{Pos: owner.Pos, IsOpen: to == "", PrimaryKey: []string{"id"}}
	if f.at.module.path != "" {
		t.Pos = f.at.pos()
	}
	name := f.args.get("db_table").or(r.shortened(owner.Name + "_" + f.name))
	if owner.Name != "" {
		t.Namespace, t.Name = splitTableName(name.asText())
	}
	t.Columns = []*schema.Column{r.djangoColumn(c, r.automaticField(c)), r.joinColumn(from, c)}
	if to != "" {
		t.Columns = append(t.Columns, r.joinColumn(to, related))
		t.UniqueKeys = [][]string{{from + "_id", to + "_id"}}
	}
	return t
}

func (r *reader) joinColumn(name string, model *class) *schema.Column {
	return &schema.Column{Name: name + "_id", Type: r.keyType(model), Nulls: contract.Forbidden}
}

func (r *reader) defaultTableName(label value, class string) value {
	if label.kind != textKind {
		return value{}
	}
	return r.shortened(label.text + "_" + strings.ToLower(class))
}

// shortened cuts a name that is too long for the database, and ends it with a hash as Django does.
func (r *reader) shortened(name string) value {
	const hashLength = 4
	longest := map[schema.Dialect]int{schema.PostgreSQL: 63, schema.MySQL: 64}[r.dialect]
	if longest == 0 || len(name) <= longest {
		return textValue(name)
	}
	hash := md5.Sum([]byte(name))
	return textValue(name[:longest-hashLength] + hex.EncodeToString(hash[:])[:hashLength])
}

// splitTableName reads the trick by which db_table names a schema too: "sales"."orders".
func splitTableName(quoted string) (namespace, name string) {
	namespace, name, isQualified := strings.Cut(strings.Trim(quoted, "\"`"), `"."`)
	switch {
	case !isQualified:
		return "", namespace
	case namespace == "public":
		return "", name
	}
	return namespace, name
}
