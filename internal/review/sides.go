package review

import (
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/internal/catalog"
	"github.com/countersign/countersign/internal/tree"
)

// sides are what a change is judged by.
type sides struct {
	policies policies
	// touched are the files that the change edits, changed those of them that the base
	// has otherwise, and edited those of these that are not new.
	touched, changed, edited []string
	// before is the files of the old side.
	before tree.Tree
	// base is the tip, and old and proposed are the two sides of the change.
	base, old, proposed *catalog.Catalog
}

// prepare reads the sides of a change. It returns no assessor where there is nothing to judge.
func prepare(in Input) (_ *assessor, s sides, err error) {
	s.touched = slices.DeleteFunc(tree.Changed(in.MergeBase, in.Head), func(path string) bool { return !catalog.Relevant(path) && !isData(path) })
	s.changed = slices.DeleteFunc(slices.Clone(s.touched), func(path string) bool { return tree.Same(in.Base, in.Head, path) })
	if len(s.changed) == 0 && in.Policy == nil {
		return nil, s, nil
	}
	// A file that both sides changed is compared from the merge base, so that the
	// change answers only for its own edits. One that both added has no merge base.
	s.edited = slices.DeleteFunc(slices.Clone(s.changed), func(path string) bool {
		_, existed := in.MergeBase[path]
		return !existed
	})
	before, after := in.Base.Overlay(in.MergeBase, s.edited), in.Base.Overlay(in.Head, s.changed)
	if s.policies, err = loadPolicies(in, before, after); err != nil {
		return nil, s, err
	}
	isUntied := func(path string) bool { return !catalog.Relevant(path) && !s.policies.ties(path) }
	s.changed, s.edited, s.before = slices.DeleteFunc(s.changed, isUntied), slices.DeleteFunc(s.edited, isUntied), before
	if len(s.changed) == 0 && in.Policy == nil {
		return nil, s, nil
	}
	a := newAssessor(s.policies.base.Policy, in)
	a.scope.Anywhere = in.Anywhere || s.policies.base.blind()
	a.afterTree, a.contents, a.branch, a.Admins = after, contentsOf(in.Head, s.changed), in.Branch, a.policy.Admins
	if s.base, s.old, s.proposed, err = a.load(before, after, s.changed); err != nil {
		return nil, s, err
	}
	return a, s, nil
}

func (s sides) footprint() Footprint {
	if s.old == nil {
		return footprintOf(s.touched, nil)
	}
	if slices.ContainsFunc(s.touched, s.old.IsLandmark) || slices.ContainsFunc(s.touched, s.proposed.IsLandmark) {
		return Footprint{Everything: true}
	}
	return footprintOf(s.touched, slices.Concat(differing(s.old, s.proposed), differing(s.proposed, s.old), s.sampled()))
}

// FootprintOf returns that of a change, without judging it.
func FootprintOf(in Input) (Footprint, error) {
	_, s, err := prepare(in)
	return s.footprint(), err
}

// load reads the tip of the base, and the two sides of the change.
func (a *assessor) load(before, after tree.Tree, changed []string) (base, old, proposed *catalog.Catalog, err error) {
	// The two sides of what has changed are read at the same time.
	var fresh *catalog.Catalog
	var both errgroup.Group
	both.Go(func() (err error) {
		base, err = a.loadBase()
		return err
	})
	both.Go(func() (err error) {
		fresh, err = catalog.LoadOnly(slices.Values(changed), after, a.scope)
		return err
	})
	if err = both.Wait(); err == nil {
		old, err = catalog.Load(before, a.scope, base)
	}
	if err == nil {
		proposed, err = catalog.Load(after, a.scope, old, fresh)
	}
	return base, old, proposed, err
}

func (a *assessor) loadBase() (*catalog.Catalog, error) {
	if a.in.Memory == nil {
		return catalog.Load(a.in.Base, a.scope)
	}
	var known []*catalog.Catalog
	if last := a.in.Memory.Recall(a.scope.String()); last != nil {
		known = append(known, last)
	}
	base, err := catalog.Load(a.in.Base, a.scope, known...)
	if err == nil {
		a.in.Memory.Keep(a.scope.String(), base)
	}
	return base, err
}

// contentsOf returns a text that stands for some files.
func contentsOf(files tree.Tree, names []string) string {
	var ids []string
	for _, name := range names {
		ids = append(ids, name, files[name].ID)
	}
	return strings.Join(ids, " ")
}
