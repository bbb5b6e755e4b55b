package sqlite

// This file reads views, and the queries that make them.

import (
	"cmp"
	"maps"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/countersign/countersign/internal/source/catalog"
)

func (d *database) createView(s *ast.CreateViewStmt) {
	view := d.newTable(s.Name, s.Temp, s.IfNotExists)
	if view == nil {
		return
	}
	view.Query = queryReader{text: d.statement.Text}.query(s.Select)
	for _, column := range s.Columns {
		view.Query.Names = append(view.Query.Names, column.Name.Name)
	}
	d.AddView(view)
}

// A queryReader turns the grammar's tree of a text into a catalog.Query.
type queryReader struct {
	text string
	// with has the queries that WITH has named so far.
	with map[string]*catalog.Query
}

func (r queryReader) query(s *ast.SelectStmt) *catalog.Query {
	r = r.within(s.With)
	q := r.selection(s.Cores[0])
	for _, core := range s.Cores[1:] {
		q.Unions = append(q.Unions, r.selection(core))
	}
	return q
}

func (r queryReader) within(with *ast.With) queryReader {
	if with == nil {
		return r
	}
	inner := queryReader{r.text, map[string]*catalog.Query{}}
	maps.Copy(inner.with, r.with)
	for _, named := range with.CTEs {
		q := inner.query(named.Select)
		for _, name := range named.Columns {
			q.Names = append(q.Names, name.Name)
		}
		inner.with[strings.ToLower(named.Name.Name)] = q
	}
	return inner
}

func (r queryReader) selection(core ast.SelectCore) *catalog.Query {
	s, isSelect := core.(*ast.SelectQuery)
	if !isSelect {
		return &catalog.Query{From: []*catalog.Source{{}}, Fields: []catalog.Field{{IsStar: true}}}
	}
	q := &catalog.Query{From: r.sources(s.From), Reads: referencesIn(s.Where)}
	for _, column := range s.Columns {
		field := catalog.Field{Name: nameOf(column.Alias), Reference: referenceIn(column.Expr)}
		if star, isStar := column.Expr.(*ast.Star); isStar {
			field.IsStar, field.Source = true, nameOf(star.Table)
		} else if field.Column == "" {
			field.Name = cmp.Or(field.Name, r.text[column.Expr.Pos():column.Expr.End()])
			q.Reads = append(q.Reads, referencesIn(column.Expr)...)
		}
		q.Fields = append(q.Fields, field)
	}
	return q
}

func (r queryReader) sources(refs []*ast.TableRef) []*catalog.Source {
	var all []*catalog.Source
	for _, ref := range refs {
		var join ast.JoinType
		if ref.Join != nil {
			join = ref.Join.Type
		}
		if join&ast.JoinRight != 0 {
			for _, s := range all {
				s.IsOptional = true
			}
		}
		for _, s := range r.source(ref) {
			s.IsOptional = s.IsOptional || join&ast.JoinLeft != 0
			all = append(all, s)
		}
	}
	return all
}

func (r queryReader) source(ref *ast.TableRef) []*catalog.Source {
	s := &catalog.Source{Alias: nameOf(ref.Alias)}
	switch {
	case ref.Select != nil:
		s.Query = r.query(ref.Select)
	case ref.Name == nil:
		return r.sources(ref.List)
	case ref.Name.Schema == nil && r.with[strings.ToLower(ref.Name.Name.Name)] != nil:
		s.Alias, s.Query = cmp.Or(s.Alias, ref.Name.Name.Name), r.with[strings.ToLower(ref.Name.Name.Name)]
	default:
		s.Namespace, s.Name = namespaceOf(ref.Name), ref.Name.Name.Name
	}
	return []*catalog.Source{s}
}

// referenceIn returns the column that an expression is, or else an empty reference.
func referenceIn(node ast.Node) catalog.Reference {
	switch e := node.(type) {
	case *ast.ParenExpr:
		return referenceIn(e.X)
	case *ast.CollateExpr:
		return referenceIn(e.X)
	case *ast.Ident:
		return catalog.Reference{Column: e.Name}
	case *ast.QualifiedRef:
		if n := len(e.Parts); n > 1 {
			return catalog.Reference{Source: e.Parts[n-2].Name, Column: e.Parts[n-1].Name}
		}
		return referenceIn(e.Parts[0])
	}
	return catalog.Reference{}
}

// referencesIn returns the names in an expression outside its subqueries. Those of functions do no harm: they are never found.
func referencesIn(e ast.Expr) []catalog.Reference {
	var found []catalog.Reference
	ast.Walk(e, func(node ast.Node) bool {
		if ref := referenceIn(node); ref.Column != "" {
			found = append(found, ref)
			return false
		}
		_, isSubquery := node.(*ast.SelectStmt)
		return !isSubquery
	})
	return found
}
