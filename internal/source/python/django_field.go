package python

// This file makes a column of a Django field.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
)

// A field is one of a Django model.
type field struct {
	// name is empty for the result of a call that cannot be followed, which may be a field or not.
	name string
	// kind is the name of the library's class that the field is or extends.
	kind string
	// custom is the field's class, if that is not the library's.
	custom *class
	args   arguments
	// at has no scope for a field that Django adds.
	at place
}

func (f field) isKey() bool {
	return f.kind == "CompositePrimaryKey" || f.args.get("primary_key").isTrue()
}

func (f field) isRelation() bool { return f.kind == "ForeignKey" || f.kind == "OneToOneField" }

func (f field) attributeName() string {
	if f.isRelation() {
		return f.name + "_id"
	}
	return f.name
}

func isFieldName(name string) bool {
	return strings.HasSuffix(name, "Field") || name == "CompositePrimaryKey" ||
		strings.HasSuffix(name, "ForeignKey") && !strings.HasSuffix(name, "GenericForeignKey")
}

// isPlainlyNoColumn saves the fetch of what a statement's names show to be no column.
func isPlainlyNoColumn(s *syntax.Statement) bool {
	if s.Kind != syntax.Assignment || s.Value == nil || strings.HasPrefix(s.Name, "__") {
		return true
	}
	callee := strings.ToLower(s.Value.LastName())
	if s.Value.Kind != syntax.Call {
		return callee == "" || s.Name == strings.ToUpper(s.Name) || s.Value.LastName() != callee
	}
	return s.Name == "objects" || strings.HasSuffix(callee, "manager") || strings.HasSuffix(callee, "queryset") ||
		strings.HasSuffix(callee, "validator") || callee == "relationship"
}

func (r *reader) fieldAt(at place) (_ field, isField bool) {
	s := at.statement()
	if isPlainlyNoColumn(s) {
		return field{}, false
	}
	v := r.bound(at.scope, at.index)
	if v.kind == unknownKind && s.Value.Kind == syntax.Call && s.Name != strings.ToUpper(s.Name) {
		return field{at: at}, true
	}
	f, isField := r.asField(v)
	f.name, f.at = cmp.Or(f.args.get("name").asText(), s.Name), at
	return f, isField
}

// relations has the kinds of relation, which other libraries extend under names such as TreeForeignKey.
var relations = []string{"ForeignKey", "OneToOneField", "ManyToManyField"}

func (r *reader) asField(v value) (_ field, isField bool) {
	if v.kind != instanceKind {
		return field{}, false
	}
	base, args := r.construct(v, func(base value) bool { return isFieldName(base.name()) })
	f := field{kind: base.name(), custom: v.callee().class, args: args}
	for _, relation := range relations {
		if strings.HasSuffix(f.kind, relation) {
			f.kind = relation
		}
	}
	return f, f.kind != "" || f.custom != nil && r.isOpen(f.custom) && strings.HasSuffix(f.custom.name, "Field")
}

// djangoColumn returns a column without a name if that cannot be told.
func (r *reader) djangoColumn(c *class, f field) *schema.Column {
	column := &schema.Column{Name: f.attributeName(), Nulls: nullsIf(f.args.get("null"))}
	if _, isNamed := f.args.named["db_column"]; isNamed {
		column.Name = strings.Trim(f.args.get("db_column").or(textValue(column.Name)).asText(), `"`)
	}
	if f.at.scope != nil {
		column.Pos = f.at.pos()
	}
	column.Comment = cmp.Or(f.args.get("db_comment").asText(), f.args.get("help_text").asText())
	switch {
	case f.isKey():
		column.Nulls = contract.Forbidden
	case f.kind == "NullBooleanField" || f.kind == "GeneratedField":
		column.Nulls = contract.Allowed
	}
	column.Type = r.fieldType(c, f)
	if f.kind == "ArrayField" {
		f, _ = r.asField(f.args.at(0, "base_field"))
	}
	if choices := f.args.get("choices"); choices.isSet() {
		r.setValues(column, r.choiceValues(choices))
		if source := choices.callee(); source.class != nil {
			column.ValuesPos = source.class.at.pos()
		}
		column.ValuesPos = column.ValuesPos.Or(choices.pos)
	}
	return column
}

// choiceValues returns the list of the values that choices offer, in any of their forms.
func (r *reader) choiceValues(choices value) value {
	if !r.enter() {
		return value{}
	}
	defer r.leave()
	switch {
	case choices.kind == functionKind:
		return r.choiceValues(r.call(choices, arguments{}, choices.pos))
	case choices.kind == classKind && r.isEnum(choices.class):
		return r.members(choices.class)
	case choices.kind == classKind:
		return r.choiceValues(r.find(choices.class, "CHOICES").or(r.find(choices.class, "choices")))
	case choices.kind == dictKind:
		return r.choiceValues(r.zip(choices, listValue(choices.items...)))
	case choices.kind == instanceKind && choices.isNamed("Choices") && choices.library() == "model_utils":
		return r.choiceValues(listValue(choices.args.positional...))
	case choices.kind != listKind:
		return value{}
	}
	var lists []lazy
	for _, choice := range choices.items {
		lists = append(lists, r.valuesOfChoice(choice()).given)
	}
	return r.concatenate(lists)
}

