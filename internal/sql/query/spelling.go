package query

import "strings"

// spellingOf returns the Spelling of an Output that a node names.
func (r *resolver) spellingOf(n *node) string {
	var folded string
	switch {
	case !n.isName():
		return ""
	case r.warehouse == snowflake:
		folded = strings.ToUpper(n.written)
	case r.warehouse == postgres:
		folded = n.key
	case r.warehouse != anyWarehouse:
		return ""
	}
	if n.isQuoted && n.written != folded {
		return `"` + n.written + `"`
	}
	return n.key
}

// columnNamedBy returns a column that has the name which a node gives.
func (r *resolver) columnNamedBy(n *node) column {
	isInOneCase := n.written == n.key || n.written == strings.ToUpper(n.written)
	return column{Output: Output{
		Name: n.label(), Spelling: r.spellingOf(n), MayBeBare: r.warehouse == anyWarehouse && n.isQuoted && isInOneCase, Offset: n.offset,
	}}
}
