package review

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/contract/quantity"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/consumers"
)

// safeguards are what a gate demands of a change of one contract. The zero value demands nothing.
type safeguards struct {
	grader
	isEnforced bool
	// branches are the globs that the policy lists, if any.
	branches []string
	format   string
	// hasJudge is set where the format has rules of its own for compatibility.
	hasJudge bool
	// hasTables is set where a query can read the contract.
	hasTables bool
	// lostSources are the paths of the sources that the contract is no longer held against.
	lostSources []string
	// admins can waive in a consumer's place.
	admins []policy.Handle
	// standIns approve for the consumers that nobody has declared. None means any writer.
	standIns []policy.Handle
}

// safeguardsOf returns what the gate demands of a change of c.
func (g *gate) safeguardsOf(c *contract.Contract) safeguards {
	settings := g.policy.For(c.Path())
	isPromise := !c.Informal || g.isListed(c) || g.isConsumed(c)
	s := safeguards{
		grader:      grader{Settings: settings, evolution: c.Evolution},
		isEnforced:  isPromise && !settings.ReportOnly && g.policy.Enforces(g.branch) && c.Status.Stage != contract.Draft,
		branches:    g.policy.Branches,
		format:      c.Format,
		hasJudge:    hasJudge(c),
		hasTables:   c.HasTables(),
		lostSources: g.lostSources[c],
		admins:      g.policy.Admins,
		standIns:    settings.FallbackOwners,
	}
	if len(s.standIns) == 0 {
		s.standIns = g.codeOwners.handlesOf(c.Path(), g.policy)
	}
	return s
}

// undeclared stands for the declarations of the consumers that nobody has declared.
var undeclared = []contract.Consumer{{}}

// isMovedToLaxerRules reports whether a contract gets another path, at which the policy protects any consumer less.
func (g *gate) isMovedToLaxerRules(c *contract.Contract, to string) bool {
	if c.Path() == to {
		return false
	}
	moved := *c
	moved.Pos.Path = to
	was, is := g.safeguardsOf(c), g.safeguardsOf(&moved)
	// The move is a change of the contract, so it is reported even for a draft, or on a branch that is not enforced.
	was.isEnforced, is.isEnforced = !was.ReportOnly, !is.ReportOnly
	strict := []contract.Consumer{{Strict: true}}
	losses := slices.Concat(
		consumersLosses(was, is, c, undeclared), consumersLosses(was, is, c, strict), standInsLosses(was, is), shortFirstNotice(was, is))
	return len(losses) > 0
}

// safeguardRules are the rules under which a contract gives up safeguards of its own.
var safeguardRules = []*diff.Rule{diff.StatusWithdrawn, diff.PolicyLoosened}

func isBreakOfSafeguards(c diff.Change) bool {
	return c.IsBreak() && c.Targets[0].Model == nil && slices.Contains(safeguardRules, c.Rule)
}

// asksAboutSafeguards reports whether none of the safeguardRules is lowered by the policy or tolerated by the declarations.
func (s safeguards) asksAboutSafeguards(declarations []contract.Consumer) bool {
	return !slices.ContainsFunc(safeguardRules, func(rule *diff.Rule) bool {
		return !s.involves(declarations, diff.Change{Rule: rule, Level: rule.Level})
	})
}

// A loss is one protection that a change takes away.
type loss struct {
	// key goes into the fingerprints of stored approvals, so its spelling must not change.
	key string
	// message is a sentence with one %s, for the contract.
	message string
	// admin is the handle that the message follows, where the loss is a further admin.
	admin policy.Handle
}

func newLoss(key, message string) loss { return loss{key: key, message: message} }

// consumersLosses returns what a consumer of c with those declarations is protected from by was, and no longer by is.
func consumersLosses(was, is safeguards, c *contract.Contract, declarations []contract.Consumer) []loss {
	if !was.isEnforced {
		return nil
	}
	if !is.isEnforced {
		return []loss{newLoss("enforcement", "Breaks of %s would no longer be blocked.")}
	}
	losses := unaskedRules(was, is, c, declarations)
	if was.transitiveMode()&^is.transitiveMode() != 0 {
		key := "transitive " + is.transitiveMode().String()
		losses = append(losses, newLoss(key, "%s could break with its earlier releases unasked."))
	}
	if is.DeprecationNotice < was.DeprecationNotice {
		losses = append(losses, newLoss(fmt.Sprint("notice ", is.DeprecationNotice), "A removal from %s would need less notice."))
	}
	if is.ReviewPeriod < was.ReviewPeriod {
		losses = append(losses, newLoss(fmt.Sprint("period ", is.ReviewPeriod), "A break of %s would stay open for a shorter time."))
	}
	if was.BumpFrom <= contract.Major && is.BumpFrom > contract.Major {
		losses = append(losses, newLoss("bump", "A break of %s would need no new major version."))
	}
	if was.Changelog && !is.Changelog {
		losses = append(losses, newLoss("changelog", "A break of %s would need no entry in the changelog."))
	}
	if was.hasJudge && !is.hasJudge && was.format != is.format {
		const message = "%s would be in another format, and no longer be held to the rules of its present one."
		losses = append(losses, newLoss("format", message))
	}
	for _, path := range is.lostSources {
		shown := strings.ReplaceAll(quote(path), "%", "%%")
		losses = append(losses, newLoss("source "+path, "%s would no longer be held against its source "+shown+"."))
	}
	return slices.Concat(losses, droppedBranches(was.branches, is.branches), newAdmins(was.admins, is.admins), otherWarehouse(was, is, c))
}

