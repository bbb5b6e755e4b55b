package prisma

// This file spells the type that Prisma gives a field in each database.

import (
	"cmp"
	"strings"

	"github.com/countersign/countersign/internal/source/schema"
)

// A provider is a database as Prisma uses it.
type provider struct {
	dialect schema.Dialect
	// scalars has the type of a field without a native one.
	scalars map[string]string
	// natives has, by their names in lower case, the native types that the database's catalog spells otherwise.
	natives map[string]string
}

var (
	postgres = provider{
		dialect: schema.PostgreSQL,
		scalars: map[string]string{
			"String": "text", "Boolean": "boolean", "Int": "integer", "BigInt": "bigint", "Float": "double precision",
			"Decimal": "numeric(65,30)", "DateTime": "timestamp(3)", "Json": "jsonb", "Bytes": "bytea",
		},
		natives: map[string]string{"doubleprecision": "double precision", "decimal": "numeric"},
	}
	// portable is for the databases that no dialect stands for: SQL Server and MongoDB.
	portable = provider{
		scalars: map[string]string{
			"String": "string", "Boolean": "boolean", "Int": "integer", "BigInt": "bigint", "Float": "double",
			"Decimal": "decimal", "DateTime": "timestamp", "Json": "json", "Bytes": "bytes",
		},
		natives: map[string]string{"objectid": "string", "uniqueidentifier": "uuid", "bit": "boolean"},
	}
)

var providers = map[string]provider{
	"postgresql": postgres,
	"postgres":   postgres,
	"cockroachdb": {
		dialect: schema.PostgreSQL,
		scalars: postgres.scalars,
		natives: map[string]string{
			"string": "varchar", "bool": "boolean", "bytes": "bytea", "decimal": "numeric", "int2": "smallint", "int4": "integer",
			"int8": "bigint", "float4": "real", "float8": "double precision",
		},
	},
	"mysql": {
		dialect: schema.MySQL,
		scalars: map[string]string{
			"String": "varchar(191)", "Boolean": "tinyint(1)", "Int": "int", "BigInt": "bigint", "Float": "double",
			"Decimal": "decimal(65,30)", "DateTime": "datetime(3)", "Json": "json", "Bytes": "longblob",
		},
		natives: map[string]string{
			"unsignedtinyint": "tinyint unsigned", "unsignedsmallint": "smallint unsigned", "unsignedmediumint": "mediumint unsigned",
			"unsignedint": "int unsigned", "unsignedbigint": "bigint unsigned",
		},
	},
	"sqlite": {
		dialect: schema.SQLite,
		scalars: map[string]string{
			"String": "text", "Boolean": "boolean", "Int": "integer", "BigInt": "bigint", "Float": "real",
			"Decimal": "decimal", "DateTime": "datetime", "Json": "jsonb", "Bytes": "blob",
		},
	},
}

// typeOf returns the type of a field, or of the items of a list. It is empty if the field's type is not known.
func (p provider) typeOf(f field) string {
	if strings.HasPrefix(f.typeName, `"`) {
		return unquote(f.typeName)
	}
	for _, a := range f.attributes {
		if native, isNative := strings.CutPrefix(strings.ToLower(a.name), nativePrefix); isNative {
			return p.nativeType(f, cmp.Or(p.natives[native], native), strings.ToLower(strings.Join(a.arguments[""], ",")))
		}
	}
	return p.scalars[f.typeName]
}

func (p provider) nativeType(f field, name, measures string) string {
	isTime := name == "datetime" || name == "timestamp" || name == "time"
	switch {
	case name == "tinyint" && f.typeName == "Boolean":
		return "tinyint(1)"
	case measures == "", p.dialect == schema.MySQL && isTime && measures == "0":
		return name
	}
	return name + "(" + measures + ")"
}

func (p provider) enumType(name string, values []string) string {
	switch p.dialect {
	case schema.PostgreSQL:
		return name
	case schema.MySQL:
		quoted := make([]string, len(values))
		for i, value := range values {
			quoted[i] = "'" + strings.ReplaceAll(value, "'", "''") + "'"
		}
		return "enum(" + strings.Join(quoted, ",") + ")"
	}
	return p.scalars["String"]
}
