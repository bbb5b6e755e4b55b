package review

import (
	"context"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// checkBreaks refuses the removals that come too early, asks each consumer about the breaks that affect it, and asks a stand-in
// about the breaks that nobody else answers for.
func checkBreaks(ctx context.Context, c *change, compared *comparison) (outcome, error) {
	var found outcome
	inherited := inheritedBreaks(compared.distinct)
	afterwards := consumers.NewRegistry(c.policy, c.repository, c.newContracts)
	for _, f := range compared.distinct {
		if !f.replacesOld() {
			continue
		}
		refusals, isAnnounced, err := checkRemovalsOf(ctx, c, f)
		if err != nil {
			return outcome{}, err
		}
		asked, err := askAboutBreaks(ctx, c, f, afterwards, func(i int) bool {
			// A break of a shared definition is answered for where it is used, and needs no stand-in where it stands.
			return isAnnounced[i] || f.isInOwnFile(f.Changes[i]) && inherited[f.Changes[i].Edit()]
		})
		if err != nil {
			return outcome{}, err
		}
		found.add(refusals)
		found.add(asked)
	}
	return found, nil
}

// askAboutBreaks asks the consumers and the readers whom a finding's breaks affect. It asks a stand-in about the rest, but for those
// which need none by their index.
func askAboutBreaks(ctx context.Context, c *change, f *Finding, afterwards *consumers.Registry, needsNone func(int) bool) (outcome, error) {
	found, isClaimed, err := askConsumers(ctx, c, f, afterwards)
	if err != nil {
		return outcome{}, err
	}
	inferred, isClaimedByReader, err := askReaders(ctx, c, f, found.requests)
	if err != nil {
		return outcome{}, err
	}
	found.add(inferred)
	tip := c.tip(f.Old)
	var unanswered []approval.Break
	for i, change := range f.Changes {
		if change.IsBreak() && !isClaimed[i] && !isClaimedByReader[i] && !needsNone(i) {
			unanswered = append(unanswered, c.breaksAt(tip, change, change.Targets)...)
		}
	}
	if len(unanswered) > 0 {
		found.ask(c.askStandIn(tip, unanswered))
	}
	return found, nil
}

// inheritedBreaks returns the edits that break an enforced contract from another file.
func inheritedBreaks(findings []*Finding) map[diff.Edit]bool {
	inherited := map[diff.Edit]bool{}
	for _, f := range findings {
		if !f.replacesOld() || f.Exemption != approval.Enforced {
			continue
		}
		for _, c := range f.Changes {
			// A model that passes on the columns of another has a table of its own, so its consumers do not answer for that one's.
			isOfOwnTable := f.Old.Code != "" && c.Targets[0].Field != nil
			if c.IsBreak() && !f.isInOwnFile(c) && !isOfOwnTable {
				inherited[c.Edit()] = true
			}
		}
	}
	return inherited
}

// askConsumers makes a request to each consumer of a finding's contract, with the breaks that affect it, and notifies it of
// deprecations. It also returns, by index, the changes about which any consumer is asked.
func askConsumers(ctx context.Context, c *change, f *Finding, afterwards *consumers.Registry) (_ outcome, isClaimed []bool, _ error) {
	var found outcome
	var affected []consumers.Consumer
	tip := c.tip(f.Old)
	isClaimed = make([]bool, len(f.Changes))
	for _, consumer := range c.consumersOf(f) {
		if err := ctx.Err(); err != nil {
			return outcome{}, nil, err
		}
		coverages, warnings := coveragesOf(c, f, consumer, afterwards)
		found.add(warnings)

		var breaks []approval.Break
		for i, change := range f.Changes {
			targets := consumers.Targets(coverages, change, consumers.MustApprove)
			isClaimed[i] = isClaimed[i] || len(targets) > 0
			breaks = append(breaks, c.breaksAt(tip, change, targets)...)
		}
		found.ask(c.askConsumer(consumer, tip, f, breaks))
		if subjects := deprecatedSubjects(f, tip, coverages); len(subjects) > 0 {
			notice := &Notice{Node: consumer.Node, Handles: consumer.Owners, Subjects: subjects, Exemption: f.Exemption}
			found.notices = append(found.notices, notice)
		}
		if len(breaks) == 0 {
			continue
		}
		affected = append(affected, consumer)
		if len(consumer.Unmapped) > 0 {
			found.note(consumers.UnmappedOwners(consumer))
		}
	}
	links, err := c.consumers.Downstream(ctx, c.outside, f.Old, affected)
	if err != nil {
		return outcome{}, nil, err
	}
	found.flows = []flow{{f, links}}
	return found, isClaimed, nil
}

// deprecatedSubjects returns the elements of whose deprecation a consumer is notified.
func deprecatedSubjects(f *Finding, tip *contract.Contract, coverages []consumers.Coverage) []string {
	var subjects []string
	for _, change := range f.Changes {
		for _, target := range consumers.Targets(coverages, change, consumers.IsNotified) {
			subjects = append(subjects, subjectOf(tip, target))
		}
	}
	return subjects
}

// coveragesOf returns what a consumer relies on in the old version of a finding's contract, and the warnings about its
// declarations that this finding gives cause for.
func coveragesOf(c *change, f *Finding, consumer consumers.Consumer, afterwards *consumers.Registry) ([]consumers.Coverage, outcome) {
	var coverages []consumers.Coverage
	var warnings outcome
	tip := c.tip(f.Old)
	for _, use := range c.consumers.Reliance(consumer, tip).Uses {
		coverage := c.consumers.Coverage(use.Consumer, f.Old, tip)
		warnings.dependsOnEverything = warnings.dependsOnEverything || coverage.DependsOnOthers
		if len(coverage.Unknown) > 0 && f.Bump > contract.Patch && len(f.Old.Models) > 0 {
			warnings.note(consumers.UnknownFields(use.Consumer, tip, coverage.Unknown))
		}
		mayBeAsked := f.Bump == contract.Major || use.Strict && f.Bump == contract.Minor
		switch {
		case use.IsStale && mayBeAsked:
			warnings.note(consumers.StalePin(use, tip))
		case !use.IsStale && f.setsVersion() && consumer.IsLeftBehindBy(f.New):
			warnings.note(afterwards.LeftBehind(consumer, use, f.New))
		}
		if use.IsStale {
			// A stale pin keeps its consumer on no version, so it spares it nothing.
			coverage.Declaration.Version = ""
		}
		coverages = append(coverages, coverage)
	}
	return coverages, warnings
}
