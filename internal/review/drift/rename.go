package drift

// This file tells a rename from a removal.

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
)

// newNameOf returns the name under which a missing table or column lives on, if it does. Without a statement that renames it, all that
// shows is that one has gone, and that one of the same shape has come.
func newNameOf(d Drift) (name string, isGuessed bool) {
	var alike []string
	switch d.Facet {
	case OfTable:
		name, alike = heirsOfTable(d.Was, d.Is.Schema)
	case OfColumn:
		name, alike = heirsOfColumn(d.Was.Table, d.Is.Table, ColumnName(d.Fields[0]))
	case OfType, OfNulls, OfValues, OfKey:
	}
	// Migrations that drop one column and add another have said that it is no rename.
	if name == "" && len(alike) == 1 && (d.Facet == OfTable || d.Is.Source.Kind != source.Migrations) {
		return alike[0], true
	}
	return name, false
}

// heirsOfTable returns the name to which statements have moved a table, and those of the new tables that have its columns.
func heirsOfTable(was Binding, now *schema.Schema) (renamed string, alike []string) {
	for _, t := range now.Tables {
		switch {
		case slices.ContainsFunc(was.Schema.Tables, func(old *schema.Table) bool { return isSameTable(old, t) }):
		case slices.Contains(t.FormerNames, was.Table.Name), t.Name != "" && t.Name == was.Table.Name:
			renamed = FullName(t)
		case slices.EqualFunc(t.Columns, was.Table.Columns, func(a, b *schema.Column) bool { return a.Name == b.Name }):
			alike = append(alike, FullName(t))
		}
	}
	return renamed, alike
}

// heirsOfColumn returns the name to which statements have renamed a column, and those of the new columns that have its type and nulls.
func heirsOfColumn(was, is *schema.Table, name string) (renamed string, alike []string) {
	former := columnFinder(was)
	gone := former(name)
	for _, column := range is.Columns {
		switch {
		case gone == nil || former(column.Name) != nil:
		case slices.Contains(column.FormerNames, gone.Name):
			renamed = column.Name
		case column.Type == gone.Type && column.Nulls == gone.Nulls:
			alike = append(alike, column.Name)
		}
	}
	return renamed, alike
}

// FullName returns the name of a table with its schema or, if it names none, that of its class.
func FullName(t *schema.Table) string {
	if t.Namespace != "" {
		return t.Namespace + "." + t.Name
	}
	return cmp.Or(t.Name, t.Class)
}
