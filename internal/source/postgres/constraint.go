package postgres

// This file makes constraints and indexes.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
)

// A constraintKind has the value of pg_constraint.contype.
type constraintKind string

const (
	primaryKey constraintKind = "p"
	uniqueKey  constraintKind = "u"
	exclusion  constraintKind = "x"
	check      constraintKind = "c"
	foreignKey constraintKind = "f"
	plainIndex constraintKind = ""
)

// A constraint is also an index, with or without a constraint of the same name.
type constraint struct {
	name  string
	kind  constraintKind
	table *relation
	// columns are those that it is about. An expression of an index is not among them.
	columns []*column
	// labels are the names of an index's own columns, from which its name and those of its copies are made.
	labels []string
	// isUnique is set for a unique index. isPartial is set if that has a condition or an expression, and so is no key.
	isUnique, isPartial bool
	// implied has the columns that such an index keeps unique all the same.
	implied []*column
	// lists has what a check allows in each of the columns for which it lists that.
	lists []valueList
	// needs has all that it uses apart from columns.
	needs []object
	// parent is the constraint from which it is inherited.
	parent                       *constraint
	isOnlyInherited, isNoInherit bool
}

func (c *constraint) hasIndex() bool { return c.kind != check && c.kind != foreignKey }

func (c *constraint) isKey() bool { return c.isUnique && !c.isPartial }

func (c *constraint) qualified() qualified { return qualified{c.table.namespace, c.name} }

// copyFor returns the constraint for the columns of the same names in another table. An index is left to be named anew.
func (c *constraint) copyFor(r *relation) *constraint {
	clone := &constraint{kind: c.kind, table: r, labels: c.labels, isUnique: c.isUnique, isPartial: c.isPartial, isNoInherit: c.isNoInherit}
	if !c.hasIndex() {
		clone.name = c.name
	}
	clone.columns = r.columnsNamed(columnNames(c.columns))
	if c.implied != nil {
		clone.implied = r.columnsNamed(columnNames(c.implied))
	}
	for _, list := range c.lists {
		list.column = r.column(list.column.name)
		if list.column != nil {
			clone.lists = append(clone.lists, list)
		}
	}
	clone.needs = transferred(c.needs, c.table, r)
	return clone
}

// transferred returns needs with the columns of one table replaced by their namesakes in another.
func transferred(needs []object, from, to *relation) []object {
	needs = slices.Clone(needs)
	for i, need := range needs {
		if used, isColumn := need.(*column); isColumn && used != nil && used.owner == from {
			needs[i] = to.column(used.name)
		}
	}
	return needs
}

// canMergeWith reports whether a child's own constraint serves as the inherited one.
func (c *constraint) canMergeWith(own *constraint) bool {
	if !c.hasIndex() {
		return own.kind == c.kind && own.name == c.name
	}
	return own.parent == nil && own.hasIndex() && (own.kind != plainIndex || c.kind == plainIndex) && own.isUnique == c.isUnique &&
		own.isPartial == c.isPartial && slices.Equal(own.columns, c.columns) && slices.Equal(own.needs, c.needs)
}

