package drift

// This file tells a rename from a removal.

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
)

// newNameOf returns the name under which a missing table or column lives on. A source that has no history only shows that one has
// gone, and that one of the same shape has come.
func newNameOf(d Drift) string {
	var heirs []string
	switch d.Facet {
	case OfTable:
		for _, t := range d.Is.Schema.Tables {
			isNew := !slices.ContainsFunc(d.Was.Schema.Tables, func(old *schema.Table) bool { return isSameTable(old, t) })
			if isNew && slices.EqualFunc(t.Columns, d.Was.Table.Columns, func(a, b *schema.Column) bool { return a.Name == b.Name }) ||
				isNew && slices.Contains(t.FormerNames, d.Was.Table.Name) {
				heirs = append(heirs, FullName(t))
			}
		}
	case OfColumn:
		gone := d.Was.Table.Column(ColumnName(d.Fields[0]))
		for _, column := range d.Is.Table.Columns {
			if gone == nil || d.Was.Table.Column(column.Name) != nil {
				continue
			}
			if slices.Contains(column.FormerNames, gone.Name) {
				return column.Name
			}
			if d.Is.Source.Kind != source.Migrations && column.Type == gone.Type && column.Nulls == gone.Nulls {
				heirs = append(heirs, column.Name)
			}
		}
	case OfType, OfNulls, OfValues, OfKey:
	}
	if len(heirs) != 1 {
		return ""
	}
	return heirs[0]
}

// FullName returns the name of a table with its schema or, if it names none, that of its class.
func FullName(t *schema.Table) string {
	if t.Namespace != "" {
		return t.Namespace + "." + t.Name
	}
	return cmp.Or(t.Name, t.Class)
}
