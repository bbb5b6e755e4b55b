package sql

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Tokens yields the tokens of a text, comments included. It accepts any text, and takes time in proportion to its length.
func (d Dialect) Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		l := lexer{Dialect: d, rest: text, next: Token{Line: 1, Column: 1}}
		for {
			l.advance(span(l.rest, unicode.IsSpace))
			if l.rest == "" {
				return
			}
			token := l.next
			kind, length := l.scan()
			token.Kind, token.Text = kind, l.rest[:length]
			l.advance(length)
			l.last = token
			if !yield(token) {
				return
			}
		}
	}
}

type lexer struct {
	Dialect
	// rest is the text that is still to be read.
	rest string
	// next holds only the position of rest.
	next Token
	last Token
	// unclosed marks the opening characters that have once lacked their end, so that the text is not searched again for each.
	unclosed [256]bool
}

// advance passes over some bytes.
func (l *lexer) advance(length int) {
	for _, r := range l.rest[:length] {
		l.next.Column++
		if r == '\n' {
			l.next.Line++
			l.next.Column = 1
		}
	}
	l.next.Offset += length
	l.rest = l.rest[length:]
}

func (l *lexer) startsWith(prefix string) bool { return strings.HasPrefix(l.rest, prefix) }

// touchesLast reports whether the next token follows another with no space between them.
func (l *lexer) touchesLast() bool { return l.last.Text != "" && l.last.End() == l.next.Offset }

// followsLetter reports whether the last token is that one letter, and touches the next.
func (l *lexer) followsLetter(letter string) bool { return l.touchesLast() && l.last.Is(letter) }

// scan returns the kind and the length of the next token.
func (l *lexer) scan() (Kind, int) {
	first, size := utf8.DecodeRuneInString(l.rest)
	switch {
	case !l.NoComments && l.startsLineComment():
		line, _, _ := strings.Cut(l.rest, "\n")
		return Comment, len(line)
	case !l.NoComments && l.startsWith("/*"):
		return l.enclosed(Comment, l.blockComment)
	case first == '\'', first == '"' && l.DoubleQuotedStrings:
		return l.enclosed(String, l.stringLiteral)
	case first == '"', first == '`' && l.BacktickNames:
		return l.enclosed(QuotedName, func() int { return l.quoted(l.rest[0], false) })
	case first == '[' && l.BracketNames:
		return l.enclosed(QuotedName, func() int { return l.quoted(']', false) })
	case first == '$' && l.DollarQuotes && l.dollarTag() != "":
		return l.enclosed(String, l.dollarQuoted)
	case isDigit(first), first == '.' && l.startsFraction():
		return Number, numberLength(l.rest)
	case isWordPart(first):
		return Word, span(l.rest, isWordPart)
	}
	for _, operator := range longOperators {
		if l.rest[0] == operator[0] && l.startsWith(operator) {
			return Symbol, len(operator)
		}
	}
	return Symbol, size
}

func (l *lexer) startsLineComment() bool {
	return l.startsWith("--") || l.HashComments && l.startsWith("#") || l.SlashComments && l.startsWith("//")
}

var longOperators = []string{"<=", ">=", "<>", "!=", "==", "||", "::", "=>"}

// unended is the length of something that is never closed.
const unended = -1

// enclosed scans a token that has an opening and a closing mark. The function measure returns its length, or unended.
func (l *lexer) enclosed(kind Kind, measure func() int) (Kind, int) {
	opening := l.rest[0]
	if l.unclosed[opening] {
		return Unclosed, 1
	}
	length := measure()
	if length == unended {
		l.unclosed[opening] = true
		return Unclosed, 1
	}
	return kind, length
}

func (l *lexer) blockComment() int {
	depth := 1
	for i := len("/*"); i+1 < len(l.rest); i++ {
		switch pair := l.rest[i : i+2]; {
		case pair == "*/" && depth == 1:
			return i + len(pair)
		case pair == "*/":
			depth--
			i++
		case pair == "/*" && l.NestedComments:
			depth++
			i++
		}
	}
	return unended
}

func (l *lexer) stringLiteral() int {
	quote := l.rest[0]
	switch {
	case l.TripleQuotes && (l.startsWith("'''") || l.startsWith(`"""`)):
		return l.upTo(l.rest[:3], 3, l.BackslashEscapes)
	case l.ChosenQuotes && l.followsLetter("q") && len(l.rest) > 1:
		return l.upTo(closingBrackets.Replace(l.rest[1:2])+"'", 2, false)
	}
	return l.quoted(quote, l.BackslashEscapes || l.EscapeStrings && l.followsLetter("e"))
}

var closingBrackets = strings.NewReplacer("[", "]", "(", ")", "{", "}", "<", ">")

// quoted measures a token that opens with one character, and ends with closing.
func (l *lexer) quoted(closing byte, hasEscapes bool) int {
	mark := string(closing)
	end := l.upTo(mark, 1, hasEscapes)
	for l.DoubledQuotes && end != unended && strings.HasPrefix(l.rest[end:], mark) {
		end = l.upTo(mark, end+1, hasEscapes)
	}
	return end
}

// upTo returns the length of the text up to and with the first closing mark from an offset on.
func (l *lexer) upTo(closing string, from int, hasEscapes bool) int {
	for i := from; i < len(l.rest); i++ {
		switch {
		case hasEscapes && l.rest[i] == '\\':
			i++
		case l.rest[i] == closing[0] && strings.HasPrefix(l.rest[i:], closing):
			return i + len(closing)
		}
	}
	return unended
}

// dollarTag returns the $$ or $tag$ that comes next, or "".
func (l *lexer) dollarTag() string {
	end := 1 + span(l.rest[1:], isWordPart)
	isInName := l.touchesLast() && l.last.Kind == Word
	if isInName || !strings.HasPrefix(l.rest[end:], "$") || isDigit(rune(l.rest[1])) {
		return ""
	}
	return l.rest[:end+1]
}

func (l *lexer) dollarQuoted() int {
	tag := l.dollarTag()
	return l.upTo(tag, len(tag), false)
}

// startsFraction tells the dot in .5 from the dot in t.5.
func (l *lexer) startsFraction() bool {
	isAfterName := l.touchesLast() && (l.last.Kind == Word || l.last.Kind == QuotedName)
	return !isAfterName && len(l.rest) > 1 && isDigit(rune(l.rest[1]))
}

// numberLength measures digits, a fraction and an exponent.
func numberLength(text string) int {
	end := span(text, isDigit)
	if strings.HasPrefix(text[end:], ".") {
		end += 1 + span(text[end+1:], isDigit)
	}
	if end == len(text) || text[end] != 'e' && text[end] != 'E' {
		return end
	}
	exponent := end + 1
	if exponent < len(text) && (text[exponent] == '-' || text[exponent] == '+') {
		exponent++
	}
	if digits := span(text[exponent:], isDigit); digits > 0 {
		return exponent + digits
	}
	return end
}

// span returns the length of the start of a text in which every character passes a test.
func span(text string, passes func(rune) bool) int {
	for i, r := range text {
		if !passes(r) {
			return i
		}
	}
	return len(text)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWordPart(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_' || isDigit(r)
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}
