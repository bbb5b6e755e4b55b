// Package sqlite replays the SQL of SQLite, from migrations or from a dump, and gives the tables that it leaves.
package sqlite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

// New returns an empty database.
func New() schema.Database { return &database{indexed: map[string]*catalog.Table{}} }

type database struct {
	catalog.Catalog
	doubts []schema.Doubt
	// indexed has, by the name of an index in lower case, the table on which it was last made.
	indexed map[string]*catalog.Table
	// keepsViews is PRAGMA legacy_alter_table, with which views do not follow a table to its new name.
	keepsViews bool

	// statement is the one that is running, and tokens are its own.
	statement schema.Statement
	tokens    phrase.Phrase
}

func (d *database) Run(script schema.Script, after func(schema.Statement)) {
	text := strings.TrimPrefix(script.Text, "\ufeff")
	for p := range lasting(statements(text)) {
		d.statement, d.tokens = schema.Statement{Pos: p.Pos(script.Path), Text: text[p[0].Offset:p[len(p)-1].End()]}, p
		d.run(p)
		if after != nil {
			after(d.statement)
		}
	}
}

func (d *database) Doubts() []schema.Doubt { return slices.Clone(d.doubts) }

// harmlessOpenings start the statements that change no table's shape.
var harmlessOpenings = append(strings.Fields(`insert update delete replace select with values begin commit end rollback savepoint release
	analyze vacuum reindex explain attach detach pragma`), "drop trigger")

func (d *database) run(p phrase.Phrase) {
	switch unclosed := slices.IndexFunc(p, func(t sql.Token) bool { return t.Kind == sql.Unclosed }); {
	case unclosed >= 0:
		d.faultOfText(p[unclosed].Offset-p[0].Offset, "a quote or a comment is never closed")
	case isInTrigger(p):
		d.faultOfText(0, "the trigger has no END")
	case p.Starts(harmlessOpenings...) && p.Swallowed() != nil:
		d.faultOfText(p.Swallowed()[0].Offset-p[0].Offset, "a semicolon is missing")
	case p.Take("pragma legacy_alter_table"):
		d.keepsViews = phrase.IsAny(p.At(1), "on", "true", "yes") || p.At(1).Text == "1"
	case p.Starts(". read"):
		d.doubt(schema.Doubt{Reason: "the statement runs another file", MayChangeAny: true})
	case editsCatalog(p):
		d.doubt(schema.Doubt{Reason: "the statement edits the catalog itself", MayChangeAny: true})
	case p.Starts(harmlessOpenings...), isTrigger(p):
	case p.IsTooDeep():
		d.fault(0, fmt.Sprintf("the statement is nested more than %d deep", phrase.MaxDepth))
	default:
		statement, err := parser.ParseStatement(d.statement.Text)
		if syntax, isSyntax := errors.AsType[*parser.Error](err); isSyntax {
			d.fault(syntax.Offset, "there is a syntax error at "+contract.Quote(d.from(syntax.Offset).At(0).Text))
			return
		}
		d.apply(statement)
	}
}

func editsCatalog(p phrase.Phrase) bool {
	if !p.Take("update", "delete from") {
		return false
	}
	_, name := p.TakeName()
	return strings.EqualFold(name, "sqlite_master") || strings.EqualFold(name, "sqlite_schema")
}

func (d *database) apply(statement ast.Stmt) {
	switch s := statement.(type) {
	case *ast.CreateTableStmt:
		d.createTable(s)
	case *ast.CreateVirtualTableStmt:
		d.createVirtualTable(s)
	case *ast.CreateViewStmt:
		d.createView(s)
	case *ast.CreateIndexStmt:
		d.createIndex(s)
	case *ast.AlterTableStmt:
		d.alterTable(s)
	case *ast.DropTableStmt:
		d.drop(s.Name, s.IfExists)
	case *ast.DropViewStmt:
		d.drop(s.Name, s.IfExists)
	case *ast.DropIndexStmt:
		d.dropIndex(s)
	}
}

// from returns the running statement's tokens from an offset in its text on, and at least the last.
func (d *database) from(offset int) phrase.Phrase {
	i, _ := slices.BinarySearchFunc(d.tokens, d.tokens[0].Offset+offset, func(t sql.Token, offset int) int { return t.Offset - offset })
	return d.tokens[min(i, len(d.tokens)-1):]
}

func (d *database) pos(offset int) contract.Position { return d.from(offset).Pos(d.statement.Pos.Path) }

// namespaceOf returns the attached database that a name is in. Temporary tables are kept among those of the main one.
func namespaceOf(name *ast.QualifiedName) string {
	if name.Schema == nil || strings.EqualFold(name.Schema.Name, "main") || isInTemp(name) {
		return ""
	}
	return strings.ToLower(name.Schema.Name)
}

func isInTemp(name *ast.QualifiedName) bool {
	return name.Schema != nil && strings.EqualFold(name.Schema.Name, "temp")
}

// find returns the table that a name means, or nil.
func (d *database) find(name *ast.QualifiedName) *catalog.Table {
	if name.Schema == nil {
		return d.Find("", name.Name.Name)
	}
	return d.findIn(name, isInTemp(name))
}

func (d *database) findIn(name *ast.QualifiedName, isTemporary bool) *catalog.Table {
	for _, t := range d.Named(name.Name.Name) {
		if t.Namespace == namespaceOf(name) && t.IsTemporary == isTemporary {
			return t
		}
	}
	return nil
}
