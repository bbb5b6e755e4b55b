// Package review decides whether a change of contracts may merge. It knows no network, database or clock.
//
// [Assess] passes values through these stages:
//
//  1. Load (sides.go, change.go) reads both sides of the change, its policies and the consumers that are declared for it.
//     The dbt models that the change reaches get the columns of their SQL (model_*.go).
//  2. Compare (compare.go) pairs old contracts with new ones, and makes a graded [Finding] of each pair.
//     It also compares the sources of their tables (sources.go).
//  3. The checks (check.go, and a file check_*.go for each) are functions of the change and its findings.
//     Each returns problems, requests for approval and waits, and none sees what another has returned.
//  4. Assemble (assemble.go) joins those into an [Assessment], and finds the people who can approve.
//
// The caller then hands the pull request's reviews, the time and the waivers to [approval.Checklist.Decide],
// and reads the [Assessment.Verdict].
package review

import (
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// An Assessment is all that a review has found.
type Assessment struct {
	approval.Checklist

	// Findings has the gravest first.
	Findings  []*Finding
	Notices   []*Notice
	Footprint Footprint
	// Admins are the admins of the policy in force.
	Admins []policy.Handle
	// NoCrossRepoIndex is set where there are breaks, and the consumers in other repositories cannot be known.
	NoCrossRepoIndex bool
	// PolicyChanged is set where the policy is edited in more than formatting. PolicyEdits says how, in a sentence each.
	PolicyChanged bool
	PolicyEdits   []string
	// Submodules counts the submodules under review that are changed. Their files cannot be read.
	Submodules int
	// Undecided counts the places in sources that may alter a contract's table, in a way that the files do not tell.
	Undecided int
	// IsLintOnly is set where contracts were read and not compared.
	IsLintOnly bool
}

// A Notice tells a consumer that something it relies on is now deprecated or, with IsOfBreak, that it breaks.
type Notice struct {
	consumers.Node
	Handles   []policy.Handle
	Subjects  []string
	Exemption approval.Exemption
	IsOfBreak bool
	// Evidence is set for a consumer that is inferred.
	Evidence []approval.Evidence
}

// A Verdict is the outcome of a review. A greater one is worse.
type Verdict int

// The verdicts.
const (
	Pass Verdict = iota
	// Reported would block, were it enforced.
	Reported
	NeedsApproval
	Fail
)

// under returns the verdict that is left of v by an exemption.
func (v Verdict) under(e approval.Exemption) Verdict {
	if e != approval.Enforced {
		return Reported
	}
	return v
}

// Verdict returns the outcome as things stand.
func (a *Assessment) Verdict() Verdict {
	verdict := Pass
	for _, p := range a.Problems {
		if !p.Warning {
			verdict = max(verdict, Fail.under(p.Exemption))
		}
	}
	for _, r := range a.Requirements {
		if r.Outstanding() {
			verdict = max(verdict, NeedsApproval.under(r.Exemption))
		}
	}
	if a.Awaits(approval.ReviewPeriod) || a.Awaits(approval.FirstIndex) {
		verdict = max(verdict, NeedsApproval)
	}
	return verdict
}

// Noteworthy reports whether anything has changed that people should be told of.
func (a *Assessment) Noteworthy() bool {
	return a.PolicyChanged || len(a.Findings) > 0 || len(a.Waivers) > 0 || len(a.Requirements) > 0 || a.Verdict() != Pass
}

// quote is short for contract.Quote, which nearly every message needs.
func quote(text string) string { return contract.Quote(text) }

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }
