package consumers

import (
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/policy"
)

// everyField stands, in a declaration's fields, for all of them.
const everyField = "*"

// A Coverage is the part of a contract that one declaration relies on.
type Coverage struct {
	Declaration contract.Consumer
	// IsWhole is set where the declaration relies on every field.
	IsWhole bool
	// Unknown are the listed fields that were found nowhere. Any such field makes the coverage whole.
	Unknown []string
	// DependsOnOthers is set where a field was looked for in other contracts, so that an edit of any can change the coverage.
	DependsOnOthers bool

	selected selection
}

// Coverage looks up a declaration's fields in c. A field that is missing there is still known if tip has it, which is the same
// contract at the tip of the base, or if another contract that the declaration names has it.
func (r *Registry) Coverage(d contract.Consumer, c, tip *contract.Contract) Coverage {
	coverage := Coverage{Declaration: d, selected: newSelection()}
	for _, path := range d.Fields {
		isSelected := coverage.selected.add(c, path)
		if isSelected || path == everyField || HasField(tip, path) {
			continue
		}
		i := slices.IndexFunc(r.policy.Consumers, func(declared policy.Consumer) bool { return declared.SameAs(d) })
		if i >= 0 {
			coverage.DependsOnOthers = true
		}
		if i < 0 || !r.isInOtherContract(r.policy.Consumers[i], tip, path) {
			coverage.Unknown = append(coverage.Unknown, path)
		}
	}
	coverage.IsWhole = ListsEverything(d) || len(coverage.Unknown) > 0
	return coverage
}

// ListsEverything reports whether a declaration relies on every field by its own word.
func ListsEverything(d contract.Consumer) bool {
	return len(d.Fields) == 0 || slices.Contains(d.Fields, everyField)
}

// isInOtherContract reports whether a field belongs to another contract than c that the declaration names too,
// as it does all those in a file or a package.
func (r *Registry) isInOtherContract(d policy.Consumer, c *contract.Contract, path string) bool {
	return slices.ContainsFunc(r.contracts, func(other *contract.Contract) bool {
		return HasField(other, path) && other.Family() != c.Family() && d.IsAbout(r.repository, other)
	})
}

// Lists reports whether the declaration lists a field, or a field that holds it.
func (c Coverage) Lists(f *contract.Field) bool { return c.selected.used.Fields[f] }

// CoversField reports whether the consumer would be asked about a break of a field.
func (c Coverage) CoversField(f *contract.Field) bool {
	return c.IsWhole || c.selected.parents[f] || c.Lists(f)
}

// covers reports whether the consumer relies on the target of a change.
func (c Coverage) covers(t diff.Target) bool {
	switch {
	case c.IsWhole || t.Model == nil:
		return true
	case t.Field != nil:
		return c.CoversField(t.Field)
	case t.Record != nil:
		return c.selected.used.Records[t.Record]
	}
	return c.selected.models[t.Model]
}

// An Interest says whether a declaration cares about a change in some way, given that it covers the change's target.
type Interest func(contract.Consumer, diff.Change) bool

// MustApprove is the Interest of a declaration whose consumer wants to be asked about such a change.
func MustApprove(d contract.Consumer, c diff.Change) bool {
	// A pinned consumer stays on its version when another becomes the latest.
	if c.Redirects && d.Version != "" {
		return false
	}
	isBreakForIt := c.IsBreak() || d.Strict && c.Rule.Widens
	return isBreakForIt && !Tolerates(d, c)
}

// IsNotified is the Interest of a declaration whose consumer is told of such a change, and need not approve it.
func IsNotified(d contract.Consumer, c diff.Change) bool {
	return c.Rule == diff.Deprecated && !MustApprove(d, c) && !Tolerates(d, c)
}

// Tolerates is the Interest of a declaration whose consumer has said that it need not hear of such a change.
func Tolerates(d contract.Consumer, c diff.Change) bool {
	return slices.Contains(d.Tolerates, c.Rule.ID)
}

// Targets returns the targets of a change in which any of the coverages has an interest.
func Targets(coverages []Coverage, change diff.Change, isInterested Interest) []diff.Target {
	var targets []diff.Target
	for _, t := range change.Targets {
		isReliedOn := slices.ContainsFunc(coverages, func(c Coverage) bool { return isInterested(c.Declaration, change) && c.covers(t) })
		if isReliedOn {
			targets = append(targets, t)
		}
	}
	return targets
}
