package jinja

import (
	"slices"
	"strconv"
	"strings"
)

func (r *run) truth(v Value) bool {
	switch v := v.(type) {
	case nil, Undefined:
		return false
	case string:
		// A string that is nothing but a hole may be empty.
		if unknown, isUnknown := asUnknown(v); isUnknown && holeWord.ReplaceAllString(v, "") == "" {
			return r.decide(unknown)
		}
		return v != ""
	case *List:
		return len(v.Items) > 0
	case *Dict:
		return len(v.keys) > 0
	case Unknown:
		return r.decide(v)
	}
	n, isNumber := asFloat(v)
	return !isNumber || n != 0
}

// text returns a value as Python prints it.
func (r *run) text(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case nil:
		return "None"
	case Undefined:
		return ""
	case bool:
		if v {
			return "True"
		}
		return "False"
	case int:
		return strconv.Itoa(v)
	case float64:
		text := strconv.FormatFloat(v, 'f', -1, 64)
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return text
	case Unknown:
		if v.subject != "" { // a comparison prints as one of its two outcomes
			return r.text(r.decide(v))
		}
		r.spend(len(v.Key))
		return r.result.Holes.word(v)
	case Object:
		return r.text(v.Printed())
	case *List, *Dict:
		return r.source(v, "'")
	}
	return r.text(unsupported("a macro"))
}

// source returns a value as it is written in Python or, with double quotes, in JSON.
func (r *run) source(v Value, quote string) string {
	if !r.enter() {
		return ""
	}
	defer r.leave()
	var parts []Value
	switch v := v.(type) {
	case string:
		r.spend(len(v))
		return quote + strings.ReplaceAll(v, quote, `\`+quote) + quote
	case *List:
		for _, item := range r.items(v) {
			parts = append(parts, r.source(item, quote))
		}
		return "[" + r.join(parts, ", ") + "]"
	case *Dict:
		for _, key := range r.items(v) {
			parts = append(parts, r.source(key, quote)+": "+r.source(v.values[key], quote))
		}
		return "{" + r.join(parts, ", ") + "}"
	}
	return r.text(v)
}

func (r *run) join(items []Value, separator string) string {
	var joined strings.Builder
	for i, item := range items {
		text := r.text(item)
		if !r.spend(len(text) + len(separator)) {
			break
		}
		if i > 0 {
			joined.WriteString(separator)
		}
		joined.WriteString(text)
	}
	return joined.String()
}

// items returns a copy of what a loop over a value runs over.
func (r *run) items(v Value) []Value {
	items := r.view(v)
	if !r.spend(itemBytes/2*len(items)) || !r.work(len(items)/4) {
		return nil
	}
	return slices.Clone(items)
}

// view is items without the copy.
func (r *run) view(v Value) []Value {
	if unknown, isUnknown := asUnknown(v); isUnknown {
		return []Value{unknown.derive("item")}
	}
	switch v := v.(type) {
	case *List:
		return v.Items
	case *Dict:
		return v.keys
	case string:
		if r.spend(itemBytes * len(v)) {
			return ListOf(strings.Split(v, "")...).Items
		}
	case Object:
		return []Value{unsupported("a loop")}
	}
	return nil
}

func (r *run) values(d *Dict) []Value {
	values := r.items(d)
	for i, key := range values {
		values[i] = d.values[key]
	}
	return values
}

// pairs returns the keys of a dict, each in a list with its value.
func (r *run) pairs(d *Dict) *List {
	pairs := r.items(d)
	r.spend(2 * itemBytes * len(pairs))
	for i, key := range pairs {
		pairs[i] = ListOf(key, d.values[key])
	}
	return &List{pairs}
}

// update adds the entries of a dict, or the pairs of a list, to a dict.
func (r *run) update(to *Dict, from Value) {
	if is[Unknown](from) {
		to.Set(from, from)
		return
	}
	dict, isDict := from.(*Dict)
	for _, item := range r.items(from) {
		if !r.spend(4 * itemBytes) {
			return
		}
		if isDict {
			to.Set(item, dict.values[item])
		} else {
			to.Set(r.index(item, 0), r.index(item, 1))
		}
	}
}
