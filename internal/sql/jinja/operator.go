package jinja

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

func (r *run) operate(operator string, left, right Value) Value {
	switch operator {
	case "~":
		return r.join([]Value{left, right}, "")
	case "==":
		return r.equal(left, right)
	case "!=":
		return !r.truth(r.equal(left, right))
	case "in":
		return r.contains(right, left)
	case "not in":
		return !r.truth(r.contains(right, left))
	case "+":
		if sum, isJoined := r.concatenate(left, right); isJoined {
			return sum
		}
	case "%":
		if format, isText := left.(string); isText {
			return r.percentFormat(format, right)
		}
	}
	isOrder := strings.ContainsAny(operator, "<>")
	if unknown, isUnknown := firstUnknown(operator, left, right); isUnknown {
		_, isLeftNumber := asFloat(left)
		_, isRightNumber := asFloat(right)
		unknown.IsHarmless = isOrder || operator != "*" && (isLeftNumber || isRightNumber) || isHarmless(left) && isHarmless(right)
		return unknown
	}
	if isOrder {
		order := r.compare(left, right)
		return order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>' || order == 0 && len(operator) == 2
	}
	if times, isWhole := right.(int); isWhole && operator == "*" && (is[string](left) || is[*List](left)) {
		return r.repeated(left, max(times, 0))
	}
	return calculate(operator, left, right)
}

func isHarmless(v Value) bool {
	unknown, _ := v.(Unknown)
	return unknown.IsHarmless || is[int](v) || is[float64](v)
}

// concatenate adds two strings or two lists, of which one may be unknown.
func (r *run) concatenate(left, right Value) (Value, bool) {
	switch {
	case is[*List](left) || is[*List](right):
		return &List{slices.Concat(r.items(left), r.items(right))}, true
	case is[string](left) || is[string](right):
		return r.join([]Value{left, right}, ""), true
	}
	return nil, false
}

func (r *run) repeated(v Value, times int) Value {
	if text, isText := v.(string); isText {
		if times = min(times, maxBytes+1); r.spend(len(text) * times) {
			return strings.Repeat(text, times)
		}
		return ""
	}
	items := r.items(v)
	if times = min(times, maxBytes); len(items) > 0 && r.spend(itemBytes*len(items)*times) {
		return &List{slices.Repeat(items, times)}
	}
	return &List{}
}

func calculate(operator string, left, right Value) Value {
	a, isLeftNumber := asFloat(left)
	b, isRightNumber := asFloat(right)
	result := math.NaN()
	switch operator {
	case "+":
		result = a + b
	case "-":
		result = a - b
	case "*":
		result = a * b
	case "/":
		result = a / b
	case "//":
		result = math.Floor(a / b)
	case "%":
		result = a - b*math.Floor(a/b)
	case "**":
		result = math.Pow(a, b)
	}
	const largestExact = 1 << 53
	switch {
	case !isLeftNumber || !isRightNumber:
		return unsupported("the operator " + operator)
	case math.IsNaN(result) || math.Abs(result) > largestExact:
		return unsupported("the operator " + operator).harmless()
	case operator == "/" || is[float64](left) || is[float64](right) || result != math.Trunc(result):
		return result
	}
	return int(result)
}

// compare orders numbers by value, and all else by its text.
func (r *run) compare(left, right Value) int {
	r.work(1)
	a, isLeftNumber := asFloat(left)
	if b, isRightNumber := asFloat(right); isLeftNumber && isRightNumber {
		return cmp.Compare(a, b)
	}
	r.scan(left)
	return strings.Compare(r.text(left), r.text(right))
}

