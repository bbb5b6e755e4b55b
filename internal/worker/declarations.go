package worker

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/store"
)

// A readJob brings a repository's declarations up to date.
type readJob struct {
	Repository int64 `json:"repository"`
	// Before is where the default branch was before a push, if that is the occasion.
	Before string `json:"before"`
}

func (readJob) Kind() string { return "read" }

// Pushes go before the reading of a whole installation.
func (j readJob) InsertOpts() river.InsertOpts {
	if j.Before == "" {
		return river.InsertOpts{Queue: indexQueue, Priority: 2}
	}
	return river.InsertOpts{Queue: indexQueue}
}

func (q *Queue) workOnRead(ctx context.Context, job *river.Job[readJob]) error {
	defer q.readings.lock(job.Args.Repository)()
	listed, err := q.Store.Repository(ctx, job.Args.Repository)
	if err != nil || listed.ID == 0 {
		return err
	}
	repo, tip := q.open(listed.Repository), ""
	if job.Args.Before != "" {
		tip, err = repo.Tip(ctx, listed.DefaultBranch)
	}
	var consumers []policy.Consumer
	if err == nil {
		consumers, err = declarationsAt(ctx, repo, tip)
	}
	isKept := errors.Is(err, errInvalid) || github.IsUnavailable(err)
	if err != nil {
		q.Log.Warn("declarations not read; the last valid ones stand", "repository", repo.FullName(), "error", err)
		if !isKept {
			return retry(err)
		}
	}
	err = q.Store.Update(ctx, func(tx store.Tx) error {
		if !isKept {
			keys, err := tx.Declare(ctx, listed.ID, consumers)
			if err := errors.Join(err, q.wake(ctx, tx, false, keys...)); err != nil {
				return err
			}
		}
		return errors.Join(tx.SetRead(ctx, listed.ID), q.completeIndex(ctx, tx, listed.Installation))
	})
	if err == nil && tip != "" && tip == job.Args.Before && time.Since(job.CreatedAt) < patience {
		return river.JobSnooze(5 * q.RetryDelay) // the API does not show the push yet
	}
	return err
}

var errInvalid = errors.New("the policy is broken, larger than 1 MB, or has more than 1,000 consumers")

func declarationsAt(ctx context.Context, repo *github.Repo, commit string) ([]policy.Consumer, error) {
	file, exists, err := repo.Policy(ctx, commit)
	if !exists {
		return nil, err
	}
	if file.Size > policy.MostExportedBytes {
		return nil, errInvalid
	}
	p, problems, err := policy.Read(policy.Path, file)
	if err != nil {
		return nil, err
	}
	if len(problems) > 0 || len(p.Consumers) > policy.MostExported {
		return nil, errInvalid
	}
	return p.Exported(), nil
}
