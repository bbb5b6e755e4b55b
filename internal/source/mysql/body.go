package mysql

// This file reads the body of a routine into steps, and runs them.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/phrase"
)

// A step runs one statement of a body, with all that it holds.
type step func()

func (d *database) runBody(body phrase.Phrase) {
	d.budget -= len(body)
	r := bodyReader{database: d, rest: body}
	run := r.step()
	if r.err != nil {
		d.doubtSwallowed(body, r.err)
		return
	}
	run()
}

type bodyReader struct {
	*database
	rest phrase.Phrase
	// nesting counts the open blocks, and conditions all of ELSEIF and WHEN.
	nesting, conditions int
	// err is the first fault. It ends the reading.
	err error
}

func (r *bodyReader) fail(err error) {
	if r.err == nil {
		r.err, r.rest = err, nil
	}
}

// upTo takes the tokens before a word, and that word.
func (r *bodyReader) upTo(word string) phrase.Phrase {
	before, after, _ := r.rest.Cut(word)
	r.rest = after
	return before
}

// end takes the END of a block, with its label.
func (r *bodyReader) end() {
	if !r.rest.Take("end") {
		r.fail(errNear(r.rest))
	}
	r.upTo(";")
}

// steps reads up to the word that ends a list of statements.
func (r *bodyReader) steps() step {
	var steps []step
	for len(r.rest) > 0 && !r.rest.Starts("end", "else", "elseif", "when", "until") {
		steps = append(steps, r.step())
	}
	return func() {
		for _, run := range steps {
			if r.frame.leaving == "" {
				run()
			}
		}
	}
}

func (r *bodyReader) step() step {
	if r.nesting++; r.nesting > phrase.MaxDepth {
		r.fail(&syntaxError{r.rest, fmt.Sprintf("the statement is nested more than %d deep", phrase.MaxDepth)})
	}
	defer func() { r.nesting-- }()
	switch {
	case r.rest.At(1).Is(":"):
		return r.labelled()
	case r.rest.Take("begin not atomic", "begin"):
		defer r.end()
		return r.steps()
	case r.rest.Take("if"):
		defer r.end()
		return r.branches(nil, "elseif")
	case r.rest.Take("case"):
		defer r.end()
		return r.branches(r.upTo("when"), "when")
	case r.rest.Starts("while", "loop", "repeat"):
		defer r.end()
		return r.loop()
	case r.rest.Starts("declare") && r.rest.At(2).Is("handler"):
		return r.handler()
	}
	p := r.upTo(";")
	return func() { r.runInBody(p) }
}

func (r *bodyReader) labelled() step {
	label := strings.ToLower(phrase.Unquote(r.rest[0]))
	r.rest = r.rest[2:]
	run := r.step()
	return func() {
		outer := r.frame
		run()
		if r.frame.leaving == label {
			r.frame.leaving = ""
		}
		// Once no LEAVE of an outer block may have run, what follows is as certain as this block was.
		r.frame.mayHaveLeft = slices.DeleteFunc(slices.Clone(r.frame.mayHaveLeft), func(left string) bool { return left == label })
		r.frame.isUncertain = outer.isUncertain || len(r.frame.mayHaveLeft) > 0
	}
}

// branches reads IF or CASE from its first condition on. With a subject, each condition is a value to compare that with.
func (r *bodyReader) branches(subject phrase.Phrase, next string) step {
	condition, then, otherwise := r.upTo("then"), r.steps(), step(func() {})
	if r.rest.Take(next) {
		// A chain of conditions is read and run by recursion, so it has a bound, if a wider one.
		if r.conditions++; r.conditions > maxConditions {
			r.fail(&syntaxError{r.rest, fmt.Sprintf("the routine has more than %d conditions", maxConditions)})
		}
		otherwise = r.branches(subject, next)
	} else if r.rest.Take("else") {
		otherwise = r.steps()
	}
	return func() {
		v := r.evaluatePhrase(condition)
		if len(subject) > 0 {
			v = equal(r.evaluatePhrase(subject), v)
		}
		switch mayHold, mayFail := v.truth(); {
		case mayHold && mayFail:
			r.either(then, otherwise)
		case mayHold:
			then()
		default:
			otherwise()
		}
	}
}

const maxConditions = 1000

// loop reads a loop, whose rounds are not counted. A second round shows what becomes of the variables that the first has set.
func (r *bodyReader) loop() step {
	if !r.rest.Take("loop", "repeat") {
		r.upTo("do")
	}
	round := r.steps()
	if r.rest.Take("until") {
		r.rest = r.rest.From(max(r.rest.Index("end"), 0))
	}
	return func() {
		r.maybe(round)
		r.maybe(round)
	}
}

// maybe runs a step that the server may run or not, unless the budget is used up.
func (r *bodyReader) maybe(run step) {
	if r.budget < 0 {
		r.doubtEndless()
		return
	}
	r.either(run, func() {})
}

// handler reads DECLARE … HANDLER FOR conditions, and the statement that may run upon them.
func (r *bodyReader) handler() step {
	r.upTo("for")
	catchesErrors := false
	for hasMore := true; hasMore; hasMore = r.rest.Take(",") {
		if !r.rest.Take("not found") {
			catchesErrors = true
			r.rest.Take("sqlstate value", "sqlstate")
			r.rest = r.rest.From(1)
		}
	}
	run := r.step()
	return func() {
		r.frame.ignoresErrors = r.frame.ignoresErrors || catchesErrors
		r.maybe(run)
	}
}

// runInBody runs a statement that holds no others, among which are some that only a routine may have.
func (d *database) runInBody(p phrase.Phrase) {
	d.budget -= len(p)
	switch {
	case p.Take("declare"):
		initial := null
		if _, expression, hasDefault := p.Cut("default"); hasDefault {
			initial = d.evaluatePhrase(expression)
		}
		for _, name := range p.Split(",") {
			d.variables[d.variableNamed(phrase.Unquote(name.At(0)))] = initial
		}
	case p.Take("leave", "iterate"):
		if label := strings.ToLower(phrase.Unquote(p.At(0))); d.frame.isUncertain {
			d.frame.mayHaveLeft = append(d.frame.mayHaveLeft, label)
		} else {
			d.frame.leaving = label
		}
	default:
		d.run(p)
	}
}
