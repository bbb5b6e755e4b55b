package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/contract/redact"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/review/approval"
)

// A view is an assessment laid out for the templates. Every text in it is safe in Markdown, unless its comment says that it is
// for terminals.
type view struct {
	Verdict       review.Verdict
	IsLintOnly    bool
	PolicyChanged bool
	Submodules    int
	// Undecided counts the places in sources whose effect is not known. Drifting names the contracts that are at odds with their source.
	Undecided   int
	Drifting    []string
	PolicyEdits []string

	Contracts []contractView
	// Sections are the edits that several contracts share, and then the Contracts with what else there is to say of them.
	// Breaking are the Sections that have breaks, and WithHarmless those that have other changes.
	Sections, Breaking, WithHarmless []contractView
	// Added counts new contracts, and Breaks and Harmless count edits.
	Added, Breaks, Harmless int
	// counted holds the edits that Breaks and Harmless have counted.
	counted map[countedEdit]bool
	// Blockers are the errors that are enforced.
	Errors, Blockers, Warnings []problemView

	Approvals []approvalView
	// Awaited, Objecting, Approving and Spared name parties by their state.
	Awaited, Objecting, Approving, Spared []string
	// Pushers are the people who could approve, had they not pushed to the pull request.
	Pushers []string
	// AllApprovedBefore is set where all who are awaited have approved before.
	AllApprovedBefore bool
	IsDraftPull       bool
	// AskedLater is set where some approvers are not mentioned until the author has nothing left to do.
	AskedLater bool
	// Asked and Notified are mentions. They are never removed, because adding one again would notify again.
	Asked, Notified []string

	// Notices are about deprecations. Told are the inferred consumers that a break affects, and that need not approve.
	Notices, Told []noticeView
	Waivers       []waiverView
	// Period is a review period that is running, and PeriodEnd its end if that is known.
	Period, PeriodEnd             string
	AwaitsIndex, NoCrossRepoIndex bool
}

// A contractView shows a contract or, if it has a Reach, the shared definitions of a file.
type contractView struct {
	// Reach names the contracts that share the definitions.
	Reach []string
	// HasSharedChanges is set for a contract with changes that are shown among the shared definitions, and HasSharedBreaks if
	// one of those is a break.
	HasSharedChanges, HasSharedBreaks bool

	Name, Path, Versions, Format, Owner string
	// File is for terminals.
	File               string
	Fields             int
	Bumped             bool
	Predecessor        string
	Exemption          approval.Exemption
	Consumers, Sources []string
	// Flows and Graph both say what lies downstream.
	Flows, Graph   []string
	Breaks, Others []changeView
}

type changeView struct {
	Rule, Level, Message, Remedy string
	Example                      *exampleView
	// Location is for terminals.
	Location string
}

type problemView struct {
	Code                   contract.Code
	Place, Message, Remedy string
	// IsBumpable is set where the command bump carries out the remedy. The headline leaves that out.
	IsBumpable bool
	// Location is for terminals.
	Location      string
	SuggestedText []string
	// Others counts the further contracts that have this problem through the same edit.
	Others   int
	Reliants []reliantView
}

// A reliantView is a consumer whom a problem concerns.
type reliantView struct {
	Name, Home string
	Evidence   evidenceList
}

func newView(a *review.Assessment, pull *Pull) *view {
	v := &view{
		Verdict: a.Verdict(), IsLintOnly: a.IsLintOnly, PolicyChanged: a.PolicyChanged, PolicyEdits: a.PolicyEdits,
		Submodules: a.Submodules, Undecided: a.Undecided, NoCrossRepoIndex: a.NoCrossRepoIndex, counted: map[countedEdit]bool{},
	}
	shared := findSharedEdits(a.Findings)
	for _, group := range shared.groups() {
		v.addShared(group)
	}
	for _, f := range a.Findings {
		v.addContract(f, shared)
	}
	for _, p := range shared.joinProblems(a.Problems) {
		v.addProblem(p)
	}
	v.addApprovals(a)
	v.addParties()
	v.addSpared(a)
	v.addNotices(a)
	v.addWaits(a)
	v.addWaivers(a)
	if pull != nil {
		v.addMentions(a, pull)
	}
	return v
}

func (v *view) addShared(group *sharedGroup) {
	cv := contractView{
		Name: "shared definitions", Path: contract.Quote(group.path), File: contract.Printable(group.path), Exemption: group.exemption,
		Reach: mapAll(group.reached, func(f *review.Finding) string { return contract.Mention(f.Contract().Label()) }),
	}
	cv.Breaks, cv.Others = v.addChanges(group.reached[0], group.changes, group.path)
	v.addSection(cv)
}

func (v *view) addContract(f *review.Finding, shared sharedEdits) {
	cv := newContractView(f)
	if v.IsLintOnly {
		cv.Fields = f.Contract().FieldCount()
	}
	if f.Old == nil || f.AddedBesideOld {
		v.Added++
	}
	isShared := func(c diff.Change) bool { return shared.has(f, c) }
	cv.HasSharedChanges = slices.ContainsFunc(f.Changes, isShared)
	cv.HasSharedBreaks = slices.ContainsFunc(f.Changes, func(c diff.Change) bool { return c.IsBreak() && isShared(c) })
	cv.Breaks, cv.Others = v.addChanges(f, slices.DeleteFunc(slices.Clone(f.Changes), isShared), f.Contract().Path())
	v.Contracts = append(v.Contracts, cv)
	v.addSection(cv)
}

