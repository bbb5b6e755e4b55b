package catalog

// This file reads the lists of values in the condition of a CHECK.

import (
	"slices"

	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

// NewCheck returns a check of the table with a condition, which may be spelled as any of the three databases prints it.
func (t *Table) NewCheck(name string, condition phrase.Phrase) *Constraint {
	check := &Constraint{Kind: Check, Name: name}
	for _, token := range condition {
		if column := t.columnOf(token); column != nil && !slices.Contains(check.Columns, column) {
			check.Columns = append(check.Columns, column)
		}
	}
	if !condition.IsTooDeep() {
		check.Lists = t.listsIn(withoutCasts(condition))
	}
	return check
}

func (t *Table) columnOf(token sql.Token) *schema.Column {
	if !phrase.IsName(token) {
		return nil
	}
	return t.Column(phrase.Unquote(token))
}

// withoutCasts leaves out what databases add when they print a condition: ::text, _utf8mb4 before a string, and the table before a column.
func withoutCasts(p phrase.Phrase) phrase.Phrase {
	var kept phrase.Phrase
	for len(p) > 0 {
		switch {
		case p.Take("::"):
			p.TakeName()
			p.Take("varying", "precision")
			p.TakeGroup()
			p.Take("[ ]")
		case p[0].Kind == sql.Word && p[0].Text[0] == '_' && p.At(1).Kind == sql.String:
			p = p[1:]
		case p.At(1).Is("."):
			p = p[2:]
		default:
			kept, p = append(kept, p[0]), p[1:]
		}
	}
	return kept
}

// listsIn returns the only values other than null that a condition lets its columns have.
func (t *Table) listsIn(condition phrase.Phrase) map[*schema.Column][]string {
	if alternatives := condition.Split("or"); len(alternatives) > 1 {
		return t.listsInAny(alternatives)
	}
	if terms := condition.Split("and"); len(terms) > 1 {
		lists := map[*schema.Column][]string{}
		for _, term := range terms {
			for column, values := range t.listsIn(term) {
				lists[column] = intersect(lists[column], values)
			}
		}
		return lists
	}
	rest := condition
	if inside, isGroup := rest.TakeGroup(); isGroup && len(rest) == 0 {
		return t.listsIn(inside)
	}
	return t.listInComparison(condition)
}

// listsInAny returns the lists of the columns that every alternative limits.
func (t *Table) listsInAny(alternatives []phrase.Phrase) map[*schema.Column][]string {
	lists := t.listsIn(alternatives[0])
	for _, alternative := range alternatives[1:] {
		others := t.listsIn(alternative)
		for column := range lists {
			if values, isLimited := others[column]; isLimited {
				lists[column] = append(lists[column], values...)
			} else {
				delete(lists, column)
			}
		}
	}
	for column, values := range lists {
		lists[column] = distinct(values)
	}
	return lists
}

// listInComparison reads `c IN (…)`, `c = 'x'`, `c = ANY (ARRAY[…])` and `c IS NULL`.
func (t *Table) listInComparison(comparison phrase.Phrase) map[*schema.Column][]string {
	p := slices.DeleteFunc(slices.Clone(comparison), func(token sql.Token) bool { return phrase.IsAny(token, "(", ")", "[", "]") })
	column := t.columnOf(p.At(0))
	p = p.From(1)
	if column == nil || !p.Take("in", "= any array", "=", "==", "is") {
		return nil
	}
	values := []string{}
	for _, item := range p.Split(",") {
		sign := ""
		if item.Take("-") {
			sign = "-"
		}
		switch literal := item.At(0); {
		case len(item) != 1:
			return nil
		case literal.Is("null"):
		// SQLite reads "text" as a string unless it names a column.
		case literal.Kind == sql.String, literal.Kind == sql.Number, literal.Text[0] == '"' && t.columnOf(literal) == nil:
			values = append(values, sign+phrase.Unquote(literal))
		default:
			return nil
		}
	}
	return map[*schema.Column][]string{column: distinct(values)}
}

// intersect returns the values that two lists both allow. A nil list allows all.
func intersect(a, b []string) []string {
	if a == nil {
		return slices.Clone(b)
	}
	isInB := map[string]bool{}
	for _, value := range b {
		isInB[value] = true
	}
	return slices.DeleteFunc(slices.Clone(a), func(value string) bool { return !isInB[value] })
}

func distinct(values []string) []string {
	isSeen := map[string]bool{}
	return slices.DeleteFunc(values, func(value string) bool {
		isRepeated := isSeen[value]
		isSeen[value] = true
		return isRepeated
	})
}
