package validate

import (
	"maps"
	"slices"

	"github.com/countersign/countersign/internal/valueset"
)

// A node checks the values of one field.
type node struct {
	// notNull is nil where they may be null.
	notNull *Rule
	// unwrap, if set, gives the value that a spelling of the format's own stands for.
	unwrap func(valueset.Value) valueset.Value
	// The other tests would only repeat that a value is of the wrong type. A union's has choices in place of a function.
	typed   test
	choices []*node
	tests   []test

	members []member
	listed  map[string]*member
	// unexpected is nil where further members are allowed.
	unexpected *Rule
	// key checks the names of further members, and elem their values and an array's items.
	key, elem *node
}

type test struct {
	rule  *Rule
	holds func(valueset.Value) valueset.Truth
}

type member struct {
	*node
	// alias is another name that it may go by.
	name, alias string
	// required is nil where it may be absent.
	required *Rule
}

// A walk is the check of one value.
type walk struct {
	faults []Fault
	// choices counts the variants tried, which unions within unions multiply.
	choices int
}

const mostChoices = 1_000_000

func (n *node) check(faults []Fault, v valueset.Value) []Fault {
	w := walk{faults: faults}
	w.value(n, v)
	return w.faults
}

func (w *walk) note(rule *Rule, v valueset.Value, truth valueset.Truth) {
	if truth != yes && rule != nil {
		w.faults = append(w.faults, Fault{rule, v, truth == maybe})
	}
}

func (w *walk) value(n *node, v valueset.Value) {
	if v == nil {
		w.note(n.notNull, nil, no)
		return
	}
	if n.unwrap != nil {
		v = n.unwrap(v)
	}
	truth := w.typed(n, v)
	w.note(n.typed.rule, v, truth)
	if truth == no {
		return
	}
	for _, t := range n.tests {
		w.note(t.rule, v, t.holds(v))
	}
	switch v := v.(type) {
	case map[string]valueset.Value:
		w.object(n, v)
	case []valueset.Value:
		for i := 0; n.elem != nil && i < len(v); i++ {
			w.value(n.elem, v[i])
		}
	}
}

func (w *walk) typed(n *node, v valueset.Value) valueset.Truth {
	if n.typed.holds != nil {
		return n.typed.holds(v)
	}
	truth, before := truthOf(n.typed.rule == nil), len(w.faults)
	for i := 0; i < len(n.choices) && truth != yes; i++ {
		if w.choices++; w.choices > mostChoices {
			return maybe
		}
		w.value(n.choices[i], v)
		truth, w.faults = max(truth, certainty(w.faults[before:])), w.faults[:before]
	}
	return truth
}

func (w *walk) object(n *node, members map[string]valueset.Value) {
	found := 0
	for i := range n.members {
		m := &n.members[i]
		v, present := members[m.name]
		if !present && m.alias != "" {
			v, present = members[m.alias]
		}
		if present {
			w.value(m.node, v)
			found++
		} else {
			w.note(m.required, nil, no)
		}
	}
	// A field that is listed twice is found twice.
	isAllListed := found == len(members) && len(n.listed) >= len(n.members)
	if isAllListed || n.unexpected == nil && n.key == nil && n.elem == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		switch {
		case n.listed[name] != nil:
		case n.unexpected != nil:
			w.note(n.unexpected, name, no)
		default:
			if n.key != nil {
				w.value(n.key, name)
			}
			if n.elem != nil {
				w.value(n.elem, members[name])
			}
		}
	}
}
