package prisma

// This file makes the tables of implicit many-to-many relations.

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// A relation is known by its name, which may be empty, and by its models in the order of their names.
type relation struct {
	name string
	a, b *block
}

// joinTables returns a table for each relation that is a list on both sides.
func (r *reader) joinTables() []*schema.Table {
	var tables []*schema.Table
	lists := map[relation]int{}
	for _, model := range r.blocks {
		for _, f := range model.fields {
			target := r.named[f.typeName]
			if !f.isList || model.keyword != "model" || target == nil || target.keyword != "model" {
				continue
			}
			rel := relation{f.attributes.text("relation"), model, target}
			if rel.a.name > rel.b.name {
				rel.a, rel.b = rel.b, rel.a
			}
			if lists[rel]++; lists[rel] == 2 {
				tables = append(tables, r.joinTable(rel, f.pos()))
			}
		}
	}
	return tables
}

func (r *reader) joinTable(rel relation, pos contract.Position) *schema.Table {
	t := &schema.Table{Namespace: rel.a.namespace(), Name: "_" + cmp.Or(rel.name, rel.a.name+"To"+rel.b.name), Pos: pos}
	t.Columns = []*schema.Column{
		{Name: "A", Type: r.typeOfID(rel.a), Nulls: contract.Forbidden, Pos: pos},
		{Name: "B", Type: r.typeOfID(rel.b), Nulls: contract.Forbidden, Pos: pos},
	}
	// Since Prisma 6 the pair is the primary key in PostgreSQL. Elsewhere it has a unique index.
	if r.provider.dialect == schema.PostgreSQL {
		t.PrimaryKey = []string{"A", "B"}
	} else {
		t.UniqueKeys = [][]string{{"A", "B"}}
	}
	return t
}

func (r *reader) typeOfID(model *block) string {
	if i := slices.IndexFunc(model.fields, func(f field) bool { return f.attributes.has("id") }); i >= 0 {
		return r.column(model.fields[i]).Type
	}
	return ""
}
