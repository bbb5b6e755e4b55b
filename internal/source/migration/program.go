package migration

// This file walks a migration in code. It passes over the down part, and looks at the calls and the strings of the rest.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

type program struct {
	path   string
	tokens []token
	// constants has the strings that names are set to. A name that is set to anything else, or twice, has computed.
	constants map[string]string
	// table is the one that the latest block is about, as in change_table :orders. isNewTable is set if the block creates it.
	table      []string
	isNewTable bool
	// depth counts the open brackets. blockDepth is that around the call which holds the block, or noBlock.
	depth, blockDepth int
	doubts            []schema.Doubt
}

func doubtsOfProgram(name, text string) []schema.Doubt {
	p := &program{path: name, tokens: tokensOf(name, text), constants: map[string]string{}, blockDepth: noBlock}
	p.tokens = p.upPart()
	p.noteConstants()
	for i := 0; i < len(p.tokens); i++ {
		switch p.tokens[i].kind {
		case wordToken:
			p.visitCall(i)
		case textToken:
			i = p.visitString(i)
		case symbolToken:
			p.visitSymbol(p.tokens[i])
		}
	}
	return p.doubts
}

const noBlock = -1

// visitSymbol forgets the table at the end of its block. A function that stands after that may be handed to any other.
func (p *program) visitSymbol(t token) {
	if p.depth += t.nesting(); t.is(")") && p.depth == p.blockDepth {
		p.table, p.isNewTable, p.blockDepth = nil, false, noBlock
	}
}

// at returns an empty symbol beyond the ends of the program.
func (p *program) at(i int) token {
	if i < 0 || i >= len(p.tokens) {
		return token{startsLine: true}
	}
	return p.tokens[i]
}

func (p *program) position(i int) contract.Position {
	return contract.Position{Path: p.path, Line: p.tokens[i].line, Column: 1}
}

var downName = regexp.MustCompile(`^(?:[dD]own(?:grade)?|[rR]ollback|[uU]ndo|safeDown|[rR]everse|[bB]ackwards?)(?:$|[A-Z\d_])`)

// upPart returns the tokens without those that take the migration back.
func (p *program) upPart() []token {
	// Where the brackets do not match, nothing says where a down part ends.
	depth := 0
	for _, t := range p.tokens {
		depth += t.nesting()
	}
	if depth != 0 {
		return p.tokens
	}
	var up []token
	for i := 0; i < len(p.tokens); i++ {
		up = append(up, p.tokens[i])
		if p.startsDownPart(i) {
			i = p.endOfDefinition(i) - 1
		} else if kept, skipped := p.pairOfSQL(i); skipped > 0 {
			up = append(up, p.tokens[i+1:i+kept]...)
			i += kept + skipped - 1
		}
	}
	return up
}

// pairOfSQL measures a call of Django's RunSQL or Ecto's execute whose second argument undoes the first: the tokens before that argument,
// and those of it.
func (p *program) pairOfSQL(i int) (kept, skipped int) {
	if !p.at(i).is("RunSQL") && (!p.at(i).is("execute") || !strings.HasSuffix(p.path, ".exs")) {
		return 0, 0
	}
	c, _ := p.callAt(i)
	isNamed := func(argument []token) bool { return len(argument) > 1 && argument[1].is("=") }
	if len(c.arguments) < 2 || slices.ContainsFunc(c.arguments[:2], isNamed) {
		return 0, 0
	}
	kept = 1 + len(c.arguments[0]) + 1
	if p.at(i + 1).is("(") {
		kept++
	}
	if !p.at(i + kept - 1).is(",") {
		return 0, 0
	}
	return kept, len(c.arguments[1])
}

// startsDownPart tells the definition of down from a call such as tx.Rollback().
func (p *program) startsDownPart(i int) bool {
	name, before, after := p.at(i), p.at(i-1), p.at(i+1)
	if name.kind != wordToken || !downName.MatchString(name.text) {
		return false
	}
	return !name.startsLine && before.is("def", "func", "function", "fun", "void", "async", ")") || after.is("=", ":", "do") ||
		before.is(".") && (after.is("{") || p.at(i-2).is("self")) || name.startsLine && name.text == "down" && after.is("(")
}

// endOfDefinition returns the index after what a name is defined as. It goes by indentation, which all the languages share.
func (p *program) endOfDefinition(start int) int {
	isValue, depth := p.at(start+1).is("=", ":"), 0
	for i := start + 1; i < len(p.tokens); i++ {
		t := p.tokens[i]
		isOutdented := t.startsLine && t.indent <= p.tokens[start].indent && !t.is("{")
		if depth == 0 && (isOutdented || t.nesting() < 0 || isValue && t.is(",", ";") || t.is("up")) {
			return i
		}
		depth += t.nesting()
	}
	return len(p.tokens)
}

