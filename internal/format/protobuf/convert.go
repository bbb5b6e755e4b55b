package protobuf

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/countersign/countersign/internal/contract"
)

// A converter fills a file from the library's result. The descriptors give the content, and the syntax tree gives the positions.
type converter struct {
	parser.Result
	respelled respelling
	file      *file
}

func (c converter) positionOf(n ast.Node) contract.Position {
	start := c.AST().NodeInfo(n).Start()
	// The library's own column counts a tab as up to eight characters.
	before := c.respelled.text[:start.Offset]
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return contract.Position{Path: c.file.path, Line: start.Line, Column: column}
}

// unstablePackage matches a package such as shop.v1alpha2 or shop.v1development.cart, which by convention promises no stability. A beta
// is not among them, since it is there to be relied on.
var unstablePackage = regexp.MustCompile(
	`(?:^|\.)v\d+(?:p\d+)?_?(alpha|development|dev|experimental|unstable|test|draft|preview|snapshot)\d*(?:\.|$)`)

func (c converter) convertFile(fd *descriptorpb.FileDescriptorProto) {
	f := c.file
	f.pkg = fd.GetPackage()
	if match := unstablePackage.FindStringSubmatch(f.pkg); match != nil {
		f.instability = match[1]
	}
	f.options = c.convertOptions(fd.GetOptions().GetUninterpretedOption())
	f.syntax.Value = cmp.Or(fd.GetSyntax(), "proto2")
	if c.AST().Syntax != nil {
		f.syntax.Pos = c.positionOf(c.AST().Syntax)
	}
	if c.respelled.isEdition2024 {
		f.options = append(f.options, option{name: "edition", value: "2024", pos: c.positionOf(c.AST().Edition)})
	}
	for _, declaration := range c.AST().Decls {
		if n, ok := declaration.(*ast.ImportNode); ok {
			f.imports = append(f.imports, &fileImport{written: n.Name.AsString(), isPublic: n.Public != nil})
		}
	}
	inherited := defaultFeatures[f.syntax.Value].overriddenBy(f.options)
	c.convertScope(f.pkg, inherited, fd.GetMessageType(), fd.GetEnumType(), fd.GetExtension())
	for _, sd := range fd.GetService() {
		c.convertService(sd)
	}
}

// define adds a definition to the file.
func (c converter) define(d *definition) {
	if c.file.byName[d.fullName] != nil {
		c.reportDuplicate("definition", d.fullName, d.pos)
	}
	d.file = c.file
	d.series = contract.SeriesOf(d.fullName)
	c.file.byName[d.fullName] = d
	c.file.definitions = append(c.file.definitions, d)
}

// addVisibility keeps the word "export" or "local" before a message or an enum as one more option, so that an edit of it is reported.
func (c converter) addVisibility(d *definition, n ast.Node) {
	if word := c.respelled.visibilities[c.AST().NodeInfo(n).Start().Offset]; word != "" {
		d.options = append(d.options, option{name: "visibility", value: word, pos: d.pos})
	}
}

func (c converter) reportDuplicate(noun, name string, pos contract.Position) {
	c.file.problems = append(c.file.problems, contract.Problem{
		Code:    contract.DuplicateName,
		Pos:     pos,
		Message: fmt.Sprintf("There are two %ss named %s.", noun, contract.Quote(name)),
		Remedy:  "Rename or remove one.",
	})
}

// convertScope converts the declarations that can stand both at the top of a file and within a message.
func (c converter) convertScope(
	scope string,
	inherited features,
	messages []*descriptorpb.DescriptorProto,
	enums []*descriptorpb.EnumDescriptorProto,
	extensions []*descriptorpb.FieldDescriptorProto,
) {
	for _, md := range messages {
		c.convertMessage(scope, inherited, md)
	}
	for _, ed := range enums {
		c.convertEnum(scope, inherited, ed)
	}
	for _, fd := range extensions {
		c.convertExtension(scope, inherited, fd)
	}
}

