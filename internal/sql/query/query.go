// Package query finds the columns that SQL gives, and those that it reads of each relation.
//
// It has no grammar. It groups tokens by their brackets, splits them at the keywords of clauses, and looks up each name that stands
// where an operand can. So it accepts any text. What it cannot resolve counts as reading every column of the relations in scope.
//
// A column is read if the SQL names it anywhere, or if it reaches the result through a star. To pass through the star of a subquery
// is no read, and neither is to be written.
package query

// Words that a template engine can write into the text.
const (
	// Hole stands for text that is not known. It can be a word of its own, or part of a word or of a quoted name.
	// Within a string or a comment it hides nothing.
	Hole = "__unknown_fragment__"
	// Omit follows a star, as in "* Omit (a, b)". It leaves out columns as EXCEPT does, but does not read them.
	Omit = "__omit__"
	// Keep follows a star, as in "* Keep (a, b)". It leaves out all other columns, and passes on those of the list that exist.
	Keep = "__keep__"
	// Affix follows a star, as in "* Affix ('old_', '')". It puts a prefix and a suffix on the name of each column.
	Affix = "__affix__"
)

// Options say what the text does not.
type Options struct {
	// Warehouse is the name of a dbt adapter or of a server type, such as "snowflake". Without a known one, the text decides.
	Warehouse string
	// IsPresumed says that the Warehouse is only the usual one, so that the text may have the quotes and comments of another.
	IsPresumed bool
	// ColumnsOf returns the columns of a relation in their order, or nil if they are not known. It may be nil.
	ColumnsOf func(Name) []string
}

// A Name is the name of a table or a view.
type Name struct {
	// Parts are in lower case and without quotes. The table comes last.
	Parts []string
	// Written is the parts in their own letter case, without quotes and joined by dots.
	Written string
}

// A Result is what the statements of a text give, read and write. All offsets are in bytes.
type Result struct {
	// Outputs are the columns of the last query, in order. They are nil if they are not known, or if there is no query.
	Outputs []Output
	// OtherNames is set if words after # or // were only taken for a comment. It has the names of the outputs if they are code.
	OtherNames []string
	// Reads has each relation once, in the order of first mention.
	Reads []Read
	// Writes has the relations that are created or changed, other than temporary ones.
	Writes []Write
	// Unknowns are in the order of the text.
	Unknowns []Unknown
}

// An Output is a column of a query's result.
type Output struct {
	// Name is in lower case. A column that the query leaves unnamed is called by its position, from _col0 on.
	Name string
	// Spelling tells apart names that differ only in letter case, as they can in Snowflake and PostgreSQL. It is the Name if that
	// needs no quotes to mean the column, and else has them, as in "Amount". It is empty in other warehouses and where From is set.
	Spelling string
	// MayBeBare is set for a quoted name that is the bare one in some warehouses, if it is not known which the text is for.
	MayBeBare bool
	// Offset is the place that names the column or, where From is set, the star that takes it from that relation.
	Offset int
	// From is the relation that has the column under the same name, if only stars have passed it on. Otherwise it is nil.
	From *Name
}

// A Read is what the text reads of one relation.
type Read struct {
	Name Name
	// Offset is where the relation is first named.
	Offset int
	// Columns has each column once, in the order of the text. A bare name that several relations could have is listed for each.
	Columns []Column
	// All is set if any further column may be read, and AllOffset is then the place that causes that.
	All       bool
	AllOffset int
	// Reason is that of the Unknown at AllOffset. It is empty if All is only due to a star over columns that are not known.
	Reason string
}

// A Column is a name in lower case, with the first place that reads it. A field of a struct is written with dots.
type Column struct {
	Name   string
	Offset int
}

// A Write is a statement that creates or changes a relation.
type Write struct {
	Name   Name
	Offset int
	// Creates is set for CREATE and SELECT INTO, except for an external or foreign table, which stands for one that is elsewhere.
	Creates bool
	// Drops is set for DROP, and for the former name of a relation that is renamed. The new name counts as created.
	Drops bool
}

// An Unknown is a place that could not be resolved.
type Unknown struct {
	// Reason is a clause, such as "a bracket is never closed". For a Hole it is HoleReason, and Offset is where the Hole starts.
	Reason string
	Offset int
}

// HoleReason is the reason that is given for a Hole. Whoever wrote the Hole knows a better one.
const HoleReason = "a part of the query is not known"
