package jsonschema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/yamlcontract"
)

func (g *graph) newSchema(pos contract.Position, in *resource) *schema {
	s := &schema{serial: serials.Add(1), isCached: g.isForCache, pos: pos, resource: in}
	g.schemas = append(g.schemas, s)
	return s
}

// parse returns the schema for a node, and leaves its references to link. A node is parsed only once. The resource is the one
// that the node lies in, or nil for the top of the document that is being read.
func (g *graph) parse(n *document.Node, in *resource) *schema {
	if s := g.parsed[n]; s != nil {
		return s
	}
	if in != nil && in.cachedSchemas[n] != nil {
		return in.cachedSchemas[n]
	}
	s := g.newSchema(n.Pos, g.enter(n, in))
	s.node = n
	s.isFalse = isBoolean(n) && n.Value() == false
	g.parsed[n] = s
	g.parseEntries(s)
	return s
}

// parseEntries sorts the keys of a schema's node into definitions, annotations and keywords.
func (g *graph) parseEntries(s *schema) {
	d := s.resource.draft
	onlyRefCounts := d.ignoresSiblingsOfRef(s.node)
	var disputed *schema
	for _, e := range g.entriesOf(s.node) {
		spec := vocabulary[e.Key]
		switch {
		case holdsDefinitions(e):
			g.parseDefinitions(e.Value, s.resource)
		case isUncompared(e, d):
			continue
		case !spec.isKeyword():
			s.annotations = append(s.annotations, e)
		case d.has(spec) && (!onlyRefCounts || e.Key == "$ref"):
			g.parseKeyword(s, e)
		default:
			if disputed == nil {
				disputed = g.newSchema(e.Pos, s.resource)
				s.keywords = append(s.keywords, &keyword{name: disputedKeyword, pos: e.Pos, schemas: []*schema{disputed}})
			}
			g.parseKeyword(disputed, e)
		}
	}
	g.noteSlips(s)
	s.modernise()
	if disputed != nil {
		disputed.modernise()
	}
}

func holdsDefinitions(e document.Entry) bool {
	return (e.Key == "definitions" || e.Key == "$defs") && yamlcontract.IsMap(e.Value)
}

func isUncompared(e document.Entry, d draft) bool {
	isPlainID := e.Key == "id" && yamlcontract.IsScalar(e.Value) && d.hasPlainID()
	return isPlainID || slices.Contains(uncomparedKeys, e.Key)
}

func (g *graph) parseDefinitions(definitions *document.Node, in *resource) {
	for _, e := range definitions.Entries() {
		s := g.parse(e.Value, in)
		s.definedAs = e.Key
		if g.isInOwnFile(e.Pos) {
			g.definitions = append(g.definitions, e)
		}
	}
}

// parseKeyword adds a keyword to s. One whose value has the wrong shape becomes a problem, and is compared as text.
func (g *graph) parseKeyword(s *schema, e document.Entry) {
	if k := referenceToProperties(e); k != nil {
		s.keywords = append(s.keywords, k)
		return
	}
	shape := vocabulary[e.Key].shape
	if !shape.accepts(e.Value) {
		text := e.Value.Canonical(document.Ordered)
		s.problems = append(s.problems, contract.Problem{
			Code:    contract.InvalidValue,
			Pos:     e.Pos,
			Message: fmt.Sprintf("The value %s of %s is not valid in a JSON Schema.", contract.Quote(text), contract.Quote(e.Key)),
			Remedy:  fmt.Sprintf("Write it as %s.", shapeDescriptions[shape]),
		})
		s.keywords = append(s.keywords, newUnknown(e.Key+": "+text, e.Pos))
		return
	}
	k := &keyword{serial: serials.Add(1), isCached: g.isForCache, name: e.Key, pos: e.Pos, value: e.Value}
	for _, sub := range shape.subschemas(e.Value) {
		k.schemas = append(k.schemas, g.parse(sub.Value, s.resource))
		k.keys = append(k.keys, contract.Text{Value: sub.Key, Pos: sub.Pos})
	}
	if e.Key == "dependencies" {
		// Draft 2019-09 has split this keyword in two: one for the lists of names, and one for the schemas.
		k.name = "dependentSchemas"
		lists := slices.DeleteFunc(slices.Clone(e.Value.Entries()), func(sub document.Entry) bool {
			return !yamlcontract.IsList(sub.Value)
		})
		if len(lists) > 0 {
			s.keywords = append(s.keywords, &keyword{name: "dependentRequired", pos: e.Pos, value: document.Group(e.Key, lists).Value})
		}
	}
	s.keywords = append(s.keywords, k)
}

// referenceToProperties returns a reference for `properties: {$ref: other.json#/properties}`, and nil for any other entry.
// No draft allows that, but tools that fill in every $ref of a document before they read it do.
func referenceToProperties(e document.Entry) *keyword {
	if e.Key != "properties" || len(e.Value.Entries()) != 1 {
		return nil
	}
	ref := e.Value.Exact("$ref")
	owner, isOfProperties := strings.CutSuffix(ref.Value.Text(), "/properties")
	if !isOfProperties || !strings.Contains(owner, "#") {
		return nil
	}
	return &keyword{
		serial: serials.Add(1), name: "$ref", pos: e.Pos, value: document.NewEntry("$ref", owner, ref.Pos).Value, takesProperties: true,
	}
}

// modernise respells the keywords that later drafts have changed, and removes those that have no effect.
func (s *schema) modernise() {
	s.moderniseBound("minimum", "exclusiveMinimum")
	s.moderniseBound("maximum", "exclusiveMaximum")
	s.moderniseTuple()
	if unique := s.get("uniqueItems"); unique != nil && unique.value.Value() == false {
		s.remove(unique)
	}
}

// moderniseBound turns draft 4's "minimum: 0, exclusiveMinimum: true" into "exclusiveMinimum: 0", and likewise for a maximum.
func (s *schema) moderniseBound(inclusive, exclusive string) {
	flag := s.get(exclusive)
	if flag == nil || !isBoolean(flag.value) {
		return
	}
	s.remove(flag)
	if bound := s.get(inclusive); bound != nil && flag.value.Value() == true {
		bound.name = exclusive
	}
}

// moderniseTuple turns a list of items into prefixItems, and the additionalItems beside it into items.
func (s *schema) moderniseTuple() {
	items, additional := s.get("items"), s.get("additionalItems")
	isTuple := items != nil && yamlcontract.IsList(items.value)
	if isTuple {
		items.name = "prefixItems"
	}
	if additional == nil {
		return
	}
	if isTuple {
		additional.name = "items"
		return
	}
	// Without a tuple the keyword has no effect, but an edit of it is still reported.
	s.remove(additional)
	s.annotations = append(s.annotations, document.Entry{Key: "unused additionalItems", Pos: additional.pos, Value: additional.value})
}
