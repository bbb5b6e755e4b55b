// Package spelling tells a misspelt key from a key of the author's own. Where it is in doubt, it takes the key as meant.
package spelling

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/value/plaintext"
)

// A Lexicon holds the keys that can stand in one place.
type Lexicon struct {
	// keys are the spellings, by their folded form.
	keys map[string]string
	// byLength holds the folded keys, so that a word is held only against those of about its length.
	byLength map[int][]string
	// isExact is set where letter case and separators count.
	isExact bool
}

// Exact returns the lexicon of a format that knows each key in just one spelling.
func Exact(keys ...string) *Lexicon {
	l := Folded(keys...)
	l.isExact = true
	return l
}

// Folded returns the lexicon of a format in which letter case and separators make no difference.
func Folded(keys ...string) *Lexicon {
	l := &Lexicon{keys: map[string]string{}, byLength: map[int][]string{}}
	for _, key := range slices.Sorted(slices.Values(keys)) {
		folded := plaintext.Fold(key)
		l.keys[folded] = key
		l.byLength[len(folded)] = append(l.byLength[len(folded)], folded)
	}
	return l
}

// Correct returns the key of which written is a misspelling, or "". Folded is written after plaintext.Fold.
func (l *Lexicon) Correct(written, folded string) string {
	key, isKnown := l.keys[folded]
	switch {
	case isKnown && (!l.isExact || key == written), !isPlain(written):
		return ""
	case isKnown:
		return key
	case slices.Contains(ordinaryWords, folded):
		return ""
	}
	for length := len(folded) + 1; length >= len(folded)-1; length-- {
		for _, meant := range l.byLength[length] {
			switch {
			case !isSlip(folded, meant):
			case l.isExact:
				return l.keys[meant]
			default:
				return inStyleOf(written, folded, meant)
			}
		}
	}
	return ""
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// isPlain reports whether a key has only letters and separators. A digit, a sign or a prefix such as x- is put there on purpose.
func isPlain(key string) bool {
	word := strings.TrimPrefix(key, "$")
	isExtension := strings.HasPrefix(strings.ToLower(word), "x-")
	return !isExtension && strings.Trim(word, "_-") == word && strings.Trim(word, letters+"_-") == ""
}

// inStyleOf mends the letters in which a written key differs from the folded key meant, and keeps its other capitals and separators.
func inStyleOf(written, folded, meant string) string {
	start, typed, wanted := difference(folded, meant)
	var offsets []int
	for i, c := range written {
		if c != '_' && c != '-' {
			offsets = append(offsets, i)
		}
	}
	offsets = append(offsets, len(written))
	return written[:offsets[start]] + wanted + written[offsets[start+len(typed)]:]
}
