package python

// This file puts SQLAlchemy's columns and constraints together into tables.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// alchemyState is what a reader remembers of SQLAlchemy's tables, also of those outside the source.
type alchemyState struct {
	tables   []*alchemyTable
	isMapped map[*class]bool
	byClass  map[*class]*alchemyTable
	byPos    map[contract.Position]*alchemyTable
	byName   map[string]*alchemyTable
	// isSearched marks the files whose tables have been read in search of the target of a foreign key.
	isSearched map[string]bool
	// dialects are those whose own types are in use.
	dialects map[schema.Dialect]bool
}

func newAlchemyState() alchemyState {
	return alchemyState{
		isMapped: map[*class]bool{}, byClass: map[*class]*alchemyTable{}, byPos: map[contract.Position]*alchemyTable{},
		byName: map[string]*alchemyTable{}, isSearched: map[string]bool{}, dialects: map[schema.Dialect]bool{},
	}
}

// An alchemyTable is a table whose foreign keys may still lack their types.
type alchemyTable struct {
	*schema.Table
	// owner is the class that declares the table, if one does.
	owner *class
	// targets has, for each column that takes its type from another, the dotted name of that.
	targets map[*schema.Column]string
	// saysNulls marks the columns that state nullable themselves.
	saysNulls map[*schema.Column]bool
}

// An alchemyColumn is a call of Column or mapped_column, or an annotation that stands for one.
type alchemyColumn struct {
	// parts are the positional arguments: a name, a type and constraints.
	parts           []value
	args            arguments
	readsAnnotation bool
	// hint is nil unless an annotation counts.
	hint       *hint
	annotation value
	// The attribute is that of the class which declares the column at a place. A column of a plain Table has only a position.
	attribute string
	class     *class
	at        place
	pos       contract.Position
}

func (r *reader) asColumn(v value) (_ alchemyColumn, isColumn bool) {
	if v.kind != instanceKind {
		return alchemyColumn{}, false
	}
	base, args := r.construct(v, func(base value) bool { return base.isNamed("Column", "mapped_column") })
	column := alchemyColumn{args: args, readsAnnotation: base.isNamed("mapped_column"), pos: v.pos}
	if base.kind == unknownKind {
		return alchemyColumn{}, false
	}
	for _, part := range args.positional {
		column.parts = append(column.parts, part())
	}
	return column, true
}

func (r *reader) newAlchemyTable(table *schema.Table, name value) *alchemyTable {
	t := &alchemyTable{Table: table, targets: map[*schema.Column]string{}, saysNulls: map[*schema.Column]bool{}}
	t.Name = name.asText()
	r.alchemy.tables = append(r.alchemy.tables, t)
	r.alchemy.byName[t.Name] = cmp.Or(r.alchemy.byName[t.Name], t)
	return t
}

// plainTable returns the table of a call of Table, and nil for any other value.
func (r *reader) plainTable(call value) *alchemyTable {
	isOfOtherLibrary := !isOfSQLAlchemy(call) && !strings.HasSuffix(call.callee().text, ".db.Table")
	if call.kind != instanceKind || !call.isNamed("Table") || isOfOtherLibrary || call.args.at(0, "name").kind != textKind {
		return nil
	}
	if t := r.alchemy.byPos[call.pos]; t != nil {
		return t
	}
	t := r.newAlchemyTable(&schema.Table{Pos: call.pos}, call.args.at(0, "name"))
	r.alchemy.byPos[call.pos] = t
	t.IsOpen = call.args.isOpen
	r.addItems(t, call.args.positional[min(1, len(call.args.positional)):])
	r.addTableOptions(t, call.args)
	return t
}

// addTableArguments reads __table_args__.
func (r *reader) addTableArguments(t *alchemyTable, v value) {
	if v.kind != listKind {
		v = listValue(v.given)
	}
	r.addItems(t, v.items)
}

// addItems adds columns, and then the constraints and options among them.
func (r *reader) addItems(t *alchemyTable, items []lazy) {
	var others []value
	for _, item := range items {
		v := item()
		if column, isColumn := r.asColumn(v); isColumn {
			r.addColumns(t, []alchemyColumn{column})
		} else {
			others = append(others, v)
		}
	}
	for _, v := range others {
		switch {
		case v.kind == dictKind:
			r.addTableOptions(t, updated(arguments{}, v))
		case v.isNamed("MetaData"):
			r.addTableOptions(t, v.args)
		default:
			r.addConstraint(t, v)
		}
	}
}

