package worker

import (
	"context"
	"slices"

	"github.com/riverqueue/river"

	"github.com/countersign/countersign/internal/catalog"
	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/store"
	"github.com/countersign/countersign/internal/tree"
)

// A pushJob wakes the pull requests whose base has moved.
type pushJob struct {
	Repo   store.Repository `json:"repository"`
	Branch string           `json:"branch"`
	Before string           `json:"before"`
	After  string           `json:"after"`
}

func (pushJob) Kind() string { return "push" }

func (q *Queue) workOnPush(ctx context.Context, job *river.Job[pushJob]) error {
	push, repo := job.Args, q.repo(job.Args.Repo)
	if push.Repo.Name == github.DefaultsRepository && touches(ctx, repo, push, func(path string) bool { return path == policy.Path }) {
		err := q.Store.Update(ctx, func(tx store.Tx) error {
			keys, err := tx.OpenIn(ctx, push.Repo.Installation)
			if err != nil {
				return err
			}
			return q.wake(ctx, tx, false, keys...)
		})
		if err != nil {
			return err
		}
	}
	pulls, err := repo.OpenPulls(ctx, push.Branch)
	if err != nil {
		return q.failedFanOut(push.Repo, err)
	}
	matters := func(path string) bool { return catalog.Relevant(path) || slices.Contains(review.CodeOwnersPaths, path) }
	if len(pulls) == 0 || !touches(ctx, repo, push, matters) {
		return nil
	}
	return q.wakePulls(ctx, push.Repo, pulls, false)
}

// touches reports whether a push may have changed a file that matters. The
// payload's list of files can be cut short, so the trees are compared.
func touches(ctx context.Context, repo *github.Repo, push pushJob, matters func(path string) bool) bool {
	before, err := repo.Tree(ctx, push.Before)
	if err != nil {
		return true
	}
	after, err := repo.Tree(ctx, push.After)
	return err != nil || slices.ContainsFunc(tree.Changed(before, after), matters)
}

// A rerunJob wakes the pull requests whose head is a commit.
type rerunJob struct {
	Repo store.Repository `json:"repository"`
	Head string           `json:"head"`
	// Number is that of the pull request which the check run names, or zero.
	Number int `json:"number"`
}

func (rerunJob) Kind() string { return "rerun" }

func (q *Queue) workOnRerun(ctx context.Context, job *river.Job[rerunJob]) error {
	rerun, repo := job.Args, q.repo(job.Args.Repo)
	// The named pull request is enough, as its review takes in any that share its head.
	if rerun.Number > 0 {
		if p, err := repo.Pull(ctx, rerun.Number); err == nil && p.Open {
			return q.wakePulls(ctx, rerun.Repo, []github.Pull{p}, true)
		}
	}
	pulls, err := repo.OpenPulls(ctx, "")
	if err != nil {
		return q.failedFanOut(rerun.Repo, err)
	}
	return q.wakePulls(ctx, rerun.Repo, slices.DeleteFunc(pulls, func(p github.Pull) bool { return p.Head != rerun.Head }), true)
}

func (q *Queue) wakePulls(ctx context.Context, repo store.Repository, pulls []github.Pull, force bool) error {
	return q.Store.Update(ctx, func(tx store.Tx) error {
		for _, p := range pulls {
			key, err := tx.Remember(ctx, repo, p.Number)
			if err != nil {
				return err
			}
			if err := tx.Expect(ctx, key, p.Head, p.Base, p.UpdatedAt); err != nil {
				return err
			}
			if err := q.wake(ctx, tx, force, key); err != nil {
				return err
			}
		}
		return nil
	})
}

func (q *Queue) failedFanOut(repo store.Repository, err error) error {
	q.Log.Warn("pull requests not listed", "repository", repo.Owner+"/"+repo.Name, "error", err)
	return retry(err)
}

func (q *Queue) repo(r store.Repository) *github.Repo {
	return q.App.Repo(r.Installation, r.Owner, r.Name)
}
