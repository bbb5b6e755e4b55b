package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/lineage"
)

// An unresolvedModel is a dbt model whose SQL does not tell its columns, on one side of a change or on both.
type unresolvedModel struct {
	old *contract.Contract
	// code is the path of its new code.
	code string
	// losesNamed is set if it is seen to lose a column that its SQL has named.
	losesNamed bool
	build
}

// checkUnresolvedModels warns of the guarded models that only their YAML could speak for, so that a pass is not taken for more.
func checkUnresolvedModels(_ context.Context, c *change, _ *comparison) (outcome, error) {
	const mostNamed = 5
	guarded := slices.DeleteFunc(slices.Clone(c.sides.models.unresolved), func(m unresolvedModel) bool { return !c.binds(m.old) })
	var found outcome
	for i, m := range guarded[:min(len(guarded), mostNamed)] {
		p := m.warning()
		if i == mostNamed-1 && len(guarded) > mostNamed {
			p.Message += fmt.Sprintf(" The columns of %d more are not known either.", len(guarded)-mostNamed)
		}
		found.note(p)
	}
	return found, nil
}

func (m unresolvedModel) warning() contract.Problem {
	p := contract.Problem{
		Code: contract.UnresolvedModel, Warning: true, Pos: contract.Start(m.code),
		Remedy: "Make sure that it keeps the columns which its consumers read. To have that checked, name them in its last `select`.",
	}
	if m.isResolved() {
		p.Message = fmt.Sprintf("The code of %s loses the column %s, unless `#` or `//` starts a comment in its warehouse.",
			quote(m.old.Label()), quote(m.droppedIfCode()))
		p.Remedy = "Make sure that it keeps the columns which its consumers read. To have that checked, write `as` before each alias."
		return p
	}
	when, q := "", m.next
	switch {
	case resolves(m.next):
		when, q = " before this change", m.build.old
		p.Remedy = "Make sure that it keeps the columns which its consumers read. Later changes will be checked."
	case q == nil:
		p.Remedy = "Make sure that it keeps the columns which its consumers read, and list those in its YAML."
	}
	reason, line := whyUnresolved(q)
	if q == m.next {
		p.Pos.Line = max(line, 1)
	}
	compared := "its YAML"
	if m.losesNamed {
		compared = "its YAML and those that the SQL names"
	}
	p.Message = fmt.Sprintf("The code of %s does not tell its columns%s, so only those in %s were compared: %s.",
		quote(m.old.Label()), when, compared, reason)
	return p
}

// whyUnresolved says, as a clause, why the outputs of a query are not known, and at which line.
// The resolver's reasons can hold users' text, so they are quoted.
func whyUnresolved(q *lineage.Query) (reason string, line int) {
	if q == nil {
		return "it is not SQL", 1
	}
	if q.BranchesDiffer {
		return "its branches give different columns, and the files do not tell which is taken", 1
	}
	if len(q.Unknown) > 0 {
		return quote(q.Unknown[0].Reason), q.Unknown[0].Line
	}
	for _, read := range q.Reads {
		switch {
		case read.Reason != "":
			return quote(read.Reason), read.Line
		case read.All:
			return "it passes on all columns of " + quote(read.Relation.Name) + ", which are not known", read.Line
		}
	}
	return "its result could not be worked out", 1
}