// unaskedRules returns a loss for each rule under which a change of c would no longer involve a consumer with those declarations.
func unaskedRules(was, is safeguards, c *contract.Contract, declarations []contract.Consumer) []loss {
	if reflect.DeepEqual(was.grader, is.grader) {
		return nil
	}
	goesUnasked := func(probe diff.Change) bool {
		return was.involves(declarations, probe) && !is.involves(declarations, probe)
	}
	var losses []loss
	for _, rule := range diff.Rules() {
		if slices.ContainsFunc(probesFor(rule, c), goesUnasked) {
			losses = append(losses, newLoss("rule "+rule.ID, quote(rule.ID)+" in %s could pass unasked."))
		}
	}
	return losses
}

// droppedBranches returns a loss for each glob that a policy has listed and no longer covers.
// A branch that is made later inherits the file.
func droppedBranches(was, is []string) []loss {
	later := policy.Policy{Branches: is}
	var losses []loss
	for _, glob := range was {
		// Read as a name, a glob is matched by wider ones. The slash keeps * from passing for **.
		if slices.Contains(is, glob) || later.Enforces(strings.ReplaceAll(glob, "**", "*/*")) {
			continue
		}
		shown := strings.ReplaceAll(quote(glob), "%", "%%")
		losses = append(losses, newLoss("branch "+glob, "Breaks of %s would no longer be blocked on "+shown+"."))
	}
	return losses
}

// newAdmins returns a loss for each further admin, who can give a consumer's word in its place.
func newAdmins(was, is []policy.Handle) []loss {
	var losses []loss
	for _, admin := range is {
		if !slices.Contains(was, admin) {
			const message = "would be an admin, and could waive a break of %s."
			losses = append(losses, loss{key: "admin " + string(admin), admin: admin, message: message})
		}
	}
	return losses
}

// standInsLosses returns the losses that concern only the people who answer for undeclared consumers.
func standInsLosses(was, is safeguards) []loss {
	if !was.isEnforced || !is.isEnforced {
		return nil
	}
	losses := lowerInference(was, is)
	isNew := func(h policy.Handle) bool { return !slices.Contains(was.standIns, h) }
	if len(was.standIns) > 0 && (len(is.standIns) == 0 || slices.ContainsFunc(is.standIns, isNew)) {
		key := fmt.Sprint("stand-ins ", slices.Sorted(slices.Values(is.standIns)))
		losses = append(losses, newLoss(key, "Other people would stand in for the undeclared consumers of %s."))
	}
	if was.Owner && !is.Owner {
		losses = append(losses, newLoss("owner", "A change of %s would not need the approval of its owner."))
	}
	return losses
}

// shortFirstNotice returns the loss of a first notice that is shorter than the usual one. That is no
// tightening for the undeclared consumers, since nobody stands in for them once a notice has run.
func shortFirstNotice(was, is safeguards) []loss {
	isFirstAndShort := was.DeprecationNotice <= 0 && cmp.Or(is.DeprecationNotice, usualNotice) < usualNotice
	if !was.isEnforced || !is.isEnforced || !isFirstAndShort {
		return nil
	}
	message := "A deprecated part of %s could go unasked after " + quantity.SpellPeriod(is.DeprecationNotice) + "."
	return []loss{newLoss(fmt.Sprint("notice ", is.DeprecationNotice), message)}
}

// involves reports whether a consumer with those declarations is asked about a change, or notified of it.
func (s safeguards) involves(declarations []contract.Consumer, change diff.Change) bool {
	change.Level = s.level(change)
	if s.excusesFrom(declarations, change) {
		change.Level = contract.Minor
	}
	if change.Level == contract.None {
		return false
	}
	return slices.ContainsFunc(declarations, func(d contract.Consumer) bool {
		return consumers.MustApprove(d, change) || consumers.IsNotified(d, change)
	})
}

// probesFor returns a made-up change for each way in which an edit of c can fall under a rule. To grade
// those as real ones are graded shows the effect of any setting, without a list of the settings that matter.
func probesFor(rule *diff.Rule, c *contract.Contract) []diff.Change {
	ends, levels := rule.Breaks, []contract.Level{rule.Level}
	changesShape := rule.Widens || rule == diff.FieldAdded || rule == diff.PresenceChanged
	if changesShape && hasOwnRules(c) {
		// A format's own rules can find that such a change ends any direction. In Avro and Protobuf they can make it a break too.
		ends = contract.Full
		if hasJudge(c) {
			levels = append(levels, contract.Major)
		}
	}
	var probes []diff.Change
	for _, level := range levels {
		probes = append(probes, diff.Change{Rule: rule, Level: level})
		for direction := range ends.Each {
			probes = append(probes, diff.Change{Rule: rule, Level: level, Breaks: direction})
		}
	}
	return probes
}
