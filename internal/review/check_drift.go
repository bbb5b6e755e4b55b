package review

import (
	"context"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
	"github.com/countersign/countersign/internal/review/drift"
)

// checkDrift fails a change after which a source and its contract disagree where they did not before. Where that cannot be told, it
// asks the contract's consumers as it would about a break.
func checkDrift(ctx context.Context, c *change, compared *comparison) (outcome, error) {
	var found outcome
	result := compared.sources
	levels := c.levelsToFollow(result.Drifts)
	for _, d := range result.Drifts {
		if c.isUndecided(d) {
			continue
		}
		p, err := c.problemOfDrift(ctx, d, levels[d.New])
		if err != nil {
			return outcome{}, err
		}
		found.problems = append(found.problems, p)
	}
	found.note(result.Ambiguities...)
	for _, fault := range result.Faults {
		if !slices.ContainsFunc(result.Doubts, func(d drift.Doubt) bool { return d.Pos == fault.Pos }) {
			found.note(drift.Fault(fault))
		}
	}
	if c.policies.isSoundEdit() {
		unknown, err := c.unknownSources(ctx)
		if err != nil {
			return outcome{}, err
		}
		found.note(unknown...)
	}
	asked, err := askAboutDoubts(ctx, c, compared)
	found.add(asked)
	return found, err
}

// unknownSources returns the warnings about those entries of `sources` that the change brings, and that bind nothing.
func (c *change) unknownSources(ctx context.Context) ([]contract.Problem, error) {
	after := c.policies.after.Policy
	if len(after.Sources) == 0 || !c.policies.editsRules() {
		return nil, nil
	}
	return drift.NewSurvey(c.sides.afterFiles, after, c.inNewScope).UnknownEntries(ctx, c.inNewScope)
}

// isUndecided reports whether a drift needs the consumers' approval in place of a fix. That holds where the source cannot be read well
// enough, and for a release that a later one has followed, since that must stay as it is.
func (c *change) isUndecided(d drift.Drift) bool {
	return d.Cause == drift.SourceEdit && (d.Proof == drift.Unknown || c.isFollowedAtSameTable(d))
}

func (c *change) isFollowedAtSameTable(d drift.Drift) bool {
	place, _ := d.New.PlaceOf(d.NewModel)
	return slices.ContainsFunc(c.newContracts, func(later *contract.Contract) bool {
		isLater := later != d.New && later.Family() == d.New.Family() && slices.Contains(c.familiesAfter.Earlier(later), d.New)
		return isLater && slices.Contains(consumers.KeysOf(later), place.Table)
	})
}

func (c *change) problemOfDrift(ctx context.Context, d drift.Drift, level contract.Level) (approval.Problem, error) {
	p := approval.Problem{Problem: d.Problem(c.versionToFollow(d, level)), Exemption: c.exemptionOf(d.New), Contract: d.New.Label()}
	// A draft that becomes active is held to its source from then on.
	if d.Old != nil && d.Old.Status.Stage != contract.Draft {
		p.Exemption = c.exemptionOf(c.tip(d.Old))
	}
	if d.Cause != drift.SourceEdit {
		return p, nil
	}
	var err error
	p.Reliants, err = c.reliantsOf(ctx, d.Old, d.Change())
	return p, err
}

// levelsToFollow returns the bump that each contract would need if it followed all its drifts.
func (c *change) levelsToFollow(drifts []drift.Drift) map[*contract.Contract]contract.Level {
	levels := map[*contract.Contract]contract.Level{}
	for _, d := range drifts {
		if d.Cause == drift.SourceEdit {
			levels[d.New] = max(levels[d.New], c.graderFor(&Finding{Old: d.Old, New: d.New}).level(d.Change()))
		}
	}
	return levels
}

// versionToFollow returns the version that such a bump gives, or "" if the contract's own will do.
func (c *change) versionToFollow(d drift.Drift, level contract.Level) string {
	if d.Cause != drift.SourceEdit {
		return ""
	}
	tip := c.tip(d.Old)
	from, isOrdered := contract.ParseVersion(tip.Version.Value)
	to, _ := contract.ParseVersion(d.New.Version.Value)
	if !isOrdered || !from.Needs(level) || d.New.Version.Value != d.Old.Version.Value && from.Allows(to, level) {
		return ""
	}
	return from.Next(level)
}

// reliantsOf returns the declared and the inferred consumers of an old contract that rely on what a change is about.
func (c *change) reliantsOf(ctx context.Context, old *contract.Contract, change diff.Change) ([]approval.Reliant, error) {
	var reliants []approval.Reliant
	relies := func(contract.Consumer, diff.Change) bool { return true }
	tip := c.tip(old)
	for _, consumer := range c.consumersOf(&Finding{Old: old, New: old}) {
		var coverages []consumers.Coverage
		for _, use := range c.consumers.Reliance(consumer, tip).Uses {
			coverages = append(coverages, c.consumers.Coverage(use.Consumer, old, tip))
		}
		if len(consumers.Targets(coverages, change, relies)) > 0 {
			reliants = append(reliants, approval.Reliant{Name: consumer.Name, Home: consumer.Home})
		}
	}
	readers, err := c.readers.of(ctx, old)
	for _, reader := range readers {
		if targets := consumers.Targets(reader.Coverages(), change, relies); len(targets) > 0 {
			evidence := reader.Evidence(targets, c.readers.link)
			reliants = append(reliants, approval.Reliant{Name: reader.Name, Home: reader.Home, Evidence: evidence})
		}
	}
	return reliants, err
}

// askAboutDoubts asks about each place of a source that may break a contract, and marks its line.
func askAboutDoubts(ctx context.Context, c *change, compared *comparison) (outcome, error) {
	var found outcome
	places := map[contract.Position]bool{}
	for _, f := range c.doubted(compared.sources) {
		asked, err := askAboutBreaks(ctx, c, f, c.consumers, func(int) bool { return false })
		if err != nil {
			return outcome{}, err
		}
		found.requests, found.notices = append(found.requests, asked.requests...), append(found.notices, asked.notices...)
		for _, change := range f.Changes {
			places[change.Pos] = true
			found.note(contract.Problem{
				Code: contract.SourceDrift, Warning: true, Pos: change.Pos, Message: change.Message, Remedy: change.Remedy,
			})
		}
	}
	found.undecided = len(places)
	return found, nil
}

// doubted returns a finding for each contract that the change may break through its source. It is no finding of the report, since the
// contract itself stays as it is and needs no new version.
func (c *change) doubted(result *drift.Comparison) []*Finding {
	var findings []*Finding
	add := func(s drift.Subject, change diff.Change) {
		f := &Finding{Old: s.Old, New: s.Old, Bump: contract.Major, Exemption: c.exemptionOf(c.tip(s.Old))}
		if change.Level = c.graderFor(f).level(change); !change.IsBreak() {
			return
		}
		if i := slices.IndexFunc(findings, func(known *Finding) bool { return known.Old == s.Old }); i >= 0 {
			f = findings[i]
		} else {
			findings = append(findings, f)
		}
		// An old release is the subject both of itself and of the one that is added beside it.
		isSame := func(known diff.Change) bool { return known.Pos == change.Pos && known.Message == change.Message }
		if !slices.ContainsFunc(f.Changes, isSame) {
			f.Changes = append(f.Changes, change)
		}
	}
	for _, d := range result.Doubts {
		add(d.Subject, d.Change())
	}
	for _, d := range result.Drifts {
		if c.isUndecided(d) {
			add(d.Subject, d.Change())
		}
	}
	return findings
}
