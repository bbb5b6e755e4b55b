// Package review decides whether a change of contracts may merge.
//
// Assess turns file trees into findings, problems and the approvals required.
// Settle then matches a pull request's reviews against those. Neither knows a
// network, a database or a clock.
package review

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/policy"
)

// An Assessment is all that a review has found.
type Assessment struct {
	Findings []*Finding
	Problems []Problem
	// Requirements are the approvals needed, those of every finding included.
	Requirements []*Requirement
	// PolicyChanged is set where the policy is edited in more than formatting, and
	// PolicyEdits say how, in a sentence each.
	PolicyChanged bool
	PolicyEdits   []string
	// Listing is set where contracts were read and not compared.
	Listing bool
}

// A Finding is what has happened to one contract.
type Finding struct {
	// Old is nil for a new contract, and New for one that is removed.
	Old, New *contract.Contract
	// Beside is set where New is a further major version, and Old stays as it is.
	Beside bool
	// BaseVersion is the version at the tip of the base.
	BaseVersion string
	Changes     []diff.Change
	// Bump is the highest level among the changes.
	Bump contract.Level
	// NextVersion is the lowest version that will do, where a bump is needed.
	NextVersion string
	// Compatible has an entry for each direction that could be decided.
	Compatible map[contract.Direction]bool
	// Exemption says why the finding blocks nothing, if it does not.
	Exemption Exemption
	// Consumers has one entry for each consumer, spared or not.
	Consumers []*Requirement
}

// Contract returns the new version, or the old one of a contract that is removed.
func (f *Finding) Contract() *contract.Contract {
	if f.New != nil {
		return f.New
	}
	return f.Old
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

// A Problem is one that this review answers for.
type Problem struct {
	contract.Problem
	Exemption Exemption
	// Fix is the text that would mend a version where it stands, if any would.
	Fix *Fix
}

// A Fix replaces the text Old at a problem's position.
type Fix struct{ Old, New string }

// A Requirement is one party's approval.
type Requirement struct {
	Party Party
	// Name is the consumer's.
	Name string
	// Contract is what the contract is called, where the approval is about one.
	Contract  string
	Breaks    []Break
	Exemption Exemption
	// OnOtherVersion marks a consumer whose declared range leaves out the contract.
	OnOtherVersion bool
	// Pos is where the consumer is declared.
	Pos contract.Position

	// Approvers are the first of the panels that can answer.
	Approvers Panel
	State     State
	// By is the person whose review brought the state about.
	By Person
	// Unseen are the breaks that a lapsed approval does not cover. There are
	// none where it is not known what the approver saw.
	Unseen []Break
	// Round tells one occasion for asking from the next: it is the id of the
	// last review that no longer counts.
	Round int64

	// path is the file whose fallbacks apply.
	path string
	// panels are tried in order, and the last can always answer.
	panels []Panel
}

// A Party is on whose behalf an approval is needed.
type Party string

// The parties.
const (
	ForConsumer Party = "consumer"
	// ForUnknown stands in for consumers that nobody has declared.
	ForUnknown Party = "fallback"
	ForPolicy  Party = "policy"
)

// A Panel is people of whom any one may approve.
type Panel struct {
	Role    Role
	Handles []policy.Handle
}

// A Role is why a panel is asked. The last two go by access, and have no handles.
type Role string

// The roles.
const (
	Owners         Role = "owners"
	PolicyAdmins   Role = "admins"
	FallbackOwners Role = "fallback_owners"
	CodeOwners     Role = "codeowners"
	Administrators Role = "administrators"
	Writers        Role = "writers"
)

// A State is how a requirement stands.
type State string

// The states.
const (
	Spared           State = "spared"
	Waiting          State = "waiting"
	Lapsed           State = "lapsed"
	ChangesRequested State = "changes_requested"
	Approved         State = "approved"
)

// Outstanding reports whether the requirement is still to be met.
func (r *Requirement) Outstanding() bool { return r.State != Approved && r.State != Spared }

// A Break is one thing that an approval covers.
type Break struct {
	// Fingerprints name the break in several ways. To have seen any is enough.
	Fingerprints []Fingerprint
	// Subject is the element broken. It is empty for an edit of the policy or of
	// a consumer's declaration.
	Subject string
	Message string
}

// A Fingerprint identifies a break without lines or commits, so that it outlasts
// a rebase. Approvals are stored as fingerprints: how one is made must not change.
type Fingerprint string

func fingerprint(contractKey, rule, subject, before, after string) Fingerprint {
	sum := sha256.Sum256(fmt.Appendf(nil, "[%q %q %q %q %q]", contractKey, rule, subject, before, after))
	return Fingerprint(hex.EncodeToString(sum[:16]))
}

// Fingerprints returns, sorted, those of every break that needs anyone's approval.
func (a *Assessment) Fingerprints() []Fingerprint {
	all := []Fingerprint{}
	for _, r := range a.Requirements {
		for _, b := range r.Breaks {
			all = append(all, b.Fingerprints...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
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

// Verdict returns the outcome as things stand.
func (a *Assessment) Verdict() Verdict {
	verdict := Pass
	blocks := func(v Verdict, e Exemption) {
		if e != Enforced {
			v = Reported
		}
		verdict = max(verdict, v)
	}
	for _, p := range a.Problems {
		if !p.Warning {
			blocks(Fail, p.Exemption)
		}
	}
	for _, r := range a.Requirements {
		if r.Outstanding() {
			blocks(NeedsApproval, r.Exemption)
		}
	}
	return verdict
}

// Noteworthy reports whether anything has changed that people should be told of.
func (a *Assessment) Noteworthy() bool {
	return a.PolicyChanged || len(a.Findings) > 0 || a.Verdict() != Pass
}
