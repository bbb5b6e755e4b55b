package migration

// This file cuts a program into tokens. The languages of migrations differ little in that, and what they mean is left to program.go.

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

type tokenKind int

const (
	symbolToken tokenKind = iota
	wordToken
	// textToken is a string, or a symbol of Ruby or Elixir such as :orders.
	textToken
)

type token struct {
	kind tokenKind
	// text is without quotes and escapes.
	text string
	// indent is that of the line on which the token starts.
	line, indent int
	startsLine   bool
}

func (t token) is(texts ...string) bool { return t.kind != textToken && slices.Contains(texts, t.text) }

// nesting returns how the token changes the depth of brackets.
func (t token) nesting() int {
	switch {
	case t.is("(", "[", "{"):
		return 1
	case t.is(")", "]", "}"):
		return -1
	}
	return 0
}

var (
	heredocStart = regexp.MustCompile(`^<<(?:[~-]|< ?)?['"]?([A-Z_]+|sql)\b['"]?`)
	// unescape keeps a string on as many lines as it has in the file.
	unescape = strings.NewReplacer(`\n`, " ", `\t`, " ", `\"`, `"`, `\'`, `'`, "\\`", "`", "\\\n", "\n")
)

type scanner struct {
	rest                                  string
	hasHashComments, hasSlashes, hasAtoms bool
	// hasShortStrings is set where a string in plain quotes ends on its line.
	hasShortStrings bool
	line, indent    int
	startsLine      bool
	tokens          []token
}

func tokensOf(name, text string) []token {
	isOneOf := func(endings ...string) bool { return slices.Contains(endings, path.Ext(name)) }
	s := &scanner{
		rest: text, line: 1, startsLine: true,
		hasHashComments: isOneOf(".py", ".rb", ".exs", ".php"),
		hasSlashes:      !isOneOf(".py", ".rb", ".exs"),
		hasAtoms:        isOneOf(".rb", ".exs"),
		hasShortStrings: !isOneOf(".rb", ".exs", ".php", ".cs"),
	}
	for s.rest != "" {
		s.scan()
	}
	return s.tokens
}

func (s *scanner) scan() {
	switch c := s.rest[0]; {
	case c == '\n':
		s.skip(1)
		s.indent, s.startsLine = 0, true
	case c == ' ' || c == '\t':
		s.skip(1)
		if s.startsLine {
			s.indent++
		}
	case c == '#' && s.hasHashComments, s.hasSlashes && strings.HasPrefix(s.rest, "//"):
		s.skip(s.offsetOf("\n", 0))
	case s.hasSlashes && strings.HasPrefix(s.rest, "/*"):
		s.skip(s.offsetOf("*/", 2) + 2)
	case c == '"' || c == '\'' || c == '`':
		s.scanString()
	case c == '<' && s.hasHashComments && heredocStart.MatchString(s.rest):
		s.scanHeredoc()
	case c == ':' && s.hasAtoms && isNameAt(s.rest, 1):
		s.add(textToken, s.rest[1:s.endOfName(1)], s.endOfName(1))
	case isNameByte(c):
		s.add(wordToken, s.rest[:s.endOfName(0)], s.endOfName(0))
	case strings.HasPrefix(s.rest, "::"), strings.HasPrefix(s.rest, "->"):
		s.add(symbolToken, ".", 2)
	default:
		s.add(symbolToken, s.rest[:1], 1)
	}
}

func (s *scanner) scanString() {
	quote := s.rest[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(s.rest, triple) {
		quote = triple
	}
	end := len(quote)
	for end < len(s.rest) && !strings.HasPrefix(s.rest[end:], quote) {
		if s.rest[end] == '\n' && s.hasShortStrings && (quote == `"` || quote == "'") {
			// The quote stands in something else, such as a regular expression, and must not swallow the code after it.
			s.add(symbolToken, quote, 1)
			return
		}
		if s.rest[end] == '\\' {
			end++
		}
		end++
	}
	end = min(end, len(s.rest))
	s.add(textToken, unescape.Replace(s.rest[len(quote):end]), end+len(quote))
}

// scanHeredoc takes the lines up to the closing word for a string. What follows the opening word on its line is passed over, but for the
// parentheses that it closes.
func (s *scanner) scanHeredoc() {
	word := heredocStart.FindStringSubmatch(s.rest)[1]
	start := s.offsetOf("\n", 0)
	end, closed := start, strings.Count(s.rest[:start], ")")-strings.Count(s.rest[:start], "(")
	for line := range strings.Lines(s.rest[start:]) {
		if after, isLast := strings.CutPrefix(strings.TrimLeft(line, " \t"), word); isLast && !isNameAt(after, 0) {
			break
		}
		end += len(line)
	}
	s.add(textToken, s.rest[start:end], end)
	for range closed {
		s.add(symbolToken, ")", 0)
	}
}

func (s *scanner) endOfName(i int) int {
	for isNameAt(s.rest, i) {
		i++
	}
	return i
}

// offsetOf returns where a mark next stands, or the end.
func (s *scanner) offsetOf(mark string, from int) int {
	if i := strings.Index(s.rest[from:], mark); i >= 0 {
		return from + i
	}
	return len(s.rest)
}

func (s *scanner) add(kind tokenKind, text string, length int) {
	s.tokens = append(s.tokens, token{kind: kind, text: text, line: s.line, indent: s.indent, startsLine: s.startsLine})
	s.startsLine = false
	s.skip(length)
}

func (s *scanner) skip(length int) {
	length = min(length, len(s.rest))
	s.line += strings.Count(s.rest[:length], "\n")
	s.rest = s.rest[length:]
}
