package jinja

import (
	"fmt"
	"regexp"
	"strings"
)

// An Error says why a template could not be parsed or rendered.
type Error struct {
	// Reason is a clause.
	Reason string
	Line   int
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	data
	printStart
	tagStart
	tagEnd
	word
	number
	quoted
	symbol
)

type token struct {
	kind tokenKind
	text string
	line int
}

// A lexer splits a template into data and the tokens of its tags. It applies whitespace control, and drops comments.
type lexer struct {
	rest   string
	line   int
	tokens []token
	err    *Error
}

const spaces = " \t\r\n\f\v\u00a0"

var (
	rawStart    = regexp.MustCompile(`^\{%[-+]?\s*raw\s*[-+]?%\}`)
	rawEnd      = regexp.MustCompile(`\{%[-+]?\s*endraw\s*[-+]?%\}`)
	numberStart = regexp.MustCompile(`^(?:0[xX][0-9a-fA-F]+|\d+(?:_\d+)*(?:\.\d+)?(?:[eE][-+]?\d+)?)`)
)

func lex(source string) ([]token, *Error) {
	l := lexer{rest: source, line: 1}
	for l.rest != "" && l.err == nil {
		l.data(nextOpening(l.rest))
		switch {
		case l.rest == "":
		case l.rest[1] == '#':
			l.comment()
		case l.rest[1] == '{':
			l.tag(printStart, "}}")
		case rawStart.MatchString(l.rest):
			l.raw()
		default:
			l.tag(tagStart, "%}")
		}
	}
	return append(l.tokens, token{kind: endOfFile, line: l.line}), l.err
}

// nextOpening returns where the first tag or comment starts, or the length of the text.
func nextOpening(text string) int {
	for at := 0; ; at++ {
		brace := strings.IndexByte(text[at:], '{')
		if at += brace; brace < 0 || at+1 == len(text) {
			return len(text)
		}
		if next := text[at+1]; next == '{' || next == '%' || next == '#' {
			return at
		}
	}
}

func (l *lexer) take(n int) string {
	taken := l.rest[:n]
	l.rest, l.line = l.rest[n:], l.line+strings.Count(taken, "\n")
	return taken
}

func (l *lexer) emit(kind tokenKind, n int) {
	line := l.line
	l.tokens = append(l.tokens, token{kind, l.take(n), line})
}

func (l *lexer) skipSpace() { l.take(len(l.rest) - len(strings.TrimLeft(l.rest, spaces))) }

func (l *lexer) data(n int) {
	line := l.line
	text := l.take(n)
	if len(l.rest) > 2 && l.rest[2] == '-' {
		text = strings.TrimRight(text, spaces)
	}
	if text != "" {
		l.tokens = append(l.tokens, token{data, text, line})
	}
}

// closeWith takes the n bytes up to the end of a tag, and the space after it if the tag asks for that.
func (l *lexer) closeWith(n int) {
	if mark := l.take(n); n > 2 && mark[n-3] == '-' {
		l.skipSpace()
	}
}

func (l *lexer) comment() {
	end := strings.Index(l.rest[2:], "#}")
	if end < 0 {
		l.err = &Error{"a Jinja comment lacks its closing #}", l.line}
		return
	}
	l.closeWith(end + len("{##}"))
}

func (l *lexer) raw() {
	l.closeWith(len(rawStart.FindString(l.rest)))
	end := rawEnd.FindStringIndex(l.rest)
	if end == nil {
		l.err = &Error{"a raw block lacks its endraw", l.line}
		return
	}
	l.data(end[0])
	l.closeWith(end[1] - end[0])
}

func (l *lexer) tag(kind tokenKind, closing string) {
	line := l.line
	l.emit(kind, 2)
	if strings.HasPrefix(l.rest, "-") || strings.HasPrefix(l.rest, "+") {
		l.take(1)
	}
	openBraces := 0
	for l.skipSpace(); l.rest != ""; l.skipSpace() {
		control := 0
		if l.rest[0] == '-' || l.rest[0] == '+' {
			control = 1
		}
		if openBraces == 0 && strings.HasPrefix(l.rest[control:], closing) {
			l.tokens = append(l.tokens, token{tagEnd, closing, l.line})
			l.closeWith(control + len(closing))
			return
		}
		switch l.rest[0] {
		case '{':
			openBraces++
		case '}':
			openBraces--
		}
		l.emit(tokenAt(l.rest))
	}
	l.err = &Error{"a Jinja tag lacks its closing " + closing, line}
}

// tokenAt returns the kind and the length of the token that a text within a tag starts with.
func tokenAt(text string) (tokenKind, int) {
	switch first := text[0]; {
	case first >= '0' && first <= '9':
		return number, len(numberStart.FindString(text))
	case isWordByte(first):
		n := 1
		for n < len(text) && isWordByte(text[n]) {
			n++
		}
		return word, n
	case first == '"' || first == '\'':
		return quoted, quotedLength(text)
	}
	switch text[:min(2, len(text))] {
	case "==", "!=", "<=", ">=", "//", "**":
		return symbol, 2
	}
	return symbol, 1
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// quotedLength returns the length of a string with its quotes. One that is never closed takes all of the text.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return len(text)
}

var escapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\t`, "\t", `\r`, "\r", "\\\n", "")

func unquote(text string) string {
	if text = text[1 : len(text)-1]; strings.Contains(text, `\`) {
		return escapes.Replace(text)
	}
	return text
}
