package review

// This file decides which sources a change edits, and has package drift compare them once for all checks.

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/drift"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/tree"
)

func mayBeOfSource(name string) bool { return source.MayNeed(path.Base(name)) }

// editsOfSources returns those of some edited paths that may be a part of a source, going by names alone.
func editsOfSources(in Input, edited []string, named []policy.Source) []string {
	edited = slices.DeleteFunc(slices.Clone(edited), func(name string) bool { return !mayBeOfSource(name) })
	if len(edited) == 0 {
		return nil
	}
	sources := slices.Concat(source.Find(in.Base), source.Find(in.Head))
	for _, entry := range named {
		if src, exists := source.At(in.Base, entry.Path); exists && !entry.IsNone() {
			sources = append(sources, src)
		}
	}
	return slices.DeleteFunc(edited, func(name string) bool {
		return !source.IsMigrationInCode(name) && !slices.ContainsFunc(sources, func(s source.Source) bool { return s.MayDependOn(name) })
	})
}

// mayDrift reports, without fetching anything, whether some edited paths could break a contract through its source. It spares a
// repository without contracts the calls that it takes to be sure of that.
func (in Input) mayDrift(ctx context.Context, edited, sourceEdits []string) (bool, error) {
	if has(in.governingTree(), policy.Path) {
		// The policy can name any file as a source.
		return slices.ContainsFunc(edited, mayBeOfSource), nil
	}
	if len(sourceEdits) == 0 {
		return false, nil
	}
	usual := discover.Scope{Policy: &policy.Policy{}, Anywhere: in.Anywhere}
	if slices.ContainsFunc(slices.Collect(maps.Keys(in.Base)), func(name string) bool { return usual.Includes(in.Base, name) }) {
		return true, nil
	}
	if in.Organisation == nil || in.DefaultPolicy == nil {
		return in.DefaultPolicy != nil, nil
	}
	// The organisation's policy can have contracts looked for elsewhere.
	defaults, err := in.Organisation.Find(ctx, path.Join(path.Dir(in.Repository), policy.DefaultsRepository))
	if err != nil || defaults.ID != 0 {
		return true, err
	}
	isIndexed, err := in.Organisation.Indexed(ctx)
	return !isIndexed, err
}

// haveSources reports whether any of some contracts can be bound to a source.
func haveSources(contracts []*contract.Contract) bool {
	return slices.ContainsFunc(contracts, func(c *contract.Contract) bool { return len(drift.SubjectsOf(nil, c)) > 0 })
}

// partsOfSources returns a test of whether a file belongs to the migrations or a dump of a tree.
func partsOfSources(files tree.Tree) func(name string) bool {
	sources := source.Find(files)
	return func(name string) bool {
		return slices.ContainsFunc(sources, func(s source.Source) bool { return s.MayDependOn(name) && s.Kind != source.Python })
	}
}

// A sourceReview compares the sources on the two sides of a change when it is first asked.
type sourceReview struct {
	*change
	result *drift.Comparison
}

func (r *sourceReview) comparison(ctx context.Context, compared *comparison) (*drift.Comparison, error) {
	if r.result != nil {
		return r.result, nil
	}
	subjects := r.subjects(compared)
	if len(subjects) == 0 {
		r.result = &drift.Comparison{}
		return r.result, nil
	}
	after := r.policies.after
	if after.isBroken() {
		after = r.policies.before
	}
	before := drift.NewSurvey(r.sides.beforeFiles, r.policies.before.Policy, r.oldContracts)
	var err error
	r.result, err = drift.Compare(ctx, before.After(r.sides.afterFiles, after.Policy), subjects)
	return r.result, err
}

// subjects returns the models whose drift the change can alter: all of them if it edits a source or the policy, and otherwise those of
// the contracts that it edits.
func (r *sourceReview) subjects(compared *comparison) []drift.Subject {
	pairs := slices.Clone(compared.pairs.Pairs)
	if len(r.sides.sourceEdits) > 0 || r.policies.editsRules() {
		pairs = append(pairs, unchanged(without(r.oldContracts, without(r.oldContracts, r.newContracts)))...)
	}
	var subjects []drift.Subject
	for _, p := range pairs {
		if r.standsAlone(p.Old) && !p.New.Release.IsCopy {
			subjects = append(subjects, drift.SubjectsOf(p.Old, p.New)...)
		}
	}
	for _, added := range compared.pairs.Added {
		// A further release promises anew only what its predecessor has not.
		if r.standsAlone(added) && !added.Release.IsCopy {
			subjects = append(subjects, drift.SubjectsOfRelease(r.familiesBefore.Predecessor(added), added)...)
		}
	}
	return subjects
}

// lost returns the paths of the sources that the change unbinds each contract from. It lists both versions of the contract.
func (r *sourceReview) lost(ctx context.Context, compared *comparison) (map[*contract.Contract][]string, error) {
	result, err := r.comparison(ctx, compared)
	if err != nil {
		return nil, err
	}
	lost := map[*contract.Contract][]string{}
	for _, u := range result.Unbindings {
		lost[u.New] = union(lost[u.New], []string{u.Source.Path})
		if r.policies.isEdited {
			lost[u.Old] = lost[u.New]
		}
	}
	return lost, nil
}
