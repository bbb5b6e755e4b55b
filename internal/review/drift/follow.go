package drift

// This file says what has become of the tables that a model stood for.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
)

// follow pairs the tables that a model stood for with those that it stands for now, and notes those that it is only unbound from.
func (c *comparer) follow(ctx context.Context, s Subject, old, next []Binding) ([]succession, error) {
	var successions []succession
	var left []Binding
	unmatched := slices.Clone(next)
	for _, was := range old {
		isSame := func(is Binding) bool { return isSameSource(is.Source, was.Source) && isSameTable(is.Table, was.Table) }
		i := slices.IndexFunc(unmatched, isSame)
		if i < 0 {
			left = append(left, was)
			continue
		}
		successions, unmatched = append(successions, succession{was, unmatched[i]}), slices.Delete(unmatched, i, i+1)
	}
	for _, was := range left {
		now, err := c.current(ctx, was)
		if err != nil {
			return nil, err
		}
		isSquashed, err := c.isSquashed(ctx, was, next)
		if err != nil {
			return nil, err
		}
		heir := c.heirAmong(unmatched, s, was, isSquashed)
		// Of an application that runs on several databases, no database's table succeeds another's.
		if heir >= 0 && len(next) > 1 && unmatched[heir].Schema.Dialect != was.Schema.Dialect {
			heir = -1
		}
		switch {
		case now.Table != nil && !movesTable(s):
			c.found.Unbindings = append(c.found.Unbindings, Unbinding{s, was})
		case heir >= 0:
			c.noteMove(s, was, unmatched[heir])
			successions, unmatched = append(successions, succession{was, unmatched[heir]}), slices.Delete(unmatched, heir, heir+1)
		case isSquashed, c.isGivenUp(was, next):
		case c.isToldOtherwise(s), !c.after.has(was.Source) && !isOfModels(was.Source):
			// To delete or to hide migrations drops no table. Models are another matter, as their framework follows them.
			c.found.Unbindings = append(c.found.Unbindings, Unbinding{s, was})
		default:
			successions = append(successions, succession{was, Binding{Source: now.Source, Schema: now.Schema}})
		}
	}
	for _, is := range unmatched {
		successions = append(successions, succession{is: is})
	}
	return successions, nil
}

// noteMove notes that a model comes to stand for a table of another name. That is no move for a class, which no query names.
func (c *comparer) noteMove(s Subject, was, is Binding) {
	isKnown := slices.ContainsFunc(c.found.Moves, func(m Move) bool { return m.Subject == s })
	if !isKnown && was.Table.Name != "" && is.Table.Name != "" && FullName(was.Table) != FullName(is.Table) {
		c.found.Moves = append(c.found.Moves, Move{s, FullName(was.Table), FullName(is.Table)})
	}
}

// isSameSource also holds where a file of models has become one of several in its folder, or the last.
func isSameSource(a, b source.Source) bool {
	return a == b || a.Kind == b.Kind && isOfModels(a) && (tree.IsBelow(a.Path, b.Path) || tree.IsBelow(b.Path, a.Path))
}

func isSameTable(a, b *schema.Table) bool {
	return a.Namespace == b.Namespace && a.Name == b.Name && (a.Name != "" || a.Class == b.Class)
}

func isOfModels(src source.Source) bool {
	return src.Kind == source.Python || src.Kind == source.Prisma
}

// movesTable reports whether the contract itself gives its table another name or schema, be it only in letter case.
func movesTable(s Subject) bool {
	was, _ := s.Old.PlaceOf(s.OldModel)
	is, _ := s.New.PlaceOf(s.NewModel)
	spelling := func(m *contract.Model) string { return cmp.Or(m.Trait(contract.TraitTable), m.Physical.Value, m.Name) }
	isRespelled := spelling(s.OldModel) != spelling(s.NewModel) && strings.EqualFold(spelling(s.OldModel), spelling(s.NewModel))
	return was.Table != is.Table || !slices.Equal(was.Schemas, is.Schemas) || isRespelled
}

