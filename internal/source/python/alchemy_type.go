package python

// This file spells SQLAlchemy's types.

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// dialectNames are SQLAlchemy's for each database.
var dialectNames = map[schema.Dialect]string{schema.PostgreSQL: "postgresql", schema.MySQL: "mysql", schema.SQLite: "sqlite"}

// alchemyDialect returns the database whose own types the columns have, if any.
func (r *reader) alchemyDialect() schema.Dialect {
	for _, dialect := range []schema.Dialect{schema.PostgreSQL, schema.MySQL, schema.SQLite} {
		if r.alchemy.dialects[dialect] {
			return dialect
		}
	}
	return schema.Portable
}

// setType gives a column the type, and any values, of a type's class or instance.
func (r *reader) setType(column *schema.Column, t value) {
	if !r.enter() {
		return
	}
	defer r.leave()
	switch {
	case t.kind == instanceKind && t.of.kind == methodKind:
		r.setType(column, r.resultOfTypeMethod(t))
	case t.isNamed("as_mutable"):
		r.setType(column, t.args.at(0, "sqltype"))
	case t.callee().class != nil:
		r.setCustomType(column, t)
	case t.isNamed("ARRAY"):
		r.alchemy.dialects[schema.PostgreSQL] = true
		r.setType(column, t.args.at(0, "item_type"))
		column.Type = arrayOf(column.Type)
	case t.isNamed("Enum", "ENUM"):
		r.setEnumType(column, t)
	default:
		for dialect, name := range dialectNames {
			if strings.Contains(t.callee().text, ".dialects."+name) {
				r.alchemy.dialects[dialect] = true
			}
		}
		column.Type = r.spell(t.name(), t.args)
	}
}

func (r *reader) resultOfTypeMethod(call value) value {
	if call.of.text != "with_variant" {
		return value{}
	}
	for _, argument := range call.args.positional {
		if argument().asText() == dialectNames[r.dialect] {
			return call.args.at(0, "type_")
		}
	}
	return *call.of.of
}

// setCustomType reads a class of the repository, which extends a type or decorates one.
func (r *reader) setCustomType(column *schema.Column, t value) {
	c := t.callee().class
	base, args := r.construct(t, isOfSQLAlchemy)
	if specification := r.find(c, "get_col_spec"); specification.isSet() {
		column.Type = strings.ToLower(r.call(specification, arguments{}, t.pos).asText())
		return
	}
	if base.isNamed("TypeDecorator") {
		if base = r.implementationOf(c); base.kind == instanceKind {
			r.setType(column, base)
			return
		}
	}
	r.setType(column, r.call(base, args, t.pos))
}

// implementationOf returns the type that a TypeDecorator stores its values in.
func (r *reader) implementationOf(c *class) value {
	chooser := r.find(c, "load_dialect_impl")
	if chooser.kind != functionKind {
		return r.find(c, "impl")
	}
	self, dialect := c.value(), symbolValue("sqlalchemy.dialect")
	for _, at := range r.scopeOfCall(chooser.function, arguments{positional: []lazy{self.given, dialect.given}}).returns() {
		condition := at.statement().Condition
		isNamed, isNegated := strings.Contains(condition, dialectNames[r.dialect]), strings.Contains(condition, "!=")
		switch {
		case condition != "" && condition != "else" && !strings.Contains(condition, ". name "):
			return value{}
		case condition == "" || condition == "else" || isNamed != isNegated:
			chosen := r.eval(at, at.statement().Value)
			if chosen.isNamed("type_descriptor") {
				return chosen.args.at(0, "")
			}
			return chosen
		}
	}
	return value{}
}

// setEnumType reads an Enum. Of a Python enum it stores the names of the members, unless values_callable says otherwise.
func (r *reader) setEnumType(column *schema.Column, t value) {
	name, values := t.args.get("name").asText(), listValue(t.args.positional...)
	if source := t.args.at(0, ""); source.kind == classKind {
		name, column.ValuesPos = cmp.Or(name, strings.ToLower(source.class.name)), source.class.at.pos()
		values = namesOf(r.iterate(source))
		if callable := t.args.get("values_callable"); callable.isSet() {
			values = r.call(callable, arguments{positional: []lazy{source.given}}, t.pos)
		}
	}
	if r.setValues(column, values); t.args.isOpen {
		column.Values, column.HasUnknownValues = nil, true
	}
	column.ValuesPos = column.ValuesPos.Or(t.pos)
	switch isNative := !t.args.get("native_enum").isFalse() && r.dialect != schema.SQLite; {
	case isNative && r.dialect == schema.PostgreSQL:
		column.Type = cmp.Or(name, strings.ToLower(t.args.at(0, "").name()))
	case column.HasUnknownValues:
		if t.args.get("length").isSet() && !isNative {
			column.Type = measured("varchar", t.args.get("length"))
		}
	case isNative:
		column.Type = "enum('" + strings.Join(column.Values, "','") + "')"
	default:
		longest := 0
		for _, v := range column.Values {
			longest = max(longest, utf8.RuneCountInString(v))
		}
		column.Type = measured("varchar", t.args.get("length").or(numberValue(longest)))
	}
}

