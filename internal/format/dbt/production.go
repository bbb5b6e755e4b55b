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
	text := e.Value.Text()
	if !yamlcontract.IsScalar(e.Value) || !isTemplate(text) {
		return e
	}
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

// nativeValue matches the output that dbt takes for a number, a flag or a list.
var nativeValue = regexp.MustCompile(`^(?:-?\d+(?:\.\d+)?|True|False|\[.*\])$`)

var (
	targetName = jinja.Unknown{Reason: "the target is not known", Key: "target.name", IsName: true}
	// productionTargets are the usual names of the target that consumers read.
	productionTargets = []string{"prod", "production", "prd"}
)

// render returns the output of a template, and whether that is one known text for all targets that consumers may read.
func (p *project) render(text string) (string, bool) {
	template, fault := jinja.Parse(text)
	if fault != nil {
		return "", false
	}
	rendering := template.Render(settingHost{p})
	target := func(pass *jinja.Pass) string { return strings.ToLower(pass.Chosen[targetName.Key]) }
	isProduction := func(pass *jinja.Pass) bool { return slices.Contains(productionTargets, target(pass)) }
	namesProduction := slices.ContainsFunc(rendering.Passes, isProduction)
	var outputs []string
	for _, pass := range rendering.Passes {
		if isProduction(pass) || !namesProduction && !IsDevelopment(target(pass)) {
			outputs = append(outputs, strings.TrimSpace(pass.Text))
		}
	}
	if outputs = slices.Compact(outputs); !rendering.IsExhaustive || len(outputs) != 1 {
		return "", false
	}
	return outputs[0], jinja.IsKnown(outputs[0])
}

// IsDevelopment reports whether a target of that name is one on which no consumer relies.
func IsDevelopment(target string) bool {
	return target != "" && (yamlcontract.IsDevelopment(target) || strings.EqualFold(target, "ci"))
}

// A settingHost has the names that Jinja in YAML can use.
type settingHost struct{ project *project }

func (h settingHost) Global(name string) jinja.Value {
	switch name {
	case "var":
		return jinja.Func(h.variable)
	case "target":
		return unknownTarget{}
	}
	return jinja.Because(name)
}

// variable is var(). A default is no known value, since a variable that the project does not state is meant for the command line.
func (h settingHost) variable(c *jinja.Call) jinja.Value {
	name := c.Text(c.Argument(0, "name", ""))
	if stated := h.project.variable(name); stated != nil {
		return VariableValue(c, stated)
	}
	return jinja.Because("the variable " + name)
}

type unknownTarget struct{}

func (unknownTarget) Printed() jinja.Value { return jinja.Because("target") }

func (unknownTarget) Attribute(name string) jinja.Value {
	if name == "name" {
		return targetName
	}
	return jinja.Because("target." + name)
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
func (p *project) withVariables(template string) string {
	for _, use := range variableUse.FindAllStringSubmatch(template, -1) {
		if value := p.variable(use[1]); value != nil {
			template += " with " + use[1] + ": " + jsonvalue.Spell(value.Value())
		}
	}
	return template
}
