package syntax

// This file parses the statements that have no block.

import (
	"strconv"
	"strings"
)

// simpleStatements parses the rest of a line.
func (c *cursor) simpleStatements(condition string) (all []*Statement) {
	for !c.isAt("") {
		start := c.peek().Position
		for _, s := range c.simpleStatement() {
			s.Position, s.Condition = start, condition
			all = append(all, s)
		}
		if !c.isAt("") {
			c.expect(";")
		}
	}
	if c.fault != nil {
		return nil
	}
	return all
}

func (c *cursor) simpleStatement() []*Statement {
	switch {
	case c.accept("import"):
		return c.importedModules()
	case c.accept("from"):
		return c.importedMembers()
	case c.accept("return"):
		if c.isAt("", ";") {
			return []*Statement{{Kind: Return, Value: none()}}
		}
		return []*Statement{{Kind: Return, Value: c.expressions()}}
	case c.accept("del"):
		return assignments(c.expressions(), none())
	case c.isAt("pass", "break", "continue", "raise", "assert", "global", "nonlocal"):
		c.skipTo(";")
		return nil
	case c.isAt("type") && c.peekAt(1).kind == wordToken && !isKeyword[c.peekAt(1).text]:
		c.take()
		name := c.name()
		c.skipTypeParameters()
		c.expect("=")
		return []*Statement{{Name: name, Value: c.expression()}}
	}
	return c.assignmentOrEvaluation()
}

func none() *Expr { return &Expr{Kind: Name, Text: "None"} }

func (c *cursor) assignmentOrEvaluation() (all []*Statement) {
	e := c.expressions()
	if c.accept(":") {
		s := assignment(e, nil)
		if s.Annotation = c.expression(); c.accept("=") {
			s.Value = c.expressions()
		}
		return []*Statement{s}
	}
	if t := c.peek(); t.kind == operatorToken && len(t.text) > 1 && strings.HasSuffix(t.text, "=") {
		operator := strings.TrimSuffix(c.take().text, "=")
		return assignments(e, &Expr{Kind: Operation, Text: operator, Items: []*Expr{e, c.expressions()}})
	}
	var targets []*Expr
	for c.accept("=") {
		targets, e = append(targets, e), c.expressions()
	}
	if len(targets) == 0 {
		return []*Statement{{Kind: Evaluation, Value: e}}
	}
	for _, target := range targets {
		all = append(all, assignments(target, e)...)
	}
	return all
}

// assignments takes a tuple of targets apart.
func assignments(target, value *Expr) (all []*Statement) {
	if target.Kind != List {
		return []*Statement{assignment(target, value)}
	}
	for i, item := range target.Items {
		if item.Kind == Star {
			value = &Expr{}
		}
		all = append(all, assignments(item, &Expr{Kind: Subscript, X: value, Items: []*Expr{{Kind: Number, Text: strconv.Itoa(i)}}})...)
	}
	return all
}

func assignment(target, value *Expr) *Statement {
	if target.Kind == Name {
		return &Statement{Name: target.Text, Value: value}
	}
	return &Statement{Target: target, Value: value}
}

func (c *cursor) importedModules() (all []*Statement) {
	for hasMore := true; hasMore; hasMore = c.accept(",") {
		s := &Statement{Kind: Import, Module: c.moduleName()}
		if c.accept("as") {
			s.Name = c.name()
		} else {
			s.Name, _, _ = strings.Cut(s.Module, ".")
			s.Module = s.Name
		}
		all = append(all, s)
	}
	return all
}

func (c *cursor) importedMembers() (all []*Statement) {
	module := c.moduleName()
	c.expect("import")
	if c.accept("*") {
		return []*Statement{{Kind: Import, Module: module, Name: "*"}}
	}
	isBracketed := c.accept("(")
	for hasMore := true; hasMore && !c.isAt(")"); hasMore = c.accept(",") {
		s := &Statement{Kind: Import, Module: module, Member: c.name()}
		if s.Name = s.Member; c.accept("as") {
			s.Name = c.name()
		}
		all = append(all, s)
	}
	if isBracketed {
		c.expect(")")
	}
	return all
}

func (c *cursor) moduleName() string {
	var name strings.Builder
	for c.isAt(".", "...") {
		name.WriteString(c.take().text)
	}
	if name.Len() == 0 || !c.isAt("import") {
		name.WriteString(c.name())
	}
	for c.accept(".") {
		name.WriteString("." + c.name())
	}
	return name.String()
}
