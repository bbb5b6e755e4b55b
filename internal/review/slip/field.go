package slip

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
)

// plainName matches a name, or a model's and a field's. Anything else may be an expression or a pattern.
var plainName = regexp.MustCompile(`^[\pL_][\pL\pN_]*(\.[\pL_][\pL\pN_]*)*$`)

// A nameCheck holds the names in a contract's keys and promises against its fields.
type nameCheck struct {
	contract *contract.Contract
	slips    []contract.Problem
}

func unknownFields(c *contract.Contract) []contract.Problem {
	n := &nameCheck{contract: c}
	for _, m := range c.Models {
		for _, k := range m.Keys {
			n.check(m, string(k.Kind), k.Pos, k.Fields...)
		}
		n.checkTargets(m.Keys)
		for _, f := range m.Fields() {
			n.checkTargets(f.Keys)
		}
		for _, p := range m.Promises {
			if p.Scope.Dataset == "" {
				n.check(m, "rule", p.Pos, columnsOf(p)...)
			}
		}
	}
	for _, p := range c.Promises {
		for _, name := range columnsOf(p) {
			if model, field, isQualified := strings.Cut(name, "."); isQualified {
				n.check(n.modelCalled(model), "rule", p.Pos, field)
			} else if len(c.Models) == 1 && p.Scope.Dataset == "" {
				n.check(c.Models[0], "rule", p.Pos, name)
			}
		}
	}
	return n.slips
}

// checkTargets checks the far ends of relationships, where those lie in the same contract.
func (n *nameCheck) checkTargets(keys []contract.Key) {
	for _, k := range keys {
		for _, target := range k.Target.Fields {
			n.check(n.modelCalled(target.Model), string(k.Kind), k.Pos, target.Field)
		}
	}
}

func (n *nameCheck) modelCalled(name string) *contract.Model {
	for _, m := range n.contract.Models {
		if name != "" && m.IsCalled(name) {
			return m
		}
	}
	return nil
}

// check warns of the names that mean no field of a model, which may be nil. Statement is what the names stand in.
func (n *nameCheck) check(m *contract.Model, statement string, pos contract.Position, names ...string) {
	if m == nil || !n.listsAllFields(m) {
		return
	}
	for _, name := range names {
		// A name with further dots may lead into a field whose parts are not listed, or to another model.
		if !plainName.MatchString(name) || strings.Contains(m.TrimName(name), ".") || m.IsCalled(name) || m.Lookup(name) != nil {
			continue
		}
		n.slips = append(n.slips, contract.Problem{
			Code: contract.UnknownField, Warning: true, Pos: pos.Or(m.Pos), Remedy: n.remedy(m, name),
			Message: fmt.Sprintf("This %s names %s, which %s does not have.", statement, contract.Quote(name), contract.Quote(m.Name)),
		})
	}
}

// mostSuggestions bounds the names for which a like one is sought, since each search goes through all fields.
const mostSuggestions = 100

func (n *nameCheck) remedy(m *contract.Model, name string) string {
	if len(n.slips) < mostSuggestions {
		if nearest, isNear := policy.Nearest(m.TrimName(name), m.Record().Names()); isNear {
			return fmt.Sprintf("Did you mean %s? Otherwise correct the name, or add the field.", contract.Quote(nearest))
		}
	}
	return "Correct the name, or add the field."
}

// listsAllFields reports whether a field that the model does not list is one that it does not have. The columns of a derived
// table come from its code, and all must be listed only where that is enforced.
func (n *nameCheck) listsAllFields(m *contract.Model) bool {
	isPartial := m.Record().Derived && !n.contract.Enforced || m.Root.Type.Extra.State == contract.Allowed
	return len(m.Fields()) > 0 && !isPartial
}

// columnsOf returns the names of the columns that a promise needs.
func columnsOf(p contract.Promise) []string {
	var listed []string
	switch check := p.Check.(type) {
	case contract.NullsCheck:
		listed = check.Columns
	case contract.UniqueCheck:
		listed = check.Columns
	case contract.ValuesCheck:
		listed = check.Columns
	case contract.BoundsCheck:
		listed = check.Columns
	case contract.LengthCheck:
		listed = check.Columns
	case contract.FreshnessCheck:
		listed = check.Columns
	case contract.AggregateCheck:
		listed = check.Columns
	case contract.PresenceCheck: // It says by itself whether there is such a column.
		return nil
	case contract.ConditionCheck, contract.RowCountCheck, contract.SchemaCheck, contract.NoCheck, contract.QueryCheck,
		contract.AmbiguousCheck, contract.OpaqueCheck:
		// The Field of a promise that is not understood to be about a column may be only a guess.
		return []string{p.Scope.Column}
	}
	return slices.Concat(listed, []string{p.Field, p.Scope.Column})
}
