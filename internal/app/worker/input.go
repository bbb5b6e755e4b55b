package worker

import (
	"cmp"
	"context"
	"sync"

	"github.com/countersign/countersign/internal/app/github"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/source"
)

// FileFilter returns the filter that the trees of a review need.
func FileFilter() github.FileFilter {
	return github.FileFilter{
		Keeps: review.MayRead,
		Prefetches: func(path string) bool {
			return discover.Relevant(path) && !discover.IsProgram(path) || source.IsLikelyRead(path)
		},
		Follows: discover.IsProgram,
	}
}

// commits names the three commits of a change.
type commits struct{ base, mergeBase, head string }

// unlisted returns the lookups for the files that FileFilter leaves out of the three trees.
func (c commits) unlisted(ctx context.Context, repo *github.Repo) review.Unlisted {
	return review.Unlisted{Base: repo.Unlisted(ctx, c.base), MergeBase: repo.Unlisted(ctx, c.mergeBase), Head: repo.Unlisted(ctx, c.head)}
}

// fetchInput lists the trees of a change. All else that a review needs is fetched under ctx when the review asks for it.
func (j *judge) fetchInput(ctx context.Context, p github.Pull, c commits) (review.Input, error) {
	own := withCurrentName(j.repository, j.repo)
	in := review.Input{
		Repository: own.FullName(), Branch: p.Base, Public: p.Public, Now: j.now(), WebURL: j.app.WebRoot(),
		Organisation:  organisation{store: j.store, app: j.app, scheduler: j.scheduler, own: own},
		History:       j.repo.History(ctx, p.Base, c.base),
		Memory:        catalogCache{j.catalogs, own},
		Unlisted:      c.unlisted(ctx, j.repo),
		DefaultPolicy: lazyDefaultPolicy(j.repo, func(id string) { j.defaultPolicyID = cmp.Or(j.defaultPolicyID, &id) }),
	}
	if p.Trunk != "" {
		if err := j.addTrunk(ctx, &in, p.Trunk); err != nil {
			return review.Input{}, err
		}
	}
	in.IsDefaultBranch = in.Branch == p.DefaultBranch
	var err error
	in.Base, err = j.repo.Tree(ctx, c.base)
	if err != nil {
		return review.Input{}, err
	}
	in.MergeBase = in.Base
	if c.mergeBase != c.base {
		in.MergeBase, err = j.repo.Tree(ctx, c.mergeBase)
		if err != nil {
			return review.Input{}, err
		}
	}
	in.Head, err = j.repo.Tree(ctx, c.head)
	return in, err
}

// addTrunk has a stacked pull request judged by the branch that its stack is meant for.
func (j *judge) addTrunk(ctx context.Context, in *review.Input, trunk string) error {
	tip, err := j.repo.Tip(ctx, trunk)
	if err != nil {
		return err
	}
	in.Branch = trunk
	// The history is the trunk's, since what the stack has yet to merge has not been announced.
	in.History = j.repo.History(ctx, trunk, tip)
	in.Trunk, err = j.repo.Tree(ctx, tip)
	return err
}

// defaultPolicyName stands for the path of the organisation's policy. Its repository may be private, and is not named in reports.
const defaultPolicyName = "the organisation's countersign.yml"

// lazyDefaultPolicy returns a function that fetches the organisation's policy on its first call. That call passes the
// file's id to noteID, or "" if there is no such policy.
func lazyDefaultPolicy(repo *github.Repo, noteID func(id string)) func(context.Context) (*review.PolicyFile, error) {
	var (
		once    sync.Once
		fetched *review.PolicyFile
		failure error
	)
	return func(ctx context.Context) (*review.PolicyFile, error) {
		once.Do(func() {
			file, exists, err := repo.DefaultPolicy(ctx)
			noteID(file.ID)
			if exists {
				fetched = &review.PolicyFile{Path: defaultPolicyName, File: file}
			} else {
				failure = err
			}
		})
		return fetched, failure
	}
}
