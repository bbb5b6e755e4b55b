package python

// This file has what an expression can stand for. Nothing is run: a call of a library is kept as its callee and its arguments.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/contract"
)

type kind int

// The kinds of value, with the fields that each of them sets.
const (
	unknownKind kind = iota
	// absentKind is that of an argument or an attribute that is not there.
	absentKind
	noneKind
	boolKind   // text
	numberKind // text
	textKind   // text
	listKind   // items
	dictKind   // keys, items
	// symbolKind is that of something from outside the repository, whose dotted name is the text.
	symbolKind
	// moduleKind is that of a module or a package of the repository, whose path without an ending is the text.
	moduleKind
	classKind    // class
	functionKind // function, and the class that it is bound to as of
	methodKind   // of.text
	instanceKind // of(args), at pos
	genericKind  // of[items]
)

// A value is what an expression stands for, as far as the files tell. The zero value is unknown.
type value struct {
	kind        kind
	text        string
	keys, items []lazy
	of          *value
	args        arguments
	class       *class
	function    *function
	pos         contract.Position
	// member is the name of the enum's member that has this value.
	member string
}

// A lazy gives a value when it is asked for, so that no file is fetched for what makes no difference to a table.
type lazy func() value

var absent = value{kind: absentKind}

func textValue(text string) value { return value{kind: textKind, text: text} }
func numberValue(n int) value     { return value{kind: numberKind, text: strconv.Itoa(n)} }
func boolValue(isOn bool) value {
	return value{kind: boolKind, text: map[bool]string{true: "True", false: "False"}[isOn]}
}
func symbolValue(name string) value { return value{kind: symbolKind, text: name} }
func listValue(items ...lazy) value { return value{kind: listKind, items: items} }

// given is the lazy of a value that is known already.
func (v value) given() value { return v }

// isSet reports whether an option is there, and is not None.
func (v value) isSet() bool { return v.kind != absentKind && v.kind != noneKind }

func (v value) isTrue() bool {
	return (v.kind == boolKind || v.kind == numberKind) && v.text != "False" && v.text != "0"
}

// truth tells whether a value counts as true in a condition.
func (v value) truth() (holds, isKnown bool) {
	return v.isTrue() || v.asText() != "", v.isScalar() || v.kind == noneKind
}

func (v value) isFalse() bool { return v.kind == boolKind && v.text == "False" }

// isFlag reports whether it is known if an option is on.
func (v value) isFlag() bool { return v.kind == boolKind || v.kind == numberKind || !v.isSet() }

func (v value) isScalar() bool {
	return v.kind == textKind || v.kind == numberKind || v.kind == boolKind
}

func (v value) or(fallback value) value {
	if v.isSet() {
		return v
	}
	return fallback
}

// asText returns a string's text, and nothing for other values.
func (v value) asText() string {
	if v.kind != textKind {
		return ""
	}
	return v.text
}

// callee returns what was called or subscripted to give the value, or else the value itself.
func (v value) callee() value {
	if v.kind == instanceKind || v.kind == genericKind {
		return v.of.callee()
	}
	return v
}

// name returns the last part of the name of a symbol, or of an instance or a generic of one. Libraries export one thing under many paths.
func (v value) name() string {
	if v = v.callee(); v.kind != symbolKind {
		return ""
	}
	return v.text[strings.LastIndexByte(v.text, '.')+1:]
}

func (v value) isNamed(names ...string) bool { return slices.Contains(names, v.name()) }

// library returns the first part of the name of a symbol, or of an instance or a generic of one.
func (v value) library() string {
	if v = v.callee(); v.kind != symbolKind {
		return ""
	}
	library, _, _ := strings.Cut(v.text, ".")
	return library
}

// entry returns what a dict has under a key.
func (v value) entry(key string) value {
	if v.kind != dictKind {
		return value{}
	}
	for i, k := range slices.Backward(v.keys) {
		if k := k(); !k.isScalar() {
			return value{}
		} else if k.text == key {
			return v.items[i]()
		}
	}
	return absent
}

// texts returns the strings of a list, or nil if it holds anything else.
func (v value) texts() (texts []string) {
	for _, item := range v.items {
		text := item().asText()
		if text == "" {
			return nil
		}
		texts = append(texts, text)
	}
	return texts
}

// arguments are those of a call.
type arguments struct {
	positional []lazy
	named      map[string]lazy
	// isOpen is set where further arguments are unpacked from something unknown.
	isOpen bool
}

// get returns the argument of a name.
func (a arguments) get(name string) value {
	if argument, isThere := a.named[name]; isThere {
		return argument()
	}
	if a.isOpen {
		return value{}
	}
	return absent
}

// at returns an argument that may be given by its place or by its name.
func (a arguments) at(index int, name string) value {
	if index < len(a.positional) {
		return a.positional[index]()
	}
	return a.get(name)
}

// nullsIf returns what an option says that allows null when it is on.
func nullsIf(option value) contract.Permission {
	switch {
	case !option.isFlag():
		return contract.Unsaid
	case option.isTrue():
		return contract.Allowed
	}
	return contract.Forbidden
}
