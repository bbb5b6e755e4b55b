package worker

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/riverqueue/river"

	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/internal/store"
)

// A roundJob makes up for events that never came: it has every installation
// listed and swept. It also prunes the database.
type roundJob struct{}

func (roundJob) Kind() string { return "round" }

func (roundJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: upkeepQueue, MaxAttempts: 3}
}

func (q *Queue) workOnRound(ctx context.Context, _ *river.Job[roundJob]) error {
	ids, listErr := q.App.Installations(ctx)
	if listErr != nil {
		q.Log.Warn("installations not listed", "error", listErr)
	}
	err := q.Store.Update(ctx, func(tx store.Tx) error {
		// One that is known and no longer listed may be gone.
		known, err := tx.Installations(ctx)
		for _, id := range slices.Compact(slices.Sorted(slices.Values(append(ids, known...)))) {
			if err == nil {
				_, err = q.client.InsertTx(ctx, tx.SQL, listJob{Installation: id, Sweep: true}, once(forUpkeep))
			}
		}
		return errors.Join(err, tx.Prune(ctx, q.Now()))
	})
	return errors.Join(err, retry(listErr))
}

// A sweepJob wakes those of a repository's pull requests that lack a current check.
type sweepJob struct {
	Repository int64 `json:"repository"`
}

func (sweepJob) Kind() string                 { return "sweep" }
func (sweepJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: upkeepQueue} }

func (q *Queue) workOnSweep(ctx context.Context, job *river.Job[sweepJob]) error {
	listed, err := q.Store.Repository(ctx, job.Args.Repository)
	if err != nil || listed.ID == 0 {
		return err
	}
	done, err := q.take(job.JobRow, listed.Installation)
	if err != nil {
		return err
	}
	defer done()
	err = q.sweep(ctx, listed.Repository)
	if err != nil {
		q.Log.Warn("pull requests not swept", "repository", listed.FullName(), "error", err)
	}
	if github.IsUnavailable(err) {
		return nil
	}
	return retry(err)
}

func (q *Queue) sweep(ctx context.Context, repository store.Repository) error {
	all, err := q.Store.KnownIn(ctx, repository.ID)
	if err != nil {
		return err
	}
	known := map[int]store.Known{}
	for _, k := range all {
		known[k.Number] = k
	}
	repo := q.open(repository)
	open, err := repo.OpenPulls(ctx)
	if err != nil {
		return err
	}
	var stale []github.Pull
	tips := map[string]func() (string, error){}
	defaults := sync.OnceValue(func() string {
		file, _, err := repo.DefaultPolicy(ctx)
		if err != nil {
			return "unknown"
		}
		return file.ID
	})
	for _, p := range open {
		if tips[p.Base] == nil {
			tips[p.Base] = sync.OnceValues(func() (string, error) { return repo.Tip(ctx, p.Base) })
		}
		if isStale(known[p.Number], p, tips[p.Base], defaults) {
			stale = append(stale, p)
		}
		delete(known, p.Number)
	}
	if len(stale)+len(known) == 0 {
		return nil
	}
	return q.Store.Update(ctx, func(tx store.Tx) error {
		// Those that are left have been closed.
		for _, k := range known {
			if err := q.wake(ctx, tx, occasion{priority: forUpkeep}, k.Key); err != nil {
				return err
			}
		}
		return q.wakeListed(ctx, tx, repository, stale, occasion{priority: forUpkeep})
	})
}

func isStale(known store.Known, p github.Pull, tip func() (string, error), defaults func() string) bool {
	last := known.Reviewed
	switch {
	case known.Unsettled || last.Head != p.Head || last.Base != p.Base:
		return true
	case last.Footprint.IsEmpty():
		if !last.Fork.MayMove() {
			return false
		}
	case last.OnPeople || p.Trunk != "" || p.UpdatedAt.After(last.UpdatedAt) || last.Defaults != nil && *last.Defaults != defaults():
		return true
	}
	now, _ := tip()
	return !known.HoldsAt(now)
}
