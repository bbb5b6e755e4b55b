package query

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/sql"
)

// maxDepth bounds the nesting of brackets, and with it the recursion of the resolver.
const maxDepth = 200

// A grouper turns tokens into nodes.
type grouper struct {
	text   string
	tokens []sql.Token
	// done has the nodes so far. Those within a bracket that is still open follow that bracket's node, whose index is in open.
	done nodes
	open []int
	// tooDeep counts the open brackets beyond maxDepth, which stay symbols.
	tooDeep int
	// noTypeBefore is the index of the token at which the last search for the end of a type gave up.
	noTypeBefore int
	// hasNumbered is set once there is a node such as $1.
	hasNumbered bool
	// fault is the first thing that keeps the text from being valid SQL.
	fault *Unknown
}

// group returns the nodes of a text's tokens, and the first fault in its brackets and quotes. The text starts at the offset base.
func group(text string, tokens []sql.Token, base int, w warehouse) (nodes, *Unknown) {
	g := grouper{text: text, tokens: tokens, done: spareNodes.take()}
	for i := 0; i < len(g.tokens); {
		i = g.take(i)
	}
	for len(g.open) > 0 {
		g.fail("a bracket is never closed", g.done[g.open[0]].offset)
		g.close(len(text))
	}
	if g.hasNumbered && !w.numbersParameters() {
		for statement := range g.done.split(";") {
			findPositions(statement, w)
		}
	}
	if base > 0 {
		shift(g.done, base)
		if g.fault != nil {
			g.fault.Offset += base
		}
	}
	defer spareNodes.keep(g.done)
	return slices.Clone(g.done), g.fault
}

func shift(ns nodes, by int) {
	for i := range ns {
		ns[i].offset += by
		ns[i].end += by
		shift(ns[i].inner, by)
	}
}

func (g *grouper) fail(reason string, offset int) {
	if g.fault == nil {
		g.fault = &Unknown{Reason: reason, Offset: offset}
	}
}

// take adds the node that starts with a token, and returns the index of the token after it.
func (g *grouper) take(i int) int {
	token := g.tokens[i]
	switch token.Kind {
	case sql.Word, sql.Number:
		return g.takeWord(i)
	case sql.QuotedName:
		quote := token.Text[len(token.Text)-1:]
		g.addName(identifier, strings.ReplaceAll(token.Text[1:len(token.Text)-1], quote+quote, quote), token.Offset, token.End())
		g.done.last().isQuoted = quote == `"`
	case sql.String:
		g.done = append(g.done, node{kind: stringLiteral, written: token.Text, offset: token.Offset, end: token.End()})
	case sql.Unclosed:
		g.fail("a quote or a comment is never closed", token.Offset)
	case sql.Symbol:
		return g.takeSymbol(i)
	case sql.Comment:
	}
	return i + 1
}

// touches reports whether a token follows the one before it without a space.
func (g *grouper) touches(i int) bool {
	return i > 0 && i < len(g.tokens) && g.tokens[i-1].End() == g.tokens[i].Offset
}

// wordEnd returns the index after the tokens that make one word with the token i, such as metadata$action or 7d_total.
func (g *grouper) wordEnd(i int) int {
	for i++; g.touches(i) && !strings.HasSuffix(g.tokens[i-1].Text, "."); i++ {
		if token := g.tokens[i]; token.Kind != sql.Word && token.Kind != sql.Number && token.Text != "$" {
			break
		}
	}
	return i
}

func (g *grouper) takeWord(i int) int {
	first, next := g.tokens[i], g.wordEnd(i)
	if first.Kind == sql.Number && next == i+2 && isKeyword(strings.ToLower(g.tokens[i+1].Text)) {
		next = i + 1
	}
	end := g.tokens[next-1].End()
	written := g.text[first.Offset:end]
	switch {
	case first.Kind == sql.Number && !isNameWithDigits(written[len(first.Text):]):
		g.done = append(g.done, node{kind: number, written: written, offset: first.Offset, end: end})
	case g.done.last().is(".") || g.done.last().is(":") && g.touches(i) && !g.isInBraces():
		g.addName(identifier, written, first.Offset, end)
	default:
		g.addName(word, written, first.Offset, end)
	}
	return next
}

// isNameWithDigits tells, by what follows the first digits, a name such as 7d_total from a number such as 10L, 0xFF or 1_000.
func isNameWithDigits(rest string) bool {
	return len(rest) > 2 && rest[0] != 'x' && strings.Trim(rest, "0123456789_") != ""
}

func (g *grouper) isInBraces() bool {
	return len(g.open) > 0 && g.done[g.open[len(g.open)-1]].kind == braces
}

func (g *grouper) addName(k kind, written string, offset, end int) {
	n := node{kind: k, written: written, key: strings.ToLower(written), offset: offset, end: end}
	if strings.Contains(n.key, Hole) {
		n.kind = hole
		n.offset += max(0, strings.Index(g.text[offset:end], Hole))
	}
	g.done = append(g.done, n)
}

