package postgres

// This file shows the catalog as the server's own tables do. An oid is the name by which the object is found, as ::regclass prints it.

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/contract"
)

// fields is a record with a few columns.
type fields map[string]value

func (f fields) record(column string) (value, bool) {
	v, isKnown := f[column]
	return v, isKnown
}

func oid(q qualified) value {
	if q.namespace == defaultNamespace {
		return quotedIfNeeded(q.name)
	}
	return textValue(quotedIfNeeded(q.namespace).text + "." + quotedIfNeeded(q.name).text)
}

// mayMeanDefault reports whether a comparison asks for a schema that no statement makes. The migration tool may have made that, and have
// put it on the search path, so that it is what the catalog knows as the default one.
func (d *database) mayMeanDefault(column string, left, right value) bool {
	return slices.Contains([]string{"table_schema", "constraint_schema", "schemaname", "nspname"}, column) &&
		left.text == defaultNamespace && !d.namespaces[right.text] &&
		!strings.HasPrefix(right.text, "pg_") && right.text != "information_schema"
}

func quotedIfNeeded(name string) value {
	if plainName.MatchString(name) {
		return textValue(name)
	}
	return format("%I", []value{textValue(name)})
}

// identify returns the oid of the relation, type or schema that a text names, or null.
func (d *database) identify(name value, sort string) value {
	if !name.isKnown() {
		return unknown
	}
	var q qualified
	for t := range code(name.text) {
		if !t.Is(".") {
			q = qualified{q.name, nameOf(t)}
		}
	}
	r, index, t := lookUp(d, d.relations, q), lookUp(d, d.indexes, q), lookUp(d, d.types, q)
	switch {
	case sort == "regclass" && r != nil:
		return oid(r.qualified)
	case sort == "regclass" && index != nil:
		return oid(index.qualified())
	case sort == "regtype" && t != nil:
		return oid(t.qualified)
	case sort == "regnamespace" && d.namespaces[q.name]:
		return textValue(q.name)
	case sort == "regtype" && (builtIn.MatchString(q.name) || usualSpellings[q.name] != ""):
		return unknown
	}
	return null
}

// systemTable returns the records of one of the server's tables, and false for a table that is not known. If about is set, only the
// records about the relations of that name are wanted.
func (d *database) systemTable(q qualified, about string) (records []record, isKnown bool) {
	name := q.name
	if q.namespace != "" && q.namespace != "pg_catalog" {
		name = q.namespace + "." + q.name
	}
	switch name {
	case "pg_namespace", "information_schema.schemata":
		for _, namespace := range slices.Sorted(maps.Keys(d.namespaces)) {
			if v := textValue(namespace); d.namespaces[namespace] {
				records = append(records, fields{"oid": v, "nspname": v, "schema_name": v}.record)
			}
		}
		return records, true
	case "pg_type", "pg_enum":
		for t := range d.allTypes() {
			records = append(records, t.records(name)...)
		}
		return records, true
	}
	recordsOf := systemTables[name]
	if recordsOf == nil {
		return nil, false
	}
	for r := range d.allRelations() {
		if about == "" || r.name == about {
			records = append(records, recordsOf(r)...)
		}
	}
	return records, true
}

func (t *userType) records(table string) (records []record) {
	if table == "pg_type" {
		return []record{fields{
			"oid": oid(t.qualified), "typname": textValue(t.name),
			"typnamespace": textValue(t.namespace), "typtype": textValue(string(t.kind)),
		}.record}
	}
	for _, label := range t.labels.values {
		records = append(records, fields{"enumtypid": oid(t.qualified), "enumlabel": textValue(label)}.record)
	}
	return records
}

// systemTables has the records that each of the server's tables holds about one relation.
var systemTables = map[string]func(*relation) []record{
	"pg_class": func(r *relation) []record {
		return append([]record{r.record}, r.constraintRecords((*constraint).hasIndex, (*constraint).classRecord)...)
	},
	"pg_inherits": func(r *relation) (records []record) {
		for _, parent := range r.parents {
			records = append(records, fields{"inhrelid": oid(r.qualified), "inhparent": oid(parent.qualified)}.record)
		}
		return records
	},
	"pg_tables":                            relationsOfKind(plainTable, partitionedTable),
	"pg_views":                             relationsOfKind(plainView),
	"pg_matviews":                          relationsOfKind(materializedView),
	"information_schema.tables":            relationsOfKind(plainTable, partitionedTable, plainView),
	"information_schema.views":             relationsOfKind(plainView),
	"information_schema.columns":           (*relation).columnRecords,
	"pg_attribute":                         (*relation).columnRecords,
	"pg_indexes":                           constraintsThat((*constraint).hasIndex),
	"pg_index":                             constraintsThat((*constraint).hasIndex),
	"pg_constraint":                        constraintsThat(func(c *constraint) bool { return c.kind != plainIndex }),
	"information_schema.table_constraints": constraintsThat(func(c *constraint) bool { return constraintTypes[c.kind] != "" }),
	"information_schema.key_column_usage":  columnUsage(primaryKey, uniqueKey, foreignKey),
}

