package sqlite

// This file has the statements that change or drop what exists.

import (
	"github.com/sqlc-dev/meyer/ast"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
)

func (d *database) alterTable(s *ast.AlterTableStmt) {
	t := d.find(s.Table)
	if t == nil {
		if !onlyAdds(s) {
			d.doubtMissing(s.Table.Name.Name, "table", s.Table.Name.Name)
		}
		return
	}
	switch s.Action {
	case ast.AlterRenameTable:
		if !d.keepsViews {
			d.RenameInViews(t, s.NewName.Name)
		}
		d.Rename(t, t.Namespace, s.NewName.Name)
	case ast.AlterAddColumn:
		if t.Column(s.ColumnDef.Name.Name) == nil {
			d.addConstraintsOf(t, d.addColumn(t, s.ColumnDef), s.ColumnDef)
		}
	case ast.AlterAddConstraintCheck:
		d.addCheck(t, s.ConstraintName, s.Expr)
	case ast.AlterDropConstraint:
		if check := t.Constraint(s.ConstraintName.Name, catalog.Check); check != nil {
			t.DropConstraint(check)
		} else {
			d.doubtMissing(t.Name, "check", s.ConstraintName.Name)
		}
	default:
		d.alterColumn(t, s)
	}
}

func onlyAdds(s *ast.AlterTableStmt) bool {
	return s.Action == ast.AlterAddColumn || s.Action == ast.AlterAddConstraintCheck || s.Action == ast.AlterSetNotNull
}

func (d *database) alterColumn(t *catalog.Table, s *ast.AlterTableStmt) {
	column := t.Column(s.Column.Name)
	if column == nil {
		if !onlyAdds(s) {
			d.doubtMissing(t.Name, "column", s.Column.Name)
		}
		return
	}
	switch s.Action {
	case ast.AlterRenameColumn:
		d.RenameColumnInViews(t, column.Name, s.NewName.Name)
		catalog.RenameColumn(column, s.NewName.Name)
	case ast.AlterDropColumn:
		t.DropColumn(column)
	case ast.AlterDropNotNull:
		column.Nulls = contract.Allowed
	case ast.AlterSetNotNull:
		column.Nulls = contract.Forbidden
	}
}

func (d *database) drop(name *ast.QualifiedName, ifExists bool) {
	if t := d.find(name); t != nil {
		d.Drop(t)
	} else if !ifExists {
		d.doubtMissing(name.Name.Name, "table", name.Name.Name)
	}
}

// dropIndex drops an index. An unknown one is no doubt, since no key that the catalog shows can depend on it.
func (d *database) dropIndex(s *ast.DropIndexStmt) {
	if t, index := d.findIndex(s.Name); index != nil {
		t.DropConstraint(index)
	}
}
