package postgres

// This file has what lasts no longer than a script: the search path, transactions and temporary tables.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

var defaultSearchPath = []string{defaultNamespace}

// pathDefaults has what earlier scripts tell of the search path of later ones.
type pathDefaults struct {
	// startPath is the one with which a script starts.
	startPath []string
	// Whether pathOfRole and leftPath apply depends on who runs the scripts, and on how many connections. So they only serve to find
	// what is not on startPath. The former is the last that was set for a role, and the latter the last that a script has left behind.
	pathOfRole, leftPath []string
}

type session struct {
	searchPath []string
	hasOwnPath bool
	// pathAfterCommit is the search path that SET LOCAL has put aside.
	pathAfterCommit []string
	// savepoints starts with a nameless one for the transaction itself, and is empty outside of one.
	savepoints  []savepoint
	temporaries []*relation
	// untilCommit has the temporary tables that were made with ON COMMIT DROP.
	untilCommit []*relation
}

type savepoint struct {
	name string
	mark int
}

// currentNamespace returns the first schema of the search path that exists. If none does, the migration tool has made the first.
func (d *database) currentNamespace() string {
	if i := slices.IndexFunc(d.searchPath, func(namespace string) bool { return d.namespaces[namespace] }); i >= 0 {
		return d.searchPath[i]
	}
	return d.searchPath[0]
}

func setsSearchPath(s *ast.VariableSetStmt) bool {
	isOfPath := strings.EqualFold(s.Name, "search_path") || s.Kind == ast.VariableSetKind_VAR_RESET_ALL
	return isOfPath && s.Kind != ast.VariableSetKind_VAR_SET_CURRENT
}

func valuesOf(s *ast.VariableSetStmt) (values []string) {
	for _, arg := range s.Args {
		value, _ := literal(arg)
		values = append(values, value)
	}
	return values
}

func (d *database) setVariable(s *ast.VariableSetStmt) {
	if setsSearchPath(s) {
		d.setSearchPath(valuesOf(s), s.IsLocal)
	}
}

// setDefault follows ALTER ROLE ... SET and, without a role, ALTER DATABASE ... SET.
func (d *database) setDefault(s *ast.VariableSetStmt, role *ast.RoleSpec) {
	switch {
	case !setsSearchPath(s):
	case role.GetRolename() == "":
		set(d, &d.startPath, pathOf(valuesOf(s), defaultSearchPath))
	default:
		set(d, &d.pathOfRole, pathOf(valuesOf(s), nil))
	}
}

// pathOf returns those of some schemas that can hold a script's tables, or else another path.
func pathOf(namespaces, otherwise []string) (path []string) {
	for _, namespace := range namespaces {
		if hasHole(namespace) {
			path = append(path, defaultNamespace)
		} else if namespace != "" && namespace != "$user" && !strings.HasPrefix(namespace, "pg_") {
			path = append(path, namespace)
		}
	}
	if path == nil {
		return otherwise
	}
	return path
}

func (d *database) setSearchPath(namespaces []string, isLocal bool) {
	if !isLocal {
		set(d, &d.pathAfterCommit, nil)
	} else if d.pathAfterCommit == nil {
		set(d, &d.pathAfterCommit, d.searchPath)
	}
	set(d, &d.searchPath, pathOf(namespaces, d.startPath))
	set(d, &d.hasOwnPath, true)
}

func (d *database) controlTransaction(s *ast.TransactionStmt) {
	if d.nesting > 0 {
		return // the journal's marks that a running block holds must stay valid
	}
	switch s.Kind {
	case ast.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		d.begin()
		d.savepoints = append(d.savepoints, savepoint{s.SavepointName, d.mark()})
	case ast.TransactionStmtKind_TRANS_STMT_RELEASE:
		if i := d.savepointNamed(s.SavepointName); i >= 0 {
			d.savepoints = d.savepoints[:i]
		}
	case ast.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		d.rollBackTo(s.SavepointName)
	case ast.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		d.rollBackTo("")
		d.endTransaction()
	case ast.TransactionStmtKind_TRANS_STMT_COMMIT:
		d.endTransaction()
	}
	if s.Chain || s.Kind == ast.TransactionStmtKind_TRANS_STMT_BEGIN || s.Kind == ast.TransactionStmtKind_TRANS_STMT_START {
		d.begin()
	}
}

func (d *database) begin() {
	if len(d.savepoints) == 0 {
		d.savepoints = []savepoint{{mark: d.mark()}}
	}
}

func (d *database) savepointNamed(name string) int {
	for i, s := range slices.Backward(d.savepoints) {
		if s.name == name {
			return i
		}
	}
	return -1
}

func (d *database) rollBackTo(name string) {
	if i := d.savepointNamed(name); i >= 0 {
		d.undoTo(d.savepoints[i].mark)
		d.savepoints = d.savepoints[:i+1]
	}
}

// endTransaction ends what lasts for a transaction. Without a COMMIT that is the whole script, around which most tools put one.
func (d *database) endTransaction() {
	if d.pathAfterCommit != nil {
		d.searchPath = d.pathAfterCommit
	}
	for _, r := range d.untilCommit {
		d.dropRelation(r, true)
	}
	d.savepoints, d.pathAfterCommit, d.untilCommit, d.undos = nil, nil, nil, nil
}

func (d *database) endSession() {
	d.untilCommit = d.temporaries
	d.endTransaction()
	if d.hasOwnPath {
		d.leftPath = d.searchPath
	}
}

func (d *database) createSchema(s *ast.CreateSchemaStmt) {
	name := cmp.Or(s.Schemaname, s.Authrole.GetRolename())
	if hasHole(name) {
		name = defaultNamespace
	} else if d.namespaces[name] && !s.IfNotExists {
		d.raise(duplicateSchema)
	}
	put(d, d.namespaces, name, true)
	path := d.searchPath
	set(d, &d.searchPath, append([]string{name}, path...))
	for _, element := range s.SchemaElts {
		d.apply(element)
	}
	set(d, &d.searchPath, path)
}
