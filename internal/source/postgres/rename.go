package postgres

// This file gives objects other names and other schemas. What refers to them does so by pointer, and so follows.

import (
	"cmp"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/countersign/countersign/internal/contract"
)

func (d *database) rename(s *ast.RenameStmt) {
	switch s.RenameType {
	case ast.ObjectType_OBJECT_COLUMN, ast.ObjectType_OBJECT_ATTRIBUTE:
		d.renameColumn(s)
	case ast.ObjectType_OBJECT_TABCONSTRAINT:
		if r := d.named(s.Relation); r != nil {
			d.renameConstraintOf(r, s.Subname, s.Newname)
		}
	case ast.ObjectType_OBJECT_DOMCONSTRAINT:
		if t := lookUp(d, d.types, objectName(s.Object)); t != nil {
			d.renameConstraintOf(t.body, s.Subname, s.Newname)
		}
	case ast.ObjectType_OBJECT_SCHEMA:
		d.renameSchema(s.Subname, s.Newname)
	default:
		for _, o := range d.objectsToMove(s.RenameType, s.Relation, s.Object, s.MissingOk) {
			d.move(o, qualified{name: s.Newname})
		}
	}
}

func (d *database) setSchema(s *ast.AlterObjectSchemaStmt) {
	for _, o := range d.objectsToMove(s.ObjectType, s.Relation, s.Object, s.MissingOk) {
		d.move(o, qualified{namespace: s.Newschema})
	}
}

func (d *database) objectsToMove(kind ast.ObjectType, table *ast.RangeVar, other *ast.Node, isOptional bool) (objects []object) {
	switch {
	case isRelation(kind), kind == ast.ObjectType_OBJECT_INDEX:
		// ALTER TABLE renames an index too, and ALTER INDEX a table.
		if r := d.named(table); r != nil {
			return []object{r}
		}
		if index := lookUp(d, d.indexes, relationName(table)); index != nil {
			return []object{index}
		}
		if isRelation(kind) {
			d.lacksRelation(relationName(table), isOptional)
		}
	case isType(kind):
		if t := d.existingType(objectName(other), isOptional); t != nil {
			return []object{t}
		}
	case isFunction(kind):
		for _, f := range d.functionsMeant(other.GetObjectWithArgs()) {
			objects = append(objects, f)
		}
	}
	return objects
}

// with returns the name with those parts replaced that are set in another.
func (q qualified) with(change qualified) qualified {
	if hasHole(change.namespace) {
		change.namespace = defaultNamespace
	}
	return qualified{cmp.Or(change.namespace, q.namespace), cmp.Or(change.name, q.name)}
}

func (d *database) move(o object, change qualified) {
	switch o := o.(type) {
	case *relation:
		d.moveRelation(o, o.with(change))
	case *constraint:
		d.renameConstraint(o, o.qualified().with(change).name)
	case *userType:
		put(d, d.types, o.qualified, nil)
		set(d, &o.qualified, o.with(change))
		put(d, d.types, o.qualified, o)
		d.relabel(o.body, o.qualified)
	case *function:
		d.unlistFunction(o)
		set(d, &o.qualified, o.with(change))
		d.listFunction(o)
	}
}

func (d *database) moveRelation(r *relation, to qualified) {
	if to == r.qualified {
		return
	}
	if hasHole(to.name) {
		d.doubt(computedReason, r.name)
		return
	}
	if old := d.relations[to]; old != nil {
		d.raise(duplicateTable)
		d.dropRelation(old, false)
	}
	d.weakens(r.qualified)
	if to.name != r.name {
		add(d, &r.formerNames, r.name)
	}
	put(d, d.relations, r.qualified, nil)
	put(d, d.relations, to, r)
	put(d, d.relationNames, to.name, true)
	d.relabel(r, to)
}

// relabel sets the name of a relation. Its constraints keep their names, and go with it to another schema.
func (d *database) relabel(r *relation, to qualified) {
	for _, c := range r.constraints {
		d.listName(c, false)
	}
	set(d, &r.qualified, to)
	for _, c := range r.constraints {
		d.listName(c, true)
	}
}

func (d *database) renameSchema(from, to string) {
	if hasHole(from + to) {
		d.doubt(computedReason, hole)
		return
	}
	put(d, d.namespaces, from, false)
	put(d, d.namespaces, to, true)
	for _, o := range d.objectsIn(from) {
		d.move(o, qualified{namespace: to})
	}
}

func (d *database) renameColumn(s *ast.RenameStmt) {
	r := cmp.Or(d.named(s.Relation), d.attributesOf(relationName(s.Relation)))
	switch {
	case r == nil:
		d.lacksRelation(relationName(s.Relation), s.MissingOk)
	case d.existingColumn(r, s.Subname, false) == nil:
	case hasHole(s.Newname):
		d.doubt(computedReason, r.name)
	case r.column(s.Newname) != nil:
		if !d.raise(duplicateColumn) {
			d.doubt("the table has a column "+contract.Quote(s.Newname)+" already", r.name)
		}
	default:
		for _, c := range namesakes(r, s.Subname, true) {
			d.weakens(c.owner.qualified)
			add(d, &c.formerNames, c.name)
			set(d, &c.name, s.Newname)
		}
	}
}

func (d *database) renameConstraintOf(r *relation, from, to string) {
	if c := r.constraint(from); c != nil {
		d.renameConstraint(c, to)
	} else if c := r.columnWithNotNull(from); c != nil {
		set(d, &c.notNullName, to)
	} else {
		d.raise(undefinedObject)
	}
}

func (d *database) renameConstraint(c *constraint, to string) {
	d.listName(c, false)
	set(d, &c.name, to)
	d.listName(c, true)
	if c.kind == check {
		for _, heir := range c.heirs() {
			d.renameConstraint(heir, to)
		}
	}
}
