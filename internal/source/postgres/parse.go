package postgres

// This file hands statements to the grammar, which is recursive and so must not see one that is too deep.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"
	"github.com/sqlc-dev/oliphant/parser"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/sql"
)

const (
	maxDepth = 200
	// maxTokens bounds what nests without brackets, such as a chain of operators.
	maxTokens = 100_000
	// maxReadings bounds the tokens that the parser reads, with all of its second tries.
	maxReadings = 1_000_000
)

// A fault says why a text cannot be read, and at which of its bytes.
type fault struct {
	offset int
	reason string
}

// parse returns the tree of one statement, which is nil for an empty text.
func parse(text string) (*ast.Node, *fault) {
	if f := checkSize(text); f != nil {
		return nil, f
	}
	tree, err := oliphant.Parse(text)
	if err != nil && psqlVariable.MatchString(text) {
		tree, err = oliphant.Parse(fillVariables(text))
	}
	if err != nil && hasHole(text) && tableMadeBy(text) != "" {
		// A placeholder after the columns stands for options, such as a tablespace.
		tree, err = oliphant.Parse(strings.TrimRight(text, hole+" \t\r\n"))
	}
	if err != nil {
		return nil, syntaxFault(text, err)
	}
	if len(tree.Stmts) == 0 {
		return nil, nil
	}
	return tree.Stmts[0].Stmt, nil
}

func checkSize(text string) *fault {
	if i := strings.IndexByte(text, 0); i >= 0 {
		return &fault{i, "the statement has a zero byte"}
	}
	// The parser reads a subquery once for each of the brackets right before it, so the readings of nested ones multiply.
	readings := []int{1}
	count, total, brackets := 0, 0, 0
	for t := range code(text) {
		depth := len(readings) - 1
		switch change := nesting(t); {
		case change > 0:
			readings = append(readings, readings[depth])
		case change < 0 && depth > 0:
			readings = readings[:depth]
		case brackets > 1 && isOneOf(t, "select", "with", "values", "table"):
			readings[depth] *= brackets
		}
		if brackets++; !t.Is("(") {
			brackets = 0
		}
		count, total = count+1, total+readings[len(readings)-1]
		switch {
		case depth > maxDepth:
			return &fault{t.Offset, fmt.Sprintf("the statement is nested more than %d deep", maxDepth)}
		case count > maxTokens:
			return &fault{0, fmt.Sprintf("the statement has more than %d tokens", maxTokens)}
		case total > maxReadings:
			return &fault{t.Offset, "the statement has too many subqueries within each other"}
		}
	}
	return nil
}

// nesting returns 1 for a token that opens a part of an expression, and -1 for one that closes it.
func nesting(t sql.Token) int {
	switch {
	case isOneOf(t, "(", "[", "case"):
		return 1
	case isOneOf(t, ")", "]", "end"):
		return -1
	}
	return 0
}

func isOneOf(t sql.Token, words ...string) bool { return slices.ContainsFunc(words, t.Is) }

func syntaxFault(text string, err error) *fault {
	cause, near, isNear := strings.Cut(err.Error(), ` at or near "`)
	if isNear {
		cause += " at " + contract.Quote(strings.TrimSuffix(near, `"`))
	} else if cause != "syntax error at end of input" {
		cause = contract.Quote(cause)
	}
	f := &fault{reason: "the statement does not parse: " + cause}
	if located, ok := errors.AsType[*parser.Error](err); ok {
		// The parser counts characters, from 1.
		for range located.Cursorpos - 1 {
			_, size := utf8.DecodeRuneInString(text[f.offset:])
			f.offset += size
		}
	}
	return f
}

// isWorthParsing reports false for a statement about rows or privileges, unless it calls one of the catalog's functions or a semicolon
// is missing after it.
func (d *database) isWorthParsing(s statement) bool {
	var first, last sql.Token
	for t := range code(s.text) {
		if first.Text == "" {
			first = t
		}
		switch {
		case !isOneOf(first, "insert", "update", "delete", "select", "with", "merge", "copy", "grant", "revoke"),
			t.Kind == sql.Unclosed,
			t.Is("(") && (d.functionNames[nameOf(last)] || last.Is("set_config")),
			t.Is("into") && isOneOf(first, "select", "with") && !isOneOf(last, "insert", "merge"),
			isOneOf(last, "alter", "drop") && isOneOf(t, tableLikeWords...),
			isOneOf(t, "pg_attribute", "pg_enum", "pg_type", "pg_constraint", "pg_index", "pg_class"),
			last.Is(`\`) && t.Is("gexec"):
			return true
		}
		last = t
	}
	return false
}

// nameOf returns the name that a word or a quoted name stands for.
func nameOf(t sql.Token) string {
	if t.Kind == sql.QuotedName {
		return clip(strings.ReplaceAll(t.Text[1:len(t.Text)-1], `""`, `"`), maxNameBytes)
	}
	return clip(strings.ToLower(t.Text), maxNameBytes)
}
