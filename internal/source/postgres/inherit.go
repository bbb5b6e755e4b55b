package postgres

// This file passes columns and constraints from a parent to its children and partitions.

import "slices"

func (d *database) inheritColumn(child *relation, from *column) {
	c := child.column(from.name)
	if c == nil {
		c = &column{name: from.name, owner: child, dataType: from.dataType, pos: from.pos, isOnlyInherited: true}
		add(d, &child.columns, c)
	}
	if from.isNotNull {
		d.forbidNulls(c, from.notNullName)
	}
}

// adopt makes a table, which has all of another's columns, its child or its partition.
func (d *database) adopt(parent, child *relation) {
	if parent == nil || child == nil || len(child.children) > 0 && slices.Contains(child.family(), parent) || parent == child {
		return
	}
	add(d, &parent.children, child)
	add(d, &child.parents, parent)
	if child.isPartition() {
		for _, c := range child.columns {
			set(d, &c.isOnlyInherited, true)
		}
	}
	for _, c := range parent.constraints {
		d.inheritConstraint(child, c)
	}
}

// inheritConstraint gives a child its copy of a constraint, unless it has a match. Only partitions inherit keys and indexes.
func (d *database) inheritConstraint(child *relation, from *constraint) {
	if from.isNoInherit || from.kind != check && !child.isPartition() {
		return
	}
	c := from.copyFor(child)
	match := find(child.constraints, c.canMergeWith)
	if match == nil {
		c.parent, c.isOnlyInherited = from, true
		d.attach(c)
		d.passOn(c)
		return
	}
	set(d, &match.parent, from)
	set(d, &match.isOnlyInherited, match.isOnlyInherited || child.isPartition())
}

func (d *database) passOn(c *constraint) {
	for _, child := range c.table.children {
		d.inheritConstraint(child, c)
	}
}

// disown makes a child a table of its own, which keeps all that it has inherited.
func (d *database) disown(parent, child *relation) {
	if parent == nil || child == nil {
		return
	}
	remove(d, &parent.children, child)
	remove(d, &child.parents, parent)
	for _, c := range child.columns {
		set(d, &c.isOnlyInherited, c.isOnlyInherited && child.inherits(c.name))
	}
	for _, c := range child.constraints {
		if c.parent != nil && c.parent.table == parent {
			set(d, &c.parent, nil)
			set(d, &c.isOnlyInherited, false)
		}
	}
}

// heirs returns the copies of a constraint that the children of its table have.
func (c *constraint) heirs() (heirs []*constraint) {
	for _, child := range c.table.children {
		if heir := find(child.constraints, func(other *constraint) bool { return other.parent == c }); heir != nil {
			heirs = append(heirs, heir)
		}
	}
	return heirs
}
