package postgres

// This file makes views and tables from queries.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/countersign/countersign/internal/source/schema"
)

func (d *database) createView(s *ast.ViewStmt) {
	view := d.relationFrom(s.Query, s.View, s.Aliases)
	view.kind, view.needs = plainView, d.needsOf(s.Query, nil)
	if slices.ContainsFunc(view.needs, func(o object) bool {
		r, isRelation := o.(*relation)
		return isRelation && r.namespace == temporaryNamespace
	}) {
		view.namespace = temporaryNamespace
	}
	if old := d.relations[view.qualified]; old != nil && old.kind == plainView && s.Replace {
		d.replaceView(old, view)
	} else if s.Replace && hasHole(view.namespace+view.name) {
		d.doubt(computedReason, view.name)
	} else {
		d.enter(view)
	}
}

// replaceView keeps the old view and its columns, since other views refer to them.
func (d *database) replaceView(old, view *relation) {
	d.weakens(old.qualified)
	for i, c := range view.columns {
		c.owner = old
		if kept := old.column(c.name); kept != nil {
			c.comment, c.formerNames = kept.comment, kept.formerNames
			set(d, kept, *c)
			view.columns[i] = kept
		}
	}
	view.comment, view.formerNames = old.comment, old.formerNames
	set(d, old, *view)
}

func (d *database) createTableAs(s *ast.CreateTableAsStmt) {
	r := d.relationFrom(s.Query, s.Into.Rel, s.Into.ColNames)
	if s.IfNotExists && d.relations[r.qualified] != nil {
		return
	}
	if s.Objtype == ast.ObjectType_OBJECT_MATVIEW {
		r.kind, r.needs = materializedView, d.needsOf(s.Query, nil)
	} else {
		r.kind, r.base = plainTable, nil
		for _, c := range r.columns {
			c.origin = nil
		}
	}
	d.enter(r)
	if s.Into.OnCommit == ast.OnCommitAction_ONCOMMIT_DROP {
		d.untilCommit = append(d.untilCommit, r)
	}
}

func (d *database) relationFrom(query *ast.Node, name *ast.RangeVar, aliases []*ast.Node) *relation {
	r := withAliases(projector{database: d}.project(query.GetSelectStmt()), aliases)
	r.qualified, r.pos = d.placeFor(relationName(name)), d.current.pos
	for _, c := range r.columns {
		c.owner, c.pos = r, c.pos.Or(r.pos)
	}
	return r
}

func (d *database) runSelect(s *ast.SelectStmt) {
	first := s
	for first.Larg != nil {
		first = first.Larg
	}
	if first.IntoClause != nil {
		d.createTableAs(&ast.CreateTableAsStmt{Query: &ast.Node{Node: &ast.Node_SelectStmt{SelectStmt: s}}, Into: first.IntoClause})
		return
	}
	d.query(s, nil)
}

// shapeOfTables matches the edits of the server's catalog that can alter a column or a key.
var shapeOfTables = regexp.MustCompile(`(?i)\b(pg_attribute|pg_enum|pg_type|pg_constraint|indisunique|indisprimary)\b|\bset\s+relname\b`)

// changeRows follows INSERT, UPDATE and DELETE as far as they call functions or edit the server's own catalog.
func (d *database) changeRows(target *ast.RangeVar, statement *ast.Node) {
	if strings.HasPrefix(target.GetRelname(), "pg_") && d.named(target) == nil && shapeOfTables.MatchString(d.current.text) {
		d.doubt("the statement edits the server's own catalog", schema.NamesIn(d.current.text)...)
	}
	d.supposeCalls(statement)
}
