package lineage

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/sql/jinja"
	"github.com/countersign/countersign/internal/sql/query"
)

// A relation is the value of ref(), source() or this.
type relation struct {
	Relation
	// version is the one that a ref asks for.
	version string
	// marker is printed in place of the schema, and tells the relation from all others in the SQL.
	marker string
	// line is where the template first names it.
	line int
	// path is the file that builds it, if the tree has one. columns is nil if they are not known.
	path    string
	columns []Column
	// indexOf has the index of each of the columns, once origin has needed it.
	indexOf map[string][]int
}

var (
	markerPattern = regexp.MustCompile(`(?i)zzrelation(\d+)zz`)
	lastWord      = regexp.MustCompile(`[A-Za-z_]\w*$`)
)

// Printed ends in the table's name, because the SQL may use that to qualify a column.
func (r *relation) Printed() jinja.Value {
	return r.marker + "." + cmp.Or(lastWord.FindString(r.Table), "unnamed")
}

func (r *relation) Attribute(name string) jinja.Value {
	switch name {
	case "identifier", "name", "table":
		return r.Table
	case "schema":
		// With the marker here, a name that is put together from its parts still leads to the relation.
		return jinja.UnknownName + r.marker
	case "database":
		return unknownName("the database")
	case "include", "quote", "incorporate":
		return constant(r)
	case "render":
		return constant(r.Printed())
	case "is_cte":
		return false
	}
	return warehouseAnswer
}

func (d *dbtContext) add(c *jinja.Call, r *relation) *relation {
	if c != nil {
		c.Spend(askingBytes)
		r.line = c.Line()
	}
	r.marker = "zzrelation" + strconv.Itoa(len(d.relations)) + "zz"
	d.relations = append(d.relations, r)
	return r
}

func (d *dbtContext) named(kind Kind, group, name, version string) *relation {
	for _, r := range d.relations {
		if r != d.this && r.Kind == kind && r.Group == group && r.Name == name && r.version == version {
			return r
		}
	}
	return nil
}

// marked returns the relation whose marker a text holds, or nil.
func (d *dbtContext) marked(text string) *relation {
	if match := markerPattern.FindStringSubmatch(text); match != nil {
		if i, err := strconv.Atoi(match[1]); err == nil && i < len(d.relations) {
			return d.relations[i]
		}
	}
	return nil
}

// namesIn returns the positional arguments of a call as text, and whether they are all known.
func namesIn(c *jinja.Call) (names []string, areKnown bool) {
	for _, argument := range c.Positional {
		names = append(names, c.Text(argument))
	}
	return names, len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !jinja.IsKnown(name) })
}

func (d *dbtContext) ref(c *jinja.Call) jinja.Value {
	names, areKnown := namesIn(c)
	if !areKnown {
		return jinja.Because("the name in a ref is not known")
	}
	var group, version string
	if len(names) > 1 {
		group = names[0]
	}
	if stated := c.Argument(-1, "version", c.Argument(-1, "v", nil)); stated != nil {
		version = c.Text(stated)
	}
	return d.refTo(c, group, names[len(names)-1], version)
}

func (d *dbtContext) refTo(c *jinja.Call, group, name, version string) *relation {
	if known := d.named(Ref, group, name, version); known != nil {
		return known
	}
	p := d.home
	if group != "" && group != p.name {
		p = d.projectNamed(group)
	}
	found := d.upstream(p, name, version)
	r := &relation{Relation: Relation{Kind: Ref, Group: group, Name: name, Table: strings.ToLower(found.table)}, version: version}
	if r.path, r.columns = found.path, found.columns; r.path == "" {
		r.columns = d.statedColumns(r.Relation)
	}
	return d.add(c, r)
}

func (d *dbtContext) source(c *jinja.Call) jinja.Value {
	source, table := c.Text(c.Argument(0, "source_name", warehouseAnswer)), c.Text(c.Argument(1, "table_name", warehouseAnswer))
	if !jinja.IsKnown(source) || !jinja.IsKnown(table) {
		return jinja.Because("the name of a source is not known")
	}
	return d.sourceAt(c, source, table)
}

func (d *dbtContext) sourceAt(c *jinja.Call, source, name string) *relation {
	if known := d.named(Source, source, name, ""); known != nil {
		return known
	}
	// The default of an environment variable is often the schema for development. An unknown schema matches any, and so misses no contract.
	table := d.sourceTable(d.home, d.path, sourceName{source, name})
	r := &relation{Relation: Relation{
		Kind: Source, Group: source, Name: name, Database: plainName(d.setting(table.database, true)),
		Schema: plainName(d.setting(table.schema, true)), Table: plainName(cmp.Or(d.setting(table.identifier, false), name)),
	}}
	r.columns = d.statedColumns(r.Relation)
	return d.add(c, r)
}

// plainName returns a part of a table's name in lower case and without quotes, or "" if it is not known.
func plainName(part string) string {
	if !jinja.IsKnown(part) {
		return ""
	}
	return strings.ToLower(strings.Trim(part, "\"`"))
}

func (d *dbtContext) thisRelation() *relation {
	if d.this == nil {
		stem := dbt.NameOf(d.path)
		d.this = d.add(nil, &relation{Relation: Relation{Kind: Ref, Name: stem, Table: strings.ToLower(stem)}})
	}
	return d.this
}

