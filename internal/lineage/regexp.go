package lineage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/sql/jinja"
)

// regularExpressions is modules.re, as far as templates use it to choose and to make names.
type regularExpressions struct{}

var (
	unknownPattern = jinja.Because("the Jinja uses a regular expression in a way that is not understood")
	groupReference = regexp.MustCompile(`\\(\d)`)
)

// maxPatternBytes bounds a pattern, and what it is applied to.
const maxPatternBytes = 1000

func (regularExpressions) Printed() jinja.Value { return unknownPattern }

func (regularExpressions) Attribute(name string) jinja.Value {
	form, isKnown := map[string]string{"sub": "PATTERN", "search": "PATTERN", "match": "^(?:PATTERN)", "fullmatch": "^(?:PATTERN)$"}[name]
	if !isKnown {
		return unknownPattern
	}
	return jinja.Func(func(c *jinja.Call) jinja.Value {
		texts, areKnown := namesIn(c)
		if !areKnown || slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxPatternBytes }) {
			return jinja.Because("the Jinja applies a regular expression to a text that is not known")
		}
		if len(texts) < 2 || (len(texts) == 3) != (name == "sub") || len(c.Items(&c.Named)) > 0 || !c.Spend(askingBytes/4) {
			return unknownPattern
		}
		pattern, err := regexp.Compile(strings.Replace(form, "PATTERN", texts[0], 1))
		switch {
		case err != nil || name == "sub" && !c.Spend(len(texts[1])*len(texts[2])):
			return unknownPattern
		case name == "sub":
			return pattern.ReplaceAllString(texts[2], groupReference.ReplaceAllString(strings.ReplaceAll(texts[1], "$", "$$"), "$${$1}"))
		case pattern.MatchString(texts[1]):
			return regularExpressions{}
		}
		return nil
	})
}