func (c converter) convertMessage(scope string, inherited features, md *descriptorpb.DescriptorProto) {
	d := &definition{
		kind:       messageDefinition,
		fullName:   qualify(scope, md.GetName()),
		pos:        c.positionOf(c.MessageNode(md)),
		options:    c.convertWithRules(md.GetOptions().GetUninterpretedOption()),
		reserved:   reservation{names: md.GetReservedName()},
		isMapEntry: md.GetOptions().GetMapEntry(),
	}
	c.define(d)
	inherited = inherited.overriddenBy(d.options)
	d.supportsJSON = inherited["json_format"] == "ALLOW"
	c.convertFields(d, inherited, md)
	c.addVisibility(d, c.MessageNode(md))
	c.addOneofOptions(d, md)
	c.addExtensionRanges(d, md)
	for _, r := range md.GetReservedRange() {
		// A message's ranges exclude their end, unlike an enum's.
		d.reserved.addRange(int64(r.GetStart()), int64(r.GetEnd())-1, c.positionOf(c.MessageReservedRangeNode(r)))
	}
	d.reserved.normalise()
	c.convertScope(d.fullName, inherited, md.GetNestedType(), md.GetEnumType(), md.GetExtension())
}

func (c converter) convertFields(d *definition, inherited features, md *descriptorpb.DescriptorProto) {
	seen := make(map[string]bool, len(md.GetField()))
	for _, fd := range md.GetField() {
		f := c.convertField(d.fullName, inherited, fd)
		// The parser puts each optional field of proto3 into a oneof of its own, which the author never wrote.
		if fd.OneofIndex != nil && !fd.GetProto3Optional() {
			f.oneof = md.GetOneofDecl()[fd.GetOneofIndex()].GetName()
		}
		if seen[f.name] {
			c.reportDuplicate("field", f.name, f.pos)
		}
		seen[f.name] = true
		d.fields = append(d.fields, f)
	}
}

// addOneofOptions keeps the options of a message's oneofs as the message's own, since the model has no element for a oneof.
func (c converter) addOneofOptions(d *definition, md *descriptorpb.DescriptorProto) {
	for _, oneof := range md.GetOneofDecl() {
		for _, o := range c.convertOptions(oneof.GetOptions().GetUninterpretedOption()) {
			o.name += " of " + oneof.GetName()
			d.options = append(d.options, o)
		}
	}
}

// addExtensionRanges keeps the numbers that a message leaves to extensions as one more option, so that an edit of them is reported.
func (c converter) addExtensionRanges(d *definition, md *descriptorpb.DescriptorProto) {
	if len(md.GetExtensionRange()) == 0 {
		return
	}
	var numbers reservation
	for _, r := range md.GetExtensionRange() {
		numbers.addRange(int64(r.GetStart()), int64(r.GetEnd())-1, c.positionOf(c.ExtensionRangeNode(r)))
	}
	numbers.normalise()
	d.options = append(d.options, option{name: "extensions", value: numbers.String(), pos: numbers.pos})
}

func (c converter) convertField(scope string, inherited features, fd *descriptorpb.FieldDescriptorProto) *field {
	f := &field{
		name:            fd.GetName(),
		defaultJSONName: fd.GetJsonName(),
		number:          fd.GetNumber(),
		pos:             c.positionOf(c.FieldNode(fd)),
		options:         c.convertWithRules(fd.GetOptions().GetUninterpretedOption()),
		fieldType:       fieldType{kind: fd.GetType(), typeName: fd.GetTypeName(), scope: scope},
	}
	if !f.isScalar() && fd.Type == nil {
		f.kind = messageType
	}
	inherited = inherited.overriddenBy(f.options)
	f.isDelimited = inherited["message_encoding"] == "DELIMITED"
	f.cardinality = cardinalityOf(fd, inherited["field_presence"])
	return f
}

func cardinalityOf(fd *descriptorpb.FieldDescriptorProto, presence string) cardinality {
	switch label := fd.GetLabel(); {
	case label == descriptorpb.FieldDescriptorProto_LABEL_REPEATED:
		return repeated
	case label == descriptorpb.FieldDescriptorProto_LABEL_REQUIRED, presence == "LEGACY_REQUIRED":
		return required
	case fd.GetProto3Optional(), presence == "EXPLICIT":
		return explicitPresence
	}
	return implicitPresence
}

