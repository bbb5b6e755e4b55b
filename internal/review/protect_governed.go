package review

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
	"github.com/countersign/countersign/internal/tree"
)

// mostGoverned bounds the repositories that one review reads, at two or three calls each.
const mostGoverned = 100

// protectGovernedRepositories asks the consumers whom an edit of the organisation's policy leaves less protected.
// That policy governs every repository without one of its own.
func protectGovernedRepositories(ctx context.Context, c *change, adminDecides bool) (outcome, error) {
	if c.outside.Organisation == nil || !c.governsOthers() || adminDecides || !mayLoosenDefaults(c.policies) {
		return outcome{}, nil
	}
	repositories, err := c.outside.Organisation.Repositories(ctx)
	if err != nil {
		return outcome{}, err
	}
	var found outcome
	if len(repositories) > mostGoverned {
		// Where the policy has admins, every edit goes to them already.
		if len(c.policy.Admins) == 0 {
			reason := fmt.Sprintf("The policy is that of more than %d repositories, too many to tell whom its edit affects.", mostGoverned)
			found.ask(askAdmin(c, reason))
		}
		return found, nil
	}
	for _, repository := range repositories {
		if path.Base(repository.Name) == policy.DefaultsRepository {
			continue
		}
		asked, err := protectGoverned(ctx, c, repository)
		if err != nil {
			return outcome{}, err
		}
		found.add(asked)
	}
	return found, nil
}

// mayLoosenDefaults reports whether an edit of the organisation's policy can take protection away in the governed repositories.
func mayLoosenDefaults(p policies) bool {
	// The declarations that the policy had are compared by name. A further one can add owners to a consumer in a contract.
	isNew := func(d policy.Consumer) bool {
		return d.Origin == contract.InPolicy && !p.before.relianceOnTarget(d).IsDeclared()
	}
	return !p.before.OnlyReports() && (p.editsRules() || slices.ContainsFunc(p.after.Consumers, isNew))
}

// protectGoverned reviews the edit as if it were an edit of one repository's own policy, unless that repository has one.
func protectGoverned(ctx context.Context, c *change, repository consumers.Repository) (outcome, error) {
	files, err := c.outside.Organisation.Tree(ctx, repository.Home)
	if err != nil || has(files, policy.Path) {
		return outcome{}, err
	}
	t, err := transitionIn(ctx, c.outside.Organisation, repository, files, c.policies)
	if err != nil {
		return outcome{}, err
	}
	there, err := t.compareAll(ctx, unchanged(t.contracts))
	if err != nil {
		return outcome{}, err
	}
	var found outcome
	for _, r := range there.requests {
		if r.Exemption != approval.Enforced {
			continue
		}
		adopted, err := adopt(ctx, c, *r.Requirement, repository.Home, t.policy.For(r.path).FallbackOwners)
		if err != nil {
			return outcome{}, err
		}
		found.ask(adopted)
	}
	return found, nil
}

// transitionIn returns the transition that an edit of the organisation's policy makes in a governed repository.
func transitionIn(
	ctx context.Context, o consumers.Organisation, repository consumers.Repository, files tree.Tree, edit policies,
) (*transition, error) {
	p := policies{base: edit.base.asDefault(), before: edit.before.asDefault(), after: edit.after.asDefault(), isEdited: true}
	catalog, err := discover.Scope{Policy: p.base.Policy}.Load(ctx, files, nil)
	if err != nil {
		return nil, err
	}
	inNewScope, err := p.rescope(ctx, catalog, files)
	if err != nil {
		return nil, err
	}
	// Nothing is concealed yet: adopt does that for the report of the organisation's own repository.
	outside := consumers.NewOutside(o, repository.Name, false)
	p, err = p.withOutsideConsumers(ctx, outside, catalog, catalog, inNewScope)
	if err != nil {
		return nil, err
	}
	rules, err := ReadCodeOwners(files)
	if err != nil {
		return nil, err
	}
	contracts := catalog.Contracts()
	g := newGate(p.base.Policy, repository.Name, repository.DefaultBranch, contracts)
	g.inputs = catalog.Inputs()
	t := newTransition(newBaseline(g, outside, contracts), p, contracts, contracts, inNewScope.Contracts())
	t.before.codeOwners, t.after.codeOwners = rules, rules
	return t, nil
}

// adopt returns the request, in this review, for a requirement that was found in another repository.
func adopt(ctx context.Context, c *change, r approval.Requirement, from contract.Home, fallbackOwners []policy.Handle) (request, error) {
	name := quote(r.Contract)
	r.Pos = contract.Start(policy.Path)
	if c.outside.Hides(from) {
		r.Contract, r.Breaks = "", relocate(r.Breaks, from, name, "a contract of a private repository")
	} else {
		r.Contract, r.Breaks = from.Name+":"+r.Contract, relocate(r.Breaks, from, name, name+" in "+quote(from.Name))
	}
	isConsumer := r.Party == approval.ForConsumer
	if isConsumer && r.Home.ID == 0 {
		r.Home = from
	}
	if isConsumer && c.outside.Hides(r.Home) {
		shown, err := c.outside.ConcealConsumer(ctx, consumers.Node{Name: r.Name, Home: r.Home}, r.Panels[0].Handles)
		if err != nil {
			return request{}, err
		}
		r.Name, r.Home = shown.Name, shown.Home
	}
	r.Panels = append(slices.Clip(r.Panels), approval.Panel{Role: approval.FallbackOwners, Handles: fallbackOwners})
	// Those people often have no access to this repository, which must not leave their word to any of its writers.
	if isConsumer || len(fallbackOwners) > 0 {
		r.Panels = append(r.Panels, approval.Panel{Role: approval.Administrators})
	}
	return c.request(&r, policy.Path), nil
}

// relocate returns the breaks of a contract in another repository, with that repository in their fingerprints
// and with the contract's name replaced in their messages.
func relocate(breaks []approval.Break, from contract.Home, name, replacement string) []approval.Break {
	relocated := make([]approval.Break, len(breaks))
	for i, b := range breaks {
		relocated[i] = approval.Break{Subject: b.Subject, Rule: b.Rule, Message: strings.ReplaceAll(b.Message, name, replacement)}
		for _, f := range b.Fingerprints {
			relocated[i].Fingerprints = append(relocated[i].Fingerprints, f.InRepository(from))
		}
	}
	return relocated
}
