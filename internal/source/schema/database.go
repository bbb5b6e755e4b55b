package schema

import "github.com/countersign/countersign/internal/contract"

// A Database stands for an empty database to which SQL is applied. It holds a catalog and no rows.
type Database interface {
	// Run applies a script's statements in order, and calls after, which may be nil, once each has run. It never fails: a statement that
	// cannot be read becomes a Doubt, and so does one that changes or drops something which the catalog lacks. The next one still runs.
	Run(script Script, after func(Statement))
	// Tables returns copies of the tables and views as they stand, of those whose names are wanted. A nil isWanted wants all.
	Tables(isWanted func(name string) bool) []*Table
	// Doubts returns those of all scripts so far.
	Doubts() []Doubt
}

// A Script is the SQL of one file. What its tool does not send to the database, such as a down section, is blanked, so that lines
// stay true.
type Script struct{ Path, Text string }

// A Statement is one of a script's outermost statements.
type Statement struct {
	// Pos is that of the first character of Text, which starts with no space and no comment.
	Pos  contract.Position
	Text string
}

// MySQLSizePrefix returns what stands before "text" or "blob" in the name of the smallest such type of MySQL that holds some bytes.
func MySQLSizePrefix(bytes int) string {
	switch {
	case bytes >= 1<<24:
		return "long"
	case bytes >= 1<<16:
		return "medium"
	case bytes > 0 && bytes < 1<<8:
		return "tiny"
	}
	return ""
}
