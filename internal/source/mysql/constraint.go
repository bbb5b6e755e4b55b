package mysql

// This file adds keys, indexes and checks, under the names that the server would give them.

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/marino/ast"
	"github.com/sqlc-dev/marino/format"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

const (
	primaryName = "PRIMARY"
	// The server calls an unnamed check or foreign key after its table, one of these, and a number.
	checkInfix      = "_chk_"
	foreignKeyInfix = "_ibfk_"
)

// maxConstraints is how many keys and checks of one table are kept. Each new one is compared with all before it.
const maxConstraints = 1000

var indexKinds = []catalog.Kind{catalog.PrimaryKey, catalog.Unique, catalog.Index}

// isConstraint tells a constraint from a column, in a table's definition or after ADD.
func isConstraint(p phrase.Phrase) bool {
	return p.Starts("constraint", "primary", "unique", "key", "index", "fulltext", "spatial", "foreign", "check") ||
		p.Starts("period for", "vector index")
}

func (d *database) readConstraint(p phrase.Phrase) (*ast.Constraint, error) {
	p, _ = without(p, "if not exists", "not ignored", "ignored")
	// In CONSTRAINT a UNIQUE KEY b (…) the index is called b, where the grammar would keep a.
	if rest := p.From(2); p.Starts("constraint") && rest.Take("unique key", "unique index", "unique") && !rest.Starts("(", "using") {
		p = p[2:]
	}
	spec, err := d.parseClause("ADD", p)
	if err != nil {
		return nil, err
	}
	if spec.Constraint == nil {
		return nil, errNear(p)
	}
	return spec.Constraint, nil
}

func addConstraint(t *catalog.Table, written *ast.Constraint, pos contract.Position) {
	if len(t.Constraints) >= maxConstraints {
		t.IsOpen = true
		return
	}
	c := &catalog.Constraint{Name: written.Name, HasGeneratedName: written.Name == "", Pos: pos}
	// A key on the start of a column makes the whole column unique too, so its length does not matter.
	for _, part := range written.Keys {
		var column *schema.Column
		if part.Column != nil {
			column = t.Column(part.Column.Name.O)
		}
		c.Columns = append(c.Columns, column)
	}
	switch written.Tp {
	case ast.ConstraintCheck:
		check := t.NewCheck(written.Name, conditionOf(written.Expr))
		c.Kind, c.Columns, c.Lists, c.IsOff = catalog.Check, check.Columns, check.Lists, !written.Enforced
		addNumbered(t, c, checkInfix)
	case ast.ConstraintForeignKey:
		c.Kind = catalog.ForeignKey
		if !slices.ContainsFunc(t.Constraints, func(index *catalog.Constraint) bool { return serves(index, c) }) {

			addIndex(t, &catalog.Constraint{Name: c.Name, Columns: slices.Clone(c.Columns), IsImplied: true})
		}
		addNumbered(t, c, foreignKeyInfix)
	case ast.ConstraintPrimaryKey:
		c.Kind, c.Name = catalog.PrimaryKey, primaryName
		addIndex(t, c)
	case ast.ConstraintUniq, ast.ConstraintUniqKey, ast.ConstraintUniqIndex:
		c.Kind = catalog.Unique
		addIndex(t, c)
	default:
		addIndex(t, c)
	}
}

// serves reports whether a constraint is an index that starts with the columns of another.
func serves(index, other *catalog.Constraint) bool {
	n := len(other.Columns)
	return slices.Contains(indexKinds, index.Kind) && len(index.Columns) >= n && slices.Equal(index.Columns[:n], other.Columns)
}

// addIndex adds an index unless its name is taken. One without a name is called after its first column.
func addIndex(t *catalog.Table, index *catalog.Constraint) {
	t.Constraints = slices.DeleteFunc(t.Constraints, func(old *catalog.Constraint) bool { return old.IsImplied && serves(index, old) })
	if index.Name == "" {
		base := "functional_index"
		if len(index.Columns) > 0 && index.Columns[0] != nil {
			base = index.Columns[0].Name
		}
		index.Name = base
		for n := 2; t.Constraint(index.Name, indexKinds...) != nil && n <= maxIndexes; n++ {
			index.Name = base + "_" + strconv.Itoa(n)
		}
	}
	if t.Constraint(index.Name, indexKinds...) == nil {
		t.Constraints = append(t.Constraints, index)
	}
}

// maxIndexes is the most that the server allows on one table.
const maxIndexes = 64

// addNumbered adds a check or a foreign key unless its name is taken. One without a name gets the number after the highest.
func addNumbered(t *catalog.Table, c *catalog.Constraint, infix string) {
	highest := 0
	for _, other := range t.Constraints {
		if digits, isNumbered := strings.CutPrefix(other.Name, t.Name+infix); isNumbered {
			number, _ := strconv.Atoi(digits)
			highest = max(highest, number)
		}
	}
	c.Name = cmp.Or(c.Name, t.Name+infix+strconv.Itoa(highest+1))
	if t.Constraint(c.Name, c.Kind) == nil {
		t.Constraints = append(t.Constraints, c)
	}
}

// conditionOf spells a condition in standard SQL, without escapes in its strings. It is empty if that fails.
func conditionOf(e ast.ExprNode) phrase.Phrase {
	var text strings.Builder
	if err := e.Restore(format.NewRestoreCtx(format.DefaultRestoreFlags, &text)); err != nil {
		return nil
	}
	return phrase.Of(text.String(), sql.Dialect{DoubledQuotes: true, BacktickNames: true, NoComments: true})
}

// requirePrimaryKey forbids nulls in the columns of the primary key, whatever their definitions say.
func requirePrimaryKey(t *catalog.Table) {
	if key := t.Constraint(primaryName, catalog.PrimaryKey); key != nil && key.IsKey() {
		key.ForbidNulls()
	}
}