func namesOf(members value) value {
	if members.kind != listKind {
		return members
	}
	// A member with the value of an earlier one is only another name for that.
	names, seen := listValue(), map[string]bool{}
	for _, member := range members.items {
		if member := member(); !member.isScalar() || !seen[member.text] {
			seen[member.text] = true
			names.items = append(names.items, textValue(member.member).given)
		}
	}
	return names
}

// spell returns nothing for a type that is not known.
func (r *reader) spell(name string, args arguments) string {
	name = strings.ToLower(name)
	spelled := alchemyTypes[name].in(r.dialect)
	switch name {
	case "string", "unicode", "varchar", "nvarchar", "varbinary", "vector", "autostring":
		return measured(spelled, args.at(0, "length").or(args.get("dim")))
	case "char", "nchar", "binary", "bit":
		return measured(spelled, args.at(0, "length").or(numberValue(1)))
	case "numeric", "decimal":
		return measured(spelled, args.at(0, "precision"), args.at(1, "scale").or(numberValue(0)))
	case "float":
		const widestReal = 24
		if bits := args.at(0, "precision"); bits.kind == numberKind && r.dialect != schema.SQLite {
			if cmp.Or(len(bits.text)-2, strings.Compare(bits.text, numberValue(widestReal).text)) <= 0 {
				return spelling{postgres: "real", mysql: "float"}.in(r.dialect)
			}
			return alchemyTypes["double"].in(r.dialect)
		}
	case "datetime", "timestamp", "time":
		if zone := args.at(0, "timezone"); r.dialect == schema.PostgreSQL && zone.isSet() {
			return map[contract.Permission]string{contract.Allowed: spelled + "tz", contract.Forbidden: spelled}[nullsIf(zone)]
		}
	}
	if args.get("unsigned").isTrue() && r.dialect == schema.MySQL && spelled != "" {
		return spelled + " unsigned"
	}
	return spelled
}

// typeOfHint returns the type that an annotation stands for.
func (r *reader) typeOfHint(column alchemyColumn) value {
	t := column.hint.only()
	if mapped := r.mappedByBase(column); mapped.isSet() {
		return mapped
	}
	of := func(name string, args ...lazy) value {
		return r.call(symbolValue("sqlalchemy."+name), arguments{positional: args}, column.pos)
	}
	isSQLModel := column.annotation.kind == unknownKind
	switch name := r.portableType(t, absent, arguments{}); {
	case t.kind == genericKind && t.isNamed("Literal") && !isSQLModel:
		options := arguments{positional: t.items, named: map[string]lazy{"native_enum": boolValue(false).given}}
		return r.call(symbolValue("sqlalchemy.Enum"), options, column.pos)
	case t.kind == classKind && r.isEnum(t.class):
		return of("Enum", t.given)
	case name == "text" && isSQLModel && r.dialect == schema.MySQL:
		return of("String", column.args.get("max_length").or(numberValue(255)).given)
	case name == "text" && isSQLModel:
		return of("String", column.args.get("max_length").given)
	case name == "numeric" && isSQLModel:
		return of("Numeric", column.args.get("max_digits").given, column.args.get("decimal_places").given)
	case typesOfHints[name] != "":
		return of(typesOfHints[name])
	}
	return value{}
}

// mappedByBase returns what the type_annotation_map of a column's base says of its annotation, or absent.
func (r *reader) mappedByBase(column alchemyColumn) value {
	types := r.find(column.class, "type_annotation_map")
	if registry := r.find(column.class, "registry"); registry.kind == instanceKind {
		types = types.or(registry.args.get("type_annotation_map"))
	}
	found := absent
	for i, key := range types.keys {
		h := r.hintOf(column.at, key())
		switch {
		case !isSameType(h.only(), column.hint.only()):
		case len(h.extras) == 0:
			found = found.or(types.items[i]())
		case slices.EqualFunc(h.extras, column.hint.extras, isSameType):
			return types.items[i]()
		}
	}
	if types.kind == unknownKind {
		return types
	}
	return found
}

