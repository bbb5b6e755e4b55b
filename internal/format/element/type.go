package element

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/sqltype"
)

// fieldType reads a field's type from its most exact statement, and keeps the
// others as alternates. It returns whether the type is a union with null.
func (r *Reader) fieldType(f *contract.Field, s *Section, requiredChildren *document.Node) (nullable contract.Flag) {
	state := func(key string, t contract.Type) {
		if f.Type.Kind == contract.Untyped {
			f.Type = t
		} else if t.Kind != contract.Untyped && !implies(f.Type, t) {
			f.Alternates = append(f.Alternates, contract.Alternate{Key: key, Type: t})
		}
	}
	if e := s.Take(keyPhysicalType, IsScalar); e.Value != nil {
		state(e.Key, sqltype.Parse(e.Value.Text(), r.Warehouse, e.Pos))
	}
	if e := r.Expect(s, keyType, isUnion, "the name of a type"); e.Value != nil {
		var t contract.Type
		t, nullable = r.union(e)
		state("type", t)
	}
	if e := r.Expect(s, keyLogicalType, IsScalar, "the name of a type"); e.Value != nil {
		// ODCS gives the width of a number as its format.
		if width := widths[strings.ToLower(e.Value.Text())]; width != nil && s.Peek(keyFormat, width) != nil {
			e = s.Pick(keyFormat, width)
		}
		state("logicalType", sqltype.Parse(e.Value.Text(), sqltype.Generic, e.Pos))
	}
	for _, e := range s.Pick(keyConfig, IsMap).Value.Entries() {
		warehouse, isType := strings.CutSuffix(e.Folded, "type")
		if isType && IsScalar(e.Value) && !strings.HasSuffix(warehouse, "logical") {
			f.Alternates = append(f.Alternates, contract.Alternate{Key: e.Key, Type: sqltype.Parse(e.Value.Text(), sqltype.Warehouse(warehouse), e.Pos)})
		} else {
			s.Absorb(contract.Metadata, e)
		}
	}
	r.nested(f, s, requiredChildren)
	r.digits(f, s)
	r.lengths(f, s)
	if mode := s.Pick(keyBQMode, oneOf("repeated")); mode.Value != nil {
		item := &contract.Field{Element: contract.Element{Pos: f.Pos}, Type: f.Type}
		f.Type = contract.Type{Kind: contract.Array, Text: "array", Pos: mode.Pos, Elem: item}
	}
	return nullable
}

var widths = map[string]Shape{
	"integer": oneOf("i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64"),
	"number":  oneOf("f32", "f64"),
}

func isUnion(n *document.Node) bool {
	return !slices.ContainsFunc(n.Items(), IsCollection)
}

// union reads a type, or a list of types of which one may be null.
func (r *Reader) union(e document.Entry) (contract.Type, contract.Flag) {
	nullable := contract.Flag{Pos: e.Pos}
	var types []contract.Type
	for _, item := range e.Value.Items() {
		if IsList(e.Value) && (item.IsEmpty() || strings.EqualFold(item.Text(), "null")) {
			nullable.On = true
		} else {
			types = append(types, sqltype.Parse(item.Text(), r.Types, e.Pos))
		}
	}
	if len(types) == 1 {
		return types[0], nullable
	}
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Text
	}
	slices.Sort(names)
	return contract.Type{Kind: contract.Other, Text: strings.Join(names, " or "), Pos: e.Pos}, nullable
}

// implies reports whether a coarse type, such as ODCS's logical ones, says
// nothing that the exact type does not.
func implies(exact, coarse contract.Type) bool {
	is := func(kinds ...contract.Kind) bool { return slices.Contains(kinds, exact.Kind) }
	switch coarse.Text {
	case "string":
		return is(contract.String, contract.UUID)
	case "integer":
		return is(contract.Integer) || is(contract.Decimal) && exact.Scale == 0
	case "number":
		return is(contract.Float, contract.Decimal, contract.Number)
	case "date": // the only type for times before ODCS 3.1
		return is(contract.Date, contract.Time, contract.Timestamp)
	case "timestamp", "time", "boolean", "object", "array", "map":
		return is(coarse.Kind) && coarse.Record == nil && coarse.Elem == nil
	}
	return false
}

