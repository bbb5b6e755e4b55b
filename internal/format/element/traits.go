package element

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
)

// traits takes all that is left of a section. A key that is not in the table is
// of the kind unknown, and opaque if it seems to hold fields.
func (s *Section) traits(table terms, unknown contract.TraitKind) []contract.Trait {
	var traits []contract.Trait
	for i := range s.slots {
		sl := &s.slots[i]
		if sl.taken || sl.Value.IsEmpty() {
			continue
		}
		sl.taken = true
		t, known := table[sl.Folded]
		if !known {
			t = term{name: sl.Key, kind: max(unknown, sl.floor)}
			if !sl.custom && holdsFields(sl.Value) {
				t.kind = contract.Opaque
			}
		}
		if sl.within != "" {
			t.name = sl.within + "." + t.name
		}
		traits = append(traits, t.trait(sl.Entry))
	}
	return traits
}

func (t term) trait(e document.Entry) contract.Trait {
	trait := contract.Trait{Kind: t.kind, Name: t.name, Pos: e.Pos}
	value, isFlag := e.Value.Bool()
	switch {
	case t.kind == contract.Prose && IsScalar(e.Value):
		trait.Value = e.Value.Text()
	case t.kind == contract.Opaque:
		trait.Value = e.Value.Canonical(document.Ordered)
	case IsList(e.Value) && len(e.Value.Items()) == 1:
		trait.Value = e.Value.Items()[0].Canonical(document.Unordered)
	default:
		trait.Value = e.Value.Canonical(document.Unordered)
	}
	switch {
	case isFlag && (t.silence == "true" || t.silence == "false"):
		trait.Value = map[bool]string{true: "true", false: "false"}[value]
	case strings.EqualFold(trait.Value, "true"), strings.EqualFold(trait.Value, "false"):
		trait.Value = strings.ToLower(trait.Value)
	}
	trait.Default = t.silence != "" && trait.Value == t.silence
	return trait
}

// Note returns an entry as a trait of the given kind and name.
func Note(kind contract.TraitKind, name string, e document.Entry) contract.Trait {
	return term{name: name, kind: kind}.trait(e)
}

// holdsFields reports whether n has, at any depth, something that looks like a
// list of fields.
func holdsFields(n *document.Node) bool {
	children := slices.Clip(n.Items())
	if !IsList(n) {
		children = nil
	}
	for _, e := range n.Entries() {
		children = append(children, e.Value)
	}
	return ListsFields(n) || slices.ContainsFunc(children, func(child *document.Node) bool {
		return has(child, keyType) && (IsMap(n) || has(child, keyFieldName)) || holdsFields(child)
	})
}

// ListsFields reports whether n is a map with a key that holds fields.
func ListsFields(n *document.Node) bool {
	return slices.ContainsFunc(n.Entries(), func(e document.Entry) bool {
		return slices.Contains(KeyFields, e.Folded) && IsCollection(e.Value)
	})
}

func has(n *document.Node, k Key) bool {
	return slices.ContainsFunc(n.Entries(), func(e document.Entry) bool { return slices.Contains(k, e.Folded) })
}

// Flatten lifts the entries of the maps that are left, so that a topic or a
// retention is found whatever heading an author put it under.
func (s *Section) Flatten() {
	for i := 0; i < len(s.slots); i++ {
		sl := s.slots[i]
		t, known := contractTerms[sl.Folded]
		if sl.taken || sl.custom || !IsMap(sl.Value) || known && t.kind != contract.Location || holdsFields(sl.Value) || namesMetric(sl.Key) {
			continue
		}
		s.slots[i].taken = true
		within := strings.TrimPrefix(sl.within+"."+sl.Key, ".")
		for _, e := range sl.Value.Entries() {
			s.slots = append(s.slots, slot{Entry: e, floor: max(sl.floor, t.kind), within: within})
		}
	}
}

// absorbCustom adds an ODCS list of custom properties to the section.
func (s *Section) absorbCustom() {
	for _, item := range s.Pick(keyCustom, IsList).Value.Items() {
		name := item.Get("property").Text()
		if name == "" {
			s.slots = append(s.slots, slot{custom: true, Entry: document.Entry{Key: "customProperties", Pos: item.Pos, Value: item}})
			continue
		}
		for _, e := range item.Entries() {
			switch e.Folded {
			case "property":
				if item.Get("value").IsEmpty() {
					s.slots = append(s.slots, slot{custom: true, Entry: document.NewEntry("customProperties", name, e.Pos)})
				}
			case "value":
				e.Key, e.Folded = name, document.Fold(name)
				s.slots = append(s.slots, slot{custom: true, Entry: e})
			default:
				s.slots = append(s.slots, slot{custom: true, Entry: e, within: name})
			}
		}
	}
}
