package github

import (
	"context"
	"errors"

	"github.com/google/go-github/v60/github"

	"github.com/countersign/countersign/internal/review"
)

// Tip returns the commit that a branch points to now. A pull request's own record
// of its base is a stale snapshot.
func (r *Repo) Tip(ctx context.Context, branch string) (string, error) {
	ref, _, err := r.api.Git.GetRef(ctx, r.owner, r.name, "heads/"+branch)
	if err == nil && ref.GetObject().GetSHA() == "" {
		err = errors.New("the answer names no commit")
	}
	return ref.GetObject().GetSHA(), r.fail("looking up the base branch", err)
}

// Compare returns how head has left base, which are both commits.
func (r *Repo) Compare(ctx context.Context, base, head string) (review.Fork, error) {
	key := r.key(base + "..." + head)
	if fork, known := r.app.forks.Get(key); known {
		return fork, nil
	}
	answer, _, err := r.api.Repositories.CompareCommits(ctx, r.owner, r.name, base, head, &github.ListOptions{PerPage: perPage})
	fork := review.Fork{MergeBase: answer.GetMergeBaseCommit().GetSHA()}
	if err == nil && fork.MergeBase == "" {
		err = errors.New("the answer names no merge base")
	}
	if err != nil {
		return review.Fork{}, r.fail("looking for the merge base", err)
	}
	for _, c := range answer.Commits {
		fork.Commits = append(fork.Commits, c.GetSHA())
	}
	fork.HasMore = answer.GetTotalCommits() > len(fork.Commits)
	r.app.forks.Add(key, fork, 2*len(head)*(1+len(fork.Commits)))
	return fork, nil
}
