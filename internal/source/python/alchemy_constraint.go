package python

// This file reads SQLAlchemy's keys, indexes and checks.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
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
