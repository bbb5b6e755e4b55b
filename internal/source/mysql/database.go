// Package mysql replays the SQL of MySQL and MariaDB, from migrations or from a dump, and gives the tables that it leaves.
//
// Statements are told apart and cut into clauses by their keywords. The grammar, marino, then reads each definition, query and expression
// on its own. So a table option or a piece of MariaDB's syntax that it does not know costs one clause at most.
package mysql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/marino/parser"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

// New returns an empty database.
func New() schema.Database {
	return &database{
		parser:     parser.New(),
		databases:  map[string]bool{},
		procedures: map[string]*procedure{},
		variables:  map[variable]value{},
	}
}

type database struct {
	catalog.Catalog
	parser *parser.Parser
	doubts []schema.Doubt

	// databases has the names that are known not to mean the database which the tool connects to, whose own name is empty.
	databases map[string]bool
	// home is the database in which each script starts, and current is that of the latest USE.
	home, current string
	// hasUnnamedTables is set once a table has been made in the database with the empty name.
	hasUnnamedTables bool

	procedures map[string]*procedure
	variables  map[variable]value

	// outermost is the script's statement that is running, and firstDoubt the index of its first doubt.
	outermost  schema.Statement
	firstDoubt int
	// frame is the innermost routine or prepared statement that is running.
	frame frame
	// budget is how many more tokens the script may run through routines and prepared statements.
	budget int
}

// A script may run baseBudget tokens, and budgetPerByte for each of its bytes. That stops routines which call each other without end.
const (
	baseBudget    = 200_000
	budgetPerByte = 100
)

func (d *database) Run(script schema.Script, after func(schema.Statement)) {
	text := strings.TrimPrefix(script.Text, "\ufeff")
	d.current, d.budget = d.home, baseBudget+budgetPerByte*len(text)
	for p := range statements(text) {
		d.outermost = schema.Statement{Pos: p.Pos(script.Path), Text: text[p[0].Offset:p[len(p)-1].End()]}
		d.firstDoubt, d.frame = len(d.doubts), frame{}
		d.runOutermost(p)
		if after != nil {
			after(d.outermost)
		}
	}
}

func (d *database) Doubts() []schema.Doubt { return slices.Clone(d.doubts) }

func (d *database) runOutermost(p phrase.Phrase) {
	switch unclosed := slices.IndexFunc(p, func(t sql.Token) bool { return t.Kind == sql.Unclosed }); {
	case unclosed >= 0:
		d.doubtSwallowed(p, &syntaxError{p[unclosed:], "a quote or a comment is never closed"})
	case new(blocks).areOpen(p):
		d.doubtSwallowed(p, &syntaxError{p, "a block has no END"})
	case isCompound(p):
		d.enter(func() { d.runBody(p) })
	default:
		d.run(p)
		// DROP INDEX is also a clause of ALTER TABLE.
		if next := p.Swallowed(); next != nil && !hasBody(p) && !p.Starts("alter", "set statement") {
			d.fault(next, d.riskOf(next), errNear(next))
		}
	}
}

// run runs a statement that holds no others.
func (d *database) run(p phrase.Phrase) {
	if d.frame.isUncertain {
		if r := d.riskOf(p); r.exists() {
			d.doubt(p, r, "whether the statement runs depends on what the database holds")
			return
		}
	}
	switch whole := p; {
	case p.Starts("create"):
		d.create(withStandardQuotes(p))
	case p.Starts("alter"):
		d.alter(withStandardQuotes(p))
	case p.Take("drop"):
		d.drop(whole, p)
	case p.Take("rename table", "rename tables"):
		d.renameTables(whole, p)
	case p.Take("use"):
		d.use(phrase.Unquote(p.At(0)))
	case p.Take("set statement"):
		if _, inner, isFound := p.Cut("for"); isFound {
			d.enter(func() { d.run(inner) })
		}
	case p.Take("set"):
		d.set(p)
	case p.Starts("select", "with", "fetch", "("):
		d.selectInto(p)
	case p.Take("prepare"):
		d.prepare(p)
	case p.Take("execute"):
		d.execute(whole, p)
	case p.Take("call"):
		d.call(whole, p)
	case p.Starts("source", `\ .`):
		d.doubt(p, risk{isAny: true}, "the statement runs another file")
	case len(p) > 0 && !p.Starts(harmlessVerbs...):
		d.doubtUnknown(p)
	}
}

// harmlessVerbs start the statements that change no table's shape.
var harmlessVerbs = strings.Fields(`insert update delete replace truncate load lock unlock start begin commit rollback savepoint release
	xa grant revoke analyze optimize repair check checksum flush reset show describe desc explain do deallocate values table handler install
	uninstall kill purge cache change stop open close signal resignal get rename`)

// pos returns where a part of the running statement stands. What runs in a routine or from a string is put at the outermost statement.
func (d *database) pos(p phrase.Phrase) contract.Position {
	if d.frame.depth > 0 {
		return d.outermost.Pos
	}
	return p.Pos(d.outermost.Pos.Path).Or(d.outermost.Pos)
}
