package rails

// This file reads statements, each of which is a call with plain values.

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
)

// A call is a statement such as `t.string "name", null: false`.
type call struct {
	receiver, method string
	// value has the arguments as its items, and the options.
	value
	// opensBlock is set where the statement ends with `do`, whose parameter is variable.
	opensBlock bool
	variable   string
	tokens     []token
	// fault says why the statement cannot be read, if it cannot.
	fault string
}

// String returns the statement's words, whatever the space around and within them.
func (c call) String() string {
	var words []string
	for _, t := range c.tokens {
		words = append(words, strings.Fields(t.text)...)
	}
	return strings.Join(words, " ")
}

// A value is a text, a list or a hash. The text of nil, of a lambda and of what is not given is empty.
type value struct {
	text    string
	items   []value
	options map[string]value
}

func (v value) argument(i int) value {
	if i < len(v.items) {
		return v.items[i]
	}
	return value{}
}

func (v value) option(name string) string { return v.options[name].text }

// texts returns those of a list, or the one text.
func (v value) texts() []string {
	if v.text != "" {
		return []string{v.text}
	}
	texts := make([]string, len(v.items))
	for i, item := range v.items {
		texts[i] = item.text
	}
	return texts
}

// statementsIn cuts tokens at the end of each line that is complete.
func statementsIn(tokens []token) [][]token {
	var statements [][]token
	var current []token
	depth := 0
	for _, t := range tokens {
		if t.kind != end {
			current = append(current, t)
			depth += nesting(t)
		} else if n := len(current); n > 0 && depth <= 0 && !current[n-1].is(",") && current[n-1].kind != label {
			statements, current, depth = append(statements, current), nil, 0
		}
	}
	if len(current) > 0 {
		statements = append(statements, current)
	}
	return statements
}

func nesting(t token) int {
	switch {
	case t.is("("), t.is("["), t.is("{"):
		return 1
	case t.is(")"), t.is("]"), t.is("}"):
		return -1
	}
	return 0
}

// maxDepth bounds the nesting of lists and hashes.
const maxDepth = 32

type callReader struct {
	rest  []token
	depth int
	fault string
}

func readCall(tokens []token) call {
	c := call{tokens: tokens}
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.is("do") }); i >= 0 {
		if c.opensBlock = true; i+2 < len(tokens) {
			c.variable = tokens[i+2].text
		}
		tokens = tokens[:i]
	}
	r := callReader{rest: tokens}
	c.method = r.next().text
	if r.take(".") {
		c.receiver, c.method = c.method, r.next().text
	}
	if r.take("(") {
		c.value = r.list(")")
	} else {
		c.value = r.list("")
	}
	if len(r.rest) > 0 {
		r.fail(r.next())
	}
	c.fault = r.fault
	return c
}

func (r *callReader) next() token {
	if len(r.rest) == 0 {
		return token{kind: end}
	}
	t := r.rest[0]
	r.rest = r.rest[1:]
	return t
}

func (r *callReader) take(text string) bool {
	isNext := len(r.rest) > 0 && r.rest[0].is(text)
	if isNext {
		r.next()
	}
	return isNext
}

func (r *callReader) fail(at token) {
	switch {
	case r.fault != "":
	case at.kind == unclosed:
		r.fault = "a string is never closed"
	case at.kind == end:
		r.fault = "the statement ends too early"
	default:
		r.fault = "the statement is no plain call from " + contract.Quote(at.text) + " on"
	}
	r.rest = nil
}

// list reads items and options up to a closing mark, or to the end if that is empty.
func (r *callReader) list(closing string) value {
	list := value{options: map[string]value{}}
	for len(r.rest) > 0 && !r.rest[0].is(closing) {
		if r.rest[0].kind == label {
			name := r.next().text
			list.options[name] = r.value()
		} else if item := r.value(); r.take("=>") {
			list.options[item.text] = r.value()
		} else {
			list.items = append(list.items, item)
		}
		if !r.take(",") {
			break
		}
	}
	if closing != "" && !r.take(closing) {
		r.fail(r.next())
	}
	return list
}

func (r *callReader) value() value {
	r.depth++
	defer func() { r.depth-- }()
	r.take("-")
	switch t := r.next(); {
	case r.depth > maxDepth:
		r.fault, r.rest = "the statement is nested too deep", nil
	case t.is("["):
		return r.list("]")
	case t.is("{"):
		return r.list("}")
	case t.is("->"):
		r.value()
	case t.is("%") && (r.take("w") || r.take("i")):
		return r.words()
	case t.is("nil"):
	case t.kind == literal, t.kind == word && isConstant(t.text):
		r.skipMethods()
		return value{text: t.text}
	default:
		r.fail(t)
	}
	return value{}
}

func isConstant(word string) bool {
	return word == "true" || word == "false" || '0' <= word[0] && word[0] <= '9'
}

// skipMethods passes over a number's fraction and exponent, and over calls such as .freeze.
func (r *callReader) skipMethods() {
	for r.take(".") || r.take("-") || r.take("+") {
		if t := r.next(); t.kind != word {
			r.fail(t)
		}
	}
}

// words reads what follows %w or %i.
func (r *callReader) words() value {
	var list value
	r.next()
	for len(r.rest) > 0 && r.rest[0].kind == word {
		list.items = append(list.items, value{text: r.next().text})
	}
	if t := r.next(); nesting(t) >= 0 {
		r.fail(t)
	}
	return list
}
