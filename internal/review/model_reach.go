package review

// This file finds the dbt models whose columns a change may alter, and resolves no others.

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/diff/match"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/lineage"
)

// A modelPair is the two versions of a model's contract.
type modelPair = match.Pair[*contract.Contract]

// A build is the code of one model, as it resolves before and after a change. A query is nil where there is no SQL.
type build struct {
	old, next *lineage.Query
	// isAffected is set if the change edits the code, or something that may decide its columns.
	isAffected bool
}

func resolves(q *lineage.Query) bool { return q != nil && q.Outputs != nil }

func (b build) isResolved() bool { return resolves(b.old) && resolves(b.next) }

// dropped returns the columns that only the old SQL gives. Both sides must resolve.
func (b build) dropped() []lineage.Column {
	kept := b.namesGiven()
	return slices.DeleteFunc(slices.Clone(b.old.Outputs), func(c lineage.Column) bool { return isUnnamed(c) || kept[c.Name] })
}

// droppedIfCode returns a column that is lost only if what was taken for a comment is code, or "". Both sides must resolve.
func (b build) droppedIfCode() string {
	gave, gives := namesOfOutputs(b.old), namesOfOutputs(b.next)
	for _, name := range b.old.OtherNames {
		if !gave[name] && !gives[name] && !positionalName.MatchString(name) && !slices.Contains(b.next.OtherNames, name) {
			return name
		}
	}
	return ""
}

// positionalName is what lineage calls a column whose name is left to the warehouse.
var positionalName = regexp.MustCompile(`^_col\d+$`)

func isUnnamed(c lineage.Column) bool { return positionalName.MatchString(c.Name) }

// mayDrop reports whether the models downstream may lose a column.
func (b build) mayDrop() bool {
	if !b.isResolved() {
		return b.isAffected
	}
	return len(b.dropped()) > 0
}

func namesOfOutputs(q *lineage.Query) map[string]bool {
	names := make(map[string]bool, len(q.Outputs))
	for _, c := range q.Outputs {
		names[c.Name] = true
	}
	return names
}

// A modelSearch follows a change downstream. It stops at each model that keeps all its columns.
type modelSearch struct {
	*sides
	options       lineage.Options
	before, after *lineage.Reader
	// earlier and layouts have the projects before and after the change.
	earlier, layouts dbt.Layouts
	// pairs has the models that both sides have, and builds those that were resolved, by the path of their new code.
	pairs  map[string][]modelPair
	builds map[string]build
	// causes holds the changed files that can alter columns. It is false for a seed that keeps its header.
	causes map[string]bool
	// dependencies are all that the result depends on.
	dependencies format.Inputs
	// isNoted has the files that are known to be among the dependencies. Each model of a chain names all before it again.
	isNoted map[string]bool
}

// newModelSearch returns nil if there are no dbt models. A file outside their projects, such as a package's macro, can alter them too.
func newModelSearch(s *sides) (*modelSearch, error) {
	old, proposed := builtModels(s.old), builtModels(s.proposed)
	if len(proposed) == 0 {
		return nil, nil
	}
	options := lineage.Options{Warehouse: warehouseOf(s.old.Contracts(), s.policies.base.Policy)}
	m := &modelSearch{
		sides: s, options: options, before: lineage.NewReader(s.beforeFiles, options), after: lineage.NewReader(s.afterFiles, options),
		pairs: map[string][]modelPair{}, builds: map[string]build{}, causes: map[string]bool{}, isNoted: map[string]bool{},
	}
	edited := discover.Pair(without(old, proposed), without(proposed, old)).Pairs
	for _, p := range slices.Concat(edited, unchanged(inBoth(old, proposed))) {
		m.pairs[p.New.Code] = append(m.pairs[p.New.Code], p)
	}
	var err error
	if m.earlier, err = dbt.LayoutsIn(s.beforeFiles); err != nil {
		return nil, err
	}
	if m.layouts, err = dbt.LayoutsIn(s.afterFiles); err != nil {
		return nil, err
	}
	return m, nil
}

// builtModels returns the models that have code in a dbt project.
func builtModels(c *discover.Catalog) []*contract.Contract {
	return slices.DeleteFunc(c.Contracts(), func(one *contract.Contract) bool {
		return one.Code == "" || dbt.RootOf(c.Tree(), one.Code) == ""
	})
}

// run fills in the builds.
func (m *modelSearch) run(ctx context.Context) error {
	models, names, err := m.start()
	if err != nil {
		return err
	}
	var mentions *dbt.Mentions
	for {
		for _, code := range models {
			if _, isKnown := m.builds[code]; isKnown {
				continue
			}
			if m.builds[code], err = m.resolve(ctx, code); err != nil {
				return err
			}
			if m.builds[code].mayDrop() {
				names = append(names, m.namesOf(code)...)
			}
		}
		if len(names) == 0 {
			return nil
		}
		if mentions == nil {
			if mentions, err = dbt.FindMentions(ctx, m.afterFiles, m.layouts); err != nil {
				return err
			}
		}
		models, names = mentions.Models(union(names, nil)), nil
	}
}

// start returns the code of the models, and the names of the other things, at which the search begins.
func (m *modelSearch) start() (models, names []string, _ error) {
	models, names, err := m.startFromFiles()
	if err != nil {
		return nil, nil, err
	}
	described, redirected := m.startFromDescriptions()
	snapshots, err := m.startFromSnapshots()
	if err != nil {
		return nil, nil, err
	}
	return append(models, described...), slices.Concat(names, redirected, snapshots), nil
}

