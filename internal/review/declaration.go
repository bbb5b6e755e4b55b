package review

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/catalog"
	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/match"
	"github.com/countersign/countersign/internal/policy"
)

// declarations asks a consumer before its declaration is removed, narrowed or
// left without its contract. Otherwise a break could merge unasked in two steps.
func (a *assessor) declarations(p policies, pairs *match.Set[*contract.Contract], old []*contract.Contract) {
	if p.base.broken() || p.after.broken() {
		return
	}
	kept := slices.Clone(pairs.Pairs)
	if p.edited || !slices.EqualFunc(p.before.Consumers, p.after.Consumers, func(x, y policy.Consumer) bool { return reflect.DeepEqual(x, y) }) {
		// An edit of the policy or of a product also reaches the contracts that are untouched.
		untouched := map[*contract.Contract]bool{}
		for _, c := range a.contracts {
			untouched[c] = true
		}
		for _, c := range old {
			if untouched[c] {
				kept = append(kept, match.Pair[*contract.Contract]{Old: c, New: c})
			}
		}
	}
	for _, pair := range kept {
		a.compareDeclarations(p, pair.Old, pair.New)
	}
	if p.edited {
		a.declarationsAbroad(p)
	}
}

func (a *assessor) compareDeclarations(p policies, old, proposed *contract.Contract) {
	base := a.tip(old)
	before, after := consumersOf(p.before.Policy, a.repository, old), consumersOf(p.after.Policy, a.repository, proposed)
	// A consumer that the base has gained meanwhile is kept by a merge, but can be
	// cut off all the same.
	merged := *proposed
	merged.Consumers = base.Consumers
	gained := consumersOf(a.policy, a.repository, &merged)
	cutOff := a.dropsFromReview(p, old.Path(), proposed.Path())

	for _, current := range consumersOf(a.policy, a.repository, base) {
		was, known := named(before, current)
		is, _ := named(after, current)
		if !known {
			was = current
			is, _ = named(gained, current)
		}
		if len(is.declarations) == 0 && a.followsLatest(old, current.name) {
			continue
		}
		if cutOff {
			is = consumer{}
		}
		if loss := lossOf(was, is); loss != "" {
			r := a.requirementOf(current, base)
			r.Breaks = append(r.Breaks, a.lostDeclaration(base, was, is, loss))
		}
	}
}

// followsLatest reports whether a consumer has left a version only because another
// is now the latest, which it is asked about as a break.
func (a *assessor) followsLatest(old *contract.Contract, name string) bool {
	isRedirected := func(f *Finding) bool {
		return f.Old == old && slices.ContainsFunc(f.Changes, func(c diff.Change) bool { return c.Redirects && isBreak(c) })
	}
	isNamed := func(d contract.Consumer) bool { return strings.EqualFold(d.Name, name) }
	return slices.ContainsFunc(a.Findings, isRedirected) && slices.ContainsFunc(a.contracts, func(c *contract.Contract) bool {
		return c.Family() == old.Family() && slices.ContainsFunc(c.Consumers, isNamed)
	})
}

// dropsFromReview reports whether an edit of the policy takes a file out of its scope.
func (a *assessor) dropsFromReview(p policies, from, to string) bool {
	includes := func(l loadedPolicy, path string) bool {
		return catalog.Scope{Policy: l.Policy, Anywhere: a.scope.Anywhere}.Includes(a.afterTree, path)
	}
	return !includes(p.after, to) && (includes(p.before, from) || p.after.Ignore.Match(to) && !p.before.Ignore.Match(from))
}

// declarationsAbroad compares those whose contracts are in other repositories, as
// all of an organisation's policy are, by what they call them.
func (a *assessor) declarationsAbroad(p policies) {
	target := func(d policy.Consumer) string { return strings.ToLower(path.Join(d.Repository, d.Contract)) }
	of := func(l loadedPolicy, d policy.Consumer) (consumer, bool) {
		var same []contract.Consumer
		for _, other := range l.Consumers {
			if target(other) == target(d) && other.Pos.Path == policy.Path {
				same = append(same, other.Consumer)
			}
		}
		return named(gather(l.Policy, same), consumer{name: d.Name})
	}
	for _, d := range p.before.Consumers {
		if d.Pos.Path != policy.Path || !a.holdsDefaults() && !a.isAbroad(d) {
			continue
		}
		was, _ := of(p.before, d)
		is, _ := of(p.after, d)
		current, stillDeclared := of(p.base, d)
		if loss := lossOf(was, is); loss != "" && stillDeclared && was.declarations[0].Pos == d.Pos {
			r := current.requirement(d.Contract, a.overallExemption())
			r.Breaks = []Break{a.lostDeclaration(&contract.Contract{ID: target(d)}, was, is, loss)}
			a.require(r, policy.Path)
		}
	}
}

func (a *assessor) lostDeclaration(c *contract.Contract, was, is consumer, loss string) Break {
	return Break{
		Fingerprints: a.fingerprints(c, "declaration-narrowed", strings.ToLower(was.name), "", is.identity()),
		Message:      fmt.Sprintf("Its declaration for %s %s.", quote(c.Label()), loss),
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
		if i := slices.IndexFunc(f.Consumers, func(r *Requirement) bool { return r.Name == c.name && r.Home == c.home }); i >= 0 {
			r = f.Consumers[i]
		}
	}
	if len(r.Breaks) == 0 {
		r.State = Waiting
		a.require(r, base.Path())
	}
	return r
}

func named(consumers []consumer, wanted consumer) (consumer, bool) {
	if i := slices.IndexFunc(consumers, wanted.is); i >= 0 {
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
	case !slices.Equal(was.owners, is.owners):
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
