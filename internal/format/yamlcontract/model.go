package yamlcontract

import (
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
)

// Models reads a list or a map of models.
func (r *Reader) Models(n *document.Node) []*contract.Model {
	var models []*contract.Model
	seen := map[string]bool{}
	for _, member := range members(n, keyModelName) {
		s, name := r.open(r.withFieldsHeading(member, IsFields), keyModelName, "fields")
		s.AllowAsCustom(keyPhysicalName)
		r.checkName("model", name, member.pos, seen)
		r.Vocabulary.markTerms(s, OfModel)
		e := contract.Element{Name: name, NameIsLogical: true}
		r.identity(s, &e)
		m := r.Model(e, s)
		m.Traits = append(m.Traits, modelKind(s)...)
		r.Promises(&m.Element, contract.SLA, s)
		if !r.Standard {
			r.LoosePromises(&m.Element, s)
		}
		modelConfig(&m.Element, s)
		unknown := contract.Metadata
		if !describesFields(m) { // the fields may be in any key that was not understood
			unknown = contract.Opaque
		}
		r.checkSpelling(s, modelLexicon)
		m.Traits = append(m.Traits, s.traits(contractTerms, unknown)...)
		models = append(models, m)
	}
	return models
}

// Model reads the fields, keys and quality rules of the model that e names, and
// leaves the rest of the section.
func (r *Reader) Model(e contract.Element, s *Section) *contract.Model {
	e.Pos = e.Pos.Or(s.Pos)
	m := contract.NewTable(e, &contract.Record{})
	s.Add(contract.Suspect, s.Pick(keyConstraints, IsMap).Value.Entries()...)
	if r.Embeds(s) {
		m = r.Embedded(e, r.schemaIn(s.Pick(keyEmbedded, r.isEmbedded).Value))
	} else {
		r.columns(m, s)
	}
	r.modelKeys(s, m)
	r.Promises(&m.Element, contract.Quality, s)
	return m
}

func (r *Reader) columns(m *contract.Model, s *Section) {
	fields := r.fieldList(s)
	if fields.Value == nil {
		fields = s.Pick(KeySchema, IsCollection)
	}
	required := s.Pick(keyRequired, isNameList).Value
	r.readFields(m.Record(), fields, required, columnLists(s))
	m.Root.Type.Extra = extra(s)
	if r.Closed && m.Root.Type.Extra.State == contract.Unsaid {
		m.Root.Type.Extra.State = contract.Forbidden
	}
}

func describesFields(m *contract.Model) bool { return len(m.Fields()) > 0 || !m.IsTable() }

func (r *Reader) fieldList(s *Section) document.Entry {
	return r.Expect(s, KeyFields, IsCollection, "a list or a map of fields")
}

// identity reads the keys by which a model or a field is known.
func (r *Reader) identity(s *Section, e *contract.Element) {
	if id := s.Pick(keyElementID, IsScalar); id.Value != nil {
		e.ID = id.Value.Text()
		e.Traits = append(e.Traits, TraitOf(contract.Metadata, "id", id))
	}
	if aliases := s.Pick(keyAliases, isTexts); !aliases.Value.IsEmpty() {
		e.Aliases, _ = aliases.Value.Texts()
		e.Traits = append(e.Traits, TraitOf(contract.Metadata, "aliases", aliases))
	}
	e.Physical = TextOf(s.Take(keyPhysicalName, IsScalar))
	mark, traits := r.Deprecation(s)
	if mark.Pos.Line != 0 {
		e.Deprecated, e.Traits = mark, append(e.Traits, traits...)
	}
}

// modelKind reads whether a model is a table, a topic or something else. A view
// is read like a table.
func modelKind(s *Section) []contract.Trait {
	s.Pick(keyLogicalType, func(n *document.Node) bool { return strings.EqualFold(n.Text(), "object") })
	e := s.Pick(keyPhysicalType, IsScalar)
	if e.Value == nil {
		e = s.Pick(keyType, IsScalar)
	}
	if e.Value.IsEmpty() {
		return nil
	}
	t := contract.Trait{Kind: contract.Location, Name: "type", Value: strings.ToLower(e.Value.Text()), Pos: e.Pos}
	t.Default = t.Value == "table"
	if t.Default || t.Value == "view" || t.Value == "object" {
		t.Kind = contract.Metadata
	}
	return []contract.Trait{t}
}

// extra reads whether a model or an object may have fields beyond those listed.
func extra(s *Section) contract.Permit {
	s.AllowAsCustom(keyExtra)
	e := s.Take(keyExtra, isFlag)
	if isAllowed, isStated := e.Value.Bool(); isStated {
		return permit(isAllowed, e.Pos)
	}
	return contract.Permit{}
}
