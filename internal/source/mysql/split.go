package mysql

// This file cuts a script into statements. The grammar cannot: it knows no DELIMITER, and gives up at the first fault.

import (
	"iter"
	"strings"

	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/sql"
)

// statements yields the statements of a script, none of which is empty.
func statements(text string) iter.Seq[phrase.Phrase] {
	return func(yield func(phrase.Phrase) bool) {
		s := splitter{text: text}
		for t := range code(text) {
			if t.Offset < s.resume || !s.ends(t) {
				continue
			}
			if len(s.current) > 0 && !yield(s.current) {
				return
			}
			s.current, s.blocks = nil, blocks{}
		}
		if len(s.current) > 0 {
			yield(s.current)
		}
	}
}

type splitter struct {
	text string
	// delimiter is what DELIMITER has set. It is empty for the semicolon.
	delimiter string
	// resume is the offset up to which the text is used up.
	resume  int
	current phrase.Phrase
	blocks  blocks
}

// ends takes the next token, and reports whether it ends the statement.
func (s *splitter) ends(t sql.Token) bool {
	rest := s.text[t.Offset:]
	if len(s.current) == 0 && t.Is("delimiter") {
		line, _, _ := strings.Cut(s.text[t.End():], "\n")
		s.resume = t.End() + len(line)
		if words := strings.Fields(line); len(words) > 0 {
			s.delimiter = strings.Trim(words[0], `'"`)
		}
		if s.delimiter == ";" {
			s.delimiter = ""
		}
		return false
	}
	// Liquibase sets a delimiter in a comment. The usual two can mean nothing else.
	for _, delimiter := range []string{s.delimiter, "//", "$$"} {
		if delimiter != "" && strings.HasPrefix(rest, delimiter) {
			s.resume = t.Offset + len(delimiter)
			return true
		}
	}
	last := s.current.At(len(s.current) - 1)
	switch {
	case t.Is(";") && !s.blocks.areOpen(s.current), t.Is("/") && (last.Text == "" || last.Is("end") && last.Line < t.Line):
		return true
	case continuesName(last, t):
		last.Kind, last.Text = sql.Word, s.text[last.Offset:t.End()]
		s.current[len(s.current)-1] = last
	default:
		s.current = append(s.current, t)
	}
	return false
}

// blocks follows the BEGIN … END and the like of one statement as it grows. A semicolon within them does not end it.
type blocks struct {
	// open has the words that have opened them, innermost last.
	open []sql.Token
	// read counts the tokens that have been looked at.
	read int
}

func (b *blocks) areOpen(statement phrase.Phrase) bool {
	if b.read == 0 && !hasBody(statement) {
		return false
	}
	for ; b.read < len(statement); b.read++ {
		before, t, after := statement.At(b.read-1), statement[b.read], statement.At(b.read+1)
		innermost := phrase.Phrase(b.open).At(len(b.open) - 1)
		// A column may be called end, but no statement starts with one.
		mayEnd := phrase.IsAny(before, ";", "begin") || phrase.IsAny(innermost, "case", "repeat") && !before.Is(".")
		switch {
		case phrase.IsAny(before, ".", "@", "end") && !t.Is("end"):
		case t.Is("case"), t.Is("begin") && after.Kind != sql.Symbol && !phrase.IsAny(after, "from", "datetime", "date", "int"):
			b.open = append(b.open, t)
		case phrase.IsAny(t, "if", "loop", "while", "repeat") && opensBlock(statement, b.read):
			b.open = append(b.open, t)
		case t.Is("end") && len(b.open) > 0 && mayEnd:
			b.open = b.open[:len(b.open)-1]
		}
	}
	return len(b.open) > 0
}

// opensBlock tells the statements IF and REPEAT from the functions of those names, and from IF EXISTS before a name.
func opensBlock(statement phrase.Phrase, i int) bool {
	t, rest := statement[i], statement.From(i+1)
	switch {
	case rest.Take("exists", "not exists"):
		return rest.Starts("(")
	case t.Is("repeat"):
		return !rest.Starts("(")
	case t.Is("if"):
		// The commas of the function come early, so a bounded look keeps nested calls linear.
		arguments, _, _ := rest[:min(len(rest), 1000)].From(1).Cut(")")
		return !rest.Starts("(") || arguments.Starts("select") || arguments.Index(",") < 0
	}
	return true
}

// hasBody reports whether a statement may hold others.
func hasBody(p phrase.Phrase) bool {
	if p.Take("create", "alter") {
		skipModifiers(&p)
		return p.Starts("procedure", "function", "trigger", "event")
	}
	return isCompound(p)
}

// isCompound reports whether a statement is one of those that MariaDB also runs outside a routine.
func isCompound(p phrase.Phrase) bool {
	return p.Starts("begin not atomic", "if", "case", "while", "loop", "repeat")
}

// skipModifiers removes what may stand between CREATE or ALTER and the sort of thing, other than TEMPORARY and UNIQUE.
func skipModifiers(p *phrase.Phrase) {
	for {
		switch {
		case p.Take("or replace", "online", "offline", "ignore", "aggregate", "sql security definer", "sql security invoker"):
		case p.Take("algorithm ="):
			*p = p.From(1)
		case p.Take("definer ="):
			i := p.Index("sql", "view", "procedure", "function", "trigger", "event")
			*p = p.From(max(i, 0))
		default:
			return
		}
	}
}
