package python

// This file describes the rows of a Pydantic class.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
)

// isPydanticModel also takes a dataclass, a TypedDict, and a class with annotations whose base is out of sight.
func (r *reader) isPydanticModel(c *class) bool {
	if r.descendsFrom(c, "BaseModel", "GenericModel", "SQLModel", "TypedDict") || isDecorated(c.at.statement(), "dataclass") {
		return true
	}
	return r.isOpen(c) && len(r.annotatedFields(c)) > 0
}

// annotatedFields returns the statements that declare the fields of a class, those of its bases first.
func (r *reader) annotatedFields(c *class) []place {
	return slices.DeleteFunc(r.basesFirst(r.classes(c)), func(at place) bool {
		s := at.statement()
		isField := s.Kind == syntax.Assignment || isDecorated(s, "computed_field")
		return !isField || s.Annotation == nil || strings.HasPrefix(s.Name, "_") || s.Name == "model_config" || isClassVariable(at)
	})
}

func (r *reader) pydanticTable(c *class) *schema.Table {
	t, given, serialized := r.newTable(c), r.typeArguments(c), r.serializedTypes(c)
	for _, at := range r.annotatedFields(c) {
		h := r.hintOf(at, r.eval(at, at.statement().Annotation)).filledIn(at.scope, given)
		options := r.fieldOptions(at, h)
		if options.get("exclude").isTrue() {
			continue
		}
		column := &schema.Column{Name: r.aliasOf(c, at.statement().Name, options), Pos: at.pos()}
		column.Comment = options.get("description").asText()
		if column.Name == "" {
			t.IsOpen = true
			continue
		}
		r.describe(column, at, h, options)
		if written, hasMethod := serialized[at.statement().Name]; hasMethod {
			r.retype(column, at, written)
		} else {
			r.retype(column, at, r.serializedType(h))
		}
		if options.get("default").kind == noneKind {
			column.Nulls = contract.Allowed
		}
		r.putColumn(t, column)
		r.doubtCondition(c, at)
	}
	return t
}

// fieldOptions gathers the options of a field: from its constrained type, from Annotated, and from what is assigned to it.
func (r *reader) fieldOptions(at place, h hint) arguments {
	options := optionsOf(h)
	switch assigned := at.statement().Value; {
	case assigned == nil:
		options = options.then(r.decoratorArguments(at, "computed_field"))
	case assigned.Kind == syntax.Name:
		options.named["default"] = r.later(at, assigned)
	case assigned.Kind == syntax.Call:
		if v := r.assigned(at); v.isNamed("Field", "field") {
			options = options.then(namedOptions(v))
		}
	}
	return options
}

func optionsOf(h hint) arguments {
	options := arguments{named: map[string]lazy{}}
	for _, v := range slices.Concat(h.types, h.extras) {
		if v.kind == instanceKind {
			maps.Copy(options.named, namedOptions(v).named)
		}
	}
	return options
}

// placedOptions has the names of the arguments that some calls take by their place.
var placedOptions = map[string][]string{"Field": {"default"}, "MaxLen": {"max_length"}, "Len": {"min_length", "max_length"}}

func namedOptions(call value) arguments {
	options := arguments{}.then(call.args)
	for i, name := range placedOptions[call.name()] {
		if i < len(options.positional) {
			options.named[name] = options.positional[i]
		}
	}
	options.positional = nil
	return options
}

// aliasOf returns the name under which a field is written, or nothing if that cannot be told.
func (r *reader) aliasOf(c *class, name string, options arguments) string {
	if alias := options.get("serialization_alias").or(options.get("alias")); alias.isSet() {
		return alias.asText()
	}
	generator := r.configOption(c, "alias_generator")
	if generator.isNamed("AliasGenerator") {
		generator = generator.args.get("serialization_alias").or(generator.args.at(0, "alias"))
	}
	if !generator.isSet() {
		return name
	}
	return r.call(generator, arguments{positional: []lazy{textValue(name).given}}, c.at.pos()).asText()
}

// configOption returns an option of a class, which may stand among its bases, in model_config or in Config.
func (r *reader) configOption(c *class, name string) value {
	for _, ancestor := range r.classes(c) {
		option := r.keyword(ancestor, name)
		if config := r.own(ancestor, "model_config"); config.kind == dictKind {
			option = option.or(config.entry(name))
		}
		if config := r.own(ancestor, "Config").class; config != nil {
			option = option.or(r.find(config, name))
		}
		if option.isSet() {
			return option
		}
	}
	return absent
}

// describe gives a column the portable type of a hint, with its nulls and its values.
func (r *reader) describe(column *schema.Column, at place, h hint, options arguments) {
	column.Nulls = contract.Forbidden
	if h.isOptional || slices.ContainsFunc(h.types, func(t value) bool { return t.isNamed("Any", "object", "JsonValue") }) {
		column.Nulls = contract.Allowed
	} else if slices.ContainsFunc(h.types, func(t value) bool { return t.kind == unknownKind }) {
		column.Nulls = contract.Unsaid
	}
	element, isList := r.elementOf(at, h.only())
	if isList {
		h, options = element, optionsOf(element)
	}
	var lists []lazy
	for i, t := range h.types {
		values := r.valuesOfType(t)
		if values.isSet() {
			lists = append(lists, values.given)
		}
		if t.class != nil && values.isSet() {
			column.ValuesPos = t.class.at.pos()
		}
		if name := r.portableType(t, values, options); i == 0 {
			column.Type = name
		} else {
			column.Type = eitherType(column.Type, name)
		}
	}
	if len(lists) > 0 && len(lists) == len(h.types) {
		r.setValues(column, r.concatenate(lists))
	}
	if isList {
		column.Type = arrayOf(column.Type)
	}
}

