package edit

import (
	"regexp"
	"strings"
)

// This file finds where a value ends, which the parsers do not tell.

// blockEnd returns the end of the last line of the key, or the list's dash, that stands at an offset.
func (t text) blockEnd(offset int) int {
	column, isItem := len(t.startOfLine(offset)), startsItem(t.restOfLine(offset))
	end := t.lineEnd(offset)
	for next := end + 1; next < len(t); next = t.lineEnd(next) + 1 {
		line := t.restOfLine(next)
		content := strings.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		switch {
		case content == "", content[0] == '#' && indent <= column:
		case indent > column, indent == column && !isItem && startsItem(content):
			end = t.lineEnd(next)
		default:
			return end
		}
	}
	return end
}

func startsItem(s string) bool { return s == "-" || strings.HasPrefix(s, "- ") }

const (
	doubleQuoted = `"(?:[^"\\]|\\(?s:.))*"`
	singleQuoted = `'(?:[^']|'')*'`
)

// The tokens of what stands between brackets. The first group of each is space or a comment.
var (
	yamlToken = regexp.MustCompile(`^(?:(\s+|#.*)|` + doubleQuoted + `|` + singleQuoted + `|[^\s,:\[\]{}]+(?: +[^\s#,:\[\]{}]+)*|.)`)
	// Protobuf's options have the tokens of JSON with comments, and strings in single quotes too.
	jsonToken = regexp.MustCompile(`^(?:(\s+|//.*|/\*(?s:.*?)\*/)|` + doubleQuoted + `|'(?:[^'\\]|\\.)*'|.)`)
)

// scan passes over tokens and whole brackets, up to one of the stops or to a bracket that it did not open. It returns the end of the
// last token that it passed over, and the offset at which it stopped.
func (t text) scan(offset int, token *regexp.Regexp, stops string) (end, stop int) {
	end = offset
	for depth := 0; offset < len(t); {
		c := rune(t[offset])
		switch {
		case depth == 0 && strings.ContainsRune(stops+"]}", c):
			return end, offset
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
		match := token.FindStringSubmatch(t.from(offset))
		offset += len(match[0])
		if match[1] == "" {
			end = offset
		}
	}
	return end, offset
}
