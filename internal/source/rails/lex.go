package rails

// This file cuts the little Ruby that a schema.rb has into tokens.

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	// A word is a name or a number.
	word tokenKind = iota
	// A literal is a string, a symbol or a here-document.
	literal
	// A label is the key of an option, as in `null:`.
	label
	mark
	// An end is that of a line, or a semicolon.
	end
	// An unclosed token is a string that never ends. It is the last.
	unclosed
)

type token struct {
	kind tokenKind
	// text has no quotes and no escapes.
	text         string
	line, column int
}

func (t token) is(text string) bool { return (t.kind == mark || t.kind == word) && t.text == text }

type lexer struct {
	rest         string
	line, column int
	tokens       []token
	// documents has the indexes of the here-documents whose text starts on the next line.
	documents []int
}

func lex(text string) []token {
	l := lexer{rest: text, line: 1, column: 1}
	for l.rest != "" {
		l.scan()
	}
	return l.tokens
}

func (l *lexer) skip(length int) {
	for _, r := range l.rest[:length] {
		if l.column++; r == '\n' {
			l.line, l.column = l.line+1, 1
		}
	}
	l.rest = l.rest[length:]
}

func (l *lexer) emit(kind tokenKind, text string, length int) {
	l.tokens = append(l.tokens, token{kind, text, l.line, l.column})
	l.skip(length)
}

func (l *lexer) scan() {
	first, size := utf8.DecodeRuneInString(l.rest)
	switch {
	case first == '\n':
		l.emit(end, "", 1)
		l.readDocuments()
	case first == ';':
		l.emit(end, "", 1)
	case unicode.IsSpace(first):
		l.skip(size)
	case first == '#':
		comment, _, _ := strings.Cut(l.rest, "\n")
		l.skip(len(comment))
	case first == '"' || first == '\'':
		l.scanString()
	case wordLength(l.rest) > 0:
		length := wordLength(l.rest)
		l.emitWithColon(word, l.rest[:length], length)
	case first == ':' && wordLength(l.rest[1:]) > 0:
		length := 1 + wordLength(l.rest[1:])
		l.emit(literal, l.rest[1:length], length)
	case strings.HasPrefix(l.rest, `:"`):
		l.skip(1)
	case strings.HasPrefix(l.rest, "<<-"), strings.HasPrefix(l.rest, "<<~"):
		tag := strings.TrimLeft(l.rest[3:], `'"`)
		after := strings.TrimLeft(tag[wordLength(tag):], `'"`)
		l.documents = append(l.documents, len(l.tokens))
		l.emit(literal, tag[:wordLength(tag)], len(l.rest)-len(after))
	case strings.HasPrefix(l.rest, "=>"), strings.HasPrefix(l.rest, "::"), strings.HasPrefix(l.rest, "->"):
		l.emit(mark, l.rest[:2], 2)
	default:
		l.emit(mark, l.rest[:size], size)
	}
}

// emitWithColon emits a token, which is a label if one colon follows it.
func (l *lexer) emitWithColon(kind tokenKind, text string, length int) {
	if after := l.rest[length:]; strings.HasPrefix(after, ":") && !strings.HasPrefix(after, "::") {
		kind, length = label, length+1
	}
	l.emit(kind, text, length)
}

func wordLength(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }))
}

func (l *lexer) scanString() {
	quote := l.rest[0]
	var text strings.Builder
	for rest := l.rest[1:]; rest != ""; {
		switch {
		case rest[0] == quote:
			l.emitWithColon(literal, text.String(), len(l.rest)-len(rest)+1)
			return
		case rest[0] != '\\' || len(rest) == 1 || quote == '\'' && rest[1] != '\'' && rest[1] != '\\':
			text.WriteByte(rest[0])
			rest = rest[1:]
		default:
			// Ruby's escapes are Go's, but any other character stands for itself.
			if r, _, tail, err := strconv.UnquoteChar(rest, quote); err == nil {
				text.WriteRune(r)
				rest = tail
			} else {
				text.WriteByte(rest[1])
				rest = rest[2:]
			}
		}
	}
	l.emit(unclosed, "", len(l.rest))
}

// readDocuments replaces the tag of each waiting here-document with the lines up to that tag.
func (l *lexer) readDocuments() {
	for _, i := range l.documents {
		document, length := &l.tokens[i], 0
		document.kind = unclosed
		for line := range strings.Lines(l.rest) {
			if length += len(line); strings.TrimSpace(line) == document.text {
				document.kind, document.text = literal, l.rest[:length-len(line)]
				break
			}
		}
		l.skip(length)
	}
	l.documents = nil
}