func isSameType(a, b value) bool {
	if a.kind != b.kind || a.kind == unknownKind || a.callee().class != b.callee().class || len(a.items) != len(b.items) {
		return false
	}
	isSameItem := func(a, b lazy) bool {
		return strings.EqualFold(a().name(), b().name()) && a().callee().class == b().callee().class
	}
	return strings.EqualFold(a.name(), b.name()) && (a.name() != "" || a.text == b.text) && slices.EqualFunc(a.items, b.items, isSameItem)
}

// typesOfHints has SQLAlchemy's type for the portable type of an annotation.
var typesOfHints = map[string]string{
	"text": "String", "bigint": "Integer", "double precision": "Float", "numeric": "Numeric", "boolean": "Boolean", "date": "Date",
	"time": "Time", "timestamp": "DateTime", "timestamptz": "DateTime", "interval": "Interval", "uuid": "Uuid", "bytea": "LargeBinary",
}

// alchemyTypes has the types by their names in lower case, since a generic one and that of SQL mostly differ in nothing else.
var alchemyTypes = map[string]spelling{
	"integer": integer, "int": integer,
	"biginteger": everywhere("bigint"), "bigint": everywhere("bigint"),
	"smallinteger": everywhere("smallint"), "smallint": everywhere("smallint"),
	"numeric": decimal, "decimal": decimal,
	"float":  {"double precision", "float", "float"},
	"double": {"double precision", "double", "double"}, "double_precision": {"double precision", "double", "double precision"},
	"real":    {"real", "double", "real"},
	"boolean": {"boolean", "tinyint(1)", "boolean"},
	"string":  everywhere("varchar"), "unicode": everywhere("varchar"), "autostring": everywhere("varchar"),
	"varchar": everywhere("varchar"), "nvarchar": everywhere("varchar"),
	"char": everywhere("char"), "nchar": everywhere("char"),
	"text": everywhere("text"), "unicodetext": everywhere("text"),
	"largebinary": {"bytea", "blob", "blob"}, "pickletype": {"bytea", "blob", "blob"}, "blob": {"bytea", "blob", "blob"},
	"date": everywhere("date"), "time": everywhere("time"),
	"datetime": {"timestamp", "datetime", "datetime"}, "timestamp": everywhere("timestamp"),
	"interval": {"interval", "datetime", "datetime"},
	"uuid":     {"uuid", "char(32)", "char(32)"}, "guid": {"uuid", "char(32)", "char(32)"},
	"json": everywhere("json"), "jsonb": everywhere("jsonb"), "bit": everywhere("bit"),

	"bytea": {postgres: "bytea"}, "citext": {postgres: "citext"}, "hstore": {postgres: "hstore"}, "money": {postgres: "money"},
	"inet": {postgres: "inet"}, "cidr": {postgres: "cidr"}, "macaddr": {postgres: "macaddr"}, "oid": {postgres: "oid"},
	"tsvector": {postgres: "tsvector"}, "vector": {postgres: "vector"}, "daterange": {postgres: "daterange"},
	"int4range": {postgres: "int4range"}, "int8range": {postgres: "int8range"}, "numrange": {postgres: "numrange"},
	"tsrange": {postgres: "tsrange"}, "tstzrange": {postgres: "tstzrange"},

	"tinyint": {mysql: "tinyint"}, "mediumint": {mysql: "mediumint"}, "year": {mysql: "year"},
	"tinytext": {mysql: "tinytext"}, "mediumtext": {mysql: "mediumtext"}, "longtext": {mysql: "longtext"},
	"tinyblob": {mysql: "tinyblob"}, "mediumblob": {mysql: "mediumblob"}, "longblob": {mysql: "longblob"},
	"binary": {mysql: "binary"}, "varbinary": {mysql: "varbinary"},

	// These are of SQLAlchemy-Utils.
	"uuidtype": {"uuid", "binary(16)", "binary(16)"}, "jsontype": {"json", "text", "text"}, "tsvectortype": {postgres: "tsvector"},
	"emailtype": everywhere("varchar(255)"), "urltype": everywhere("text"),
}
