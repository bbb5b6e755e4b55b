// Package prisma reads a Prisma schema, and gives the tables that Prisma Migrate would make from it.
package prisma

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// Read returns the tables of a schema, which may span several files.
func Read(files []schema.Script) *schema.Schema {
	r := reader{named: map[string]*block{}}
	for _, file := range files {
		r.parse(file)
	}
	providerName := "postgresql"
	for _, b := range r.blocks {
		if b.keyword == "datasource" {
			providerName = cmp.Or(b.field("provider").typeName, providerName)
		} else if b.keyword != "generator" {
			r.named[b.name] = b
		}
	}
	var isKnown bool
	if r.provider, isKnown = providers[providerName]; !isKnown {
		r.provider = portable
	}
	var tables []*schema.Table
	for _, b := range r.blocks {
		if b.keyword == "model" || b.keyword == "view" {
			tables = append(tables, r.table(b))
		}
	}
	// MongoDB keeps a relation's ids in the documents themselves.
	if providerName != "mongodb" {
		tables = append(tables, r.joinTables()...)
	}
	return &schema.Schema{Dialect: r.provider.dialect, Tables: tables, Doubts: r.doubts}
}

type reader struct {
	parser
	provider provider
	// named has the blocks that a field's type can name.
	named map[string]*block
}

// field returns the field of a name, or an empty one.
func (b *block) field(name string) field {
	if i := slices.IndexFunc(b.fields, func(f field) bool { return f.name == name }); i >= 0 {
		return b.fields[i]
	}
	return field{}
}

// storedName returns the name that the database has for a model or an enum.
func (b *block) storedName() string { return cmp.Or(b.attributes.text("map"), b.name) }

// storedName returns the name that the database has for a field or for a member of an enum.
func (f field) storedName() string { return cmp.Or(f.attributes.text("map"), f.name) }

func (b *block) namespace() string {
	if name := b.attributes.text("schema"); name != "public" {
		return name
	}
	return ""
}

func (r *reader) isRelation(f field) bool {
	target := r.named[f.typeName]
	return target != nil && (target.keyword == "model" || target.keyword == "view") || f.attributes.has("relation")
}

// table returns the table of a model. @ignore only hides something from Prisma's client, so it makes no difference here.
func (r *reader) table(b *block) *schema.Table {
	t := &schema.Table{
		Namespace: b.namespace(), Name: b.storedName(), Class: b.name, IsView: b.keyword == "view", IsOpen: b.hasFault,
		Pos: b.head.pos(), Comment: b.head.comment,
	}
	storedNames := map[string]string{}
	for _, f := range b.fields {
		if r.isRelation(f) {
			continue
		}
		column := r.column(f)
		t.Columns, storedNames[f.name] = append(t.Columns, column), column.Name
		if enum := r.named[f.typeName]; enum != nil {
			t.Uses = append(t.Uses, strings.ToLower(enum.name))
		} else if column.Type == "" {
			r.fault(f.line, errors.New("the schema has no type "+contract.Quote(f.typeName)), strings.ToLower(b.name))
		}
		for _, a := range f.attributes {
			addKey(t, a, []string{column.Name})
		}
	}
	for _, a := range b.attributes {
		var columns []string
		for _, name := range slices.Concat(a.arguments[""], a.arguments["fields"]) {
			columns = append(columns, cmp.Or(storedNames[name], name))
		}
		addKey(t, a, columns)
	}
	return t
}

// addKey adds the key that an attribute declares, if it is one. An index with a condition is none.
func addKey(t *schema.Table, a attribute, columns []string) {
	switch {
	case len(columns) == 0:
	case a.name == "id":
		t.PrimaryKey = columns
	case a.name == "unique" && a.arguments["where"] == nil:
		t.UniqueKeys = append(t.UniqueKeys, columns)
	}
}

func (r *reader) column(f field) *schema.Column {
	column := &schema.Column{Name: f.storedName(), Nulls: contract.Forbidden, Pos: f.pos(), Comment: f.comment}
	// Prisma makes the column of a list without NOT NULL.
	if f.isOptional || f.isList {
		column.Nulls = contract.Allowed
	}
	switch declared := r.named[f.typeName]; {
	case declared == nil:
		column.Type = r.provider.typeOf(f)
	case declared.keyword == "enum":
		for _, member := range declared.fields {
			column.Values = append(column.Values, member.storedName())
		}
		column.Type, column.ValuesPos = r.provider.enumType(declared.storedName(), column.Values), declared.head.pos()
	default:
		column.Type = "object"
	}
	if f.isList && column.Type != "" {
		column.Type += "[]"
	}
	return column
}
