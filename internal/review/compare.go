package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/diff/match"
	"github.com/countersign/countersign/internal/diff/witness"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/review/drift"
)

// A comparison is what has become of the contracts in the files that a change alters.
type comparison struct {
	// pairs also pairs a contract with each other one that some of its checks have moved to.
	pairs *match.Set[*contract.Contract]
	// copies are the copies that go or move on while their release stays. They are not among the pairs.
	copies []match.Pair[*contract.Contract]
	// sources is what the change does to the migrations and models behind the contracts.
	sources *drift.Comparison
	// judged has a finding for each contract that was compared, in the order of comparing.
	judged []*Finding
	// isRepeat marks the findings that say of one file what another says of another file of the same release.
	isRepeat map[*Finding]bool
	// distinct is judged without those, and without the echoes, which repeat the finding of a contract that they are a part of.
	distinct []*Finding
	// findings are the distinct findings that the report shows, the gravest first.
	findings []*Finding
}

// compare pairs the old contracts with the new ones, and grades the changes between them.
func compare(ctx context.Context, c *change) (*comparison, error) {
	cr := &comparer{
		change: c, sources: &drift.Comparison{},
		definitionUsers: map[[2]*contract.Element]*Finding{}, regrouped: map[[2]*contract.Contract]*contract.Contract{},
	}
	pairs, err := cr.pairFiles(ctx)
	if err != nil {
		return nil, err
	}
	transfers := cr.followChecks(pairs)
	cr.noteFates(pairs)
	copies := cr.setCopiesAside(pairs)
	if cr.sources, err = compareSources(ctx, c, pairs); err != nil {
		return nil, err
	}
	if err := cr.judgePairs(ctx, pairs); err != nil {
		return nil, err
	}
	pairs.Pairs = append(pairs.Pairs, transfers...)
	compared := &comparison{pairs: pairs, copies: copies, sources: cr.sources, judged: cr.judged}
	unechoed := c.withoutEchoes(cr.judged)
	compared.isRepeat = c.repeatsAmong(unechoed)
	compared.distinct = slices.DeleteFunc(unechoed, func(f *Finding) bool { return compared.isRepeat[f] })
	compared.findings = slices.Clone(compared.distinct)
	slices.SortStableFunc(compared.findings, byGravity)
	if !c.filesAreNamed {
		compared.findings = slices.DeleteFunc(compared.findings, (*Finding).isUneventful)
	}
	return compared, nil
}

// byTip maps each contract at the tip of the base that is edited or removed to its finding.
func (compared *comparison) byTip(b *baseline) map[*contract.Contract]*Finding {
	findings := map[*contract.Contract]*Finding{}
	for _, f := range compared.findings {
		if f.replacesOld() {
			findings[b.tip(f.Old)] = f
		}
	}
	return findings
}

// A comparer collects the findings of one change.
type comparer struct {
	*change
	judged    []*Finding
	witnesses witness.Series
	// sources is empty until the files are paired.
	sources *drift.Comparison
	// definitionUsers has, for the old and new state of a definition, a finding of the same file that includes its changes.
	definitionUsers map[[2]*contract.Element]*Finding
	// regrouped has, for an old and a new portion of a dataset's checks, what the old one is compared with in place of the new one.
	regrouped map[[2]*contract.Contract]*contract.Contract
	// successors has what has become of each contract in the old files that differ. It is nil for one that is gone, or cannot be read.
	successors map[*contract.Contract]*contract.Contract
	// familiesCarriedOver are the families among those successors, whose lines are not new even where they have moved.
	familiesCarriedOver *discover.Families
}

// noteFates records what a pairing makes of the old contracts.
func (cr *comparer) noteFates(pairs *match.Set[*contract.Contract]) {
	cr.successors = map[*contract.Contract]*contract.Contract{}
	for _, c := range discover.Contracts(cr.oldFiles) {
		cr.successors[c] = nil
	}
	var carriedOver []*contract.Contract
	for _, p := range pairs.Pairs {
		cr.successors[p.Old] = p.New
		carriedOver = append(carriedOver, p.New)
	}
	cr.familiesCarriedOver = discover.NewFamilies(carriedOver)
}

// isGone reports whether nothing succeeds an old contract.
func (cr *comparer) isGone(old *contract.Contract) bool {
	next, isTouched := cr.successors[old]
	return isTouched && next == nil
}

