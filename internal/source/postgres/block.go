package postgres

// This file reads the structure of PL/pgSQL. The statements and expressions within it stay text until they run.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
)

// A step is a simple statement, a block, a choice or a loop. Its head is all of the first, and what precedes LOOP in the last.
type step struct {
	kind stepKind
	head words
	body []step
	// declarations are those of a block.
	declarations []words
	// branches are those of a choice, or the handlers of a block.
	branches []branch
}

type stepKind int

const (
	simpleStep stepKind = iota
	blockStep
	choiceStep
	loopStep
)

// A branch has no condition after ELSE.
type branch struct {
	condition words
	body      []step
}

type blockParser struct {
	rest  words
	depth int
	fault *fault
}

func parseBlock(text string) (step, *fault) {
	p := blockParser{rest: slices.Collect(code(text))}
	for p.rest.at(0).Is("#") {
		p.rest = p.rest[min(len(p.rest), 3):] // an option of the compiler
	}
	block := p.step()
	if block.kind != blockStep || len(p.rest) > 0 {
		p.fail("the block does not parse: it must be one BEGIN and its END")
	}
	return block, p.fault
}

func (p *blockParser) fail(reason string) {
	if p.fault == nil {
		p.fault = &fault{p.rest.at(0).Offset, reason}
	}
	p.rest = nil
}

func (p *blockParser) accept(words ...string) bool {
	isNext := isOneOf(p.rest.at(0), words...)
	if isNext {
		p.rest = p.rest[1:]
	}
	return isNext
}

// index returns that of the first of some words outside of brackets, or the length of the run.
func (w words) index(wanted ...string) int {
	depth := 0
	for i, t := range w {
		if depth <= 0 && isOneOf(t, wanted...) {
			return i
		}
		depth += nesting(t)
	}
	return len(w)
}

// upTo returns what precedes a word, and passes over both.
func (p *blockParser) upTo(word string) words {
	i := p.rest.index(word)
	if i == len(p.rest) {
		p.fail("the block does not parse: " + contract.Quote(strings.ToUpper(word)) + " is missing")
		return nil
	}
	before := p.rest[:i]
	p.rest = p.rest[i+1:]
	return before
}

func (p *blockParser) steps() (steps []step) {
	if p.depth++; p.depth > maxNesting {
		p.fail(fmt.Sprintf("the block is nested more than %d deep", maxNesting))
	}
	for len(p.rest) > 0 && !isOneOf(p.rest[0], "end", "else", "elsif", "elseif", "when", "exception") {
		steps = append(steps, p.step())
	}
	p.depth--
	return steps
}

func (p *blockParser) step() (s step) {
	if p.rest.at(0).Is("<") && p.rest.at(4).Is(">") {
		p.rest = p.rest[5:] // a <<label>>
	}
	switch first := p.rest.at(0); {
	case isOneOf(first, "declare", "begin"):
		s = p.block()
	case p.accept("if"):
		s = step{kind: choiceStep, branches: []branch{{p.upTo("then"), p.steps()}}}
		s.branches = append(s.branches, p.branches("elsif", "elseif")...)
	case p.accept("case"):
		subject := p.rest[:p.rest.index("when")]
		p.rest = p.rest[len(subject):]
		s = step{kind: choiceStep, head: subject, branches: p.branches("when")}
	case isOneOf(first, "loop", "while", "for", "foreach"):
		s = step{kind: loopStep, head: p.upTo("loop"), body: p.steps()}
	default:
		return step{head: p.upTo(";")}
	}
	if !p.accept("end") {
		p.fail("the block does not parse: " + contract.Quote("END") + " is missing")
	}
	p.accept("if", "case", "loop")
	if len(p.rest) > 0 && !p.rest[0].Is(";") {
		p.rest = p.rest[1:] // the label
	}
	p.accept(";")
	return s
}

func (p *blockParser) block() step {
	s := step{kind: blockStep}
	for len(p.rest) > 0 && !p.accept("begin") {
		if !p.accept("declare") {
			s.declarations = append(s.declarations, p.upTo(";"))
		}
	}
	s.body = p.steps()
	if p.accept("exception") {
		s.branches = p.branches("when")
	}
	return s
}

func (p *blockParser) branches(openers ...string) (branches []branch) {
	for p.accept(openers...) {
		branches = append(branches, branch{p.upTo("then"), p.steps()})
	}
	if p.accept("else") {
		branches = append(branches, branch{body: p.steps()})
	}
	return branches
}
