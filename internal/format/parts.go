package format

import "github.com/countersign/countersign/internal/contract"

// MarkParts marks those of a file's definitions that the others use. Of
// definitions that only use each other, the first stays a contract of its own.
func MarkParts(contracts []*contract.Contract) {
	byDefinition := map[*contract.Element]*contract.Contract{}
	for _, c := range contracts {
		byDefinition[c.Models[0].Value.Type.Definition] = c
	}
	uses := map[*contract.Contract][]*contract.Contract{}
	isUsed := map[*contract.Contract]bool{}
	for _, c := range contracts {
		for _, definition := range namedIn(c.Models[0].Value) {
			if part := byDefinition[definition]; part != nil && part != c {
				uses[c], isUsed[part] = append(uses[c], part), true
			}
		}
	}
	reached := map[*contract.Contract]bool{}
	var reach func(c *contract.Contract)
	reach = func(c *contract.Contract) {
		reached[c] = true
		for _, part := range uses[c] {
			if !reached[part] {
				part.Part = true
				reach(part)
			}
		}
	}
	for _, used := range []bool{false, true} {
		for _, c := range contracts {
			if isUsed[c] == used && !reached[c] {
				reach(c)
			}
		}
	}
}

// namedIn returns the named types that f uses directly.
func namedIn(f *contract.Field) (named []*contract.Element) {
	visit := func(fields []*contract.Field) {
		for _, inner := range fields {
			if inner.Type.Definition != nil {
				named = append(named, inner.Type.Definition)
			} else {
				named = append(named, namedIn(inner)...)
			}
		}
	}
	if visit(f.Within()); f.Type.Record != nil {
		visit(f.Type.Record.Fields)
	}
	return named
}
