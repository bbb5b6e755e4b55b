package report

import (
	"maps"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/contract/redact"
	"github.com/countersign/countersign/internal/data/dataset"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
	"github.com/countersign/countersign/internal/value/jsonvalue"
)

// shownAssessment returns a copy whose names, problems and example records hold no secret. Every report starts from it.
// The assessment itself must keep them whole, since approvals and waivers are bound to them.
func shownAssessment(a *review.Assessment) *review.Assessment {
	var contracts []*contract.Contract
	for _, f := range a.Findings {
		contracts = append(contracts, f.Old, f.New)
	}
	s := screen{redact.NamesOf(contracts...)}
	shown := *a
	shown.Problems, shown.Findings = copyAll(a.Problems, s.problem), copyAll(a.Findings, s.finding)
	shown.Requirements = copyAll(a.Requirements, s.requirement)
	shown.Waits, shown.Notices = copyAll(a.Waits, s.wait), copyAll(a.Notices, s.notice)
	return &shown
}

// shownValidation is shownAssessment for the result of an inspection.
func shownValidation(r *dataset.Result) *dataset.Result {
	s := screen{redact.NamesOf(r.Contract)}
	shown, model := *r, *r.Model
	model.Name = s.names.Of(model.Name)
	shown.Contract, shown.Model = shownContract(r.Contract), &model
	shown.Checks = copyAll(r.Checks, func(c *dataset.CheckResult) *dataset.CheckResult {
		check, rule := *c, *c.Demand
		rule.Text, check.Demand = s.message(rule.Text), &rule
		return &check
	})
	return &shown
}

func shownContract(c *contract.Contract) *contract.Contract {
	if c == nil || redact.ID(c) == c.ID {
		return c
	}
	shown := *c
	shown.ID, shown.Title = redact.ID(c), redact.Label(c)
	return &shown
}

// A screen copies the parts of an assessment, and replaces the names in them that hold a secret.
type screen struct{ names redact.Names }

func (s screen) message(text string) string { return redact.Message(s.names.In(text)) }

func (s screen) problem(p approval.Problem) approval.Problem {
	p.Message, p.Remedy, p.Draft = s.message(p.Message), s.message(p.Remedy), copyAll(p.Draft, s.names.In)
	p.Contract = s.message(p.Contract)
	p.Reliants = copyAll(p.Reliants, func(r approval.Reliant) approval.Reliant {
		r.Evidence = copyAll(r.Evidence, s.evidence)
		return r
	})
	return p
}

func (s screen) finding(f *review.Finding) *review.Finding {
	shown := *f
	shown.Old, shown.New = shownContract(f.Old), shownContract(f.New)
	shown.Changes, shown.Consumers = copyAll(f.Changes, s.change), copyAll(f.Consumers, s.requirement)
	shown.Downstream = copyAll(f.Downstream, func(l consumers.Link) consumers.Link {
		l.From.Name, l.To.Name = s.names.Of(l.From.Name), s.names.Of(l.To.Name)
		return l
	})
	return &shown
}

func (s screen) change(c diff.Change) diff.Change {
	// A record with a part left out would no longer prove anything, so it goes as a whole.
	c.Examples = slices.DeleteFunc(slices.Clone(c.Examples), func(p diff.Witness) bool { return holdsSecret(p.Record) })
	if len(s.names) == 0 {
		return c
	}
	c.Message = s.names.In(c.Message)
	c.Targets = copyAll(c.Targets, func(t diff.Target) diff.Target {
		t.Subject = s.names.Of(t.Subject)
		return t
	})
	return c
}

// holdsSecret reports whether a record has a text with credentials, which a constant or an allowed value may have put there.
func holdsSecret(record jsonvalue.Value) bool {
	switch record := record.(type) {
	case string:
		return redact.Text(record) != record
	case []jsonvalue.Value:
		return slices.ContainsFunc(record, holdsSecret)
	case map[string]jsonvalue.Value:
		return slices.ContainsFunc(slices.Collect(maps.Values(record)), holdsSecret)
	}
	return false
}

func (s screen) requirement(r *approval.Requirement) *approval.Requirement {
	shown := *r
	shown.Contract, shown.Breaks, shown.Unseen = s.names.Of(r.Contract), s.breaks(r.Breaks), s.breaks(r.Unseen)
	shown.Evidence = copyAll(r.Evidence, s.evidence)
	return &shown
}

func (s screen) breaks(all []approval.Break) []approval.Break {
	return copyAll(all, func(b approval.Break) approval.Break {
		b.Subject, b.Message = s.names.Of(b.Subject), s.names.In(b.Message)
		return b
	})
}

func (s screen) wait(w *approval.Wait) *approval.Wait {
	shown := *w
	shown.Breaks = s.breaks(w.Breaks)
	return &shown
}

func (s screen) notice(n *review.Notice) *review.Notice {
	shown := *n
	shown.Subjects, shown.Evidence = copyAll(n.Subjects, s.names.Of), copyAll(n.Evidence, s.evidence)
	return &shown
}

func (s screen) evidence(e approval.Evidence) approval.Evidence {
	e.Model, e.Reason = s.names.Of(e.Model), s.message(e.Reason)
	return e
}

// copyAll is mapAll for a list that must stay nil if it is, since the views tell that from an empty one.
func copyAll[T any](list []T, convert func(T) T) []T {
	if list == nil {
		return nil
	}
	return mapAll(list, convert)
}
