package yamlcontract

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/sql/sqltype"
	"github.com/countersign/countersign/internal/value/plaintext"
)

// Begin reads what every format says of a contract as a whole: its version,
// status, servers, consumers and change policy. The servers settle the
// warehouse's dialect, so call it before reading any model.
func (r *Reader) Begin(format string, s *Section) *contract.Contract {
	s.AllowAsCustom(keyConsumers, keyChangePolicy, keyBreaking, keyHarmless, keyNotice)
	c := &contract.Contract{Format: format, Pos: s.Pos}
	c.Version = TextOf(r.version(s))
	c.Status.Text = TextOf(s.Take(keyStatus, IsScalar))
	c.Status.Stage = stageOf(c.Status.Value)
	mark, traits := r.Deprecation(s)
	Deprecate(c, mark)
	c.Traits, c.Changelog = traits, changelog(s.PeekWithCustom(keyChangelog))
	r.warehouse = cmp.Or(sqltype.Warehouse(s.Peek(keyWarehouse, IsScalar).Text()), r.Warehouse)
	servers, warehouses := r.servers(r.Expect(s, keyServers, IsCollection, "a list or a map of servers").Value)
	if len(warehouses) == 1 {
		r.warehouse = warehouses[0]
	} else if len(warehouses) > 1 {
		r.warehouse = cmp.Or(r.warehouse, sqltype.Several)
	}
	c.Servers, c.Warehouse = servers, string(r.warehouse)
	for _, e := range s.TakeAll(keyConsumers, Anything) {
		c.Consumers = append(c.Consumers, r.consumers(e.Value)...)
		if !e.Value.IsEmpty() {
			c.Traits = append(c.Traits, TraitOf(contract.Metadata, "consumers", e))
		}
	}
	r.evolution(s, c)
	for _, e := range s.Pick(keyDescription, IsMap).Value.Entries() {
		if e.Folded == "purpose" { // what other formats call the description
			e.Folded = "description"
		}
		s.Add(contract.Metadata, e)
	}
	r.Vocabulary.markTerms(s, OfContract)
	return c
}

// version takes the version. Where one spelling holds it, another may hold something else, and is not reported.
func (r *Reader) version(s *Section) document.Entry {
	if s.Peek(keyVersion, IsScalar) != nil {
		return s.Pick(keyVersion, IsScalar)
	}
	return r.Expect(s, keyVersion, IsScalar, "a version such as `1.0.0`")
}

// SetID sets the contract's id from an entry, if that holds one.
func SetID(c *contract.Contract, id document.Entry) {
	c.ID = id.Value.Text()
	if c.ID != "" {
		c.Traits = append(c.Traits, TraitOf(contract.Metadata, "id", id))
	}
}

// ReadTitle keeps a contract's name for people, if the section has one.
func ReadTitle(c *contract.Contract, s *Section) {
	if name := s.Pick(KeyName, IsScalar); !name.Value.IsEmpty() {
		c.Traits = append(c.Traits, TraitOf(contract.Metadata, contract.TraitName, name))
	}
}

// Finish keeps what is left of the section as traits, and returns the contract
// or the first failure.
func (r *Reader) Finish(c *contract.Contract, s *Section) (*contract.Contract, error) {
	unknown := contract.Metadata
	if !slices.ContainsFunc(c.Models, describesFields) {
		// The fields may be in any key that was not understood.
		unknown = contract.Opaque
		r.src.Report(contract.Problem{
			Code:    contract.NoFields,
			Warning: true,
			Pos:     c.Pos,
			Message: "No fields were found in this contract, so edits of keys that are not understood count as breaking.",
			Remedy:  "List the fields the way its format does.",
		})
	}
	r.checkSpelling(s, contractLexicon)
	c.Traits = append(c.Traits, s.traits(contractTerms, unknown)...)
	if r.err != nil {
		return nil, r.err
	}
	return c, nil
}

var stages = map[contract.Stage]Key{
	contract.Active:     Spelled("active current production prod live published stable approved released"),
	contract.Draft:      Spelled("draft proposed development in_development dev"),
	contract.Deprecated: Spelled("deprecated"),
	contract.Retired:    Spelled("retired archived inactive decommissioned removed"),
}

func stageOf(status string) contract.Stage {
	if status == "" {
		return contract.Active
	}
	for stage, words := range stages {
		if slices.Contains(words, plaintext.Fold(status)) {
			return stage
		}
	}
	return contract.UnknownStage
}
