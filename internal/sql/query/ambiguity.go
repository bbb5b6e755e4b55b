package query

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/sql"
)

// A reading is a set of the ways in which a text is taken otherwise than in its likeliest dialect. That is the reading 0.
type reading uint8

const (
	// otherComments takes // and # for operators where the dialect has them start comments, and the other way round.
	otherComments reading = 1 << iota
	// otherEscapes does the same for a backslash that keeps a quote from ending a string.
	otherEscapes
	// quotedNames takes "text" for a name where the dialect has it be a string. The other way round, it would only read less.
	quotedNames
)

// nodesOf groups a text that starts at an offset, in the resolver's reading. It notes in which other ways the text makes sense.
func (r *resolver) nodesOf(text string, offset int) (nodes, *Unknown) {
	chosen := tokenize(text, r.warehouse)
	defer spareTokens.keep(chosen.tokens)
	ns, fault := group(text, chosen.tokens, offset, r.warehouse)
	for _, way := range []reading{otherComments, otherEscapes, quotedNames} {
		other, isPossible := r.cutOtherwise(chosen, text, way)
		if !isPossible {
			continue
		}
		otherNodes, otherFault := group(text, other.tokens, offset, r.warehouse)
		if otherFault != nil {
			continue
		}
		if fault == nil {
			r.ambiguities |= way
			r.hasProse = r.hasProse || way == otherComments && chosen.hasOwnComments && hasProse(other.tokens)
		}
		if fault != nil || r.reading&way != 0 {
			chosen, ns, fault = other, otherNodes, nil
		}
	}
	return ns, fault
}

// cutOtherwise returns the tokens of a text that is taken in one other way, and whether that is possible and makes a difference.
func (r *resolver) cutOtherwise(c cut, text string, way reading) (cut, bool) {
	dialect := c.dialect
	switch {
	case way == otherComments && c.hasOwnComments:
		// Even in a warehouse that is certain, since a comment would hide the rest of the line.
		dialect.SlashComments, dialect.HashComments = false, false
		other := cutIn(dialect, text)
		return other, canAllBeOperators(other.tokens, !r.isCertain || r.warehouse == duckDB)
	case r.isCertain && dialect == r.warehouse.dialects()[0]:
	case way == otherComments && canAllBeComments(c.tokens):
		dialect.SlashComments, dialect.HashComments = true, true
		return cutIn(dialect, text), true
	case way == otherEscapes && (strings.Contains(text, `\'`) || strings.Contains(text, `\"`)):
		dialect.BackslashEscapes = !dialect.BackslashEscapes
		other := cutIn(dialect, text)
		return other, other.oddities() <= c.oddities() && !slices.Equal(other.tokens, c.tokens)
	case way == quotedNames && slices.ContainsFunc(c.tokens, canBeName) && allowsQuotedNames(c, text):
		c.tokens = slices.Clone(c.tokens)
		for i, token := range c.tokens {
			if canBeName(token) {
				c.tokens[i].Kind = sql.QuotedName
			}
		}
		return c, true
	}
	return c, false
}

// allowsQuotedNames reports whether a text also makes sense with the quotes of standard SQL. Three quotes around a string, or \"
// within one, mostly show that it does not.
func allowsQuotedNames(c cut, text string) bool {
	dialect := c.dialect
	dialect.DoubleQuotedStrings, dialect.TripleQuotes, dialect.DoubledQuotes = false, false, true
	other := cutIn(dialect, text)
	defer spareTokens.keep(other.tokens)
	return other.oddities() <= c.oddities()
}

// canBeName reports whether a token is a string that other dialects would take for a name.
func canBeName(token sql.Token) bool {
	return token.Kind == sql.String && token.Text[0] == '"' && quotedName.MatchString(token.Text) && !containsHole(token.Text)
}

var quotedName = regexp.MustCompile(`^"[^"\\\n]*\pL[^"\\\n]*"$`)
