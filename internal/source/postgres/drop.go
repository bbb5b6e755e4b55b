package postgres

// This file drops objects, and with CASCADE all that needs them.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

func (d *database) drop(s *ast.DropStmt) {
	isCascading := s.Behavior == ast.DropBehavior_DROP_CASCADE
	// All names are looked up first, since to drop one object can take another of the list with it.
	var objects []object
	for _, node := range s.Objects {
		objects = append(objects, d.objectsToDrop(s, node)...)
	}
	for _, o := range objects {
		d.dropObject(o, isCascading)
	}
}

func (d *database) objectsToDrop(s *ast.DropStmt, node *ast.Node) (objects []object) {
	name, isCascading := objectName(node), s.Behavior == ast.DropBehavior_DROP_CASCADE
	switch kind := s.RemoveType; {
	case isRelation(kind):
		if r := lookUp(d, d.relations, name); r != nil {
			return []object{r}
		}
		d.lacksRelation(name, s.MissingOk)
	case kind == ast.ObjectType_OBJECT_INDEX:
		if index := lookUp(d, d.indexes, name); index != nil {
			return []object{index}
		}
		d.lacks(undefinedObject, name.name, s.MissingOk && !hasHole(name.namespace), name.name)
	case isType(kind):
		if t := d.existingType(name, s.MissingOk); t != nil {
			return []object{t}
		}
	case isFunction(kind):
		for _, f := range d.functionsMeant(node.GetObjectWithArgs()) {
			objects = append(objects, f)
		}
	case kind == ast.ObjectType_OBJECT_SCHEMA && hasHole(name.name) && isCascading:
		d.doubt(computedReason, hole)
	case kind == ast.ObjectType_OBJECT_SCHEMA:
		put(d, d.namespaces, name.name, false)
		return d.objectsIn(name.name)
	case kind == ast.ObjectType_OBJECT_EXTENSION && isCascading:
		return d.columnsFromExtension(name.name)
	}
	return objects
}

func isType(t ast.ObjectType) bool {
	return t == ast.ObjectType_OBJECT_TYPE || t == ast.ObjectType_OBJECT_DOMAIN
}

func isFunction(t ast.ObjectType) bool {
	return t == ast.ObjectType_OBJECT_FUNCTION || t == ast.ObjectType_OBJECT_PROCEDURE || t == ast.ObjectType_OBJECT_ROUTINE
}

func (d *database) objectsIn(namespace string) (objects []object) {
	for r := range d.allRelations() {
		if r.namespace == namespace {
			objects = append(objects, r)
		}
	}
	for t := range d.allTypes() {
		if t.namespace == namespace {
			objects = append(objects, t)
		}
	}
	for name, overloads := range d.functions {
		for _, f := range overloads {
			if name.namespace == namespace {
				objects = append(objects, f)
			}
		}
	}
	return objects
}

// extensionOfType has the usual types that are not named as their extension is.
var extensionOfType = map[string]string{
	"geometry": "postgis", "geography": "postgis", "halfvec": "vector", "sparsevec": "vector", "lquery": "ltree", "earth": "earthdistance",
}

func (d *database) columnsFromExtension(extension string) (columns []object) {
	for r := range d.allRelations() {
		for _, c := range r.columns {
			name, _, _ := strings.Cut(strings.TrimSuffix(c.dataType.String(), "[]"), "(")
			if cmp.Or(extensionOfType[name], name) == extension {
				columns = append(columns, c)
			}
		}
	}
	return columns
}

// dropObject does nothing to one that has gone already.
func (d *database) dropObject(o object, isCascading bool) {
	switch o := o.(type) {
	case *relation:
		d.dropRelation(o, isCascading)
	case *column:
		if o.owner.isView() {
			d.dropRelation(o.owner, isCascading)
		} else {
			d.dropColumn(o, isCascading, false) // its heirs have needs of their own
		}
	case *constraint:
		d.dropConstraint(o, isCascading, true)
	case *userType:
		if d.types[o.qualified] == o {
			d.weakens(o.qualified)
			put(d, d.types, o.qualified, nil)
			d.dropDependents(isCascading, o)
		}
	case *function:
		d.unlistFunction(o)
		d.dropDependents(isCascading, o)
	}
}

// dropDependents drops all that needs an object. Without CASCADE there is nothing, or the server would refuse the statement.
func (d *database) dropDependents(isCascading bool, needed object) {
	if !isCascading {
		return
	}
	var dependents []object
	for r := range d.allRelations() {
		dependents = append(dependents, r.dependentsOf(needed)...)
	}
	for t := range d.allTypes() {
		for _, o := range t.body.dependentsOf(needed) {
			if _, isColumn := o.(*column); isColumn && t.kind == domain {
				o = t
			}
			dependents = append(dependents, o)
		}
	}
	for _, o := range dependents {
		d.dropObject(o, true)
	}
}

func (r *relation) dependentsOf(needed object) (dependents []object) {
	if slices.Contains(r.needs, needed) {
		return []object{r}
	}
	for _, c := range r.columns {
		if c.dataType.user == needed || slices.Contains(c.needs, needed) {
			dependents = append(dependents, c)
		}
	}
	for _, c := range r.constraints {
		if slices.Contains(c.needs, needed) {
			dependents = append(dependents, c)
		}
	}
	return dependents
}

func (d *database) dropRelation(r *relation, isCascading bool) {
	if d.relations[r.qualified] != r {
		return
	}
	if !r.isPartition() {
		d.weakens(r.qualified)
	}
	put(d, d.relations, r.qualified, nil)
	for _, c := range r.constraints {
		d.listName(c, false)
	}
	set(d, &r.constraints, nil)
	for _, parent := range r.parents {
		remove(d, &parent.children, r)
	}
	children := r.children
	set(d, &r.children, nil)
	for _, child := range children {
		d.dropRelation(child, isCascading)
	}
	d.dropDependents(isCascading, r)
}

func (d *database) dropColumn(c *column, isCascading, isRecursive bool) {
	r := c.owner
	if !slices.Contains(r.columns, c) {
		return
	}
	d.weakens(r.qualified)
	remove(d, &r.columns, c)
	for _, other := range r.constraints {
		if slices.Contains(other.columns, c) || slices.Contains(other.needs, object(c)) {
			d.dropConstraint(other, isCascading, other.kind != check)
		}
	}
	for _, child := range r.children {
		switch heir := child.column(c.name); {
		case heir == nil:
		case !isRecursive:
			set(d, &heir.isOnlyInherited, false)
		case heir.isOnlyInherited && !child.inherits(c.name):
			d.dropColumn(heir, isCascading, true)
		}
	}
	d.dropDependents(isCascading, c)
}

func (d *database) dropConstraint(c *constraint, isCascading, isRecursive bool) {
	if c.isKey() || c.lists != nil {
		d.weakens(c.table.qualified)
	}
	d.detach(c)
	for _, heir := range c.heirs() {
		if heir.isOnlyInherited && (isRecursive || c.hasIndex()) {
			d.dropConstraint(heir, isCascading, true)
		} else {
			set(d, &heir.parent, nil)
			set(d, &heir.isOnlyInherited, false)
		}
	}
	d.dropDependents(isCascading && c.isKey(), c)
}
