package review

// This file gives the dbt models that a change reaches the columns that their SQL gives, before they are compared.

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/lineage"
)

// modelColumns is what reading the SQL of models has found, besides their columns.
type modelColumns struct {
	// culprits has the edit that takes each of the dropped columns out of its model.
	culprits map[*contract.Field]culprit
	// unresolved are the models whose columns the change may alter, and of which only the YAML can be compared.
	unresolved []unresolvedModel
	// dependencies are the files that could make a difference.
	dependencies format.Inputs
}

// adoptColumnsOfSQL replaces the contracts of the models that the change reaches. It does not ask which of them are promises,
// since the consumers that make them so are looked up by their columns.
func (s *sides) adoptColumnsOfSQL(ctx context.Context) error {
	search, err := newModelSearch(s)
	if search == nil {
		return err
	}
	if err := search.run(ctx); err != nil {
		return err
	}
	s.models = modelColumns{culprits: map[*contract.Field]culprit{}, dependencies: search.dependencies}
	a := &adoption{modelSearch: search, described: map[string]*contract.Contract{}, blamer: newBlamer(s, search.causes)}
	if a.supposed, err = search.suppose(ctx); err != nil {
		return err
	}
	for _, c := range builtModels(s.proposed) {
		a.described[c.Code] = c
	}
	old, proposed := map[*contract.Contract]*contract.Contract{}, map[*contract.Contract]*contract.Contract{}
	for _, code := range slices.Sorted(maps.Keys(search.builds)) {
		for _, p := range search.pairs[code] {
			adopted, err := a.adopt(ctx, p, search.builds[code])
			if err != nil {
				return err
			}
			if adopted != p {
				old[p.Old], proposed[p.New] = adopted.Old, adopted.New
			}
		}
	}
	oldFiles := s.old.Replacing(old)
	s.base, s.old, s.proposed = s.base.With(oldFiles), s.old.With(oldFiles), s.proposed.With(s.proposed.Replacing(proposed))
	return nil
}

// An adoption works out the columns of the models that a search has resolved.
type adoption struct {
	*modelSearch
	// described has the models after the change, by the paths of their code.
	described map[string]*contract.Contract
	blamer    *blamer
	supposed  *supposition
}

// adopt returns the two versions of a model as they are to be compared.
func (a *adoption) adopt(ctx context.Context, p modelPair, b build) (modelPair, error) {
	switch {
	case p.Old.Status.Stage == contract.Retired || p.New.Status.Stage == contract.Retired:
		return p, nil // a disabled model has no table
	case !b.isResolved():
		return a.adoptUnresolved(ctx, p, b)
	case b.droppedIfCode() != "":
		a.models.unresolved = append(a.models.unresolved, unresolvedModel{old: p.Old, code: p.New.Code, build: b})
	}
	if p.Old == p.New && len(b.dropped()) == 0 {
		return p, nil
	}
	was, is := fieldsByColumn(p.Old), fieldsByColumn(p.New)
	gave, gives := namesOfOutputs(b.old), b.namesGiven()
	// What the YAML lists in vain is compared only as long as both sides list it. But it may know the warehouse's name for a column.
	hasUnnamed := slices.ContainsFunc(b.old.Outputs, isUnnamed)
	old := slices.DeleteFunc(slices.Clone(p.Old.Models[0].Fields()), func(f *contract.Field) bool {
		return !gave[columnOf(f)] && is[columnOf(f)] == nil && !hasUnnamed
	})
	next := slices.DeleteFunc(slices.Clone(p.New.Models[0].Fields()), func(f *contract.Field) bool {
		return gave[columnOf(f)] && !gives[columnOf(f)]
	})
	isDone := map[string]bool{}
	for _, column := range b.old.Outputs {
		if isDone[column.Name] || isUnnamed(column) {
			continue
		}
		isDone[column.Name] = true
		before, after := was[column.Name], is[column.Name]
		if before == nil {
			before = beforeItWasListed(after, column, b.old)
			old = append(old, before)
		}
		if !gives[column.Name] {
			var err error
			if a.models.culprits[before], err = a.blamer.find(column, b); err != nil {
				return p, err
			}
		} else if after == nil {
			next = append(next, a.noLongerListed(before, b.next))
		}
	}
	return modelPair{Old: withFields(p.Old, old), New: withFields(p.New, next)}, nil
}

// beforeItWasListed returns the field of a column that the old YAML does not list. The new YAML may, and then only spells out
// what the column has been all along.
func beforeItWasListed(listed *contract.Field, column lineage.Column, q *lineage.Query) *contract.Field {
	f := contract.Field{Element: contract.Element{Name: column.Name}, Nulls: contract.Permit{State: contract.Allowed}}
	if listed != nil {
		f = *listed
		f.Promises, f.Deprecated = nil, contract.Deprecation{}
		f.Traits = slices.DeleteFunc(slices.Clone(f.Traits), func(t contract.Trait) bool { return t.Kind == contract.Prose })
	}
	f.Pos = contract.Position{Path: cmp.Or(column.Path, q.Path), Line: max(column.Line, 1), Column: 1}
	return &f
}

// noLongerListed returns the field of a column that the SQL still gives, and the new YAML does not list. It has lost its tests,
// unless they have moved to a model upstream.
func (a *adoption) noLongerListed(listed *contract.Field, q *lineage.Query) *contract.Field {
	f := *listed
	f.Pos, f.Promises = contract.Start(q.Path), nil
	for _, name := range q.Inputs {
		if upstream := a.described[name]; upstream != nil && len(listed.Promises) > 0 {
			if moved := fieldsByColumn(upstream)[columnOf(listed)]; moved != nil && len(moved.Promises) > len(f.Promises) {
				f.Promises = moved.Promises
			}
		}
	}
	return &f
}

// columnOf returns a field's name as the outputs of a query have it.
func columnOf(f *contract.Field) string { return strings.ToLower(strings.Trim(f.Name, "`\"")) }

func fieldsByColumn(c *contract.Contract) map[string]*contract.Field {
	fields := map[string]*contract.Field{}
	for _, f := range c.Models[0].Fields() {
		fields[columnOf(f)] = f
	}
	return fields
}

// withFields returns a copy of a model's contract, which may be cached and shared.
func withFields(c *contract.Contract, fields []*contract.Field) *contract.Contract {
	edited, root, record := *c, *c.Models[0].Root, *c.Models[0].Record()
	record.Fields = fields
	root.Type.Record = &record
	edited.Models = []*contract.Model{c.Models[0].WithRoot(root)}
	return &edited
}
