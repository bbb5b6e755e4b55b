package inspect

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/records"
	"github.com/countersign/countersign/internal/validate"
)

// A plan is all that a contract asks of the data of one model.
type plan struct {
	contract *contract.Contract
	model    *contract.Model
	now      time.Time
	shape    records.Shape

	checker  *validate.Checker
	readable *validate.Rule
	measures []*measure
	// rules are in the order of the report.
	rules  []*validate.Rule
	labels map[*validate.Rule]string
	// thresholds marks the rules that a row counts against, and is not invalid by.
	thresholds map[*validate.Rule]bool
	// further holds, by their names in lower case, the fields that only a rule names.
	further map[string]*column
}

func newPlan(c *contract.Contract, m *contract.Model, now time.Time) *plan {
	m = closed(c, m)
	p := &plan{
		contract: c, model: m, now: now, checker: validate.ForDataSet(m),
		shape:    records.Shape{Whole: m.Whole(), Kinds: map[string]contract.Kind{}},
		readable: &validate.Rule{Name: Readable, Demand: "must be readable", Pos: m.Pos},
		labels:   map[*validate.Rule]string{}, thresholds: map[*validate.Rule]bool{}, further: map[string]*column{},
	}
	p.rules = append([]*validate.Rule{p.readable}, p.checker.Rules...)
	p.element(&m.Element, nil)
	p.walk(m.Whole(), nil, map[*contract.Field]bool{})
	for _, promise := range c.Promises {
		p.contractPromise(promise)
	}
	for _, t := range c.Traits {
		if t.Kind == contract.Opaque && !t.Default {
			p.unknownKey(t, nil)
		}
	}
	return p
}

// closed forbids further columns where dbt or Soda would.
func closed(c *contract.Contract, m *contract.Model) *contract.Model {
	isEnforced := c.Format == "dbt" && (&contract.Element{Traits: c.Traits}).Trait("enforcement") == "true"
	if !isEnforced && !slices.ContainsFunc(m.Promises, isSchemaCheck) || len(m.Record.Fields) == 0 {
		return m
	}
	strict := *m
	strict.Extra, strict.Promises = contract.Permit{State: contract.Forbidden}, slices.DeleteFunc(slices.Clone(m.Promises), isSchemaCheck)
	if m.Value != nil {
		whole := *m.Value
		whole.Type.Extra, strict.Value = strict.Extra, &whole
	}
	return &strict
}

func isSchemaCheck(p contract.Promise) bool {
	return p.Metric == "schema" && p.Terms == "" && p.Severity >= contract.Failing
}

// walk plans what a field and those within it say beyond what the checker runs. A record as a whole has no column.
func (p *plan) walk(f *contract.Field, at *column, seen map[*contract.Field]bool) {
	if seen[f] {
		return
	}
	seen[f] = true
	p.element(&f.Element, at)
	for _, k := range f.Constraints {
		if k.Name == "check constraint" {
			p.checkConstraint(k, at)
		}
	}
	if r := f.Type.Record; r != nil {
		for _, member := range r.Fields {
			p.walk(member, at.member(r, member), seen)
		}
	}
	for _, inner := range f.Within() {
		p.walk(inner, at.item(inner), seen)
	}
}

func (p *plan) element(e *contract.Element, at *column) {
	for _, k := range e.Keys {
		p.key(k, at)
	}
	for _, promise := range e.Promises {
		// The checker runs these where it meets the field.
		if at != nil && at.isNested && promise.IsAbsolute() && (promise.Values != nil || promise.Metric == contract.MetricNulls) {
			continue
		}
		p.promise(promise, at)
	}
	for _, t := range e.Traits {
		if !t.Default && (t.Kind == contract.Suspect || t.Kind == contract.Opaque && e == &p.model.Element) {
			p.unknownKey(t, at)
		}
	}
}

func (p *plan) unknownKey(t contract.Trait, at *column) {
	rule := at.rule(validate.Condition, t.Pos, "must keep its "+contract.Quote(t.Name))
	rule.Obstacle, rule.OfDataSet = "the key is not understood", true
	p.rules = append(p.rules, rule)
}

// checkConstraint takes over one of dbt's from the checker, which knows no SQL.
func (p *plan) checkConstraint(k contract.Constraint, at *column) {
	p.rules = slices.DeleteFunc(p.rules, func(r *validate.Rule) bool { return r.Pos == k.Pos && r.Obstacle != "" })
	d := &draft{plan: p, measure: &measure{rule: at.rule(validate.Condition, k.Pos, "must keep "+contract.Quote(k.Value))}}
	d.finish(d.condition(k.Value, true))
}

func (p *plan) key(k contract.Key, at *column) {
	name := map[contract.KeyKind]validate.RuleName{contract.PrimaryKey: PrimaryKey, contract.UniqueKey: Unique, contract.Relationship: Relationship}[k.Kind]
	demand := map[contract.KeyKind]string{
		contract.PrimaryKey: "must be unique and not null", contract.UniqueKey: "must be unique", contract.Relationship: "must be found in " + contract.Quote(k.Target),
	}[k.Kind]
	d := &draft{plan: p, at: at, measure: &measure{rule: at.rule(name, k.Pos, demand)}}
	d.rule.Field = cmp.Or(strings.Join(k.Fields, ", "), d.rule.Field)
	if k.Kind == contract.Relationship {
		d.finish(errOtherData)
	} else {
		d.finish(d.distinct(k.Fields, k.Kind == contract.PrimaryKey))
	}
}

// contractPromise passes over one that is about another model.
func (p *plan) contractPromise(promise contract.Promise) {
	target := promise.Field
	for _, a := range promise.Arguments {
		if text, _ := a.Value.(string); a.Key == contract.ArgColumn {
			target = text
		}
	}
	isAbout := func(m *contract.Model) bool {
		return withinModel(m, target) != target || strings.EqualFold(m.Name, target)
	}
	switch {
	case len(p.contract.Models) == 1 || isAbout(p.model):
	case slices.ContainsFunc(p.contract.Models, isAbout):
		return
	case target == "" && promise.Kind == contract.Quality:
		promise.Argue(contract.ArgScope, "any of the models")
	}
	p.promise(promise, nil)
}
