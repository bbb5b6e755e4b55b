package catalog

// This file works out the columns and keys of a query from the tables as they stand.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// maxViewDepth is how many views and subqueries are followed down to a table.
const maxViewDepth = 64

type resolver struct {
	catalog *Catalog
	results map[*Query]*result
	depth   int
}

type result struct {
	schema.Table
	// missing names the tables and columns that the query reads and the catalog lacks.
	missing []string
}

func (c *Catalog) newResolver() *resolver {
	return &resolver{catalog: c, results: map[*Query]*result{}}
}

// table returns a copy of a table or a view, or nil for a view that can no longer be read.
func (r *resolver) table(t *Table) *schema.Table {
	shown := t.Copy()
	if t.Query == nil {
		return shown
	}
	got := r.query(t.Query)
	if slices.ContainsFunc(got.missing, func(name string) bool { return !containsFold(t.neverFound, name) }) {
		return nil
	}
	shown.IsOpen, shown.PrimaryKey, shown.UniqueKeys, shown.Uses = got.IsOpen, got.PrimaryKey, got.UniqueKeys, got.Uses
	for _, column := range got.Columns {
		copied := CopyColumn(column)
		copied.Pos = t.Pos
		shown.Columns = append(shown.Columns, copied)
	}
	return shown
}

func (r *resolver) query(q *Query) *result {
	if known := r.results[q]; known != nil {
		return known
	}
	// This is also the answer to a query that reads itself.
	r.results[q] = &result{Table: schema.Table{IsOpen: true}}
	if r.depth == maxViewDepth {
		return r.results[q]
	}
	r.depth++
	got := r.scopeOf(q).project(q)
	for _, other := range q.Unions {
		got.unite(r.query(other))
	}
	r.depth--
	slices.Sort(got.Uses)
	got.Uses = slices.Compact(got.Uses)
	got.missing = distinct(got.missing)
	r.results[q] = got
	return got
}

// A scope is the sources of a query, each with its table.
type scope struct {
	sources       []*Source
	tables        []*schema.Table
	uses, missing []string
}

func (r *resolver) scopeOf(q *Query) *scope {
	s := &scope{sources: q.From}
	for _, source := range q.From {
		var table *schema.Table
		if source.Query != nil {
			inner := r.query(source.Query)
			table, s.missing = &inner.Table, append(s.missing, inner.missing...)
		} else if found := r.catalog.Find(source.Namespace, source.Name); found != nil {
			table = r.table(found)
		}
		if table == nil {
			table, s.missing = &schema.Table{IsOpen: true}, append(s.missing, source.Name)
		}
		if source.Name != "" {
			s.uses = append(s.uses, strings.ToLower(source.Name))
		}
		s.tables, s.uses = append(s.tables, table), append(s.uses, table.Uses...)
	}
	return s
}

// expand replaces stars with columns. It keeps a star for a source that may have more of them.
func (s *scope) expand(fields []Field) []Field {
	var expanded []Field
	isShown := map[string]bool{}
	for _, f := range fields {
		if !f.IsStar {
			expanded = append(expanded, f)
			continue
		}
		for i, source := range s.sources {
			if source.isMeantBy(f.Source) {
				expanded = appendStar(expanded, cmp.Or(source.Alias, source.Name), s.tables[i], isShown)
			}
		}
	}
	return expanded
}

// appendStar adds the columns of a table whose names no star has shown yet, as USING and NATURAL JOIN do. Any other repeated name is an
// error in MySQL, and gets a number in SQLite.
func appendStar(fields []Field, alias string, table *schema.Table, isShown map[string]bool) []Field {
	if table.IsOpen {
		return append(fields, Field{Reference: Reference{Source: alias}, IsStar: true})
	}
	for _, column := range table.Columns {
		if name := strings.ToLower(column.Name); !isShown[name] {
			fields, isShown[name] = append(fields, Field{Reference: Reference{alias, column.Name}}), true
		}
	}
	return fields
}

// find returns a copy of the column that a reference means. Nothing is known of one that no source has.
func (s *scope) find(ref Reference) *schema.Column {
	mayExist := ref.Column == ""
	for i, source := range s.sources {
		if !source.isMeantBy(ref.Source) || ref.Column == "" {
			continue
		}
		if column := s.tables[i].Column(ref.Column); column != nil {
			copied := CopyColumn(column)
			if source.IsOptional {
				copied.Nulls = contract.Allowed
			}
			return copied
		}
		mayExist = mayExist || s.tables[i].IsOpen
	}
	if !mayExist {
		s.missing = append(s.missing, ref.Source+"."+ref.Column)
	}
	return &schema.Column{Name: ref.Column}
}

func (s *scope) project(q *Query) *result {
	got := &result{}
	// shownAs has the result's name for each column of a source that it passes on.
	shownAs := map[string]string{}
	for _, f := range s.expand(q.Fields) {
		if f.IsStar {
			got.IsOpen = true
			continue
		}
		column := s.find(f.Reference)
		column.Name, column.FormerNames, column.ValuesPos = cmp.Or(f.Name, column.Name), nil, column.ValuesPos.Or(column.Pos)
		if i := len(got.Columns); i < len(q.Names) {
			column.Name = q.Names[i]
		}
		if q.HasTotals {
			column.Nulls = contract.Allowed
		}
		shownAs[strings.ToLower(f.Column)] = column.Name
		got.Columns = append(got.Columns, column)
	}
	for _, ref := range q.Reads {
		s.find(ref)
	}
	if len(s.tables) == 1 && !q.HasTotals {
		got.PrimaryKey = renamed(s.tables[0].PrimaryKey, shownAs)
		for _, key := range s.tables[0].UniqueKeys {
			if names := renamed(key, shownAs); names != nil {
				got.UniqueKeys = append(got.UniqueKeys, names)
			}
		}
	}
	got.Uses, got.missing = s.uses, s.missing
	return got
}

// renamed returns a key under the names that a query gives its columns, or nil if the query leaves one out.
func renamed(key []string, shownAs map[string]string) []string {
	var names []string
	for _, column := range key {
		name, isShown := shownAs[strings.ToLower(column)]
		if !isShown {
			return nil
		}
		names = append(names, name)
	}
	return names
}

// unite keeps of a result what still holds once the rows of another are added.
func (r *result) unite(other *result) {
	r.PrimaryKey, r.UniqueKeys = nil, nil
	r.Uses, r.missing = append(r.Uses, other.Uses...), append(r.missing, other.missing...)
	for i, column := range r.Columns {
		added := &schema.Column{}
		if i < len(other.Columns) {
			added = other.Columns[i]
		}
		if added.Type != column.Type {
			column.Type = ""
		}
		if added.Nulls != contract.Forbidden && column.Nulls != contract.Allowed {
			column.Nulls = added.Nulls
		}
		if column.Values != nil && added.Values != nil {
			column.Values = distinct(append(column.Values, added.Values...))
		} else {
			column.Values = nil
		}
	}
}
