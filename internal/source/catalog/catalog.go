// Package catalog holds tables while statements change them. It has what MySQL and SQLite have in common: columns whose names ignore
// case, named keys and checks, and views that find their tables by name whenever they are read.
package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/schema"
)

// A Catalog is the tables and views of a database. Its zero value is empty.
type Catalog struct {
	// byName has the tables under their names in lower case.
	byName map[string][]*Table
	added  int
}

// Add puts a table into the catalog.
func (c *Catalog) Add(t *Table) {
	if c.byName == nil {
		c.byName = map[string][]*Table{}
	}
	if t.rank == 0 {
		c.added++
		t.rank = c.added
	}
	name := strings.ToLower(t.Name)
	c.byName[name] = append(c.byName[name], t)
}

// Drop takes a table out of the catalog.
func (c *Catalog) Drop(t *Table) {
	name := strings.ToLower(t.Name)
	c.byName[name] = slices.DeleteFunc(c.byName[name], func(other *Table) bool { return other == t })
	if len(c.byName[name]) == 0 {
		delete(c.byName, name)
	}
}

// Rename gives a table another name.
func (c *Catalog) Rename(t *Table, namespace, name string) {
	c.Drop(t)
	if name != t.Name {
		t.FormerNames = append(t.FormerNames, t.Name)
	}
	t.Namespace, t.Name = namespace, name
	c.Add(t)
}

// Named returns the tables of all namespaces that have a name in any letter case.
func (c *Catalog) Named(name string) []*Table { return c.byName[strings.ToLower(name)] }

// Find returns the table that a name means, or nil. A temporary table hides any other, and the same spelling goes before another case.
func (c *Catalog) Find(namespace, name string) *Table {
	var found *Table
	for _, t := range c.Named(name) {
		switch {
		case t.Namespace != namespace:
		case t.IsTemporary:
			return t
		case found == nil || t.Name == name:
			found = t
		}
	}
	return found
}

// All returns the tables in the order in which they were made.
func (c *Catalog) All() []*Table {
	all := slices.Concat(slices.Collect(maps.Values(c.byName))...)
	slices.SortFunc(all, byRank)
	return all
}

func byRank(a, b *Table) int { return cmp.Compare(a.rank, b.rank) }

// Tables does what schema.Database asks of it. It leaves out a view that has lost something which it reads, since no query of it can run.
func (c *Catalog) Tables(isWanted func(name string) bool) []*schema.Table {
	var wanted []*Table
	for _, named := range c.byName {
		for _, t := range named {
			if !t.IsTemporary && (isWanted == nil || isWanted(t.Name)) {
				wanted = append(wanted, t)
			}
		}
	}
	slices.SortFunc(wanted, byRank)
	var tables []*schema.Table
	r := c.newResolver()
	for _, t := range wanted {
		if shown := r.table(t); shown != nil {
			tables = append(tables, shown)
		}
	}
	return tables
}