// valuesOfChoice reads a value with its label, or a group of such pairs under a heading.
func (r *reader) valuesOfChoice(choice value) value {
	if choice.kind != listKind || len(choice.items) < 2 {
		return listValue(choice.given)
	}
	if label := choice.items[1](); label.kind == listKind || label.kind == dictKind {
		return r.choiceValues(label)
	}
	return listValue(choice.items[0])
}

// fieldType returns nothing for a type that cannot be told.
func (r *reader) fieldType(c *class, f field) string {
	if !r.enter() {
		return ""
	}
	defer r.leave()
	if f.custom != nil {
		if method := r.find(f.custom, "db_type"); method.isSet() {
			return strings.ToLower(r.call(method, arguments{}, f.custom.at.pos()).asText())
		}
		if method := r.find(f.custom, "get_internal_type"); method.isSet() && !f.isRelation() {
			f.kind = r.call(method, arguments{}, f.custom.at.pos()).asText()
		}
	}
	switch f.kind {
	case "ForeignKey", "OneToOneField":
		return r.referenceType(c, f)
	case "ArrayField":
		element, _ := r.asField(f.args.at(0, "base_field"))
		return arrayOf(r.fieldType(c, element))
	case "GeneratedField":
		output, _ := r.asField(f.args.get("output_field"))
		return r.fieldType(c, output)
	case "DecimalField":
		if r.dialect == schema.SQLite {
			return "decimal"
		}
		return measured(decimal.in(r.dialect), f.args.at(2, "max_digits"), f.args.at(3, "decimal_places"))
	}
	if length, isText := textFields[f.kind]; isText {
		return measured("varchar", f.args.get("max_length").or(length))
	}
	return fieldTypes[f.kind].in(r.dialect)
}

func (r *reader) referenceType(c *class, f field) string {
	target := r.relatedModel(c, f.args.at(0, "to"))
	// A string in an abstract base may also name a model that stands beside the base.
	if target == nil && f.at.scope != nil {
		target = r.lookup(f.at.outer.end(), f.args.at(0, "to").asText()).class
	}
	name := f.args.get("to_field").asText()
	if target == nil || name == "" {
		return r.keyType(target)
	}
	for _, ancestor := range r.classes(target) {
		fields := r.fieldsOf(ancestor)
		if i := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); i >= 0 {
			return r.fieldType(ancestor, fields[i])
		}
	}
	return ""
}

// keyType returns the type of a model's primary key. The model may be nil.
func (r *reader) keyType(c *class) string {
	if c == nil {
		return ""
	}
	c = r.unproxied(c)
	if known, isKnown := r.django.keyTypes[c]; isKnown {
		return known
	}
	r.django.keyTypes[c] = ""
	fields := r.fieldsOf(c)
	if i := slices.IndexFunc(fields, field.isKey); i >= 0 {
		r.django.keyTypes[c] = r.fieldType(c, fields[i])
	}
	return r.django.keyTypes[c]
}

// textFields has the fields that are a varchar, with the length that each has by default.
var textFields = map[string]value{
	"CharField": absent, "CommaSeparatedIntegerField": absent, "EmailField": numberValue(254), "URLField": numberValue(200),
	"SlugField": numberValue(50), "FileField": numberValue(100), "ImageField": numberValue(100), "FilePathField": numberValue(100),
}

var (
	integer = spelling{"integer", "int", "integer"}
	decimal = spelling{"numeric", "decimal", "numeric"}
)

var fieldTypes = map[string]spelling{
	"AutoField":                 integer,
	"BigAutoField":              {"bigint", "bigint", "integer"},
	"SmallAutoField":            {"smallint", "smallint", "integer"},
	"IntegerField":              integer,
	"BigIntegerField":           everywhere("bigint"),
	"SmallIntegerField":         everywhere("smallint"),
	"PositiveIntegerField":      {"integer", "int unsigned", "integer unsigned"},
	"PositiveBigIntegerField":   {"bigint", "bigint unsigned", "bigint unsigned"},
	"PositiveSmallIntegerField": {"smallint", "smallint unsigned", "smallint unsigned"},
	"FloatField":                {"double precision", "double", "real"},
	"BooleanField":              {"boolean", "tinyint(1)", "bool"},
	"NullBooleanField":          {"boolean", "tinyint(1)", "bool"},
	"TextField":                 {"text", "longtext", "text"},
	"BinaryField":               {"bytea", "longblob", "blob"},
	"DateField":                 everywhere("date"),
	"DateTimeField":             {"timestamptz", "datetime(6)", "datetime"},
	"TimeField":                 {"time", "time(6)", "time"},
	"DurationField":             {"interval", "bigint", "bigint"},
	"UUIDField":                 {"uuid", "char(32)", "char(32)"},
	"JSONField":                 {"jsonb", "json", "text"},
	"GenericIPAddressField":     {"inet", "char(39)", "char(39)"},
	"IPAddressField":            {"inet", "char(15)", "char(15)"},
	"CICharField":               {postgres: "citext"},
	"CIEmailField":              {postgres: "citext"},
	"CITextField":               {postgres: "citext"},
	"HStoreField":               {postgres: "hstore"},
	"SearchVectorField":         {postgres: "tsvector"},
	"IntegerRangeField":         {postgres: "int4range"},
	"BigIntegerRangeField":      {postgres: "int8range"},
	"DecimalRangeField":         {postgres: "numrange"},
	"DateRangeField":            {postgres: "daterange"},
	"DateTimeRangeField":        {postgres: "tstzrange"},
}
