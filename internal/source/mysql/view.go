package mysql

// This file reads views, and the queries that make them.

import (
	"cmp"
	"maps"
	"strings"

	"github.com/sqlc-dev/marino/ast"

	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
)

func (d *database) createView(whole, p phrase.Phrase) {
	ifNotExists := p.Take("if not exists")
	name := d.takeTableName(&p)
	columns, _ := p.TakeGroup()
	p.Take("as")
	p, _ = without(p, "with check option", "with cascaded check option", "with local check option")
	if !d.makeRoom(whole, name, false, ifNotExists) {
		return
	}
	query, err := d.readQuery(p)
	view := &catalog.Table{Table: schema.Table{Pos: d.pos(whole)}, Query: query}
	if err != nil {
		d.fault(whole, d.riskTo(name.name), err)
		view.Uses = schema.NamesIn(p.String())
	} else {
		// The server keeps a view with its stars spelled out.
		d.ExpandStars(query)
		for _, column := range columns.Split(",") {
			query.Names = append(query.Names, phrase.Unquote(column.At(0)))
		}
	}
	d.place(view, name)
	d.AddView(view)
}

func (d *database) readQuery(p phrase.Phrase) (*catalog.Query, error) {
	statement, err := d.parse("", p)
	if err != nil {
		return nil, err
	}
	return queryReader{database: d}.query(statement), nil
}

// A queryReader turns the grammar's tree into a catalog.Query.
type queryReader struct {
	*database
	// with has the queries that WITH has named so far.
	with map[string]*catalog.Query
}

func (r queryReader) query(node ast.Node) *catalog.Query {
	switch n := node.(type) {
	case *ast.SubqueryExpr:
		return r.query(n.Query)
	case *ast.SetOprStmt:
		return r.within(n.With).query(n.SelectList)
	case *ast.SetOprSelectList:
		r = r.within(n.With)
		q := r.query(n.Selects[0])
		for _, other := range n.Selects[1:] {
			q.Unions = append(q.Unions, r.query(other))
		}
		return q
	case *ast.SelectStmt:
		return r.within(n.With).selection(n)
	}
	return &catalog.Query{From: []*catalog.Source{{}}, Fields: []catalog.Field{{IsStar: true}}}
}

func (r queryReader) within(with *ast.WithClause) queryReader {
	if with == nil {
		return r
	}
	inner := queryReader{r.database, map[string]*catalog.Query{}}
	maps.Copy(inner.with, r.with)
	for _, named := range with.CTEs {
		q := inner.query(named.Query)
		for _, name := range named.ColNameList {
			q.Names = append(q.Names, name.O)
		}
		inner.with[named.Name.L] = q
	}
	return inner
}

func (r queryReader) selection(s *ast.SelectStmt) *catalog.Query {
	q := &catalog.Query{HasTotals: s.GroupBy != nil && s.GroupBy.Rollup}
	reads := &columnFinder{}
	if s.From != nil {
		q.From = r.sources(s.From.TableRefs)
		s.From.Accept(reads)
	}
	if s.Where != nil {
		s.Where.Accept(reads)
	}
	if s.Fields == nil {
		q.Fields = []catalog.Field{{IsStar: true}}
		return q
	}
	for _, f := range s.Fields.Fields {
		field := catalog.Field{Name: f.AsName.O}
		if f.WildCard != nil {
			field.IsStar, field.Source = true, f.WildCard.Table.O
		} else if column, isColumn := unwrap(f.Expr).(*ast.ColumnNameExpr); isColumn {
			field.Reference = referenceTo(column)
			field.Name = cmp.Or(field.Name, field.Column)
		} else {
			field.Name = cmp.Or(field.Name, strings.TrimSpace(f.Text()))
			f.Expr.Accept(reads)
		}
		q.Fields = append(q.Fields, field)
	}
	q.Reads = reads.found
	return q
}

func (r queryReader) sources(node ast.ResultSetNode) []*catalog.Source {
	switch n := node.(type) {
	case nil:
		return nil
	case *ast.Join:
		return joined(n, r.sources(n.Left), r.sources(n.Right))
	case *ast.TableSource:
		sources := r.sources(n.Source)
		if len(sources) == 1 {
			sources[0].Alias = cmp.Or(n.AsName.O, sources[0].Alias)
		}
		return sources
	case *ast.TableName:
		if named := r.with[n.Name.L]; named != nil && n.Schema.O == "" {
			return []*catalog.Source{{Alias: n.Name.O, Query: named}}
		}
		name := r.qualify(n.Schema.O, n.Name.O)
		if t := r.find(name); t != nil {
			name.database = t.Namespace
		}
		return []*catalog.Source{{Namespace: name.database, Name: name.name, Alias: n.Name.O}}
	}
	return []*catalog.Source{{Query: r.query(node)}}
}

func joined(join *ast.Join, left, right []*catalog.Source) []*catalog.Source {
	var optional []*catalog.Source
	switch join.Tp {
	case ast.LeftJoin:
		optional = right
	case ast.RightJoin:
		optional = left
	}
	for _, s := range optional {
		s.IsOptional = true
	}
	return append(left, right...)
}

func unwrap(e ast.ExprNode) ast.ExprNode {
	for {
		parentheses, isWrapped := e.(*ast.ParenthesesExpr)
		if !isWrapped {
			return e
		}
		e = parentheses.Expr
	}
}

func referenceTo(column *ast.ColumnNameExpr) catalog.Reference {
	return catalog.Reference{Source: column.Name.Table.O, Column: column.Name.Name.O}
}

// A columnFinder collects the columns that a part of a query names outside its subqueries.
type columnFinder struct{ found []catalog.Reference }

func (f *columnFinder) Enter(node ast.Node) (ast.Node, bool) {
	switch n := node.(type) {
	case *ast.ColumnNameExpr:
		f.found = append(f.found, referenceTo(n))
	case *ast.SelectStmt:
		return node, true
	}
	return node, false
}

func (f *columnFinder) Leave(node ast.Node) (ast.Node, bool) { return node, true }