// relationByParts gives the relation with a database, a schema and an identifier.
func (d *dbtContext) relationByParts(c *jinja.Call) jinja.Value {
	var parts []string
	for i, key := range []string{"database", "schema", "identifier"} {
		if part := c.Argument(i, key, nil); part != nil {
			parts = append(parts, c.Text(part))
		}
	}
	written := strings.Join(parts, ".")
	r := d.relationOf(query.Name{Parts: parts, Written: written})
	if len(parts) == 0 || r.Table == "" {
		return jinja.Because("the name of a relation is not known")
	}
	if r.marker != "" {
		return r
	}
	if known := d.named(Table, "", r.Name, ""); known != nil {
		return known
	}
	return d.add(c, r)
}

// ifExists gives a relation in some passes and none in others, since only the warehouse knows whether it exists.
func ifExists(c *jinja.Call, r jinja.Value) jinja.Value {
	if c.Truth(jinja.Because(absence + c.Text(r))) {
		return nil
	}
	return r
}

// absence starts the key of the condition that a relation does not exist.
const absence = "the warehouse lacks "

var unknownWords = regexp.MustCompile(`(?i)` + jinja.UnknownName + `(zzrelation\d+zz)?|` + query.Hole + `\d+zz|zzrelation\d+zz`)

// relationOf returns the relation that a name in the SQL stands for.
func (d *dbtContext) relationOf(name query.Name) *relation {
	part := func(fromEnd int) string {
		if fromEnd >= len(name.Parts) {
			return ""
		}
		return plainName(name.Parts[len(name.Parts)-1-fromEnd])
	}
	// A marker that is a schema's stand-in may be followed by another table of that schema.
	r := d.marked(name.Written)
	if r != nil && (jinja.IsKnown(name.Written) || strings.HasSuffix(strings.ToLower(name.Written), "."+r.Table)) {
		return r
	}
	table := Relation{Kind: Table, Name: unknownWords.ReplaceAllString(name.Written, "?"), Database: part(2), Schema: part(1),
		Table: part(0)}
	return &relation{Relation: table, columns: d.statedColumns(table)}
}

// statedColumns returns the columns that the caller of the Reader knows of.
func (l lookup) statedColumns(r Relation) (columns []Column) {
	if l.options.ColumnsOf == nil {
		return nil
	}
	for _, name := range l.options.ColumnsOf(r) {
		columns = append(columns, Column{Name: strings.ToLower(name)})
	}
	return columns
}

// columnsInRelation is adapter.get_columns_in_relation.
func (d *dbtContext) columnsInRelation(c *jinja.Call) jinja.Value {
	name := c.Text(c.Argument(0, "relation", nil))
	r := d.relationOf(query.Name{Parts: strings.Split(name, "."), Written: name})
	if r.columns == nil || r == d.this {
		return jinja.Because("the columns of " + r.String() + " are not known")
	}
	columns := &jinja.List{}
	for _, known := range r.columns {
		// The list may be that of a contract, in which a struct's fields follow it.
		if strings.Contains(known.Name, ".") || !c.Spend(64) {
			continue
		}
		name := known.Name
		if exact, isQuoted := strings.CutPrefix(known.Spelling, `"`); isQuoted && !known.MayBeBare {
			name = strings.TrimSuffix(exact, `"`)
		} else if d.warehouse == "snowflake" {
			name = strings.ToUpper(name)
		}
		columns.Items = append(columns.Items, column{name, d.quote(name)})
	}
	return columns
}

// A column is an item of adapter.get_columns_in_relation.
type column struct{ name, quoted string }

func (c column) Printed() jinja.Value { return c.name }

func (c column) Attribute(name string) jinja.Value {
	switch name {
	case "name", "column":
		return c.name
	case "quoted":
		return c.quoted
	}
	return jinja.Unknown{Reason: "the type of a column is not known", Key: c.name + "." + name, IsName: true}
}

// star is dbt_utils.star. It is a star of SQL, since it lists whatever columns there are and needs none of them.
func (d *dbtContext) star(c *jinja.Call) jinja.Value {
	text := "*"
	if alias := c.Argument(1, "relation_alias", false); c.Truth(alias) {
		text = c.Text(alias) + ".*"
	}
	// The columns are those of the argument, also where the query selects from more tables, or from another.
	if r := d.marked(c.Text(c.Argument(0, "from", ""))); r != nil && r != d.this && r.columns != nil && c.Spend(16*len(r.columns)) {
		text += " " + query.Keep + " ('" + strings.Join(namesOf(r.columns), "', '") + "')"
	}
	if omitted := c.Items(c.Argument(2, "except", nil)); len(omitted) > 0 {
		names := make([]string, len(omitted))
		for i, name := range omitted {
			names[i] = c.Text(name)
		}
		text += " " + query.Omit + " (" + strings.Join(names, ", ") + ")"
	}
	if prefix, suffix := c.Text(c.Argument(3, "prefix", "")), c.Text(c.Argument(4, "suffix", "")); prefix+suffix != "" {
		text += " " + query.Affix + " ('" + prefix + "', '" + suffix + "')"
	}
	return text
}
