package review

import (
	"context"
	"path"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
	"github.com/countersign/countersign/internal/tree"
)

// A PolicyFile is a policy that may be yet to be read. A nil PolicyFile is the empty policy.
type PolicyFile struct {
	// Path is what messages call the file.
	Path string
	File tree.File
	// Read stands for the file, if that has been read and found sound.
	Read *policy.Policy
}

// A loadedPolicy is as much of a policy file as could be read.
type loadedPolicy struct {
	*policy.Policy
	problems []contract.Problem
	// path is what messages call the file.
	path string
	// isDefault is set for the organisation's policy.
	isDefault bool
	// declared counts the consumers in the file itself, which come before any that are added from outside.
	declared int
}

// load reads the policy, and gives its declarations their origin.
func (f *PolicyFile) load(origin contract.Origin) (loadedPolicy, error) {
	if f == nil {
		return loadedPolicy{Policy: &policy.Policy{}}, nil
	}
	loaded := loadedPolicy{Policy: f.Read, path: f.Path, isDefault: origin == contract.InDefaultPolicy}
	if f.Read == nil {
		var err error
		loaded.Policy, loaded.problems, err = policy.Read(f.Path, f.File)
		if err != nil {
			return loadedPolicy{}, err
		}
	}
	loaded.Policy = consumers.WithOrigin(loaded.Policy, origin)
	if loaded.isDefault {
		// Sources are paths in the repository that holds the file.
		loaded.Sources = nil
	}
	loaded.declared = len(loaded.Consumers)
	return loaded, nil
}

func (p loadedPolicy) isBroken() bool { return len(p.problems) > 0 }

// scope returns where the policy has contracts looked for.
func (p loadedPolicy) scope(anywhere bool) discover.Scope {
	// The list of contracts may be in the very part that is broken.
	mayHaveLostList := p.isBroken() && len(p.Contracts) == 0
	return discover.Scope{Policy: p.Policy, Anywhere: anywhere || mayHaveLostList}
}

// asDefault returns a repository's policy as the organisation's, without the consumers that were added from outside its file.
func (p loadedPolicy) asDefault() loadedPolicy {
	own := *p.Policy
	own.Consumers = own.Consumers[:p.declared]
	p.Policy = consumers.WithOrigin(&own, contract.InDefaultPolicy)
	p.isDefault = true
	return p
}

// A policySource finds the policy that holds for a tree.
type policySource struct {
	// given, if set, holds for every tree.
	given *PolicyFile
	// fetchDefault, if set, is asked for a tree that has no policy.
	fetchDefault func(context.Context) (*PolicyFile, error)
}

func (s policySource) policyIn(ctx context.Context, files tree.Tree) (loadedPolicy, error) {
	file, hasOwn := files[policy.Path]
	switch {
	case s.given != nil:
		return s.given.load(contract.InPolicy)
	case hasOwn:
		return (&PolicyFile{Path: policy.Path, File: file}).load(contract.InPolicy)
	case s.fetchDefault == nil:
		return loadedPolicy{Policy: &policy.Policy{}}, nil
	}
	fallback, err := s.fetchDefault(ctx)
	if err != nil {
		return loadedPolicy{}, err
	}
	return fallback.load(contract.InDefaultPolicy)
}

// The policies of a change are the one that is enforced, and the two sides of an edit of it.
type policies struct {
	base, before, after loadedPolicy
	// isEdited is set where the change touches the file.
	isEdited bool
	// isGiven is set where the caller chose the policy.
	isGiven bool
}

func loadPolicies(ctx context.Context, in Input, before, after tree.Tree) (policies, error) {
	source := policySource{given: in.Policy, fetchDefault: in.DefaultPolicy}
	if in.IsDefaultBranch && path.Base(in.Repository) == policy.DefaultsRepository {
		// This file is the organisation's policy, so to delete it leaves none to fall back on.
		source.fetchDefault = nil
	}
	base, err := source.policyIn(ctx, in.governingTree())
	if err != nil {
		return policies{}, err
	}
	p := policies{base: base, before: base, after: base, isGiven: in.Policy != nil}
	p.isEdited = !p.isGiven && !tree.Same(before, after, policy.Path)
	if p.isEdited {
		p.before, err = source.policyIn(ctx, before)
		if err != nil {
			return policies{}, err
		}
		p.after, err = source.policyIn(ctx, after)
		if err != nil {
			return policies{}, err
		}
	}
	if p.before.isBroken() {
		p.before = base
	}
	if base.isBroken() {
		// Of a broken policy, only where the contracts and their sources are and who can repair it is kept.
		p.base.Policy = &policy.Policy{Contracts: base.Contracts, Ignore: base.Ignore, Sources: base.Sources, Admins: base.Admins}
	}
	return p, nil
}

// isSoundEdit reports whether the change edits the policy, and leaves it readable.
func (p policies) isSoundEdit() bool { return p.isEdited && !p.after.isBroken() }

// editsRules reports whether the change edits more of the policy than its consumers and samples.
func (p policies) editsRules() bool {
	return p.isEdited && !slices.Equal(p.before.JudgingStatements(), p.after.JudgingStatements())
}

// rescope returns a catalog of some files as the edited policy would find it.
func (p policies) rescope(ctx context.Context, read *discover.Catalog, files tree.Tree) (*discover.Catalog, error) {
	before, after := read.Scope, read.Scope
	before.Policy, after.Policy = p.before.Policy, p.after.Policy
	if p.after.isBroken() || before.String() == after.String() {
		return read, nil
	}
	return after.Load(ctx, files, nil)
}

// withOutsideConsumers gives each policy the consumers that are declared outside its file: by the products in its catalog,
// and by the other repositories that it admits.
func (p policies) withOutsideConsumers(
	ctx context.Context, outside *consumers.Outside, base, before, after *discover.Catalog,
) (policies, error) {
	declared, err := outside.Declarations(ctx)
	if err != nil {
		return policies{}, err
	}
	for _, side := range []struct {
		*loadedPolicy
		catalog *discover.Catalog
	}{{&p.base, base}, {&p.before, before}, {&p.after, after}} {
		if side.isDefault {
			side.Policy, err = outside.ConcealDefaults(ctx, side.Policy)
			if err != nil {
				return policies{}, err
			}
		}
		admitted, err := outside.Admit(ctx, side.Policy, side.isDefault, declared)
		if err != nil {
			return policies{}, err
		}
		side.Policy = side.With(slices.Concat(consumers.Ports(side.catalog), admitted)...)
	}
	return p, nil
}

// markProblemsElsewhere marks the problems that stand in the policy of another repository.
func (p policies) markProblemsElsewhere(problems []approval.Problem) {
	isElsewhere := map[string]bool{}
	for _, side := range []loadedPolicy{p.base, p.before, p.after} {
		if side.isDefault {
			isElsewhere[side.path] = true
		}
		for _, d := range side.Consumers {
			if d.Origin == contract.InOtherRepository {
				isElsewhere[d.Pos.Path] = true
			}
		}
	}
	for i := range problems {
		if isElsewhere[problems[i].Pos.Path] {
			problems[i].IsElsewhere = true
		}
	}
}

// samples returns the samples that the change would leave, and then those of the base.
// A change can say how a file is to be read, and cannot exempt the file from its own review.
func (p policies) samples() []policy.Sample {
	if !p.isSoundEdit() {
		return p.base.Samples
	}
	return slices.Concat(p.after.Samples, p.base.Samples)
}

func (p policies) isSample(path string) bool {
	return slices.ContainsFunc(p.samples(), func(s policy.Sample) bool { return s.MatchesFile(path) })
}
