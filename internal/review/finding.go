package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// A Finding is what has happened to one contract.
type Finding struct {
	// Old is nil for a new contract. New is nil for a contract that is removed.
	Old, New *contract.Contract
	// AddedBesideOld is set where New is a further version that owes nothing to Old, which stays as it is.
	AddedBesideOld bool
	// BaseVersion is the version at the tip of the base.
	BaseVersion string
	// Changes has the gravest first.
	Changes []diff.Change
	// Bump is the highest level among the changes.
	Bump contract.Level
	// NextVersion is the lowest version that will do, where a bump is needed.
	NextVersion string
	// Compatible has an entry for each direction that could be decided.
	Compatible map[contract.Direction]bool
	// Exemption says why the finding blocks nothing, if it does not.
	Exemption approval.Exemption

	// Consumers has an entry for each consumer, spared or not, and Downstream says where the data of the affected ones goes on
	// to. Both are filled in when the assessment is assembled, so a check finds them empty.
	Consumers  []*approval.Requirement
	Downstream []consumers.Link

	// Sources are the paths of the migrations and models that the contract is held against. Only Lint fills them in.
	Sources []string

	// removals are the breaks among the Changes that take something away.
	removals []removal
	// isRepair is set where the old version could not be read, so that Old is only an outline.
	isRepair bool
	// isSecondOfFile is set where another finding compares New with what its own file held before.
	isSecondOfFile bool
}

// Contract returns the new version, or the old one of a contract that is removed.
func (f *Finding) Contract() *contract.Contract { return cmp.Or(f.New, f.Old) }

// BreaksInPlace reports whether consumers of the old contract are affected by a break. They are not if the new version stands beside it.
func (f *Finding) BreaksInPlace() bool { return f.replacesOld() && f.Bump == contract.Major }

// replacesOld reports whether a contract on the base is edited or removed.
func (f *Finding) replacesOld() bool { return f.Old != nil && !f.AddedBesideOld }

// isEdit reports whether a contract on the base is edited.
func (f *Finding) isEdit() bool { return f.replacesOld() && f.New != nil }

// isInAnotherFile reports whether the contract is edited, and its new version has another path than the old one.
func (f *Finding) isInAnotherFile() bool { return f.isEdit() && f.Old.Path() != f.New.Path() }

func (f *Finding) setsVersion() bool {
	return f.Old != nil && f.New != nil && f.Old.Version.Value != f.New.Version.Value
}

// staysInNumberedFile reports whether a contract has its version only in its path, and is edited without getting another.
func (f *Finding) staysInNumberedFile() bool {
	if !f.isEdit() || !f.Old.Release.GivesVersion {
		return false
	}
	return f.New.Version.Value == "" || f.New.Release.GivesVersion && !f.setsVersion()
}

// hasMajorChange reports whether any change is major, even in a new version that stands beside the old one.
func (f *Finding) hasMajorChange() bool { return slices.ContainsFunc(f.Changes, diff.Change.IsBreak) }

func (f *Finding) isEnforcedBreak() bool {
	return f.Exemption == approval.Enforced && f.BreaksInPlace()
}

// isUneventful reports whether the contract says just what it said before.
func (f *Finding) isUneventful() bool { return len(f.Changes) == 0 && !f.setsVersion() }

// isInOwnFile reports whether a change stands in the contract's own file, and not in one that it refers to.
func (f *Finding) isInOwnFile(c diff.Change) bool {
	return c.Pos.Path == f.Old.Path() || c.Pos.Path == f.Contract().Path()
}

func byGravity(a, b *Finding) int {
	return cmp.Or(cmp.Compare(b.Bump, a.Bump), strings.Compare(a.Contract().Path(), b.Contract().Path()))
}
