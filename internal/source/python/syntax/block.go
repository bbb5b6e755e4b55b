package syntax

// This file parses blocks, and the statements that have one.

import (
	"cmp"
	"strings"
)

// Parse reads a module whose lines end in line feeds.
func Parse(text string) *File {
	p := &parser{lexer: lexer{text: text, lineNumber: 1}}
	p.ahead = p.nextLine()
	body := p.block(0, "")
	return &File{Body: body, Fault: p.firstFault}
}

type parser struct {
	lexer
	// ahead is the next line to parse, or nil.
	ahead      *line
	depth      int
	firstFault *Fault
	faults     int
}

func (p *parser) note(fault *Fault) {
	p.firstFault = cmp.Or(p.firstFault, fault)
	p.faults++
}

// block parses the lines that are indented at least so far.
func (p *parser) block(indent int, condition string) (body []*Statement) {
	p.depth++
	defer func() { p.depth-- }()
	var decorators []*Expr
	for p.ahead != nil && p.ahead.indent >= indent {
		c := &cursor{line: *p.ahead}
		p.ahead = p.nextLine()
		if c.indent != indent {
			p.note(&Fault{c.tokens[0].Line, "the line is indented unlike those before it"})
		}
		if p.depth > maxDepth {
			c.fail(tooDeep)
		}
		if c.accept("@") {
			decorators = append(decorators, c.expression())
		} else {
			body, decorators = append(body, p.statement(c, decorators, condition)...), nil
		}
		if c.fault != nil {
			p.note(c.fault)
			p.skipBlock(c)
		}
	}
	return body
}

func (p *parser) skipBlock(header *cursor) {
	for p.ahead != nil && p.ahead.indent > header.indent {
		if p.ahead.fault != nil {
			p.note(p.ahead.fault)
		}
		p.ahead = p.nextLine()
	}
}

func (p *parser) statement(c *cursor, decorators []*Expr, condition string) []*Statement {
	s := &Statement{Position: c.peek().Position, Decorators: decorators, Condition: condition}
	c.accept("async")
	switch {
	case c.isAt("class", "def"):
		if p.definition(c, s); c.fault != nil {
			return nil
		}
		return []*Statement{s}
	case c.isAt("if", "elif", "else", "for", "while", "try", "except", "finally", "with"):
		return p.clause(c, condition)
	case c.isAt("match") && c.tokens[len(c.tokens)-1].text == ":":
		// What a case returns is not kept, so a function that has any must not seem to have one plain result.
		p.skipBlock(c)
		return []*Statement{{Kind: Return, Position: s.Position, Value: &Expr{}, Condition: "match"}}
	}
	return c.simpleStatements(condition)
}

func (p *parser) definition(c *cursor, s *Statement) {
	isClass := c.take().text == "class"
	s.Name = c.name()
	c.skipTypeParameters()
	if isClass {
		s.Kind = Class
		if c.accept("(") {
			s.Arguments = c.items(")")
		}
	} else {
		c.expect("(")
		s.Kind, s.Arguments = Function, c.parameters(")")
		if c.accept("->") {
			s.Annotation = c.expression()
		}
	}
	faults := p.faults
	s.Body = p.suite(c, "")
	s.IsDamaged = p.faults > faults
}

// clause returns the statements of a branch, a loop, or a part of try or with. It takes it that nothing is raised.
func (p *parser) clause(c *cursor, condition string) []*Statement {
	start := c.next
	for c.skipTo(":", "lambda"); c.isAt("lambda"); c.skipTo(":", "lambda") {
		c.expression()
	}
	var words []string
	for _, t := range c.tokens[start:c.next] {
		words = append(words, t.text)
	}
	switch words[0] {
	case "except":
		p.suite(c, "")
		return nil
	case "try", "finally", "with":
		return p.suite(c, condition)
	}
	return p.suite(c, strings.Join(words, " "))
}

// suite parses a colon and the statements that belong to it.
func (p *parser) suite(c *cursor, condition string) []*Statement {
	c.expect(":")
	switch {
	case c.fault != nil:
		return nil
	case !c.isAt(""):
		return c.simpleStatements(condition)
	case p.ahead == nil || p.ahead.indent <= c.indent:
		c.fail("no indented block follows")
		return nil
	}
	return p.block(p.ahead.indent, condition)
}

func (c *cursor) skipTypeParameters() {
	if c.accept("[") {
		c.skipTo("]")
		c.expect("]")
	}
}
