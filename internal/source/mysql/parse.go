package mysql

// This file hands a phrase to the grammar.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/marino/ast"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/sql"
)

// maxTokens bounds what is parsed at once, since a long chain of operators makes as deep a tree as nesting does.
const maxTokens = 50_000

// A syntaxError says why the text from some token on cannot be read.
type syntaxError struct {
	at     phrase.Phrase
	reason string
}

func (e *syntaxError) Error() string { return e.reason }

func errNear(p phrase.Phrase) error {
	if len(p) == 0 {
		return &syntaxError{p, "the statement ends too early"}
	}
	return &syntaxError{p, "there is a syntax error at " + contract.Quote(p[0].Text)}
}

// parse reads a phrase after some words that make it a statement.
func (d *database) parse(opening string, p phrase.Phrase) (ast.StmtNode, error) {
	switch {
	case len(p) > maxTokens:
		return nil, &syntaxError{p, fmt.Sprintf("the statement has a part of more than %d tokens", maxTokens)}
	case p.IsTooDeep():
		return nil, &syntaxError{p, fmt.Sprintf("the statement is nested more than %d deep", phrase.MaxDepth)}
	case isTooAmbiguous(p):
		return nil, &syntaxError{p, "the statement nests too many subqueries or intervals"}
	}
	var text strings.Builder
	text.WriteString(opening)
	starts := make([]int, len(p))
	for i, t := range p {
		if i == 0 || p[i-1].End() != t.Offset {
			text.WriteByte(' ')
		}
		starts[i] = text.Len()
		if t.Kind == sql.Word && hasPlaceholder(t.Text) {
			t.Text = "`" + t.Text + "`"
		}
		text.WriteString(t.Text)
	}
	statement, err := d.parser.ParseOneStmt(text.String(), "", "")
	if err != nil {
		i, _ := slices.BinarySearch(starts, text.Len()-unreadLength(err))
		return nil, errNear(p.From(i))
	}
	return statement, nil
}

// The grammar's errors quote the text from the fault on, and give its length if they cut it short.
var unread = regexp.MustCompile(`(?s)near "(.*)"[^"]*?(?:\(total length (\d+)\))?$`)

// unreadLength returns how many bytes before the end of the text an error lies. One that does not say is put at the start.
func unreadLength(err error) int {
	match := unread.FindStringSubmatch(err.Error())
	if match == nil {
		return 1 << 30
	}
	if length, err := strconv.Atoi(match[2]); err == nil {
		return length
	}
	return len(match[1])
}

// parseClause reads a clause of ALTER TABLE, or what follows its verb.
func (d *database) parseClause(verb string, p phrase.Phrase) (*ast.AlterTableSpec, error) {
	statement, err := d.parse("ALTER TABLE t "+verb, p)
	if err != nil {
		return nil, err
	}
	if alter, isAlter := statement.(*ast.AlterTableStmt); isAlter && len(alter.Specs) == 1 {
		return alter.Specs[0], nil
	}
	return nil, errNear(p)
}

// without returns a phrase without some runs of words, wherever they stand outside parentheses, and whether it had any.
func without(p phrase.Phrase, runs ...string) (phrase.Phrase, bool) {
	kept := make(phrase.Phrase, 0, len(p))
	for rest := p; len(rest) > 0; {
		if !rest.Take(runs...) {
			start := rest
			if _, isGroup := rest.TakeGroup(); !isGroup {
				rest = skipUnclosed(rest)
			}
			kept = append(kept, start[:len(start)-len(rest)]...)
		}
	}
	return kept, len(kept) < len(p)
}

// skipUnclosed removes the first token, or all if that opens a parenthesis which is never closed.
func skipUnclosed(p phrase.Phrase) phrase.Phrase {
	if p.Starts("(") {
		return nil
	}
	return p[1:]
}
