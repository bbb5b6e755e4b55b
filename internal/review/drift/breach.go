// Package drift holds contracts against the sources of their tables: the migrations, dumps and models of a repository.
//
// [Check] lists the promises of one model that one table does not keep. A [Survey] finds the tables of a contract in one tree, and
// [Compare] says which of those breaches a change brings about, and where.
package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// A Facet is a sort of promise. Its values go into the fingerprints of stored waivers.
type Facet string

// The facets.
const (
	OfTable  Facet = "table"
	OfColumn Facet = "column"
	OfType   Facet = "type"
	OfNulls  Facet = "nulls"
	OfValues Facet = "values"
	OfKey    Facet = "key"
)

// A Proof says how sure it is that the data breaks a promise, or can.
type Proof int

// The proofs, the strongest first.
const (
	// Contradicted means that the source says otherwise.
	Contradicted Proof = iota
	// Unenforced means that the source merely does not see to it. The application may, and a check on the data can tell.
	Unenforced
	// Unknown means that the source could not be read that far.
	Unknown
)

// A Breach is one promise of a model that a table does not keep.
type Breach struct {
	Facet Facet
	Proof Proof
	// Fields has the field that the promise is about, or those of a key. It is empty for the table.
	Fields []*contract.Field
	// Pos is where the contract makes the promise.
	Pos contract.Position
	// Column is the table's column for the first of the Fields, if it has one.
	Column *schema.Column
	// Type is that column's type.
	Type contract.Type
	// Listed has the values that the contract allows, and Unlisted the column's others. That is empty for a column without a list.
	Listed, Unlisted []string
	// IsPrimary is set for a primary key.
	IsPrimary bool
}

// ColumnName returns what the database calls a field.
func ColumnName(f *contract.Field) string {
	return strings.Trim(cmp.Or(f.Physical.Value, f.Name), "\"`")
}

// columnNames returns, sorted and in lower case, the columns that the promise is about.
func (b Breach) columnNames() []string {
	var names []string
	for _, f := range b.Fields {
		names = append(names, strings.ToLower(ColumnName(f)))
	}
	slices.Sort(names)
	return names
}

// A promise identifies what a breach is about.
type promise struct {
	facet   Facet
	columns string
}

func (b Breach) promise() promise { return promise{b.Facet, strings.Join(b.columnNames(), "\x00")} }

// A breachSet has the breaches of one table by their promises.
type breachSet map[promise]Breach

// breachesOf is Check as a set.
func breachesOf(m *contract.Model, b Binding) breachSet {
	set := breachSet{}
	for _, breach := range Check(m, b.Table, b.Schema.Dialect) {
		set[breach.promise()] = breach
	}
	return set
}

// covering returns the breach that lets in as much as another does. It is of the same promise, or leaves nothing of that to keep.
func (set breachSet) covering(b Breach) (_ Breach, exists bool) {
	promises := []promise{{facet: OfTable}, b.promise()}
	for _, name := range b.columnNames() {
		promises = append(promises, promise{OfColumn, name})
	}
	for _, p := range promises {
		if known, isKnown := set[p]; isKnown && !b.isWorseThan(known) {
			return known, true
		}
	}
	return Breach{}, false
}

// isWorseThan reports whether the breach lets in more than an earlier one of the same promise did.
func (b Breach) isWorseThan(earlier Breach) bool {
	switch {
	case b.Facet != earlier.Facet:
		return false
	case earlier.Proof == Unknown:
		return b.Facet == OfType && b.Proof == Unknown && b.Column.Declaration != earlier.Column.Declaration
	case b.Facet == OfType:
		return b.Proof == Unknown || !fits(b.Type, earlier.Type)
	case b.Facet == OfValues && len(earlier.Unlisted) > 0:
		return len(b.Unlisted) == 0 || len(missingFrom(earlier.Unlisted, b.Unlisted)) > 0
	}
	return false
}

// missingFrom returns those of some values that a list lacks.
func missingFrom(list, values []string) []string {
	isListed := make(map[string]bool, len(list))
	for _, value := range list {
		isListed[value] = true
	}
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return isListed[value] })
}
