package format

import (
	"fmt"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/spelling"
)

// CheckSpelling notes as a slip each of a map's entries whose key is a misspelling of one in the lexicon.
func (s *Source) CheckSpelling(known *spelling.Lexicon, entries ...document.Entry) {
	for _, e := range entries {
		if meant := known.Correct(e.Key, e.Folded); meant != "" {
			s.Slips = append(s.Slips, contract.Problem{
				Code: contract.MisspeltKey, Warning: true, Pos: e.Pos,
				Message: fmt.Sprintf("The key %s is not known here, so it does not count as %s.",
					contract.Quote(e.Key), contract.Quote(meant)),
				Remedy: fmt.Sprintf("Write %s or, if the key is your own, give it a name that is less alike.", contract.Quote(meant)),
			})
		}
	}
}
