package review

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/policy"
)

// A consumer is all the declarations under one name for one contract.
type consumer struct {
	name         string
	declarations []contract.Consumer
	owners       []policy.Handle
	// unmapped are the owners' names that stand for no handle.
	unmapped []string
}

// consumersOf returns the consumers of c that it or the policy declares, by name.
func consumersOf(p *policy.Policy, repository string, c *contract.Contract) []consumer {
	declarations := slices.Clone(c.Consumers)
	for _, d := range p.Consumers {
		if d.Names(repository, c) {
			declarations = append(declarations, d.Consumer)
		}
	}
	slices.SortStableFunc(declarations, func(a, b contract.Consumer) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	var consumers []consumer
	for _, d := range declarations {
		if n := len(consumers); n == 0 || !strings.EqualFold(consumers[n-1].name, d.Name) {
			consumers = append(consumers, consumer{name: d.Name})
		}
		last := &consumers[len(consumers)-1]
		last.declarations = append(last.declarations, d)
	}
	for i := range consumers {
		var names []string
		for _, d := range consumers[i].declarations {
			names = append(names, d.Owners...)
		}
		if len(names) == 0 {
			names = []string{consumers[i].name}
		}
		consumers[i].owners, consumers[i].unmapped = p.Handles(names...)
	}
	return consumers
}

func (c consumer) requirement(contractLabel string, e Exemption) *Requirement {
	return &Requirement{
		Party: ForConsumer, Name: c.name, Contract: contractLabel, Pos: c.declarations[0].Pos,
		Exemption: e, State: Waiting, panels: []Panel{{Role: Owners, Handles: c.owners}},
	}
}

func (c consumer) unmappedOwners() (contract.Problem, bool) {
	return contract.Problem{
		Code:    contract.UnknownOwner,
		Warning: true,
		Pos:     c.declarations[0].Pos,
		Message: fmt.Sprintf("The consumer %s has no GitHub handle for %s.", quote(c.name), contract.QuoteAll(c.unmapped)),
		Remedy:  "Map it under `owners` in the policy.",
	}, len(c.unmapped) > 0
}

// requireApprovals asks each consumer about the breaks that affect it, and the
// fallback about those that affect none.
func (a *assessor) requireApprovals(f *Finding, base *contract.Contract) {
	claimed := make([]bool, len(f.Changes))
	for _, c := range consumersOf(a.policy, a.repository, base) {
		r := c.requirement(base.Label(), f.Exemption)
		var usages []usage
		for _, d := range c.declarations {
			if isOnVersion(d, base) {
				u, unknown := usageOf(d, f.Old)
				if usages = append(usages, u); len(unknown) > 0 && f.Bump > contract.Patch && len(f.Old.Models) > 0 {
					a.fail(unknownFields(d, base, unknown))
				}
			}
		}
		for i, change := range f.Changes {
			for _, target := range change.Targets {
				if slices.ContainsFunc(usages, func(u usage) bool { return u.minds(change) && u.covers(target) }) {
					claimed[i] = true
					r.Breaks = append(r.Breaks, a.breakOf(base, change, target))
				}
			}
		}
		if f.Consumers = append(f.Consumers, r); len(r.Breaks) == 0 {
			r.State = Spared
			continue
		}
		if p, ok := c.unmappedOwners(); ok {
			a.fail(p)
		}
		a.require(r, base.Path())
	}

	unknown := &Requirement{Party: ForUnknown, Contract: base.Label(), Exemption: f.Exemption, State: Waiting, Pos: base.Pos}
	for i, change := range f.Changes {
		if isBreak(change) && !claimed[i] {
			for _, target := range change.Targets {
				unknown.Breaks = append(unknown.Breaks, a.breakOf(base, change, target))
			}
		}
	}
	if len(unknown.Breaks) > 0 {
		a.require(unknown, base.Path())
	}
}

func (a *assessor) require(r *Requirement, path string) {
	a.Requirements = append(a.Requirements, r)
	a.paths[r] = path
}

// keyOf names a contract in fingerprints: by id, so that approvals outlast a
// move, and by path too where several share the id.
func (a *assessor) keyOf(base *contract.Contract) string {
	if a.ids[base.ID] > 1 {
		return base.ID + " in " + base.Path()
	}
	return base.ID
}

func (a *assessor) breakOf(base *contract.Contract, c diff.Change, t diff.Target) Break {
	b := Break{Fingerprint: fingerprint(a.keyOf(base), c.Rule.ID, t.Subject, c.Old, c.New), Subject: t.Subject, Message: c.Message}
	if t.Model == nil && t.Subject == base.ID {
		b.Subject = base.Label()
	}
	return b
}

func isOnVersion(d contract.Consumer, c *contract.Contract) bool {
	text := c.Version.Value
	if n, ok := c.Generation(); ok {
		text = strconv.FormatUint(n, 10)
	}
	v, ok := contract.ParseVersion(text)
	return d.Version == "" || !ok || v.In(d.Version)
}

func unknownFields(d contract.Consumer, c *contract.Contract, fields []string) contract.Problem {
	return contract.Problem{
		Code:    contract.UnknownField,
		Warning: true,
		Pos:     d.Pos,
		Message: fmt.Sprintf("The consumer %s lists %s, which %s does not have, so it counts as using every field.",
			quote(d.Name), contract.QuoteAll(fields[:min(len(fields), 5)]), quote(c.Label())),
		Remedy: "Correct its `fields`.",
	}
}
