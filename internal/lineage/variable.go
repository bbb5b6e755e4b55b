package lineage

import (
	"cmp"
	"path"
	"strings"

	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/sql/jinja"
	"github.com/countersign/countersign/internal/tree"
)

// variable is var(). A variable that is set only on the command line is unknown.
func (d *dbtContext) variable(c *jinja.Call) jinja.Value {
	name := c.Text(c.Argument(0, "name", ""))
	if !jinja.IsKnown(name) {
		return jinja.Because("the name of a variable is not known")
	}
	blocks := []*document.Node{at(d.home.settings, "vars")}
	if file := path.Join(d.home.root, dbt.VariablesFile); d.home.root != "" {
		blocks = append(blocks, d.variables.of(d.lookup, file, func(c content) *document.Node { return at(parseYAML(file, c), "vars") }))
	}
	for _, block := range blocks {
		stated := cmp.Or(at(block, d.home.name, name), at(block, name))
		if stated != nil {
			return dbt.VariableValue(c, stated)
		}
	}
	return c.Argument(1, "default", jinja.Because("the variable "+name+" is not set in the repository"))
}

// environmentVariable is env_var(). The real environment is never read.
func (d *dbtContext) environmentVariable(c *jinja.Call) jinja.Value {
	unknown := jinja.Because("the environment variable " + c.Text(c.Argument(0, "var", "")) + " is not known")
	if d.isStrict {
		return unknown
	}
	return c.Argument(1, "default", unknown)
}

// parseData is fromyaml() and fromjson().
func (d *dbtContext) parseData(c *jinja.Call) jinja.Value {
	text := c.Text(c.Argument(0, "value", ""))
	if jinja.IsKnown(text) && c.Spend(64*len(text)) {
		doc, _ := tree.Remember(&d.data, text, func() (*document.Node, error) { return parseYAML("data.yml", content{text: text}), nil })
		if doc != nil {
			return dbt.ValueOf(c, doc)
		}
	}
	return jinja.Because("the Jinja parses a text that is not known")
}

// setting returns a setting of the YAML, in which Jinja is rendered. It returns "" unless that gives one known text.
func (d *dbtContext) setting(text string, isStrict bool) string {
	if !strings.Contains(text, "{") {
		return text
	}
	template, err := jinja.Parse(text)
	if err != nil {
		return ""
	}
	own := *d
	own.isStrict = isStrict
	rendering := template.Render(settingContext{&own})
	if rendering.Failure != nil {
		return ""
	}
	first := rendering.Passes[0].Text
	for _, pass := range rendering.Passes {
		if pass.Text != first || !jinja.IsKnown(first) {
			return ""
		}
	}
	return strings.TrimSpace(first)
}

// A settingContext has the names that Jinja in YAML can use. None of them leads back to a source or a model.
type settingContext struct{ context *dbtContext }

func (s settingContext) Global(name string) jinja.Value {
	if name == "var" || name == "env_var" || name == "target" {
		return s.context.contextValue(name)
	}
	return setAtRunTime(name)
}