func (r *reader) addTableOptions(t *alchemyTable, options arguments) {
	if t.Namespace = cmp.Or(options.get("schema").asText(), t.Namespace); t.Namespace == "public" {
		t.Namespace = ""
	}
	t.Comment = cmp.Or(options.get("comment").asText(), t.Comment)
	t.IsOpen = t.IsOpen || options.named["autoload_with"] != nil || options.get("autoload").isTrue()
}

func (r *reader) addConstraint(t *alchemyTable, v value) {
	switch v.name() {
	case "PrimaryKeyConstraint":
		t.PrimaryKey = t.columnNames(v.args.positional)
		for _, name := range t.PrimaryKey {
			if column := t.Column(name); column != nil && !t.saysNulls[column] {
				column.Nulls = contract.Forbidden
			}
		}
	case "UniqueConstraint":
		addUniqueKey(t.Table, t.columnNames(v.args.positional))
	case "Index":
		isPartial := v.args.get("postgresql_where").isSet() || v.args.get("sqlite_where").isSet()
		if v.args.get("unique").isTrue() && !isPartial && len(v.args.positional) > 0 {
			addUniqueKey(t.Table, t.columnNames(v.args.positional[1:]))
		}
	case "ForeignKeyConstraint":
		names, targets := v.args.at(0, "columns").texts(), v.args.at(1, "refcolumns").texts()
		for i := range min(len(names), len(targets)) {
			if column := t.Column(names[i]); column != nil && column.Type == "" {
				t.targets[column] = targets[i]
			}
		}
	case "CheckConstraint":
		t.addCheck(v)
	}
}

// columnNames returns the names of the columns that a constraint lists, or nil if it has an expression.
func (t *alchemyTable) columnNames(items []lazy) (names []string) {
	for _, item := range items {
		v := item()
		i := slices.IndexFunc(t.Columns, func(c *schema.Column) bool {
			return v.kind == instanceKind && v.isNamed("Column", "mapped_column") && c.Pos.Path == v.pos.Path && c.Pos.Line == v.pos.Line
		})
		switch {
		case v.kind == textKind:
			names = append(names, v.text)
		case i >= 0:
			names = append(names, t.Columns[i].Name)
		default:
			return nil
		}
	}
	return names
}

// addCheck reads a condition such as status IN ('open', 'paid').
func (t *alchemyTable) addCheck(constraint value) {
	condition := constraint.args.at(0, "sqltext")
	if condition.isNamed("text") {
		condition = condition.args.at(0, "text")
	}
	name, values := listedIn(condition.asText())
	if column := t.Column(name); column != nil && column.Values == nil {
		column.Values, column.ValuesPos = values, constraint.pos
	}
}

var (
	listCondition = regexp.MustCompile(`(?i)^\s*"?(\w+)"?\s+in\s*\(((?:\s*(?:'(?:[^']|'')*'|-?\d+)\s*,?)+)\s*\)\s*$`)
	listedValue   = regexp.MustCompile(`'((?:[^']|'')*)'|(-?\d+)`)
)

func listedIn(condition string) (column string, values []string) {
	match := listCondition.FindStringSubmatch(condition)
	if match == nil {
		return "", nil
	}
	for _, v := range listedValue.FindAllStringSubmatch(match[2], -1) {
		values = append(values, strings.ReplaceAll(v[1], "''", "'")+v[2])
	}
	return match[1], values
}

func (r *reader) addColumns(t *alchemyTable, columns []alchemyColumn) {
	for _, declared := range columns {
		r.addColumn(t, declared)
	}
}

var columnConstraints = strings.Fields(`ForeignKey CheckConstraint Sequence Identity Computed DefaultClause ColumnDefault FetchedValue`)