func (p *program) noteConstants() {
	for i, t := range p.tokens {
		if t.kind != wordToken || !p.at(i+1).is("=") || p.at(i-1).is("(", ",") {
			continue
		}
		value, after := p.at(i+2), p.at(i+3)
		_, isSetAlready := p.constants[t.text]
		p.constants[t.text] = computed
		if !isSetAlready && value.kind == textToken && (after.startsLine || after.is(";")) {
			p.constants[t.text] = value.text
		}
	}
}

// proseCalls are the functions whose strings are for people.
var proseCalls = regexp.MustCompile(`(?i)^(errorf?|wrapf?|new|print(f|ln)?|puts|say|log|info|warn|debug|fatalf?|\w*(error|exception))$`)

// visitString looks at a string together with all that is joined to it, and returns the index of the last token of that.
func (p *program) visitString(start int) int {
	text, end := p.joinedString(start)
	isDocstring := strings.HasSuffix(p.path, ".py") && p.at(start).startsLine && (start == 0 || p.at(start-1).is(":"))
	isProse := p.at(start-1).is("(") && proseCalls.MatchString(p.at(start-2).text) || p.at(start-1).is("puts", "say", "raise")
	if !isDocstring && !isProse && strings.ContainsAny(text, " \n") {
		p.doubts = append(p.doubts, doubtsOfSQL(p.withConstants(text), p.position(start))...)
	}
	return end
}

func (p *program) joinedString(start int) (_ string, end int) {
	var text strings.Builder
	text.WriteString(p.tokens[start].text)
	joint := "+"
	if strings.HasSuffix(p.path, ".php") {
		joint = "."
	}
	for end = start; ; end++ {
		switch next := p.at(end + 1); {
		case next.kind == textToken && (strings.HasSuffix(p.path, ".py") || p.at(end).is(joint, `\`)):
			text.WriteString(next.text)
		case next.is(joint, `\`):
		case p.at(end).is(joint) && (next.kind == wordToken || next.is("$")):
			for p.at(end+1).is("$") || p.at(end+2).is(".") && joint != "." && p.at(end+1).kind == wordToken || p.at(end+1).is(".") {
				end++
			}
			text.WriteString("{" + p.at(end+1).text + "}")
		default:
			return text.String(), min(end, len(p.tokens)-1)
		}
	}
}

// withConstants fills in those parts of a string that name a constant.
func (p *program) withConstants(text string) string {
	const maxNameBytes = 200
	return interpolation.ReplaceAllStringFunc(text, func(part string) string {
		if value, isKnown := p.constants[strings.Trim(part, "#${}")]; isKnown && len(value) <= maxNameBytes {
			return value
		}
		return part
	})
}

// A call is a function's name with its arguments, whether or not those stand in parentheses.
type call struct {
	// name is in lower case and without underscores, so that drop_column and DropColumn are one.
	name string
	// receiver is the token before the dot. It is empty where there is no dot.
	receiver  string
	arguments [][]token
}

// maxCallTokens bounds what is read of a call, whose arguments can hold a whole program.
const maxCallTokens = 200

func (p *program) callAt(i int) (_ call, isCall bool) {
	c := call{name: foldName(p.tokens[i].text)}
	if p.at(i - 1).is(".") {
		c.receiver = p.at(i - 2).text
	}
	start := i + 1
	if p.at(start).is("<") {
		start += 1 + slices.IndexFunc(p.tokens[start:min(len(p.tokens), start+10)], func(t token) bool { return t.is(">") })
	}
	first := p.at(start)
	hasParentheses := first.is("(")
	isBare := !first.startsLine && first.kind != symbolToken && (strings.HasSuffix(p.path, ".rb") || strings.HasSuffix(p.path, ".exs"))
	if !hasParentheses && !isBare || p.at(i-1).is("def", "func", "function", "fun", "void") {
		return c, false
	}
	if hasParentheses {
		start++
	}
	c.arguments = p.argumentsAt(start, hasParentheses)
	return c, true
}

func (p *program) argumentsAt(start int, hasParentheses bool) [][]token {
	var arguments [][]token
	depth, end := 0, start
	for limit := min(len(p.tokens), start+maxCallTokens); end < limit; end++ {
		t := p.tokens[end]
		endsBareCall := !hasParentheses && (t.startsLine && !p.at(end-1).is(",") || t.is("do", "if", "unless"))
		if depth == 0 && (t.nesting() < 0 || endsBareCall) {
			break
		}
		if depth += t.nesting(); depth == 0 && t.is(",") {
			arguments, start = append(arguments, p.tokens[start:end]), end+1
		}
	}
	if start < end {
		arguments = append(arguments, p.tokens[start:end])
	}
	return arguments
}

func foldName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// named returns the value of the first of some keyword arguments that the call has.
func (c call) named(keys ...string) []token {
	for _, key := range keys {
		for _, argument := range c.arguments {
			if len(argument) > 2 && argument[0].is(key) && argument[1].is("=", ":") {
				return argument[2:]
			}
		}
	}
	return nil
}

func (c call) String() string {
	words := []string{c.name}
	for _, t := range slices.Concat(c.arguments...) {
		words = append(words, t.text)
	}
	return strings.Join(words, " ")
}
