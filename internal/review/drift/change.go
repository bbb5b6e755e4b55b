package drift

// This file turns drifts and doubts into the changes that a contract would have if it followed its source.

import (
	"fmt"

	"github.com/countersign/countersign/internal/diff"
)

// Change returns the change of the old contract that the drift amounts to. It is not defined for a promise that is new.
func (d Drift) Change() diff.Change {
	rule := d.rule()
	p := d.Problem("")
	change := diff.Change{
		Rule: rule, Level: rule.Level, Breaks: rule.Breaks, Old: "source", New: d.key(),
		Message: p.Message, Pos: p.Pos, Remedy: askedRemedy,
	}
	for _, f := range d.Fields {
		// The field is looked up anew, since the consumers' coverage is of the old contract.
		if old := d.OldModel.Record().Lookup(f.Name); old != nil {
			change.Targets = append(change.Targets, diff.Target{Subject: d.OldModel.Name + "." + old.Name, Model: d.OldModel, Field: old})
		}
	}
	if len(change.Targets) == 0 {
		change.Targets = []diff.Target{{Subject: d.OldModel.Name, Model: d.OldModel}}
	}
	return change
}

const askedRemedy = "Make sure that the table keeps what its contract promises. Its consumers are asked to agree."

func (d Drift) rule() *diff.Rule {
	choose := func(holds bool, then, otherwise *diff.Rule) *diff.Rule {
		if holds {
			return then
		}
		return otherwise
	}
	if d.Proof == Unknown {
		return diff.Undecided
	}
	if len(d.Replaced) > 0 {
		return diff.EnumValueRemoved
	}
	switch d.Facet {
	case OfTable:
		return choose(d.NewName != "", diff.ModelRenamed, diff.ModelRemoved)
	case OfColumn:
		return choose(d.NewName != "", diff.FieldRenamed, diff.FieldRemoved)
	case OfType:
		return choose(d.Type.Contains(d.Fields[0].Type), diff.TypeWidened, diff.TypeChanged)
	case OfNulls:
		return diff.FieldBecameNullable
	case OfValues:
		return choose(len(d.Unlisted) > 0, diff.EnumValueAdded, diff.ConstraintRemoved)
	case OfKey:
	}
	return diff.KeyRemoved
}

// Change returns the doubt as a change of the old contract that nobody can decide.
func (d Doubt) Change() diff.Change {
	message := fmt.Sprintf("This may change the table of %s, but the files do not tell how: %s.", quote(d.OldModel.Name), d.Reason)
	if d.IsFault {
		message = fmt.Sprintf("%s It may change the table of %s.", Fault(d.Doubt).Message, quote(d.OldModel.Name))
	}
	return diff.Change{
		Rule: diff.Undecided, Level: diff.Undecided.Level, Old: "source", New: d.Text, Pos: d.Pos, Remedy: askedRemedy,
		Targets: []diff.Target{{Subject: d.OldModel.Name, Model: d.OldModel}},
		Message: message,
	}
}

// Change returns the move as a change of the old contract.
func (m Move) Change() diff.Change {
	pos := m.NewModel.Pos.Or(m.New.Pos)
	return diff.Change{
		Rule: diff.ModelRenamed, Level: diff.ModelRenamed.Level, Breaks: diff.ModelRenamed.Breaks, Old: m.From, New: m.To,
		Pos: pos, Anchor: pos, Side: diff.NewSide, Targets: []diff.Target{{Subject: m.OldModel.Name, Model: m.OldModel}},
		Message: fmt.Sprintf("%s stood for the table %s, and now stands for %s.", quote(m.OldModel.Name), quote(m.From), quote(m.To)),
		Remedy:  "Keep a view under the old name, and leave the contract on that.",
	}
}
