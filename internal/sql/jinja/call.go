package jinja

import (
	"slices"
	"strings"
)

// A Call holds the arguments of a function, and lets the function use the evaluator.
type Call struct {
	Positional []Value
	Named      Dict
	run        *run
	caller     *closure
}

// A closure is a macro with the variables around its definition.
type closure struct {
	macro *Macro
	scope *scope
}

// Argument returns the argument with a position or a name, or else the fallback.
func (c *Call) Argument(position int, name string, fallback Value) Value {
	if position >= 0 && position < len(c.Positional) {
		return c.Positional[position]
	}
	if value, isGiven := c.Named.Get(name); isGiven {
		return value
	}
	return fallback
}

// Text returns a value as it is printed.
func (c *Call) Text(v Value) string { return c.run.text(v) }

// Source returns a value as it is written in Python.
func (c *Call) Source(v Value) string { return c.run.source(v, "'") }

// Pass returns the pass that makes the call.
func (c *Call) Pass() *Pass { return c.run.pass }

// Items returns what a loop over a value runs over. An unknown value has one item, which is unknown.
func (c *Call) Items(v Value) []Value { return c.run.items(v) }

// Truth returns a value as a condition. One that is unknown is true in some passes and false in others.
func (c *Call) Truth(v Value) bool { return c.run.truth(v) }

// Line returns the line of the template that has led to the call.
func (c *Call) Line() int { return c.run.line }

// Spend counts bytes that the function builds against the bound, and reports whether it may go on.
func (c *Call) Spend(bytes int) bool { return c.run.spend(bytes) }

// Refuse marks the present pass as one in which the template raises an error.
func (c *Call) Refuse() { c.run.pass.IsRefused = true }

// Body returns the output of the block of a call tag, and "" for any other call.
func (c *Call) Body() string {
	if c.caller == nil {
		return ""
	}
	return c.Text(c.run.call(c.caller, &Call{run: c.run}))
}

// Evaluate returns the value of a template that is one expression, and else its output. The template sees none of the caller's variables.
func (c *Call) Evaluate(t *Template) Value {
	r := c.run
	outer := r.scope
	r.scope = &scope{}
	r.calls++
	defer func() { r.scope, r.calls = outer, r.calls-1 }()
	if len(t.body) == 1 {
		if only, isPrint := t.body[0].statement.(*printStatement); isPrint {
			return r.evaluate(only.value)
		}
	}
	return r.capture(r.scope, t.body)
}

func (r *run) arguments(arguments []argument) *Call {
	c := &Call{run: r}
	for _, a := range arguments {
		switch value := r.evaluate(a.value); a.name {
		case "":
			c.Positional = append(c.Positional, value)
		case "*":
			c.Positional = append(c.Positional, r.items(value)...)
		case "**":
			r.update(&c.Named, value)
		default:
			c.Named.Set(a.name, value)
		}
	}
	return c
}

func (r *run) call(callee Value, c *Call) Value {
	if r.hasFailed() {
		return Undefined{}
	}
	switch callee := callee.(type) {
	case Func:
		return callee(c)
	case Callable:
		return callee.Call(c)
	case *Macro:
		return r.callMacro(callee, nil, c)
	case *closure:
		return r.callMacro(callee.macro, callee.scope, c)
	case Undefined:
		return r.call(notInTree(callee.Name), c)
	case Unknown:
		return r.callUnknown(callee, c)
	}
	return unsupported("a call")
}

// callUnknown notes what an unknown macro is handed, and returns a value whose key spells the call.
func (r *run) callUnknown(callee Unknown, c *Call) Unknown {
	var written []string
	for i, operand := range slices.Concat(c.Positional, r.values(&c.Named)) {
		text := asOperand(operand)
		if !is[Unknown](operand) && r.spend(itemBytes) {
			handed := r.text(operand)
			r.result.Handed = append(r.result.Handed, handed)
			if is[*List](operand) || is[*Dict](operand) {
				text = shorten(handed)
			}
		}
		if named := i - len(c.Positional); named >= 0 {
			text = describe(c.Named.keys[named]) + "=" + text
		}
		written = append(written, text)
	}
	return callee.followedBy("(" + strings.Join(written, ", ") + ")")
}

func (r *run) callMacro(m *Macro, around *scope, c *Call) Value {
	if r.halt != running {
		return Undefined{}
	}
	outer, inner := r.scope, &scope{outer: around}
	r.scope = inner
	r.calls++
	r.work(2 + len(m.parameters))
	for i, p := range m.parameters {
		value := c.Argument(i, p.name, Undefined{p.name})
		if _, isNamed := c.Named.Get(p.name); !isNamed && i >= len(c.Positional) && p.fallback != nil {
			value = r.evaluate(p.fallback)
		}
		c.Named.remove(p.name)
		inner.set(p.name, value)
	}
	if _, isParameter := inner.variables["kwargs"]; !isParameter {
		inner.set("kwargs", &c.Named)
	}
	inner.set("varargs", &List{c.Positional[min(len(m.parameters), len(c.Positional)):]})
	if c.caller != nil {
		inner.set("caller", c.caller)
	}
	var result Value = r.capture(inner, m.body)
	if r.halt == returning {
		result = r.returned
	}
	r.scope, r.calls, r.halt = outer, r.calls-1, running
	return result
}

// Equal returns what the operator == gives, which is a bool or an Unknown.
func (c *Call) Equal(left, right Value) Value { return c.run.equal(left, right) }
