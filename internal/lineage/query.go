// Package lineage finds out, from files alone, which columns a repository's SQL, dbt models and LookML views read and give.
package lineage

import (
	"slices"
	"strings"
)

// A Query is all that one file reads and gives.
type Query struct {
	Path string
	// Project is the name of the dbt project that the file lies in, and Model the name of the model that it builds, if any.
	Project, Model string
	// Version is the model's version, if it has versions.
	Version string
	// Disabled is set for a model that is switched off by a plain false, which no variable can change.
	Disabled bool
	// Outputs are the columns of the result, in order. They are nil where they are not known.
	Outputs []Column
	// BranchesDiffer is set where Outputs are nil because undecided branches of a template give different columns. That hides no read.
	BranchesDiffer bool
	// Reads has one entry for each relation.
	Reads []Read
	// Creates has the tables and views that the file's statements create.
	Creates []Relation
	// Drops has those that they drop or rename.
	Drops []Relation
	// OtherNames is set if words after # or // were only taken for a comment. It has the names of the outputs if they are code.
	OtherNames []string
	// Unknown lists what could not be resolved. Each such place has set All on the reads that it may concern.
	Unknown []Unknown
	// Inputs are the other files that the result depends on, however indirectly, such as macros and upstream models. They are sorted,
	// and all exist. So the result stands until the file or one of them is changed or removed, or until a file is added to its Unit,
	// since that may be a model, a macro or a setting that was looked for in vain.
	Inputs []string
}

// A Column is a column's name in lower case, with the place that names it. A field of a struct is written with dots.
// The JSON of this and the following types is stored in the database.
type Column struct {
	Name string `json:"name"`
	// Spelling is that of a query.Output. Two outputs of one Name are different columns if each has a Spelling, and those differ.
	Spelling string `json:"-"`
	// MayBeBare is set if the Spelling has quotes, and still may mean the column of the bare name.
	MayBeBare bool `json:"-"`
	// Path is empty unless the place lies in another file than the query, as where a star passes on a column of an upstream model.
	Path string `json:"path,omitempty"`
	Line int    `json:"line"`
}

// A Read is what a query reads of one relation.
type Read struct {
	Relation Relation `json:"relation"`
	// Columns has each column once, at its first place. A bare name that could belong to several relations with unknown columns is
	// listed for each of them.
	Columns []Column `json:"columns,omitempty"`
	// All is set where the query may read any further column: through a star over unknown columns, or through something unknown.
	All bool `json:"all,omitempty"`
	// Reason says, as a clause, what is unknown. It is empty where All is only due to a star.
	Reason string `json:"reason,omitempty"`
	// Line is where the relation is first named or, where All is set, the place that causes that.
	Line int `json:"line"`
}

// An Unknown is a part of a query that could not be resolved.
type Unknown struct {
	Reason string
	Line   int
}

// A Relation is a table, a view or a dbt model, as a query names it.
type Relation struct {
	Kind Kind `json:"kind"`
	// Group is the name of a dbt source, or the project in a ref with two arguments. Name is the source's table, the model, or
	// the whole name as the SQL writes it.
	Group string `json:"group,omitempty"`
	Name  string `json:"name"`
	// Database, Schema and Table are the parts of the name in the warehouse, in lower case, as far as they are known.
	Database string `json:"database,omitempty"`
	Schema   string `json:"schema,omitempty"`
	Table    string `json:"table,omitempty"`
}

// A Kind is a way to name a relation. Its values are stored in the database.
type Kind string

// The kinds of relation.
const (
	Table  Kind = "table"
	Ref    Kind = "ref"
	Source Kind = "source"
)

// String returns ref:NAME, source:SOURCE.TABLE, or the name as the SQL writes it.
func (r Relation) String() string {
	switch r.Kind {
	case Ref:
		return "ref:" + r.Name
	case Source:
		return "source:" + r.Group + "." + r.Name
	case Table:
	}
	return r.Name
}

// Keys returns the names, in lower case and without a schema, under which the relation is looked up.
func (r Relation) Keys() []string {
	keys := []string{r.Table}
	if r.Kind != Table {
		keys = append(keys, strings.ToLower(r.Name))
	}
	return slices.Compact(slices.DeleteFunc(keys, func(key string) bool { return key == "" }))
}
