// Package contract is the one model into which every format is read. It holds
// what a contract says, and where it says so; it neither reads nor judges.
package contract

import (
	"regexp"
	"slices"
)

// A Contract is a producer's promise about some data.
type Contract struct {
	// ID is the identity that the contract declares, or else its file's stem.
	ID     string
	Format string
	Pos    Position
	// Version is kept as written, since YAML would read 1.10 as 1.1.
	Version Text
	Status  Status

	Models    []*Model
	Servers   []Server
	Promises  []Promise
	Consumers []Consumer
	Evolution Evolution
	Traits    []Trait
}

// Path returns the file that holds the contract.
func (c *Contract) Path() string { return c.Pos.Path }

var uuid = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

// Label returns what to call the contract in a sentence: its id, unless that is
// a UUID and something more telling is at hand.
func (c *Contract) Label() string {
	if !uuid.MatchString(c.ID) {
		return c.ID
	}
	if name := c.trait(TraitName); name != "" {
		return name
	}
	if len(c.Models) == 1 {
		return c.Models[0].Name
	}
	return c.ID
}

// Owner returns whom the contract names as its producer, if anyone.
func (c *Contract) Owner() string { return c.trait(TraitOwner) }

func (c *Contract) trait(name string) string {
	if i := slices.IndexFunc(c.Traits, func(t Trait) bool { return t.Name == name }); i >= 0 {
		return c.Traits[i].Value
	}
	return ""
}

// FieldCount counts the fields, nested ones too. A definition that several
// fields share counts once.
func (c *Contract) FieldCount() int {
	all := NewClosure()
	for _, m := range c.Models {
		all.Add(m.Record.Fields...)
	}
	count := 0
	for f := range all.Fields {
		if f.Name != "" {
			count++
		}
	}
	return count
}

// A Server is a place where the data lives.
type Server struct {
	Name string
	Pos  Position
	// Local marks a development server, on which no consumer relies.
	Local  bool
	Traits []Trait
}

// A Status is a contract's place in its life.
type Status struct {
	Text
	Stage Stage
}

// A Stage is what a status means, whatever word was used for it.
type Stage int

// A contract that states no status is Active.
const (
	Active Stage = iota
	Draft
	Deprecated
	Retired
	UnknownStage
)

// A Trait is anything a contract says that has no structure of its own in the
// model. Readers keep every key they do not otherwise use as one, which is how
// no edit goes unreported.
type Trait struct {
	Kind  TraitKind
	Name  string
	Value string
	Pos   Position
	// Default is set when the value only spells out what silence would mean.
	Default bool
	// About names the allowed value that the trait describes, if any. Such a
	// trait comes and goes with its value.
	About string
}

// Traits that are read back by name.
const (
	TraitName  = "name"
	TraitOwner = "owner"
	TraitTable = "table"
	TraitTopic = "topic"
)

// A TraitKind says what an edit of a trait can mean for consumers.
type TraitKind int

// The kinds of trait, from harmless to grave.
const (
	Metadata TraitKind = iota
	Prose
	Owner
	Classification
	Location
	// Suspect traits have an unknown key whose words suggest that it bears on the data.
	Suspect
	Meaning
	// Opaque traits bear on the data in a way that is not understood.
	Opaque
)
