package lookml

// A Definition is something that one file says of a name, and others may need to know.
type Definition struct {
	Kind Kind
	Name string
}

// A Kind is a sort of definition.
type Kind int

// The kinds of definition.
const (
	// View is a view other than a refinement.
	View Kind = iota
	// Alias is a name, other than its own, under which an explore has a view.
	Alias
	// Unnested is a view that an explore fills with the elements of an array.
	Unnested
	// Queried is a view that an explore takes from its table.
	Queried
)

// Definitions returns those of the file, in any order.
func (f *File) Definitions() (all []Definition) {
	for name := range f.views {
		all = append(all, Definition{View, name})
	}
	for name := range f.aliases {
		all = append(all, Definition{Alias, name})
	}
	for name := range f.unnested {
		all = append(all, Definition{Unnested, name})
	}
	for name := range f.queried {
		all = append(all, Definition{Queried, name})
	}
	return all
}
