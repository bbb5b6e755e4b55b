package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/diff/match"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// checkUnknownConsumers is about the consumers that may exist and are not known. It holds a change up until the first index of the
// organisation is complete, and afterwards names the repositories whose consumers may be missing from that index.
func checkUnknownConsumers(ctx context.Context, c *change, compared *comparison) (outcome, error) {
	if c.outside.Organisation == nil {
		return outcome{}, nil
	}
	var unread []contract.Home
	if c.isIndexed {
		var err error
		unread, err = c.outside.Unread(ctx, c.policy)
		if err != nil || len(unread) == 0 {
			return outcome{}, err
		}
	}
	concerns, err := possibleConcerns(ctx, c, compared)
	switch {
	case err != nil || len(concerns) == 0:
		return outcome{}, err
	case c.isIndexed:
		return outcome{problems: unreadWarnings(c.outside, unread)}, nil
	}
	return outcome{waits: []*approval.Wait{{For: approval.FirstIndex, Breaks: concerns}}}, nil
}

func unreadWarnings(outside *consumers.Outside, unread []contract.Home) []approval.Problem {
	const mostNamed = 5
	var warnings []approval.Problem
	for i, home := range unread[:min(len(unread), mostNamed)] {
		subject := quote(home.Name)
		if outside.Hides(home) {
			subject = "a private repository"
		}
		if i == mostNamed-1 && len(unread) > mostNamed {
			subject += fmt.Sprintf(" and of %d more", len(unread)-mostNamed)
		}
		warnings = append(warnings, approval.Problem{IsElsewhere: true, Problem: contract.Problem{
			Code: contract.UnreadRepository, Warning: true, Pos: contract.Start(outside.PolicyLabel(home)),
			Message: fmt.Sprintf(
				"The policy or the queries of %s could not be read in full, so a consumer there may not have been asked.", subject),
			Remedy: "Ask its team whether they rely on this data. " +
				"They can find the fault with `countersign lint` and `countersign doctor`.",
		}})
	}
	return warnings
}

// concernsAnybody reports whether the most demanding consumer would be asked about a change.
func concernsAnybody(c diff.Change) bool {
	return consumers.MustApprove(contract.Consumer{Strict: true}, c)
}

// possibleConcerns returns all that some consumer in another repository would be asked about.
func possibleConcerns(ctx context.Context, c *change, compared *comparison) ([]approval.Break, error) {
	var concerns []approval.Break
	for _, f := range compared.findings {
		if f.replacesOld() && f.Exemption == approval.Enforced {
			concerns = append(concerns, c.breaksOf(c.tip(f.Old), f.Changes, concernsAnybody)...)
		}
	}
	findings := compared.byTip(c.baseline)
	pairs := slices.Clone(compared.pairs.Pairs)
	for _, old := range compared.pairs.Removed {
		pairs = append(pairs, match.Pair[*contract.Contract]{Old: old})
	}
	for _, p := range pairs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		concerns = append(concerns, c.concernsOutsideFindings(p, findings[c.tip(p.Old)] != nil)...)
	}
	// A declaration may name the path of a copy.
	for _, p := range compared.copies {
		concerns = append(concerns, c.concernsOfUnjudged(p)...)
	}
	for _, f := range c.doubted(compared.sources) {
		if f.Exemption == approval.Enforced {
			concerns = append(concerns, c.breaksOf(c.tip(f.Old), f.Changes, concernsAnybody)...)
		}
	}
	hasContracts := len(c.contracts) > 0 || c.governsOthers()
	if c.policies.editsRules() && hasContracts && c.overallExemption() == approval.Enforced {
		concerns = append(concerns, policyEditBreak(c.policies, ""))
	}
	return concerns, nil
}

// concernsOutsideFindings returns what only a declaration would make a break of. The pair has no New if the contract is removed.
func (b *baseline) concernsOutsideFindings(p match.Pair[*contract.Contract], hasFinding bool) []approval.Break {
	tip := b.tip(p.Old)
	if b.exemptionOf(tip) != approval.Enforced {
		return nil
	}
	var concerns []approval.Break
	// A declaration makes a contract of a model or a definition that is nobody's promise without one.
	if !hasFinding && !b.standsAlone(tip) {
		concerns = b.concernsOfUnjudged(p)
	}
	// A declaration names its contract by id or by path.
	if p.New != nil && (p.New.ID != p.Old.ID || isRelabelledOrMoved(p.Old, p.New)) {
		concerns = append(concerns, approval.Break{Fingerprints: b.keyOf(tip).OfRename(p.New)})
	}
	return concerns
}

// concernsOfUnjudged returns what a consumer would be asked about in a pair that has no finding as long as it has no consumer.
func (b *baseline) concernsOfUnjudged(p match.Pair[*contract.Contract]) []approval.Break {
	tip := b.tip(p.Old)
	if b.exemptionOf(tip) != approval.Enforced {
		return nil
	}
	safeguards := b.safeguardsOf(tip)
	return b.breaksOf(tip, safeguards.apply(diff.CompareIn(safeguards.Warehouse, p.Old, p.New).Changes), concernsAnybody)
}

func isRelabelledOrMoved(old, proposed *contract.Contract) bool {
	return old.Label() != proposed.Label() || old.Path() != proposed.Path()
}
