package syntax

// This file scans string literals, with the fields of f-strings, which may hold strings in any quotes.

import (
	"strconv"
	"strings"
)

func isStringPrefix(word string) bool {
	return len(word) <= 2 && strings.Trim(word, "rRbBuUfFtT") == ""
}

// scanString starts at the opening quote, and returns the String and Field parts of the literal.
func (l *lexer) scanString(prefix string, depth int) (parts []*Expr) {
	quote, firstLine := l.rest()[:1], l.lineNumber
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(l.rest(), triple) {
		quote = triple
	}
	l.offset += len(quote)
	isRaw, hasFields := strings.Contains(prefix, "r"), strings.ContainsAny(prefix, "ft")
	var text strings.Builder
	for {
		switch rest := l.rest(); {
		case rest == "" || rest[0] == '\n' && len(quote) == 1:
			l.fail(firstLine, "a string is not closed")
			return nil
		case strings.HasPrefix(rest, quote):
			l.offset += len(quote)
			return append(parts, &Expr{Kind: String, Text: text.String()})
		case rest[0] == '\\':
			text.WriteString(l.scanEscape(isRaw))
		case hasFields && (strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}")):
			text.WriteByte(rest[0])
			l.offset += 2
		case hasFields && rest[0] == '{':
			parts = append(parts, &Expr{Kind: String, Text: text.String()}, &Expr{Kind: Field, Text: l.scanField(quote, depth+1)})
			text.Reset()
		default:
			text.WriteByte(rest[0])
			l.advance()
		}
	}
}

// scanEscape starts at a backslash, and returns what it stands for.
func (l *lexer) scanEscape(isRaw bool) string {
	rest := l.rest()
	l.advance()
	if len(rest) > 1 && strings.IndexByte("\n\\'\"", rest[1]) >= 0 {
		l.advance()
		if isRaw {
			return rest[:2]
		}
		return strings.TrimSuffix(rest[1:2], "\n")
	}
	char, _, tail, err := strconv.UnquoteChar(rest, 0)
	if isRaw || err != nil {
		return `\`
	}
	l.offset = len(l.text) - len(tail)
	return string(char)
}

// scanField starts at an opening brace, and returns what stands between that and its partner.
func (l *lexer) scanField(quote string, depth int) string {
	l.advance()
	if depth > maxDepth {
		l.fail(l.lineNumber, tooDeep)
		return ""
	}
	start, open := l.offset, 0
	for l.offset < len(l.text) {
		switch c := l.text[l.offset]; {
		case open == 0 && c == '}':
			l.advance()
			return l.text[start : l.offset-1]
		case open == 0 && c == ':':
			l.skipFormat(quote, depth)
			return ""
		case c == '#':
			comment, _, _ := strings.Cut(l.rest(), "\n")
			l.offset += len(comment)
		case c == '\n':
			l.advance()
		default:
			open += strings.Count("([{", string(c)) - strings.Count(")]}", string(c))
			l.scanToken(depth)
		}
	}
	return ""
}

// skipFormat passes over the rest of a field from its colon. That is plain text, but for further fields.
func (l *lexer) skipFormat(quote string, depth int) {
	for l.offset < len(l.text) && !strings.HasPrefix(l.rest(), quote) {
		switch l.text[l.offset] {
		case '}':
			l.advance()
			return
		case '{':
			l.scanField(quote, depth+1)
		default:
			l.advance()
		}
	}
}
