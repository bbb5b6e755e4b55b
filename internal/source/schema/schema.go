// Package schema is what every reader of a source gives: the tables that a repository's migrations or models make.
//
// A table is a fact, where a contract is a promise. So it has only what a database enforces, in the database's own words.
package schema

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
)

// A Dialect is a database. Its value is the name that package sqltype and ODCS's servers know it by.
type Dialect string

// The dialects. The types of a source that belongs to no database, such as a Pydantic class, are Portable.
const (
	Portable   Dialect = ""
	PostgreSQL Dialect = "postgres"
	MySQL      Dialect = "mysql"
	SQLite     Dialect = "sqlite"
)

// A Schema is all that one source makes.
type Schema struct {
	Dialect Dialect
	// Tables are in the order in which they were made. Temporary tables and partitions are not among them.
	Tables []*Table
	// Doubts are in the order in which the source runs.
	Doubts []Doubt
}

// A Table is a table, a view, or a class that describes rows.
type Table struct {
	// Namespace is the table's schema or, in MySQL, its database. It is empty for the default one, also where that is written as public.
	Namespace string
	// Name is spelled as the database stores it. It is empty for a class that names no table.
	Name string
	// Class is the name of the class or the model in the code, if there is one.
	Class string
	// FormerNames are the names from which statements have renamed the table, oldest first.
	FormerNames []string
	IsView      bool
	// Pos is where the table is created or declared.
	Pos     contract.Position
	Comment string
	Columns []*Column
	// IsOpen is set where the table may have further columns, such as those of a base class that is not in the repository.
	IsOpen bool
	// PrimaryKey has the names of its columns, in order.
	PrimaryKey []string
	// UniqueKeys are the other sets of columns in which no two rows agree. An index with a condition or an expression is none.
	UniqueKeys [][]string
	// ImpliedKeys are sets of columns that such an index keeps unique all the same, as one on lower(email) does.
	ImpliedKeys [][]string
	// Uses has, in lower case, the names of the other things whose change can alter the table: its enums and domains, the indexes behind
	// its keys, its parents, and the tables below a view.
	Uses []string
}

// A Column is a column of a table, or a field of a class.
type Column struct {
	// Name is spelled as the database stores it.
	Name string
	// FormerNames are the names from which statements have renamed the column, oldest first.
	FormerNames []string
	// Type is spelled as the database's catalog has it, such as varchar(20), timestamptz or text[]. It has the base type of a domain,
	// the integer of a serial, and the name of a PostgreSQL enum. It is empty where it is not known.
	Type string
	// Declaration is how the code spells a Type that is not known, if it does. It shows when that becomes another.
	Declaration string
	// Nulls is contract.Unsaid where that is not known, as for a computed column of a view.
	Nulls contract.Permission
	// Values are all that the column may hold, by an enum, a CHECK that lists them, or a model's choices. Those of an array are its items'.
	// They are nil where there is no such list.
	Values []string
	// HasUnknownValues is set where there is a list that cannot be read.
	HasUnknownValues bool
	// Pos is where the column is declared. ValuesPos is where its Values are, if that is another place.
	Pos, ValuesPos contract.Position
	Comment        string
}

// Column returns the column of that name or, failing that, one whose name differs only in letter case. It returns nil if there is neither.
func (t *Table) Column(name string) *Column {
	i := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(t.Columns, func(c *Column) bool { return strings.EqualFold(c.Name, name) })
	}
	if i < 0 {
		return nil
	}
	return t.Columns[i]
}
