package format

import (
	"slices"

	"github.com/countersign/countersign/internal/contract"
)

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
			if part := byDefinition[definition]; part != nil && part != c && onSameTerms(part, c) {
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

// onSameTerms reports whether a review of one contract does justice to the other.
func onSameTerms(a, b *contract.Contract) bool {
	sameRuling := func(x, y contract.Ruling) bool { return x.Rule == y.Rule && x.Breaking == y.Breaking }
	return a.Evolution.Mode == b.Evolution.Mode && slices.EqualFunc(a.Evolution.Rulings, b.Evolution.Rulings, sameRuling) &&
		a.Status.Stage == b.Status.Stage && (a.Version.Value == "" || a.Version.Pos == b.Version.Pos) && (a.Owner() == "" || a.Owner() == b.Owner())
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
	visit(f.Within())
	if f.Type.Record != nil {
		visit(f.Type.Record.Fields)
	}
	return named
}
