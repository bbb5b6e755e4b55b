package drift

// This file finds the breaches that a change brings about. Those that the base has already are not its fault.

import (
	"cmp"
	"context"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
)

// A Subject is a model on both sides of a change. Old is nil for a new contract, and OldModel for a new model.
type Subject struct {
	Old, New           *contract.Contract
	OldModel, NewModel *contract.Model
}

// SubjectsOf pairs the models of two versions of a contract, of which the old one may be nil.
func SubjectsOf(old, next *contract.Contract) []Subject {
	var subjects []Subject
	for _, m := range next.Models {
		if CanHaveSource(next, m) {
			subjects = append(subjects, Subject{Old: old, New: next, OldModel: predecessorOf(m, old, next), NewModel: m})
		}
	}
	return subjects
}

// SubjectsOfRelease is SubjectsOf for a further release, which stands beside its predecessor. That may be nil. A model with a table of its
// own succeeds none.
func SubjectsOfRelease(predecessor, release *contract.Contract) []Subject {
	subjects := SubjectsOf(predecessor, release)
	for i, s := range subjects {
		if s.OldModel != nil && movesTable(s) {
			subjects[i].OldModel = nil
		}
	}
	return subjects
}

func predecessorOf(m *contract.Model, old, next *contract.Contract) *contract.Model {
	if old == nil {
		return nil
	}
	place, isTable := next.PlaceOf(m)
	i := slices.IndexFunc(old.Models, func(other *contract.Model) bool { return other.Name == m.Name })
	if i < 0 {
		i = slices.IndexFunc(old.Models, func(other *contract.Model) bool {
			former, _ := old.PlaceOf(other)
			return isTable && former.Table == place.Table || len(old.Models) == 1 && len(next.Models) == 1
		})
	}
	if i < 0 {
		return nil
	}
	return old.Models[i]
}

// A Drift is a breach that a change brings about.
type Drift struct {
	Subject
	Breach
	// Was is the table before the change, and Is after it. Is has no Table where that is gone, and Was none where it is new.
	Was, Is Binding
	Cause   Cause
	// Replaced has the listed values that the Unlisted ones have taken the place of.
	Replaced []string
	// NewName is what the column or the table is renamed to. IsNameGuessed is set where no statement says so.
	NewName       string
	IsNameGuessed bool
	// Culprit is the line of the source that has done it. It is zero where there is none to point at.
	Culprit contract.Position
	// Candidates has all the tables that the model may stand for, where that is ambiguous.
	Candidates []Binding
}

// An Unbinding is a source that a model is no longer held against.
type Unbinding struct {
	Subject
	Source source.Source
}

// A Move is a model that stands for a table of another name than before. The queries of the old one break, whatever the contract says.
type Move struct {
	Subject
	From, To string
}

// A Comparison is what a change does to the sources of some models.
type Comparison struct {
	Drifts     []Drift
	Doubts     []Doubt
	Unbindings []Unbinding
	Moves      []Move
	// Faults are the parts of the edited files that do not parse.
	Faults []schema.Doubt
}

// Compare judges a change, given the survey that [Survey.After] has made of its new side.
func Compare(ctx context.Context, after *Survey, subjects []Subject) (*Comparison, error) {
	c := &comparer{before: after.earlier, after: after, edits: map[source.Source]sourceEdits{}}
	if err := after.agreeOnDialects(ctx); err != nil {
		return nil, err
	}
	doubts, err := c.newDoubts(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range doubts {
		if d.IsFault {
			c.found.Faults = append(c.found.Faults, d)
		}
	}
	for _, subject := range subjects {
		if err := cmp.Or(ctx.Err(), c.compareSubject(ctx, subject, doubts)); err != nil {
			return nil, err
		}
	}
	return &c.found, c.blame(ctx)
}

type comparer struct {
	before, after *Survey
	found         Comparison
	// edits has those of the sources that have been compared by lines.
	edits map[source.Source]sourceEdits
}

// A succession is what has become of one table. Either side may lack its Table.
type succession struct{ was, is Binding }

func (c *comparer) compareSubject(ctx context.Context, s Subject, doubts []schema.Doubt) error {
	var old []Binding
	var err error
	if s.OldModel != nil {
		if old, err = c.before.Bind(ctx, s.Old, s.OldModel); err != nil {
			return err
		}
	}
	next, err := c.after.Bind(ctx, s.New, s.NewModel)
	if err != nil {
		return err
	}
	successions, err := c.follow(ctx, s, old, next)
	if err != nil {
		return err
	}
	var drifts []Drift
	for _, one := range successions {
		for _, d := range driftsOf(s, one) {
			if d.Cause == SourceEdit || !isKeptByMigrations(d, next) {
				drifts = addOnce(drifts, d)
			}
		}
	}
	if len(c.after.policy.SourcesOf(s.New, s.NewModel)) == 0 {
		noteAmbiguity(drifts, old, next)
	}
	c.found.Drifts = append(c.found.Drifts, drifts...)
	return c.noteDoubts(s, slices.Concat(old, next), doubts)
}

func noteAmbiguity(drifts []Drift, old, next []Binding) {
	for _, candidates := range [][]Binding{next, old} {
		for i := range drifts {
			if AreAmbiguous(candidates) {
				drifts[i].Candidates = candidates
			}
		}
	}
}

// isKeptByMigrations reports whether the database keeps a promise of which only a description beside its migrations knows less.
func isKeptByMigrations(d Drift, bindings []Binding) bool {
	return d.Is.Source.Kind != source.Migrations && !AreAmbiguous(bindings) && slices.ContainsFunc(bindings, func(b Binding) bool {
		return b.Source.Kind == source.Migrations && !breaches(b, d.NewModel, d.Breach)
	})
}

func breaches(b Binding, m *contract.Model, breach Breach) bool {
	return slices.ContainsFunc(Check(m, b.Table, b.Schema.Dialect), func(other Breach) bool { return other.includes(breach) })
}

// addOnce reports one edit once where several sources show it, as a migration and the dump do. The migration is what does it.
func addOnce(drifts []Drift, d Drift) []Drift {
	i := slices.IndexFunc(drifts, func(other Drift) bool { return other.isSamePromise(d.Breach) })
	switch {
	case i < 0:
		return append(drifts, d)
	case d.Proof < drifts[i].Proof, d.Proof == drifts[i].Proof && d.Is.Source.Kind == source.Migrations:
		drifts[i] = d
	}
	return drifts
}
