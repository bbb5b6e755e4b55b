package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/schema"
)

// A Query is as much of a SELECT as tells its columns.
type Query struct {
	From   []*Source
	Fields []Field
	// Reads are the columns that it uses other than as a plain field.
	Reads []Reference
	// Names replace those of the fields, as in CREATE VIEW v (a, b).
	Names []string
	// Unions are the queries whose rows are added to its own.
	Unions []*Query
	// HasTotals is set where rows are added in which the grouped columns are null.
	HasTotals bool
}

// A Source is a table or a subquery in FROM. One that has neither a Name nor a Query is of unknown shape.
type Source struct {
	Namespace, Name, Alias string
	Query                  *Query
	// IsOptional is set for the side of an outer join that may be missing.
	IsOptional bool
}

// A Reference is the name of a column, with that of its source if that is written.
type Reference struct{ Source, Column string }

// A Field is an item of a select list. The Column of an expression is empty.
type Field struct {
	Reference
	// Name is empty where the field is called after its column.
	Name   string
	IsStar bool
}

func (s *Source) isMeantBy(qualifier string) bool {
	return qualifier == "" || strings.EqualFold(qualifier, cmp.Or(s.Alias, s.Name))
}

// walk visits a query and those within it, each once.
func (q *Query) walk(isSeen map[*Query]bool, visit func(*Query)) {
	if q == nil || isSeen[q] {
		return
	}
	isSeen[q] = true
	for _, s := range q.From {
		s.Query.walk(isSeen, visit)
	}
	for _, other := range q.Unions {
		other.walk(isSeen, visit)
	}
	visit(q)
}

// AddView puts a view into the catalog, whose Query is set if it can be read.
func (c *Catalog) AddView(view *Table) {
	view.IsView, view.IsOpen = true, view.Query == nil
	if view.Query != nil {
		view.neverFound = c.newResolver().query(view.Query).missing
	}
	c.Add(view)
}

// Result returns the columns and keys that a query gives now.
func (c *Catalog) Result(q *Query) *schema.Table { return &c.newResolver().query(q).Table }

// ExpandStars replaces each star of a query with the columns that it stands for now.
func (c *Catalog) ExpandStars(q *Query) {
	r := c.newResolver()
	q.walk(map[*Query]bool{}, func(q *Query) { q.Fields = r.scopeOf(q).expand(q.Fields) })
}

// RenameInViews has all views read a table under a new name.
func (c *Catalog) RenameInViews(t *Table, name string) {
	c.eachReading(t, func(_ *Query, s *Source) { s.Alias, s.Name = cmp.Or(s.Alias, s.Name), name })
}

// RenameColumnInViews has all views read a table's column under a new name.
func (c *Catalog) RenameColumnInViews(t *Table, oldName, newName string) {
	c.eachReading(t, func(q *Query, s *Source) {
		rename := func(r *Reference) {
			if s.isMeantBy(r.Source) && strings.EqualFold(r.Column, oldName) {
				r.Column = newName
			}
		}
		for i := range q.Fields {
			rename(&q.Fields[i].Reference)
		}
		for i := range q.Reads {
			rename(&q.Reads[i])
		}
	})
}

func (c *Catalog) eachReading(t *Table, visit func(*Query, *Source)) {
	isSeen := map[*Query]bool{}
	for _, named := range c.byName {
		for _, view := range named {
			view.Query.walk(isSeen, func(q *Query) {
				for _, s := range q.From {
					if s.Namespace == t.Namespace && strings.EqualFold(s.Name, t.Name) {
						visit(q, s)
					}
				}
			})
		}
	}
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
