package worker

import (
	"context"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/countersign/countersign/internal/store"
)

// An occasion is why a pull request is reviewed.
type occasion struct {
	priority int
	// force has even an unchanged result written.
	force bool
	// delivery is the one that led to it, if any did directly.
	delivery string
}

var consequence = occasion{priority: forConsequence}

// wake has pull requests reviewed soon.
func (q *Queue) wake(ctx context.Context, tx store.Tx, o occasion, keys ...store.Key) error {
	for _, key := range keys {
		installation, err := tx.Want(ctx, key, o.force, o.delivery)
		if err != nil {
			return err
		}
		inserted, err := q.client.InsertTx(ctx, tx.SQL, pullJob{key}, once(o.priority))
		if err == nil && inserted.UniqueSkippedAsDuplicate {
			err = q.hasten(ctx, tx, inserted.Job, installation, o.priority)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// hasten has a job that was put off start now, unless it would only lose its place in line.
func (q *Queue) hasten(ctx context.Context, tx store.Tx, job *rivertype.JobRow, installation int64, priority int) (err error) {
	isPutOff := job.State != rivertype.JobStateRunning && (job.State != rivertype.JobStateAvailable || job.ScheduledAt.After(time.Now()))
	if isPutOff && (priority < job.Priority || len(job.Errors) > 0 || q.turns.hasRoom(installation)) {
		_, err = q.client.JobRetryTx(ctx, tx.SQL, job.ID)
	}
	if err == nil && priority < job.Priority {
		err = tx.Hasten(ctx, job.ID, priority)
	}
	return err
}