// equal returns a bool or an Unknown.
func (r *run) equal(left, right Value) Value {
	if !r.enter() {
		return false
	}
	defer r.leave()
	r.scanText(left)
	r.scanText(right)
	if unknown, isUnknown := firstUnknown("==", left, right); isUnknown {
		if candidate, isText := right.(string); isText && IsKnown(candidate) {
			unknown.subject, unknown.candidate = describe(left), candidate
		}
		return unknown.harmless()
	}
	a, isLeftNumber := asFloat(left)
	b, isRightNumber := asFloat(right)
	switch {
	case isLeftNumber && isRightNumber:
		return a == b
	case is[*List](left) && is[*List](right):
		return slices.EqualFunc(r.view(left), r.view(right), func(a, b Value) bool { return r.truth(r.equal(a, b)) })
	case is[*Dict](left) && is[*Dict](right):
		sameValue := func(key Value) bool { return r.truth(r.equal(r.index(left, key), r.index(right, key))) }
		keys := r.view(left)
		return len(keys) == len(r.view(right)) && !slices.ContainsFunc(keys, func(key Value) bool { return !sameValue(key) })
	case is[Undefined](left):
		return is[Undefined](right)
	}
	return hashable(left) == hashable(right)
}

// contains returns a bool or an Unknown.
func (r *run) contains(whole, part Value) Value {
	if text, isText := whole.(string); isText && IsKnown(part) && strings.Contains(text, r.text(part)) {
		return true
	}
	if unknown, _ := part.(Unknown); is[*List](whole) && (unknown.IsName || len(r.view(whole)) == 0) {
		// Each name is tried by itself, so that the decision agrees with those of == on the same value.
		return slices.ContainsFunc(r.items(whole), func(item Value) bool { return r.truth(r.equal(part, item)) })
	}
	if unknown, isUnknown := firstUnknown("in", part, whole); isUnknown {
		return unknown.harmless()
	}
	if is[string](whole) {
		return false
	}
	if dict, isDict := whole.(*Dict); isDict && dict.unknown == nil {
		_, isThere := dict.Get(part)
		return isThere
	}
	var result Value = false
	for _, item := range r.view(whole) {
		if same := r.equal(item, part); same == true {
			return true
		} else if is[Unknown](same) {
			result = same
		}
	}
	return result
}

var (
	percentField = regexp.MustCompile(`%(?:\((\w+)\))?[-0-9.]*[sdifr%]`)
	braceField   = regexp.MustCompile(`\{\{|\}\}|\{(\w*)\}`)
)

// percentFormat applies Python's operator %. A field with a width or a precision is not worked out.
func (r *run) percentFormat(format string, operand Value) Value {
	values := []Value{operand}
	if is[*List](operand) {
		values = r.view(operand)
	}
	next := -1
	return r.fill(percentField, format, func(field, name string) Value {
		switch {
		case field == "%%":
			return "%"
		case name != "":
			return r.index(operand, name)
		}
		next++
		value := itemAt(values, next)
		if len(field) == len("%s") {
			return value
		}
		if n, isWhole := value.(int); isWhole && n >= 0 && len(field) == len("%02d") && field[1] == '0' && field[3] == 'd' {
			return zeroFill(r.text(n), int(field[2]-'0'))
		}
		return unsupported("the format " + field)
	})
}

func zeroFill(text string, width int) string {
	return strings.Repeat("0", max(0, width-len(text))) + text
}

// braceFormat applies Python's method format.
func (r *run) braceFormat(format string, c *Call) Value {
	next := -1
	return r.fill(braceField, format, func(field, name string) Value {
		if field == "{{" || field == "}}" {
			return field[:1]
		}
		position, isNumber := parseNumber(name).(int)
		if name == "" {
			next++
			position = next
		} else if !isNumber {
			position = -1
		}
		return c.Argument(position, name, unsupported("the format "+field))
	})
}

// fill replaces the fields of a format. The pattern captures a field's name.
func (r *run) fill(pattern *regexp.Regexp, format string, valueOf func(field, name string) Value) Value {
	if !r.spend(len(format)) || !r.work(len(format)/16) {
		return ""
	}
	return pattern.ReplaceAllStringFunc(format, func(field string) string {
		if text := r.text(valueOf(field, pattern.FindStringSubmatch(field)[1])); r.spend(len(text)) {
			return text
		}
		return ""
	})
}
