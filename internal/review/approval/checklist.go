// Package approval decides whether the things that hold up a change have been cleared.
//
// A review leaves a [Checklist] of problems, required approvals and waits. [Appoint] finds the people who can give each
// approval, and [Checklist.Decide] applies a pull request's reviews, the time that has passed and its waivers. Approvals and
// waivers are stored as fingerprints, all of which are made in fingerprint.go.
package approval

import (
	"slices"
	"time"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
)

// A Checklist is everything that stands between a change and its merge.
type Checklist struct {
	Problems     []Problem
	Requirements []*Requirement
	Waits        []*Wait

	// Branch is the base's name. A waiver holds on one branch only, since each branch has its own admins.
	Branch string
	// Contents identifies the files that have changed. A problem may hide any break, so its waiver holds for these files only.
	Contents string
	// Concealed holds the handles that reports must not show.
	Concealed map[policy.Handle]bool

	// Authors is set by Appoint.
	Authors Authors
	// Waivers is set by Decide, to the waivers that lift anything.
	Waivers []Waiver
	// Expires is when the verdict may change with nothing else happening. It is zero if the verdict cannot.
	Expires time.Time
}

// Conceals reports whether a handle must stay out of reports, since it could give away the name of a private repository.
func (c *Checklist) Conceals(h policy.Handle) bool { return c.Concealed[h] }

// ExpireAt brings Expires forward to t. A zero t changes nothing.
func (c *Checklist) ExpireAt(t time.Time) {
	if t.IsZero() {
		return
	}
	if c.Expires.IsZero() || t.Before(c.Expires) {
		c.Expires = t
	}
}

// Fingerprints returns, sorted, the fingerprints of every break that needs an approval or has to wait.
func (c *Checklist) Fingerprints() []Fingerprint {
	all := []Fingerprint{}
	for _, r := range c.Requirements {
		for _, b := range r.Breaks {
			all = append(all, b.Fingerprints...)
		}
	}
	for _, w := range c.Waits {
		for _, b := range w.Breaks {
			all = append(all, b.Fingerprints...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Shown returns, sorted, the fingerprints of what a report tells a reviewer: each break, and who can clear it for whom.
// An approval that is given on that report counts for no more.
func (c *Checklist) Shown() []Fingerprint {
	all := c.Fingerprints()
	for _, r := range c.Requirements {
		seats := r.Approvers.Handles
		if r.Approvers.Role.GoesByAccess() {
			seats = []policy.Handle{seatByAccess}
		}
		for _, b := range r.Breaks {
			for _, seat := range seats {
				all = append(all, ofRequest(r, seat, b)...)
			}
		}
	}
	if len(all) > 0 {
		all = append(all, recordsWhoWasAsked)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// An Exemption is a reason to report something without enforcing it.
type Exemption string

// The exemptions.
const (
	Enforced    Exemption = ""
	ReportMode  Exemption = "report-mode"
	OtherBranch Exemption = "other-branch"
	DraftStatus Exemption = "draft"
)

// A Problem is a fault for which the change under review answers.
type Problem struct {
	contract.Problem
	Exemption Exemption
	// Fix is the edit that would mend a version where it stands, if any would.
	Fix *Fix
	// Draft has the lines of a text that would mend the problem.
	Draft []string
	// IsElsewhere is set where Pos is in a file of another repository.
	IsElsewhere bool
	// Contract is the label of the contract whose source drifts, and Reliants are the consumers who rely on what that breaks.
	Contract string
	Reliants []Reliant
}

// A Reliant is a consumer whom a problem concerns. It is named, and not yet asked.
type Reliant struct {
	Name string
	Home contract.Home
	// Evidence is set for a consumer that is inferred.
	Evidence []Evidence
}

// Blocks reports whether the problem fails the check.
func (p Problem) Blocks() bool { return !p.Warning && p.Exemption == Enforced }

// A Fix replaces the text Old at a problem's position with New.
type Fix struct{ Old, New string }

// A Break is one thing that an approval covers.
type Break struct {
	// Fingerprints name the break in several ways. An approver who has seen any of them has seen the break.
	Fingerprints []Fingerprint
	// Subject is the element that breaks. It is empty for an edit of the policy or of a consumer's declaration.
	Subject string
	Message string
	// Rule is the id of the rule, where a change of a contract is the cause.
	Rule string
}
