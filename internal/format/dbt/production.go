package dbt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/yamlcontract"
	"github.com/countersign/countersign/internal/sql/jinja"
	"github.com/countersign/countersign/internal/value/jsonvalue"
)

// inProduction returns a test's setting with the value that its Jinja gives where consumers read the model. If the files do not tell
// that value, the Jinja stays, with the project's variables spelled out.
func (p *project) inProduction(e document.Entry) document.Entry {
	if !holdsTemplate(e.Value) {
		return e
	}
	if !yamlcontract.IsScalar(e.Value) {
		e.Value = p.partsInProduction(e.Value)
		return e
	}
	text := e.Value.Text()
	pos := e.Value.Pos
	value, isKnown := p.render(text)
	// A test that a variable switches off is there for the runs that set the variable.
	if !isKnown || e.Key == "enabled" && strings.EqualFold(value, "false") && variableUse.MatchString(text) {
		e.Value = document.NewEntry(e.Key, p.spellTemplate(text), pos).Value
		return e
	}
	e.Value = document.NewEntry(e.Key, value, pos).Value
	if nativeValue.MatchString(value) {
		if literal := parseLiteral(value, pos); literal != nil {
			e.Value = literal
		}
	}
	return e
}

// partsInProduction is inProduction for each item of a list or each value of a map.
func (p *project) partsInProduction(n *document.Node) *document.Node {
	if n.Kind() == document.Map {
		entries := slices.Clone(n.Entries())
		for i, e := range entries {
			entries[i] = p.inProduction(e)
		}
		return document.MapOf(n.Pos, entries)
	}
	items := slices.Clone(n.Items())
	for i, item := range items {
		items[i] = p.inProduction(document.Entry{Value: item}).Value
	}
	return document.ListOf(n.Pos, items)
}

func holdsTemplate(n *document.Node) bool {
	if n.Kind() == document.List {
		return slices.ContainsFunc(n.Items(), holdsTemplate)
	}
	return isTemplate(n.Text()) || slices.ContainsFunc(n.Entries(), func(e document.Entry) bool { return holdsTemplate(e.Value) })
}

// nativeValue matches the output that dbt takes for a number, a flag or a list.
var nativeValue = regexp.MustCompile(`^(?:-?\d+(?:\.\d+)?|True|False|\[.*\])$`)

// render returns the output of a template, and whether that is one known text for all targets that consumers may read.
func (p *project) render(text string) (string, bool) {
	template, fault := jinja.Parse(text)
	if fault != nil {
		return "", false
	}
	outcomes, isExhaustive := p.outcomesOf(template, p.global)
	var outputs []string
	for _, o := range outcomes {
		outputs = append(outputs, strings.TrimSpace(o.pass.Text))
	}
	if outputs = slices.Compact(outputs); !isExhaustive || len(outputs) != 1 {
		return "", false
	}
	return outputs[0], jinja.IsKnown(outputs[0])
}

// global returns the value of a name in the Jinja of YAML.
func (p *project) global(name string) jinja.Value {
	if name == "var" {
		return jinja.Func(p.callVariable)
	}
	return jinja.Because(name)
}

// callVariable is var(). A default is no known value, since a variable that the project does not state is meant for the command line.
func (p *project) callVariable(c *jinja.Call) jinja.Value {
	name := c.Text(c.Argument(0, "name", ""))
	if stated := p.variable(name); stated != nil {
		return VariableValue(c, stated)
	}
	return jinja.Because("the variable " + name)
}

var (
	variableCall = regexp.MustCompile(`\bvar\(\s*['"](\w+)['"]\s*\)`)
	// environmentCall captures the name of an environment variable. To be off unless it is set says as much as to have no default.
	environmentCall     = regexp.MustCompile(`\benv_var\(\s*['"](\w+)['"]\s*(?:,\s*['"][Ff]alse['"]\s*)?\)`)
	environmentVariable = regexp.MustCompile(`^\{\{\s*(env_var\([^()]*\))\s*\}\}$`)
)

// spellTemplate returns a template as text that changes with the variables in it. One that only passes on an environment variable is
// spelled as that.
func (p *project) spellTemplate(text string) string {
	text = variableCall.ReplaceAllStringFunc(text, func(call string) string {
		stated := p.variable(variableCall.FindStringSubmatch(call)[1])
		if m := environmentVariable.FindStringSubmatch(stated.Text()); m != nil {
			return m[1]
		}
		return call
	})
	return p.withVariables(environmentCall.ReplaceAllString(text, `env_var("$1")`))
}

var variableUse = regexp.MustCompile(`\bvar\(\s*['"](\w+)`)

// withVariables adds to a template the values of the project's variables in it, so that an edit of one of those is an edit of the template.
func (p *project) withVariables(template string) string { return template + p.variablesIn(template) }

func (p *project) variablesIn(template string) (spelt string) {
	for _, name := range distinctVariables(template) {
		if value := p.variable(name); value != nil {
			spelt += " with " + name + ": " + jsonvalue.Spell(value.Value())
		}
	}
	return spelt
}

func distinctVariables(template string) (names []string) {
	for _, use := range variableUse.FindAllStringSubmatch(template, -1) {
		if !slices.Contains(names, use[1]) {
			names = append(names, use[1])
		}
	}
	return names
}
