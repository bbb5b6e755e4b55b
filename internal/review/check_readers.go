package review

// This file asks the consumers that are inferred from their queries. It is a part of checkBreaks and of checkProtection.

import (
	"context"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/diff/match"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// askReaders is askConsumers for the readers of a finding's contract. It takes the requests to the declared consumers, and returns,
// by index, the changes for which a reader answers so that nobody need stand in.
func askReaders(ctx context.Context, c *change, f *Finding, declared []request) (_ outcome, isClaimed map[int]bool, _ error) {
	concernsReaders := func(change diff.Change) bool { return change.IsBreak() || change.Rule == diff.Deprecated }
	if !slices.ContainsFunc(f.Changes, concernsReaders) {
		return outcome{}, nil, nil
	}
	readers, err := c.readers.of(ctx, f.Old)
	if err != nil {
		return outcome{}, nil, err
	}
	var found outcome
	isClaimed = map[int]bool{}
	for _, reader := range readers {
		concern := concernOf(c, f, reader)
		found.add(notifyReader(c, f, reader, concern))
		if c.settingsFor(f).Infer != policy.InferAsk {
			continue
		}
		found.add(askReader(c, f, reader, concern, declared))
		answering, err := answeringCoverages(ctx, c, f, reader)
		if err != nil {
			return outcome{}, nil, err
		}
		for i, change := range f.Changes {
			isAsked := len(concern.targets(change, consumers.MustApprove)) > 0
			isClaimed[i] = isClaimed[i] || isAsked && len(consumers.Targets(answering, change, consumers.MustApprove)) > 0
		}
	}
	return found, isClaimed, nil
}

// A readerConcern is what a reader's queries read of a contract, and what its owners have declared about that contract.
type readerConcern struct{ read, declared []consumers.Coverage }

// concernOf heeds only the declarations in the reader's own repository, and none in the contract's, where the producer could write them.
func concernOf(c *change, f *Finding, reader consumers.Reader) readerConcern {
	concern, tip := readerConcern{read: reader.Coverages()}, c.tip(f.Old)
	for _, consumer := range c.consumersOf(f) {
		if reader.Home.ID == 0 || consumer.Home.ID != reader.Home.ID || !slices.Equal(consumer.Owners, reader.Owners) {
			continue
		}
		for _, use := range c.consumers.Reliance(consumer, tip).Uses {
			concern.declared = append(concern.declared, c.consumers.Coverage(use.Consumer, f.Old, tip))
		}
	}
	return concern
}

// targets returns those of a change in which the reader has an interest, and which its owners do not tolerate.
func (rc readerConcern) targets(change diff.Change, isInterested consumers.Interest) []diff.Target {
	tolerated := consumers.Targets(rc.declared, change, consumers.Tolerates)
	return slices.DeleteFunc(consumers.Targets(rc.read, change, isInterested), func(t diff.Target) bool {
		return slices.ContainsFunc(tolerated, func(other diff.Target) bool { return other.Model == t.Model && other.Field == t.Field })
	})
}

// askReader asks about the breaks that affect a reader, unless its owners are asked about all of those for a declaration.
func askReader(c *change, f *Finding, reader consumers.Reader, concern readerConcern, declared []request) outcome {
	tip := c.tip(f.Old)
	var breaks []approval.Break
	var concerned []diff.Target
	for _, change := range f.Changes {
		targets := concern.targets(change, consumers.MustApprove)
		breaks, concerned = append(breaks, c.breaksAt(tip, change, targets)...), append(concerned, targets...)
	}
	asksAsMuch := func(r request) bool {
		return slices.Equal(r.Approvers.Handles, reader.Owners) && r.Home.ID == reader.Home.ID && includesBreaks(r.Breaks, breaks)
	}
	// That the producer's own, unowned queries are spared is no news.
	isNobody := len(breaks) == 0 && len(reader.Owners) == 0 && reader.Home.ID == 0
	if isNobody || slices.ContainsFunc(declared, asksAsMuch) {
		return outcome{}
	}
	return outcome{requests: []request{c.requestTo(reader, tip, f, breaks, concerned)}}
}

func includesBreaks(all, some []approval.Break) bool {
	isIncluded := map[approval.Fingerprint]bool{}
	for _, b := range all {
		isIncluded[b.Fingerprints[0]] = true
	}
	return !slices.ContainsFunc(some, func(b approval.Break) bool { return !isIncluded[b.Fingerprints[0]] })
}

// requestTo returns the request that a reader approve some breaks, with the places at which it reads their targets.
func (c *change) requestTo(r consumers.Reader, tip *contract.Contract, f *Finding, breaks []approval.Break, targets []diff.Target) request {
	asked := c.askConsumer(r.Consumer, tip, f, breaks)
	asked.IsInferred, asked.Identity, asked.Evidence = true, approval.IdentityOfReader(r.Owners), r.Evidence(targets, c.readers.link)
	return asked
}

// notifyReader tells a reader of deprecations and, where the policy does not have it asked, of breaks.
func notifyReader(c *change, f *Finding, reader consumers.Reader, concern readerConcern) outcome {
	var found outcome
	tip := c.tip(f.Old)
	notify := func(isInterested consumers.Interest, isOfBreak bool) {
		n := &Notice{Node: reader.Node, Handles: reader.Owners, Exemption: f.Exemption, IsOfBreak: isOfBreak}
		var targets []diff.Target
		for _, change := range f.Changes {
			targets = append(targets, concern.targets(change, isInterested)...)
		}
		for _, t := range targets {
			n.Subjects = append(n.Subjects, subjectOf(tip, t))
		}
		if len(targets) > 0 {
			n.Evidence = reader.Evidence(targets, c.readers.link)
			found.notices = append(found.notices, n)
		}
	}
	notify(consumers.IsNotified, false)
	if c.settingsFor(f).Infer == policy.InferTell {
		notify(consumers.MustApprove, true)
	}
	return found
}

// answeringCoverages returns the parts of a contract for which a reader's approval takes the place of a stand-in's. A producer must
// not get to choose its approver: so its own queries do not count, and neither does a read that the change itself brings.
func answeringCoverages(ctx context.Context, c *change, f *Finding, reader consumers.Reader) ([]consumers.Coverage, error) {
	if len(reader.Owners) == 0 {
		// The stand-ins answer for such a reader anyway.
		return reader.Coverages(), nil
	}
	rules, err := c.readers.codeOwners()
	if err != nil {
		return nil, err
	}
	producers := c.producersOf(f.Old, rules)
	if slices.ContainsFunc(reader.Owners, func(h policy.Handle) bool { return slices.Contains(producers, h) }) {
		return nil, nil
	}
	if reader.Home.ID != 0 {
		return reader.Coverages(), nil
	}
	// All these files have the same owners, so they make one reader at most.
	before, err := c.readers.inFiles(ctx, c.readers.onBase(), reader.Paths(), f.Old)
	if err != nil || len(before) == 0 {
		return nil, err
	}
	return before[0].Coverages(), nil
}

// protectReaders asks the readers in other repositories about what an edit of the policy takes from them. A stand-in answers for
// those in this one.
func protectReaders(ctx context.Context, c *change, t *transition, pairs []match.Pair[*contract.Contract]) (outcome, error) {
	var shifts []shift
	var exposed []*contract.Contract
	for _, p := range pairs {
		s := t.shiftOf(p.Old, p.New)
		mayLose := len(s.lossesOfReaders()) > 0 || !t.adminDecides && !s.before.policy.AdmitsSameAs(s.after.policy)
		if s.was.isEnforced && s.was.Infer == policy.InferAsk && mayLose {
			shifts, exposed = append(shifts, s), append(exposed, p.Old)
		}
	}
	if err := c.readers.lookUp(ctx, consumers.KeysOf(exposed...)); err != nil {
		return outcome{}, err
	}
	var found outcome
	for _, s := range shifts {
		for _, reader := range c.readers.inOtherRepositories(s.old) {
			asked, err := s.protectReader(ctx, c, reader)
			if err != nil {
				return outcome{}, err
			}
			found.add(asked)
		}
	}
	return found, nil
}

func (s shift) protectReader(ctx context.Context, c *change, reader consumers.Reader) (outcome, error) {
	losses := s.lossesOfReaders()
	isAdmitted, err := s.outside.MayDeclare(ctx, s.after.policy, reader.Home)
	if err != nil {
		return outcome{}, err
	}
	if !isAdmitted && !s.adminDecides {
		losses = append(losses, newLoss("readers' repository", "The queries in its repository would no longer count for %s."))
	}
	return s.askAboutLosses(ctx, c, reader, losses...)
}

// askAboutLosses asks a reader in another repository about what it loses, if it loses anything.
func (s shift) askAboutLosses(ctx context.Context, c *change, reader consumers.Reader, losses ...loss) (outcome, error) {
	if len(losses) == 0 {
		return outcome{}, nil
	}
	reader, err := s.outside.ConcealReader(ctx, reader)
	if err != nil {
		return outcome{}, err
	}
	tip, whole := s.tip(s.old), []diff.Target{{}}
	return outcome{requests: []request{c.requestTo(reader, tip, s.finding, s.breaksOfLosses(tip, losses), whole)}}, nil
}

// lossesOfReaders returns what every reader of the contract loses.
func (s shift) lossesOfReaders() []loss {
	return s.unanswered(undeclared, func(was, is safeguards) []loss {
		return append(consumersLosses(was, is, s.old, undeclared), lowerInference(was, is)...)
	})
}

// lowerInference returns the loss of a lower setting of `infer`.
func lowerInference(was, is safeguards) []loss {
	switch {
	case !was.isEnforced || !is.isEnforced || !was.hasTables || is.Infer <= was.Infer:
		return nil
	case is.Infer == policy.InferTell:
		return []loss{newLoss("infer tell", "Those whose queries read %s would be told of a break, and no longer be asked.")}
	}
	return []loss{newLoss("infer off", "Those whose queries read %s would no longer hear of a break.")}
}
