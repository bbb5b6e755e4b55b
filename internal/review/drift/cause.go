package drift

// This file says which breaches of a table are new, and what has brought each about.

import (
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// A Cause is what brings a drift about.
type Cause int

// The causes.
const (
	// SourceEdit stops keeping a promise that the base kept.
	SourceEdit Cause = iota
	// NewPromise is one that the contract comes to make.
	NewPromise
	// Arrival contradicts a promise that the base did not keep either, as where a table is first made. That breaks nobody.
	Arrival
)

// driftsOf returns the breaches of the new table that the base does not have.
func driftsOf(s Subject, one succession) []Drift {
	if s.OldModel == s.NewModel && one.was.Table == one.is.Table {
		return nil
	}
	// A table that is new to the model has kept none of its promises before.
	earlier := one.was
	if earlier.Table == nil {
		earlier = one.is
	}
	var onBase breachSet
	if s.hadPromises() {
		onBase = breachesOf(s.OldModel, earlier)
	}
	ofOldTable := breachesOf(s.NewModel, earlier)
	var drifts []Drift
	for _, b := range Check(s.NewModel, one.is.Table, one.is.Schema.Dialect) {
		d := Drift{Subject: s, Breach: b, Was: one.was, Is: one.is}
		known, isOnBase := onBase.covering(b)
		unkept, wouldBeUnkept := ofOldTable.covering(b)
		// A promise that was only not enforced, or had no column to keep it, may now be contradicted outright.
		isSharper := b.Proof == Contradicted && (known.Proof != Contradicted || known.Facet != b.Facet)
		isOfNewSource := b.Proof == Contradicted && one.was.Table == nil
		switch {
		case isOnBase && isSharper && unkept.Facet == b.Facet && unkept.Proof == Contradicted:
			d.Cause = NewPromise
		case isOnBase && (isSharper || isOfNewSource):
			d.Cause = Arrival
		case isOnBase:
			continue
		case !s.hadPromises() || wouldBeUnkept || b.Facet == OfTable && movesTable(s):
			d.Cause = NewPromise
		default:
			d.NewName, d.IsNameGuessed = newNameOf(d)
		}
		drifts = append(drifts, d)
	}
	return withSubstitutions(drifts, s, one)
}

// hadPromises reports whether the model promised anything on the base. A draft that becomes active makes all its promises then.
func (s Subject) hadPromises() bool {
	return s.OldModel != nil && (s.Old.Status.Stage != contract.Draft || s.New.Status.Stage == contract.Draft)
}

// withSubstitutions adds the drifts that neither table shows by itself: a column that is spelled otherwise, and a value that has given
// way to another. The contract is lenient about letter case and about values that never occur, but a query that names them is not.
func withSubstitutions(drifts []Drift, s Subject, one succession) []Drift {
	if one.was.Table == nil || one.is.Table == nil || !s.hadPromises() {
		return drifts
	}
	heedsCase := one.is.Schema.Dialect != schema.MySQL && one.is.Schema.Dialect != schema.SQLite
	oldColumn, newColumn := columnFinder(one.was.Table), columnFinder(one.is.Table)
	for _, f := range s.NewModel.Fields() {
		was, is := oldColumn(ColumnName(f)), newColumn(ColumnName(f))
		if was == nil || is == nil {
			continue
		}
		d := Drift{Subject: s, Was: one.was, Is: one.is, Breach: Breach{Fields: []*contract.Field{f}, Pos: f.Pos, Column: is}}
		if heedsCase && was.Name != is.Name && is.Name != ColumnName(f) {
			d.Facet, d.NewName = OfColumn, is.Name
			drifts = append(drifts, d)
			continue
		}
		lists := f.Enums()
		gained := missingFrom(was.Values, is.Values)
		if len(lists) == 0 || was.Values == nil || len(gained) == 0 {
			continue
		}
		d.Facet, d.Pos, d.Listed = OfValues, lists[0].Pos.Or(f.Pos), lists[0].Texts()
		lost := missingFrom(is.Values, was.Values)
		if d.Replaced = missingFrom(missingFrom(d.Listed, lost), lost); len(d.Replaced) > 0 {
			d.Unlisted = gained
			drifts = append(slices.DeleteFunc(drifts, func(other Drift) bool { return other.promise() == d.promise() }), d)
		}
	}
	return drifts
}
