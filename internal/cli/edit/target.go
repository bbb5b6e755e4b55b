package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
)

// A Target is a field, at any depth, of a contract in some format.
type Target struct {
	Field  *contract.Field
	Format string
	// Name is the path from the model's name on, such as orders.address.city, and Path is the same without the model's name.
	Name, Path string
	contract   *contract.Contract
	model      *contract.Model
}

// Find returns the field that a name such as total, address.city or orders.total means.
func Find(contracts []*contract.Contract, name string) (Target, error) {
	return find(targetsIn(contracts), name)
}

// FindSuccessor returns the name by which a mark on t refers to the field that takes its place. A name means a field beside t
// before any other.
func (t Target) FindSuccessor(contracts []*contract.Contract, name string) (string, error) {
	all := targetsIn(contracts)
	sibling := strings.TrimSuffix(t.Name, t.Field.Name) + name
	if slices.ContainsFunc(all, func(other Target) bool { return other.Name == sibling && other.Field != t.Field }) {
		return name, nil
	}
	successor, err := find(all, name)
	switch {
	case err != nil:
		return "", err
	case successor.Field == t.Field:
		return "", fmt.Errorf("%s cannot take its own place", contract.Quote(name))
	case successor.model == t.model:
		return successor.Path, nil
	}
	return successor.Name, nil
}

func find(all []Target, name string) (Target, error) {
	for _, fits := range []func(Target) bool{
		func(t Target) bool { return t.Name == name },
		func(t Target) bool { return t.Path == name && !t.contract.Part },
		func(t Target) bool { return t.contract.Label()+"."+t.Path == name },
		func(t Target) bool { return strings.EqualFold(t.Name, name) || strings.EqualFold(t.Path, name) },
	} {
		found := slices.DeleteFunc(slices.Clone(all), func(t Target) bool { return !fits(t) })
		found = slices.CompactFunc(found, func(a, b Target) bool { return a.Field.Pos == b.Field.Pos })
		switch {
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return Target{}, ambiguous(name, found[0], found[1])
		}
	}
	var names []string
	for _, t := range all {
		names = append(names, t.Path, t.Name)
	}
	if nearest, ok := policy.Nearest(name, names); ok {
		return Target{}, fmt.Errorf("there is no field %s; did you mean %s?", contract.Quote(name), contract.Quote(nearest))
	}
	return Target{}, fmt.Errorf("there is no field %s", contract.Quote(name))
}

func ambiguous(name string, a, b Target) error {
	if a.Name == b.Name {
		a.Name, b.Name = a.contract.Label()+"."+a.Path, b.contract.Label()+"."+b.Path
	}
	if a.Name == b.Name {
		return fmt.Errorf("%s is defined on line %d and on line %d; mark it by hand",
			contract.Quote(name), a.Field.Pos.Line, b.Field.Pos.Line)
	}
	return fmt.Errorf("%s means several fields; name one, such as %s or %s",
		contract.Quote(name), contract.Quote(a.Name), contract.Quote(b.Name))
}

// mostPathsToField bounds a listing of fields, since definitions that use each other can be reached by any number of paths.
const mostPathsToField = 16

// targetsIn lists the named fields of some contracts.
func targetsIn(contracts []*contract.Contract) []Target {
	var l lister
	for _, c := range contracts {
		for _, m := range c.Models {
			l.visits, l.isOpen = map[*contract.Field]int{}, map[*contract.Field]bool{}
			l.listWithin(Target{Field: m.Root, Format: c.Format, Name: m.Name, contract: c, model: m}, m.Root)
		}
	}
	return l.targets
}

type lister struct {
	targets []Target
	visits  map[*contract.Field]int
	// isOpen holds the fields on the way down, which a recursive type leads back to.
	isOpen map[*contract.Field]bool
}

// listWithin lists what f holds. It is the parent's field, or an unnamed one within that.
func (l *lister) listWithin(parent Target, f *contract.Field) {
	if f == nil || l.isOpen[f] || l.visits[f] == mostPathsToField {
		return
	}
	l.visits[f]++
	l.isOpen[f] = true
	defer delete(l.isOpen, f)
	if f.Type.Record != nil {
		for _, member := range f.Type.Record.Fields {
			t := parent
			t.Field, t.Name = member, parent.Name+"."+member.Name
			t.Path = strings.TrimPrefix(t.Name, parent.model.Name+".")
			l.targets = append(l.targets, t)
			l.listWithin(t, member)
		}
	}
	for _, inner := range f.Within() {
		l.listWithin(parent, inner)
	}
}
