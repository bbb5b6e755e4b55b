package worker

import (
	"context"
	"time"

	"github.com/countersign/countersign/internal/store"
)

// keepTime wakes the pull requests whose verdict expires, until ctx ends. The
// times are kept with the pull requests, so they outlast a restart.
func (q *Queue) keepTime(ctx context.Context) {
	for tick := time.Tick(q.RetryDelay); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			// A query that is cut short would take the one connection with it.
			if err := q.wakeDue(context.WithoutCancel(ctx)); err != nil {
				q.Log.Warn("expired verdicts not looked at", "error", err)
			}
		}
	}
}

func (q *Queue) wakeDue(ctx context.Context) error {
	if keys, err := q.Store.Due(ctx, q.Now()); len(keys) == 0 {
		return err
	}
	return q.Store.Update(ctx, func(tx store.Tx) error {
		keys, err := tx.Due(ctx, q.Now())
		for _, key := range keys {
			if err == nil {
				err = tx.SetDue(ctx, key, time.Time{})
			}
		}
		if err != nil {
			return err
		}
		return q.wake(ctx, tx, false, keys...)
	})
}
