package edit

import (
	"encoding/json"
	"strings"
)

// A pair is a key to add to a document. Its value is a literal, a map or a list of maps, whichever is set.
type pair struct {
	key string
	// literal is spelled so that JSON and YAML read it alike.
	literal string
	pairs   []pair
	items   [][]pair
}

func textPair(key, value string) pair {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a string cannot fail
	return pair{key: key, literal: strings.TrimSpace(quoted.String())}
}

// blockLines spells pairs in YAML's block style, with step as one level of indentation.
func blockLines(pairs []pair, step string) (lines []string) {
	for _, p := range pairs {
		lines = append(lines, strings.TrimSpace(p.key+": "+p.literal))
		for _, line := range append(blockLines(p.pairs, step), itemLines(p.items, step)...) {
			lines = append(lines, step+line)
		}
	}
	return lines
}

func itemLines(items [][]pair, step string) (lines []string) {
	for _, item := range items {
		lead := "- "
		for _, line := range blockLines(item, step) {
			lines, lead = append(lines, lead+line), "  "
		}
	}
	return lines
}

// flowMembers spells each pair in YAML's flow style, or as JSON.
func flowMembers(pairs []pair, isJSON bool) (members []string) {
	for _, p := range pairs {
		key, value := p.key, p.literal
		if isJSON {
			key = `"` + key + `"`
		}
		switch {
		case p.pairs != nil:
			value = flowMap(p.pairs, isJSON)
		case p.items != nil:
			value = "[" + strings.Join(flowItems(p.items, isJSON), ", ") + "]"
		}
		members = append(members, key+": "+value)
	}
	return members
}

func flowItems(items [][]pair, isJSON bool) (members []string) {
	for _, item := range items {
		members = append(members, flowMap(item, isJSON))
	}
	return members
}

func flowMap(pairs []pair, isJSON bool) string {
	return "{" + strings.Join(flowMembers(pairs, isJSON), ", ") + "}"
}
