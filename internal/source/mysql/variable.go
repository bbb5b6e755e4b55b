package mysql

// This file keeps variables, and runs the statements that are prepared from them.

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/phrase"
)

// A variable is one of the session, whose name starts with @, a prepared statement, or a local one of the routine at some depth.
type variable struct {
	name  string
	depth int
}

const preparedPrefix = "@ "

func (d *database) variableNamed(name string) variable {
	if strings.HasPrefix(name, "@") {
		return variable{name: strings.ToLower(name)}
	}
	return variable{strings.ToLower(name), d.frame.depth}
}

// variable returns a variable's value. One that no script has set may have been set by the tool.
func (d *database) variable(name string) value {
	if v, isSet := d.variables[d.variableNamed(name)]; isSet {
		return v
	}
	return unknown
}

// assign sets the variable whose name a phrase starts with. It passes over a setting of the server.
func (d *database) assign(target phrase.Phrase, v value) {
	name := phrase.Unquote(target.At(0))
	if target.Starts("@") {
		name += phrase.Unquote(target.At(1))
	}
	key := d.variableNamed(name)
	if _, isDeclared := d.variables[key]; isDeclared || target.Starts("@") && name != "@@" {
		d.variables[key] = v
	}
}

// set runs SET. A routine's variable is set at once, and one of the session only after all values are worked out.
func (d *database) set(p phrase.Phrase) {
	var pending []func()
	for _, assignment := range p.Split(",") {
		target, expression, _ := assignment.Cut("=")
		if v := d.evaluatePhrase(expression); target.Starts("@") {
			pending = append(pending, func() { d.assign(target, v) })
		} else {
			d.assign(target, v)
		}
	}
	for _, assign := range pending {
		assign()
	}
}

// selectInto sets the variables of SELECT … INTO, FETCH … INTO and SELECT @a := ….
func (d *database) selectInto(p phrase.Phrase) {
	for i := range p {
		if p[i].Is("@") && p.From(i+2).Starts(": =") {
			d.assign(p[i:], unknown)
		}
	}
	head, rest, isFound := p.Cut("into")
	if !isFound {
		return
	}
	end := rest.Index("from", "where", "limit", "for")
	if end < 0 {
		end = len(rest)
	}
	targets := rest[:end].Split(",")
	// What does not parse, such as FETCH, gives unknown values.
	query, _ := d.parse("", slices.Concat(head, rest[end:]))
	for i, v := range (evaluator{database: d}).firstRow(query, len(targets)) {
		// A query without rows leaves its variables as they are.
		if old := d.evaluatePhrase(targets[i]); slices.Contains(v, null[0]) && !slices.Equal(old, unknown) {
			v = v.isNull().choose(old, v)
		}
		d.assign(targets[i], v)
	}
}

// either runs each of some alternatives, of which it is not known which one the server takes. Afterwards a variable may have any value
// that one of them has left.
func (d *database) either(alternatives ...func()) {
	before, wasUncertain := d.variables, d.frame.isUncertain
	merged := map[variable]value{}
	for _, run := range alternatives {
		d.budget -= len(before)
		d.variables, d.frame.isUncertain = maps.Clone(before), true
		run()
		for key, v := range d.variables {
			merged[key] = merged[key].or(v)
		}
	}
	d.variables, d.frame.isUncertain = merged, wasUncertain || len(d.frame.mayHaveLeft) > 0
}

func (d *database) prepare(p phrase.Phrase) {
	d.variables[d.variableNamed(preparedPrefix+phrase.Unquote(p.At(0)))] = d.evaluatePhrase(p.From(2))
}

func (d *database) execute(whole, p phrase.Phrase) {
	texts := d.variable(preparedPrefix + phrase.Unquote(p.At(0)))
	if p.Take("immediate") {
		expression, _, _ := p.Cut("using")
		texts = d.evaluatePhrase(expression)
	}
	var alternatives []func()
	for _, text := range texts {
		// To prepare null is an error, after which nothing runs.
		if !text.isNull {
			alternatives = append(alternatives, func() { d.enter(func() { d.runText(whole, text.text) }) })
		}
	}
	if len(alternatives) == 1 && len(texts) == 1 {
		alternatives[0]()
	} else if len(alternatives) > 0 {
		d.either(alternatives...)
	}
}

func (d *database) runText(execute phrase.Phrase, text string) {
	for p := range statements(text) {
		d.budget -= len(p)
		if r := d.riskOf(p); r.exists() && strings.Contains(text, unknownText) {
			d.doubt(slices.Concat(execute, p), r, "the statement is put together when it runs")
		} else if !strings.Contains(text, unknownText) {
			d.run(p)
		}
	}
}
