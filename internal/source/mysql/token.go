package mysql

// This file reads a text as MySQL does, where that differs from what the lexer knows.

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/sql"
)

const placeholderPattern = `\$\{[^{}\n]{0,200}\}|\{\{[^{}\n]{0,200}\}\}`

var (
	// placeholder matches what a migration tool fills in, and the text of an unknown value.
	placeholder        = regexp.MustCompile(placeholderPattern)
	leadingPlaceholder = regexp.MustCompile(`^(?:` + placeholderPattern + `)`)
	// versionMark opens a comment whose content is run. No server has the version 999999, with which dumps address the client.
	versionMark = regexp.MustCompile(`^/\*M?!(\d{5,6})?`)
)

func hasPlaceholder(text string) bool {
	return strings.Contains(text, "{") && placeholder.MatchString(text)
}

// code yields the tokens that the server runs: those outside comments, and those within /*! … */. A placeholder is one word.
func code(text string) iter.Seq[sql.Token] {
	return func(yield func(sql.Token) bool) {
		end := 0
		for t := range withVersionedComments(text) {
			if t.Offset < end {
				continue
			}
			if t.Is("$") || t.Is("{") {
				if whole := leadingPlaceholder.FindString(text[t.Offset:]); whole != "" {
					t.Kind, t.Text = sql.Word, whole
				}
			}
			if end = t.End(); t.Kind != sql.Comment && !yield(t) {
				return
			}
		}
	}
}

func withVersionedComments(text string) iter.Seq[sql.Token] {
	return func(yield func(sql.Token) bool) {
		for t := range sql.MySQL.Tokens(text) {
			if t.Kind != sql.Comment && !yield(t) {
				return
			}
			for _, inner := range runWithin(t) {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

// runWithin returns the tokens that the server runs of a comment.
func runWithin(comment sql.Token) []sql.Token {
	if comment.Kind != sql.Comment {
		return nil
	}
	mark := versionMark.FindString(comment.Text)
	if mark == "" || strings.HasSuffix(mark, "999999") {
		return nil
	}
	var tokens []sql.Token
	for t := range sql.MySQL.Tokens(strings.TrimSuffix(comment.Text[len(mark):], "*/")) {
		if t.Line == 1 {
			t.Column += comment.Column + utf8.RuneCountInString(mark) - 1
		}
		t.Line += comment.Line - 1
		t.Offset += comment.Offset + len(mark)
		tokens = append(tokens, t)
	}
	return tokens
}

// withStandardQuotes reads each "text" as a name if the table's own is written so, which only the mode ANSI_QUOTES allows.
func withStandardQuotes(p phrase.Phrase) phrase.Phrase {
	rest := p[1:]
	skipModifiers(&rest)
	if !rest.Take("table if not exists", "table", "view") || !strings.HasPrefix(rest.At(0).Text, `"`) {
		return p
	}
	p = slices.Clone(p)
	for i, t := range p {
		if t.Kind == sql.String && t.Text[0] == '"' {
			p[i].Kind, p[i].Text = sql.QuotedName, "`"+phrase.Unquote(t)+"`"
		}
	}
	return p
}

// continuesName reports whether two tokens are one name, as in 2fa, a$b and ${prefix}orders.
func continuesName(last, next sql.Token) bool {
	isPart := func(t sql.Token) bool {
		return t.Kind == sql.Word || t.Is("$") || t.Kind == sql.Number && !strings.Contains(t.Text, ".")
	}
	return last.Text != "" && last.End() == next.Offset && isPart(last) && isPart(next)
}
