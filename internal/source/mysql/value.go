package mysql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A value is all that an expression may come to. It has at least one datum.
type value []datum

// A datum is null, a text, or a number as text. Each part of it that is not known is unknownText.
type datum struct {
	text   string
	isNull bool
}

const (
	// unknownText is a placeholder, so that SQL which is put together from it is read as a template is.
	unknownText = "${?}"
	// A value with more than maxData possibilities, or with a text of more than maxText bytes, is unknown.
	maxData = 16
	maxText = 1 << 16
)

var (
	unknown = value{{text: unknownText}}
	null    = value{{isNull: true}}
)

func textValue(text string) value { return value{{text: text}} }

func boolValue(isTrue bool) value {
	if isTrue {
		return textValue("1")
	}
	return textValue("0")
}

// or returns a value that may be either of two.
func (v value) or(other value) value {
	merged := slices.Clone(v)
	for _, d := range other {
		if !slices.Contains(merged, d) {
			merged = append(merged, d)
		}
	}
	if len(merged) > maxData {
		return unknown
	}
	return merged
}

// combine applies a function to every pair of possibilities.
func combine(a, b value, f func(a, b datum) value) value {
	var result value
	for _, x := range a {
		for _, y := range b {
			result = result.or(f(x, y))
		}
	}
	return result
}

func (d datum) isKnown() bool { return !hasPlaceholder(d.text) }

func (d datum) number() (float64, bool) {
	number, err := strconv.ParseFloat(d.text, 64)
	return number, err == nil
}

// truth reports whether a condition may hold, and whether it may not.
func (v value) truth() (mayHold, mayFail bool) {
	for _, d := range v {
		number, _ := d.number()
		mayHold = mayHold || !d.isKnown() || number != 0
		mayFail = mayFail || !d.isKnown() || number == 0
	}
	return mayHold, mayFail
}

// choose returns what IF(v, then, otherwise) may come to.
func (v value) choose(then, otherwise value) value {
	switch mayHold, mayFail := v.truth(); {
	case mayHold && mayFail:
		return then.or(otherwise)
	case mayHold:
		return then
	}
	return otherwise
}

// apply maps each known text of a value. Null stays null.
func (v value) apply(f func(string) value) value {
	return combine(v, null, func(d, _ datum) value {
		switch {
		case d.isNull:
			return null
		case !d.isKnown():
			return unknown
		}
		return f(d.text)
	})
}

func (v value) not() value {
	return v.apply(func(text string) value { return textValue(text).choose(boolValue(false), boolValue(true)) })
}

func (v value) isNull() value {
	return combine(v, null, func(d, _ datum) value {
		if d.text == unknownText {
			return unknown
		}
		return boolValue(d.isNull)
	})
}

func concat(a, b value) value {
	return combine(a, b, func(x, y datum) value {
		switch {
		case x.isNull || y.isNull:
			return null
		case len(x.text)+len(y.text) > maxText:
			return unknown
		}
		return textValue(x.text + y.text)
	})
}

// compare compares as numbers if both are, and otherwise without regard to case.
func compare(a, b value, holds func(order int) bool) value {
	return a.apply(func(x string) value {
		return b.apply(func(y string) value {
			m, isNumber := datum{text: x}.number()
			if n, isAlsoNumber := (datum{text: y}).number(); isNumber && isAlsoNumber {
				return boolValue(holds(cmp.Compare(m, n)))
			}
			return boolValue(holds(strings.Compare(strings.ToLower(x), strings.ToLower(y))))
		})
	})
}

func equal(a, b value) value { return compare(a, b, func(order int) bool { return order == 0 }) }
