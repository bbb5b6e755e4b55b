package worker

import (
	"context"
	"errors"
	"slices"

	"github.com/riverqueue/river"

	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/store"
)

// The index has a queue of its own, so that thousands of repositories hold up no review.
const (
	indexQueue   = "index"
	indexWorkers = 4
)

// A listJob brings an installation's repositories up to date.
type listJob struct {
	Installation int64 `json:"installation"`
}

func (listJob) Kind() string                 { return "list" }
func (listJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: indexQueue} }

func (q *Queue) workOnList(ctx context.Context, job *river.Job[listJob]) error {
	installation := job.Args.Installation
	defer q.listings.lock(installation)()
	listings, err := q.App.Repositories(ctx, installation)
	call, isCall := errors.AsType[*github.Error](err)
	isGone := isCall && call.Uninstalled
	if err != nil && !isGone {
		q.Log.Warn("repositories not listed", "installation", installation, "error", err)
		return retry(err)
	}
	return q.Store.Update(ctx, func(tx store.Tx) error {
		if err := q.relist(ctx, tx, installation, listings); err != nil {
			return err
		}
		if isGone {
			return tx.RemoveInstallation(ctx, installation)
		}
		if err := tx.AddInstallation(ctx, installation); err != nil {
			return err
		}
		return q.completeIndex(ctx, tx, installation)
	})
}

func (q *Queue) relist(ctx context.Context, tx store.Tx, installation int64, listings []github.Listing) error {
	known, err := tx.Repositories(ctx, installation)
	if err != nil {
		return err
	}
	// The organisation's policy comes and goes with its repository.
	hadDefaults := slices.ContainsFunc(known, func(r store.Listed) bool { return r.Name == policy.DefaultsRepository })
	if hadDefaults != slices.ContainsFunc(listings, func(l github.Listing) bool { return l.Name == policy.DefaultsRepository }) && len(known) > 0 {
		keys, err := tx.OpenIn(ctx, installation)
		if err := errors.Join(err, q.wake(ctx, tx, false, keys...)); err != nil {
			return err
		}
	}
	stays := map[int64]bool{}
	for _, l := range listings {
		stays[l.ID] = true
		if err := q.enlist(ctx, tx, installation, l); err != nil {
			return err
		}
	}
	for _, r := range known {
		if stays[r.ID] {
			continue
		}
		if err := errors.Join(q.wakeConcerned(ctx, tx, r.ID), tx.RemoveRepository(ctx, r.ID)); err != nil {
			return err
		}
	}
	return nil
}

// enlist records a repository, and has it read unless it is as it was.
func (q *Queue) enlist(ctx context.Context, tx store.Tx, installation int64, l github.Listing) error {
	was, err := tx.Repository(ctx, l.ID)
	if err != nil {
		return err
	}
	is := store.Listed{
		Repository: store.Repository{ID: l.ID, Installation: installation, Owner: l.Owner, Name: l.Name},
		Private:    l.Private, Dormant: l.Dormant, DefaultBranch: l.DefaultBranch, PushedAt: l.PushedAt,
	}
	isSame := was.Repository == is.Repository && was.Private == is.Private && was.Dormant == is.Dormant
	is.Read = is.Dormant || isSame && was.Read && was.DefaultBranch == is.DefaultBranch && was.PushedAt.Unix() == is.PushedAt.Unix()
	if isSame && is.Read {
		return nil
	}
	if !isSame && was.ID != 0 {
		if err := q.wakeConcerned(ctx, tx, l.ID); err != nil {
			return err
		}
	}
	if err := tx.SetRepository(ctx, is); err != nil {
		return err
	}
	if was.ID != 0 && was.Installation != installation {
		if err := q.wakeConcerned(ctx, tx, l.ID); err != nil {
			return err
		}
	}
	if !is.Read {
		_, err = q.client.InsertTx(ctx, tx.SQL, readJob{Repository: l.ID}, once)
	}
	return err
}

func (q *Queue) wakeConcerned(ctx context.Context, tx store.Tx, repository int64) error {
	keys, err := tx.Concerned(ctx, repository)
	if err != nil {
		return err
	}
	return q.wake(ctx, tx, false, keys...)
}

func (q *Queue) completeIndex(ctx context.Context, tx store.Tx, installation int64) error {
	if completed, err := tx.CompleteIndex(ctx, installation); !completed {
		return err
	}
	q.Log.Info("installation indexed", "installation", installation)
	keys, err := tx.OfNote(ctx, installation)
	if err != nil {
		return err
	}
	return q.wake(ctx, tx, false, keys...)
}