var constraintTypes = map[constraintKind]string{primaryKey: "PRIMARY KEY", uniqueKey: "UNIQUE", check: "CHECK", foreignKey: "FOREIGN KEY"}

func relationsOfKind(kinds ...relationKind) func(*relation) []record {
	return func(r *relation) []record {
		if !slices.Contains(kinds, r.kind) {
			return nil
		}
		return []record{r.record}
	}
}

func constraintsThat(isWanted func(*constraint) bool) func(*relation) []record {
	return func(r *relation) []record { return r.constraintRecords(isWanted, (*constraint).record) }
}

func columnUsage(kinds ...constraintKind) func(*relation) []record {
	return func(r *relation) (records []record) {
		for _, c := range r.constraints {
			for _, used := range c.columns {
				if slices.Contains(kinds, c.kind) {
					records = append(records, func(column string) (value, bool) {
						if column == "column_name" {
							return textValue(used.name), true
						}
						return c.record(column)
					})
				}
			}
		}
		return records
	}
}

func (r *relation) constraintRecords(isWanted func(*constraint) bool, read func(*constraint, string) (value, bool)) (records []record) {
	for _, c := range r.constraints {
		if isWanted(c) {
			records = append(records, func(column string) (value, bool) { return read(c, column) })
		}
	}
	return records
}

func (r *relation) columnRecords() (records []record) {
	for _, c := range r.columns {
		records = append(records, c.record)
	}
	if r.isOpen {
		records = append(records, r.asOwner) // a column of which nothing is known
	}
	return records
}

func (r *relation) record(column string) (value, bool) {
	switch column {
	case "oid":
		return oid(r.qualified), true
	case "relname", "viewname", "matviewname":
		return textValue(r.name), true
	case "relnamespace":
		return textValue(r.namespace), true
	case "relkind":
		return textValue(string(r.kind)), true
	case "relispartition":
		return truth(r.isPartition()), true
	case "table_type":
		if r.isView() {
			return textValue("VIEW"), true
		}
		return textValue("BASE TABLE"), true
	}
	return r.asOwner(column)
}

// asOwner has the columns by which the records of a relation's parts name it.
func (r *relation) asOwner(column string) (value, bool) {
	switch column {
	case "table_name", "tablename":
		return textValue(r.name), true
	case "table_schema", "schemaname", "constraint_schema", "connamespace":
		return textValue(r.namespace), true
	case "table_catalog", "constraint_catalog":
		return currentDatabase, true
	case "attrelid", "conrelid", "indrelid":
		return oid(r.qualified), true
	}
	return unknown, false
}

func (c *constraint) record(column string) (value, bool) {
	switch column {
	case "conname", "constraint_name", "indexname":
		return textValue(c.name), true
	case "contype":
		return textValue(string(c.kind)), true
	case "constraint_type":
		return textValue(constraintTypes[c.kind]), true
	case "indexrelid":
		return oid(c.qualified()), true
	case "indisunique":
		return truth(c.isUnique), true
	case "indisprimary":
		return truth(c.kind == primaryKey), true
	case "indisvalid":
		return yes, true
	}
	return c.table.asOwner(column)
}

func (c *constraint) classRecord(column string) (value, bool) {
	return (&relation{qualified: c.qualified(), kind: "i"}).record(column)
}

func (c *column) record(column string) (value, bool) {
	switch column {
	case "column_name", "attname":
		return textValue(c.name), true
	case "attnotnull":
		return truth(c.isNotNull), true
	case "attnum":
		return textValue(strconv.Itoa(slices.Index(c.owner.columns, c) + 1)), true
	case "attisdropped":
		return no, true
	case "is_nullable":
		if !c.owner.isView() && c.nulls() == contract.Forbidden {
			return textValue("NO"), true
		}
		return textValue("YES"), true
	case "data_type", "udt_name", "character_maximum_length":
		return c.dataType.describe(column), true
	}
	return c.owner.asOwner(column)
}

var standardSpellings = map[string]string{
	"varchar": "character varying", "bpchar": "character", "varbit": "bit varying",
	"timestamp": "timestamp without time zone", "timestamptz": "timestamp with time zone",
	"time": "time without time zone", "timetz": "time with time zone",
}

// describe returns one of the columns of information_schema.columns that are about a type.
func (t dataType) describe(column string) value {
	plain := t.unmodified()
	switch {
	case column == "data_type" && plain.isArray:
		return textValue("ARRAY")
	case column == "data_type" && plain.user != nil:
		return textValue("USER-DEFINED")
	case column == "udt_name" && plain.user != nil && !plain.isArray:
		return textValue(plain.user.name)
	case plain.isArray || !builtIn.MatchString(plain.spelling):
		return unknown
	case column == "data_type":
		return textValue(cmp.Or(standardSpellings[plain.spelling], plain.spelling))
	case column == "udt_name":
		for internal, usual := range usualSpellings {
			if usual == plain.spelling {
				return textValue(internal)
			}
		}
		return textValue(plain.spelling)
	}
	if _, length, isLimited := strings.Cut(t.String(), "char("); isLimited {
		return textValue(strings.TrimSuffix(length, ")"))
	}
	return null
}
