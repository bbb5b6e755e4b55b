package drift

// This file says what has become of the tables that a model stood for.

import (
	"context"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
)

// follow pairs the tables that a model stood for with those that it stands for now, and notes those that it is only unbound from.
func (c *comparer) follow(ctx context.Context, s Subject, old, next []Binding) ([]succession, error) {
	var successions []succession
	var left []Binding
	unmatched := slices.Clone(next)
	for _, was := range old {
		i := slices.IndexFunc(unmatched, func(is Binding) bool { return is.Source == was.Source && isSameTable(is.Table, was.Table) })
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
		heir := slices.IndexFunc(unmatched, func(is Binding) bool { return mayTakeOver(s, was, is) })
		isToldOtherwise := !sameEntries(c.before.policy.SourcesOf(s.Old, s.OldModel), c.after.policy.SourcesOf(s.New, s.NewModel))
		// A source that is gone as a whole, such as a dump, leaves the others to speak for the table.
		isSpokenFor := len(next) > 0 && (len(now.Schema.Tables) == 0 || isToldOtherwise)
		switch {
		case now.Table != nil && !movesTable(s), isToldOtherwise && len(next) == 0:
			c.found.Unbindings = append(c.found.Unbindings, Unbinding{s, was.Source})
		case heir >= 0:
			c.noteMove(s, was, unmatched[heir])
			successions, unmatched = append(successions, succession{was, unmatched[heir]}), slices.Delete(unmatched, heir, heir+1)
		case isSpokenFor:
		case !c.after.has(was.Source) && was.Source.Kind != source.Python && was.Source.Kind != source.Prisma:
			// To delete or to hide migrations drops no table. Models are another matter, as their framework follows them.
			c.found.Unbindings = append(c.found.Unbindings, Unbinding{s, was.Source})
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

func isSameTable(a, b *schema.Table) bool {
	return a.Namespace == b.Namespace && a.Name == b.Name && (a.Name != "" || a.Class == b.Class)
}

// movesTable reports whether the contract itself gives its table another name or schema.
func movesTable(s Subject) bool {
	was, _ := s.Old.PlaceOf(s.OldModel)
	is, _ := s.New.PlaceOf(s.NewModel)
	return was.Table != is.Table || !slices.Equal(was.Schemas, is.Schemas)
}

// mayTakeOver reports whether a table can stand where another stood. Within one source, the queries of a table that has moved to
// another schema or is spelled otherwise find it no more, even if the contract is vague enough to.
func mayTakeOver(s Subject, was, is Binding) bool {
	isAmongDatabaseTables := was.Source == is.Source && was.Table.Name != ""
	return movesTable(s) || !isAmongDatabaseTables || !strings.EqualFold(was.Table.Name, is.Table.Name)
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

func sameEntries(a, b []policy.Source) bool { return slices.EqualFunc(a, b, policy.Source.NamesSameAs) }
