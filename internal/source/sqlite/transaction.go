package sqlite

import (
	"iter"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/phrase"
)

// lasting leaves out the statements that ROLLBACK takes back. It holds those of a transaction until that ends.
func lasting(all iter.Seq[phrase.Phrase]) iter.Seq[phrase.Phrase] {
	return func(yield func(phrase.Phrase) bool) {
		var held []phrase.Phrase
		// savepoints has, by name, how many statements were held when each was made.
		savepoints := map[string]int{}
		isOpen := false
		yieldHeld := func() bool { return !slices.ContainsFunc(held, func(p phrase.Phrase) bool { return !yield(p) }) }
		for p := range all {
			held = append(held, p)
			switch name := strings.ToLower(phrase.Unquote(p[len(p)-1])); {
			case p.Starts("begin"):
				isOpen = true
			case p.Starts("savepoint"):
				isOpen, savepoints[name] = true, len(held)
			case p.Starts("rollback to", "rollback transaction to"):
				if count, exists := savepoints[name]; exists {
					held = held[:min(count, len(held))]
				}
			case p.Starts("rollback"):
				isOpen, held = false, nil
			case p.Starts("commit", "end"):
				isOpen = false
			}
			if !isOpen {
				if !yieldHeld() {
					return
				}
				held = nil
				clear(savepoints)
			}
		}
		yieldHeld()
	}
}