var listNames = strings.Fields("list List set Set frozenset FrozenSet Sequence tuple Tuple conlist conset")

// elementOf returns the hint of a list's items, and false for any other type.
func (r *reader) elementOf(at place, t value) (_ hint, isList bool) {
	items := slices.Concat(t.items, t.args.positional)
	// A tuple is a list only where an ellipsis follows its one type.
	if !t.isNamed(listNames...) || len(items) == 0 || len(items) > 1 && items[1]().kind != unknownKind {
		return hint{}, false
	}
	return r.hintOf(at, items[0]()), true
}

// valuesOfType returns the list of the values of a Literal or an enum, and absent for other types.
func (r *reader) valuesOfType(t value) value {
	switch {
	case t.kind == genericKind && t.isNamed("Literal"):
		return listValue(t.items...)
	case t.kind == classKind && r.isEnum(t.class):
		return r.members(t.class)
	}
	return absent
}

func (r *reader) portableType(t, values value, options arguments) string {
	if values.isSet() {
		return typeOfValues(values)
	}
	var name string
	for _, base := range r.lineage(t.callee()) {
		name = cmp.Or(name, portableTypes[base.name()])
	}
	switch c := t.callee().class; {
	case name == "" && c != nil && r.isPydanticModel(c), t.isNamed(listNames...):
		return "json"
	case name == "text" && options.get("max_length").isSet():
		return measured("varchar", options.get("max_length"))
	case name == "numeric" && options.get("decimal_places").isSet():
		return measured(name, options.get("max_digits"), options.get("decimal_places"))
	}
	return name
}

func typeOfValues(values value) (name string) {
	for _, item := range values.items {
		v := item()
		own := map[kind]string{textKind: "text", boolKind: "boolean", numberKind: "bigint"}[v.kind]
		if v.kind == numberKind && strings.Contains(v.text, ".") {
			own = "double precision"
		}
		if v.kind != noneKind {
			name = eitherType(cmp.Or(name, own), own)
		}
	}
	return name
}

// eitherType returns a type that holds the values of two.
func eitherType(a, b string) string {
	both := func(family ...string) bool {
		isOfFamily := func(name string) bool {
			return slices.ContainsFunc(family, func(start string) bool { return strings.HasPrefix(name, start) })
		}
		return isOfFamily(a) && isOfFamily(b)
	}
	switch {
	case a == b:
		return a
	case a == "" || b == "":
		return ""
	case both("text", "varchar", "uuid"):
		return "text"
	case both("bigint", "numeric"):
		return "numeric"
	case both("bigint", "numeric", "double"):
		return "double precision"
	}
	return "json"
}

// portableTypes has the type for each name of Python, Pydantic, pandas, NumPy and pandera.
var portableTypes = byWord(map[string]string{
	"text": `str constr StrictStr EmailStr NameEmail SecretStr AnyUrl AnyHttpUrl HttpUrl Path IPvAnyAddress IPv4Address IPv6Address
		String StringDtype string Utf8 Category category CategoricalDtype Categorical`,
	"bigint": `int conint StrictInt PositiveInt NegativeInt NonNegativeInt NonPositiveInt
		Int Int64 INT64 int64 Int64Dtype UInt32 uint32`,
	"integer":  "Int32 INT32 int32 Int32Dtype UInt16 uint16",
	"smallint": "Int16 INT16 int16 Int16Dtype Int8 INT8 int8 Int8Dtype UInt8 uint8",
	"double precision": `float confloat StrictFloat PositiveFloat NegativeFloat NonNegativeFloat NonPositiveFloat
		FiniteFloat Float Float64 float64 Float64Dtype`,
	"real":        "Float32 float32 Float32Dtype",
	"numeric":     "Decimal condecimal",
	"boolean":     "bool StrictBool Bool Boolean boolean BooleanDtype bool_",
	"date":        "date condate PastDate FutureDate Date",
	"time":        "time",
	"timestamp":   "datetime NaiveDatetime PastDatetime FutureDatetime DateTime Datetime Timestamp datetime64",
	"timestamptz": "AwareDatetime DatetimeTZDtype",
	"interval":    "timedelta Timedelta timedelta64",
	"uuid":        "UUID UUID1 UUID3 UUID4 UUID5 UUID6 UUID7 UUID8",
	"bytea":       "bytes conbytes StrictBytes",
	"json":        "dict Dict Mapping Any Json JsonValue",
})

// byWord turns a map to lists of words around.
func byWord(lists map[string]string) map[string]string {
	keys := map[string]string{}
	for key, words := range lists {
		for word := range strings.FieldsSeq(words) {
			keys[word] = key
		}
	}
	return keys
}