func columnNames(columns []*column) []string {
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

// columnsNamed leaves out the names that the relation lacks.
func (r *relation) columnsNamed(names []string) (columns []*column) {
	for _, name := range names {
		if c := r.column(name); c != nil {
			columns = append(columns, c)
		}
	}
	return columns
}

// A declaration is a constraint as it is written. It has a column if it stands in the definition of one.
type declaration struct {
	*ast.Constraint
	column string
}

func (decl declaration) keys() []string {
	if decl.column != "" {
		return []string{decl.column}
	}
	return texts(slices.Concat(decl.Keys, decl.FkAttrs))
}

func (decl declaration) isKey() bool {
	return decl.Contype == ast.ConstrType_CONSTR_PRIMARY || decl.Contype == ast.ConstrType_CONSTR_UNIQUE
}

// withoutRepeatedKeys puts the primary key first and merges equal keys, as the server does with those of one definition.
func withoutRepeatedKeys(declared []declaration) (kept []declaration) {
	if i := slices.IndexFunc(declared, func(decl declaration) bool { return decl.Contype == ast.ConstrType_CONSTR_PRIMARY }); i > 0 {
		declared = slices.Concat(declared[i:i+1], declared[:i], declared[i+1:])
	}
	keys := map[string]declaration{}
	for _, decl := range declared {
		if decl.isKey() {
			shape := fmt.Sprintf("%q %q %t %t", decl.keys(), texts(decl.Including), decl.NullsNotDistinct, decl.Deferrable)
			if first, isRepeated := keys[shape]; isRepeated {
				first.Conname = cmp.Or(first.Conname, decl.Conname)
				continue
			}
			keys[shape] = decl
		}
		kept = append(kept, decl)
	}
	return kept
}

// addConstraints adds foreign keys last, since they may refer to the other keys.
func (d *database) addConstraints(r *relation, declared []declaration, isRecursive bool) {
	for _, isForeign := range []bool{false, true} {
		for _, decl := range declared {
			if isForeign == (decl.Contype == ast.ConstrType_CONSTR_FOREIGN) {
				d.addConstraint(r, decl, isRecursive)
			}
		}
	}
}

func (d *database) addConstraint(r *relation, decl declaration, isRecursive bool) {
	c := d.constraintFrom(r, decl)
	notNull, notNullName := []string(nil), ""
	switch decl.Contype {
	case ast.ConstrType_CONSTR_NOTNULL:
		notNull, notNullName = decl.keys(), decl.Conname
	case ast.ConstrType_CONSTR_IDENTITY:
		notNull = decl.keys()
	case ast.ConstrType_CONSTR_GENERATED:
		for _, generated := range namesakes(r, decl.column, isRecursive) {
			set(d, &generated.needs, d.needsOf(decl.RawExpr, generated.owner))
		}
	}
	if c != nil && c.kind == primaryKey {
		notNull = columnNames(c.columns)
	}
	for _, name := range notNull {
		for _, column := range namesakes(r, name, isRecursive) {
			d.forbidNulls(column, notNullName)
		}
	}
	if c != nil {
		d.attach(c)
		if isRecursive {
			d.passOn(c)
		}
	}
}

// constraintFrom returns nil for a declaration that only describes a column, such as a default.
func (d *database) constraintFrom(r *relation, decl declaration) *constraint {
	c := &constraint{name: decl.Conname, table: r, columns: r.columnsNamed(decl.keys())}
	switch decl.Contype {
	case ast.ConstrType_CONSTR_PRIMARY:
		c.kind = primaryKey
		return d.describeKey(c, decl)
	case ast.ConstrType_CONSTR_UNIQUE:
		c.kind = uniqueKey
		return d.describeKey(c, decl)
	case ast.ConstrType_CONSTR_EXCLUSION:
		c.kind = exclusion
		var elements []*ast.Node
		for _, pair := range decl.Exclusions {
			elements = append(elements, pair.GetList().GetItems()[0])
		}
		d.describeIndex(c, elements, texts(decl.Including), decl.WhereClause)
	case ast.ConstrType_CONSTR_CHECK:
		c.kind, c.isNoInherit = check, decl.IsNoInherit
		d.describeCheck(c, decl.Constraint)
	case ast.ConstrType_CONSTR_FOREIGN:
		c.kind, c.labels, c.needs = foreignKey, decl.keys(), d.targetOf(decl.Constraint)
	default:
		return nil
	}
	return c
}

func (d *database) describeKey(c *constraint, decl declaration) *constraint {
	if decl.Indexname == "" {
		if keys := slices.Sorted(slices.Values(decl.keys())); len(slices.Compact(keys)) < len(decl.keys()) {
			d.raise(duplicateColumn)
		}
		c.labels = slices.Concat(decl.keys(), texts(decl.Including))
		c.isUnique, c.isPartial = true, decl.WithoutOverlaps || len(c.columns) < len(decl.keys())
		for _, included := range c.table.columnsNamed(texts(decl.Including)) {
			c.needs = append(c.needs, included)
		}
		return c
	}
	// With USING INDEX, the index becomes the constraint.
	index := d.indexes[qualified{c.table.namespace, decl.Indexname}]
	if index == nil || index.table != c.table {
		return nil
	}
	d.detach(index)
	adopted := *index
	adopted.name, adopted.kind = cmp.Or(c.name, index.name), c.kind
	return &adopted
}

func (d *database) describeCheck(c *constraint, decl *ast.Constraint) {
	c.columns, c.needs = nil, d.needsOf(decl.RawExpr, c.table)
	for _, need := range c.needs {
		if used, isColumn := need.(*column); isColumn && !slices.Contains(c.columns, used) {
			c.columns = append(c.columns, used)
		}
	}
	if decl.IsEnforced {
		c.lists = listsIn(decl.RawExpr, c.table, d.current.at(int(decl.Location)))
	}
}

// targetOf returns the table and the key to which a foreign key refers.
func (d *database) targetOf(decl *ast.Constraint) []object {
	target := d.named(decl.Pktable)
	if target == nil {
		return nil
	}
	names := slices.Sorted(slices.Values(texts(decl.PkAttrs)))
	return []object{target, find(target.constraints, func(key *constraint) bool {
		if len(names) == 0 {
			return key.kind == primaryKey
		}
		return key.isKey() && slices.Equal(names, slices.Sorted(slices.Values(columnNames(key.columns))))
	})}
}

func (d *database) createIndex(s *ast.IndexStmt) {
	r := d.named(s.Relation)
	if r == nil {
		d.raise(undefinedTable)
		return
	}
	if s.IfNotExists && d.isRelationName(qualified{r.namespace, s.Idxname}) {
		return
	}
	var included []string
	for _, element := range s.IndexIncludingParams {
		included = append(included, element.GetIndexElem().GetName())
	}
	c := &constraint{name: s.Idxname, table: r, isUnique: s.Unique}
	d.describeIndex(c, s.IndexParams, included, s.WhereClause)
	if c.isUnique && c.isPartial {
		c.implied = impliedKey(r, s.IndexParams, s.WhereClause)
	}
	d.attach(c)
	if s.Relation.Inh {
		d.passOn(c)
	}
}

func (d *database) describeIndex(c *constraint, elements []*ast.Node, included []string, condition *ast.Node) {
	for _, node := range elements {
		element := node.GetIndexElem()
		name := cmp.Or(element.GetName(), dotted(element.GetExpr().GetColumnRef().GetFields()).name)
		c.labels = append(c.labels, cmp.Or(name, labelOf(element.GetExpr()), "expr"))
		if column := c.table.column(name); column != nil {
			c.columns = append(c.columns, column)
		} else {
			c.isPartial, c.needs = true, append(c.needs, d.needsOf(element.GetExpr(), c.table)...)
		}
	}
	c.labels = append(c.labels, included...)
	for _, column := range c.table.columnsNamed(included) {
		c.needs = append(c.needs, column)
	}
	if condition != nil {
		c.isPartial, c.needs = true, append(c.needs, d.needsOf(condition, c.table)...)
	}
}

// attach names a new constraint, and gives it to its table in place of any that it conflicts with.
func (d *database) attach(c *constraint) {
	if c.name == "" || hasHole(c.name) {
		c.name = d.nameFor(c)
	}
	if old := d.indexes[c.qualified()]; old != nil && c.hasIndex() {
		d.raise(duplicateTable)
		d.detach(old)
	}
	for _, old := range c.table.constraints {
		switch {
		case c.kind == primaryKey && old.kind == primaryKey:
			d.raise(invalidTableDefinition)
			d.dropConstraint(old, false, true)
		case c.name != old.name || c.kind == plainIndex || old.kind == plainIndex:
		case old.isOnlyInherited:
			c.parent = old.parent
			d.detach(old)
		default:
			d.raise(duplicateObject)
			d.dropConstraint(old, false, true)
		}
	}
	add(d, &c.table.constraints, c)
	d.listName(c, true)
}

func (d *database) detach(c *constraint) {
	if slices.Contains(c.table.constraints, c) {
		remove(d, &c.table.constraints, c)
		d.listName(c, false)
	}
}
