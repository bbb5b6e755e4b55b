package postgres

// This file has what the database holds, and finds it by name.

import (
	"cmp"
	"iter"
	"slices"

	"github.com/countersign/countersign/internal/contract"
)

const (
	defaultNamespace   = "public"
	temporaryNamespace = "pg_temp"
)

// A qualified is a name with its schema, which is empty where a statement leaves it to the search path.
type qualified struct{ namespace, name string }

type catalog struct {
	journal
	namespaces map[string]bool
	relations  map[qualified]*relation
	indexes    map[qualified]*constraint
	types      map[qualified]*userType
	functions  map[qualified][]*function
	// constraintNames counts the constraints of each name, which a generated name avoids in all of a schema.
	constraintNames map[qualified]int
	// relationNames and functionNames have all names that have ever been given.
	relationNames, functionNames map[string]bool
	// madeRelations and madeTypes are in the order of their making, and include those that have been dropped.
	madeRelations []*relation
	madeTypes     []*userType
}

func newCatalog() catalog {
	return catalog{
		namespaces: map[string]bool{defaultNamespace: true}, relations: map[qualified]*relation{}, indexes: map[qualified]*constraint{},
		types: map[qualified]*userType{}, functions: map[qualified][]*function{}, constraintNames: map[qualified]int{},
		relationNames: map[string]bool{}, functionNames: map[string]bool{},
	}
}

// An object is something that another can need, so that DROP ... CASCADE takes both.
type object interface{ isObject() }

func (*relation) isObject()   {}
func (*column) isObject()     {}
func (*constraint) isObject() {}
func (*userType) isObject()   {}
func (*function) isObject()   {}

// A relationKind has the value of pg_class.relkind.
type relationKind string

const (
	plainTable       relationKind = "r"
	partitionedTable relationKind = "p"
	plainView        relationKind = "v"
	materializedView relationKind = "m"
)

// A relation is a table, a view, or the result of a query.
type relation struct {
	qualified
	kind              relationKind
	formerNames       []string
	pos               contract.Position
	comment           string
	columns           []*column
	constraints       []*constraint
	parents, children []*relation
	// isOpen is set where columns come from a relation that the catalog lacks.
	isOpen bool
	// base is the relation of which a view shows each row at most once, so that its keys hold for the view.
	base  *relation
	needs []object
}

func (r *relation) isView() bool { return r.kind == plainView || r.kind == materializedView }

func (r *relation) isPartition() bool {
	return len(r.parents) > 0 && r.parents[0].kind == partitionedTable
}

func (r *relation) column(name string) *column {
	return find(r.columns, func(c *column) bool { return c.name == name })
}

func (r *relation) constraint(name string) *constraint {
	return find(r.constraints, func(c *constraint) bool { return c.name == name && c.kind != plainIndex })
}

// family returns the relation and all that inherit from it, each once.
func (r *relation) family() []*relation {
	family, isSeen := []*relation{r}, map[*relation]bool{r: true}
	for i := 0; i < len(family); i++ {
		for _, child := range family[i].children {
			if !isSeen[child] {
				family, isSeen[child] = append(family, child), true
			}
		}
	}
	return family
}

// inherits reports whether a parent has a column of that name.
func (r *relation) inherits(name string) bool {
	return slices.ContainsFunc(r.parents, func(parent *relation) bool { return parent.column(name) != nil })
}

type column struct {
	name        string
	formerNames []string
	// owner is nil for a column of a subquery.
	owner     *relation
	dataType  dataType
	isNotNull bool
	// notNullName is the name that NOT NULL has as a constraint from PostgreSQL 18 on.
	notNullName string
	// isOnlyInherited is set where the table does not declare the column itself, which then goes with that of the parent.
	isOnlyInherited bool
	pos             contract.Position
	comment         string
	// origin is the column that one of a query shows unchanged. isOuter is set where an outer join can put a null in its place.
	origin  *column
	isOuter bool
	// needs has what the expression of a generated column uses.
	needs []object
}

func find[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

func (d *database) allRelations() iter.Seq[*relation] {
	return func(yield func(*relation) bool) {
		for _, r := range d.madeRelations {
			if d.relations[r.qualified] == r && !yield(r) {
				return
			}
		}
	}
}

func (d *database) allTypes() iter.Seq[*userType] {
	return func(yield func(*userType) bool) {
		for _, t := range d.madeTypes {
			if d.types[t.qualified] == t && !yield(t) {
				return
			}
		}
	}
}

// lookUp returns what a name means under the search path, or nil.
func lookUp[T any](d *database, objects map[qualified]*T, q qualified) *T {
	for _, namespace := range d.namespacesFor(q) {
		if found := objects[qualified{namespace, q.name}]; found != nil {
			return found
		}
	}
	return nil
}

func (d *database) namespacesFor(q qualified) []string {
	if q.namespace != "" {
		return []string{q.namespace}
	}
	if d.hasOwnPath {
		return append([]string{temporaryNamespace}, d.searchPath...)
	}
	return slices.Concat([]string{temporaryNamespace}, d.searchPath, d.leftPath, d.pathOfRole)
}

// placeFor returns the full name of a new object.
func (d *database) placeFor(q qualified) qualified {
	return qualified{cmp.Or(q.namespace, d.currentNamespace()), q.name}
}

// enter puts a new relation into the catalog, in place of any of that name. One whose name is computed stays out.
func (d *database) enter(r *relation) {
	if hasHole(r.namespace + r.name) {
		return
	}
	if old := d.relations[r.qualified]; old != nil {
		d.raise(duplicateTable)
		d.dropRelation(old, false)
	}
	if r.namespace == temporaryNamespace {
		d.temporaries = append(d.temporaries, r)
	}
	put(d, d.namespaces, r.namespace, true)
	put(d, d.relations, r.qualified, r)
	put(d, d.relationNames, r.name, true)
	add(d, &d.madeRelations, r)
}
