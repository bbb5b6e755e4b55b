package postgres

// This file makes tables and their columns.

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/countersign/countersign/internal/contract"
)

func (d *database) createTable(s *ast.CreateStmt) {
	r := &relation{qualified: d.placeFor(relationName(s.Relation)), kind: plainTable, pos: d.current.pos}
	if s.IfNotExists && d.relations[r.qualified] != nil || hasHole(r.namespace+r.name) {
		return
	}
	if s.Partspec != nil {
		r.kind = partitionedTable
	}
	parents := d.parentsOf(s, r)
	for _, parent := range parents {
		for _, c := range parent.columns {
			d.inheritColumn(r, c)
		}
	}
	declared, likes := d.addElements(r, s.TableElts)
	d.enter(r)
	if s.Oncommit == ast.OnCommitAction_ONCOMMIT_DROP {
		d.untilCommit = append(d.untilCommit, r)
	}
	for _, parent := range parents {
		d.copyExpressions(parent.columns, r)
		d.adopt(parent, r)
	}
	// Checks come first, so the generated names of keys avoid theirs.
	isCheck := func(decl declaration) bool { return decl.Contype == ast.ConstrType_CONSTR_CHECK }
	for _, decl := range declared {
		if isCheck(decl) {
			d.addConstraint(r, decl, true)
		}
	}
	d.addConstraints(r, withoutRepeatedKeys(slices.DeleteFunc(declared, isCheck)), true)
	for _, l := range likes {
		d.copyConstraints(r, l)
	}
}

// parentsOf returns the relations from which a new table inherits. A composite type counts as one.
func (d *database) parentsOf(s *ast.CreateStmt, r *relation) (parents []*relation) {
	for _, node := range s.InhRelations {
		parents = append(parents, lookUp(d, d.relations, relationName(node.GetRangeVar())))
	}
	if s.OfTypename != nil {
		parents = append(parents, d.attributesOf(dotted(s.OfTypename.Names)))
	}
	r.isOpen = slices.ContainsFunc(parents, func(parent *relation) bool { return parent == nil || parent.isOpen })
	return slices.DeleteFunc(parents, func(parent *relation) bool { return parent == nil })
}

// A like is a LIKE clause. Its options are the bits that the grammar gives to each INCLUDING.
type like struct {
	source  *relation
	options uint32
}

const (
	includingComments    = 1 << 0
	includingConstraints = 1 << 2
	includingGenerated   = 1 << 4
	includingIndexes     = 1 << 6
)

// addElements gives a new table its columns, and returns what is to be added once it has them all.
func (d *database) addElements(r *relation, elements []*ast.Node) (declared []declaration, likes []like) {
	// Each position is counted on from the last, since a table may have many columns.
	rest, offset := d.current, 0
	for _, element := range elements {
		switch n := element.Node.(type) {
		case *ast.Node_ColumnDef:
			if start := int(n.ColumnDef.Location); offset <= start && start <= len(d.current.text) {
				rest, offset = rest.from(start-offset), start
			}
			declared = append(declared, d.defineColumn(r, n.ColumnDef, rest.pos)...)
		case *ast.Node_Constraint:
			declared = append(declared, declaration{Constraint: n.Constraint})
		case *ast.Node_TableLikeClause:
			name := relationName(n.TableLikeClause.Relation)
			source := cmp.Or(lookUp(d, d.relations, name), d.attributesOf(name))
			r.isOpen = r.isOpen || source == nil || source.isOpen
			if source != nil {
				likes = append(likes, like{source, n.TableLikeClause.Options})
				d.copyColumns(r, likes[len(likes)-1])
			}
		}
	}
	return declared, likes
}

// ownColumn returns the column that a table declares, which is merged with an inherited one of that name.
func (d *database) ownColumn(r *relation, name string) *column {
	c := r.column(name)
	if c == nil {
		c = &column{name: name, owner: r}
		add(d, &r.columns, c)
	}
	set(d, &c.isOnlyInherited, false)
	return c
}

// defineColumn adds a column, and returns its constraints.
func (d *database) defineColumn(r *relation, def *ast.ColumnDef, pos contract.Position) (declared []declaration) {
	// A definition without a type only adds constraints to an inherited column.
	if def.TypeName != nil {
		c := d.ownColumn(r, def.Colname)
		set(d, &c.dataType, d.typeOf(def.TypeName))
		set(d, &c.pos, pos)
		if serialTypes[dotted(def.TypeName.Names).name] != "" {
			d.forbidNulls(c, "")
		}
	}
	for _, node := range def.Constraints {
		switch c := node.GetConstraint(); {
		case c.GetContype() == ast.ConstrType_CONSTR_ATTR_NOT_ENFORCED && len(declared) > 0:
			declared[len(declared)-1].IsEnforced = false
		case c != nil:
			declared = append(declared, declaration{c, def.Colname})
		}
	}
	return declared
}

func (d *database) forbidNulls(c *column, constraintName string) {
	if c != nil && !c.isNotNull {
		set(d, &c.isNotNull, true)
		set(d, &c.notNullName, cmp.Or(constraintName, objectNameFrom(c.owner.name, c.name, "not_null")))
	}
}

func (d *database) copyColumns(r *relation, l like) {
	for _, source := range l.source.columns {
		c := d.ownColumn(r, source.name)
		set(d, &c.dataType, source.dataType)
		set(d, &c.pos, d.current.pos)
		if source.isNotNull {
			d.forbidNulls(c, source.notNullName)
		}
		if l.options&includingComments != 0 {
			set(d, &c.comment, source.comment)
		}
	}
}

func (d *database) copyConstraints(r *relation, l like) {
	if l.options&includingGenerated != 0 {
		d.copyExpressions(l.source.columns, r)
	}
	for _, c := range l.source.constraints {
		if c.kind == check && l.options&includingConstraints != 0 || c.hasIndex() && l.options&includingIndexes != 0 {
			d.attach(c.copyFor(r))
		}
	}
}

// copyExpressions has the columns of a table generated as their namesakes are.
func (d *database) copyExpressions(from []*column, to *relation) {
	for _, source := range from {
		if c := to.column(source.name); c != nil && source.needs != nil {
			set(d, &c.needs, transferred(source.needs, source.owner, to))
		}
	}
}

func (d *database) comment(s *ast.CommentStmt) {
	parts := s.Object.GetList().GetItems()
	if s.Objtype == ast.ObjectType_OBJECT_COLUMN && len(parts) > 0 {
		if r := lookUp(d, d.relations, dotted(parts[:len(parts)-1])); r != nil && r.column(dotted(parts).name) != nil {
			set(d, &r.column(dotted(parts).name).comment, s.Comment)
		}
	} else if r := lookUp(d, d.relations, dotted(parts)); r != nil && isRelation(s.Objtype) {
		set(d, &r.comment, s.Comment)
	}
}

func isRelation(t ast.ObjectType) bool {
	return t == ast.ObjectType_OBJECT_TABLE || t == ast.ObjectType_OBJECT_VIEW || t == ast.ObjectType_OBJECT_MATVIEW ||
		t == ast.ObjectType_OBJECT_FOREIGN_TABLE
}
