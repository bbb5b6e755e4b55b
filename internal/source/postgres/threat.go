package postgres

// This file tells from its words alone what a statement that does not parse could take away.

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

// tableLikeWords start the sorts of object whose change can alter a table.
var tableLikeWords = []string{"table", "view", "materialized", "foreign", "index", "type", "domain", "schema", "owned"}

// otherObjectWords start all the other sorts.
var otherObjectWords = strings.Fields(`access aggregate cast collation database default event extension function group language operator
	policy procedure publication role routine rule sequence server statistics subscription system tablespace text trigger user`)

// words is a run of tokens that is read from its start.
type words []sql.Token

// at returns no token past the end.
func (w words) at(i int) sql.Token {
	if i < len(w) {
		return w[i]
	}
	return sql.Token{Kind: sql.Comment}
}

// without returns the run after any of some words at its start.
func (w words) without(skipped ...string) words {
	for isOneOf(w.at(0), skipped...) {
		w = w[1:]
	}
	return w
}

// name returns the last part of the dotted name at the start, and what follows it.
func (w words) name() (string, words) {
	for w.at(1).Is(".") {
		w = w[2:]
	}
	if len(w) == 0 {
		return "", nil
	}
	return nameOf(w[0]), w[1:]
}

// items cuts the run at the commas outside of brackets.
func (w words) items() (items []words) {
	depth, start := 0, 0
	for i, t := range w {
		if depth += nesting(t); depth <= 0 && t.Is(",") {
			items, start = append(items, w[start:i]), i+1
		}
	}
	return append(items, w[start:])
}

// threatenedBy returns the names of what a text could take something from. It may hold several statements that lack their semicolons.
func threatenedBy(text string) (names []string) {
	w := words(slices.Collect(code(text)))
	isGarbled := slices.ContainsFunc(w, func(t sql.Token) bool { return t.Kind == sql.Unclosed })
	switch first := w.at(0); {
	case hasHole(first.Text):
		return []string{hole}
	case isGarbled && takingAway.MatchString(text), first.Is("do") && takingAway.MatchString(text):
		return schema.NamesIn(text)
	case isOneOf(first, "alter", "drop") && hasHole(w.at(1).Text):
		return []string{hole}
	case isMisspelled(w):
		return schema.NamesIn(text)
	}
	end := len(w)
	for i := len(w) - 2; i >= 0; i-- {
		isColumn := i > 0 && w[i+1].Is("type") && isOneOf(w.at(i+2), "type", "set", "drop", ",", "")
		if isOneOf(w[i], "alter", "drop", "replace") && isOneOf(w[i+1], tableLikeWords...) && !isColumn {
			names, end = append(names, threatenedByOne(w[i:end])...), i
		}
	}
	return names
}

// isMisspelled reports whether a text starts as no statement does, and still looks like one that alters or drops.
func isMisspelled(w words) bool {
	if isOneOf(w.at(0), "alter", "drop") {
		return !isOneOf(w.at(1), tableLikeWords...) && !isOneOf(w.at(1), otherObjectWords...)
	}
	return !isOneOf(w.at(0), "create", "lock", "truncate", "reindex", "refresh", "analyze", "vacuum") && isOneOf(w.at(1), tableLikeWords...)
}

func threatenedByOne(w words) (names []string) {
	verb, sort := w[0], w[1]
	rest := w[2:].without("view", "table", "concurrently", "if", "exists", "only")
	name, actions := rest.name()
	switch {
	case isOneOf(sort, "schema", "owned"):
		if verb.Is("drop") || actions.at(0).Is("rename") {
			return []string{hole}
		}
	case verb.Is("drop"):
		for _, item := range rest.items() {
			name, _ := item.name()
			names = append(names, name)
		}
	case verb.Is("replace"), !sort.Is("index") && slices.ContainsFunc(actions.without("*").items(), mayTakeAway):
		return []string{name}
	}
	return names
}

// mayTakeAway reports whether an action of ALTER is none of those that are known to be harmless.
func mayTakeAway(action words) bool {
	switch first := action.at(0); {
	case first.Is("add"):
		return action.at(1).Is("value") || slices.ContainsFunc(action, func(t sql.Token) bool { return isOneOf(t, "drop", "rename") })
	case first.Is("alter"):
		_, change := action[1:].without("column").name()
		return change.at(0).Is("type") || mayTakeAway(change[:min(len(change), 2)])
	case first.Is("set"):
		return isOneOf(action.at(1), "schema", "data") || hasHole(action.at(1).Text)
	case first.Is("drop"):
		return !isOneOf(action.at(1), "default", "identity", "expression")
	case first.Is("rename"):
		return !action.at(1).Is("constraint")
	}
	return !isOneOf(action.at(0), "owner", "enable", "disable", "force", "no", "validate", "attach", "detach", "cluster", "replica",
		"reset", "restart", "inherit")
}

// tableMadeBy returns the name in a CREATE TABLE, and "" for any other text.
func tableMadeBy(text string) string {
	w := words(slices.Collect(code(text)))
	if rest := w.without("create", "unlogged"); w.at(0).Is("create") && rest.at(0).Is("table") {
		name, _ := rest[1:].without("if", "not", "exists").name()
		return name
	}
	return ""
}
