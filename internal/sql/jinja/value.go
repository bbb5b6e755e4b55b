package jinja

import (
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
)

// A Value is nil, a bool, an int, a float64, a string, a *List, a *Dict, Undefined, Unknown, a Func, a *Macro or an Object.
// But for a Func, each can be compared with ==.
type Value = any

// Undefined is the value of a name or a key that does not exist. It prints as nothing.
type Undefined struct{ Name string }

// An Unknown is a value that the files do not tell. Whatever is computed from it is unknown too.
type Unknown struct {
	// Reason says, as a clause, what is not known.
	Reason string
	// Key is equal for values that are surely equal, so that a condition is decided in the same way wherever it is repeated.
	Key string
	// IsHarmless marks a value that cannot name a column, such as a number. It prints as a number, and leaves no hole.
	IsHarmless bool
	// IsName marks a part of a table's name. It prints as UnknownName, and leaves no hole.
	IsName bool
	// subject and candidate are set on the result of comparing an unknown value, by its key, with a string.
	subject, candidate string
}

// Because returns an unknown value that equals all others with the same reason.
func Because(reason string) Unknown { return Unknown{Reason: reason, Key: reason} }

// derive returns the unknown result of an operation on u.
func (u Unknown) derive(operation string) Unknown { return u.followedBy(" " + operation) }

// followedBy is derive for an operation that is written right after its operand, as the arguments of a call are.
func (u Unknown) followedBy(operation string) Unknown {
	u.subject, u.candidate = "", ""
	u.Key = shorten(u.Key + shorten(operation))
	return u
}

// shorten replaces the end of a long key with a checksum.
func shorten(key string) string {
	if len(key) <= maxKeyBytes {
		return key
	}
	const checksumBytes = 12
	checksum := strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(key))), 16)
	return strings.ToValidUTF8(key[:maxKeyBytes-checksumBytes], "") + "..." + checksum
}

func (u Unknown) harmless() Unknown {
	u.IsHarmless = true
	return u
}

// A Func is a function that is written in Go.
type Func func(c *Call) Value

// An Object is a value of the host's, such as a relation. Its type must be comparable.
type Object interface {
	Attribute(name string) Value
	// Printed returns what is printed in the object's place.
	Printed() Value
}

// A Callable is an Object that can be called as well.
type Callable interface {
	Object
	Call(c *Call) Value
}

// A List is a list or a tuple.
type List struct{ Items []Value }

// ListOf returns a list of the items.
func ListOf[T any](items ...T) *List {
	list := &List{Items: make([]Value, len(items))}
	for i, item := range items {
		list.Items[i] = item
	}
	return list
}

// A Dict keeps its keys in the order in which they were added. The zero value is empty.
type Dict struct {
	keys   []Value
	values map[Value]Value
	// unknown is set once the dict may have keys that are not known.
	unknown *Unknown
}

// Get returns the value of a key, and whether there is one.
func (d *Dict) Get(key Value) (Value, bool) {
	value, isThere := d.values[hashable(key)]
	return value, isThere
}

// Set gives a key a value.
func (d *Dict) Set(key, value Value) {
	if key = hashable(key); d.values == nil {
		d.values = map[Value]Value{}
	}
	if _, isThere := d.values[key]; !isThere {
		d.keys = append(d.keys, key)
	}
	if unknown, isUnknown := asUnknown(key); isUnknown {
		d.unknown = &unknown
	}
	d.values[key] = value
}

func (d *Dict) remove(key Value) {
	key = hashable(key)
	delete(d.values, key)
	d.keys = slices.DeleteFunc(d.keys, func(other Value) bool { return other == key })
}

// lookup is Get, but gives an unknown value where the key may or may not be there.
func (d *Dict) lookup(key Value) (Value, bool) {
	if value, isThere := d.Get(key); isThere {
		return value, true
	}
	if unknown, isUnknown := asUnknown(key); isUnknown && len(d.keys) > 0 {
		return Unknown{Reason: unknown.Reason, Key: unknown.Key}.derive("as a key"), true
	}
	if d.unknown != nil {
		return Unknown{Reason: d.unknown.Reason, Key: d.unknown.Key}.derive(describe(key)), true
	}
	return nil, false
}

func hashable(v Value) Value {
	if _, isFunc := v.(Func); isFunc {
		return Undefined{}
	}
	return v
}

// describe tells operands apart in the key of an unknown value.
func describe(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case int:
		return strconv.Itoa(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(v)
	case Unknown:
		return v.Key
	case Object:
		return describe(v.Printed())
	case *List:
		var text strings.Builder
		for _, item := range v.Items[:min(len(v.Items), 20)] {
			if s, isText := item.(string); isText {
				text.WriteString(s[:min(len(s), maxKeyBytes)] + ",")
			}
		}
		return text.String()
	}
	return ""
}

// asOperand is describe with a string in quotes, as a template has it.
func asOperand(v Value) string {
	if text, isText := v.(string); isText {
		return "'" + shorten(text) + "'"
	}
	return describe(v)
}

// asUnknown accepts an unknown value, and a string into which one was printed.
func asUnknown(v Value) (Unknown, bool) {
	switch v := v.(type) {
	case Unknown:
		return v, true
	case string:
		if hasUnknownPart(v) {
			return Unknown{Reason: "a text is built from an unknown value"}.derive(v), true
		}
	}
	return Unknown{}, false
}

// IsKnown reports whether a value is neither unknown nor a string with an unknown part.
func IsKnown(v Value) bool {
	_, isUnknown := asUnknown(v)
	return !isUnknown
}

// firstUnknown returns the result of an operation if any of its operands is unknown.
func firstUnknown(operation string, operands ...Value) (Unknown, bool) {
	for _, operand := range operands {
		if unknown, isUnknown := asUnknown(operand); isUnknown {
			written := make([]string, len(operands))
			for i, other := range operands {
				if written[i] = asOperand(other); is[Unknown](other) && strings.Contains(written[i], " ") {
					written[i] = "(" + written[i] + ")"
				}
			}
			if len(written) == 1 {
				written = append(written, "()")
			}
			return Unknown{Reason: unknown.Reason}.followedBy(strings.Join(written, " "+operation+" ")), true
		}
	}
	return Unknown{}, false
}

func unsupported(what string) Unknown {
	return Because("the Jinja uses " + what + " in a way that is not understood")
}

func asFloat(v Value) (float64, bool) {
	switch v := v.(type) {
	case int:
		return float64(v), true
	case float64:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func is[T any](v Value) bool {
	_, isT := v.(T)
	return isT
}
