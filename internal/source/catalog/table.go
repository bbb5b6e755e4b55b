package catalog

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// MaxColumns is the most that either database allows in a table.
const MaxColumns = 4096

// A Table is a table or a view, with the names by which statements address its parts.
type Table struct {
	// Table has no keys, and its columns have no values but those of their types. Copy works these out from Constraints.
	schema.Table
	IsTemporary bool
	Constraints []*Constraint
	// Charset is MySQL's character set for new columns, and Charsets has that of each column. An empty one is the server's.
	Charset  string
	Charsets map[*schema.Column]string
	// Query is that of a view. It is nil where it cannot be read.
	Query *Query
	// neverFound is what Query read when the view was made, and the catalog lacked even then.
	neverFound []string
	rank       int
}

// A Kind is a sort of constraint.
type Kind int

// The kinds of constraint. An Index is any that promises nothing of its columns.
const (
	Index Kind = iota
	PrimaryKey
	Unique
	ForeignKey
	Check
)

// A Constraint is a key, an index or a check.
type Constraint struct {
	Kind Kind
	Name string
	// HasGeneratedName is set where the database has chosen the name.
	HasGeneratedName bool
	// Columns are those of the table itself, so that they follow a change of name. An expression in an index is nil.
	Columns []*schema.Column
	// Lists has the values to which a check limits its columns.
	Lists map[*schema.Column][]string
	// IsImplied is set for an index that MySQL has made for a foreign key, and drops once another can do its work.
	IsImplied bool
	// IsOff is set for a check that is not enforced.
	IsOff bool
	Pos   contract.Position
}

// IsKey reports whether no two rows agree in the constraint's columns.
func (c *Constraint) IsKey() bool {
	return (c.Kind == PrimaryKey || c.Kind == Unique) && len(c.Columns) > 0 && !slices.Contains(c.Columns, nil)
}

// ForbidNulls makes the columns of a key required. Each database has its own rule for when a primary key does that.
func (c *Constraint) ForbidNulls() {
	for _, column := range c.Columns {
		column.Nulls = contract.Forbidden
	}
}

// Constraint returns the constraint that has a name and is of one of some kinds, or nil.
func (t *Table) Constraint(name string, kinds ...Kind) *Constraint {
	for _, c := range t.Constraints {
		if strings.EqualFold(c.Name, name) && slices.Contains(kinds, c.Kind) {
			return c
		}
	}
	return nil
}

// DropConstraint removes a constraint.
func (t *Table) DropConstraint(c *Constraint) {
	t.Constraints = slices.DeleteFunc(t.Constraints, func(other *Constraint) bool { return other == c })
}

// DropColumn removes a column from the table and from its constraints. A constraint goes with its last column.
func (t *Table) DropColumn(column *schema.Column) {
	isDropped := func(c *schema.Column) bool { return c == column }
	t.Columns = slices.DeleteFunc(t.Columns, isDropped)
	t.Constraints = slices.DeleteFunc(t.Constraints, func(c *Constraint) bool {
		hadColumns := len(c.Columns) > 0
		c.Columns = slices.DeleteFunc(c.Columns, isDropped)
		return hadColumns && len(c.Columns) == 0
	})
}

// RenameColumn gives a column another name.
func RenameColumn(c *schema.Column, name string) {
	if !strings.EqualFold(c.Name, name) {
		c.FormerNames = append(c.FormerNames, c.Name)
	}
	c.Name = name
}

// Copy returns a table that is no view as its readers see it.
func (t *Table) Copy() *schema.Table {
	shown := t.Table
	shown.FormerNames, shown.Columns = slices.Clone(t.FormerNames), nil
	copies := make(map[*schema.Column]*schema.Column, len(t.Columns))
	for _, column := range t.Columns {
		copies[column] = CopyColumn(column)
		shown.Columns = append(shown.Columns, copies[column])
	}
	for _, c := range t.Constraints {
		if c.IsKey() {
			addKey(&shown, c)
		}
		for column, values := range c.Lists {
			if limited := copies[column]; limited != nil && !c.IsOff {
				limited.Values, limited.ValuesPos = intersect(limited.Values, values), c.Pos
			}
		}
	}
	return &shown
}

// CopyColumn returns a column that shares nothing with its original.
func CopyColumn(c *schema.Column) *schema.Column {
	copied := *c
	copied.FormerNames, copied.Values = slices.Clone(c.FormerNames), slices.Clone(c.Values)
	return &copied
}

func addKey(t *schema.Table, key *Constraint) {
	names := make([]string, len(key.Columns))
	for i, column := range key.Columns {
		names[i] = column.Name
	}
	switch {
	case key.Kind == PrimaryKey:
		t.PrimaryKey = names
		return
	case !slices.ContainsFunc(t.UniqueKeys, func(other []string) bool { return slices.Equal(other, names) }):
		t.UniqueKeys = append(t.UniqueKeys, names)
	}
	// A name that the database has taken from a column would make every mention of that word concern the table.
	if key.Name != "" && !key.HasGeneratedName {
		t.Uses = append(t.Uses, strings.ToLower(key.Name))
	}
}
