// Package phrase takes SQL apart by its keywords and parentheses. That tells what a statement is about, even one that no grammar accepts.
package phrase

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/sql"
)

// A Phrase is a run of tokens without comments.
type Phrase []sql.Token

// Of returns the tokens of a text.
func Of(text string, dialect sql.Dialect) Phrase {
	return slices.DeleteFunc(slices.Collect(dialect.Tokens(text)), func(t sql.Token) bool { return t.Kind == sql.Comment })
}

// IsAny reports whether a token is one of some keywords or symbols.
func IsAny(t sql.Token, words ...string) bool { return slices.ContainsFunc(words, t.Is) }

// IsName reports whether a token can be a name.
func IsName(t sql.Token) bool {
	return t.Text != "" && (t.Kind == sql.Word || t.Kind == sql.QuotedName)
}

// Unquote returns a name or a string without its quotes, and any other token as it is.
func Unquote(t sql.Token) string {
	if t.Kind != sql.QuotedName && t.Kind != sql.String {
		return t.Text
	}
	closing := t.Text[len(t.Text)-1:]
	return strings.ReplaceAll(t.Text[1:len(t.Text)-1], closing+closing, closing)
}

// At returns the token at an index, or an empty one if there is none.
func (p Phrase) At(i int) sql.Token {
	if i < 0 || i >= len(p) {
		return sql.Token{}
	}
	return p[i]
}

// From returns what is left from an index on, which may be past the end.
func (p Phrase) From(i int) Phrase { return p[min(i, len(p)):] }

// Pos returns where the phrase starts in a file.
func (p Phrase) Pos(path string) contract.Position {
	return contract.Position{Path: path, Line: p.At(0).Line, Column: p.At(0).Column}
}

// Starts reports whether the phrase starts with any of some openings, each of which is words with spaces between them.
func (p Phrase) Starts(openings ...string) bool { return p.Take(openings...) }

// Take removes the first of some openings with which the phrase starts, and reports whether there is one.
func (p *Phrase) Take(openings ...string) bool {
	for _, opening := range openings {
		length, matches := 0, true
		for word := range strings.SplitSeq(opening, " ") {
			if matches = p.At(length).Is(word); !matches {
				break
			}
			length++
		}
		if matches {
			*p = (*p)[length:]
			return true
		}
	}
	return false
}

// TakeName removes a name such as shop.orders, and returns its last two parts.
func (p *Phrase) TakeName() (qualifier, name string) {
	for {
		qualifier, name = name, Unquote(p.At(0))
		if *p = p.From(1); !p.Take(".") {
			return qualifier, name
		}
	}
}

// TakeGroup removes the parentheses with which the phrase starts, and returns what is in them. It returns false if there is no such pair.
func (p *Phrase) TakeGroup() (Phrase, bool) {
	if !p.At(0).Is("(") {
		return nil, false
	}
	inside, rest, isClosed := p.From(1).Cut(")")
	if isClosed {
		*p = rest
	}
	return inside, isClosed
}

// Index returns where the first of some words stands outside all parentheses and CASE expressions, or -1.
func (p Phrase) Index(words ...string) int {
	parentheses, cases := 0, 0
	for i, t := range p {
		switch {
		case parentheses == 0 && cases == 0 && IsAny(t, words...):
			return i
		case t.Is("("):
			parentheses++
		case t.Is(")"):
			parentheses--
		case parentheses == 0 && t.Is("case"):
			cases++
		case parentheses == 0 && cases > 0 && t.Is("end"):
			cases--
		}
	}
	return -1
}

// Cut returns what is before and after the word that Index finds. Without one, all is before.
func (p Phrase) Cut(word string) (before, after Phrase, isFound bool) {
	if i := p.Index(word); i >= 0 {
		return p[:i], p[i+1:], true
	}
	return p, nil, false
}

// Split cuts the phrase at every separator that Index finds. An empty phrase has no parts.
func (p Phrase) Split(separator string) []Phrase {
	var parts []Phrase
	for hasMore := len(p) > 0; hasMore; {
		var part Phrase
		part, p, hasMore = p.Cut(separator)
		parts = append(parts, part)
	}
	return parts
}

// Swallowed returns the statement that alters or drops a table, if one follows within the phrase for want of a semicolon.
func (p Phrase) Swallowed() Phrase {
	for i := 1; i < len(p); i++ {
		if p[i-1].Line < p[i].Line && p[i:].Starts("alter table", "drop table", "rename table", "drop index") {
			return p[i:]
		}
	}
	return nil
}

// MaxDepth is the deepest nesting that is handed to a parser. A stack that overflows would end the process.
const MaxDepth = 100

// IsTooDeep reports whether parentheses, CASE expressions and runs of signs are nested beyond MaxDepth.
func (p Phrase) IsTooDeep() bool {
	parentheses, cases, signs := 0, 0, 0
	for _, t := range p {
		signs++
		switch {
		case t.Is("("):
			parentheses++
		case t.Is(")"):
			parentheses = max(parentheses-1, 0)
		case t.Is("case"):
			cases++
		case t.Is("end"):
			cases = max(cases-1, 0)
		}
		if !IsAny(t, "-", "+", "~", "!", "not", "binary") {
			signs = 0
		}
		if parentheses+cases+signs > MaxDepth {
			return true
		}
	}
	return false
}

// String returns the phrase on one line, with a space wherever its tokens do not touch.
func (p Phrase) String() string {
	var text strings.Builder
	for i, t := range p {
		if i > 0 && p[i-1].End() != t.Offset {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}
