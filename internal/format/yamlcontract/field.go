package yamlcontract

import (
	"regexp"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/sql/sqltype"
)

// unnamedField reads an array's items, or a map's keys or values.
func (r *Reader) unnamedField(e document.Entry) *contract.Field {
	if e.Value.IsEmpty() {
		return nil
	}
	f := r.unnamed[e.Value]
	if f == nil {
		f = &contract.Field{Element: contract.Element{Pos: e.Pos}}
		r.unnamed[e.Value] = f
		s, _ := r.open(member{name: "items", pos: e.Pos, node: e.Value}, keyFieldName, "type")
		r.field(f, s, false)
	}
	return f
}

// keyCustomLength leaves out the spellings of a length that can mean something else in a custom property.
var keyCustomLength = Spelled("max_length min_length")

// field reads all of a section into f.
func (r *Reader) field(f *contract.Field, s *Section, isJSONSchema bool) {
	r.depth++
	defer func() { r.depth-- }()
	if r.depth > document.MaxDepth {
		r.fail(document.TooDeep(s.Pos))
	}
	if r.err != nil {
		return
	}
	s.AllowAsCustom(keyEnum, keyPrecision, keyScale, keyCustomLength, keyPhysicalName, keyPhysicalType)
	s.Add(contract.Opaque, s.Take(keyTypeOptions, IsMap).Value.Entries()...)
	for _, e := range s.TakeAll(keyConstraints, Anything) {
		s.Add(contract.Opaque, shorthands(e)...)
	}
	r.Vocabulary.markTerms(s, OfField)
	r.identity(s, &f.Element)
	f.NameIsLogical = true
	requiredChildren := s.Pick(keyRequired, isNameList).Value
	inType := r.fieldType(f, s, requiredChildren)
	namesInSystems(&f.Element, s)
	r.presence(f, s, inType, isJSONSchema)
	defaultValue(f, s)
	f.Enum, f.Traits = r.enum(s, f.Traits)
	sqltype.AdoptEnum(f)
	f.Constraints = r.constraints(s)
	r.fieldKeys(s, f)
	r.Promises(&f.Element, contract.Quality, s)
	if !r.Standard {
		r.LoosePromises(&f.Element, s)
	}
	r.checkSpelling(s, fieldLexicon)
	f.Traits = append(f.Traits, s.traits(fieldTerms, contract.Metadata)...)
}

// defaultValue reads a default, which may be empty and still mean something.
func defaultValue(f *contract.Field, s *Section) {
	e := s.Pick(keyDefault, Anything)
	f.HasDefault = e.Value != nil
	if !f.HasDefault {
		return
	}
	t := TraitOf(contract.Meaning, "default", e)
	if IsList(e.Value) {
		t.Value = e.Value.Canonical(document.Ordered)
	}
	if f.Type.Kind.IsNumber() && trailingZeros.MatchString(t.Value) {
		t.Value = strings.TrimSuffix(strings.TrimRight(t.Value, "0"), ".")
	}
	f.Traits = append(f.Traits, t)
}

var trailingZeros = regexp.MustCompile(`^-?\d+\.\d*0$`)

// shorthands turns the ways to list constraints into ordinary keys: a map,
// [required, "length_eq:2", {min: 0}, {type: not_null}], or a range [0, 10].
func shorthands(list document.Entry) []document.Entry {
	items := list.Value.Items()
	if strings.HasSuffix(list.Folded, "range") && len(items) == 2 && isTexts(list.Value) {
		return []document.Entry{
			document.NewEntry("min", items[0].Text(), items[0].Pos),
			document.NewEntry("max", items[1].Text(), items[1].Pos),
		}
	}
	var entries []document.Entry
	for _, item := range items {
		if len(item.Entries()) == 1 && has(item, keyType) {
			item = item.Entries()[0].Value
		}
		switch {
		case IsMap(item) && !has(item, keyType):
			entries = append(entries, item.Entries()...)
		case IsScalar(item):
			key, value, ok := strings.Cut(item.Text(), ":")
			if !ok {
				value = "true"
			}
			entries = append(entries, document.NewEntry(strings.TrimSpace(key), strings.TrimSpace(value), item.Pos))
		default:
			entries = append(entries, document.Entry{Key: "constraint", Folded: "constraint", Pos: item.Pos, Value: item})
		}
	}
	return entries
}
