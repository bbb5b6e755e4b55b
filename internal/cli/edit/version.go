package edit

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
)

// comment matches a comment between a version's position and its text. One that starts at that position holds the version itself.
var comment = regexp.MustCompile(`\s(?:#|//).*|[\s=]/\*(?s:.*?)\*/`)

func blank(s string) string { return strings.Repeat(" ", len(s)) }

// Version returns a file with another version in place of the one that is stated at a position.
func Version(data []byte, pos contract.Position, old, next string) ([]byte, error) {
	t := text(document.Decode(data))
	start := t.offset(pos)
	// A quote, a tag or an option's name may come first, and a folded scalar starts on the next line.
	end := t.lineEnd(min(t.lineEnd(start)+1, len(t)))
	word := regexp.MustCompile(`(?:^|[^\w.&])[vV]?(` + regexp.QuoteMeta(old) + `)(?:\W|$)`)
	found := word.FindStringSubmatchIndex(comment.ReplaceAllStringFunc(string(t[start:end]), blank))
	if found == nil {
		return nil, fmt.Errorf("the version %s is not spelled out there", contract.Quote(old))
	}
	return apply(pos.Path, data, []splice{{start + found[2], start + found[3], next}})
}
