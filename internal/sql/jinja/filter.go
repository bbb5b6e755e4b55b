package jinja

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

func (r *run) filter(name string, input Value, c *Call) Value {
	if !r.enter() {
		return Undefined{}
	}
	defer r.leave()
	switch name {
	case "default", "d":
		if is[Undefined](input) || r.truth(c.Argument(1, "boolean", false)) && !r.truth(input) {
			return c.Argument(0, "default_value", "")
		}
		return input
	case "as_native", "as_text", "safe", "e", "escape", "indent", "wordwrap":
		// These change nothing that matters to the names in SQL.
		return input
	case "as_bool":
		if text, isText := input.(string); isText && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")) {
			return strings.EqualFold(text, "true")
		}
		return input
	case "int", "float", "round", "abs", "as_number", "length", "count":
		return r.numberFilter(name, input, c)
	}
	if unknown, isUnknown := input.(Unknown); isUnknown {
		unknown.IsHarmless = unknown.IsHarmless && len(c.Positional) == 0
		return r.call(unknown.derive("| "+name), c)
	}
	return r.textFilter(name, input, c)
}

func (r *run) numberFilter(name string, input Value, c *Call) Value {
	if unknown, isUnknown := asUnknown(input); isUnknown {
		return unknown.derive("| " + name).harmless()
	}
	text, isText := input.(string)
	switch isLength := name == "length" || name == "count"; {
	case isLength && isText:
		return utf8.RuneCountInString(text)
	case isLength:
		return len(r.view(input))
	case isText:
		input = parseNumber(text)
	}
	n, isNumber := asFloat(input)
	switch {
	case !isNumber:
		return c.Argument(0, "default", 0)
	case name == "int":
		return int(n)
	case name == "float":
		return n
	case name == "round":
		return rounded(n, intOr(c.Argument(0, "precision", nil), 0), r.text(c.Argument(1, "method", "")))
	case name == "abs" && n < 0:
		return calculate("-", 0, input)
	}
	return input
}

func rounded(n float64, digits int, method string) float64 {
	round, scale := math.RoundToEven, math.Pow10(digits)
	switch method {
	case "ceil":
		round = math.Ceil
	case "floor":
		round = math.Floor
	}
	return round(n*scale) / scale
}

func (r *run) textFilter(name string, input Value, c *Call) Value {
	switch name {
	case "string":
		return r.text(input)
	case "lower", "upper", "title", "capitalize", "replace":
		return r.textMethod(r.text(input), name, c)
	case "trim":
		return r.textMethod(r.text(input), "strip", c)
	case "tojson":
		return r.source(input, `"`)
	case "format":
		if len(c.Positional) == 0 {
			return r.percentFormat(r.text(input), &c.Named)
		}
		return r.percentFormat(r.text(input), &List{c.Positional})
	case "attr":
		return r.attribute(input, r.text(c.Argument(0, "name", "")))
	case "items", "dictsort":
		dict, isDict := input.(*Dict)
		if !isDict {
			return &List{}
		}
		if name == "items" {
			return r.pairs(dict)
		}
		return &List{r.sorted(r.pairs(dict).Items, 0, false)}
	}
	return r.listFilter(name, r.items(input), c)
}

func (r *run) listFilter(name string, items []Value, c *Call) Value {
	switch name {
	case "list":
		return &List{items}
	case "join":
		return r.join(r.picked(items, c.Argument(1, "attribute", nil)), r.text(c.Argument(0, "d", "")))
	case "first":
		return itemAt(items, 0)
	case "last":
		return itemAt(items, len(items)-1)
	case "reverse":
		slices.Reverse(items)
		return &List{items}
	case "sort":
		return &List{r.sorted(items, c.Argument(2, "attribute", nil), r.truth(c.Argument(0, "reverse", false)))}
	case "min", "max":
		if unknown, isUnknown := firstUnknown(name, items...); isUnknown {
			return unknown
		}
		return itemAt(r.sorted(items, c.Argument(1, "attribute", nil), name == "max"), 0)
	case "unique":
		return &List{r.unique(items, c.Argument(1, "attribute", nil))}
	case "sum":
		sum := c.Argument(1, "start", 0)
		for _, item := range r.picked(items, c.Argument(0, "attribute", nil)) {
			sum = r.operate("+", sum, item)
		}
		return sum
	case "map":
		return &List{r.mapped(items, c)}
	case "select", "reject", "selectattr", "rejectattr":
		return &List{r.selected(name, items, c)}
	}
	return unsupported("the filter " + name)
}

// pick returns an attribute of an item, given by a path with dots or by a number. Without one, it returns the item.
func (r *run) pick(item, attribute Value) Value {
	r.work(1)
	path, isText := attribute.(string)
	if !isText && attribute != nil {
		return r.index(item, attribute)
	}
	for name := range strings.FieldsFuncSeq(path, func(letter rune) bool { return letter == '.' }) {
		if !r.work(1) || is[Undefined](item) {
			break
		}
		item = r.index(item, name)
	}
	return item
}

func (r *run) picked(items []Value, attribute Value) []Value {
	for i, item := range items {
		items[i] = r.pick(item, attribute)
	}
	return items
}

func (r *run) sorted(items []Value, attribute Value, isReversed bool) []Value {
	slices.SortStableFunc(items, func(a, b Value) int {
		if isReversed {
			a, b = b, a
		}
		if r.hasFailed() {
			return 0
		}
		return r.compare(r.pick(a, attribute), r.pick(b, attribute))
	})
	return items
}

func (r *run) unique(items []Value, attribute Value) []Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item Value) bool {
		key := r.source(r.pick(item, attribute), "'")
		wasSeen := seen[key]
		seen[key] = true
		return wasSeen
	})
}

func (r *run) mapped(items []Value, c *Call) []Value {
	for i, item := range items {
		if len(c.Positional) > 0 {
			items[i] = r.filter(r.text(c.Positional[0]), item, &Call{Positional: c.Positional[1:], Named: c.Named, run: r})
		} else if items[i] = r.pick(item, c.Argument(-1, "attribute", nil)); is[Undefined](items[i]) {
			items[i] = c.Argument(-1, "default", items[i])
		}
	}
	return items
}

func (r *run) selected(filter string, items []Value, c *Call) []Value {
	var attribute Value
	test := c.Positional
	if strings.HasSuffix(filter, "attr") && len(test) > 0 {
		attribute, test = test[0], test[1:]
	}
	return slices.DeleteFunc(items, func(item Value) bool {
		if r.hasFailed() {
			return true
		}
		if item = r.pick(item, attribute); len(test) > 0 {
			item = r.test(r.text(test[0]), item, &Call{Positional: test[1:], run: r})
		}
		return r.truth(item) == strings.HasPrefix(filter, "reject")
	})
}
