package jinja

import (
	"strconv"
	"strings"
)

// operators has the binary operators, from the loosest to the tightest.
var operators = [][]string{{"or"}, {"and"}, {"==", "!=", "<", "<=", ">", ">=", "in", "not"}, {"+", "-"}, {"~"}, {"*", "/", "//",
	"%"}, {"**"}}

// comparisons is the level of operators that the word "not" may stand before.
const comparisons = 2

func (p *parser) tuple() expression { return p.tupleOf(p.expression) }

// tupleOf reads one item, or several with commas between them. A tuple is a list here.
func (p *parser) tupleOf(item func() expression) expression {
	first := item()
	if !p.is(",") {
		return first
	}
	items := []expression{first}
	for p.accept(",") && !p.is(")") && p.peek().kind != tagEnd {
		items = append(items, item())
	}
	return &listExpression{items}
}

func (p *parser) expression() expression {
	p.enter()
	defer p.leave()
	e := p.binary(0)
	for p.accept("if") {
		conditional := &conditionalExpression{condition: p.binary(0), then: e, otherwise: &literal{Undefined{}}}
		if p.accept("else") {
			conditional.otherwise = p.expression()
		}
		e = conditional
	}
	return e
}

func (p *parser) binary(level int) expression {
	if level == len(operators) {
		return p.filters(p.unary())
	}
	if level == comparisons && p.accept("not") {
		p.enter()
		defer p.leave()
		return &notExpression{p.binary(level)}
	}
	left := p.binary(level + 1)
	var previous expression
	for p.is(operators[level]...) {
		operator := p.next().text
		if operator == "not" {
			p.expect("in")
			operator = "not in"
		}
		right := p.binary(level + 1)
		if level == comparisons && previous != nil {
			left = &binaryExpression{"and", left, &binaryExpression{operator, previous, right}}
		} else {
			left = &binaryExpression{operator, left, right}
		}
		previous = right
	}
	return left
}

func (p *parser) unary() expression {
	if !p.is("-", "+") {
		return p.postfix(p.primary())
	}
	p.enter()
	defer p.leave()
	return &binaryExpression{p.next().text, &literal{0}, p.unary()}
}

var constants = map[string]Value{"true": true, "True": true, "false": false, "False": false, "none": nil, "None": nil}

func (p *parser) primary() expression {
	switch t := p.peek(); {
	case t.kind == word:
		if value, isConstant := constants[p.next().text]; isConstant {
			return &literal{value}
		}
		return &variable{t.text}
	case t.kind == number:
		return &literal{parseNumber(p.next().text)}
	case t.kind == quoted:
		var text strings.Builder
		for p.peek().kind == quoted {
			text.WriteString(unquote(p.next().text))
		}
		return &literal{text.String()}
	case p.accept("("):
		if p.accept(")") {
			return &listExpression{}
		}
		e := p.tuple()
		p.expect(")")
		return e
	case p.accept("["):
		list := &listExpression{}
		p.separated("]", func() { list.items = append(list.items, p.expression()) })
		return list
	case p.accept("{"):
		dict := &dictExpression{}
		p.separated("}", func() {
			dict.keys = append(dict.keys, p.expression())
			p.expect(":")
			dict.values = append(dict.values, p.expression())
		})
		return dict
	}
	p.failExpecting("a value")
	return &literal{}
}

// parseNumber returns an int or a float64, and nil for a text that is no number.
func parseNumber(text string) Value {
	text = strings.ReplaceAll(strings.TrimSpace(text), "_", "")
	if whole, err := strconv.Atoi(text); err == nil {
		return whole
	}
	if strings.HasPrefix(strings.ToLower(text), "0x") {
		// With an exponent, a hexadecimal number of any length is read as a float.
		text += "p0"
	}
	if fraction, err := strconv.ParseFloat(text, 64); err == nil {
		return fraction
	}
	return nil
}

func (p *parser) postfix(e expression) expression {
	for {
		switch {
		case p.accept("."):
			if p.peek().kind == number {
				e = &indexExpression{e, p.primary()}
			} else {
				e = &attributeExpression{e, p.name()}
			}
		case p.accept("["):
			e = p.subscript(e)
			p.expect("]")
		case p.is("("):
			e = &callExpression{e, p.arguments()}
		default:
			return e
		}
	}
}

func (p *parser) subscript(of expression) expression {
	bound := func() expression {
		if p.is(":", "]") {
			return &literal{}
		}
		return p.expression()
	}
	from := bound()
	if !p.accept(":") {
		return &indexExpression{of, from}
	}
	to := bound()
	p.accept(":")
	return &sliceExpression{of, from, to, bound()}
}

func (p *parser) arguments() (arguments []argument) {
	if !p.accept("(") {
		return nil
	}
	p.separated(")", func() {
		var name string
		if p.is("*", "**") {
			name = p.next().text
		} else if p.peek().kind == word && p.isSecond("=") {
			name = p.next().text
			p.next()
		}
		arguments = append(arguments, argument{name, p.expression()})
	})
	return arguments
}

// filters reads the filters and the tests that follow an operand.
func (p *parser) filters(e expression) expression {
	for {
		switch {
		case p.accept("|"):
			e = p.filter(e)
		case p.accept("is"):
			e = p.test(e)
		default:
			return e
		}
	}
}

func (p *parser) filter(input expression) expression {
	return &filterExpression{name: p.name(), input: input, arguments: p.arguments()}
}

func (p *parser) test(input expression) expression {
	isNegated := p.accept("not")
	test := &filterExpression{name: p.name(), isTest: true, input: input}
	switch kind := p.peek().kind; {
	case p.is("("):
		test.arguments = p.arguments()
	case p.is("else", "or", "and", "if", "is"):
	case kind == word || kind == number || kind == quoted || p.is("[", "{"):
		test.arguments = []argument{{value: p.postfix(p.primary())}}
	}
	if isNegated {
		return &notExpression{test}
	}
	return test
}
