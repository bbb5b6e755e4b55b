package dbt

import (
	"strconv"

	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/sql/jinja"
)

// VariableValue returns what var() gives for a variable that a project states. dbt renders one that is a string, and leaves the strings
// within lists and maps as they are.
func VariableValue(c *jinja.Call, stated *document.Node) jinja.Value {
	if text := stated.Text(); isTemplate(text) {
		if template, err := jinja.Parse(text); err == nil && c.Spend(len(text)) {
			return c.Evaluate(template)
		}
	}
	return ValueOf(c, stated)
}

// ValueOf returns a node of YAML as a value of Jinja.
func ValueOf(c *jinja.Call, n *document.Node) jinja.Value {
	const nodeBytes = 64
	if !c.Spend(nodeBytes) {
		return nil
	}
	switch n.Kind() {
	case document.List:
		list := &jinja.List{}
		for _, item := range n.Items() {
			list.Items = append(list.Items, ValueOf(c, item))
		}
		return list
	case document.Map:
		dict := &jinja.Dict{}
		for _, entry := range n.Entries() {
			dict.Set(entry.Key, ValueOf(c, entry.Value))
		}
		return dict
	case document.Scalar:
		return scalarOf(n)
	case document.Null:
	}
	return nil
}

func scalarOf(n *document.Node) jinja.Value {
	switch value := n.Value().(type) {
	case string, bool:
		return value
	}
	if whole, err := strconv.Atoi(n.Text()); err == nil {
		return whole
	}
	if fraction, err := strconv.ParseFloat(n.Text(), 64); err == nil {
		return fraction
	}
	return n.Text()
}
