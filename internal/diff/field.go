package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/match"
)

// child returns the place of a field within at. The field is nil if it is new.
func (at place) child(step string, record *contract.Record, f *contract.Field, pos contract.Position) place {
	at.Subject, at.label, at.pos = at.Subject+step, "", pos
	if at.depth++; !at.pinned {
		at.Record, at.Field = record, f
	}
	return at
}

// fields compares the paired fields of a record, each with what its model lends it.
func (d *differ) fields(at place, record *contract.Record, set *match.Set[*contract.Field], oldLent, newLent map[string]loan) {
	for _, f := range set.Removed {
		x := detail{before: f.Name, oldPos: f.Pos}
		if !f.Required.On {
			x.keeps = contract.Forward // old readers can do without it
		}
		d.report(at.child("."+f.Name, record, f, at.pos), FieldRemoved, x, " was removed.")
	}
	for _, f := range set.Added {
		here, x := at.child("."+f.Name, record, nil, f.Pos), detail{after: f.Name}
		if f.Required.On && !f.HasDefault {
			d.report(here, FieldAddedRequired, x, " was added as a required field with no default.")
		} else {
			d.report(here, FieldAdded, x, " was added.")
		}
	}
	// Going by name makes the first subject of a shared change independent of the file's order.
	slices.SortFunc(set.Pairs, func(a, b match.Pair[*contract.Field]) int {
		return cmp.Or(strings.Compare(a.Old.Name, b.Old.Name), cmp.Compare(a.Old.Pos.Line, b.Old.Pos.Line))
	})
	for _, p := range set.Pairs {
		here := at.child("."+p.Old.Name, record, p.Old, p.New.Pos)
		if p.Old.Name != p.New.Name {
			d.renamed(here, FieldRenamed, p.Old.Name, p.New.Name, p.Guessed)
		} else if from, to, moved := physicalNames(&p.Old.Element, &p.New.Element); moved {
			d.report(here, FieldRenamed, detail{before: from, after: to, oldPos: p.Old.Physical.Pos, newPos: p.New.Physical.Pos},
				" was renamed in the warehouse from %s to %s.", quote(from), quote(to))
		}
		d.field(here, withLoan(p.Old, oldLent[p.Old.Name]), withLoan(p.New, newLent[p.New.Name]))
	}
}

func withLoan(f *contract.Field, l loan) contract.Field {
	whole := *f
	whole.Promises = append(slices.Clip(f.Promises), l.promises...)
	whole.Keys = append(slices.Clip(f.Keys), l.keys...)
	return whole
}

func (d *differ) field(at place, before, after contract.Field) {
	d.fieldTypes(at, &before, &after)
	d.presence(at, &before, &after)
	adoptEnum(&before, &after)
	adoptEnum(&after, &before)
	d.enum(at, before.Enum, after.Enum)
	d.constraints(at, before.Constraints, after.Constraints)
	d.keys(at, before.Keys, after.Keys)
	d.promises(at, before.Promises, after.Promises)
	d.deprecation(at, before.Deprecated, after.Deprecated)
	d.traits(at, aboutValuesOf(after.Enum, before.Traits), aboutValuesOf(before.Enum, after.Traits))
}

// presence gives one change where one key says both "present" and "not null".
func (d *differ) presence(at place, before, after *contract.Field) {
	nulls := 0
	if before.Nulls.State != after.Nulls.State {
		nulls = cmp.Compare(d.nullFreedom(after), d.nullFreedom(before))
	}
	// To spell "or null" says that it was not so before, whatever silence means.
	if nulls == 0 && before.NullInType && after.Nulls.State == contract.Unsaid {
		nulls = -1
	} else if nulls == 0 && after.NullInType && before.Nulls.State == contract.Unsaid {
		nulls = +1
	}
	onNulls := detail{before: "nulls", oldPos: before.Nulls.Pos, newPos: after.Nulls.Pos.Or(after.Required.Pos)}
	onPresence := detail{before: "presence", oldPos: before.Required.Pos, newPos: after.Required.Pos}
	switch {
	case nulls > 0:
		d.report(at, FieldBecameNullable, onNulls, " may now be null.")
	case before.Required.On && !after.Required.On:
		d.report(at, FieldBecameOptional, onPresence, " may now be absent.")
	}
	switch {
	case nulls < 0:
		d.report(at, FieldBecameRequired, onNulls, " may no longer be null.")
	case after.Required.On && !before.Required.On:
		d.report(at, FieldBecameRequired, onPresence, " is now required.")
	}
}

// nullFreedom ranks what a field says of nulls. A home-grown "required" with no
// word on nulls lies between yes and no, and becomes a standard's "required".
func (d *differ) nullFreedom(f *contract.Field) int {
	implied := f.Nulls.State == contract.Unsaid && f.Required.On
	switch {
	case f.Nulls.State == contract.Forbidden, implied && d.acrossFormats:
		return 0
	case implied:
		return 1
	}
	return 2
}
