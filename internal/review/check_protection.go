package review

import (
	"context"
	"reflect"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff/match"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// checkProtection asks everybody whom the change leaves less protected, as a break would. Otherwise a break could merge unasked
// in two steps. It finds such changes by their effect: it compares what each consumer has from the gate before and after.
func checkProtection(ctx context.Context, c *change, compared *comparison) (outcome, error) {
	t, err := transitionOf(ctx, c, compared)
	if err != nil {
		return outcome{}, err
	}
	pairs := slices.Concat(compared.pairs.Pairs, unchanged(untouchedButReached(c, compared, t.after.lostSources)))
	found, err := t.compareAll(ctx, pairs)
	if err != nil {
		return outcome{}, err
	}
	unbound, err := protectBindings(ctx, c, t, compared.pairs.Pairs)
	found.add(unbound)
	if err != nil || !c.policies.isEdited && len(t.after.lostSources) == 0 {
		return found, err
	}
	readers, err := protectReaders(ctx, c, t, pairs)
	found.add(readers)
	if err != nil || !c.policies.isEdited {
		return found, err
	}
	crossRepo, err := protectCrossRepoConsumers(ctx, c, t.adminDecides)
	if err != nil {
		return outcome{}, err
	}
	governed, err := protectGovernedRepositories(ctx, c, t.adminDecides)
	if err != nil {
		return outcome{}, err
	}
	found.add(crossRepo)
	found.add(governed)
	return found, nil
}

// transitionOf returns the transition that a change makes in its own repository.
func transitionOf(ctx context.Context, c *change, compared *comparison) (*transition, error) {
	t := newTransition(c.baseline, c.policies, c.oldContracts, c.newContracts, c.inNewScope)
	t.findings = compared.byTip(c.baseline)

	t.after.lostSources = c.lostSources(compared)

	var err error
	isMove := func(p match.Pair[*contract.Contract]) bool { return p.Old.Path() != p.New.Path() }
	hasMoves := slices.ContainsFunc(compared.pairs.Pairs, isMove)
	if c.policies.isEdited || hasMoves {
		t.before.codeOwners, err = ReadCodeOwners(c.in.governingTree())
		if err != nil {
			return nil, err
		}
		t.after.codeOwners = t.before.codeOwners
	}
	// An edit of CODEOWNERS counts only beside a move, which can take its line along.
	// Any other is left to GitHub's review by code owners.
	if hasMoves && len(unlike(c.sides.baseFiles, c.sides.afterFiles, CodeOwnersPaths)) > 0 {
		t.after.codeOwners, err = ReadCodeOwners(c.sides.afterFiles)
		if err != nil {
			return nil, err
		}
	}
	if !c.policies.isEdited {
		return t, nil
	}
	// On the command line nothing says that a repository without a policy is guarded at all, so its first one is no loosening.
	t.sparesStandIns = c.outside.Organisation == nil && !has(c.in.Base, policy.Path)
	t.adminDecides, err = adminMustApprove(ctx, c)
	return t, err
}

// adminMustApprove reports whether an edit of the policy is held up until an admin other than its authors approves it.
func adminMustApprove(ctx context.Context, c *change) (bool, error) {
	// An admin's approval that is only reported is nobody's word.
	if c.overallExemption() != approval.Enforced || len(c.policy.Admins) == 0 {
		return false, nil
	}
	if c.in.Directory == nil {
		return true, nil
	}
	_, people, err := approval.WhoCanWaive(ctx, c.in.Directory, c.policy.Admins, c.in.Authors)
	return len(people) > 0, err
}

// untouchedButReached returns the contracts that the change leaves as they are, and whose protection it may alter all the same.
func untouchedButReached(c *change, compared *comparison, lostSources map[*contract.Contract][]string) []*contract.Contract {
	untouched := inBoth(c.oldContracts, c.newContracts)
	if c.policies.isEdited || !reflect.DeepEqual(c.policies.before.Consumers, c.policies.after.Consumers) {
		return untouched
	}
	// Another version that satisfies a stale pin ends that pin's use of this one.
	families := map[string]bool{}
	for _, pair := range compared.pairs.Pairs {
		families[consumers.FamilyOf(pair.New)] = true
	}
	for _, added := range compared.pairs.Added {
		families[consumers.FamilyOf(added)] = true
	}
	return slices.DeleteFunc(untouched, func(one *contract.Contract) bool {
		return !families[consumers.FamilyOf(one)] && len(lostSources[one]) == 0
	})
}

// unchanged pairs each contract with itself.
func unchanged(contracts []*contract.Contract) []match.Pair[*contract.Contract] {
	pairs := make([]match.Pair[*contract.Contract], len(contracts))
	for i, c := range contracts {
		pairs[i] = match.Pair[*contract.Contract]{Old: c, New: c}
	}
	return pairs
}
