package drift

// This file weighs several sources of one table against each other. Migrations are what runs, and a dump or a model beside them may lag.

import (
	"path"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/tree"
)

// AreAmbiguous reports whether bindings may be of different tables.
func AreAmbiguous(bindings []Binding) bool {
	return slices.ContainsFunc(bindings, func(b Binding) bool {
		return b.Table != bindings[0].Table && !areCompanions(b.Source, bindings[0].Source)
	})
}

// areCompanions reports whether two sources describe one database. They do if they are of two kinds and lie side by side, as Prisma's
// schema and its migrations do.
func areCompanions(a, b source.Source) bool {
	return a.Kind != b.Kind && (tree.IsBelow(a.Path, path.Dir(b.Path)) || tree.IsBelow(b.Path, path.Dir(a.Path)))
}

// A truth is the breaches of a table as its migrations make it. It is zero where there are none, or it is not clear which are meant.
type truth struct{ breaches breachSet }

func migratedTruth(m *contract.Model, bindings []Binding) truth {
	i := slices.IndexFunc(bindings, func(b Binding) bool { return b.Source.Kind == source.Migrations })
	if i < 0 || len(bindings) == 1 || AreAmbiguous(bindings) {
		return truth{}
	}
	return truth{breachesOf(m, bindings[i])}
}

// confirms reports whether a companion only comes to show a breach that the migrations have.
func (t truth) confirms(d Drift) bool {
	known, isBreached := t.breaches.covering(d.Breach)
	return d.Is.Source.Kind != source.Migrations && isBreached && known.Proof == Contradicted
}

// refutes reports whether the migrations keep a promise of which a companion knows less.
func (t truth) refutes(d Drift) bool {
	_, isBreached := t.breaches.covering(d.Breach)
	return d.Is.Source.Kind != source.Migrations && t.breaches != nil && !isBreached
}

// onceEach reports one edit once where several sources show it, as a migration and the dump do. The migration is what does it.
func onceEach(all []Drift) (drifts []Drift) {
	at := map[promise]int{}
	weight := func(d Drift) []int {
		if d.Is.Source.Kind == source.Migrations {
			return []int{int(d.Cause), int(d.Proof), 0}
		}
		return []int{int(d.Cause), int(d.Proof), 1}
	}
	for _, d := range all {
		switch i, isKnown := at[d.promise()]; {
		case !isKnown:
			at[d.promise()], drifts = len(drifts), append(drifts, d)
		case slices.Compare(weight(d), weight(drifts[i])) < 0:
			drifts[i] = d
		}
	}
	return drifts
}
