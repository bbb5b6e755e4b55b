package spelling

import "strings"

// The shorter a key is, the more other words lie one letter from it. So each sort of slip counts only from some length on.
const (
	shortestWithSwap        = 4
	shortestWithLetterLost  = 5
	shortestWithLetterAdded = 6
	shortestWithLetterWrong = 7
)

// ordinaryWords are one slip from some key, and mean something by themselves.
var ordinaryWords = strings.Fields(`alert alias approves assertion asset attribute check choice cons consume consumer consumes contact
	contain content contest contract contracted contracts contrast cost definition depreciation
	dimension diver drive entitles equal event example expectation gain guarantee inactive interlace
	internal invariant limitation link linkage massage meat mode modes normalize notification object
	parameter primacy produce producers products properly protect qualify reference role rule sale
	schemes sensitize serve server serves stats steam subscriber subscribes symbol synonym tablets tile
	value version`)

// isSlip reports whether a word is the key with two letters swapped, or with one letter doubled, lost, added or wrong. A further or
// another last letter makes another form of the word, such as formats or requires, and so is no slip.
func isSlip(word, key string) bool {
	if len(key) < shortestWithSwap || strings.HasPrefix(word, "$") != strings.HasPrefix(key, "$") {
		return false
	}
	start, typed, wanted := difference(word, key)
	isAtEnd := start+len(wanted) == len(key)
	switch {
	case len(typed) == 2 && len(wanted) == 2:
		return typed[0] == wanted[1] && typed[1] == wanted[0]
	case len(typed) == 0 && len(wanted) == 1:
		return len(key) >= shortestWithLetterLost && (start > 0 || len(key) >= shortestWithLetterWrong)
	case len(typed) == 1 && len(wanted) == 0:
		isDoubled := start > 0 && typed[0] == key[start-1]
		return isDoubled || len(key) >= shortestWithLetterAdded && start > 0 && !isAtEnd
	case len(typed) == 1 && len(wanted) == 1:
		return len(key) >= shortestWithLetterWrong && start > 0 && !isAtEnd
	}
	return false
}

// difference returns what is left of two words without their common start and end, and the length of that start.
func difference(a, b string) (start int, restOfA, restOfB string) {
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	a, b = a[start:], b[start:]
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return start, a, b
}