// startFromFiles returns the code of the models that the change edits, and the names of the other things that it edits.
func (m *modelSearch) startFromFiles() (models, names []string, _ error) {
	isMoved := m.movedCode()
	for _, name := range m.changed {
		layout := cmp.Or(m.layouts.Using(m.afterFiles, name), m.earlier.Using(m.beforeFiles, name))
		if layout == nil || isMoved[name] {
			continue
		}
		m.dependencies.Add(layout.Inputs())
		m.causes[name] = true
		old, proposed, err := m.textsOf(name)
		if err != nil {
			return nil, nil, err
		}
		switch layout.RoleOf(name) {
		case dbt.ModelCode:
			models = append(models, name)
		case dbt.Definitions:
			names = slices.Concat(names, dbt.DefinedIn(old), dbt.DefinedIn(proposed))
		case dbt.Seed:
			names = append(names, dbt.NameOf(name))
			m.causes[name] = !bytes.Equal(firstLine(old), firstLine(proposed))
		case dbt.Settings:
			changed := []string{dbt.EveryName}
			if earlier, later := m.earlier[path.Dir(name)], m.layouts[path.Dir(name)]; earlier != nil && later != nil {
				changed = later.NamesChangedFrom(earlier)
			}
			names, m.causes[name] = append(names, changed...), len(changed) > 0
		case dbt.NoRole:
		}
	}
	return models, names, nil
}

// startFromSnapshots returns the names of the snapshots whose definitions in YAML the change edits.
func (m *modelSearch) startFromSnapshots() (names []string, _ error) {
	for _, name := range m.changed {
		if !m.layouts.HoldProperties(m.afterFiles, name) {
			continue
		}
		old, proposed, err := m.textsOf(name)
		if err != nil {
			return nil, err
		}
		if changed := dbt.ChangedSnapshots(name, old, proposed); len(changed) > 0 {
			names, m.causes[name] = append(names, changed...), true
			m.dependencies.Add(m.layouts[dbt.RootOf(m.afterFiles, name)].Inputs())
		}
	}
	return names, nil
}

// movedCode returns the paths that a model's code has left, and those at which it has arrived without an edit.
func (m *modelSearch) movedCode() map[string]bool {
	isMoved := map[string]bool{}
	for code, pairs := range m.pairs {
		if former := pairs[0].Old.Code; !has(m.afterFiles, former) && dbt.NameOf(former) == dbt.NameOf(code) {
			isMoved[former], isMoved[code] = true, m.beforeFiles[former].ID == m.afterFiles[code].ID
		}
	}
	return isMoved
}

func (s *sides) textsOf(name string) (old, proposed []byte, err error) {
	if old, err = dbt.Text(s.beforeFiles, name); err != nil {
		return nil, nil, err
	}
	proposed, err = dbt.Text(s.afterFiles, name)
	return old, proposed, err
}

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.TrimSpace(line)
}

// startFromDescriptions returns the code of the models whose YAML changes in more than its prose, and the names that come to
// stand for other code.
func (m *modelSearch) startFromDescriptions() (models, names []string) {
	for _, code := range slices.Sorted(maps.Keys(m.pairs)) {
		for _, p := range m.pairs[code] {
			hasOtherCode := m.beforeFiles[p.Old.Code].ID != m.afterFiles[code].ID
			if p.Old.Code != code && hasOtherCode {
				m.causes[code], m.causes[p.Old.Code] = true, true
				models = append(models, code)
			}
			if !isInSorted(m.changed, p.Old.Path()) && !isInSorted(m.changed, p.New.Path()) {
				continue
			}
			changes := diff.Compare(p.Old, p.New).Changes
			if slices.ContainsFunc(changes, func(c diff.Change) bool { return c.Level > contract.Patch }) {
				models = append(models, code)
			}
			if slices.ContainsFunc(changes, func(c diff.Change) bool { return c.Redirects }) {
				names = append(names, p.Old.Names...)
			}
		}
	}
	return models, names
}

// namesOf returns the names by which other models refer to the one in a file.
func (m *modelSearch) namesOf(code string) []string {
	names := []string{dbt.NameOf(code)}
	for _, p := range m.pairs[code] {
		names = append(names, p.Old.Names...)
	}
	return names
}

// resolve reads both versions of the model whose new code is at a path.
func (m *modelSearch) resolve(ctx context.Context, code string) (b build, err error) {
	former := code
	if pairs := m.pairs[code]; len(pairs) > 0 {
		former = pairs[0].Old.Code
	}
	if b.old, err = m.before.Query(ctx, former); err != nil {
		return build{}, err
	}
	if b.next, err = m.after.Query(ctx, code); err != nil {
		return build{}, err
	}
	b.isAffected = m.causes[code] || m.affects(b.old) || m.affects(b.next)
	if layout := m.layouts[dbt.RootOf(m.afterFiles, code)]; layout != nil {
		m.dependencies.Add(layout.Inputs())
	}
	for _, name := range slices.Concat(inputsOf(b.old), inputsOf(b.next)) {
		if !m.isNoted[name] && !m.dependencies.Include(name) {
			m.dependencies.Add(format.Inputs{Paths: map[string]bool{name: true}})
		}
		m.isNoted[name] = true
	}
	return b, nil
}

// affects reports whether the change edits something that may decide the columns of a query. The rows of a seed can do so only
// through something that is not understood, such as a question to the warehouse.
func (m *modelSearch) affects(q *lineage.Query) bool {
	return slices.ContainsFunc(inputsOf(q), func(name string) bool {
		isCause, isChanged := m.causes[name]
		return isCause || isChanged && document.HasEnding(name, ".csv") && len(q.Unknown) > 0
	})
}

func inputsOf(q *lineage.Query) []string {
	if q == nil {
		return nil
	}
	return q.Inputs
}
