package inspect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/validate"
	"github.com/countersign/countersign/internal/valueset"
)

// A column is a field at its place in a row.
type column struct {
	path  string
	field *contract.Field
	// find is nil within an array, where a row has no single value.
	find                  func(record valueset.Value) (v valueset.Value, present bool)
	isNested, isSensitive bool
	// presence counts the rows that have a field which the model does not list.
	presence *measure
}

// get gives null for a field that is absent.
func (c *column) get(record valueset.Value) valueset.Value {
	v, _ := c.find(record)
	return v
}

// member takes nil for the row.
func (c *column) member(r *contract.Record, f *contract.Field) *column {
	name, alias := f.Name, validate.Alias(r, f)
	m := &column{path: name, field: f, isSensitive: validate.IsSensitive(f), find: func(v valueset.Value) (valueset.Value, bool) {
		members, _ := v.(map[string]valueset.Value)
		if v, present := members[name]; present || alias == "" {
			return v, present
		}
		v, present := members[alias]
		return v, present
	}}
	if c == nil {
		return m
	}
	m.path, m.isNested, m.isSensitive = shortened(c.path)+"."+name, true, m.isSensitive || c.isSensitive
	if inner := m.find; c.find == nil {
		m.find = nil
	} else {
		m.find = func(record valueset.Value) (valueset.Value, bool) { return inner(c.get(record)) }
	}
	return m
}

func (c *column) item(f *contract.Field) *column {
	c = cmp.Or(c, &column{})
	return &column{path: shortened(c.path) + "[]", field: f, isNested: true, isSensitive: c.isSensitive}
}

// shortened keeps a chain of definitions from making paths without end.
func shortened(path string) string {
	const longest = 200
	if len(path) > longest {
		return "…"
	}
	return path
}

// rule returns one about the column or, for nil, about the row.
func (c *column) rule(name validate.RuleName, pos contract.Position, demand string) *validate.Rule {
	c = cmp.Or(c, &column{})
	return &validate.Rule{Field: c.path, Name: name, Demand: demand, Pos: pos, Sensitive: c.isSensitive}
}

// withinModel takes the model's name off a path such as orders.id.
func withinModel(m *contract.Model, path string) string {
	if first, rest, ok := strings.Cut(path, "."); ok && (strings.EqualFold(first, m.Name) || strings.EqualFold(first, m.Physical.Value)) {
		return rest
	}
	return path
}

var plainName = regexp.MustCompile(`^[\pL_][\pL\pN_ -]*$`)

// resolve returns the column that a rule names, in any letter case as SQL does, or nil.
func (p *plan) resolve(name string) *column {
	name = strings.Trim(name, `"`)
	within := withinModel(p.model, name)
	for _, path := range [][]string{{name}, strings.Split(name, "."), strings.Split(within, ".")} {
		if c := follow(p.model.Record, path); c != nil {
			return c
		}
	}
	key := strings.ToLower(within)
	if p.further[key] == nil && plainName.MatchString(within) {
		c := (*column)(nil).member(&contract.Record{}, &contract.Field{Element: contract.Element{Name: within}})
		c.presence = &measure{take: func(record valueset.Value) sample {
			if _, present := c.find(record); present {
				return sample{state: taken}
			}
			return sample{state: skipped}
		}}
		p.further[key], p.measures, p.shape.Further = c, append(p.measures, c.presence), append(p.shape.Further, within)
	}
	return p.further[key]
}

func follow(r *contract.Record, path []string) (c *column) {
	for _, name := range path {
		if r == nil {
			return nil
		}
		i := slices.IndexFunc(r.Fields, func(f *contract.Field) bool { return f.Name == name })
		if i < 0 {
			i = slices.IndexFunc(r.Fields, func(f *contract.Field) bool {
				return strings.EqualFold(strings.Trim(f.Name, `"`), name) || strings.EqualFold(cmp.Or(f.Physical.Value, f.Name), name)
			})
		}
		if i < 0 {
			return nil
		}
		c, r = c.member(r, r.Fields[i]), r.Fields[i].Type.Record
	}
	return c
}

// unseen returns a field that a measure needs, and that neither the model nor any row has.
func (p *plan) unseen(m *measure) string {
	if m == nil {
		return ""
	}
	for _, c := range m.columns {
		if c.presence != nil && c.presence.rows == 0 {
			return c.path
		}
	}
	return ""
}
