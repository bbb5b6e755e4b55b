package avro

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/yamlcontract"
)

// parseSchema parses a schema in any of its three forms: a name, a list (which is a union) or an object. Names that have no
// namespace of their own get the enclosing one.
func (f *file) parseSchema(n *document.Node, namespace string) *schema {
	s := &schema{pos: n.Pos}
	typeNode := n.Exact("type").Value
	switch {
	case yamlcontract.IsList(n):
		s.kind = unionKind
		for _, branch := range n.Items() {
			s.branches = append(s.branches, f.parseSchema(branch, namespace))
		}
	case n.Kind() == document.Null: // YAML reads the word null, without quotes, as no value.
		s.kind = nullKind
	case yamlcontract.IsScalar(n):
		f.parseTypeName(s, n.Text(), namespace)
	case typeNode == nil:
		f.reportInvalid(n.Pos, "This schema has no `type`.", "Give it one.")
		s.kind = referenceKind
	case !yamlcontract.IsScalar(typeNode): // The object only wraps another schema, to give it attributes.
		s = f.parseSchema(typeNode, namespace)
		s.attributes = append(s.attributes, entriesExcept(n, "type")...)
	default:
		f.parseObject(s, n, typeNode.Text(), namespace)
	}
	return s
}

// parseTypeName makes s the primitive of that name, or else a reference.
func (f *file) parseTypeName(s *schema, name, namespace string) {
	if kind(name).isPrimitive() {
		s.kind = kind(name)
		return
	}
	s.kind = referenceKind
	s.name = fullName(name, namespace)
	f.references = append(f.references, s)
}

// structuralKeys are the keys, besides "type", that parseObject reads for each kind. Any other key is an attribute.
var structuralKeys = map[kind][]string{
	recordKind: {"name", "namespace", "fields"},
	enumKind:   {"name", "namespace", "symbols", "default"},
	fixedKind:  {"name", "namespace", "size"},
	arrayKind:  {"items"},
	mapKind:    {"values"},
}

// parseObject fills s from a schema that is written as an object, and whose "type" is typeName.
func (f *file) parseObject(s *schema, n *document.Node, typeName, namespace string) {
	s.kind = kind(typeName)
	if typeName == "error" { // A protocol's errors are records by another name.
		s.kind = recordKind
	}
	if s.kind.isNamed() {
		f.parseName(s, n, namespace)
		f.define(s)
	}
	switch s.kind {
	case recordKind:
		f.parseFields(s, f.require(s, n, "fields", yamlcontract.IsList, "a list"))
	case enumKind:
		f.parseSymbols(s, n)
	case fixedKind:
		s.size = wholeNumber(f.require(s, n, "size", isWholeNumber, "a whole number"))
	case arrayKind, mapKind:
		f.parseElement(s, n, namespace)
	default:
		f.parseTypeName(s, typeName, namespace)
	}
	f.objects = append(f.objects, s)
	logicalKeys := s.parseLogicalType(n)
	s.attributes = slices.DeleteFunc(slices.Clone(n.Entries()), func(e document.Entry) bool {
		return e.Key == "type" || slices.Contains(structuralKeys[s.kind], e.Key) || slices.Contains(logicalKeys, e.Key)
	})
}

// require returns the value of a key that s cannot do without. If the key is absent or has another shape, require reports that and
// returns nil.
func (f *file) require(s *schema, n *document.Node, key string, hasShape yamlcontract.Shape, shapeName string) *document.Node {
	e := n.Exact(key)
	if e.Value == nil || !hasShape(e.Value) {
		f.reportInvalid(e.Pos.Or(n.Pos), fmt.Sprintf("This %s has no usable `%s`.", s.kind, key), "Write it as "+shapeName+".")
		return nil
	}
	return e.Value
}

func (f *file) parseName(s *schema, n *document.Node, namespace string) {
	if stated := n.Exact("namespace").Value; stated != nil {
		namespace = f.boundedName(stated)
	}
	name := f.require(s, n, "name", yamlcontract.IsScalar, "a name")
	s.name = fullName(f.boundedName(name), namespace)
	for _, alias := range n.Exact("aliases").Value.Items() {
		s.aliases = append(s.aliases, fullName(alias.Text(), s.namespace()))
	}
}