// nested reads the fields, items, keys and values within a field. They overrule
// those of a type such as struct<id:int>, which stays as an alternate.
func (r *Reader) nested(f *contract.Field, s *Section, requiredChildren *document.Node) {
	written, t := f.Type, &f.Type
	s.Absorb(contract.Opaque, s.Take(keyMap, IsMap).Value.Entries()...)
	settle := func(kind contract.Kind) {
		if t.Kind == contract.Untyped {
			t.Kind, t.Text, t.Pos = kind, string(kind), f.Pos
		}
	}
	if fields := r.fieldList(s); fields.Value != nil || requiredChildren != nil && t.Record == nil {
		t.Record = r.record(fields, requiredChildren)
		settle(contract.Object)
	} else if requiredChildren != nil {
		s.Absorb(contract.Opaque, document.Entry{Key: "required", Pos: requiredChildren.Pos, Value: requiredChildren})
	}
	if t.Kind == contract.Array || s.Peek(keyItems[:1], Anything) != nil {
		if items := r.unnamedField(s.Take(keyItems, Anything)); items != nil {
			t.Elem = items
			settle(contract.Array)
		}
	}
	shape := Shape(IsMap)
	if t.Kind == contract.Map {
		shape = Anything
	}
	if key := r.unnamedField(s.Pick(keyMapKey, shape)); key != nil {
		t.Key = key
	}
	if value := r.unnamedField(s.Pick(keyMapValue, shape)); value != nil {
		t.Elem = value
		settle(contract.Map)
	}
	t.Extra = r.extra(s)
	if written.Record != nil && written.Record != t.Record || written.Elem != nil && written.Elem != t.Elem {
		f.Alternates = append(f.Alternates, contract.Alternate{Key: "physicalType", Type: written})
	}
}

// count takes a key that holds a whole number.
func (r *Reader) count(s *Section, k Key) (n int, e document.Entry) {
	e = r.Expect(s, k, func(value *document.Node) bool {
		parsed, err := strconv.ParseUint(strings.TrimSuffix(value.Text(), ".0"), 10, 31)
		n = int(parsed)
		return err == nil
	}, "a whole number")
	if e.Value == nil {
		return 0, e
	}
	return n, e
}

// digits applies the keys precision and scale to a decimal.
func (r *Reader) digits(f *contract.Field, s *Section) {
	t := &f.Type
	name, _, measured := strings.Cut(t.Text, "(")
	if t.Kind != contract.Decimal && t.Kind != contract.Number || measured {
		// Said twice, or said of another type: an edit cannot be judged.
		s.Pick(keyPrecision, oneOf(strconv.Itoa(t.Precision)))
		s.Pick(keyScale, oneOf(strconv.Itoa(t.Scale)))
		s.Take(keyPrecision, nothing)
		s.Take(keyScale, nothing)
		return
	}
	precision, p := r.count(s, keyPrecision)
	scale, sc := r.count(s, keyScale)
	if p.Value == nil && sc.Value == nil {
		return
	}
	const usualPrecision = 38
	if p.Value != nil {
		t.Precision = precision
	} else if t.Precision == 0 {
		t.Precision = usualPrecision
	}
	t.Kind, t.Scale, t.MeasurePos = contract.Decimal, scale, p.Pos.Or(sc.Pos)
	t.Text = fmt.Sprintf("%s(%d,%d)", name, t.Precision, t.Scale)
}

// lengths applies the keys that bound a length, which belongs to the type.
func (r *Reader) lengths(f *contract.Field, s *Section) {
	t := &f.Type
	if exact := s.Take(keyExactLength, IsScalar); exact.Value != nil {
		s.Absorb(contract.Opaque, document.NewEntry("minLength", exact.Value.Text(), exact.Pos), document.NewEntry("maxLength", exact.Value.Text(), exact.Pos))
	}
	shortest, low := r.count(s, keyMinLength)
	longest, high := r.count(s, keyMaxLength)
	name, _, measured := strings.Cut(t.Text, "(")
	if measured && high.Value != nil && t.Length > 0 && t.Length != longest {
		// Of two lengths the shorter binds, and the longer is only a remark.
		f.Traits = append(f.Traits, contract.Trait{Name: "looser length", Value: strconv.Itoa(max(t.Length, longest)), Pos: high.Pos})
		longest = min(longest, t.Length)
	}
	if shortest == 0 && high.Value == nil {
		return
	}
	if t.MinLength, t.MeasurePos = shortest, high.Pos.Or(low.Pos); high.Value != nil {
		t.Length = longest
	}
	if t.Kind != contract.String && t.Kind != contract.Bytes {
		name = t.Text
	}
	switch {
	case shortest == 0:
		t.Text = fmt.Sprintf("%s(%d)", name, t.Length)
	case t.Length == 0:
		t.Text = fmt.Sprintf("%s(%d..)", name, shortest)
	default:
		t.Text = fmt.Sprintf("%s(%d..%d)", name, shortest, t.Length)
	}
}
