package syntax

// This file parses expressions.

import "strings"

var (
	isKeyword = setOf(`and as assert async await break class continue def del elif else except finally for from global if import in is
		lambda nonlocal not or pass raise return try while with yield`)
	isInfix = setOf("+ - * / // % ** @ | & ^ << >> < > <= >= == != := and or in is not")
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// ParseExpr parses the text of a quoted annotation or of a Field. What does not parse is Other.
func ParseExpr(text string) *Expr {
	c := &cursor{line: *(&lexer{text: "(" + text + "\n)"}).nextLine()}
	if e := c.expression(); c.fault == nil && c.isAt("") {
		return e
	}
	return &Expr{}
}

// expressions parses one expression, or a tuple without brackets.
func (c *cursor) expressions() *Expr {
	first := c.expression()
	if !c.isAt(",") {
		return first
	}
	tuple := &Expr{Kind: List, Position: first.Position, Items: []*Expr{first}}
	for c.accept(",") && !c.isAt("", "=", ";", ")") {
		tuple.Items = append(tuple.Items, c.expression())
	}
	return tuple
}

func (c *cursor) expression() *Expr {
	c.depth++
	defer func() { c.depth-- }()
	if c.depth > maxDepth {
		c.fail(tooDeep)
		return &Expr{}
	}
	switch {
	case c.accept("*"):
		return &Expr{Kind: Star, X: c.expression()}
	case c.accept("**"):
		return &Expr{Kind: DoubleStar, X: c.expression()}
	case c.accept("lambda"):
		return &Expr{Kind: Lambda, Items: c.parameters(":"), X: c.expression()}
	case c.accept("yield"):
		c.skipTo(")", ";")
		return &Expr{}
	}
	e := c.operation()
	if c.accept("if") {
		condition := c.operation()
		c.expect("else")
		return &Expr{Kind: Choice, X: condition, Items: []*Expr{e, c.expression()}}
	}
	return e
}

// operation needs no precedence, since it keeps only a chain of one operator.
func (c *cursor) operation() *Expr {
	first := c.operand()
	if !isInfix[c.peek().text] {
		return first
	}
	e := &Expr{Kind: Operation, Position: first.Position, Text: c.peek().text, Items: []*Expr{first}}
	for isInfix[c.peek().text] {
		operator := c.take().text
		if operator == "not" {
			c.expect("in")
		}
		if operator != e.Text {
			e.Kind = Other
		}
		if c.isAt("lambda") {
			return c.expression()
		}
		e.Items = append(e.Items, c.operand())
	}
	return e
}

func (c *cursor) operand() *Expr {
	prefixes, isNegative := 0, c.isAt("-")
	for ; c.isAt("-", "+", "~", "not", "await"); prefixes++ {
		c.take()
	}
	switch e := c.primary(); {
	case prefixes == 0:
		return e
	case prefixes == 1 && isNegative && e.Kind == Number:
		return &Expr{Kind: Number, Text: "-" + e.Text}
	}
	return &Expr{}
}

func (c *cursor) primary() *Expr {
	start := c.peek().Position
	for e := c.atom(); ; {
		e.Position = start
		switch {
		case c.accept("."):
			e = &Expr{Kind: Attribute, X: e, Text: c.name()}
		case c.accept("("):
			e = &Expr{Kind: Call, X: e, Items: c.items(")")}
		case c.accept("["):
			e = &Expr{Kind: Subscript, X: e, Items: c.items("]")}
		default:
			return e
		}
	}
}

func (c *cursor) atom() *Expr {
	switch {
	case c.peek().kind == numberToken:
		return &Expr{Kind: Number, Text: c.take().text}
	case c.peek().kind == stringToken:
		return c.adjacentStrings()
	case c.accept("..."):
		return &Expr{}
	case c.accept("("):
		return c.display(")")
	case c.accept("["):
		return c.display("]")
	case c.accept("{"):
		return c.display("}")
	}
	return &Expr{Kind: Name, Text: c.name()}
}

func (c *cursor) adjacentStrings() *Expr {
	var parts []*Expr
	for c.peek().kind == stringToken {
		parts = append(parts, c.take().parts...)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &Expr{Kind: Format, Items: parts}
}

// display parses what follows an opening bracket that is neither a call nor a subscript.
func (c *cursor) display(closer string) *Expr {
	items := c.items(closer)
	switch {
	case c.fault != nil:
		return &Expr{}
	case len(items) == 1 && (items[0].Kind == Comprehension || closer == ")" && c.tokens[c.next-2].text != ","):
		return items[0]
	case closer == "}" && (len(items) == 0 || items[0].Kind == Pair || items[0].Kind == DoubleStar):
		return &Expr{Kind: Dict, Items: items}
	}
	return &Expr{Kind: List, Items: items}
}

// items parses what stands between commas, and the closing bracket.
func (c *cursor) items(closer string) (items []*Expr) {
	for !c.isAt(closer, "") {
		items = append(items, c.item(closer))
		if !c.accept(",") {
			break
		}
	}
	c.expect(closer)
	return items
}

func (c *cursor) item(closer string) *Expr {
	if c.peekAt(1).text == "=" {
		keyword := &Expr{Kind: Keyword, Text: c.name()}
		c.take()
		keyword.X = c.expression()
		return keyword
	}
	e := &Expr{}
	if !c.isAt(":") {
		e = c.expression()
	}
	if closer == "]" && c.isAt(":") {
		c.skipTo(closer)
		return &Expr{}
	}
	if closer == "}" && c.accept(":") {
		e = &Expr{Kind: Pair, Items: []*Expr{e, c.expression()}}
	}
	if c.isAt("for", "async") {
		return c.comprehension(e, closer)
	}
	return e
}

// comprehension keeps only one that has a single loop and at most one filter.
func (c *cursor) comprehension(element *Expr, closer string) *Expr {
	c.accept("async")
	c.expect("for")
	targets := &Expr{Kind: List}
	for !c.isAt("in", "") {
		c.accept("*")
		targets.Items = append(targets.Items, c.primary())
		c.accept(",")
	}
	c.expect("in")
	if len(targets.Items) == 1 {
		targets = targets.Items[0]
	}
	parts := []*Expr{targets, c.operation()}
	if c.accept("if") {
		parts = append(parts, c.operation())
	}
	if !c.isAt(closer) {
		c.skipTo(closer)
		return &Expr{}
	}
	return &Expr{Kind: Comprehension, X: element, Items: parts}
}

// parameters parses those of a function, and the token that ends them. Each is a Name, a Keyword with its default, a Star or a DoubleStar,
// and has its name as Text.
func (c *cursor) parameters(closer string) (all []*Expr) {
	for !c.isAt(closer, "") {
		if !c.accept("/") {
			all = append(all, c.parameter(closer))
		}
		if !c.accept(",") {
			break
		}
	}
	c.expect(closer)
	return all
}

func (c *cursor) parameter(closer string) *Expr {
	p := &Expr{Kind: Name}
	if c.accept("*") {
		p.Kind = Star
	} else if c.accept("**") {
		p.Kind = DoubleStar
	}
	if !c.isAt(",") {
		p.Text = c.name()
	}
	if closer != ":" && c.accept(":") {
		c.expression()
	}
	if c.accept("=") {
		p.Kind, p.X = Keyword, c.expression()
	}
	return p
}
