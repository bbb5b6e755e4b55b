package syntax

import (
	"slices"

	"github.com/countersign/countersign/internal/contract"
)

// A cursor reads the tokens of one line. After a fault it stands at the end, so that every loop stops.
type cursor struct {
	line
	next, depth int
}

func (c *cursor) peek() token { return c.peekAt(0) }

func (c *cursor) peekAt(ahead int) token {
	if c.fault != nil || c.next+ahead >= len(c.tokens) {
		return token{Position: c.tokens[len(c.tokens)-1].Position}
	}
	return c.tokens[c.next+ahead]
}

func (c *cursor) take() token {
	t := c.peek()
	c.next = min(c.next+1, len(c.tokens))
	return t
}

// isAt reports whether the next token is one of some words or operators. The empty text stands for the end of the line.
func (c *cursor) isAt(texts ...string) bool { return slices.Contains(texts, c.peek().text) }

func (c *cursor) accept(text string) bool {
	isThere := c.isAt(text)
	if isThere {
		c.next++
	}
	return isThere
}

func (c *cursor) expect(text string) {
	if !c.accept(text) {
		c.failHere()
	}
}

func (c *cursor) name() string {
	if t := c.peek(); t.kind != wordToken || isKeyword[t.text] {
		c.failHere()
	}
	return c.take().text
}

func (c *cursor) failHere() {
	if c.isAt("") {
		c.fail("the line ends too early")
		return
	}
	c.fail(contract.Quote(c.peek().text) + " is not expected here")
}

func (c *cursor) fail(cause string) {
	if c.fault == nil {
		c.fault = &Fault{c.peek().Line, cause}
	}
}

// skipTo moves to the first of some tokens that stands outside further brackets, or to the end of the line.
func (c *cursor) skipTo(texts ...string) {
	for open := 0; !c.isAt("") && (open > 0 || !c.isAt(texts...)); {
		switch c.take().text {
		case "(", "[", "{":
			open++
		case ")", "]", "}":
			open--
		}
	}
}
