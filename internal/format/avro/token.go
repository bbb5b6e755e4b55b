package avro

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/countersign/countersign/internal/contract"
)

// A token is a word, a string, a number or a sign of IDL. Its text is empty at the end.
type token struct {
	text string
	pos  contract.Position
	// doc is the documentation comment before it, if any.
	doc contract.Text
}

var tokenPattern = regexp.MustCompile("^(?:" + `\s+|//[^\n]*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|[-+]?\.?\d(?:[eE][-+]|[\w.])*|` +
	"[-@]?[\\pL_`][\\pL\\pN_.`-]*|.)")

// A scanner cuts IDL into tokens, one ahead.
type scanner struct {
	rest  string
	place contract.Position
	next  token
	// err is the first fault. After it, the text seems to end.
	err error
}

func (s *scanner) advance() token {
	current := s.next
	for s.next = (token{pos: s.place}); s.rest != "" && s.next.text == "" && s.err == nil; {
		text, start := tokenPattern.FindString(s.rest), s.place
		if last := strings.LastIndexByte(text, '\n'); last >= 0 {
			s.place.Line, s.place.Column = s.place.Line+strings.Count(text, "\n"), len(text)-last
		} else {
			s.place.Column += len(text)
		}
		s.rest = s.rest[len(text):]
		switch {
		case strings.HasPrefix(text, "/**") && len(text) > len("/**/"):
			s.next.doc = contract.Text{Value: docText(text), Pos: start}
		case strings.HasPrefix(text, "//"), strings.HasPrefix(text, "/*"), strings.TrimSpace(text) == "":
		default:
			s.next.text, s.next.pos = text, start
		}
	}
	return current
}

var docMargin = regexp.MustCompile(`(?m)^\s*\*+ ?`)

func docText(comment string) string {
	return strings.TrimSpace(docMargin.ReplaceAllString(comment[len("/**"):len(comment)-len("*/")], ""))
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err, s.next = err, token{pos: s.next.pos}
	}
}

func (s *scanner) unexpected(wanted string) {
	found := "the file ends"
	if s.next.text != "" {
		found = contract.Quote(s.next.text) + " stands"
	}
	s.fail(&contract.Problem{
		Code: contract.SyntaxError, Pos: s.next.pos,
		Message: fmt.Sprintf("This is not valid Avro IDL: %s where %s should come.", found, wanted),
		Remedy:  "Check the brackets and semicolons on this line and the one before.",
	})
}

// accept consumes the next token if it is the given one.
func (s *scanner) accept(text string) bool {
	found := s.next.text == text
	if found {
		s.advance()
	}
	return found
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		s.unexpected(contract.Quote(text))
	}
}

// until reports whether there is more before a closing sign, which it consumes.
func (s *scanner) until(closing string) bool {
	if s.next.text == "" {
		s.unexpected(contract.Quote(closing))
	}
	return s.err == nil && !s.accept(closing)
}

// separated calls each for the items of a list, up to and with its closing sign.
func (s *scanner) separated(closing string, each func()) {
	for s.until(closing) {
		each()
		if s.next.text != closing {
			s.expect(",")
		}
	}
}

func (s *scanner) name() token {
	if first, _ := utf8.DecodeRuneInString(s.next.text); !unicode.IsLetter(first) && first != '_' && first != '`' {
		s.unexpected("a name")
	}
	t := s.advance()
	t.text = strings.ReplaceAll(t.text, "`", "")
	return t
}
