package lineage

import (
	"path"
	"regexp"
)

// OwnTables is the set of tables that a repository creates for itself. Many a service has its own users or orders, and its queries of
// those read nobody's contract. A table that the repository also drops is false.
type OwnTables map[ownTable]bool

type ownTable struct{ schema, table string }

// ofTests matches the folder of a file that sets up a test or a development database. That may well copy the table of another team.
var ofTests = regexp.MustCompile(`(?i)(^|[/_.-])(tests?|testdata|testing|specs?|fixtures?|mocks?|stubs?|e2e|examples?|samples?|seeds?|` +
	`dev|local|docker|initdb|init)([/_.-]|$)`)

// ofUndoing matches a file that takes a migration back, and so does not usually run.
var ofUndoing = regexp.MustCompile(`(?i)(^|[/_.-])(down|downgrade|undo|revert|rollback)([/_.-]|$)|(^|/)U\d[^/]*__[^/]*$`)

// Add adds the tables that a file creates, unless the file serves tests. A table that any file drops without creating it is not safely
// the repository's own, since the order in which files run is not known.
func (own OwnTables) Add(file string, created, dropped []Relation) {
	if len(created)+len(dropped) == 0 || ofTests.MatchString(path.Dir(file)) {
		return
	}
	isCreated := map[ownTable]bool{}
	for _, r := range created {
		table := asOwnTable(r)
		if _, isDecided := own[table]; !isDecided {
			own[table] = true
		}
		isCreated[table] = true
	}
	if ofUndoing.MatchString(file) {
		return
	}
	for _, r := range dropped {
		if !isCreated[asOwnTable(r)] {
			own[asOwnTable(r)] = false
		}
	}
}

// Include reports whether a relation is named as one of the tables.
func (own OwnTables) Include(r Relation) bool { return r.Kind == Table && own[asOwnTable(r)] }

func asOwnTable(r Relation) ownTable {
	if r.HasDefaultSchema() {
		return ownTable{table: r.Table}
	}
	return ownTable{r.Schema, r.Table}
}

// HasDefaultSchema reports whether a relation has no schema, or the one that a database comes with.
func (r Relation) HasDefaultSchema() bool {
	return r.Schema == "" || r.Schema == "public" || r.Schema == "main" || r.Schema == "dbo"
}
