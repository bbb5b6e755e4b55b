package jinja

import (
	"fmt"
	"slices"
	"strings"
)

// A Template is a parsed file. It is not changed by rendering, so it is safe for concurrent use.
type Template struct {
	body   block
	macros map[string]*Macro
}

// Macro returns a macro that the template defines at its top level, or nil.
func (t *Template) Macro(name string) *Macro { return t.macros[name] }

// Through returns the part of the template whose statements start on or before a line.
func (t *Template) Through(line int) *Template {
	end := slices.IndexFunc(t.body, func(s located) bool { return s.line > line })
	if end < 0 {
		return t
	}
	return &Template{body: t.body[:end], macros: t.macros}
}

// Parse reads a template. Where it returns an error, the template still holds the macros that stand before the fault.
func Parse(source string) (*Template, *Error) {
	t := &Template{macros: map[string]*Macro{}}
	tokens, err := lex(strings.TrimPrefix(source, "\ufeff"))
	if err != nil {
		return t, err
	}
	p := parser{tokens: tokens}
	t.body, _ = p.block()
	for _, s := range t.body {
		if macro, isMacro := s.statement.(*Macro); isMacro {
			t.macros[macro.name] = macro
		}
	}
	return t, p.err
}

// A parser stands at the end of the file from its first error on, which ends all of its loops.
type parser struct {
	tokens []token
	depth  int
	err    *Error
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endOfFile {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) fail(format string, arguments ...any) {
	if p.err == nil {
		p.err = &Error{fmt.Sprintf(format, arguments...), p.peek().line}
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

func (p *parser) failExpecting(what string) {
	p.fail("the Jinja has %.30q where it needs %s", p.peek().text, what)
}

// is reports whether the next token is one of some words or symbols.
func (p *parser) is(texts ...string) bool {
	t := p.peek()
	return (t.kind == word || t.kind == symbol) && slices.Contains(texts, t.text)
}

func (p *parser) isSecond(text string) bool { return len(p.tokens) > 1 && p.tokens[1].text == text }

func (p *parser) accept(text string) bool {
	isNext := p.is(text)
	if isNext {
		p.next()
	}
	return isNext
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.failExpecting(text)
	}
}

func (p *parser) name() string {
	if p.peek().kind != word {
		p.failExpecting("a name")
	}
	return p.next().text
}

func (p *parser) endTag() {
	p.accept(":")
	if p.peek().kind != tagEnd {
		p.failExpecting("the end of the tag")
	}
	p.next()
}

func (p *parser) enter() {
	if p.depth++; p.depth > maxDepth {
		p.fail("the Jinja is nested too deeply")
	}
}

func (p *parser) leave() { p.depth-- }

// block reads statements up to one of the given tags, and returns that tag, of which it has read only the name.
func (p *parser) block(ends ...string) (body block, end string) {
	p.enter()
	defer p.leave()
	for p.peek().kind != endOfFile {
		var s statement
		start := p.next()
		switch {
		case start.kind == data:
			s = &dataStatement{start.text}
		case start.kind == printStart:
			s = &printStatement{p.tuple()}
			p.endTag()
		case p.is(ends...):
			return body, p.next().text
		default:
			s = p.statement()
			p.endTag()
		}
		if p.err == nil {
			body = append(body, located{s, start.line})
		}
	}
	if len(ends) > 0 {
		p.fail("the Jinja lacks an %s", ends[len(ends)-1])
	}
	return body, ""
}

// body ends the present tag, and reads statements up to the name of the closing one.
func (p *parser) body(end string) block {
	p.endTag()
	body, _ := p.block(end)
	return body
}

// statement reads from the name of a tag up to, but not including, the end of the tag that closes it.
func (p *parser) statement() statement {
	switch tag := p.name(); tag {
	case "if":
		return p.ifStatement()
	case "for":
		return p.forStatement()
	case "set":
		return p.setStatement()
	case "do":
		return &doStatement{p.tuple()}
	case "break":
		return &jumpStatement{breaking}
	case "continue":
		return &jumpStatement{continuing}
	case "macro":
		return &Macro{name: p.name(), parameters: p.parameters(), body: p.body("endmacro")}
	case "call":
		return p.callStatement()
	case "filter":
		capture := &captureExpression{}
		filtered := p.filters(p.filter(capture))
		capture.body = p.body("endfilter")
		return &printStatement{filtered}
	case "with":
		return p.withStatement()
	case "snapshot", "test", "data_test", "materialization", "docs":
		name := p.name()
		for p.peek().kind != tagEnd && p.peek().kind != endOfFile {
			p.next()
		}
		return &namedBlock{tag, name, p.body("end" + tag)}
	default:
		p.fail("the Jinja tag %.30q is not known here", tag)
		return nil
	}
}

func (p *parser) ifStatement() statement {
	p.enter()
	defer p.leave()
	s := &ifStatement{condition: p.tuple()}
	p.endTag()
	var end string
	switch s.then, end = p.block("elif", "else", "endif"); end {
	case "elif":
		line := p.peek().line
		s.otherwise = block{{p.ifStatement(), line}}
	case "else":
		s.otherwise = p.body("endif")
	}
	return s
}

func (p *parser) forStatement() statement {
	s := &forStatement{targets: p.targets()}
	p.expect("in")
	s.items = p.tupleOf(func() expression { return p.binary(0) })
	if p.accept("if") {
		s.filter = p.expression()
	}
	p.endTag()
	var end string
	if s.body, end = p.block("else", "endfor"); end == "else" {
		s.otherwise = p.body("endfor")
	}
	return s
}

// targets reads what is assigned to: names, attributes of namespaces, and tuples of them.
func (p *parser) targets() []expression {
	targets := []expression{p.postfix(p.primary())}
	for p.accept(",") {
		targets = append(targets, p.postfix(p.primary()))
	}
	return targets
}

func (p *parser) setStatement() statement {
	s := &setStatement{targets: p.targets()}
	if p.accept("=") {
		s.value = p.tuple()
		return s
	}
	capture := &captureExpression{}
	s.value = p.filters(capture)
	capture.body = p.body("endset")
	return s
}

func (p *parser) withStatement() statement {
	var body block
	for p.peek().kind == word {
		line, s := p.peek().line, &setStatement{targets: p.targets()}
		p.expect("=")
		s.value = p.expression()
		body = append(body, located{s, line})
		p.accept(",")
	}
	return &scopeStatement{append(body, p.body("endwith")...)}
}

func (p *parser) callStatement() statement {
	caller := &Macro{name: "caller", parameters: p.parameters()}
	call, isCall := p.expression().(*callExpression)
	if !isCall {
		p.failExpecting("a call")
	}
	caller.body = p.body("endcall")
	return &callStatement{call, caller}
}

func (p *parser) parameters() (parameters []parameter) {
	if !p.accept("(") {
		return nil
	}
	p.separated(")", func() {
		next := parameter{name: p.name()}
		if p.accept("=") {
			next.fallback = p.expression()
		}
		parameters = append(parameters, next)
	})
	return parameters
}

// separated reads items with commas between them, and the bracket that closes them.
func (p *parser) separated(closing string, item func()) {
	for !p.is(closing) && p.err == nil {
		if item(); !p.accept(",") {
			break
		}
	}
	p.expect(closing)
}
