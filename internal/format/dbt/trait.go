package dbt

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
)

// targetDefault stands for a schema or a database that is left to the profile. It is part of stored fingerprints.
const targetDefault = "the target's"

// applySettings states how firm a promise the model is, where its table lies, and who owns it.
func (r *reader) applySettings(c *contract.Contract, s settings) {
	enforced, enabled, access := s.flag("contract", false), s.flag("enabled", true), s.or("access", "protected")
	// An ephemeral model has no table, and a view keeps no constraints.
	materializations := map[string]int64{"ephemeral": -1}
	if r.hasConstraints {
		materializations["table"], materializations["incremental"] = 1, 1
	}
	c.Traits = append(c.Traits,
		standingTrait("enforcement", enforced, map[string]int64{"true": 1}),
		standingTrait("access", access, map[string]int64{"private": -1, "public": 1}),
		standingTrait("materialization", s.or("materialized", "view"), materializations),
		newTrait(contract.Location, "schema", s.or("schema", targetDefault)),
		newTrait(contract.Location, "database", s.or("database", targetDefault)),
	)
	if unpacked := s[unpackedKey]; unpacked.Value != "" {
		c.Traits = append(c.Traits, newTrait(contract.Opaque, "configuration", unpacked))
	}
	if conditions := s[conditionsKey]; conditions.Value != "" {
		c.Traits = append(c.Traits, newTrait(contract.Opaque, "conditions of the configuration", conditions))
	}
	c.Traits = append(c.Traits, r.grantTraits(s)...)
	if isTemplate(enabled.Value) {
		c.Traits = append(c.Traits, newTrait(contract.Opaque, "enabled", enabled))
	}
	r.applyGroup(c, s["group"])

	c.Enforced = enforced.Value == "true"
	mayBePublic := access.Value == "public" || isTemplate(access.Value)
	c.Informal = enforced.Value == "false" && !mayBePublic
	if enabled.Value == "false" {
		c.Informal = true
		c.Status.Text, c.Status.Stage = contract.Text{Value: "disabled", Pos: enabled.Pos}, contract.Retired
	}
}

// applyGroup notes the model's group, whose owner is the model's unless that names its own.
func (r *reader) applyGroup(c *contract.Contract, group contract.Text) {
	if group.Value == "" {
		return
	}
	c.Traits = append(c.Traits, newTrait(contract.Owner, "group", group))
	if owner := r.project.owners[group.Value]; owner != "" && c.Owner() == "" {
		c.Traits = append(c.Traits, newTrait(contract.Owner, contract.TraitOwner, contract.Text{Value: owner, Pos: group.Pos}))
	}
}

// grantTraits returns a trait for each privilege of each role, so that to add one differs from taking one away.
func (r *reader) grantTraits(s settings) []contract.Trait {
	var traits []contract.Trait
	if computed := s[allGrantsKey]; computed.Value != "" {
		traits = append(traits, newTrait(contract.Suspect, allGrantsKey, computed))
	}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		privilege, isGrant := strings.CutPrefix(key, grantsKey)
		if !isGrant {
			continue
		}
		for _, role := range slices.Compact(slices.Sorted(strings.FieldsSeq(s[key].Value))) {
			granted := contract.Text{Value: "true" + r.project.variablesIn(role), Pos: s[key].Pos}
			traits = append(traits, newTrait(contract.Suspect, "grant of "+privilege+" to "+role, granted))
		}
	}
	return traits
}

func newTrait(kind contract.TraitKind, name string, t contract.Text) contract.Trait {
	return contract.Trait{Kind: kind, Name: name, Value: t.Value, Pos: t.Pos, Default: t.Value == targetDefault}
}

// standingTrait returns a trait whose values are ranked. A template has no rank, and so is opaque.
func standingTrait(name string, t contract.Text, ranks map[string]int64) contract.Trait {
	if isTemplate(t.Value) {
		return newTrait(contract.Opaque, name, t)
	}
	trait := newTrait(contract.Ranked, name, t)
	trait.Rank = ranks[t.Value]
	return trait
}
