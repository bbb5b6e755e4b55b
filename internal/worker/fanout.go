package worker

import (
	"context"
	"errors"
	"slices"
	"time"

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
	Repo      store.Repository `json:"repository"`
	Branch    string           `json:"branch"`
	Before    string           `json:"before"`
	After     string           `json:"after"`
	ToDefault bool             `json:"to_default"`
}

func (pushJob) Kind() string { return "push" }

func (q *Queue) workOnPush(ctx context.Context, job *river.Job[pushJob]) error {
	push, repo := job.Args, q.open(job.Args.Repo)
	isPolicy := func(path string) bool { return path == policy.Path }
	newDefaults := push.Repo.Name == policy.DefaultsRepository && push.ToDefault && touches(ctx, repo, push, isPolicy)
	pulls, listErr := repo.OpenPulls(ctx, push.Branch)
	stacked, err := q.Store.StackedOn(ctx, push.Repo.ID, push.Branch)
	if err != nil {
		return err
	}
	if listErr == nil && !newDefaults && (len(pulls)+len(stacked) == 0 || !touches(ctx, repo, push, matters)) {
		return nil
	}
	// This comes first, so that whoever is woken after it sees the push.
	tip, _ := repo.Tip(ctx, push.Branch)
	err = q.Store.Update(ctx, func(tx store.Tx) error {
		var known []store.Key
		var err error
		if newDefaults {
			known, err = tx.OpenIn(ctx, push.Repo.Installation)
		} else if listErr != nil && job.Attempt == 1 {
			// Passes must not stand unexamined for as long as the listing fails.
			known, err = tx.OpenInto(ctx, push.Repo.ID, push.Branch)
		}
		if err != nil {
			return err
		}
		return errors.Join(q.wake(ctx, tx, false, append(known, stacked...)...), q.wakeListed(ctx, tx, push.Repo, pulls, false))
	})
	switch {
	case err != nil:
		return err
	case listErr != nil:
		return q.failedFanOut(push.Repo, listErr)
	case tip == push.Before && time.Since(job.CreatedAt) < patience:
		return river.JobSnooze(5 * q.RetryDelay) // the API does not show the push yet
	}
	return nil
}

// matters reports whether a change of a file can change a verdict.
func matters(path string) bool {
	return catalog.Relevant(path) || slices.Contains(review.CodeOwnersPaths, path)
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
	rerun, repo := job.Args, q.open(job.Args.Repo)
	// The named pull request is enough, as its review takes in any that share its head.
	var pulls []github.Pull
	if rerun.Number > 0 {
		if p, err := repo.Pull(ctx, rerun.Number); err == nil && p.Open && p.Head == rerun.Head {
			pulls = []github.Pull{p}
		}
	}
	if pulls == nil {
		listed, err := repo.OpenPulls(ctx, "")
		if err != nil {
			return q.failedFanOut(rerun.Repo, err)
		}
		pulls = slices.DeleteFunc(listed, func(p github.Pull) bool { return p.Head != rerun.Head })
	}
	return q.Store.Update(ctx, func(tx store.Tx) error { return q.wakeListed(ctx, tx, rerun.Repo, pulls, true) })
}

func (q *Queue) wakeListed(ctx context.Context, tx store.Tx, repo store.Repository, pulls []github.Pull, force bool) error {
	for _, p := range pulls {
		key, err := tx.Remember(ctx, repo, p.Number, sighting(p))
		if err != nil {
			return err
		}
		if err := q.wake(ctx, tx, force, key); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) failedFanOut(repo store.Repository, err error) error {
	q.Log.Warn("pull requests not listed", "repository", repo.Owner+"/"+repo.Name, "error", err)
	return retry(err)
}

func (q *Queue) open(r store.Repository) *github.Repo {
	return q.App.Repo(r.Installation, r.Owner, r.Name)
}
