package sqlite

// This file cuts a script into statements, so that a fault in one does not hide the others.

import (
	"iter"

	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/sql"
)

var dialect = sql.Dialect{DoubledQuotes: true, BacktickNames: true, BracketNames: true}

// statements yields the statements of a script, none of which is empty.
func statements(text string) iter.Seq[phrase.Phrase] {
	return func(yield func(phrase.Phrase) bool) {
		var current phrase.Phrase
		for t := range dialect.Tokens(text) {
			switch {
			case t.Kind == sql.Comment:
			case !t.Is(";") || isInTrigger(current):
				current = append(current, t)
			case len(current) > 0:
				if !yield(current) {
					return
				}
				current = nil
			}
		}
		if len(current) > 0 {
			yield(current)
		}
	}
}

func isTrigger(p phrase.Phrase) bool {
	return p.Starts("create trigger", "create temp trigger", "create temporary trigger")
}

// isInTrigger reports whether a statement is a trigger whose body has yet to end. Only the last END of one follows a semicolon.
func isInTrigger(p phrase.Phrase) bool { return isTrigger(p) && !p.From(len(p)-2).Starts("; end") }
