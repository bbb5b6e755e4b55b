// Package replay reviews a branch's past merges under today's policy.
package replay

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/tree"
	"github.com/countersign/countersign/internal/tree/gitrepo"
)

// A Merge is a commit by which the branch has moved, with the outcome of its review.
type Merge struct {
	gitrepo.Step
	Verdict review.Verdict
	// Causes are what would have held the merge up, sorted by name.
	Causes []Cause
	// Report is what Options.Describe has made of the review.
	Report string
}

// Blocks reports whether the merge would have been held up.
func (m Merge) Blocks() bool { return m.Verdict >= review.NeedsApproval }

// Options say what to replay.
type Options struct {
	Base   gitrepo.Base
	Last   int
	Policy *policy.Policy
	// Describe turns a review into text. Only that is kept, since a review holds on to all the contracts of its commit.
	Describe func(*review.Assessment) (string, error)
	// Progress is told how many merges are done, of how many.
	Progress func(done, total int)
}

// A Replay is the last merges of a branch.
type Replay struct {
	Branch string
	// Merges are the merges that change a contract, newest first. Total counts the others too.
	Merges []Merge
	Total  int
	// IsCutShort is set where a shallow clone has fewer merges than were asked for.
	IsCutShort bool
	// IsExempt is set where the policy's `branches` leave out the Branch.
	IsExempt bool
}

// Run reviews each of the last merges against the commit before it, as if the policy were enforced.
func Run(ctx context.Context, repo *gitrepo.Repo, o Options) (*Replay, error) {
	base, p := o.Base, o.Policy
	steps, err := repo.Steps(ctx, base.Tip, o.Last)
	if err != nil {
		return nil, err
	}
	// The first commit has no parent to be compared with.
	steps = slices.DeleteFunc(steps, func(s gitrepo.Step) bool { return s.Parent == "" })
	r := &Replay{Branch: base.Branch, Total: len(steps), IsExempt: !p.Enforces(base.Branch)}
	r.IsCutShort = len(steps) < o.Last && repo.IsShallow(ctx)
	head, err := repo.Commit(ctx, base.Tip)
	if err != nil {
		return nil, err
	}
	head.AddMemos()
	isExpected := func(name string) bool {
		isQuery := lineage.MayHoldQuery(path.Base(name)) && !p.Ignore.Match(name)
		return isQuery || source.IsLikelyRead(name) || discover.Scope{Policy: p}.Expects(head, name)
	}
	repo.Expect(ctx, append(head.Where(isExpected), gitrepo.Replaced(steps, isExpected)...))
	// Through a link, a file of any name can be a contract.
	hasLinks := head.HasLinks() || slices.ContainsFunc(gitrepo.Replaced(steps, anyPath), func(f tree.File) bool { return f.Link })
	in := review.Input{Repository: repo.Name(ctx), Policy: &review.PolicyFile{Read: p.Enforced()}, Memory: &memory{}}
	for i, step := range steps {
		o.Progress(i, len(steps))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if !hasLinks && !slices.ContainsFunc(step.Edits, isReviewed) {
			continue
		}
		in.Head, in.Base = head, step.Undo(maps.Clone(head))
		in.Base.AddMemos()
		in.MergeBase, in.History, in.Now = in.Base, repo.History(ctx, step.Parent), step.Time
		a, err := review.Assess(ctx, in)
		if err != nil {
			return nil, fmt.Errorf("commit %.7s: %w", step.ID, err)
		}
		head = in.Base
		if !a.Noteworthy() {
			continue
		}
		text, err := o.Describe(a)
		if err != nil {
			return nil, err
		}
		m := Merge{Step: step, Verdict: a.Verdict(), Causes: causesOf(a, in.Policy.Read), Report: text}
		if err := findLifts(ctx, in, m.Causes); err != nil {
			return nil, fmt.Errorf("commit %.7s: %w", step.ID, err)
		}
		r.Merges = append(r.Merges, m)
	}
	return r, nil
}

func anyPath(string) bool { return true }

// isReviewed reports whether a review would see an edit.
func isReviewed(e gitrepo.Edit) bool {
	return review.MayRead(e.Path) || review.MayRead(e.From) || e.Before.Submodule
}

// memory keeps the last catalog, since one merge is much like the next.
type memory struct{ last *discover.Catalog }

func (m *memory) Recall(string) *discover.Catalog    { return m.last }
func (m *memory) Keep(_ string, c *discover.Catalog) { m.last = c }
