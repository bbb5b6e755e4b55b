package prisma

// This file cuts a schema into lines of tokens.

import (
	"strconv"
	"strings"
	"text/scanner"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

type token struct {
	// text is as written, so that a string has its quotes.
	text string
	pos  contract.Position
}

// A line is the tokens up to a line break outside parentheses and brackets. A brace ends one too, and a closing brace is one.
type line struct {
	tokens []token
	// comment is the text of the /// comments above it and at its end.
	comment string
}

func (l line) at(i int) string {
	if i < len(l.tokens) {
		return l.tokens[i].text
	}
	return ""
}

func (l line) pos() contract.Position { return l.tokens[0].pos }

func (l line) String() string {
	texts := make([]string, len(l.tokens))
	for i, t := range l.tokens {
		texts[i] = t.text
	}
	return strings.Join(texts, " ")
}

type lexer struct {
	lines    []line
	current  []token
	comments []string
	depth    int
}

func linesOf(file schema.Script) []line {
	var s scanner.Scanner
	s.Init(strings.NewReader(strings.TrimPrefix(file.Text, "\ufeff")))
	s.Mode = scanner.ScanIdents | scanner.ScanInts | scanner.ScanStrings | scanner.ScanComments
	s.Whitespace &^= 1 << '\n'
	// Most of what Go's scanner objects to, such as the escape \/, is fine here.
	s.Error = func(*scanner.Scanner, string) {}
	var l lexer
	for s.Scan() != scanner.EOF {
		l.add(token{s.TokenText(), contract.Position{Path: file.Path, Line: s.Line, Column: s.Column}})
	}
	l.endLine()
	return l.lines
}

func (l *lexer) add(t token) {
	if comment, isDocumentation := strings.CutPrefix(t.text, "///"); isDocumentation {
		l.comments = append(l.comments, strings.TrimSpace(comment))
	}
	if strings.HasPrefix(t.text, "//") || strings.HasPrefix(t.text, "/*") {
		return
	}
	switch t.text {
	case "\n":
		if l.depth <= 0 {
			l.endLine()
		}
		return
	case "}":
		// One at the start of a line closes the block, whatever a fault has left open.
		if l.depth <= 0 || t.pos.Column == 1 {
			l.endLine()
		}
	case "(", "[":
		l.depth++
	case ")", "]":
		l.depth--
	}
	if l.current = append(l.current, t); l.depth <= 0 && (t.text == "{" || t.text == "}") {
		l.endLine()
	}
}

func (l *lexer) endLine() {
	if len(l.current) > 0 {
		l.lines = append(l.lines, line{l.current, strings.Join(l.comments, "\n")})
		l.current, l.comments, l.depth = nil, nil, 0
	}
}

// unquote returns the text of a string, or any other token as it is.
func unquote(text string) string {
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	return strings.Trim(text, `"`)
}
