package postgres

// This file cuts a script into statements as psql does, so that one which does not parse costs only itself.

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/sql"
)

// A statement is a piece of a script with its place.
type statement struct {
	text string
	pos  contract.Position
}

// at returns the position of a byte of the statement.
func (s statement) at(offset int) contract.Position {
	before := s.text[:min(max(offset, 0), len(s.text))]
	pos := s.pos
	if end := strings.LastIndexByte(before, '\n'); end >= 0 {
		pos.Line += strings.Count(before, "\n")
		pos.Column, before = 1, before[end+1:]
	}
	pos.Column += utf8.RuneCountInString(before)
	return pos
}

// from returns the rest of the statement from an offset on.
func (s statement) from(offset int) statement { return statement{s.text[offset:], s.at(offset)} }

// code yields the tokens of a text without its comments.
func code(text string) iter.Seq[sql.Token] {
	return func(yield func(sql.Token) bool) {
		for t := range sql.PostgreSQL.Tokens(text) {
			if t.Kind != sql.Comment && !yield(t) {
				return
			}
		}
	}
}

// split yields the statements of a script, without their semicolons. A command of psql counts as one.
func split(script statement) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		for script.text != "" {
			start, end, next := nextStatement(script.text)
			if start < end && !yield(statement{script.text[start:end], script.at(start)}) {
				return
			}
			script = script.from(next)
		}
	}
}

// nextStatement returns the offsets of a text's first statement, and that of what follows it and its data.
func nextStatement(text string) (start, end, next int) {
	var s splitter
	for t := range code(text) {
		if end == 0 {
			start = t.Offset
		}
		switch {
		case t.Kind == sql.Unclosed:
			return start, len(text), len(text)
		case t.Is(`\`) && (end == 0 || strings.HasPrefix(text[t.Offset:], `\g`)):
			next = endOfLine(text, t.Offset)
			end = len(strings.TrimRightFunc(text[:next], unicode.IsSpace))
			if copyCommand.MatchString(text[start:end]) {
				next = endOfData(text, next)
			}
			return start, end, next
		case t.Is(";") && s.hasData:
			return start, end, endOfData(text, t.End())
		case t.Is(";") && s.depth <= 0:
			return start, end, t.End()
		}
		s.note(t)
		end = t.End()
	}
	return start, end, len(text)
}

var copyCommand = regexp.MustCompile(`(?i)^\\copy\b.*\bfrom\s+stdin\b`)

// A splitter knows what a semicolon means after the tokens that it has seen.
type splitter struct {
	first, last sql.Token
	// depth is positive within a list of statements: the actions of a rule, or the body of a function after BEGIN ATOMIC.
	depth           int
	isRule, hasData bool
}

func (s *splitter) note(t sql.Token) {
	switch {
	case s.first.Text == "":
		s.first = t
	case s.first.Is("copy"):
		s.hasData = s.hasData || s.last.Is("from") && t.Is("stdin")
	case !s.first.Is("create"):
	case t.Is("rule") && (s.last.Is("create") || s.last.Is("replace")):
		s.isRule = true
	case s.isRule && t.Is("("), s.last.Is("begin") && t.Is("atomic"), s.depth > 0 && t.Is("case"):
		s.depth++
	case s.isRule && t.Is(")"), s.depth > 0 && t.Is("end") && !s.last.Is(".") && !s.last.Is("as"):
		s.depth--
	}
	s.last = t
}

// endOfLine returns the offset of the line after that of an offset.
func endOfLine(text string, offset int) int {
	if length := strings.IndexByte(text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(text)
}

// endOfData returns the offset after the line `\.` that ends the rows of a COPY.
func endOfData(text string, offset int) int {
	for line := range strings.Lines(text[offset:]) {
		offset += len(line)
		if strings.TrimSpace(line) == `\.` {
			break
		}
	}
	return offset
}