func (g *grouper) takeSymbol(i int) int {
	token := g.tokens[i]
	if end := g.namePlaceholderEnd(i); end > i {
		g.done = append(g.done, node{kind: hole, offset: token.Offset, end: g.tokens[end-1].End()})
		return end
	}
	if isHashPosition(g.tokens, i) {
		end := g.tokens[i+1].End()
		g.done = append(g.done, node{kind: parameter, isPosition: true, written: g.text[token.Offset:end], offset: token.Offset, end: end})
		return i + 2
	}
	if end := g.parameterEnd(i); end > i {
		n := node{kind: parameter, written: g.text[token.Offset:g.tokens[end-1].End()], offset: token.Offset, end: g.tokens[end-1].End()}
		g.done, g.hasNumbered = append(g.done, n), g.hasNumbered || n.isNumbered()
		return end
	}
	if end := g.typeArgumentsEnd(i); end > i {
		// What is left of array<int64> is a word that the resolver knows for a type.
		g.done.last().key = genericType
		return end
	}
	switch token.Text {
	case "(", "[", "{":
		g.openBracket(token)
	case ")", "]", "}":
		g.closeBracket(token)
	default:
		if (token.Text == "-" || token.Text == "|") && g.touches(i+1) && g.tokens[i+1].Text == ">" {
			i++
			token.Text += ">"
		}
		g.addSymbol(token)
	}
	return i + 1
}

func (g *grouper) addSymbol(token sql.Token) {
	g.done = append(g.done, node{kind: symbol, written: token.Text, key: token.Text, offset: token.Offset, end: token.End()})
}

// parameterEnd returns the index after a parameter such as ?, $1, @day, %s or %(day)s, or i if none starts there.
func (g *grouper) parameterEnd(i int) int {
	next := tokenAt(g.tokens, i+1)
	isOperand := !g.done.last().endsOperand() || len(g.open) > 0 && g.open[len(g.open)-1] == len(g.done)-1
	switch text := g.tokens[i].Text; {
	case text == "?" && isOperand:
		return i + 1
	case !g.touches(i + 1), strings.Contains(next.Text, Hole):
	case text == "@" && g.touches(i) && g.tokens[i-1].Is("<"):
		// This is PostgreSQL's operator <@.
	case (text == "$" || text == "@") && (next.Kind == sql.Word || next.Kind == sql.Number):
		return g.wordEnd(i + 1)
	case text == "%" && next.Is("s") && isOperand:
		return i + 2
	case text == "%" && next.Is("(") && tokenAt(g.tokens, i+3).Is(")") && g.touches(i+4) && g.tokens[i+4].Is("s"):
		return i + 5
	}
	return i
}

// genericType is the key of a type that had arguments in angle brackets. No word can have it.
const genericType = "<type>"

// typeArgumentsEnd returns the index after the <…> of a type such as struct<a int, b string>, or i if none starts there.
func (g *grouper) typeArgumentsEnd(i int) int {
	if g.tokens[i].Text != "<" || i < g.noTypeBefore || !g.done.last().in(genericTypes) {
		return i
	}
	depth, end := 0, i
	for ; end < len(g.tokens) && canBeInType(g.tokens[end]); end++ {
		switch g.tokens[end].Text {
		case "<":
			depth++
		case ">":
			if depth--; depth == 0 {
				return end + 1
			}
		}
	}
	g.noTypeBefore = end
	return i
}

var typeSymbols = words("< > , : ( )")

func canBeInType(token sql.Token) bool {
	if token.Kind == sql.Symbol {
		return typeSymbols[token.Text]
	}
	key := strings.ToLower(token.Text)
	return !infixWords[key] && key != "where" || key == "not" || key == "to"
}

var bracketKinds = map[string]kind{"(": parens, ")": parens, "[": brackets, "]": brackets, "{": braces, "}": braces}

func (g *grouper) openBracket(token sql.Token) {
	if len(g.open) == maxDepth {
		g.fail("the brackets are nested too deeply", token.Offset)
		g.tooDeep++
		g.addSymbol(token)
		return
	}
	g.open = append(g.open, len(g.done))
	g.done = append(g.done, node{kind: bracketKinds[token.Text], offset: token.Offset})
}

func (g *grouper) closeBracket(token sql.Token) {
	switch {
	case g.tooDeep > 0:
		g.tooDeep--
		g.addSymbol(token)
	case len(g.open) == 0 || g.done[g.open[len(g.open)-1]].kind != bracketKinds[token.Text]:
		g.fail("a bracket is closed that is not open", token.Offset)
	default:
		g.close(token.End())
	}
}

func (g *grouper) close(end int) {
	at := g.open[len(g.open)-1]
	g.open = g.open[:len(g.open)-1]
	closed := &g.done[at]
	closed.inner, closed.end = slices.Clone(g.done[at+1:]), end
	g.done = g.done[:at+1]
	if closed.kind != braces {
		return
	}
	// ${name}, {name} and {{ name }} are left for some other program to fill in.
	only := closed.inner.at(0)
	switch {
	case g.done.at(at - 1).is("$"):
		g.done = append(g.done[:at-1], node{kind: hole, offset: g.done[at-1].offset, end: end})
	case len(closed.inner) <= 1 && (only.isName() || only.kind == hole || only.kind == braces), only.is("%"):
		*closed = node{kind: hole, offset: closed.offset, end: end}
	}
}

// content returns the text between the quotes of a string, and the offset at which it starts. Escapes stay as they are.
func (n *node) content() (string, int) {
	quote := 1
	switch {
	case strings.HasPrefix(n.written, "$"):
		quote = 2 + strings.Index(n.written[1:], "$")
	case len(n.written) >= 6 && strings.Count(n.written[:3], n.written[:1]) == 3 && strings.HasSuffix(n.written, n.written[:3]):
		quote = 3
	}
	return n.written[quote : len(n.written)-quote], n.offset + quote
}

// label returns in lower case the name that a node gives, also if it is a string or a number.
func (n *node) label() string {
	if n.kind == stringLiteral {
		text, _ := n.content()
		return strings.ToLower(text)
	}
	return strings.ToLower(n.written)
}

func containsHole(text string) bool { return strings.Contains(text, Hole) }
