package python

// This file reads SQLAlchemy's columns.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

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
	if v.isNamed("column_property") {
		v = v.args.at(0, "")
	}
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

func (r *reader) addColumns(t *alchemyTable, columns []alchemyColumn) {
	for _, declared := range columns {
		r.addColumn(t, declared)
	}
}

var columnConstraints = strings.Fields(`ForeignKey CheckConstraint Sequence Identity Computed DefaultClause ColumnDefault FetchedValue`)

// part returns the first of the positional arguments that has a name, or absent.
func (c alchemyColumn) part(name string) value {
	if i := slices.IndexFunc(c.parts, func(part value) bool { return part.isNamed(name) }); i >= 0 {
		return c.parts[i]
	}
	return absent
}

// sqlType returns the type that the column states, or absent.
func (c alchemyColumn) sqlType() value {
	for _, part := range c.parts {
		if part.isSet() && part.kind != textKind && !part.isNamed(columnConstraints...) {
			return part
		}
	}
	return c.args.get("type_")
}

func (r *reader) addColumn(t *alchemyTable, declared alchemyColumn) {
	args := declared.args
	column := &schema.Column{Name: cmp.Or(args.get("name").asText(), declared.attribute), Pos: declared.pos}
	column.Comment = cmp.Or(args.get("comment").asText(), args.get("doc").asText(), args.get("description").asText())
	if len(declared.parts) > 0 {
		column.Name = cmp.Or(declared.parts[0].asText(), column.Name)
	}
	if column.Name == "" {
		t.IsOpen = true
		return
	}
	if sqlType := declared.sqlType(); sqlType.isSet() {
		r.setType(column, sqlType)
	} else {
		r.inferType(t, column, declared)
	}
	column.Nulls, t.saysNulls[column] = declared.nulls(), args.get("nullable").isSet()
	r.putColumn(t.Table, column)
	t.byAttribute[cmp.Or(declared.attribute, column.Name)] = column
	switch {
	case args.get("primary_key").isTrue():
		t.PrimaryKey = append(t.PrimaryKey, column.Name)
	case args.get("unique").isTrue():
		addUniqueKey(t.Table, []string{column.Name})
	}
	r.addConstraint(t, declared.part("CheckConstraint"))
}

// inferType types a column by its annotation. The target of a foreign key wins over that, once it is found.
func (r *reader) inferType(t *alchemyTable, column *schema.Column, declared alchemyColumn) {
	target := declared.part("ForeignKey").args.at(0, "column")
	if other, isColumn := r.asColumn(target); isColumn {
		if sqlType := other.sqlType(); sqlType.isSet() {
			r.setType(column, sqlType)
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
