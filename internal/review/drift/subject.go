package drift

// This file pairs the models of two versions of a contract.

import (
	"slices"

	"github.com/countersign/countersign/internal/contract"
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
