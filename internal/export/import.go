package export

// This file writes a first contract for a table that exists. It promises what the table enforces, and nothing else.

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql/sqltype"
)

// An Import is a table that gets a contract.
type Import struct {
	Table *schema.Table
	// Warehouse names the dialect of the table's types. It may be empty.
	Warehouse string
	// DefaultSchema is where a table without a namespace lies, if that is known.
	DefaultSchema string
}

var wordBoundary = regexp.MustCompile(`([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])`)

// name returns that of the table or, for a class that names none, the class's in snake case.
func (i Import) name() string {
	return cmp.Or(i.Table.Name, strings.ToLower(wordBoundary.ReplaceAllString(i.Table.Class, "$1${3}_$2$4")))
}

// ID returns the id of the contract.
func (i Import) ID() string {
	if i.Table.Namespace == "" {
		return i.name()
	}
	return i.Table.Namespace + "." + i.name()
}

// ImportsAsYAML writes each contract as one document of ODCS.
func ImportsAsYAML(imports ...Import) ([]byte, error) { return marshalYAML(documentsOf(imports)...) }

// ImportsAsJSON writes the contracts as one array.
func ImportsAsJSON(imports ...Import) ([]byte, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(documentsOf(imports))
	return []byte(text.String()), err
}

// Contract returns the contract as a review will read it.
func (i Import) Contract() (*contract.Contract, error) { return readBack(i.document()) }

func documentsOf(imports []Import) []object {
	documents := []object{}
	for _, i := range imports {
		documents = append(documents, i.document())
	}
	return documents
}

func (i Import) document() object {
	doc := object{{"apiVersion", odcsVersion}, {"kind", "DataContract"}, {"id", i.ID()}, {"version", "1.0.0"}, {"status", "active"}}
	server := i.server()
	if server != nil {
		doc.add("servers", server)
	}
	t := i.Table
	model := object{{"name", i.name()}}
	if t.Namespace != "" && server.get("schema") == nil {
		model.set("physicalName", i.ID())
	}
	if t.Name != "" {
		model.set("physicalType", either(t.IsView, "view", "table"))
	}
	model.set("description", strings.TrimSpace(t.Comment))
	primary, unique := keysOf(t)
	isUnique := map[string]bool{}
	for _, key := range unique {
		isUnique[key[0]] = isUnique[key[0]] || len(key) == 1
	}
	for _, c := range t.Columns {
		model.add("properties", i.property(c, primary, isUnique[c.Name]))
	}
	for _, key := range unique {
		if len(key) > 1 {
			model.add("quality", noneOf("duplicateValues", object{{"properties", listOf(key)}}))
		}
	}
	doc.add("schema", model)
	return doc
}

var defaultPorts = map[string]int{"postgres": 5432, "mysql": 3306, "clickhouse": 9000, "oracle": 1521, "synapse": 1433, "trino": 8080}

// server returns one that says in which dialect the types are, or nil if ODCS has none of that type. The standard demands an address,
// which no source tells, so variables stand for it.
func (i Import) server() object {
	keys, isKnown := serverKeys[i.Warehouse]
	if !isKnown {
		return nil
	}
	needed, _, _ := strings.Cut(keys, "|")
	server := object{{"server", "production"}, {"type", i.Warehouse}}
	for key := range strings.FieldsSeq(needed) {
		variable := "$DB_" + strings.ToUpper(strings.Replace(key, "database", "name", 1))
		switch key {
		case "port":
			server.set(key, number(defaultPorts[i.Warehouse]))
		case "schema":
			server.set(key, cmp.Or(i.Table.Namespace, i.DefaultSchema, variable))
		default:
			server.set(key, variable)
		}
	}
	return server
}

// keysOf counts a primary key that admits nulls, as SQLite's can, among the unique ones.
func keysOf(t *schema.Table) (primary []string, unique [][]string) {
	primary = t.PrimaryKey
	if slices.ContainsFunc(primary, func(name string) bool { return t.Column(name) == nil || t.Column(name).Nulls != contract.Forbidden }) {
		primary = nil
	}
	setOf := func(key []string) string { return strings.Join(slices.Sorted(slices.Values(key)), "\x00") }
	isSeen := map[string]bool{setOf(primary): true}
	for _, key := range slices.Concat([][]string{t.PrimaryKey}, t.UniqueKeys) {
		if len(key) > 0 && !isSeen[setOf(key)] {
			isSeen[setOf(key)] = true
			unique = append(unique, key)
		}
	}
	return primary, unique
}