// staying returns an old contract as the change leaves it, or nil unless its file goes on holding that release.
func (cr *comparer) staying(old *contract.Contract) *contract.Contract {
	next, isTouched := cr.successors[old]
	switch {
	case !isTouched:
		return old
	case next == nil || next.Path() != old.Path() || next.Version.Value != old.Version.Value:
		return nil
	}
	return next
}

// pairFiles pairs the contracts in the files that can be compared, and judges the contracts whose old file could not be read.
func (cr *comparer) pairFiles(ctx context.Context) (*match.Set[*contract.Contract], error) {
	var old, proposed []*contract.Contract
	// An old file is settled if it is repaired, or if its successor cannot be read, which is a problem and no removal.
	isSettled := map[*discover.File]bool{}
	for _, f := range cr.newFiles {
		former := cr.formerFiles[f.Path]
		switch {
		case f.Fault != nil:
			isSettled[former] = true
		case isUnreadable(former) && len(f.Contracts) > 0:
			isSettled[former] = true
			if err := cr.judgeRepair(ctx, former, f); err != nil {
				return nil, err
			}
		default:
			proposed = append(proposed, f.Contracts...)
		}
	}
	for _, f := range cr.oldFiles {
		if isSettled[f] {
			continue
		}
		old = append(old, f.Contracts...)
		if err := cr.judgeRemovals(ctx, lostWith(f)); err != nil {
			return nil, err
		}
	}
	pairs := discover.Pair(old, proposed)
	if cr.filesAreNamed {
		pairWhatIsLeft(pairs)
	}
	return pairs, nil
}

// lostWith returns as much as is known of the contracts in a file that could not be read. It returns none for any other file.
func lostWith(f *discover.File) []*contract.Contract {
	if len(f.Outlines) == 0 && isUnreadable(f) {
		return []*contract.Contract{{ID: contract.Stem(f.Path), Pos: contract.Start(f.Path)}}
	}
	return f.Outlines
}

// pairWhatIsLeft pairs more boldly, for two files that are known to be versions of each other.
func pairWhatIsLeft(pairs *match.Set[*contract.Contract]) {
	pairs.By(func(c *contract.Contract) string { return c.Local })
	if len(pairs.Removed) == 1 && len(pairs.Added) == 1 {
		pairs.By(func(*contract.Contract) string { return "the only one left" })
	}
}

// judgeRepair judges the contracts of a file whose old version cannot be read.
// Nobody can tell what has changed, so the approval is of the new contents as a whole.
func (cr *comparer) judgeRepair(ctx context.Context, old, repaired *discover.File) error {
	digest, err := repaired.Digest(cr.sides.afterFiles)
	if err != nil {
		return err
	}
	for _, c := range repaired.Contracts {
		if !cr.standsAlone(c) {
			continue
		}
		f := &Finding{Old: outlineBefore(c, old), New: c, isRepair: true}
		message := fmt.Sprintf("%s could not be read before, so nobody can tell what has changed.", quote(c.Label()))
		undecided := diff.OfContract(diff.Undecided, c, c.Pos, "unreadable", digest, message)
		if err := cr.grade(ctx, f, []diff.Change{undecided}); err != nil {
			return err
		}
		cr.judged = append(cr.judged, f)
	}
	if len(old.Outlines) <= 1 {
		return nil
	}
	return cr.judgeRemovals(ctx, slices.DeleteFunc(slices.Clone(old.Outlines), func(outline *contract.Contract) bool {
		return slices.ContainsFunc(repaired.Contracts, func(c *contract.Contract) bool { return c.ID == outline.ID })
	}))
}

// outlineBefore returns a stand-in for a contract's state in a file that could not be read.
func outlineBefore(c *contract.Contract, old *discover.File) *contract.Contract {
	before := &contract.Contract{ID: c.ID, Format: c.Format, Pos: contract.Start(old.Path), Traits: c.Traits}
	for _, outline := range old.Outlines {
		if outline.ID == c.ID || len(old.Outlines) == 1 {
			before.ID, before.Local, before.Names, before.Consumers = outline.ID, outline.Local, outline.Names, outline.Consumers
		}
	}
	return before
}

