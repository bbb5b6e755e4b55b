package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/yamlcontract"
	"github.com/countersign/countersign/internal/sql/sqltext"
)

// constraintKeys are the keys of a constraint that are understood. Any other becomes a trait.
var constraintKeys = []string{"type", "columns", "expression", "to", "to_columns"}

// readConstraints reads the constraints of a column or, if that is nil, of the model.
func (r *reader) readConstraints(m *contract.Model, column *contract.Field, list []*document.Node) {
	for _, n := range list {
		r.hasConstraints = true
		r.readConstraint(m, column, n)
	}
}

func (r *reader) readConstraint(m *contract.Model, column *contract.Field, n *document.Node) {
	kind := n.Exact("type").Value.Text()
	listed, _ := n.Exact("columns").Value.Texts()
	holder, names := &m.Element, listed
	if column != nil {
		holder, names = &column.Element, []string{column.Name}
	}
	for _, e := range n.Entries() {
		if !slices.Contains(constraintKeys, e.Key) {
			r.src.CheckSpelling(constraintLexicon, e)
			holder.Traits = append(holder.Traits, yamlcontract.TraitOf(contract.Metadata, e.Key+" of the "+kind+" constraint", e))
		}
	}
	raw := n.Exact("expression").Value.Text()
	expression := sqltext.Normalize(raw)
	switch kind {
	case "not_null":
		r.forbidNulls(names, n.Pos)
	case "primary_key":
		r.forbidNulls(names, n.Pos)
		addToPrimaryKey(m, names, n.Pos)
	case "unique":
		holder.Keys = append(holder.Keys, contract.Key{Kind: contract.UniqueKey, Fields: listed, Pos: n.Pos})
	case "foreign_key":
		// The order matters, since each column refers to the one in the same place of the target.
		holder.Keys = append(holder.Keys, contract.Key{
			Kind: contract.Relationship, Fields: listed, Ordered: true, Target: foreignKeyTarget(n, expression), Pos: n.Pos,
		})
	default:
		checked := cmp.Or(column, m.Root)
		checked.Constraints = append(checked.Constraints, contract.Constraint{
			Name: strings.TrimSpace(kind + " constraint"), Value: expression, SQL: raw, Pos: n.Pos,
		})
	}
}

func (r *reader) forbidNulls(columns []string, pos contract.Position) {
	for _, name := range columns {
		if f := r.columns[name]; f != nil {
			f.Required, f.Nulls = contract.Flag{On: true, Pos: pos}, contract.Permit{State: contract.Forbidden, Pos: pos}
		}
	}
}

// markImpliedTests marks the tests for nulls in the columns whose constraints forbid any. A struct's field is null wherever the struct is,
// so its tests say more than its constraints.
func markImpliedTests(m *contract.Model) {
	mark := func(p *contract.Promise) {
		p.IsImplied = p.Metric == contract.MetricNulls && p.Range.Min == nil && p.Wording.Key == ""
	}
	isNeverNull := map[string]bool{}
	for _, f := range m.Fields() {
		if f.Nulls.State != contract.Forbidden {
			continue
		}
		isNeverNull[f.Name] = true
		for i := range f.Promises {
			mark(&f.Promises[i])
		}
	}
	for i, p := range m.Promises {
		if isNeverNull[p.Field] {
			mark(&m.Promises[i])
		}
	}
}

// addToPrimaryKey gathers the columns into one key, since several can each say that they are a part of it.
func addToPrimaryKey(m *contract.Model, names []string, pos contract.Position) {
	i := slices.IndexFunc(m.Keys, func(k contract.Key) bool { return k.Kind == contract.PrimaryKey })
	if i < 0 {
		i = len(m.Keys)
		m.Keys = append(m.Keys, contract.Key{Kind: contract.PrimaryKey, Pos: pos})
	}
	m.Keys[i].Fields = slices.Compact(slices.Sorted(slices.Values(append(m.Keys[i].Fields, names...))))
}

// foreignKeyTarget reads the keys to and to_columns of a constraint or, in projects from before those, its expression.
func foreignKeyTarget(constraint *document.Node, expression string) contract.Target {
	model := normalRef(constraint.Exact("to").Value.Text())
	columns, _ := constraint.Exact("to_columns").Value.Texts()
	t := contract.Target{Text: strings.TrimSpace(expression + " " + model + " " + strings.Join(columns, ", "))}
	if len(columns) == 0 {
		return contract.ParseTarget(t.Text)
	}
	for _, column := range columns {
		t.Fields = append(t.Fields, contract.FieldReference{Model: model, Field: column})
	}
	return t
}

// target evens out the quotes and the spacing of a ref().
func normalRef(ref string) string { return strings.NewReplacer(`"`, `'`, " ", "").Replace(ref) }