func (i Import) property(c *schema.Column, primary []string, isUnique bool) object {
	t := sqltype.Parse(c.Type, sqltype.Warehouse(i.Warehouse), c.Pos)
	o := object{{"name", c.Name}}
	o.set("description", strings.TrimSpace(c.Comment))
	o.set("logicalType", logicalTypeOfColumn(t, c))
	o.set("physicalType", c.Type)
	if c.Nulls != contract.Unsaid {
		o.set("required", c.Nulls == contract.Forbidden)
	}
	if place := slices.Index(primary, c.Name); place >= 0 {
		o.set("primaryKey", true)
		if len(primary) > 1 {
			o.set("primaryKeyPosition", number(place+1))
		}
	}
	if isUnique {
		o.set("unique", true)
	}
	if t.Kind != contract.Array || t.Elem == nil {
		o.set("quality", validValues(t, c))
		return o
	}
	var items object
	items.set("logicalType", logicalTypeOfColumn(t.Elem.Type, c))
	items.set("quality", validValues(t.Elem.Type, c))
	if items.get("quality") != nil {
		o.set("items", items)
	}
	return o
}

func logicalTypeOfColumn(t contract.Type, c *schema.Column) string {
	switch {
	case t.IsFlag:
		return "boolean"
	case t.Kind == contract.Other && (c.Values != nil || c.HasUnknownValues || t.Text == "citext"):
		return "string"
	}
	return logicalTypes[t.Kind]
}

func validValues(t contract.Type, c *schema.Column) list {
	if len(c.Values) == 0 || c.HasUnknownValues || t.Kind == contract.Boolean {
		return nil
	}
	values := listOf(c.Values)
	for i, text := range c.Values {
		if t.Kind.IsNumber() && plainNumber.MatchString(text) {
			values[i] = json.Number(text)
		}
	}
	return list{noneOf("invalidValues", object{{"validValues", values}})}
}

var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

// TableOf returns what a model says of some columns, as a table. The model may be nil, and need not list them all.
func TableOf(name string, columns []string, m *contract.Model) *schema.Table {
	t := &schema.Table{Name: name}
	if m == nil {
		m = contract.NewTable(contract.Element{}, &contract.Record{})
	}
	t.Comment = m.Trait("description")
	addKeys(t, m.Element, nil)
	for _, name := range columns {
		i := slices.IndexFunc(m.Fields(), func(f *contract.Field) bool { return strings.EqualFold(f.Name, name) })
		if i < 0 {
			t.Columns = append(t.Columns, &schema.Column{Name: name})
			continue
		}
		f := m.Fields()[i]
		c := &schema.Column{Name: f.Name, Type: physicalType(f.Type), Comment: f.Trait("description")}
		if isTested, _ := f.RowRules(); isTested || f.Nulls.State == contract.Forbidden {
			c.Nulls = contract.Forbidden
		}
		if lists := f.Enums(); len(lists) > 0 {
			c.Values = lists[0].Texts()
		}
		addKeys(t, f.Element, []string{f.Name})
		t.Columns = append(t.Columns, c)
	}
	t.UniqueKeys = slices.DeleteFunc(t.UniqueKeys, func(key []string) bool {
		return slices.ContainsFunc(key, func(name string) bool { return t.Column(name) == nil })
	})
	return t
}

// addKeys adds the keys of a model, or those of a field whose name is own.
func addKeys(t *schema.Table, e contract.Element, own []string) {
	orOwn := func(names []string) []string {
		if len(names) == 0 {
			return own
		}
		return names
	}
	for _, k := range e.Keys {
		switch k.Kind {
		case contract.PrimaryKey:
			t.PrimaryKey = append(t.PrimaryKey, orOwn(k.Fields)...)
		case contract.UniqueKey:
			t.UniqueKeys = append(t.UniqueKeys, orOwn(k.Fields))
		}
	}
	for _, p := range e.Promises {
		if unique, isOfKey := p.Check.(contract.UniqueCheck); isOfKey && p.Where.Normal == "" && p.ToleratesNothing() {
			t.UniqueKeys = append(t.UniqueKeys, orOwn(unique.Columns))
		}
	}
}