func (f *file) parseFields(record *schema, list *document.Node) {
	seen := map[string]bool{}
	for _, n := range list.Items() {
		name, typeNode := n.Exact("name").Value.Text(), n.Exact("type").Value
		if name == "" || typeNode == nil {
			f.reportInvalid(n.Pos, "This field lacks a `name` or a `type`.", "Give it both.")
			continue
		}
		if seen[name] {
			f.reportDuplicate("field", name, n.Pos)
		}
		seen[name] = true
		aliases, _ := n.Exact("aliases").Value.Texts()
		parsed := &field{
			name:         name,
			pos:          n.Pos,
			aliases:      aliases,
			schema:       f.parseSchema(typeNode, record.namespace()),
			defaultValue: n.Exact("default"),
			attributes:   entriesExcept(n, "name", "type", "default"),
		}
		record.fields = append(record.fields, parsed)
		f.uncheckedFields = append(f.uncheckedFields, parsed)
	}
}

func (f *file) parseSymbols(enum *schema, n *document.Node) {
	for _, symbol := range f.require(enum, n, "symbols", yamlcontract.IsList, "a list").Items() {
		enum.symbols = append(enum.symbols, contract.Text{Value: symbol.Text(), Pos: symbol.Pos})
	}
	enum.defaultSymbol = n.Exact("default")
	if enum.defaultSymbol.Value != nil && !enum.hasSymbol(enum.defaultSymbol.Value.Text()) {
		f.reportInvalid(enum.defaultSymbol.Pos, "The default of this enum is none of its symbols.", "Name one of them.")
		enum.defaultSymbol.Value = nil
	}
}

// parseElement parses the items of an array or the values of a map.
func (f *file) parseElement(s *schema, n *document.Node, namespace string) {
	element := f.require(s, n, s.kind.elementKey(), yamlcontract.Anything, "a type")
	if element == nil {
		s.element = &schema{kind: referenceKind, pos: n.Pos}
		return
	}
	s.element = f.parseSchema(element, namespace)
}

// underlyingKinds lists, for each logical type, the kinds that it may annotate.
var underlyingKinds = map[string][]kind{
	"decimal":                {bytesKind, fixedKind},
	"big-decimal":            {bytesKind},
	"uuid":                   {stringKind, fixedKind},
	"duration":               {fixedKind},
	"date":                   {intKind},
	"time-millis":            {intKind},
	"time-micros":            {longKind},
	"timestamp-millis":       {longKind},
	"timestamp-micros":       {longKind},
	"timestamp-nanos":        {longKind},
	"local-timestamp-millis": {longKind},
	"local-timestamp-micros": {longKind},
	"local-timestamp-nanos":  {longKind},
}

// parseLogicalType sets the schema's logical type, and returns the keys that stated it. As the specification asks, it ignores a
// logical type that is unknown or invalid.
func (s *schema) parseLogicalType(n *document.Node) (keys []string) {
	name := n.Exact("logicalType").Value.Text()
	if !slices.Contains(underlyingKinds[name], s.kind) {
		return nil
	}
	if name != "decimal" {
		s.logicalType = name
		return []string{"logicalType"}
	}
	precision := wholeNumber(n.Exact("precision").Value)
	scale := max(0, wholeNumber(n.Exact("scale").Value))
	if precision < 1 || scale > precision {
		return nil
	}
	s.logicalType, s.precision, s.scale = name, precision, scale
	return []string{"logicalType", "precision", "scale"}
}

// wholeNumber returns the number that a node holds, or -1 if it holds no whole number that fits an int32.
func wholeNumber(n *document.Node) int {
	parsed, err := strconv.ParseUint(n.Text(), 0, 31)
	if err != nil {
		return -1
	}
	return int(parsed)
}

func isWholeNumber(n *document.Node) bool { return wholeNumber(n) >= 0 }

func entriesExcept(n *document.Node, keys ...string) []document.Entry {
	return slices.DeleteFunc(slices.Clone(n.Entries()), func(e document.Entry) bool { return slices.Contains(keys, e.Key) })
}
