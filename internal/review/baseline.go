package review

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// A baseline is a repository at the tip of the base, as a change is judged against it.
type baseline struct {
	*gate
	outside *consumers.Outside
	// tips maps a contract on the old side of the change to its state at the tip, where the two differ.
	tips map[*contract.Contract]*contract.Contract
	// idCounts counts the contracts at the tip by id. Undescribed models are counted apart, so that they give no other contract
	// a namesake, and thereby other fingerprints.
	idCounts, undescribedCounts map[string]int
}

// newBaseline takes the gate at the tip of the base, and the contracts on the old side of the change.
func newBaseline(g *gate, outside *consumers.Outside, old []*contract.Contract) *baseline {
	b := &baseline{
		gate: g, outside: outside, tips: map[*contract.Contract]*contract.Contract{},
		idCounts: map[string]int{}, undescribedCounts: map[string]int{},
	}
	for _, c := range g.contracts {
		if c.Undescribed {
			b.undescribedCounts[c.ID]++
		} else {
			b.idCounts[c.ID]++
		}
	}
	// Most contracts are the very same on both, and need no pairing.
	for _, p := range discover.Pair(without(old, g.contracts), without(g.contracts, old)).Pairs {
		b.tips[p.Old] = p.New
	}
	return b
}

func without(all, some []*contract.Contract) []*contract.Contract {
	isLeftOut := make(map[*contract.Contract]bool, len(some))
	for _, c := range some {
		isLeftOut[c] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(c *contract.Contract) bool { return isLeftOut[c] })
}

// inBoth returns the contracts that the two sides of a change share, in the order of the old side.
func inBoth(old, proposed []*contract.Contract) []*contract.Contract {
	return without(old, without(old, proposed))
}

// tip returns an old contract as it stands at the tip of the base. Its version, status, consumers and change policy are taken from there.
func (b *baseline) tip(old *contract.Contract) *contract.Contract { return cmp.Or(b.tips[old], old) }

// settingsFor returns the settings for a finding. They go by where the contract is on the base, so that a move does not escape them.
func (b *baseline) settingsFor(f *Finding) policy.Settings {
	if f.replacesOld() {
		return b.policy.For(b.tip(f.Old).Path())
	}
	return b.policy.For(f.New.Path())
}

// keyOf returns what fingerprints call a contract.
func (b *baseline) keyOf(c *contract.Contract) approval.ContractKey {
	count := b.idCounts[c.ID]
	if c.Undescribed {
		count += b.undescribedCounts[c.ID]
	}
	return approval.ContractKey{ID: c.ID, Path: c.Path(), HasNamesake: count > 1}
}

// breaksAt returns what an approval must cover of a change of c: a break for each of the targets.
func (b *baseline) breaksAt(c *contract.Contract, change diff.Change, targets []diff.Target) []approval.Break {
	var breaks []approval.Break
	for _, t := range targets {
		breaks = append(breaks, approval.Break{
			Fingerprints: b.keyOf(c).OfChange(change, t), Subject: subjectOf(c, t), Message: change.Message, Rule: change.Rule.ID,
		})
	}
	return breaks
}

// breaksOf returns the breaks for all targets of the wanted changes of c.
func (b *baseline) breaksOf(c *contract.Contract, changes []diff.Change, isWanted func(diff.Change) bool) []approval.Break {
	var breaks []approval.Break
	for _, change := range changes {
		if isWanted(change) {
			breaks = append(breaks, b.breaksAt(c, change, change.Targets)...)
		}
	}
	return breaks
}

// subjectOf returns what reports call the target of a change of c.
func subjectOf(c *contract.Contract, t diff.Target) string {
	if t.Model == nil && t.Subject == c.ID {
		return c.Label()
	}
	return t.Subject
}

// request returns the request for an approval. Path is the file whose fallback owners and code owners can stand in.
func (b *baseline) request(r *approval.Requirement, path string) request {
	r.State = approval.Waiting
	r.Identity = b.outside.IdentityOf(consumers.Node{Name: r.Name, Home: r.Home})
	return request{Requirement: r, path: path}
}

// askConsumer returns the request that a consumer approve some breaks of a contract, which may have a finding.
func (b *baseline) askConsumer(consumer consumers.Consumer, c *contract.Contract, f *Finding, breaks []approval.Break) request {
	r := requirementFor(consumer, c.Label(), b.exemptionOf(c))
	r.Breaks = breaks
	asked := b.request(r, c.Path())
	asked.finding = f
	return asked
}

// askStandIn returns the request that somebody approve some breaks of a contract for the consumers that nobody has declared.
func (b *baseline) askStandIn(c *contract.Contract, breaks []approval.Break) request {
	r := &approval.Requirement{Party: approval.ForUnknown, Contract: c.Label(), Exemption: b.exemptionOf(c), Pos: c.Pos, Breaks: breaks}
	return b.request(r, c.Path())
}

// requirementFor returns a consumer's requirement before any break has called for it.
func requirementFor(c consumers.Consumer, contractLabel string, e approval.Exemption) *approval.Requirement {
	owners := approval.Panel{Role: approval.Owners, Handles: c.Owners}
	return &approval.Requirement{
		Party: approval.ForConsumer, Name: c.Name, Home: c.Home, Pos: c.Pos(), Contract: contractLabel, Exemption: e,
		Panels: []approval.Panel{owners}, Approvers: owners, State: approval.Spared,
	}
}
