package jsonschema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/spelling"
)

// lexicon holds the keywords of all drafts, and the annotations that they define.
var lexicon = spelling.Exact(slices.AppendSeq(
	strings.Fields("$schema $defs definitions title description default examples deprecated"), maps.Keys(vocabulary))...)

// noteSlips looks for misspelt keywords in a schema, and for required names that it leaves no room for.
func (g *graph) noteSlips(s *schema) {
	if !g.isInOwnFile(s.pos) {
		return
	}
	g.src.CheckSpelling(lexicon, s.annotations...)
	required, properties, others := s.get("required"), s.get("properties"), s.get("additionalProperties")
	if required == nil || properties == nil || others == nil || !others.schemas[0].isFalse || s.get("patternProperties") != nil {
		return
	}
	isListed := make(map[string]bool, len(properties.keys))
	for _, key := range properties.keys {
		isListed[key.Value] = true
	}
	for _, name := range required.value.Items() {
		if !isListed[name.Raw()] {
			g.src.Slips = append(g.src.Slips, contract.Problem{
				Code: contract.UnknownField, Warning: true, Pos: name.Pos,
				Message: fmt.Sprintf("The field %s is required, but is not among the `properties`, and no others are allowed.",
					contract.Quote(name.Raw())),
				Remedy: "Correct the name, or add the field.",
			})
		}
	}
}
