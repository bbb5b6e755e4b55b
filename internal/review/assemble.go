package review

import (
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// assemble joins the findings and the outcome of the checks into an assessment.
func assemble(c *change, compared *comparison, found outcome) (*Assessment, error) {
	a := &Assessment{
		Checklist: approval.Checklist{
			Problems: distinct(found.problems), Waits: found.waits,
			Branch: c.branch, Contents: c.sides.contents, Concealed: c.outside.Concealed,
		},
		Findings: compared.findings, Notices: found.notices, Admins: c.policy.Admins,
		Footprint: c.sides.footprint(), Submodules: len(c.sides.submodules), Undecided: found.undecided,
		NoCrossRepoIndex: c.outside.Organisation == nil && slices.ContainsFunc(compared.findings, (*Finding).isEnforcedBreak),
	}
	a.Footprint.Everything = a.Footprint.Everything || found.dependsOnEverything
	a.Footprint.Relations = c.readers.keys()
	a.PolicyChanged, a.PolicyEdits = describePolicyEdit(c.policies, c.in.Public)
	for _, deadline := range found.deadlines {
		a.ExpireAt(deadline)
	}
	for _, f := range found.flows {
		f.finding.Downstream = f.links
	}
	var err error
	a.Requirements, err = withStandIns(c, joinRequests(found.requests))
	if err != nil {
		return nil, err
	}
	return a, nil
}

// distinct keeps the first of the problems that read the same.
func distinct(problems []approval.Problem) []approval.Problem {
	var kept []approval.Problem
	isKept := map[contract.Problem]bool{}
	for _, p := range problems {
		if !isKept[asShown(p)] {
			isKept[asShown(p)] = true
			kept = append(kept, p)
		}
	}
	return kept
}

// asShown returns the part of a problem that people see.
func asShown(p approval.Problem) contract.Problem {
	p.Key = ""
	return p.Problem
}

// joinRequests makes one requirement of all requests to a consumer about a finding, and lists it in that finding.
// It returns the requests that have breaks, in the order in which each got its first.
func joinRequests(requests []request) []request {
	type addressee struct {
		finding    *Finding
		consumer   consumers.Node
		isInferred bool
	}
	var joined []request
	known := map[addressee]*approval.Requirement{}
	for _, r := range requests {
		to := addressee{r.finding, consumers.Node{Name: r.Name, Home: r.Home}, r.IsInferred}
		earlier := known[to]
		switch {
		case earlier != nil && len(earlier.Breaks) > 0:
			earlier.Breaks = append(earlier.Breaks, r.Breaks...)
			continue
		case earlier != nil:
			// The consumer was spared so far, and keeps its place in the finding.
			*earlier = *r.Requirement
			r.Requirement = earlier
		case r.finding != nil:
			known[to] = r.Requirement
			r.finding.Consumers = append(r.finding.Consumers, r.Requirement)
		}
		if len(r.Breaks) == 0 {
			r.State = approval.Spared
			continue
		}
		joined = append(joined, r)
	}
	return joined
}

// withStandIns completes each requirement's panels with those who can stand in,
// so that no break merges on its author's word and none is left with nobody to ask.
func withStandIns(c *change, requests []request) ([]*approval.Requirement, error) {
	if len(requests) == 0 {
		return nil, nil
	}
	rules, err := ReadCodeOwners(c.in.governingTree())
	if err != nil {
		return nil, err
	}
	requirements := make([]*approval.Requirement, len(requests))
	for i, r := range requests {
		panels := slices.Concat(r.Panels, []approval.Panel{
			{Role: approval.FallbackOwners, Handles: c.policy.For(r.path).FallbackOwners},
			{Role: approval.CodeOwners, Handles: rules.handlesOf(r.path, c.policy)},
			{Role: approval.Writers},
		})
		r.Panels = slices.DeleteFunc(panels, func(p approval.Panel) bool { return len(p.Handles) == 0 && !p.Role.GoesByAccess() })
		r.Approvers = r.Panels[0]
		requirements[i] = r.Requirement
	}
	return requirements, nil
}
