package jinja

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/sql/query"
)

// An unknown value is printed as a word, which is a name to a lexer of SQL and survives what templates do to strings.
const (
	unknownPrefix = query.Hole
	// UnknownName stands in the output for a part of a table's name that is not known.
	UnknownName = "zzunknownzz"
	// unknownNumber stands for a harmless value, so that a string that holds it is still told from a known one.
	unknownNumber = "0.70710678"
)

var holeWord = regexp.MustCompile(`(?i)` + unknownPrefix + `(\d+)zz`)

// Holes numbers the unknown values that were printed. The zero value has none.
type Holes struct {
	reasons, keys []string
	numbers       map[Unknown]int
	// isForAll makes holes of harmless values and of names too.
	isForAll bool
}

// word returns what is printed for an unknown value.
func (h *Holes) word(u Unknown) string {
	switch {
	case u.IsHarmless && !h.isForAll:
		return unknownNumber
	case u.IsName && !h.isForAll:
		return UnknownName
	case h.numbers == nil:
		h.numbers = map[Unknown]int{}
	}
	n, isNumbered := h.numbers[u]
	if !isNumbered {
		n = len(h.reasons)
		h.numbers[u], h.reasons = n, append(h.reasons, u.Reason)
		h.keys = append(h.keys, shorten(h.Spell(u.Key)))
	}
	return unknownPrefix + strconv.Itoa(n) + "zz"
}

// Spell returns a piece of output, or a key, with the expression that each hole stands for in its place.
func (h *Holes) Spell(text string) string {
	if !hasUnknownPart(text) {
		return text
	}
	return holeWord.ReplaceAllStringFunc(text, func(word string) string {
		n, err := strconv.Atoi(holeWord.FindStringSubmatch(word)[1])
		if err != nil || n >= len(h.keys) {
			return word
		}
		return "{{ " + h.keys[n] + " }}"
	})
}

// In returns the reason for the first hole in a piece of output, and whether there is any.
func (h *Holes) In(text string) (reason string, isThere bool) {
	if !hasUnknownPart(text) {
		return "", false
	}
	match := holeWord.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	n, err := strconv.Atoi(match[1])
	if err != nil || n >= len(h.reasons) {
		return "", false
	}
	return h.reasons[n], true
}

func hasUnknownPart(text string) bool { return countUnknownParts(text) > 0 }

var unknownParts = []string{unknownPrefix, strings.ToUpper(unknownPrefix), UnknownName, strings.ToUpper(UnknownName), unknownNumber}

func countUnknownParts(text string) (count int) {
	if len(text) < len(unknownNumber) {
		return 0
	}
	for _, part := range unknownParts {
		count += strings.Count(text, part)
	}
	return count
}
