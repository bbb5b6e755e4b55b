package migration

// This file says what a piece of SQL may do, where it cannot be run: it stands in a program, which may leave it out or fill it in.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

// computed stands for a part of a text that is only known when the program runs.
const computed = "__computed__"

var (
	interpolation = regexp.MustCompile(`[#$]?\{[^{}]*\}+|%(\(\w+\)|\[\d\]|\d\$)?[sqvI]|\$[A-Za-z_]\w*\b\$?`)
	// foreignKeyName and uniqueName match what people and tools call such constraints and indexes.
	foreignKeyName = regexp.MustCompile(`(?i)(^|[^a-z])(fk|fkey|foreign)([^a-z]|$)|foreign_?key|^fk`)
	uniqueName     = regexp.MustCompile(`(?i)uniq|(^|[^a-z])(uq|uk|ux|udx|uidx|ak|pk|pkey|key)([^a-z]|$)`)

	// statementStart matches the words of a statement up to the name of what it changes.
	statementStart = regexp.MustCompile(`(?:^|\b(?:begin|then|else|loop) )(alter|drop|rename|create or replace) ` +
		`(?:materialized |foreign )?(table|view|type|domain|index|schema) (?:concurrently )?(?:if exists )?(?:only )?(.*)`)
	// takingAction matches an action of ALTER that can break a promise, unless keepingAction matches it too.
	takingAction  = regexp.MustCompile(`^(drop|rename|modify|change|alter|set schema|add value|` + computed + `)\b`)
	keepingAction = regexp.MustCompile(`^(drop (foreign key|default|partition)|rename (constraint|index|key)|alter (constraint|index)|` +
		`alter (column )?\S+ (set (default|not null|statistics|storage|compression|\()|drop (default|identity|expression)|add generated))`)
)

// doubtsOfSQL returns a doubt for each statement of a text that may drop, rename, retype or loosen. The text starts at a position.
func doubtsOfSQL(text string, pos contract.Position) []schema.Doubt {
	var doubts []schema.Doubt
	for _, s := range statementsOf(text, 0) {
		names := takenBy(s.words)
		if len(names) == 0 {
			continue
		}
		at := pos
		if s.line > 1 {
			at.Line, at.Column = pos.Line+s.line-1, 1
		}
		d := doubtOfOperation("", at, s.words, names)
		d.Reason, d.IsRawSQL = "the SQL "+contract.Quote(strings.ReplaceAll(s.words, computed, "…"))+" is left to a program", true
		doubts = append(doubts, d)
	}
	return doubts
}

// A looseStatement has its words in lower case and without quotes, with one space between any two.
type looseStatement struct {
	words string
	line  int
}

// statementsOf also returns the statements within strings, such as the body of a DO block and what that executes.
func statementsOf(text string, depth int) []looseStatement {
	const maxDepth = 3
	text = interpolation.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasSuffix(match, "$") {
			return match
		}
		return computed + strings.Repeat("\n", strings.Count(match, "\n"))
	})
	var statements []looseStatement
	var words []string
	line := 1
	for token := range (sql.Dialect{DoubledQuotes: true, DollarQuotes: true, BacktickNames: true}).Tokens(text + "\n;") {
		switch {
		case token.Kind == sql.Comment:
			continue
		case token.Is(";"):
			statements, words = append(statements, looseStatement{strings.Join(words, " "), line}), nil
			continue
		case token.Kind == sql.String && depth < maxDepth && !isRowStatement(words):
			for _, inner := range statementsOf(insideOf(token.Text), depth+1) {
				statements = append(statements, looseStatement{inner.words, token.Line + inner.line - 1})
			}
		}
		if len(words) == 0 {
			line = token.Line
		}
		words = append(words, wordOf(token))
	}
	return statements
}

// isRowStatement reports whether the strings of a statement are data.
func isRowStatement(words []string) bool {
	return len(words) > 0 && slices.Contains([]string{"insert", "update", "delete", "comment", "raise"}, words[0])
}

func insideOf(literal string) string {
	if literal[0] == '$' {
		tag := strings.IndexByte(literal[1:], '$') + 2
		return literal[tag:max(tag, len(literal)-tag)]
	}
	return strings.ReplaceAll(literal[1:len(literal)-1], "''", "'")
}

func wordOf(token sql.Token) string {
	if token.Kind == sql.String && (token.Text[0] == '$' || strings.ContainsAny(token.Text, " ,()")) {
		return "'…'"
	}
	return strings.ToLower(strings.Trim(token.Text, "\"`"))
}

// takenBy returns the names of the things from which a statement may take something.
func takenBy(statement string) []string {
	match := statementStart.FindStringSubmatch(strings.NewReplacer("[ ", "", " ]", "", " . ", ".").Replace(statement) + " ")
	if match == nil {
		return nil
	}
	verb, kind := match[1], match[2]
	parts := splitAtCommas(match[3])
	target, firstAction, _ := strings.Cut(parts[0], " ")
	switch {
	case kind == "schema":
		if verb == "drop" && strings.HasSuffix(statement, "cascade") || strings.HasPrefix(firstAction, "rename") {
			return []string{computed}
		}
		return nil
	case kind == "index":
		return takenWithIndex(verb, target, firstAction)
	case verb != "alter":
		var names []string
		for _, part := range parts {
			name, _, _ := strings.Cut(part, " ")
			names = append(names, cmp.Or(name, computed))
		}
		return names
	case target == "" || slices.ContainsFunc(append(parts[1:], firstAction), isTakingAction):
		return []string{cmp.Or(target, computed)}
	}
	return nil
}

// takenWithIndex names the index, which a table lists among its Uses if it is behind a key, and the table if the statement tells it.
func takenWithIndex(verb, index, rest string) []string {
	table, isOnTable := strings.CutPrefix(rest, "on ")
	switch {
	case verb != "drop" || index == "" || strings.Contains(index, computed):
		return nil
	case isOnTable && uniqueName.MatchString(index):
		return []string{index, table}
	}
	return []string{index}
}

func isTakingAction(action string) bool {
	if name, isOfConstraint := strings.CutPrefix(action, "drop constraint "); isOfConstraint {
		return !foreignKeyName.MatchString(strings.TrimPrefix(name, "if exists "))
	}
	if strings.HasPrefix(action, "drop index ") || strings.HasPrefix(action, "drop key ") {
		return uniqueName.MatchString(strings.TrimPrefix(action, "drop key "))
	}
	return takingAction.MatchString(action) && !keepingAction.MatchString(action)
}

// splitAtCommas cuts words at the commas outside parentheses.
func splitAtCommas(words string) []string {
	var parts []string
	depth, start := 0, 0
	for i, c := range words {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			parts, start = append(parts, strings.TrimSpace(words[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(words[start:]))
}
