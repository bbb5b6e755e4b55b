package review

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/tree"
)

// The sides of a change are the files before and after it, and the paths in which those differ.
type sides struct {
	// needReview is false where no file that a review reads has changed. The fields below may then be unset.
	needReview bool
	// policies have only the consumers that their own files declare.
	policies policies
	scope    discover.Scope
	merger   *merger

	// base is the tip, and old and proposed are the two sides. Old differs from the tip only in files that could not be merged.
	base, old, proposed *discover.Catalog
	// baseFiles, beforeFiles and afterFiles are the trees of those three, with their links followed.
	baseFiles, beforeFiles, afterFiles tree.Tree

	// touched are the paths that differ from the merge base.
	touched []string
	// changed are the touched paths that also differ from the tip of the base, and that the review has a use for.
	changed []string
	// modified are the changed paths that existed at the merge base.
	modified []string
	// submodules are the changed submodules that are under review.
	submodules []string
	// lostTargets are the edited files that contracts were linked to, until the base moved or removed them.
	lostTargets tree.Tree
	// contents identifies the changed files for waivers.
	contents string
	// sourceEdits are the paths that differ from both the merge base and the tip, and that may be a part of a table's source.
	sourceEdits []string
	// models is set once the dbt models have the columns of their SQL.
	models modelColumns
}

// readSides reads as little as it takes to find out that a change needs no review, and otherwise both its sides.
func readSides(ctx context.Context, in Input, m *merger) (*sides, error) {
	written := tree.Changed(in.MergeBase, in.Head)
	s := &sides{merger: m}
	s.touched = slices.DeleteFunc(slices.Clone(written), func(path string) bool {
		return !discover.Relevant(path) && !isData(path) && !in.MergeBase[path].Submodule
	})
	s.changed = unlike(in.Base, in.Head, s.touched)
	if !discover.MayUsePrograms(in.Base, s.changed) && !discover.MayUsePrograms(in.Head, s.changed) {
		s.changed = slices.DeleteFunc(s.changed, discover.IsProgram)
	}
	// Through a link, an edit of any file can change a contract, even an edit of a file that the trees leave out.
	writesLink := slices.ContainsFunc(written, func(path string) bool { return in.Head[path].Link })
	mustRead := in.Policy != nil || in.Base.HasLinks() || in.baseHasRelinked() || writesLink
	edited := unlike(in.Base, in.Head, written)
	s.sourceEdits = editsOfSources(in, edited, nil)
	mayDrift, err := in.mayDrift(ctx, edited, s.sourceEdits)
	if err != nil || len(s.changed) == 0 && !mustRead && !mayDrift {
		return s, err
	}

	before, after := m.combine(in.Base, in.MergeBase, in.Head, edited)
	s.policies, err = loadPolicies(ctx, in, before, after)
	if err != nil {
		return nil, err
	}
	mayBeSeed := dbt.SeedsIn(after)
	s.changed = slices.DeleteFunc(s.changed, func(path string) bool {
		return !s.isReadable(path) && !before[path].Submodule && !mayBeSeed(path)
	})
	s.sourceEdits = editsOfSources(in, edited, s.policies.base.Sources)
	if len(s.changed)+len(s.sourceEdits) == 0 && !mustRead {
		return s, nil
	}

	s.scope = s.policies.base.scope(in.Anywhere)
	if err := s.readCatalogs(ctx, in, before, after); err != nil {
		return nil, err
	}
	s.lostTargets, err = findLostTargets(ctx, in, s.base)
	if err != nil {
		return nil, err
	}
	s.settlePaths(in)
	s.needReview = len(s.changed) > 0 || in.Policy != nil || len(s.sourceEdits) > 0 && haveSources(s.old.Contracts())
	return s, nil
}

// isReadable reports whether a path can be a contract, something that one refers to, or a sample that a policy names.
func (s *sides) isReadable(path string) bool {
	return discover.Relevant(path) || s.policies.isSample(path)
}

// readCatalogs reads the tip of the base, and the two sides of the change.
func (s *sides) readCatalogs(ctx context.Context, in Input, before, after tree.Tree) error {
	var last *discover.Catalog
	if in.Memory != nil {
		last = in.Memory.Recall(s.scope.String())
	}
	// The base and the new texts of the changed files are read at the same time. The two sides then reuse both.
	var both errgroup.Group
	both.Go(func() (err error) {
		s.base, err = readBase(ctx, in, s.scope, last)
		return err
	})
	// A replay goes back in time, so the base of its last review has the new texts already.
	fresh := last
	if last == nil || len(unlike(last.Tree(), after, s.changed)) > 0 {
		both.Go(func() (err error) {
			fresh, err = s.scope.LoadOnly(ctx, after, s.changed)
			return err
		})
	}
	err := both.Wait()
	if err != nil {
		return err
	}
	unlistedBefore, unlistedAfter := s.merger.lookups(in.Unlisted)
	s.old, err = s.scope.Load(ctx, before, unlistedBefore, s.base)
	if err != nil {
		return err
	}
	s.proposed, err = s.scope.Load(ctx, after, unlistedAfter, s.old, fresh)
	if err != nil {
		return err
	}
	s.baseFiles, s.beforeFiles, s.afterFiles = s.base.Tree(), s.old.Tree(), s.proposed.Tree()
	return nil
}

