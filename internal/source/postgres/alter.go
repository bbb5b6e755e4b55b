package postgres

// This file applies ALTER TABLE.

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
)

// An alteration is one ALTER TABLE.
type alteration struct {
	*database
	table *relation
	// isRecursive is false after ONLY.
	isRecursive bool
	// declared has the constraints to add once all columns are there.
	declared []declaration
}

func (d *database) alterTable(s *ast.AlterTableStmt) {
	name := relationName(s.Relation)
	var table *relation
	switch {
	case s.Objtype == ast.ObjectType_OBJECT_TYPE:
		table = d.attributesOf(name)
	case isRelation(s.Objtype):
		table = lookUp(d, d.relations, name)
	default:
		return
	}
	commands := make([]*ast.AlterTableCmd, len(s.Cmds))
	for i, node := range s.Cmds {
		commands[i] = node.GetAlterTableCmd()
	}
	if table == nil {
		if slices.ContainsFunc(commands, func(c *ast.AlterTableCmd) bool { return passOf(c) < addingPass }) {
			d.lacksRelation(name, s.MissingOk)
		} else if !s.MissingOk {
			d.raise(undefinedTable)
		}
		return
	}
	slices.SortStableFunc(commands, func(a, b *ast.AlterTableCmd) int { return passOf(a) - passOf(b) })
	a := alteration{database: d, table: table, isRecursive: s.Relation.Inh || s.Objtype == ast.ObjectType_OBJECT_TYPE}
	for _, command := range commands {
		a.perform(command)
	}
	d.addConstraints(table, a.declared, a.isRecursive)
}

// The server runs the commands of one statement in passes, whatever their order.
const (
	droppingPass = iota
	retypingPass
	addingPass
	lastPass
)

func passOf(c *ast.AlterTableCmd) int {
	switch c.GetSubtype() {
	case ast.AlterTableType_AT_DropColumn, ast.AlterTableType_AT_DropConstraint, ast.AlterTableType_AT_DropNotNull:
		return droppingPass
	case ast.AlterTableType_AT_AlterColumnType:
		return retypingPass
	case ast.AlterTableType_AT_AddColumn:
		return addingPass
	}
	return lastPass
}

func (a *alteration) perform(command *ast.AlterTableCmd) {
	isCascading := command.GetBehavior() == ast.DropBehavior_DROP_CASCADE
	switch command.GetSubtype() {
	case ast.AlterTableType_AT_AddColumn:
		a.addColumn(command.Def.GetColumnDef(), command.MissingOk)
	case ast.AlterTableType_AT_DropColumn:
		if c := a.existingColumn(a.table, command.Name, command.MissingOk); c != nil {
			a.dropColumn(c, isCascading, a.isRecursive)
		}
	case ast.AlterTableType_AT_AlterColumnType:
		a.retype(command.Name, a.typeOf(command.Def.GetColumnDef().GetTypeName()))
	case ast.AlterTableType_AT_SetNotNull:
		a.declared = append(a.declared, declaration{&ast.Constraint{Contype: ast.ConstrType_CONSTR_NOTNULL}, command.Name})
	case ast.AlterTableType_AT_DropNotNull:
		a.allowNulls(command.Name)
	case ast.AlterTableType_AT_DropExpression:
		if c := a.table.column(command.Name); c != nil {
			set(a.database, &c.needs, nil)
		}
	case ast.AlterTableType_AT_AddConstraint:
		a.declared = append(a.declared, declaration{Constraint: command.Def.GetConstraint()})
	case ast.AlterTableType_AT_DropConstraint:
		a.dropConstraintNamed(command.Name, command.MissingOk, isCascading)
	case ast.AlterTableType_AT_AddInherit:
		a.adopt(a.named(command.Def.GetRangeVar()), a.table)
	case ast.AlterTableType_AT_DropInherit:
		a.disown(a.named(command.Def.GetRangeVar()), a.table)
	case ast.AlterTableType_AT_AttachPartition:
		a.adopt(a.table, a.named(command.Def.GetPartitionCmd().GetName()))
	case ast.AlterTableType_AT_DetachPartition:
		a.disown(a.table, a.named(command.Def.GetPartitionCmd().GetName()))
	}
}

func (d *database) named(r *ast.RangeVar) *relation { return lookUp(d, d.relations, relationName(r)) }

// existingColumn returns a column that a statement is about to change, and has a doubt if there is none.
func (d *database) existingColumn(r *relation, name string, isOptional bool) *column {
	c := r.column(name)
	if c == nil {
		d.lacks(undefinedColumn, name, isOptional && !r.isOpen, r.name)
	}
	return c
}

// namesakes returns the columns of that name in a table and, if the change is recursive, in all that inherit from it.
func namesakes(r *relation, name string, isRecursive bool) (columns []*column) {
	tables := []*relation{r}
	if isRecursive && len(r.children) > 0 {
		tables = r.family()
	}
	for _, table := range tables {
		if c := table.column(name); c != nil {
			columns = append(columns, c)
		}
	}
	return columns
}

func (a *alteration) addColumn(def *ast.ColumnDef, isOptional bool) {
	if hasHole(def.Colname) {
		return
	}
	if a.table.column(def.Colname) != nil && (isOptional || a.raise(duplicateColumn)) {
		return
	}
	a.declared = append(a.declared, withoutRepeatedKeys(a.defineColumn(a.table, def, a.current.at(int(def.Location))))...)
	for _, heir := range a.table.family()[1:] {
		a.inheritColumn(heir, a.table.column(def.Colname))
	}
}

func (a *alteration) retype(name string, to dataType) {
	a.existingColumn(a.table, name, false)
	if to.String() == "" {
		a.doubt(computedReason, a.table.name)
		return
	}
	for _, c := range namesakes(a.table, name, true) {
		if c.dataType != to {
			a.weakens(c.owner.qualified)
			set(a.database, &c.dataType, to)
		}
	}
}

func (a *alteration) allowNulls(name string) {
	a.existingColumn(a.table, name, false)
	for _, c := range namesakes(a.table, name, a.isRecursive) {
		if c.isNotNull {
			a.weakens(c.owner.qualified)
			set(a.database, &c.isNotNull, false)
		}
	}
}

func (a *alteration) dropConstraintNamed(name string, isOptional, isCascading bool) {
	if c := a.table.constraint(name); c != nil {
		a.dropConstraint(c, isCascading, a.isRecursive)
	} else if c := a.table.columnWithNotNull(name); c != nil {
		// Before PostgreSQL 18 there is no such constraint, so IF EXISTS may do nothing. To take it as dropped is the safe side.
		a.allowNulls(c.name)
	} else {
		a.lacks(undefinedObject, name, isOptional, a.table.name)
	}
}

func (r *relation) columnWithNotNull(constraintName string) *column {
	return find(r.columns, func(c *column) bool { return c.isNotNull && c.notNullName == constraintName })
}
