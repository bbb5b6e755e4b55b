package edit

import (
	"encoding/json"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
)

// This file says how each format spells a deprecation.

// A draft is one way to write a mark, which has yet to be read back.
type draft struct {
	splices []splice
	// hasSunsetInComment is set where the file has no place for a date that its reader would see.
	hasSunsetInComment bool
}

// drafts returns the ways to write the mark, the likeliest first, and the text that a person would add.
func (d Deprecation) drafts(t text) (drafts []draft, byHand string) {
	switch {
	case d.Format == "protobuf" && strings.HasPrefix(t.from(t.offset(d.Field.Pos)), "rpc "):
		return nil, "option deprecated = true;"
	case d.Format == "protobuf":
		return d.inProtobuf(t), "[deprecated = true] // Sunset: " + d.Sunset.String() + "."
	case document.HasEnding(d.Field.Pos.Path, ".avdl"):
		return d.inAvroIDL(t), annotations(d.marks("sunset", "replacedBy"))
	}
	name := d.Field.Pos.Path
	p := page{text: t, step: stepOf(t), isJSON: document.HasEnding(name, ".avsc", ".avpr") || json.Valid([]byte(t))}
	byHand = strings.Join(flowMembers(d.pairs(nil, p.isJSON), p.isJSON), ", ")
	file, err := document.Parse(name, []byte(t))
	if err != nil {
		return nil, byHand
	}
	for _, s := range p.spotsAt(document.ListOf(contract.Start(name), file.Documents), d.Field.Pos) {
		scalarKey := "type"
		if s.node.Text() == d.Field.Name && s.key.Line == 0 {
			scalarKey = "name"
		}
		pairs := d.pairs(s.node, p.isJSON)
		if contradicts(s.node, pairs) {
			break
		}
		if splices := p.add(s, pairs, scalarKey); keepsValues(name, t, splices) {
			drafts = append(drafts, draft{splices: splices})
		}
	}
	return drafts, byHand
}

// pairs returns the keys that mark the field, whose map is given.
func (d Deprecation) pairs(field *document.Node, isJSON bool) []pair {
	switch d.Format {
	case "jsonschema", "asyncapi":
		return d.marks("x-sunset", "x-replaced-by")
	case "avro", "dcs":
		return d.marks("sunset", "replacedBy")
	case "odcs":
		// The standard's schema allows no further keys in a property.
		var items [][]pair
		for _, mark := range d.marks("sunset", "replacedBy") {
			name := pair{key: "property", literal: mark.key}
			if isJSON {
				name = textPair(name.key, mark.key)
			}
			items = append(items, []pair{name, {key: "value", literal: mark.literal}})
		}
		return []pair{{key: "customProperties", items: items}}
	case "dbt":
		meta := []pair{{key: "meta", pairs: d.marks("sunset", "replaced_by")}}
		// dbt wants meta under config, and refuses a column that has it in both places.
		if field.Get("meta") != nil {
			return meta
		}
		return []pair{{key: "config", pairs: meta}}
	}
	return d.marks("sunset", "replaced_by")
}

// marks returns the keys that the field still needs.
func (d Deprecation) marks(sunsetKey, successorKey string) (marks []pair) {
	if !d.Field.Deprecated.On {
		marks = append(marks, pair{key: "deprecated", literal: "true"})
	}
	if d.Field.Deprecated.Sunset.IsZero() {
		marks = append(marks, textPair(sunsetKey, d.Sunset.String()))
	}
	if d.Successor != "" {
		marks = append(marks, textPair(successorKey, d.Successor))
	}
	return marks
}

func annotations(marks []pair) string {
	var all []string
	for _, mark := range marks {
		all = append(all, "@"+mark.key+"("+mark.literal+")")
	}
	return strings.Join(all, " ")
}

// inAvroIDL puts annotations before the field's name. Before its type, they would be the type's.
func (d Deprecation) inAvroIDL(t text) []draft {
	name := t.offset(d.Field.Pos)
	written := string(t[strings.LastIndexAny(string(t[:name]), ";{")+1 : name])
	var splices []splice
	for _, mark := range d.marks("sunset", "replacedBy") {
		switch wanted := annotations([]pair{mark}); {
		case strings.Contains(written, wanted):
		case strings.Contains(written, "@"+mark.key+"("):
			return nil
		default:
			splices = append(splices, insert(name, wanted+" "))
		}
	}
	return []draft{{splices: splices}}
}
