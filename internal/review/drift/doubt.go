package drift

// This file finds the parts of a change of which nobody can tell what they do to a contract's table.

import (
	"context"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
)

// A Doubt is a part of a change that could alter the table of a model.
type Doubt struct {
	Subject
	schema.Doubt
}

// newDoubts returns the doubts of the edited sources and of the edited migrations in code, without those that the base has too.
func (c *comparer) newDoubts(ctx context.Context) ([]schema.Doubt, error) {
	old, err := c.doubtsOfEdits(ctx, c.before)
	if err != nil {
		return nil, err
	}
	doubts, err := c.doubtsOfEdits(ctx, c.after)
	// A statement counts as often as it stands there, since to run it once more can change a table once more.
	counts := map[string]int{}
	for _, d := range old {
		counts[d.Text]++
	}
	slices.SortStableFunc(doubts, func(a, b schema.Doubt) int { return c.novelty(a) - c.novelty(b) })
	return slices.DeleteFunc(doubts, func(d schema.Doubt) bool {
		counts[d.Text]--
		return counts[d.Text] >= 0
	}), err
}

// novelty orders the doubts in the files that the base has before those in new files.
func (c *comparer) novelty(d schema.Doubt) int {
	if _, isOnBase := c.before.files[d.Pos.Path]; isOnBase {
		return 0
	}
	return 1
}

func (c *comparer) doubtsOfEdits(ctx context.Context, side *Survey) ([]schema.Doubt, error) {
	var doubts []schema.Doubt
	for _, src := range side.Sources() {
		if !c.after.isEdited(src) {
			continue
		}
		made, err := side.Read(ctx, src)
		if err != nil {
			return nil, err
		}
		for _, d := range made.Doubts {
			if !source.IsMigrationInCode(d.Pos.Path) {
				doubts = append(doubts, d)
			}
		}
	}
	for _, name := range c.after.changed {
		if file, exists := side.files[name]; exists && source.IsMigrationInCode(name) && !side.policy.Ignore.Match(name) {
			inCode, err := source.DoubtsOfCode(name, file)
			if err != nil {
				return nil, err
			}
			doubts = append(doubts, inCode...)
		}
	}
	return doubts, nil
}

// noteDoubts keeps the doubts that could concern a model of the base, given its tables on both sides.
func (c *comparer) noteDoubts(s Subject, bindings []Binding, successions []succession, doubts []schema.Doubt) error {
	for _, d := range doubts {
		if s.OldModel == nil || !c.concerns(d, s, bindings) {
			continue
		}
		isShown, err := c.isShownByAny(d, successions)
		if err != nil {
			return err
		}
		if !isShown {
			c.found.Doubts = append(c.found.Doubts, Doubt{s, d})
		}
	}
	return nil
}

func (c *comparer) concerns(d schema.Doubt, s Subject, bindings []Binding) bool {
	isInCode := source.IsMigrationInCode(d.Pos.Path)
	if len(bindings) == 0 {
		// No source shows the table, which is no reason to pass over a statement that names it.
		place, isTable := s.Old.PlaceOf(s.OldModel)
		return isTable && len(c.before.policy.SourcesOf(s.Old, s.OldModel)) == 0 && slices.Contains(d.Names, place.Table)
	}
	return slices.ContainsFunc(bindings, func(b Binding) bool {
		if isInCode || b.Source.MayDependOn(d.Pos.Path) {
			return d.MayChange(b.Table)
		}
		// Further migrations may run on the same database. They show that by naming a table which they do not make.
		return slices.Contains(d.Names, strings.ToLower(b.Table.Name)) && !c.makesNamesake(d, b.Table)
	})
}

// makesNamesake reports whether the source that has a doubt makes a table of its own under the name of another.
func (c *comparer) makesNamesake(d schema.Doubt, t *schema.Table) bool {
	for _, side := range []*Survey{c.before, c.after} {
		for src, made := range side.schemas {
			if src.MayDependOn(d.Pos.Path) && len(made.byName[strings.ToLower(t.Name)]) > 0 {
				return true
			}
		}
	}
	return false
}
