package mysql

// This file keeps procedures, and calls them.

import (
	"maps"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/sql"
)

type procedure struct {
	// parameters are as declared, such as OUT total INT.
	parameters []phrase.Phrase
	body       phrase.Phrase
}

// A frame is the state of the innermost routine or prepared statement.
type frame struct {
	// depth is zero for the statements of the script itself.
	depth int
	// isUncertain is set where the server may not get to the running statement.
	isUncertain bool
	// ignoresErrors is set once the routine has a handler that goes on after an error.
	ignoresErrors bool
	// leaving is the label of the block that LEAVE is ending. mayHaveLeft has those of each LEAVE that is not certain to run.
	leaving     string
	mayHaveLeft []string
}

const maxCallDepth = 32

// enter runs something in a frame of its own.
func (d *database) enter(run func()) {
	if d.frame.depth == maxCallDepth || d.budget < 0 {
		d.doubtEndless()
		return
	}
	outer := d.frame
	d.frame = frame{depth: outer.depth + 1, isUncertain: outer.isUncertain, ignoresErrors: outer.ignoresErrors}
	run()
	d.budget -= len(d.variables)
	maps.DeleteFunc(d.variables, func(v variable, _ value) bool { return v.depth > outer.depth })
	d.frame = outer
}

func (d *database) createProcedure(p phrase.Phrase) {
	ifNotExists := p.Take("if not exists")
	_, name := p.TakeName()
	parameters, _ := p.TakeGroup()
	for p.Take("comment", "language sql", "not deterministic", "deterministic", "contains sql", "no sql", "reads sql data",
		"modifies sql data", "sql security definer", "sql security invoker") {
		if p.At(0).Kind == sql.String {
			p = p[1:]
		}
	}
	if name = strings.ToLower(name); !ifNotExists || d.procedures[name] == nil {
		d.procedures[name] = &procedure{parameters.Split(","), p}
	}
}

func (d *database) call(whole, p phrase.Phrase) {
	database, name := p.TakeName()
	list, _ := p.TakeGroup()
	arguments, called := list.Split(","), d.procedures[strings.ToLower(name)]
	if called == nil || len(arguments) != len(called.parameters) {
		if database != "mysql" && database != "sys" {
			d.doubt(whole, risk{isAny: true}, "no earlier statement makes the procedure "+contract.Quote(name))
		}
		return
	}
	values := make([]value, len(arguments))
	for i, argument := range arguments {
		values[i] = d.evaluatePhrase(argument)
	}
	names := make([]string, len(arguments))
	d.enter(func() {
		for i, parameter := range called.parameters {
			parameter.Take("in", "out", "inout")
			names[i] = phrase.Unquote(parameter.At(0))
			d.variables[d.variableNamed(names[i])] = values[i]
		}
		d.runBody(called.body)
		for i, name := range names {
			values[i] = d.variable(name)
		}
	})
	for i, parameter := range called.parameters {
		if parameter.Starts("out", "inout") {
			d.assign(arguments[i], values[i])
		}
	}
}
