package review

import (
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// A change is everything that the later stages know of a pull request. They do not alter it, apart from what its readers remember.
type change struct {
	*baseline
	in       Input
	sides    *sides
	policies policies
	// isIndexed is set where every repository of the organisation has been read once.
	isIndexed bool

	// oldFiles and newFiles are the files that read differently before and after the change.
	oldFiles, newFiles []*discover.File
	// formerFiles has, by the path of each of the newFiles, the old file that it succeeds.
	formerFiles map[string]*discover.File
	// oldContracts and newContracts are all the contracts on the two sides, as the policy in force finds them.
	oldContracts, newContracts []*contract.Contract
	// inNewScope are the contracts after the change, as the edited policy would find them.
	inNewScope []*contract.Contract
	// familiesBefore and familiesAfter are the families among the oldContracts and the newContracts.
	familiesBefore, familiesAfter *discover.Families

	// These read what only some reviews need, and remember it.
	history   *history
	producers *producers
	inspector *inspector
	readers   *readerFinder
}

// loadChange completes the sides of a change with the consumers that are declared outside its policies.
func loadChange(ctx context.Context, in Input, s *sides) (*change, error) {
	outside := consumers.NewOutside(in.Organisation, in.Repository, in.Public)
	c := &change{
		in: in, sides: s,
		oldFiles: differing(s.old, s.proposed), newFiles: differing(s.proposed, s.old), formerFiles: map[string]*discover.File{},
		oldContracts: s.old.Contracts(), newContracts: s.proposed.Contracts(),
		history: newHistory(in.History, s.baseFiles, s.scope), producers: newProducers(in), inspector: &inspector{},
	}
	c.familiesBefore, c.familiesAfter = discover.NewFamilies(c.oldContracts), discover.NewFamilies(c.newContracts)
	for _, f := range c.oldFiles {
		c.formerFiles[f.Path] = f
	}

	var err error
	if outside.Organisation != nil {
		// This is asked before the declarations are, so that none can arrive unseen in between.
		c.isIndexed, err = outside.Organisation.Indexed(ctx)
		if err != nil {
			return nil, err
		}
	}
	inNewScope, err := s.policies.rescope(ctx, s.proposed, s.afterFiles)
	if err != nil {
		return nil, err
	}
	c.inNewScope = inNewScope.Contracts()
	c.policies, err = s.policies.withOutsideConsumers(ctx, outside, s.base, s.old, inNewScope)
	if err != nil {
		return nil, err
	}

	inputs := s.old.Inputs()
	maps.Copy(inputs, s.proposed.Inputs())
	c.baseline = newBaseline(newGate(c.policies.base.Policy, in.Repository, in.Branch, s.base.Contracts()), outside, c.oldContracts)
	c.inputs = inputs
	c.readers = newReaderFinder(c)
	c.readElsewhere, err = c.readers.informalReadElsewhere(ctx)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// changeOfFiles returns the change from one named file to another. It has no trees, and the policy is not edited.
func changeOfFiles(before, after *discover.File, p loadedPolicy, now time.Time) *change {
	base := newBaseline(newGate(p.Policy, "", "", before.Contracts), consumers.NewOutside(nil, "", false), before.Contracts)
	base.filesAreNamed = true
	c := &change{
		baseline: base, in: Input{Now: now}, sides: &sides{}, policies: policies{base: p, before: p, after: p, isGiven: true},
		oldFiles: []*discover.File{before}, newFiles: []*discover.File{after}, formerFiles: map[string]*discover.File{after.Path: before},
		oldContracts: before.Contracts, newContracts: after.Contracts, inNewScope: after.Contracts,
		familiesBefore: discover.NewFamilies(before.Contracts), familiesAfter: discover.NewFamilies(after.Contracts),
		history: &history{}, inspector: &inspector{},
	}
	c.readers = newReaderFinder(c)
	return c
}

// differing returns the files of a catalog that the other has not read from the same inputs.
func differing(c, other *discover.Catalog) []*discover.File {
	return slices.DeleteFunc(c.Sorted(), func(f *discover.File) bool { return other.Files[f.Path] == f })
}

// isUnreadable reports whether a file seems meant as a contract, and cannot be read.
func isUnreadable(f *discover.File) bool { return f != nil && f.Fault != nil && f.Plausible }

// holdsDefaults reports whether the policy under review is the organisation's.
func (c *change) holdsDefaults() bool { return path.Base(c.repository) == policy.DefaultsRepository }

// governsOthers reports whether the change would reach the branch from which other repositories take their policy.
func (c *change) governsOthers() bool { return c.holdsDefaults() && c.in.IsDefaultBranch }

// overallExemption returns the exemption of something that can affect any path.
func (c *change) overallExemption() approval.Exemption {
	// The `branches` of an organisation's policy are about the other repositories.
	if c.governsOthers() && !c.policy.OnlyReports() {
		return approval.Enforced
	}
	return c.exemptionUnder(c.policy.OnlyReports())
}
