package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/store"
	"github.com/countersign/countersign/internal/tree"
)

// A readJob brings a repository's declarations up to date.
type readJob struct {
	Repository int64 `json:"repository"`
	// Before and After are those of a push to the default branch, if that is the occasion.
	Before string `json:"before"`
	After  string `json:"after"`
}

func (readJob) Kind() string                 { return "read" }
func (readJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: upkeepQueue} }

// A repository that cannot be read holds up the first index for so many attempts,
// which take about four minutes. One that GitHub refuses to show gets fewer.
const (
	holdingAttempts = 8
	refusedAttempts = 3
)

func (q *Queue) workOnRead(ctx context.Context, job *river.Job[readJob]) error {
	listed, err := q.Store.Repository(ctx, job.Args.Repository)
	if err != nil || listed.ID == 0 {
		return err
	}
	done, err := q.take(job.JobRow, listed.Installation)
	if err != nil {
		return err
	}
	defer done()
	lock, err := q.Store.Lock(ctx, fmt.Sprint("declarations ", listed.ID))
	if err != nil {
		return err
	}
	defer lock.Release()
	repo, tip := q.open(listed.Repository), ""
	if job.Args.Before != "" {
		tip, err = repo.Tip(ctx, listed.DefaultBranch)
	}
	if err == nil {
		err = q.read(ctx, repo, listed, tip)
	}
	if err == nil && tip != "" && time.Since(job.CreatedAt) < patience && lagsBehind(ctx, repo, tip, job.Args.Before, job.Args.After) {
		return river.JobSnooze(5 * q.RetryDelay)
	} else if err == nil {
		return nil
	}
	q.Log.Warn("declarations not read; the last valid ones stand", "repository", repo.FullName(), "attempt", job.Attempt, "error", err)
	isFinal := errors.Is(err, errInvalid) || github.IsUnavailable(err) && job.Attempt >= refusedAttempts
	if isFinal || job.Attempt >= holdingAttempts {
		passedOver := q.Store.Update(ctx, func(tx store.Tx) error {
			return errors.Join(tx.SetRead(ctx, listed.ID, errors.Is(err, errInvalid)), q.completeIndex(ctx, tx, listed.Installation))
		})
		if isFinal || passedOver != nil {
			return passedOver
		}
	}
	return retry(err)
}

var errInvalid = errors.New("the policy is broken, larger than 1 MB, or has more than 1,000 consumers")

// read stores the declarations at a commit or, given none, on the default branch.
func (q *Queue) read(ctx context.Context, repo *github.Repo, listed store.Listed, commit string) error {
	file, exists, err := q.policyOf(ctx, repo, listed, commit)
	var consumers []policy.Consumer
	if exists {
		consumers, err = declarationsIn(file)
	}
	if err != nil {
		return err
	}
	return q.Store.Update(ctx, func(tx store.Tx) error {
		keys, err := tx.Declare(ctx, listed.ID, consumers)
		return errors.Join(err, q.wake(ctx, tx, consequence, keys...), tx.SetRead(ctx, listed.ID, true), q.completeIndex(ctx, tx, listed.Installation))
	})
}

// policyOf lets only a listing of the files end declarations that there were,
// since an API that lags also answers "not found".
func (q *Queue) policyOf(ctx context.Context, repo *github.Repo, listed store.Listed, commit string) (tree.File, bool, error) {
	file, exists, err := repo.Policy(ctx, commit)
	if exists || err != nil {
		return file, exists, err
	}
	if declares, err := q.Store.Declares(ctx, listed.ID); !declares {
		return file, false, err
	}
	if commit == "" {
		if commit, err = repo.Tip(ctx, listed.DefaultBranch); err != nil {
			return file, false, err
		}
	}
	files, err := repo.Tree(ctx, commit)
	file, exists = files[policy.Path]
	return file, exists, err
}

func declarationsIn(file tree.File) ([]policy.Consumer, error) {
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