// heirAmong returns the index of the table that stands where one stood that is gone, or -1. One of the same kind and dialect
// goes first.
func (c *comparer) heirAmong(candidates []Binding, s Subject, was Binding, isSquashed bool) int {
	mayTakeOver := func(is Binding) bool {
		if was.Table.Name != "" && was.Source == is.Source {
			// Queries no longer find a table that lies in another schema or is spelled otherwise, even if the contract is vague enough to.
			return movesTable(s) || !strings.EqualFold(was.Table.Name, is.Table.Name)
		}
		// Models move freely between files. A table that migrations have dropped stays dropped, whatever else has its name.
		return isOfModels(was.Source) && is.Source.Kind == was.Source.Kind || !c.after.has(was.Source) || isSquashed
	}
	isAlike := func(is Binding) bool {
		return is.Source.Kind == was.Source.Kind && is.Schema.Dialect == was.Schema.Dialect && mayTakeOver(is)
	}
	if i := slices.IndexFunc(candidates, isAlike); i >= 0 {
		return i
	}
	return slices.IndexFunc(candidates, mayTakeOver)
}

func hasCompanion(was Binding, next []Binding) bool {
	return slices.ContainsFunc(next, func(is Binding) bool { return areCompanions(was.Source, is.Source) })
}

// isGivenUp reports whether a dump or the models of a table go, while another source beside them goes on making it.
func (c *comparer) isGivenUp(was Binding, next []Binding) bool {
	return was.Source.Kind != source.Migrations && !c.after.has(was.Source) && hasCompanion(was, next)
}

// isSquashed reports whether the migration that made a table has given way to a dump beside it. That does not hold where another
// migration makes the table, or where all have merely moved to where they are not found.
func (c *comparer) isSquashed(ctx context.Context, was Binding, next []Binding) (bool, error) {
	_, isKept := c.after.files[was.Table.Pos.Path]
	if was.Source.Kind != source.Migrations || isKept || !hasCompanion(was, next) {
		return false, nil
	}
	if !c.after.has(was.Source) {
		id := c.before.files[was.Table.Pos.Path].ID
		return !slices.ContainsFunc(c.after.changed, func(name string) bool { return c.after.files[name].ID == id }), nil
	}
	if c.everMade[was.Source] == nil {
		made := map[string]bool{}
		note := func(name string) bool {
			made[name] = true
			return false
		}
		err := was.Source.Trace(ctx, c.after.files, c.after.dialect, func(_ schema.Statement, db schema.Database) { db.Tables(note) })
		if err != nil {
			return false, err
		}
		c.everMade[was.Source] = made
	}
	return !c.everMade[was.Source][was.Table.Name], nil
}

// isToldOtherwise reports whether the change edits what the policy's sources say of a model.
func (c *comparer) isToldOtherwise(s Subject) bool {
	before, after := c.before.policy.SourcesOf(s.Old, s.OldModel), c.after.policy.SourcesOf(s.New, s.NewModel)
	return !slices.EqualFunc(before, after, policy.Source.NamesSameAs)
}

// current returns a binding as the change leaves it. It has no Table if that is gone, and an empty Schema if the whole source is.
func (c *comparer) current(ctx context.Context, was Binding) (Binding, error) {
	now := Binding{Source: was.Source, Schema: &schema.Schema{Dialect: was.Schema.Dialect}}
	if !c.after.has(was.Source) {
		return now, nil
	}
	var err error
	if now.Schema, err = c.after.Read(ctx, was.Source); err != nil {
		return Binding{}, err
	}
	if i := slices.IndexFunc(now.Schema.Tables, func(t *schema.Table) bool { return isSameTable(t, was.Table) }); i >= 0 {
		now.Table = now.Schema.Tables[i]
	}
	return now, nil
}
