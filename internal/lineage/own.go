package lineage

import (
	"path"
	"regexp"
)

// OwnTables is the set of tables that a repository creates for itself. Many a service has its own users or orders, and its queries of
// those read nobody's contract.
type OwnTables map[ownTable]bool

type ownTable struct{ schema, table string }

// ofTests matches the folder of a file that sets up a test or a development database. That may well copy the table of another team.
var ofTests = regexp.MustCompile(`(?i)(^|[/_.-])(tests?|testdata|testing|specs?|fixtures?|mocks?|stubs?|e2e|examples?|samples?|seeds?|` +
	`dev|local|docker|initdb|init)([/_.-]|$)`)

// Add adds the tables that a file creates, unless the file serves tests.
func (own OwnTables) Add(file string, created []Relation) {
	if len(created) == 0 || ofTests.MatchString(path.Dir(file)) {
		return
	}
	for _, r := range created {
		own[asOwnTable(r)] = true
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
