// Package postgres replays PostgreSQL's migrations and dumps into a catalog, as the server would.
//
// A script is taken to have run. So where the server would refuse a statement, the catalog is likelier to be wrong than the script, and
// the statement is applied as far as it can be. Each script has a session of its own.
package postgres

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// New returns an empty database.
func New() schema.Database {
	return &database{catalog: newCatalog(), pathDefaults: pathDefaults{startPath: defaultSearchPath}}
}

type database struct {
	catalog
	pathDefaults
	session
	execution
	doubts []doubt
}

// An execution is the state of one outermost statement.
type execution struct {
	// current is the innermost statement that is running. It differs from outermost within a block or a function.
	outermost, current statement
	// isUndecided is set while the files do not tell whether the current statement runs.
	isUndecided bool
	// variables are those of the innermost function or DO block.
	variables variables
	// handlers are those of all running blocks, and raised is the error that one of them is about to catch.
	handlers []branch
	raised   condition
	// nesting counts the running functions and DO blocks, and calls only the former.
	nesting, calls int
	// steps is the work done so far.
	steps int
}

func (d *database) Run(script schema.Script, after func(schema.Statement)) {
	d.session = session{searchPath: d.startPath}
	text := strings.TrimPrefix(script.Text, "\ufeff")
	for s := range split(statement{text, contract.Position{Path: script.Path, Line: 1, Column: 1}}) {
		d.execution = execution{outermost: s}
		d.run(statement{fillPlaceholders(s.text), s.pos})
		if len(d.savepoints) == 0 {
			d.undos = nil
		}
		if after != nil {
			after(schema.Statement{Pos: s.pos, Text: s.text})
		}
	}
	d.endSession()
}

// run parses a statement and applies it, unless its words show that it leaves the catalog alone.
func (d *database) run(s statement) {
	outer := d.current
	d.current = s
	defer func() { d.current = outer }()
	if !d.isWorthParsing(s) {
		d.doubtRelayed()
		return
	}
	node, fault := parse(s.text)
	if fault != nil {
		d.doubtUnread(fault)
		return
	}
	d.apply(node)
}

func (d *database) apply(node *ast.Node) {
	switch n := node.GetNode().(type) {
	case *ast.Node_CreateStmt:
		d.createTable(n.CreateStmt)
	case *ast.Node_CreateForeignTableStmt:
		d.createTable(n.CreateForeignTableStmt.BaseStmt)
	case *ast.Node_CreateTableAsStmt:
		d.createTableAs(n.CreateTableAsStmt)
	case *ast.Node_ViewStmt:
		d.createView(n.ViewStmt)
	case *ast.Node_IndexStmt:
		d.createIndex(n.IndexStmt)
	case *ast.Node_CreateEnumStmt:
		d.createEnum(n.CreateEnumStmt)
	case *ast.Node_CreateDomainStmt:
		d.createDomain(n.CreateDomainStmt)
	case *ast.Node_CompositeTypeStmt:
		d.createComposite(n.CompositeTypeStmt)
	case *ast.Node_CreateSchemaStmt:
		d.createSchema(n.CreateSchemaStmt)
	case *ast.Node_AlterTableStmt:
		d.alterTable(n.AlterTableStmt)
	case *ast.Node_AlterEnumStmt:
		d.alterEnum(n.AlterEnumStmt)
	case *ast.Node_AlterDomainStmt:
		d.alterDomain(n.AlterDomainStmt)
	case *ast.Node_AlterObjectSchemaStmt:
		d.setSchema(n.AlterObjectSchemaStmt)
	case *ast.Node_RenameStmt:
		d.rename(n.RenameStmt)
	case *ast.Node_DropStmt:
		d.drop(n.DropStmt)
	case *ast.Node_DropOwnedStmt:
		d.doubt("the files do not tell what the role owns", hole)
	case *ast.Node_CommentStmt:
		d.comment(n.CommentStmt)
	case *ast.Node_VariableSetStmt:
		d.setVariable(n.VariableSetStmt)
	case *ast.Node_AlterDatabaseSetStmt:
		d.setDefault(n.AlterDatabaseSetStmt.Setstmt, nil)
	case *ast.Node_AlterRoleSetStmt:
		d.setDefault(n.AlterRoleSetStmt.Setstmt, n.AlterRoleSetStmt.Role)
	case *ast.Node_TransactionStmt:
		d.controlTransaction(n.TransactionStmt)
	case *ast.Node_CreateFunctionStmt:
		d.createFunction(n.CreateFunctionStmt)
	case *ast.Node_DoStmt:
		d.do(n.DoStmt)
	case *ast.Node_CallStmt:
		d.callProcedure(n.CallStmt.Funccall)
	case *ast.Node_SelectStmt:
		d.runSelect(n.SelectStmt)
	case *ast.Node_InsertStmt:
		d.changeRows(n.InsertStmt.Relation, node)
	case *ast.Node_UpdateStmt:
		d.changeRows(n.UpdateStmt.Relation, node)
	case *ast.Node_DeleteStmt:
		d.changeRows(n.DeleteStmt.Relation, node)
	}
}