func (v *view) addSection(cv contractView) {
	isBreaking := len(cv.Breaks) > 0 || cv.HasSharedBreaks && len(cv.Flows) > 0
	if isBreaking {
		v.Breaking = append(v.Breaking, cv)
	}
	if len(cv.Others) > 0 {
		v.WithHarmless = append(v.WithHarmless, cv)
	}
	if isBreaking || len(cv.Others) > 0 || cv.Bumped {
		v.Sections = append(v.Sections, cv)
	}
}

// newContractView returns the view of a finding without its changes.
func newContractView(f *review.Finding) contractView {
	c := f.Contract()
	cv := contractView{
		Name: contract.Mention(c.Label()), Path: contract.Quote(c.Path()), File: contract.Printable(c.Path()),
		Format: c.Format, Exemption: f.Exemption, Sources: mapAll(f.Sources, contract.Quote),
		Flows: flows(f.Downstream), Graph: mermaid(f.Downstream),
	}
	cv.Versions, cv.Bumped = versions(f)
	if owner := redact.Owner(c); owner != "" {
		cv.Owner = contract.Mention(owner)
	}
	if f.AddedBesideOld {
		cv.Predecessor = contract.Quote(f.Old.Path())
		if f.Old.Path() == c.Path() {
			cv.Predecessor = contract.Quote(f.Old.Label())
		}
	}
	for _, r := range f.Consumers {
		cv.Consumers = append(cv.Consumers, contract.Mention(r.Name))
	}
	return cv
}

// addChanges counts some changes of a finding, and returns their views for the section about the file at path.
func (v *view) addChanges(f *review.Finding, changes []diff.Change, path string) (breaks, others []changeView) {
	isAdvised := map[string]bool{}
	for _, change := range changes {
		one := newChangeView(change, path)
		v.count(change, breaksInPlace(f, change))
		if !breaksInPlace(f, change) {
			others = append(others, one)
			continue
		}
		// Advice is given once for like breaks, and not after they are agreed.
		if !isAdvised[change.Remedy] && v.Verdict != review.Pass {
			isAdvised[change.Remedy] = true
			one.Remedy = change.Remedy
		}
		breaks = append(breaks, one)
	}
	return breaks, others
}

// breaksInPlace reports whether a change is a break, in a contract that takes the place of its old version.
func breaksInPlace(f *review.Finding, c diff.Change) bool { return c.IsBreak() && !f.AddedBesideOld }

func newChangeView(change diff.Change, path string) changeView {
	one := changeView{Rule: change.Rule.ID, Level: change.Level.String(), Message: change.Sentence()}
	if len(change.Examples) > 0 {
		one.Example = new(newExampleView(change.Examples[0]))
	}
	switch {
	case change.Pos.Path != path:
		one.Location = location(change.Pos)
	case change.Side == diff.OldSide:
		one.Location = fmt.Sprint("old line ", change.Pos.Line)
	default:
		one.Location = fmt.Sprint("line ", change.Pos.Line)
	}
	return one
}

// count counts an edit once, however many contracts it reaches.
func (v *view) count(c diff.Change, isBreak bool) {
	key := countedEdit{c.Edit(), isBreak}
	switch {
	case v.counted[key]:
	case isBreak:
		v.Breaks++
	default:
		v.Harmless++
	}
	v.counted[key] = true
}

type countedEdit struct {
	diff.Edit
	isBreak bool
}

// versions spells the version of a finding's contract, after the base's if the change sets another.
func versions(f *review.Finding) (text string, bumped bool) {
	spell := func(version string) string {
		if strings.Trim(version, "0123456789.") == "" && len(version) < 40 {
			return version
		}
		return contract.Quote(version)
	}
	to := f.Contract().Version.Value
	bumped = f.Old != nil && to != f.Old.Version.Value
	hasTwoVersions := f.BaseVersion != "" && to != "" && to != f.BaseVersion
	if !bumped || !hasTwoVersions {
		return spell(to), bumped
	}
	return spell(f.BaseVersion) + " → " + spell(to), true
}

func location(pos contract.Position) string {
	return fmt.Sprintf("%s:%d", contract.Printable(pos.Path), pos.Line)
}

func (v *view) addProblem(p joinedProblem) {
	pv := problemView{
		SuggestedText: p.Draft, Code: p.Code, Message: p.Message, Remedy: p.Remedy, Others: p.others, IsBumpable: p.Fix != nil,
		Place: fmt.Sprintf("%s, line %d", contract.Quote(p.Pos.Path), p.Pos.Line), Location: location(p.Pos),
	}
	pv.Reliants = mapAll(p.Reliants, newReliantView)
	if p.Warning {
		v.Warnings = append(v.Warnings, pv)
		return
	}
	if p.Contract != "" {
		v.Drifting = appendOnce(v.Drifting, contract.Mention(p.Contract))
	}
	v.Errors = append(v.Errors, pv)
	if p.Exemption == approval.Enforced {
		v.Blockers = append(v.Blockers, pv)
	}
}

func newReliantView(r approval.Reliant) reliantView {
	one := reliantView{Name: contract.Mention(r.Name)}
	if r.Home.Name != "" && len(r.Evidence) == 0 {
		one.Home = contract.Quote(r.Home.Name)
	}
	one.Evidence.add(r.Evidence)
	return one
}
