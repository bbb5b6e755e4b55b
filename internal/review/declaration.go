package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/catalog"
	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/match"
)

// declarations asks a consumer before its declaration is removed, narrowed or
// left without its contract. Otherwise a break could merge unasked in two steps.
func (a *assessor) declarations(p policies, pairs *match.Set[*contract.Contract], old []*contract.Contract) {
	if p.base.broken() || p.after.broken() {
		return
	}
	kept := pairs.Pairs
	if p.edited {
		// An edit of the policy also reaches the contracts that are untouched.
		untouched := map[*contract.Contract]bool{}
		for _, c := range a.contracts {
			untouched[c] = true
		}
		for _, c := range old {
			if untouched[c] {
				kept = append(slices.Clip(kept), match.Pair[*contract.Contract]{Old: c, New: c})
			}
		}
	}
	scope := catalog.Scope{Policy: p.after.Policy, Anywhere: a.scope.Anywhere}
	for _, pair := range kept {
		var after []consumer
		if scope.Includes(pair.New.Path()) {
			after = consumersOf(p.after.Policy, a.repository, pair.New)
		}
		base := a.tip(pair.Old)
		onBase := consumersOf(a.policy, a.repository, base)
		for _, was := range consumersOf(p.before.Policy, a.repository, pair.Old) {
			current, stillDeclared := named(onBase, was.name)
			is, _ := named(after, was.name)
			if loss := lossOf(was, is); loss != "" && stillDeclared {
				r := a.requirementOf(current, base)
				r.Breaks = append(r.Breaks, Break{
					Fingerprint: fingerprint(a.keyOf(base), "declaration-narrowed", strings.ToLower(was.name), "", is.identity()),
					Message:     fmt.Sprintf("Its declaration for %s %s.", quote(base.Label()), loss),
				})
			}
		}
	}
}

// requirementOf returns the consumer's requirement for a contract, which is made
// if no break has called for it.
func (a *assessor) requirementOf(c consumer, base *contract.Contract) *Requirement {
	r := c.requirement(base.Label(), a.contractExemption(base))
	for _, f := range a.Findings {
		if f.Old == nil || a.tip(f.Old) != base {
			continue
		}
		if i := slices.IndexFunc(f.Consumers, func(r *Requirement) bool { return r.Name == c.name }); i >= 0 {
			r = f.Consumers[i]
		}
	}
	if len(r.Breaks) == 0 {
		r.State = Waiting
		a.require(r, base.Path())
	}
	return r
}

func named(consumers []consumer, name string) (consumer, bool) {
	if i := slices.IndexFunc(consumers, func(c consumer) bool { return strings.EqualFold(c.name, name) }); i >= 0 {
		return consumers[i], true
	}
	return consumer{}, false
}

// lossOf says how a consumer is less protected than it was, if it is.
func lossOf(was, is consumer) string {
	switch {
	case len(is.declarations) == 0:
		return "is removed, or no longer reaches the contract"
	// A further owner is a further person who can give the consumer's word.
	case len(was.owners) > 0 && !slices.Equal(was.owners, is.owners):
		return "has other owners"
	}
	for _, d := range was.declarations {
		fields := d.Fields
		if len(fields) == 0 {
			fields = []string{"*"}
		}
		for _, field := range fields {
			if !slices.ContainsFunc(is.declarations, func(e contract.Consumer) bool { return protects(e, d, field) }) {
				return "is narrowed"
			}
		}
	}
	return ""
}

// protects reports whether e asks about a field whenever d did.
func protects(e, d contract.Consumer, field string) bool {
	hasField := len(e.Fields) == 0 || slices.ContainsFunc(e.Fields, func(parent string) bool {
		_, ok := cutStep(field, parent)
		return ok || parent == "*"
	})
	toleratesMore := slices.ContainsFunc(e.Tolerates, func(rule string) bool { return !slices.Contains(d.Tolerates, rule) })
	return hasField && !toleratesMore && (e.Strict || !d.Strict) && (e.Version == "" || e.Version == d.Version)
}

// identity spells what a consumer is protected by, whatever the order.
func (c consumer) identity() string {
	parts := []string{fmt.Sprint(c.owners)}
	for _, d := range c.declarations {
		parts = append(parts, fmt.Sprintf("%q %q %t %q",
			slices.Sorted(slices.Values(d.Fields)), d.Version, d.Strict, slices.Sorted(slices.Values(d.Tolerates))))
	}
	slices.Sort(parts)
	return strings.Join(parts, ";")
}
