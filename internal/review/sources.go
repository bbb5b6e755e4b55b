package review

// This file decides which sources a change edits, and has package drift compare them.

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/diff/match"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/drift"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/tree"
)

func mayBeOfSource(name string) bool { return source.MayNeed(path.Base(name)) }

// editsOfSources returns those of some edited paths that may be a part of a source, going by names alone.
func editsOfSources(in Input, edited []string, named []policy.Source) []string {
	edited = slices.DeleteFunc(slices.Clone(edited), func(name string) bool { return !mayBeOfSource(name) })
	if len(edited) == 0 {
		return nil
	}
	sources := slices.Concat(source.Find(in.Base), source.Find(in.Head))
	for _, entry := range named {
		if src, exists := source.At(in.Base, entry.Path); exists && !entry.IsNone() {
			sources = append(sources, src)
		}
	}
	return slices.DeleteFunc(edited, func(name string) bool {
		return !source.IsMigrationInCode(name) && !slices.ContainsFunc(sources, func(s source.Source) bool { return s.MayDependOn(name) })
	})
}

// mayDrift reports, without fetching anything, whether some edited paths could break a contract through its source. It spares a
// repository without contracts the calls that it takes to be sure of that.
func (in Input) mayDrift(ctx context.Context, edited, sourceEdits []string) (bool, error) {
	if has(in.governingTree(), policy.Path) {
		// The policy can name any file as a source.
		return slices.ContainsFunc(edited, mayBeOfSource), nil
	}
	if len(sourceEdits) == 0 {
		return false, nil
	}
	usual := discover.Scope{Policy: &policy.Policy{}, Anywhere: in.Anywhere}
	if slices.ContainsFunc(slices.Collect(maps.Keys(in.Base)), func(name string) bool { return usual.Includes(in.Base, name) }) {
		return true, nil
	}
	if in.Organisation == nil || in.DefaultPolicy == nil {
		return in.DefaultPolicy != nil, nil
	}
	// The organisation's policy can have contracts looked for elsewhere.
	defaults, err := in.Organisation.Find(ctx, path.Join(path.Dir(in.Repository), policy.DefaultsRepository))
	if err != nil || defaults.ID != 0 {
		return true, err
	}
	isIndexed, err := in.Organisation.Indexed(ctx)
	return !isIndexed, err
}

// haveSources reports whether any of some contracts can be bound to a source.
func haveSources(contracts []*contract.Contract) bool {
	return slices.ContainsFunc(contracts, func(c *contract.Contract) bool { return len(drift.SubjectsOf(nil, c)) > 0 })
}

// migrationsIn returns a test of whether a file of a tree is a migration. What it reads was read once, when it ran.
func migrationsIn(files tree.Tree) func(name string) bool {
	sources := slices.DeleteFunc(source.Find(files), func(s source.Source) bool { return s.Kind != source.Migrations })
	return func(name string) bool {
		return saysMigration.MatchString(name) && slices.ContainsFunc(sources, func(s source.Source) bool { return s.MayDependOn(name) })
	}
}

// saysMigration keeps numbered reports, and the queries that a changelog merely could include, from being taken for migrations.
var saysMigration = regexp.MustCompile(`(?i)migrat|changelog|drizzle/|(^|/)V\d[^/]*__|\.up\.sql$`)

// compareSources judges the sources on the two sides of a change, given how its contracts are paired.
func compareSources(ctx context.Context, c *change, pairs *match.Set[*contract.Contract]) (*drift.Comparison, error) {
	subjects := c.subjectsOfDrift(pairs)
	if len(subjects) == 0 || c.filesAreNamed {
		return &drift.Comparison{}, nil
	}
	after := c.policies.after
	if after.isBroken() {
		after = c.policies.before
	}
	before := drift.NewSurvey(c.sides.beforeFiles, c.policies.before.Policy, c.oldContracts)
	return drift.Compare(ctx, before.After(c.sides.afterFiles, after.Policy), subjects)
}

// subjectsOfDrift returns the models whose drift the change can alter: all of them if it edits a source or the policy, and otherwise those
// of the contracts that it edits.
func (c *change) subjectsOfDrift(edited *match.Set[*contract.Contract]) []drift.Subject {
	pairs := slices.Clone(edited.Pairs)
	if len(c.sides.sourceEdits) > 0 || c.policies.editsRules() {
		pairs = append(pairs, unchanged(inBoth(c.oldContracts, c.newContracts))...)
	}
	var subjects []drift.Subject
	for _, p := range pairs {
		if c.standsAlone(p.Old) && !p.New.Release.IsCopy {
			subjects = append(subjects, drift.SubjectsOf(p.Old, p.New)...)
		}
	}
	for _, added := range edited.Added {
		// A further release promises anew only what its predecessor has not.
		if c.standsAlone(added) && !added.Release.IsCopy {
			subjects = append(subjects, drift.SubjectsOfRelease(c.familiesBefore.Predecessor(added), added)...)
		}
	}
	return subjects
}

// lostSources returns the sources that a change unbinds each contract from. Where the policy is edited it lists the old version too.
func (c *change) lostSources(compared *comparison) map[*contract.Contract][]string {
	lost := map[*contract.Contract][]string{}
	for _, u := range compared.sources.Unbindings {
		lost[u.New] = union(lost[u.New], []string{u.Name()})
		if c.policies.isEdited {
			lost[u.Old] = lost[u.New]
		}
	}
	return lost
}

// unstatedMoves returns a change for each table that a finding leaves behind without saying so. To state a name or a schema for the first
// time is no break, unless the source shows that it is a new one.
func unstatedMoves(f *Finding, changes []diff.Change, moves []drift.Move) (unstated []diff.Change) {
	for _, m := range moves {
		isStated := slices.ContainsFunc(changes, func(c diff.Change) bool {
			isMove := c.Rule == diff.ModelRenamed || c.Rule == diff.ModelRemoved || c.Rule == diff.LocationChanged
			return isMove && (c.Targets[0].Model == m.OldModel || c.Targets[0].Model == nil)
		})
		if m.Old == f.Old && m.New == f.New && !isStated {
			unstated = append(unstated, m.Change())
		}
	}
	return unstated
}
