package schema

import (
	"slices"
	"strings"
	"unicode"

	"github.com/countersign/countersign/internal/contract"
)

// A Doubt is a part of a source that may change tables in a way that the files do not tell. What plainly changes none, such as a backfill
// or a new index, is no doubt however dynamic it is.
type Doubt struct {
	Pos contract.Position
	// Reason is a clause, such as "the statement is put together when it runs". Users' text in it has gone through contract.Quote.
	Reason string
	// IsFault is set where the text does not parse, or exceeds a limit.
	IsFault bool
	// IsRawSQL is set where a migration in code hands SQL to the database, and so goes past its framework's models.
	IsRawSQL bool
	// Text is the statement or the declaration itself. It tells a new doubt from one that has only moved.
	Text string
	// Names has, in lower case, the names of the things that it may change. NamesIn gives all that a text could mean.
	Names []string
	// MayChangeAny is set where the name of what it changes is computed.
	MayChangeAny bool
}

// MayChange reports whether the doubt could concern a table.
func (d Doubt) MayChange(t *Table) bool {
	return d.MayChangeAny || slices.ContainsFunc(d.Names, func(name string) bool {
		return strings.EqualFold(name, t.Name) || strings.EqualFold(name, t.Class) || slices.Contains(t.Uses, name)
	})
}

// NamesIn returns the words of a text, sorted and in lower case.
func NamesIn(text string) []string {
	names := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slices.Sort(names)
	return slices.Compact(names)
}