// readBase reads the tip of the base, and has the memory keep it. The last catalog that was kept may be nil.
func readBase(ctx context.Context, in Input, scope discover.Scope, last *discover.Catalog) (*discover.Catalog, error) {
	var known []*discover.Catalog
	if last != nil {
		known = append(known, last)
	}
	base, err := scope.Load(ctx, in.Base, in.Unlisted.Base, known...)
	if err == nil && in.Memory != nil {
		in.Memory.Keep(scope.String(), base)
	}
	return base, err
}

// settlePaths corrects the lists of paths by what only the catalogs can tell. It drops the programs and submodules that no
// contract has to do with, and adds what has changed through links.
func (s *sides) settlePaths(in Input) {
	linked, lost := s.changedThroughLinks(), slices.Sorted(maps.Keys(s.lostTargets))
	s.submodules = union(s.changedSubmodules(union(s.changed, linked)), s.unlinkedSubmodules())
	direct := slices.DeleteFunc(s.changed, func(path string) bool { return s.isUnusedSubmodule(path) || s.isUnusedProgram(path) })
	linked = slices.DeleteFunc(linked, s.isUnusedSubmodule)

	s.modified = slices.DeleteFunc(slices.Clone(direct), func(path string) bool { return !has(in.MergeBase, path) })
	s.contents = approval.ContentsOf(in.Head, direct) + approval.ContentsOf(s.afterFiles, linked) + approval.ContentsOf(s.lostTargets, lost)
	indirect := slices.Concat(linked, lost, s.submodules)
	s.touched = union(s.touched, indirect)
	s.changed = union(direct, indirect)
}

func (s *sides) isUnusedProgram(path string) bool {
	return discover.IsProgram(path) && !s.old.Uses(path) && !s.proposed.Uses(path)
}

func (s *sides) isUnusedSubmodule(path string) bool {
	return s.beforeFiles[path].Submodule && !discover.Relevant(path) && !slices.Contains(s.submodules, path)
}

// changedThroughLinks returns the paths that lead through a link, on either side, to something else than before.
func (s *sides) changedThroughLinks() []string {
	if !s.old.HasFollowedLinks() && !s.proposed.HasFollowedLinks() {
		return nil
	}
	var paths []string
	for _, path := range tree.Changed(s.beforeFiles, s.afterFiles) {
		before, after := s.beforeFiles[path], s.afterFiles[path]
		isLinked := before.Target != "" || after.Target != ""
		// A submodule that has only moved along with its folder holds what it did.
		isBumped := before.Submodule && before.ID != after.ID
		if isLinked && (s.isReadable(path) || isBumped) {
			paths = append(paths, path)
		}
	}
	return paths
}

// changedSubmodules returns the changed paths that were submodules under review. A new submodule takes back no promise.
func (s *sides) changedSubmodules(changed []string) []string {
	return slices.DeleteFunc(slices.Clone(changed), func(path string) bool {
		return !s.beforeFiles[path].Submodule || !isUnderReview(path, s.policies.base.Policy, s.old)
	})
}

// unlinkedSubmodules returns the submodules that stay as they are, and that a change of links takes out of review.
func (s *sides) unlinkedSubmodules() []string {
	if s.old.HasSameLinks(s.proposed) {
		return nil
	}
	p := s.policies.base.Policy
	var paths []string
	for path, file := range s.beforeFiles {
		if !file.Submodule || !tree.Same(s.beforeFiles, s.afterFiles, path) {
			continue
		}
		if isUnderReview(path, p, s.old) && !isUnderReview(path, p, s.proposed) {
			paths = append(paths, path)
		}
	}
	return paths
}

// isUnderReview reports whether a submodule lies among a policy's contracts, or is referred to by one.
func isUnderReview(submodule string, p *policy.Policy, read *discover.Catalog) bool {
	return !p.Ignore.Match(submodule) && (discover.Scope{Policy: p}.Reaches(submodule) || read.Uses(submodule))
}

func has(files tree.Tree, path string) bool {
	_, exists := files[path]
	return exists
}

// unlike returns the paths, out of some, on which two trees disagree.
func unlike(a, b tree.Tree, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return tree.Same(a, b, path) })
}

// union returns, sorted, the paths in either list.
func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
