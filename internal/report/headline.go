package report

// This file decides what the headline says. Each result is the name of a template in words.tmpl, which has the words.

import (
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/review"
)

// Subject returns the template for the first sentence of the headline: what the review is about.
func (v *view) Subject() string {
	switch {
	case v.IsLintOnly:
		return "subject.listing"
	case len(v.Drifting) > 0 && v.Breaks == 0:
		return "subject.drift"
	case len(v.Contracts) > 0:
		return "subject.contracts"
	case v.Undecided > 0:
		return "subject.undecided"
	case v.PolicyChanged:
		return "subject.policy"
	case v.Submodules > 0:
		return "subject.submodules"
	case len(v.Errors) > 0:
		return "subject.problems"
	}
	return "subject.nothing"
}

// Extent returns the template that says how much the contracts have changed.
func (v *view) Extent() string {
	switch {
	case v.Breaks > 0:
		return "extent.breaking"
	case v.Added == len(v.Contracts):
		return "extent.new"
	case v.Harmless > 0:
		return "extent.harmless"
	case len(v.Errors) > 0:
		return "extent.unknown"
	}
	return "extent.none"
}

// NextSteps returns the templates for the clauses of the headline's second sentence: what has to happen before the merge.
func (v *view) NextSteps() []string {
	if v.Verdict == review.Reported {
		return []string{"next.onlyReported"}
	}
	if v.AwaitsIndex && len(v.Blockers) == 0 {
		return []string{"next.index"}
	}
	if steps := v.stepsForPeople(); len(steps) > 0 {
		return steps
	}
	switch {
	case v.Period != "":
		return []string{"next.period"}
	case len(v.Waivers) > 0:
		return []string{"next.waived"}
	case len(v.Approving) > 0:
		return []string{"next.approved"}
	case len(v.Contracts) > 0 && !v.IsLintOnly:
		return []string{"next.none"}
	}
	return nil
}

// stepsForPeople returns the templates for what the author, the objectors and the approvers have to do.
func (v *view) stepsForPeople() []string {
	var steps []string
	isOfOtherSort := func(p problemView) bool { return p.Code != contract.SourceDrift }
	switch {
	case len(v.Blockers) > 0 && !slices.ContainsFunc(v.Blockers, isOfOtherSort):
		steps = append(steps, "next.drift")
	case len(v.Blockers) > 1:
		steps = append(steps, "next.fixAll")
	case len(v.Blockers) == 1 && slices.Contains(selfEvident, v.Blockers[0].Code):
		steps = append(steps, "next.remedy")
	case len(v.Blockers) == 1:
		steps = append(steps, "next.fixOne")
	}
	if len(v.Objecting) > 0 {
		steps = append(steps, "next.objection")
	}
	switch {
	case len(v.Awaited) > 0 && len(steps) > 0:
		steps = append(steps, "next.alsoApprove")
	case len(v.Awaited) > 0:
		steps = append(steps, "next.approve")
	}
	return steps
}

// selfEvident are the problems whose remedy can be understood without their message.
var selfEvident = []contract.Code{
	contract.RemovedTooEarly, contract.VersionNotBumped, contract.VersionLowered, contract.VersionRemoved, contract.VersionInvalid,
	contract.BreakInPlace, contract.Incompatible,
}
