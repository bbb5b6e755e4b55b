package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/store"
	"github.com/countersign/countersign/internal/tree"
)

// A pushJob wakes the pull requests whose inputs a push has changed.
type pushJob struct {
	Repo      store.Repository `json:"repository"`
	Branch    string           `json:"branch"`
	Before    string           `json:"before"`
	After     string           `json:"after"`
	ToDefault bool             `json:"to_default"`
	Forced    bool             `json:"forced"`
	Delivery  string           `json:"delivery"`
}

func (pushJob) Kind() string { return "push" }

func (q *Queue) workOnPush(ctx context.Context, job *river.Job[pushJob]) error {
	push := job.Args
	known, err := basedOn(ctx, q.Store.Queries, push)
	isOfDefaults := push.Repo.Name == policy.DefaultsRepository && push.ToDefault
	if err != nil || len(known) == 0 && !isOfDefaults {
		return err
	}
	done, err := q.take(job.JobRow, push.Repo.Installation)
	if err != nil {
		return err
	}
	defer done()
	repo := q.open(push.Repo)
	footprint := q.footprintOf(ctx, repo, push)
	if footprint.IsEmpty() {
		return nil
	}
	// This comes first, so that whoever is woken after it sees the push.
	tip, _ := repo.Tip(ctx, push.Branch)
	err = q.Store.Update(ctx, func(tx store.Tx) error {
		keys, err := concernedBy(ctx, tx, push, footprint)
		if isOfDefaults && footprint.Everything && err == nil {
			keys, err = tx.OpenIn(ctx, push.Repo.Installation)
		}
		return errors.Join(err, q.wake(ctx, tx, occasion{priority: forConsequence, delivery: push.Delivery}, keys...))
	})
	if err == nil && tip == push.Before && time.Since(job.CreatedAt) < patience {
		return river.JobSnooze(5 * q.RetryDelay) // the API does not show the push yet
	}
	return err
}

func basedOn(ctx context.Context, q store.Queries, push pushJob) ([]store.Known, error) {
	known, err := q.KnownIn(ctx, push.Repo.ID)
	return slices.DeleteFunc(known, func(k store.Known) bool {
		return k.Base != push.Branch && k.Reviewed.Base != push.Branch && k.Trunk != push.Branch
	}), err
}

// concernedBy returns the pull requests that a push may bear on. That is not known
// of one whose review is under way.
func concernedBy(ctx context.Context, tx store.Tx, push pushJob, footprint review.Footprint) (keys []store.Key, _ error) {
	known, err := basedOn(ctx, tx.Queries, push)
	for _, k := range known {
		// A branch that is rewound leaves its commits to the pull requests that have them.
		if push.Forced || k.Unsettled || k.Reviewed.Head == "" || k.Reviewed.Footprint.Overlaps(footprint) {
			keys = append(keys, k.Key)
		}
	}
	return keys, err
}

// footprintOf compares the trees, since the payload's list of files can be cut
// short. What cannot be told may bear on everything.
func (q *Queue) footprintOf(ctx context.Context, repo *github.Repo, push pushJob) review.Footprint {
	everything := review.Footprint{Everything: true}
	before, errBefore := repo.Tree(ctx, push.Before)
	after, errAfter := repo.Tree(ctx, push.After)
	isRules := func(path string) bool { return !tree.Same(before, after, path) }
	if errBefore != nil || errAfter != nil || push.Forced || isRules(policy.Path) || slices.ContainsFunc(review.CodeOwnersPaths, isRules) {
		return everything
	}
	footprint, err := review.FootprintOf(review.Input{
		Base: before, MergeBase: before, Head: after, DefaultPolicy: defaultPolicy(ctx, repo), Memory: memory{q.catalogs, push.Repo},
	})
	if err != nil {
		return everything
	}
	return footprint
}

// A rerunJob wakes the pull requests whose head is a commit.
type rerunJob struct {
	Repo store.Repository `json:"repository"`
	Head string           `json:"head"`
	// Number is that of the pull request which the check run names, or zero.
	Number   int    `json:"number"`
	Delivery string `json:"delivery"`
}

func (rerunJob) Kind() string { return "rerun" }

func (q *Queue) workOnRerun(ctx context.Context, job *river.Job[rerunJob]) error {
	rerun, repo := job.Args, q.open(job.Args.Repo)
	done, err := q.take(job.JobRow, rerun.Repo.Installation)
	if err != nil {
		return err
	}
	defer done()
	// The named pull request is enough, as its review takes in any that share its head.
	var pulls []github.Pull
	if rerun.Number > 0 {
		if p, err := repo.Pull(ctx, rerun.Number); err == nil && p.Open && p.Head == rerun.Head {
			pulls = []github.Pull{p}
		}
	}
	if pulls == nil {
		listed, err := repo.OpenPulls(ctx)
		if err != nil {
			q.Log.Warn("pull requests not listed", "repository", repo.FullName(), "error", err)
			return retry(err)
		}
		pulls = slices.DeleteFunc(listed, func(p github.Pull) bool { return p.Head != rerun.Head })
	}
	return q.Store.Update(ctx, func(tx store.Tx) error {
		return q.wakeListed(ctx, tx, rerun.Repo, pulls, occasion{priority: forEvent, force: true, delivery: rerun.Delivery})
	})
}

func (q *Queue) wakeListed(ctx context.Context, tx store.Tx, repo store.Repository, pulls []github.Pull, o occasion) error {
	for _, p := range pulls {
		key, err := tx.Remember(ctx, repo, p.Number, sighting(p))
		if err != nil {
			return err
		}
		if err := q.wake(ctx, tx, o, key); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) open(r store.Repository) *github.Repo {
	return q.App.Repo(r.Installation, r.Owner, r.Name)
}
