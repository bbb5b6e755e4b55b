package review

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
)

// A usage is the part of a contract that one declaration relies on.
type usage struct {
	contract.Consumer
	everything bool
	models     map[*contract.Model]bool
	// parents lead to the fields in use, which are in used with all they hold.
	parents map[*contract.Field]bool
	used    contract.Closure
}

// usageOf looks up a declaration's fields in old. If any is unknown there and at
// the tip of the base too, the usage is of everything.
func usageOf(d contract.Consumer, old, base *contract.Contract) (u usage, unknown []string) {
	u, later := newUsage(d), newUsage(d)
	for _, path := range d.Fields {
		if !u.addFrom(old, path) && !later.addFrom(base, path) && path != "*" {
			unknown = append(unknown, path)
		}
	}
	u.everything = len(d.Fields) == 0 || len(unknown) > 0 || slices.Contains(d.Fields, "*")
	return u, unknown
}

func newUsage(d contract.Consumer) usage {
	return usage{Consumer: d, models: map[*contract.Model]bool{}, parents: map[*contract.Field]bool{}, used: contract.NewClosure()}
}

func (u usage) addFrom(c *contract.Contract, path string) (found bool) {
	for _, m := range c.Models {
		if u.addFromModel(m, c.ID, strings.ReplaceAll(path, "[]", "")) {
			u.models[m], found = true, true
		}
	}
	return found
}

// addFromModel adds what a path means in m, with or without the model's name.
func (u usage) addFromModel(m *contract.Model, contractID, path string) bool {
	found := u.add(m.Record, path)
	for _, name := range []string{m.Name, contractID} {
		switch rest, ok := cutStep(path, name); {
		case !ok:
		case rest == "*" || rest == "" && name == m.Name && !found:
			u.used.Records[m.Record] = true
			u.used.Add(m.Record.Fields...)
			found = true
		case u.add(m.Record, rest):
			found = true
		}
	}
	return found
}

func (u usage) add(r *contract.Record, path string) (found bool) {
	for _, f := range r.Fields {
		rest, ok := cutStep(path, f.Name)
		if !ok {
			continue
		}
		if rest == "" {
			u.used.Add(f)
			found = true
			continue
		}
		// A path goes through the items of arrays and the values of maps unnamed.
		var chain []*contract.Field
		for ; f != nil && !slices.Contains(chain, f); f = f.Type.Elem {
			if chain = append(chain, f); f.Type.Record != nil && u.add(f.Type.Record, rest) {
				for _, parent := range chain {
					u.parents[parent], u.parents[parent.Type.Key] = true, true
				}
				found = true
			}
		}
	}
	return found
}

// cutStep cuts a name, which may itself hold dots, off the front of a path.
func cutStep(path, name string) (rest string, ok bool) {
	if name == "" || len(path) < len(name) || !strings.EqualFold(path[:len(name)], name) {
		return "", false
	}
	if rest = path[len(name):]; rest == "" {
		return "", true
	}
	return strings.CutPrefix(rest, ".")
}

// minds reports whether the consumer wants to be asked about such a change.
func (u usage) minds(c diff.Change) bool {
	return (isBreak(c) || u.Strict && c.Rule.Widens) && !slices.Contains(u.Tolerates, c.Rule.ID)
}

// covers reports whether the consumer relies on the target.
func (u usage) covers(t diff.Target) bool {
	switch {
	case u.everything || t.Model == nil:
		return true
	case t.Field != nil:
		return u.parents[t.Field] || u.used.Fields[t.Field]
	case t.Record != nil:
		return u.used.Records[t.Record]
	}
	return u.models[t.Model]
}
