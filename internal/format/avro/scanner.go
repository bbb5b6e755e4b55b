package avro

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/countersign/countersign/internal/contract"
)

// A token is a word, a string, a number or a punctuation mark of IDL. Its text is empty at the end of the file.
type token struct {
	text string
	pos  contract.Position
	// doc is the documentation comment before the token, if there is one.
	doc contract.Text
}

// tokenPattern matches the token, comment or space at the start of a text. It matches any text that is not empty.
var tokenPattern = regexp.MustCompile("^(?:" + strings.Join([]string{
	`\s+`,
	`//[^\n]*`,
	`/\*(?s:.*?)\*/`,
	`"(?:[^"\\\n]|\\.)*"`,
	`[-+]?\.?\d(?:[eE][-+]|[\w.])*`, // a number
	"[-@]?[\\pL_`][\\pL\\pN_.`-]*",  // a name, an annotation or -Infinity
	`.`,
}, "|") + ")")

// A scanner cuts IDL into tokens, and looks one token ahead.
type scanner struct {
	// rest is the text after next, and restPos is where that starts.
	rest    string
	restPos contract.Position
	next    token
	// err is the first syntax error. From then on the scanner acts as if the file had ended, so that every loop of the parser stops.
	err error
}

// advance returns the next token, and moves past it.
func (s *scanner) advance() token {
	current := s.next
	s.next = token{pos: s.restPos}
	for s.next.text == "" && s.rest != "" && s.err == nil {
		start := s.restPos
		text := s.cut()
		switch {
		case strings.HasPrefix(text, "/**") && len(text) > len("/**/"):
			s.next.doc = contract.Text{Value: docText(text), Pos: start}
		case !isCommentOrSpace(text):
			s.next.text, s.next.pos = text, start
		}
	}
	return current
}

// cut removes the token, comment or space at the start of the remaining text, and returns it.
func (s *scanner) cut() string {
	text := tokenPattern.FindString(s.rest)
	s.rest = s.rest[len(text):]
	if lastNewline := strings.LastIndexByte(text, '\n'); lastNewline >= 0 {
		s.restPos.Line += strings.Count(text, "\n")
		s.restPos.Column = utf8.RuneCountInString(text[lastNewline:])
	} else {
		s.restPos.Column += utf8.RuneCountInString(text)
	}
	return text
}

func isCommentOrSpace(text string) bool {
	return strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") || strings.TrimSpace(text) == ""
}

var docMargin = regexp.MustCompile(`(?m)^\s*\*+ ?`)

// docText returns a documentation comment without its delimiters and the stars that start its lines.
func docText(comment string) string {
	return strings.TrimSpace(docMargin.ReplaceAllString(comment[len("/**"):len(comment)-len("*/")], ""))
}

// fail stops the scanner with an error, unless it has stopped already.
func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
		s.next = token{pos: s.next.pos}
	}
}

// failExpecting stops the scanner because the next token is not the wanted one.
func (s *scanner) failExpecting(wanted string) {
	found := "the file ends"
	if s.next.text != "" {
		found = contract.Quote(s.next.text) + " stands"
	}
	s.fail(&contract.Problem{
		Code:    contract.SyntaxError,
		Pos:     s.next.pos,
		Message: fmt.Sprintf("This is not valid Avro IDL: %s where %s should come.", found, wanted),
		Remedy:  "Check the brackets and semicolons on this line and the one before.",
	})
}

// at reports whether the next token has the given text.
func (s *scanner) at(text string) bool { return s.next.text == text }

// expect moves past the next token, and fails unless it has the given text.
func (s *scanner) expect(text string) {
	if !s.at(text) {
		s.failExpecting(contract.Quote(text))
		return
	}
	s.advance()
}

// expectName returns the next token, and fails unless it is a name. It removes the backticks that let a keyword be a name.
func (s *scanner) expectName() token {
	first, _ := utf8.DecodeRuneInString(s.next.text)
	if !unicode.IsLetter(first) && first != '_' && first != '`' {
		s.failExpecting("a name")
	}
	t := s.advance()
	t.text = strings.ReplaceAll(t.text, "`", "")
	return t
}

// repeatUntil calls parseItem until the closing token comes, and then moves past that.
func (s *scanner) repeatUntil(closing string, parseItem func()) {
	for !s.at(closing) && !s.at("") {
		parseItem()
	}
	s.expect(closing)
}

// listUntil is repeatUntil for items that are separated by commas. A comma may follow the last item.
func (s *scanner) listUntil(closing string, parseItem func()) {
	s.repeatUntil(closing, func() {
		parseItem()
		if !s.at(closing) {
			s.expect(",")
		}
	})
}

// oneOrMore calls parseItem, and then again after each comma.
func (s *scanner) oneOrMore(parseItem func()) {
	parseItem()
	for s.at(",") {
		s.advance()
		parseItem()
	}
}
