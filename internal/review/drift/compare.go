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
}

// An Unbinding is a table that a model is no longer held against.
type Unbinding struct {
	Subject
	From Binding
}

// Name returns the path of the table's source, with the table itself where that may have a namesake in another schema.
func (u Unbinding) Name() string {
	if u.From.Table.Namespace == "" {
		return u.From.Source.Path
	}
	return FullName(u.From.Table) + " in " + u.From.Source.Path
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
	// Ambiguities are the warnings about the models that are new or drift, and that several tables could be meant by.
	Ambiguities []contract.Problem
	// Faults are the parts of the edited files that do not parse.
	Faults []schema.Doubt
}

// Compare judges a change, given the survey that [Survey.After] has made of its new side.
func Compare(ctx context.Context, after *Survey, subjects []Subject) (*Comparison, error) {
	c := &comparer{
		before: after.earlier, after: after, edits: map[source.Source]sourceEdits{}, everMade: map[source.Source]map[string]bool{},
	}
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
	// everMade has, for new migrations, the names of the tables that any of their statements makes.
	everMade map[source.Source]map[string]bool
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
	onBase, afterwards := migratedTruth(s.OldModel, old), migratedTruth(s.NewModel, next)
	for _, one := range successions {
		drifts = append(drifts, slices.DeleteFunc(driftsOf(s, one), func(d Drift) bool {
			isOfFurtherTable := d.Cause == Arrival && one.was.Table == nil && len(old) > 0
			return isOfFurtherTable || d.Cause == SourceEdit && onBase.confirms(d) || d.Cause != SourceEdit && afterwards.refutes(d)
		})...)
	}
	drifts = onceEach(drifts)
	if len(drifts) > 0 || s.OldModel == nil {
		c.noteAmbiguity(s, old, next)
	}
	c.found.Drifts = append(c.found.Drifts, drifts...)
	return c.noteDoubts(s, slices.Concat(old, next), successions, doubts)
}

// noteAmbiguity goes by the old tables first, since one of those may be what is gone.
func (c *comparer) noteAmbiguity(s Subject, old, next []Binding) {
	candidates := next
	if AreAmbiguous(old) {
		candidates = old
	}
	if AreAmbiguous(candidates) && len(c.after.policy.SourcesOf(s.New, s.NewModel)) == 0 {
		c.found.Ambiguities = append(c.found.Ambiguities, Ambiguity(s.New, s.NewModel, candidates))
	}
}
