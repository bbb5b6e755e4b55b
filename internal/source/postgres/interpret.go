package postgres

// This file runs PL/pgSQL. Where a condition cannot be decided it tries each branch for its doubts, and keeps the likeliest.

import (
	"maps"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

const (
	// maxSteps bounds the work of one outermost statement. A step is a row of the catalog, or a byte of code.
	maxSteps          = 2_000_000
	stepsPerStatement = 100
	tooLongReason     = "the code runs for too long to be followed"
)

func (d *database) spend(steps int) bool {
	d.steps += steps
	return d.steps <= maxSteps
}

// variables holds a field of a record under the record's name as its namespace.
type variables map[qualified]value

// An outcome says how control leaves a step.
type outcome int

const (
	goesOn outcome = iota
	continues
	exits
	returns
	fails
)

type interpreter struct {
	*database
	source statement
	result value
	// mayHaveReturned is set once a RETURN has been passed of which it is not known whether it runs.
	mayHaveReturned bool
}

func (d *database) interpret(body statement) value {
	block, f := parseBlock(body.text)
	if f != nil {
		if takingAway.MatchString(body.text) {
			d.note(doubt{Doubt: schema.Doubt{Pos: body.at(f.offset), Reason: f.reason, IsFault: true}}, schema.NamesIn(body.text))
		}
		return unknown
	}
	in := interpreter{database: d, source: body, result: unknown}
	in.runStep(block)
	if d.steps > maxSteps {
		d.doubtForeign(tooLongReason, body.text, hole)
	}
	if in.mayHaveReturned {
		return unknown
	}
	return in.result
}

// text returns the piece of the body that a run of its tokens covers.
func (in *interpreter) text(w words) statement {
	if len(w) == 0 {
		return statement{pos: in.source.pos}
	}
	pos := contract.Position{Path: in.source.pos.Path, Line: in.source.pos.Line + w[0].Line - 1, Column: w[0].Column}
	if w[0].Line == 1 {
		pos.Column += in.source.pos.Column - 1
	}
	return statement{in.source.text[w[0].Offset:w[len(w)-1].End()], pos}
}

func (in *interpreter) selected(w words) result {
	s := in.text(w)
	return in.resultOf(statement{"SELECT " + s.text, s.pos})
}

func (in *interpreter) valueOf(w words) value { return in.selected(w).first() }

func (in *interpreter) runSteps(steps []step) outcome {
	for _, s := range steps {
		if o := in.runStep(s); o != goesOn {
			return o
		}
		if in.raised != "" {
			return fails
		}
	}
	return goesOn
}

func (in *interpreter) runStep(s step) outcome {
	if !in.spend(stepsPerStatement + len(in.text(s.head).text)) {
		return returns
	}
	switch s.kind {
	case blockStep:
		return in.runBlock(s)
	case choiceStep:
		return in.choose(s.head, s.branches)
	case loopStep:
		return in.loop(s)
	}
	return in.runSimple(s.head)
}

func (in *interpreter) runBlock(s step) outcome {
	for _, declaration := range s.declarations {
		v := null
		if i := declaration.index("=", "default"); i < len(declaration) {
			v = in.valueOf(declaration[i+1:])
		} else if declaration.index("alias", "cursor") < len(declaration) {
			v = unknown
		}
		in.variables[qualified{name: nameOf(declaration.at(0))}] = v
	}
	mark, outer := in.mark(), in.handlers
	in.handlers = slices.Concat(outer, s.branches)
	o := in.runSteps(s.body)
	in.handlers = outer
	for _, handler := range s.branches {
		if in.raised != "" && handler.catches(in.raised) {
			in.undoTo(mark)
			in.raised = ""
			return in.runSteps(handler.body)
		}
	}
	for _, handler := range s.branches {
		if in.raised == "" && handler.mayCatchErrorOfRows() {
			in.try(handler.body)
		}
	}
	return o
}

// mayCatchErrorOfRows reports whether a handler is for more than the errors that follow from the catalog.
func (b branch) mayCatchErrorOfRows() bool {
	return slices.ContainsFunc(b.condition, func(t sql.Token) bool {
		return t.Kind == sql.Word && !isOneOf(t, "or", "sqlstate") && sqlStates[condition(nameOf(t))] == ""
	})
}

// try runs steps that may or may not run, for their doubts alone. What they assign is not known afterwards.
func (in *interpreter) try(steps []step) (o outcome, wouldChange bool) {
	mark := in.mark()
	o = in.runUndecided(func() outcome { return in.runSteps(steps) })
	wouldChange = in.mark() > mark
	in.undoTo(mark)
	in.raised = ""
	return o, wouldChange
}

func (in *interpreter) runUndecided(run func() outcome) (o outcome) {
	before := maps.Clone(in.variables)
	in.undecidedIf(true, func() { o = run() })
	for name, v := range in.variables {
		if !v.isSame(before[name]) {
			in.variables[name] = unknown
		}
	}
	in.mayHaveReturned = in.mayHaveReturned || o == returns
	in.isUndecided = in.isUndecided || in.mayHaveReturned
	return o
}

// choose runs IF or CASE.
func (in *interpreter) choose(subject words, branches []branch) outcome {
	for i, b := range branches {
		holds := yes
		if len(subject) > 0 && b.condition != nil {
			test := in.text(b.condition)
			holds = in.resultOf(statement{"SELECT (" + in.text(subject).text + ") IN (" + test.text + ")", test.pos}).first()
		} else if b.condition != nil {
			holds = in.valueOf(b.condition)
		}
		switch {
		case holds.isTrue():
			return in.runSteps(b.body)
		case !holds.isKnown() && !in.aborts(b.body):
			return in.guess(b.body, []step{{kind: choiceStep, head: subject, branches: branches[i+1:]}})
		}
		in.passOver(b.body)
	}
	return goesOn
}

// passOver notes the steps that change a table which no script makes. The catalog cannot have decided the guard around those.
func (in *interpreter) passOver(steps []step) {
	for _, s := range steps {
		if text := in.text(s.head); isOneOf(s.head.at(0), "alter", "drop") && s.head.at(1).Is("table") {
			for _, name := range threatenedBy(text.text) {
				in.lacksOptional(name, text.pos)
			}
		}
		in.passOver(s.body)
		for _, b := range s.branches {
			in.passOver(b.body)
		}
	}
}

// aborts reports whether steps end the whole migration with an error. Since that is taken to have run, they do not.
func (in *interpreter) aborts(steps []step) bool {
	return len(in.handlers) == 0 && slices.ContainsFunc(steps, func(s step) bool { return s.kind == simpleStep && isError(s.head) })
}

func isError(w words) bool {
	return w.at(0).Is("raise") && !isOneOf(w.at(1), "debug", "log", "info", "notice", "warning")
}

// guess runs one of two alternatives. The first is the likelier, unless it changes nothing or leaves early.
func (in *interpreter) guess(first, second []step) outcome {
	if others := second[0].branches; len(others) == 1 && others[0].condition == nil && in.aborts(others[0].body) {
		return in.runSteps(first)
	}
	start := in.mark()
	other, wouldChange := in.try(second)
	o := in.runUndecided(func() outcome { return in.runSteps(first) })
	if o == fails {
		in.undoTo(start)
		in.raised = ""
	}
	if in.mark() == start && wouldChange {
		other = in.runUndecided(func() outcome { return in.runSteps(second) })
	}
	if o == other {
		return o
	}
	// Whether the rest runs is not known. The function's end restores this.
	in.isUndecided = true
	return goesOn
}

// assign gives a row of a result to a list of variables, or to one record.
func (in *interpreter) assign(targets words, r result, index int) {
	for i, target := range targets.without("strict").items() {
		name := nameOf(target.at(0))
		if name == "" {
			continue
		}
		maps.DeleteFunc(in.variables, func(field qualified, _ value) bool { return field.namespace == name })
		in.variables[qualified{name: name}] = r.at(index, i)
		for j, label := range r.labels {
			in.variables[qualified{name, label}] = r.at(index, j)
		}
	}
}

func (in *interpreter) runSimple(w words) outcome {
	switch first := w.at(0); {
	case isError(w):
		in.raise(raisedException)
		return fails
	case first.Is("return") && isOneOf(w.at(1), "next", "query"):
		in.resultOf(in.text(w[2:]))
	case first.Is("return"):
		in.result = in.valueOf(w[1:])
		return returns
	case isOneOf(first, "exit", "continue"):
		return in.leave(w)
	case first.Is("execute"):
		in.execute(w)
	case first.Is("perform"):
		in.setFound(in.selected(w[1:]))
	case w.at(1).Is("="), w.at(1).Is(":") && w.at(2).Is("="):
		in.assign(w[:1], in.selected(w[w.index("=")+1:]), 0)
	case isOneOf(w.at(1), ".", "["):
		in.assign(w[:1], result{}, 0)
	case isOneOf(first, "get", "fetch"):
		for _, t := range w {
			in.assign(words{t}, result{}, 0)
		}
	case !isOneOf(first, "raise", "null", "assert", "open", "close", "move"):
		in.runSQL(w)
	}
	return goesOn
}

// leave runs EXIT or CONTINUE. One with a label may leave any loop or block, so the rest is not known to run.
func (in *interpreter) leave(w words) outcome {
	holds, when := yes, w.index("when")
	if when < len(w) {
		holds = in.valueOf(w[when+1:])
	}
	switch {
	case !holds.isKnown(), holds.isTrue() && when > 1:
		in.isUndecided = true
	case holds.isTrue() && w[0].Is("exit"):
		return exits
	case holds.isTrue():
		return continues
	}
	return goesOn
}

// cutInto returns a statement's INTO clause, and what precedes and follows it.
func cutInto(w words) (before, targets, after words) {
	start := 0
	for start < len(w) && (start == 0 || isOneOf(w[start-1], "insert", "merge")) {
		start += 1 + w[start+1:].index("into")
	}
	if start >= len(w) {
		return w, nil, nil
	}
	rest := w[start+1:].without("strict")
	end := 1
	for isOneOf(rest.at(end), ",", ".") {
		end += 2
	}
	end = min(end, len(rest))
	return w[:start], rest[:end], rest[end:]
}

func (in *interpreter) runSQL(w words) {
	if !isOneOf(w.at(0), "select", "with", "insert", "update", "delete", "merge") {
		in.run(in.text(w))
		return
	}
	before, targets, after := cutInto(w)
	s := in.text(before)
	r := in.resultOf(statement{s.text + " " + in.text(after).text, s.pos})
	in.assign(targets, r, 0)
	in.setFound(r)
}

func (in *interpreter) setFound(r result) { in.variables[qualified{name: "found"}] = r.exists() }

// execute runs EXECUTE. What is not known of its string is a hole.
func (in *interpreter) execute(w words) result {
	command := in.valueOf(w[1:w.index("into", "using")])
	var r result
	if !command.isNull {
		r = in.runAll(statement{command.text, in.text(w).pos})
	}
	_, targets, _ := cutInto(w)
	in.assign(targets, r, 0)
	return r
}
