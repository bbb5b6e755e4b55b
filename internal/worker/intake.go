package worker

import (
	"context"
	"time"

	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/store"
	"github.com/countersign/countersign/webhooks"
)

// Record implements webhooks.Recorder.
func (q *Queue) Record(ctx context.Context, e webhooks.Event) error {
	repo := store.Repository{ID: e.Repository.ID, Installation: e.Installation, Owner: e.Repository.Owner, Name: e.Repository.Name}
	return q.Store.Update(ctx, func(tx store.Tx) error {
		if isNew, err := tx.Accept(ctx, e.Delivery, e.Name, time.Now()); !isNew {
			return err
		}
		var keys []store.Key
		var err error
		switch {
		case e.Pull != nil:
			keys, err = recordPull(ctx, tx, repo, e)
		case e.Push != nil:
			_, err = q.client.InsertTx(ctx, tx.SQL, pushJob{repo, e.Push.Branch, e.Push.Before, e.Push.After, e.Push.ToDefault}, nil)
		case e.Rerun != nil:
			_, err = q.client.InsertTx(ctx, tx.SQL, rerunJob{repo, e.Rerun.Head, e.Rerun.Number}, nil)
		case e.Comment != nil:
			keys, err = tx.WithComment(ctx, store.Key{Repository: repo.ID, Number: e.Comment.Number}, e.Comment.ID)
		case e.PeopleChanged:
			keys, err = tx.NeedingApproval(ctx, e.Installation)
		}
		if err != nil {
			return err
		}
		return q.wake(ctx, tx, e.Comment != nil, keys...)
	})
}

func recordPull(ctx context.Context, tx store.Tx, repo store.Repository, e webhooks.Event) ([]store.Key, error) {
	key, err := tx.Remember(ctx, repo, e.Pull.Number, store.Sighting{Head: e.Pull.Head, Base: e.Pull.Base, Closed: e.Pull.Closed, At: e.Pull.UpdatedAt})
	if r := e.Review; r != nil && err == nil {
		err = tx.AddReview(ctx, key, store.Review{
			Review: review.Review{ID: r.ID, By: review.Person{ID: r.UserID, Login: r.Login, Bot: r.Bot}, Decision: review.Decision(r.State)},
			Head:   r.Commit, Base: e.Pull.Base, SubmittedAt: r.SubmittedAt,
		})
	}
	return []store.Key{key}, err
}
