package rails

// This file spells the type that Rails gives a column in each database.

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/source/schema"
)

// typeOf returns the type of a column whose call has its type as the method. One that Rails does not know is the database's own.
func (r *reader) typeOf(c call) string {
	name := c.method
	switch name {
	case "virtual":
		name = c.option("type")
	case "primary_key":
		if name = "bigint"; r.era.hasSmallIDs || r.dialect == schema.SQLite {
			name = "integer"
		}
	case "enum":
		_, name = splitName(c.option("enum_type"))
		return name + arraySuffix(c)
	}
	m := measures{limit: c.option("limit"), precision: c.option("precision"), scale: c.option("scale")}
	if _, isGiven := c.options["precision"]; !isGiven && name == "datetime" && r.era.hasMicroseconds {
		m.precision = "6"
	}
	switch r.dialect {
	case schema.MySQL:
		return mysqlType(name, m, c)
	case schema.SQLite:
		return sqliteType(name, m)
	}
	return postgresType(name, m) + arraySuffix(c)
}

type measures struct{ limit, precision, scale string }

// bytes returns the limit as a number, or 0.
func (m measures) bytes() int {
	n, _ := strconv.Atoi(strings.ReplaceAll(m.limit, "_", ""))
	return n
}

func arraySuffix(c call) string {
	if c.option("array") == "true" {
		return "[]"
	}
	return ""
}

// measured writes a type with its measures, if the first is given.
func measured(name string, measures ...string) string {
	if measures[0] == "" {
		return name
	}
	return name + "(" + strings.Join(measures, ",") + ")"
}

var postgresNames = map[string]string{
	"binary": "bytea", "float": "double precision", "serial": "integer", "bigserial": "bigint", "datetime": "timestamp",
	"string": "varchar", "bit_varying": "varbit",
}

func postgresType(name string, m measures) string {
	own := cmp.Or(postgresNames[name], name)
	switch name {
	case "string", "bit", "bit_varying", "vector", "halfvec", "sparsevec":
		return measured(own, m.limit)
	case "decimal", "numeric":
		return measured("numeric", m.precision, cmp.Or(m.scale, "0"))
	case "datetime", "timestamp", "timestamptz", "time", "interval":
		return measured(own, m.precision)
	case "float":
		if n := m.bytes(); n > 0 && n <= maxBitsOfSingle {
			return "real"
		}
	case "integer":
		return cmp.Or(map[int]string{1: "smallint", 2: "smallint", 5: "bigint", 6: "bigint", 7: "bigint", 8: "bigint"}[m.bytes()], own)
	}
	return own
}

// maxBitsOfSingle is the highest limit of a float that is no double.
const maxBitsOfSingle = 24

var mysqlIntegers = map[int]string{1: "tinyint", 2: "smallint", 3: "mediumint", 5: "bigint", 6: "bigint", 7: "bigint", 8: "bigint"}

func mysqlType(name string, m measures, c call) string {
	name, isUnsigned := strings.CutPrefix(name, "unsigned_")
	switch name {
	case "string":
		name = measured("varchar", cmp.Or(m.limit, "255"))
	case "boolean":
		name = "tinyint(1)"
	case "integer":
		name = cmp.Or(mysqlIntegers[m.bytes()], "int")
	case "float":
		if m.bytes() > maxBitsOfSingle {
			name = "double"
		}
	case "decimal", "numeric":
		name = measured("decimal", cmp.Or(m.precision, "10"), cmp.Or(m.scale, "0"))
	case "datetime", "timestamp", "time":
		name = measured(name, strings.TrimPrefix(m.precision, "0"))
	case "text":
		name = cmp.Or(c.option("size"), schema.MySQLSizePrefix(m.bytes())) + "text"
	case "binary", "blob":
		if n := m.bytes(); name == "binary" && n > 0 && n <= maxVarbinary {
			return measured("varbinary", m.limit)
		}
		name = cmp.Or(c.option("size"), schema.MySQLSizePrefix(m.bytes())) + "blob"
	}
	if isUnsigned || c.option("unsigned") == "true" {
		name += " unsigned"
	}
	return name
}

// maxVarbinary is the highest limit for which Rails makes a varbinary, and no blob.
const maxVarbinary = 0xfff

func sqliteType(name string, m measures) string {
	switch name {
	case "string":
		return measured("varchar", m.limit)
	case "binary":
		return "blob"
	case "decimal", "numeric":
		return measured("decimal", m.precision, cmp.Or(m.scale, "0"))
	case "datetime", "timestamp":
		return measured("datetime", m.precision)
	}
	return name
}
