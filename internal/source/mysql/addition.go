package mysql

import (
	"cmp"

	"github.com/sqlc-dev/marino/ast"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
)

// additions are the columns and constraints that one statement adds. A constraint may name a column that comes after it.
type additions struct {
	columns     []definition
	constraints []placedConstraint
}

type placedConstraint struct {
	*ast.Constraint
	pos contract.Position
}

// readAdditions reads columns and constraints. It goes on after a fault, and returns the first that may hide a promise.
func (d *database) readAdditions(items []phrase.Phrase) (additions, error) {
	var added additions
	var firstErr error
	for _, item := range items {
		if isConstraint(item) {
			constraint, err := d.readConstraint(item)
			if err == nil {
				added.constraints = append(added.constraints, placedConstraint{constraint, d.pos(item)})
			} else if item.Index("primary", "unique", "check") >= 0 {
				firstErr = cmp.Or(firstErr, err)
			}
			continue
		}
		def, err := d.readColumn(item)
		firstErr = cmp.Or(firstErr, err)
		if phrase.IsName(item.At(0)) {
			added.columns = append(added.columns, def)
			added.noteConstraintsOf(def)
		}
	}
	return added, firstErr
}

func (a *additions) noteConstraintsOf(def definition) {
	for _, constraint := range def.constraints {
		a.constraints = append(a.constraints, placedConstraint{constraint, def.column.Pos})
	}
}

func (a *additions) addColumns(t *catalog.Table) {
	for _, def := range a.columns {
		if len(t.Columns) >= catalog.MaxColumns {
			t.IsOpen = true
		} else if t.Column(def.column.Name) == nil {
			t.Columns = append(t.Columns, def.column)
			noteCharset(t, def.column, def.charset)
			move(t, def.column, def.position)
		}
	}
}

func (a *additions) addConstraints(t *catalog.Table) {
	for _, c := range a.constraints {
		addConstraint(t, c.Constraint, c.pos)
	}
	requirePrimaryKey(t)
}
