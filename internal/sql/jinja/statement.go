package jinja

import "strings"

func (s *dataStatement) execute(r *run) {
	if r.output != &r.top {
		r.write(s.text, r.line)
		return
	}
	line := r.line
	for text := range strings.Lines(s.text) {
		r.write(text, line)
		line++
	}
}

func (s *printStatement) execute(r *run) { r.write(r.text(r.evaluate(s.value)), r.line) }

func (s *doStatement) execute(r *run) { r.evaluate(s.value) }

func (s *jumpStatement) execute(r *run) { r.halt = s.to }

func (s *scopeStatement) execute(r *run) { r.executeIn(&scope{outer: r.scope}, s.body) }

func (m *Macro) execute(r *run) { r.scope.set(m.name, &closure{m, r.scope}) }

func (s *ifStatement) execute(r *run) {
	if r.truth(r.evaluate(s.condition)) {
		r.execute(s.then)
	} else {
		r.execute(s.otherwise)
	}
}

// Of dbt's own blocks only a snapshot gives a query. The others define what is used elsewhere.
func (s *namedBlock) execute(r *run) {
	if s.tag != "snapshot" {
		return
	}
	if len(r.pass.Blocks) > 0 {
		r.write("\n;\n", r.line)
	}
	r.pass.Blocks = append(r.pass.Blocks, s.name)
	r.execute(s.body)
}

func (s *callStatement) execute(r *run) {
	callee, c := r.evaluate(s.call.callee), r.arguments(s.call.arguments)
	c.caller = &closure{s.caller, r.scope}
	r.write(r.text(r.call(callee, c)), r.line)
}

func (s *setStatement) execute(r *run) { r.assign(r.scope, s.targets, r.evaluate(s.value)) }

func (r *run) assign(to *scope, targets []expression, value Value) {
	for i, target := range targets {
		part := value
		if len(targets) > 1 {
			part = r.index(value, i)
		}
		switch target := target.(type) {
		case *variable:
			to.set(target.name, part)
		case *listExpression:
			r.assign(to, target.items, part)
		case *attributeExpression:
			if namespace, isDict := r.evaluate(target.of).(*Dict); isDict {
				namespace.Set(target.name, part)
			}
		}
	}
}

func (s *forStatement) execute(r *run) {
	items := s.chosen(r)
	if len(items) == 0 {
		r.execute(s.otherwise)
	}
	for i, item := range items {
		inner := &scope{outer: r.scope}
		inner.set("loop", &loop{items, i})
		r.assign(inner, s.targets, item)
		r.executeIn(inner, s.body)
		halt := r.halt
		if halt != returning {
			r.halt = running
		}
		if halt >= breaking || !r.work(2) {
			return
		}
	}
}

// chosen returns the items that a loop runs over.
func (s *forStatement) chosen(r *run) []Value {
	over := r.evaluate(s.items)
	if is[Unknown](over) && s.otherwise != nil && !r.truth(over) {
		return nil
	}
	items := r.items(over)
	if s.filter == nil {
		return items
	}
	outer := r.scope
	r.scope = &scope{outer: outer}
	var kept []Value
	for _, item := range items {
		if r.assign(r.scope, s.targets, item); r.truth(r.evaluate(s.filter)) {
			kept = append(kept, item)
		}
	}
	r.scope = outer
	return kept
}

// A loop is the variable of that name.
type loop struct {
	items []Value
	at    int
}

func (l *loop) Printed() Value { return "" }

func (l *loop) Attribute(name string) Value {
	switch name {
	case "index":
		return l.at + 1
	case "index0":
		return l.at
	case "revindex":
		return len(l.items) - l.at
	case "revindex0":
		return len(l.items) - l.at - 1
	case "first":
		return l.at == 0
	case "last":
		return l.at == len(l.items)-1
	case "length":
		return len(l.items)
	case "previtem":
		return itemAt(l.items, l.at-1)
	case "nextitem":
		return itemAt(l.items, l.at+1)
	case "cycle":
		return Func(func(c *Call) Value { return itemAt(c.Positional, l.at%max(len(c.Positional), 1)) })
	}
	return unsupported("loop." + name)
}

func itemAt(items []Value, i int) Value {
	if i < 0 || i >= len(items) {
		return Undefined{}
	}
	return items[i]
}
