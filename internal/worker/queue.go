// Package worker turns events into reviews: it gathers a pull request's state
// from GitHub, has it judged, and publishes the result.
//
// An event only says "look again", so its order and repeats do not matter. Each
// pull request has at most one job, and a counter of reasons to look tells that
// job whether more arrived while it ran.
package worker

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/internal/store"
)

// A Config is what a Queue works with.
type Config struct {
	Store *store.Store
	App   *github.App
	Log   *slog.Logger
	// RetryDelay is the wait after a first failure, which doubles with each
	// further one. It is one second by default.
	RetryDelay time.Duration
	// Now is the clock for periods, dates and the audit. It is time.Now by default.
	Now func() time.Time
}

// A Queue holds the jobs, and works on them between Start and Stop.
type Queue struct {
	Config
	client *river.Client[*sql.Tx]
	heads  locks[headKey]
	// These are by installation, and by repository.
	listings, readings locks[int64]
	// stopTime ends keepTime, and waits for that.
	stopTime func()
}

const (
	concurrentJobs = 8
	jobTimeout     = 5 * time.Minute
	// With these, a job is tried for about two and a half hours.
	maxAttempts   = 25
	maxRetryDelay = 10 * time.Minute
)

// unfinished are the states of a job that is still to run, or running.
var unfinished = []rivertype.JobState{
	rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
	rivertype.JobStateRunning, rivertype.JobStateScheduled,
}

// once keeps a job from being queued while the same one is.
var once = &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: unfinished}}

// New returns a queue that is not yet working.
func New(c Config) (*Queue, error) {
	c.RetryDelay = cmp.Or(c.RetryDelay, time.Second)
	if c.Now == nil {
		c.Now = time.Now
	}
	q := &Queue{Config: c}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(q.workOnPull))
	river.AddWorker(workers, river.WorkFunc(q.workOnPush))
	river.AddWorker(workers, river.WorkFunc(q.workOnRerun))
	river.AddWorker(workers, river.WorkFunc(q.workOnGroup))
	river.AddWorker(workers, river.WorkFunc(q.workOnList))
	river.AddWorker(workers, river.WorkFunc(q.workOnRead))
	var err error
	q.client, err = river.NewClient(c.Store.Driver(), &river.Config{
		Workers:           workers,
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: concurrentJobs}, indexQueue: {MaxWorkers: indexWorkers}},
		FetchCooldown:     5 * time.Millisecond,
		FetchPollInterval: 20 * time.Millisecond,
		JobTimeout:        jobTimeout,
		MaxAttempts:       maxAttempts,
		RetryPolicy:       backoff(c.RetryDelay),
		Logger:            slog.New(warningsOnly{c.Log.Handler()}),
	})
	return q, err
}

// Start takes up what an earlier run left unfinished, and begins to work.
func (q *Queue) Start(ctx context.Context) error {
	err := q.Store.Update(ctx, func(tx store.Tx) error {
		installations, errInstallations := tx.Installations(ctx)
		keys, errKeys := tx.Unfinished(ctx)
		if err := errors.Join(errInstallations, errKeys); err != nil {
			return err
		}
		// Repositories may have been pushed to, renamed or removed meanwhile.
		for _, one := range installations {
			if _, err := q.client.InsertTx(ctx, tx.SQL, listJob{one.ID}, once); err != nil {
				return err
			}
		}
		return q.wake(ctx, tx, false, keys...)
	})
	if err != nil {
		return err
	}
	if err := q.client.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	var timer sync.WaitGroup
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	timer.Go(func() { q.keepTime(running) })
	q.stopTime = func() {
		stop()
		timer.Wait()
	}
	return nil
}

// Stop lets the running jobs finish until ctx ends, and then cancels them. They
// run again after the next Start.
func (q *Queue) Stop(ctx context.Context) error {
	q.stopTime()
	if err := q.client.Stop(ctx); !errors.Is(err, ctx.Err()) || err == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return q.client.StopAndCancel(ctx)
}

// Idle reports whether no job is running, waiting or due.
func (q *Queue) Idle(ctx context.Context) (bool, error) {
	if err := q.wakeDue(ctx); err != nil {
		return false, err
	}
	jobs, err := q.client.JobList(ctx, river.NewJobListParams().States(unfinished...).First(1))
	return err == nil && len(jobs.Jobs) == 0, err
}

// wake has pull requests reviewed soon. With force, even an unchanged result is written.
func (q *Queue) wake(ctx context.Context, tx store.Tx, force bool, keys ...store.Key) error {
	for _, key := range keys {
		if err := tx.Want(ctx, key, force); err != nil {
			return err
		}
		inserted, err := q.client.InsertTx(ctx, tx.SQL, pullJob{key}, once)
		if err != nil {
			return err
		}
		// A job that is waiting out a failure starts now. A scheduled one is waiting
		// out a rate limit, which haste would only prolong.
		job := inserted.Job
		if inserted.UniqueSkippedAsDuplicate && job.State != rivertype.JobStateRunning && job.State != rivertype.JobStateScheduled {
			if _, err := q.client.JobRetryTx(ctx, tx.SQL, job.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// retry tells the queue what to make of a failure.
func retry(err error) error {
	var call *github.Error
	switch {
	case !errors.As(err, &call):
	case call.Uninstalled:
		return river.JobCancel(err)
	case call.Wait > 0:
		return river.JobSnooze(call.Wait)
	}
	return err
}

type backoff time.Duration

func (b backoff) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(min(time.Duration(b)<<min(job.Attempt-1, 20), maxRetryDelay))
}

// warningsOnly keeps the queue's own chatter out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