// convertExtension adds an extension field to the definition "extend M", which gathers the file's extensions of the message M.
func (c converter) convertExtension(scope string, inherited features, fd *descriptorpb.FieldDescriptorProto) {
	f := c.convertField(scope, inherited, fd)
	f.name = qualify(scope, f.name)
	f.defaultJSONName = ""
	extendee := fd.GetExtendee()
	fullName := qualify(c.file.pkg, "extend "+extendee[strings.LastIndex(extendee, ".")+1:])
	d := c.file.byName[fullName]
	if d == nil {
		d = &definition{kind: extendDefinition, fullName: fullName, pos: f.pos}
		c.define(d)
	}
	d.fields = append(d.fields, f)
}

func (c converter) convertEnum(scope string, inherited features, ed *descriptorpb.EnumDescriptorProto) {
	d := &definition{
		kind:     enumDefinition,
		fullName: qualify(scope, ed.GetName()),
		pos:      c.positionOf(c.EnumNode(ed)),
		options:  c.convertOptions(ed.GetOptions().GetUninterpretedOption()),
		reserved: reservation{names: ed.GetReservedName()},
	}
	c.define(d)
	inherited = inherited.overriddenBy(d.options)
	d.supportsJSON = inherited["json_format"] == "ALLOW"
	c.addVisibility(d, c.EnumNode(ed))
	d.isClosed = inherited["enum_type"] == "CLOSED"
	for _, vd := range ed.GetValue() {
		d.values = append(d.values, enumValue{
			name:    vd.GetName(),
			number:  vd.GetNumber(),
			pos:     c.positionOf(c.EnumValueNode(vd)),
			options: c.convertOptions(vd.GetOptions().GetUninterpretedOption()),
		})
	}
	for _, r := range ed.GetReservedRange() {
		d.reserved.addRange(int64(r.GetStart()), int64(r.GetEnd()), c.positionOf(c.EnumReservedRangeNode(r)))
	}
	d.reserved.normalise()
}

func (c converter) convertService(sd *descriptorpb.ServiceDescriptorProto) {
	d := &definition{
		kind:     serviceDefinition,
		fullName: qualify(c.file.pkg, sd.GetName()),
		pos:      c.positionOf(c.ServiceNode(sd)),
		options:  c.convertOptions(sd.GetOptions().GetUninterpretedOption()),
	}
	c.define(d)
	asField := func(name, typeName string, isStream bool, n ast.Node) *field {
		f := &field{name: name, pos: c.positionOf(n), fieldType: fieldType{kind: messageType, typeName: typeName, scope: d.fullName}}
		if isStream { // A stream is compared as a repeated field would be.
			f.cardinality = repeated
		}
		return f
	}
	for _, md := range sd.GetMethod() {
		n := c.MethodNode(md)
		routes, otherOptions := c.convertRoutes(md.GetOptions().GetUninterpretedOption())
		d.methods = append(d.methods, &method{
			name:     md.GetName(),
			pos:      c.positionOf(n),
			options:  c.convertOptions(otherOptions),
			routes:   routes,
			request:  asField("request", md.GetInputType(), md.GetClientStreaming(), n.GetInputType()),
			response: asField("response", md.GetOutputType(), md.GetServerStreaming(), n.GetOutputType()),
		})
	}
}

// convertOptions spells out options. The parser leaves even the standard ones uninterpreted, since that is a later step of a compiler.
func (c converter) convertOptions(written []*descriptorpb.UninterpretedOption) options {
	var all options
	for _, o := range written {
		all = append(all, option{name: optionName(o), value: optionValue(o), pos: c.positionOf(c.OptionNode(o))})
	}
	return all
}

func optionName(o *descriptorpb.UninterpretedOption) string {
	var parts []string
	for _, part := range o.GetName() {
		if part.GetIsExtension() {
			parts = append(parts, "("+part.GetNamePart()+")")
		} else {
			parts = append(parts, part.GetNamePart())
		}
	}
	return strings.Join(parts, ".")
}

func optionValue(o *descriptorpb.UninterpretedOption) string {
	switch {
	case o.PositiveIntValue != nil:
		return strconv.FormatUint(o.GetPositiveIntValue(), 10)
	case o.NegativeIntValue != nil:
		return strconv.FormatInt(o.GetNegativeIntValue(), 10)
	case o.DoubleValue != nil:
		return strconv.FormatFloat(o.GetDoubleValue(), 'g', -1, 64)
	}
	// At most one of these three is set.
	return o.GetIdentifierValue() + string(o.GetStringValue()) + o.GetAggregateValue()
}
