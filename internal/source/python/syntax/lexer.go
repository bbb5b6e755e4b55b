package syntax

// This file cuts a text into logical lines of tokens.

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

type tokenKind int

const (
	endToken tokenKind = iota
	wordToken
	numberToken
	stringToken
	operatorToken
)

type token struct {
	kind tokenKind
	Position
	text string
	// parts are the contents of a string.
	parts []*Expr
}

// A line is a logical one: brackets, strings and backslashes may carry it over several lines of the text.
type line struct {
	indent int
	tokens []token
	fault  *Fault
}

type lexer struct {
	text   string
	offset int
	// lineNumber and lineStart are those of the physical line at offset.
	lineNumber, lineStart int
	current               *line
	// brackets are those that are open.
	brackets []token
}

// nextLine returns the next line that is not blank, or nil at the end.
func (l *lexer) nextLine() *line {
	l.current, l.brackets = &line{}, l.brackets[:0]
	for l.offset < len(l.text) {
		switch c := l.text[l.offset]; {
		case c == '\n':
			l.advance()
			if len(l.current.tokens) > 0 && (len(l.brackets) == 0 || l.isAtDefinition()) {
				return l.endLine()
			}
		case c == '#':
			comment, _, _ := strings.Cut(l.rest(), "\n")
			l.offset += len(comment)
		case c == ' ' || c == '\t' || c == '\f':
			l.advance()
		case strings.HasPrefix(l.rest(), "\\\n"):
			l.advance()
			l.advance()
		default:
			l.addToken()
		}
	}
	if len(l.current.tokens) == 0 {
		return nil
	}
	return l.endLine()
}

// isAtDefinition reports whether a class or a function starts here. Neither can stand in brackets, so it ends a line that left one open.
func (l *lexer) isAtDefinition() bool {
	code := strings.TrimLeft(l.rest(), " \t")
	return strings.HasPrefix(code, "class ") || strings.HasPrefix(code, "def ")
}

func (l *lexer) endLine() *line {
	if len(l.brackets) > 0 {
		l.fail(l.brackets[0].Line, "a bracket is not closed")
	}
	return l.current
}

func (l *lexer) rest() string { return l.text[l.offset:] }

func (l *lexer) advance() {
	if l.offset == len(l.text) {
		return
	}
	if l.text[l.offset] == '\n' {
		l.lineNumber, l.lineStart = l.lineNumber+1, l.offset+1
	}
	l.offset++
}

func (l *lexer) fail(lineNumber int, cause string) {
	if l.current.fault == nil {
		l.current.fault = &Fault{lineNumber, cause}
	}
}

func (l *lexer) addToken() {
	if len(l.current.tokens) == 0 {
		l.current.indent = widthOf(l.text[l.lineStart:l.offset])
	}
	start := l.offset
	t := token{Position: Position{l.lineNumber, start - l.lineStart + 1}}
	t.kind, t.parts = l.scanToken(0)
	t.text = l.text[start:l.offset]
	if t.kind == operatorToken {
		l.matchBracket(t)
	}
	// Of a line with a fault only the start is of use.
	if l.current.fault == nil || len(l.current.tokens) == 0 {
		l.current.tokens = append(l.current.tokens, t)
	}
}

func widthOf(indentation string) (width int) {
	const tabStop = 8
	for _, c := range indentation {
		switch c {
		case '\t':
			width += tabStop - width%tabStop
		case ' ':
			width++
		}
	}
	return width
}

var openers = map[string]string{")": "(", "]": "[", "}": "{"}

func (l *lexer) matchBracket(t token) {
	switch t.text {
	case "(", "[", "{":
		if len(l.brackets) == maxDepth {
			l.fail(t.Line, tooDeep)
			return
		}
		l.brackets = append(l.brackets, t)
	case ")", "]", "}":
		last := len(l.brackets) - 1
		if last < 0 || l.brackets[last].text != openers[t.text] {
			l.fail(t.Line, "a bracket closes none of its kind")
		}
		l.brackets = l.brackets[:max(last, 0)]
	}
}

// longOperators has an operator before any that it starts with.
var longOperators = strings.Fields("**= //= >>= <<= ... ** // >> << <= >= == != -> := += -= *= /= %= &= |= ^= @=")

// scanToken passes over one token. The depth is the number of f-strings around it.
func (l *lexer) scanToken(depth int) (tokenKind, []*Expr) {
	rest := l.rest()
	if isDigit(rest[0]) || len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		l.offset += lengthOfNumber(rest)
		return numberToken, nil
	}
	length := 0
	for length < len(rest) && isWordByte(rest[length]) {
		length++
	}
	l.offset += length
	if length < len(rest) && (rest[length] == '"' || rest[length] == '\'') && isStringPrefix(rest[:length]) {
		return stringToken, l.scanString(strings.ToLower(rest[:length]), depth)
	}
	if length > 0 {
		return wordToken, nil
	}
	for _, operator := range longOperators {
		if rest[0] == operator[0] && strings.HasPrefix(rest, operator) {
			length = cmp.Or(length, len(operator))
		}
	}
	l.offset += cmp.Or(length, 1)
	return operatorToken, nil
}

func lengthOfNumber(text string) (n int) {
	for ; n < len(text); n++ {
		isExponentSign := (text[n] == '+' || text[n] == '-') && (text[n-1] == 'e' || text[n-1] == 'E') && text[1] != 'x'
		if !isWordByte(text[n]) && text[n] != '.' && !isExponentSign {
			break
		}
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= utf8.RuneSelf
}