func (r *reader) addColumn(t *alchemyTable, declared alchemyColumn) {
	args := declared.args
	column := &schema.Column{Name: cmp.Or(args.get("name").asText(), declared.attribute), Pos: declared.pos}
	column.Comment = cmp.Or(args.get("comment").asText(), args.get("doc").asText(), args.get("description").asText())
	sqlType, target := args.get("type_"), absent
	var checks []value
	for _, part := range slices.Backward(declared.parts) {
		switch {
		case part.kind == textKind:
			column.Name = part.text
		case part.isNamed("ForeignKey"):
			target = part.args.at(0, "column")
		case part.isNamed(columnConstraints...):
			checks = append(checks, part)
		case part.isSet():
			sqlType = part
		}
	}
	if column.Name == "" {
		t.IsOpen = true
		return
	}
	if sqlType.isSet() {
		r.setType(column, sqlType)
	} else {
		r.inferType(t, column, declared, target)
	}
	column.Nulls, t.saysNulls[column] = declared.nulls(), args.get("nullable").isSet()
	r.putColumn(t.Table, column)
	switch {
	case args.get("primary_key").isTrue():
		t.PrimaryKey = append(t.PrimaryKey, column.Name)
	case args.get("unique").isTrue():
		addUniqueKey(t.Table, []string{column.Name})
	}
	for _, check := range checks {
		r.addConstraint(t, check)
	}
}

// inferType types a column by its annotation. The target of a foreign key wins over that, once it is found.
func (r *reader) inferType(t *alchemyTable, column *schema.Column, declared alchemyColumn, target value) {
	if other, isColumn := r.asColumn(target); isColumn && r.enter() {
		defer r.leave()
		scratch := &alchemyTable{Table: &schema.Table{}, targets: t.targets, saysNulls: t.saysNulls}
		other.attribute = column.Name
		if r.addColumn(scratch, other); len(scratch.Columns) == 1 && scratch.Columns[0].Type != "" {
			column.Type = scratch.Columns[0].Type
			return
		}
	}
	if target.kind == textKind {
		t.targets[column] = target.text
	}
	if declared.hint != nil {
		r.setType(column, r.typeOfHint(declared))
	}
}

func (c alchemyColumn) nulls() contract.Permission {
	switch nullable := c.args.get("nullable"); {
	case c.args.get("primary_key").isTrue():
		return contract.Forbidden
	case nullable.isSet():
		return nullsIf(nullable)
	case c.hint == nil || c.hint.isOptional:
		return contract.Allowed
	case slices.ContainsFunc(c.hint.types, func(t value) bool { return t.kind == unknownKind }):
		return contract.Unsaid
	}
	return contract.Forbidden
}

// finishAlchemyTables gives the foreign keys of the tables so far the types of their targets.
func (r *reader) finishAlchemyTables() {
	for _, t := range r.alchemy.tables {
		for _, column := range t.Columns {
			r.followKey(t, column)
		}
	}
}

func (r *reader) followKey(t *alchemyTable, column *schema.Column) {
	parts := strings.Split(t.targets[column], ".")
	delete(t.targets, column)
	if len(parts) < 2 || !r.enter() {
		return
	}
	defer r.leave()
	other := r.tableNamed(parts[len(parts)-2])
	if other == nil {
		return
	}
	if target := other.Column(parts[len(parts)-1]); target != nil {
		r.followKey(other, target)
		column.Type = target.Type
	}
}

// tableNamed looks for a table in the source, and then in a bounded number of the files of other sources.
func (r *reader) tableNamed(name string) *alchemyTable {
	const mostSearched = 40
	if t := r.alchemy.byName[name]; t != nil || len(r.alchemy.isSearched) == mostSearched || !r.spend(len(r.files)/16) {
		return t
	}
	var candidates []string
	for file := range r.files {
		isBeside := stemOf(file) != "__init__" && strings.HasSuffix(file, ".py") && isCalledLike(file, name) && MayDependOn(r.source, file)
		if !isPartOf(r.source, file) && (isBeside || usualSourceOf(file) != "") {
			candidates = append(candidates, file)
		}
	}
	for _, file := range likeliestFirst(nearestFirst(candidates, r.source), name) {
		if r.alchemy.byName[name] != nil || len(r.alchemy.isSearched) == mostSearched {
			break
		}
		if !r.alchemy.isSearched[file] {
			r.alchemy.isSearched[file] = true
			r.readAlchemyTables(file)
		}
	}
	return r.alchemy.byName[name]
}

func (r *reader) readAlchemyTables(file string) {
	for _, at := range r.load(file).definitions() {
		if s := at.statement(); s.Value != nil && s.Value.LastName() == "Table" {
			r.plainTable(r.bound(at.scope, at.index))
		} else if s.Body != nil {
			if c := r.bound(at.scope, at.index).class; c != nil && r.isMapped(c) {
				r.mappedTable(c)
			}
		}
	}
}
