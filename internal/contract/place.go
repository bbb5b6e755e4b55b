package contract

import (
	"cmp"
	"slices"
	"strings"
)

// This file says where in a warehouse a model's table lies.

// A Place is a table's name in a warehouse, in lower case. It has no database, since that usually differs between environments.
type Place struct {
	Table string
	// Schemas has each schema that the contract puts the table in. It is empty where the table may lie in any.
	Schemas []string
}

// PlaceOf returns where a model of the contract lies. It returns false for a message, or a type of a schema language, that names
// no table.
func (c *Contract) PlaceOf(m *Model) (_ Place, isTable bool) {
	stated := cmp.Or(m.Trait(TraitTable), c.tableInWarehouse(m))
	if len(c.Models) == 1 {
		stated = cmp.Or(stated, c.Trait(TraitTable))
	}
	if m.IsShared || m.Message != nil || stated == "" && !m.IsTable() {
		return Place{}, false
	}
	parts := partsOfName(cmp.Or(stated, m.Physical.Value, m.Name))
	if len(parts) > 0 && isPlaceholder(parts[len(parts)-1]) {
		parts = partsOfName(m.Name)
	}
	if len(parts) == 0 {
		return Place{}, false
	}
	place := Place{Table: parts[len(parts)-1]}
	if len(parts) > 1 {
		place.Schemas = []string{parts[len(parts)-2]}
	} else {
		place.Schemas = c.schemasOf(m)
	}
	if slices.ContainsFunc(place.Schemas, isPlaceholder) {
		place.Schemas = nil
	}
	return place, true
}

// tableInWarehouse returns the name that a model states for one warehouse, as with postgresTable. The contract's own goes first.
func (c *Contract) tableInWarehouse(m *Model) (name string) {
	for _, t := range m.Traits {
		warehouse, isOfTable := strings.CutSuffix(strings.ToLower(t.Name), TraitTable)
		if t.Kind == Location && isOfTable && (name == "" || warehouse == c.Warehouse) {
			name = t.Value
		}
	}
	return name
}

// HasTables reports whether any model of the contract has a place in a warehouse.
func (c *Contract) HasTables() bool {
	return slices.ContainsFunc(c.Models, func(m *Model) bool {
		_, isTable := c.PlaceOf(m)
		return isTable
	})
}

// schemasOf returns the schemas that a model names or, if it names none, those of the contract and its servers.
func (c *Contract) schemasOf(m *Model) []string {
	if own := schemasIn(m.Traits); len(own) > 0 {
		return own
	}
	schemas := schemasIn(c.Traits)
	isInUse := len(schemas) > 0
	for _, s := range c.Servers {
		named := schemasIn(s.Traits)
		schemas = append(schemas, named...)
		isInUse = isInUse || len(named) > 0 && !s.Local
	}
	if !isInUse {
		// The schema of a development server does not say where consumers find the table.
		return nil
	}
	return schemas
}

var schemaTraits = []string{"schema", "dataset", "dataset path"}

func schemasIn(traits []Trait) []string {
	var schemas []string
	for _, t := range traits {
		if t.Kind != Location || t.Default || !slices.Contains(schemaTraits, t.Name) {
			continue
		}
		if isPlaceholder(t.Value) {
			schemas = append(schemas, t.Value)
		} else if parts := partsOfName(t.Value); len(parts) > 0 {
			schemas = append(schemas, parts[len(parts)-1])
		}
	}
	return schemas
}

// partsOfName splits a name such as warehouse.shop.orders or project:shop.orders, and drops its quotes.
func partsOfName(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(".:/\"`[]", r) })
}

// isPlaceholder reports whether some of a name is only filled in on deployment.
func isPlaceholder(name string) bool { return strings.ContainsAny(name, "{}<$*") }
