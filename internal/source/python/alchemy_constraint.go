package python

// This file reads SQLAlchemy's keys, indexes and checks.

import (
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

// addLaterKey reads an index or a constraint that stands after its table, such as Index("by_code", Order.code, unique=True).
func (r *reader) addLaterKey(at place) {
	call := r.bound(at.scope, at.index)
	var t *alchemyTable
	var names []lazy
	for _, item := range at.statement().Value.Items {
		switch item.Kind {
		case syntax.Keyword:
		case syntax.Attribute:
			if t = r.tableBehind(at, item.X); t == nil || t.byAttribute[item.Text] == nil {
				return
			}
			names = append(names, textValue(t.byAttribute[item.Text].Name).given)
		default:
			names = append(names, r.later(at, item))
		}
	}
	if call.args.positional = names; t != nil {
		r.addConstraint(t, call)
	}
}

// addLaterColumn reads a column that is given to a class after it is declared, such as Order.note = Column(Text).
func (r *reader) addLaterColumn(at place) {
	s := at.statement()
	if s.Target.Kind != syntax.Attribute || s.Value == nil || !slices.Contains([]string{"Column", "mapped_column"}, s.Value.LastName()) {
		return
	}
	column, isColumn := r.asColumn(r.eval(at, s.Value))
	if t := r.tableBehind(at, s.Target.X); t != nil && isColumn {
		column.attribute = s.Target.Text
		r.addColumn(t, column)
	}
}

// tableBehind returns the table that an expression such as Order or orders.c stands for, or nil.
func (r *reader) tableBehind(at place, e *syntax.Expr) *alchemyTable {
	if e.Kind == syntax.Attribute && (e.Text == "c" || e.Text == "columns") {
		return r.plainTable(r.eval(at, e.X))
	}
	if c := r.eval(at, e).class; c != nil && r.isMapped(c) {
		return r.mappedTable(c)
	}
	return nil
}

func (r *reader) addConstraint(t *alchemyTable, v value) {
	if !r.spend(len(t.Columns) * len(v.args.positional) / scanStep) {
		return
	}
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
		r.addCheck(t, v)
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

// addCheck reads a condition such as status IN ('open', 'paid'), which may be SQL or a call of in_.
func (r *reader) addCheck(t *alchemyTable, constraint value) {
	condition := constraint.args.at(0, "sqltext")
	if condition.isNamed("text") {
		condition = condition.args.at(0, "text")
	}
	if condition.kind == instanceKind && condition.of.kind == methodKind && condition.of.text == "in_" {
		subject := *condition.of.of
		if subject.isNamed("column", "literal_column") {
			subject = subject.args.at(0, "text")
		}
		for _, name := range t.columnNames([]lazy{subject.given}) {
			if column := t.Column(name); column != nil && column.Values == nil {
				r.setValues(column, condition.args.at(0, "other"))
				column.ValuesPos = constraint.pos
			}
		}
		return
	}
	inCatalog := catalog.Table{Table: *t.Table}
	for column, values := range inCatalog.NewCheck("", phrase.Of(condition.asText(), sql.PostgreSQL)).Lists {
		if column.Values == nil && len(values) > 0 {
			column.Values, column.ValuesPos = values, constraint.pos
		}
	}
}
