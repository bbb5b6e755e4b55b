package consumers

// This file says which models of contracts a relation in a query means.

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/lineage"
)

// A Table is a model of a contract, with its place in the warehouse.
type Table struct {
	Contract *contract.Contract
	Model    *contract.Model
	place    contract.Place
}

// keys returns the lineage.Relation.Keys of the relations that can mean the table.
func (t Table) keys() []string {
	if t.Contract.Project == "" {
		return []string{t.place.Table}
	}
	return slices.Compact([]string{t.place.Table, strings.ToLower(t.Model.Name)})
}

func tablesOf(contracts []*contract.Contract) []Table {
	var tables []Table
	for _, c := range contracts {
		for _, m := range c.Models {
			if place, isTable := c.PlaceOf(m); isTable {
				tables = append(tables, Table{c, m, place})
			}
		}
	}
	return tables
}

// KeysOf returns, sorted, the lineage.Relation.Keys of the relations that can mean a model of some contracts.
func KeysOf(contracts ...*contract.Contract) []string {
	var keys []string
	for _, t := range tablesOf(contracts) {
		keys = append(keys, t.keys()...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// A Binder binds relations to the contracts of one repository. It is safe for concurrent use.
type Binder struct{ byKey map[string][]Table }

// NewBinder returns a binder for some contracts.
func NewBinder(contracts []*contract.Contract) *Binder {
	b := &Binder{byKey: map[string][]Table{}}
	for _, t := range tablesOf(contracts) {
		for _, key := range t.keys() {
			b.byKey[key] = append(b.byKey[key], t)
		}
	}
	return b
}

// Bind returns the tables that a reading is about. A reading in the contracts' own repository must have no Home.
func (b *Binder) Bind(r Reading) []Table {
	var bound []Table
	for _, key := range r.Relation.Keys() {
		for _, t := range b.byKey[key] {
			isBound := slices.ContainsFunc(bound, func(other Table) bool { return other.Model == t.Model })
			if !isBound && t.isMeantBy(r) && !t.isBuiltBy(r) {
				bound = append(bound, t)
			}
		}
	}
	// A ref that names no version's table may mean any version of its model.
	isOtherTable := func(t Table) bool { return t.place.Table != r.Relation.Table }
	if exact := slices.DeleteFunc(slices.Clone(bound), isOtherTable); len(exact) > 0 {
		return exact
	}
	return bound
}

func (t Table) isMeantBy(r Reading) bool {
	relation := r.Relation
	if relation.Kind == lineage.Ref && t.Contract.Project != "" {
		isInProject := t.sharesProjectWith(r)
		if relation.Group != "" {
			isInProject = strings.EqualFold(relation.Group, t.Contract.Project)
		}
		return isInProject && strings.EqualFold(relation.Name, t.Model.Name)
	}
	keys := relation.Keys()
	if len(keys) == 0 || keys[0] != t.place.Table {
		return false
	}
	// A service's own table is another one than the contract's, unless a schema that somebody has chosen says otherwise.
	if r.IsOfOwnTable && r.Home.ID != 0 && (relation.HasDefaultSchema() || !t.liesIn(relation.Schema)) {
		return false
	}
	// A ref means what its own project builds, and a source what that does not build. So a name alone does not bind those.
	needsSchema := relation.Kind == lineage.Ref || relation.Kind == lineage.Source && t.sharesProjectWith(r)
	isSchemaOpen := relation.Schema == "" || len(t.place.Schemas) == 0
	return t.liesIn(relation.Schema) || isSchemaOpen && !needsSchema
}

// liesIn reports whether the contract says that the table is in a schema.
func (t Table) liesIn(schema string) bool {
	return slices.ContainsFunc(t.place.Schemas, func(own string) bool {
		// By default, dbt puts the name of the target's schema before that of a model's.
		return schema == own || t.Contract.Project != "" && strings.HasSuffix(schema, "_"+own)
	})
}

func (t Table) sharesProjectWith(r Reading) bool {
	return r.Home.ID == 0 && t.Contract.Project != "" && strings.EqualFold(r.Project, t.Contract.Project)
}

// isBuiltBy reports whether the file of a reading is the producer's own model of the table.
func (t Table) isBuiltBy(r Reading) bool {
	if r.Home.ID != 0 || !slices.Contains(t.keys(), strings.ToLower(r.Model)) {
		return false
	}
	if t.Contract.Project != "" {
		return t.sharesProjectWith(r)
	}
	// A consumer may well name its model after the table that it reads. Its owners or the schema tell that from the producer's raw input.
	return r.Relation.Kind == lineage.Ref || !r.IsOfOtherTeam && !t.liesIn(r.Relation.Schema)
}

// ColumnsOf serves as lineage.Options.ColumnsOf. It leaves out dbt's models, whose YAML need not list all their columns.
func (b *Binder) ColumnsOf(relation lineage.Relation) []string {
	var columns []string
	for _, t := range b.Bind(Reading{Read: lineage.Read{Relation: relation}}) {
		if t.Contract.Project != "" {
			return nil
		}
		for _, f := range t.Model.Fields() {
			if name := ColumnOf(f); !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	return columns
}

// ColumnOf returns what a query calls a field.
func ColumnOf(f *contract.Field) string {
	if f.Physical.Value != "" {
		return strings.ToLower(f.Physical.Value)
	}
	return strings.ToLower(strings.Trim(f.Name, `"`))
}

// PathOf returns the fields that a column of a query leads through, as far as the model has them. It returns none for a name that
// the model lacks. The rest of a longer name is taken to be a path within the last field's value.
func PathOf(m *contract.Model, column string) contract.Path {
	record := m.Record()
	if f := record.Lookup(column); f != nil {
		return contract.Path{f}
	}
	var path contract.Path
	for step := range strings.SplitSeq(column, ".") {
		f := record.Lookup(step)
		if f == nil {
			break
		}
		path, record = append(path, f), f.Type.Record
	}
	return path
}