func (cr *comparer) judgePairs(ctx context.Context, pairs *match.Set[*contract.Contract]) error {
	// A definition comes after the contracts that use it, since their findings may make its own needless.
	var wholes, definitions []match.Pair[*contract.Contract]
	for _, p := range pairs.Pairs {
		if p.Old.Part && p.New.Part {
			definitions = append(definitions, p)
		} else {
			wholes = append(wholes, p)
		}
	}
	for i, p := range slices.Concat(wholes, definitions) {
		if i >= len(wholes) && cr.isJudgedByUser(p) {
			continue
		}
		if err := cr.judgeKept(ctx, p); err != nil {
			return err
		}
	}
	removed := slices.DeleteFunc(slices.Clone(pairs.Removed), func(c *contract.Contract) bool {
		return !cr.standsAlone(c) && !cr.standsAlone(cr.tip(c))
	})
	if err := cr.judgeRemovals(ctx, removed); err != nil {
		return err
	}
	for _, c := range pairs.Added {
		if err := cr.judgeAdded(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// judgeKept judges a contract that both sides have. It counts as new if it was no promise before, and as removed if it is
// no longer built.
func (cr *comparer) judgeKept(ctx context.Context, p match.Pair[*contract.Contract]) error {
	switch {
	case !cr.binds(p.Old) && !cr.binds(cr.tip(p.Old)):
		return cr.judgeAdded(ctx, p.New)
	case p.New.Unbuilt && !p.Old.Unbuilt && !cr.filesAreNamed:
		return cr.judge(ctx, &Finding{Old: p.Old})
	}
	if err := cr.judge(ctx, &Finding{Old: p.Old, New: p.New}); err != nil {
		return err
	}
	return cr.judgeArrival(ctx, p)
}

func (cr *comparer) judgeRemovals(ctx context.Context, removed []*contract.Contract) error {
	for _, c := range removed {
		if err := cr.judge(ctx, &Finding{Old: c}); err != nil {
			return err
		}
	}
	return nil
}

// judge completes a finding that has only its two contracts, and keeps it.
func (cr *comparer) judge(ctx context.Context, f *Finding) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	versions := *f
	versions.New = cmp.Or(cr.regrouped[[2]*contract.Contract{f.Old, f.New}], f.New)
	compared, err := cr.compareVersions(&versions)
	if err != nil {
		return err
	}
	changes := cr.witnesses.Examine(compared)
	if f.Old != nil && f.New != nil {
		oldStays := f.Old.Path() != f.New.Path() && cr.staying(f.Old) != nil
		isMadeIntoNewRelease := f.setsVersion() && cr.isMadeIntoRelease(f.New)
		changes = slices.DeleteFunc(changes, func(c diff.Change) bool {
			// What a working copy gets from elsewhere shows in the release that is made of it.
			showsInRelease := isMadeIntoNewRelease && c.IsOfUnreadReference()
			return cr.isSideEffect(f, c) || oldStays && onlyMarksRelease(f, c) || showsInRelease
		})
	}
	if f.isEdit() {
		cr.sides.models.pointAtCulprits(f, changes)
		cr.noteDefinitions(f, compared)
		changes = append(changes, unstatedMoves(f, changes, cr.sources.Moves)...)
		if cr.isMovedToLaxerRules(f.Old, f.New.Path()) {
			changes = append(changes, moveToLaxerRules(f))
		}
	}
	if f.New == nil {
		cr.nameRemovedVersion(f.Old, changes)
	}
	if f.AddedBesideOld {
		changes = append(changes, diff.Compare(nil, f.New).Changes...)
	}
	cr.judged = append(cr.judged, f)
	return cr.grade(ctx, f, changes)
}

// isSideEffect reports whether a change only follows from a move or from a new version, and is no edit of the contract.
func (c *change) isSideEffect(f *Finding, change diff.Change) bool {
	isMoved := f.Old.Path() != f.New.Path() && !c.filesAreNamed
	if isMoved && change.IsOfWholeFile() || change.IsNewGeneration() {
		return true
	}
	isNamedForVersion := change.Rule == diff.ModelRenamed && f.New.Series != nil
	return f.AddedBesideOld && (change.Redirects || isNamedForVersion)
}

// onlyMarksRelease reports whether a change says no more than which release a further file holds, or that this is still a draft.
func onlyMarksRelease(f *Finding, change diff.Change) bool {
	isDraft := change.Rule == diff.StatusWithdrawn && f.New.Status.Stage == contract.Draft && change.Pos == f.New.Status.Pos
	return isDraft || isStampInName(f, change) || isStampInDefault(f, change)
}

func moveToLaxerRules(f *Finding) diff.Change {
	to := f.New.Path()
	message := fmt.Sprintf("%s moved to %s, where the policy asks less of it, or asks other people.", quote(f.Old.Label()), quote(to))
	move := diff.OfContract(diff.StatusWithdrawn, f.Old, f.New.Pos, "enforced", to, message)
	move.Remedy = "Leave it where it is."
	return move
}
