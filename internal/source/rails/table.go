package rails

// This file reads create_table and its block.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

func (r *reader) createTable(c call) {
	if r.table != nil {
		r.doubt(r.opening, "the table has no `end`", true)
	}
	t := &catalog.Table{Table: schema.Table{Pos: r.pos(c), Comment: c.option("comment")}}
	t.Namespace, t.Name = splitName(c.argument(0).text)
	if old := r.Find(t.Namespace, t.Name); old != nil && old.Name == t.Name {
		r.Drop(old)
	}
	if t.Name != "" {
		r.Add(t)
	}
	r.table, r.opening, r.blocks = t, c, 0
	if c.fault != "" {
		t.IsOpen = true
		r.doubt(c, c.fault, true)
	}
	if key := c.options["primary_key"]; c.option("id") != "false" && key.items == nil {
		r.addID(c, cmp.Or(key.text, "id"))
	}
	if !c.opensBlock {
		r.endTable()
	}
}

// addID adds the column that create_table makes itself. Its options are the table's own or, since Rails 6.1, a hash under `id:`.
func (r *reader) addID(c call, name string) {
	id := c.options["id"]
	options := maps.Clone(c.options)
	delete(options, "comment")
	maps.Copy(options, id.options)
	c.options, c.method = options, cmp.Or(id.text, id.option("type"), "primary_key")
	if c.method == "true" {
		c.method = "primary_key"
	}
	addKey(r.table, catalog.PrimaryKey, "", []*schema.Column{r.addColumn(c, name)})
}

func (r *reader) endTable() {
	if key := r.opening.options["primary_key"]; key.items != nil {
		addKey(r.table, catalog.PrimaryKey, "", r.columnsNamed(r.table, key.texts()))
	}
	r.table = nil
}

func (r *reader) readInTable(c call) {
	switch {
	case c.method == "end" && r.blocks == 0:
		r.endTable()
	case c.method == "end":
		r.blocks--
	case c.fault != "" || c.receiver != r.opening.variable:
		if c.opensBlock || slices.Contains([]string{"if", "unless", "case", "begin"}, c.method) {
			r.blocks++
		}
		r.table.IsOpen = true
		r.doubt(c, cmp.Or(c.fault, "the statement is no call on the table"), c.fault != "")
	case c.method == "index", c.method == "unique_constraint", c.method == "check_constraint":
		r.addConstraint(r.table, c)
	case c.method == "foreign_key", c.method == "exclusion_constraint":
	case c.method == "timestamps":
		c.method, c.options["null"] = "datetime", value{text: cmp.Or(c.option("null"), "false")}
		r.addColumn(c, "created_at")
		r.addColumn(c, "updated_at")
	case c.method == "references", c.method == "belongs_to":
		r.addReferences(c)
	case c.method == "column":
		c.method = c.argument(1).text
		r.addColumn(c, c.argument(0).text)
	default:
		r.addColumns(c)
	}
}

func (r *reader) addColumns(c call) {
	isKey := c.method == "primary_key" || c.option("primary_key") == "true"
	for _, name := range c.texts() {
		if column := r.addColumn(c, name); isKey {
			addKey(r.table, catalog.PrimaryKey, "", []*schema.Column{column})
		}
	}
}

func (r *reader) addReferences(c call) {
	for _, name := range c.texts() {
		var columns []*schema.Column
		index := c.options["index"]
		delete(c.options, "index")
		if polymorphic, isSet := c.options["polymorphic"]; isSet && polymorphic.text != "false" {
			c.method = "string"
			columns = append(columns, r.addColumn(c, name+"_type"))
		}
		c.method = cmp.Or(c.option("type"), "primary_key")
		if columns = append(columns, r.addColumn(c, name+"_id")); index.option("unique") == "true" {
			addKey(r.table, catalog.Unique, index.option("name"), columns)
		}
	}
}

func (r *reader) addColumn(c call, name string) *schema.Column {
	column := &schema.Column{Name: name, Type: r.typeOf(c), Nulls: contract.Allowed, Pos: r.pos(c), Comment: c.option("comment")}
	if c.option("null") == "false" {
		column.Nulls = contract.Forbidden
	}
	element := strings.TrimSuffix(column.Type, "[]")
	if e, isEnum := r.enums[element]; isEnum {
		column.Values, column.ValuesPos = e.values, e.pos
		r.table.Uses = append(r.table.Uses, strings.ToLower(element))
	} else if list, isList := strings.CutPrefix(element, "enum("); isList {
		for _, item := range phrase.Of(list, sql.MySQL).Split(",") {
			column.Values = append(column.Values, phrase.Unquote(item.At(0)))
		}
	} else {
		column.HasUnknownValues = c.method == "enum"
	}
	r.table.Columns = append(r.table.Columns, column)
	r.columns[columnID{r.table, name}] = column
	if c.options["index"].option("unique") == "true" {
		addKey(r.table, catalog.Unique, "", []*schema.Column{column})
	}
	return column
}

func (r *reader) addConstraint(t *catalog.Table, c call) {
	switch {
	case c.method == "check_constraint":
		dialect := sql.PostgreSQL
		condition := c.argument(0).text
		if r.dialect == schema.MySQL {
			// MySQL's catalog shows a condition with its quotes escaped, and some versions of Rails dump it so.
			dialect, condition = sql.MySQL, strings.ReplaceAll(condition, `\'`, `'`)
		}
		// The rows that were there before need not meet a check that is not validated.
		check := t.NewCheck(c.option("name"), phrase.Of(condition, dialect))
		check.Pos, check.IsOff = r.pos(c), c.option("validate") == "false"
		t.Constraints = append(t.Constraints, check)
	case c.method == "unique_constraint", c.option("unique") == "true" && c.option("where") == "":
		addKey(t, catalog.Unique, c.option("name"), r.columnsNamed(t, c.argument(0).texts()))
	}
}

// columnsNamed returns the columns of a key, with nil for each expression.
func (r *reader) columnsNamed(t *catalog.Table, names []string) []*schema.Column {
	columns := make([]*schema.Column, len(names))
	for i, name := range names {
		columns[i] = r.columns[columnID{t, name}]
	}
	return columns
}

func addKey(t *catalog.Table, kind catalog.Kind, name string, columns []*schema.Column) {
	key := &catalog.Constraint{Kind: kind, Name: name, Columns: columns}
	t.Constraints = append(t.Constraints, key)
	if kind == catalog.PrimaryKey && key.IsKey() {
		key.ForbidNulls()
	}
}
