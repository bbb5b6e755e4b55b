package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"

	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/internal/report"
	"github.com/countersign/countersign/internal/store"
)

// A pullJob reviews a pull request.
type pullJob struct{ store.Key }

func (pullJob) Kind() string { return "pull" }

// A headKey is what a check run belongs to.
type headKey struct {
	repository int64
	commit     string
}

// A run is one attempt at a pullJob.
type run struct {
	*Queue
	log   *slog.Logger
	repo  *github.Repo
	known store.Pull
	// pull is zero until GitHub has answered.
	pull github.Pull
	// checked is set once the check run shows this review's result.
	checked bool
	// preface goes before the comment where the check shows a worse result.
	preface string
}

// errOvertaken ends a run whose result is out of date before it is published.
var errOvertaken = errors.New("overtaken by a newer state")

func (q *Queue) workOnPull(ctx context.Context, job *river.Job[pullJob]) error {
	known, err := q.Store.Pull(ctx, job.Args.Key)
	if err != nil {
		return err
	}
	r := &run{Queue: q, known: known, repo: q.open(known.Repo)}
	r.log = q.Log.With("repository", r.repo.FullName(), "pull", known.Key.Number)
	switch err := r.review(ctx); {
	case errors.Is(err, errOvertaken):
		return river.JobSnooze(0)
	case err != nil:
		r.log.Warn("review failed", "attempt", job.Attempt, "error", err)
		r.explain(ctx, err, job.Attempt, job.Attempt < job.MaxAttempts)
		return retry(err)
	case r.apiLags():
		return river.JobSnooze(2 * q.RetryDelay)
	}

	// Completing the job and reading the counter in one transaction leaves no
	// moment at which an event finds the job running and is then forgotten.
	var more bool
	err = q.Store.Update(ctx, func(tx store.Tx) (err error) {
		if more, err = tx.Finish(ctx, known.Key, known.Wanted); err == nil && !more {
			_, err = river.JobCompleteTx[*riversqlite.Driver](ctx, tx.SQL, job)
		}
		return err
	})
	if err == nil && more {
		return river.JobSnooze(0)
	}
	return err
}

func (r *run) review(ctx context.Context) (err error) {
	defer recoverAs(&err)
	if r.pull, err = r.repo.Pull(ctx, r.known.Key.Number); err != nil {
		return err
	}
	if id := r.pull.Repository; id != 0 && id != r.known.Repo.ID {
		r.pull = github.Pull{}
		return errors.New("another repository has taken the name, and the new one is not known yet")
	}
	if err := errors.Join(r.observe(ctx), r.hear(ctx)); err != nil {
		return err
	}
	if !r.pull.Open {
		return r.answer(ctx)
	}
	own, err := r.check(ctx)
	if err != nil {
		return err
	}
	r.checked = true
	return r.tell(ctx, own)
}

// recoverAs turns a panic into an error, so that a bug ends in a failed check and not in none.
func recoverAs(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
	}
}

// observe notes where the pull request stands. If it has left a commit, others
// that share that commit are no longer held to its verdict.
func (r *run) observe(ctx context.Context) error {
	key, left := r.known.Key, r.known.Head
	return r.Store.Update(ctx, func(tx store.Tx) error {
		head := r.pull.Head
		if !r.pull.Open {
			head = ""
		}
		if !r.pull.Open {
			if err := r.recordEnd(ctx, tx); err != nil {
				return err
			}
		}
		if err := tx.Observe(ctx, key, head, r.pull.Trunk, r.pull.Open); err != nil || left == "" || left == head {
			return err
		}
		others, err := tx.AtHead(ctx, key.Repository, left)
		if err != nil {
			return err
		}
		return r.wake(ctx, tx, false, slices.DeleteFunc(others, func(k store.Key) bool { return k == key })...)
	})
}

// patience is how long the API is given to catch up with an event. It may be the
// event that is behind.
const patience = 2 * time.Minute

// apiLags reports whether an event has told of a state that the API does not show yet.
func (r *run) apiLags() bool {
	e := r.known.Event
	differs := e.Head != r.pull.Head || e.Base != r.pull.Base || e.Closed == r.pull.Open
	return differs && !r.pull.UpdatedAt.After(e.At) && time.Since(e.At) < patience
}

// explain turns the check red after a failure. A first failure is kept quiet
// unless a pass may stand, since most are over by the next attempt.
func (r *run) explain(ctx context.Context, failure error, attempt int, retrying bool) {
	head := cmp.Or(r.pull.Head, r.known.Event.Head)
	closed := !r.pull.Open && (r.pull.Head != "" || r.known.Event.Closed)
	if r.checked || closed || head == "" || errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	// The failure may be that the job's time ran out.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	defer r.heads.lock(headKey{r.known.Repo.ID, head})()

	cause, limited := causeOf(failure)
	last, err := r.Store.Check(ctx, r.known.Repo.ID, head)
	if err == nil && attempt == 1 && !limited && !last.MayPass {
		return
	}
	c := github.Check{Head: head, Number: r.known.Key.Number, Conclusion: github.Failure}
	c.Title, c.Summary = report.Incomplete(cause, retrying)
	// A new client, in case the failure was the old one's token.
	r.repo = r.open(r.known.Repo)
	err = r.publish(ctx, c, false)
	if last.MayPass {
		// What has ended the pass may end that of its merge groups.
		err = errors.Join(err, r.Store.Update(ctx, func(tx store.Tx) error { return r.wakeGroups(ctx, tx) }))
	}
	if err != nil {
		r.log.Warn("failure not published", "error", err)
	}
}

// causeOf describes a failure in words that can be shown anywhere, and reports
// whether it is a rate limit.
func causeOf(failure error) (cause string, limited bool) {
	switch call, isCall := errors.AsType[*github.Error](failure); {
	case isCall:
		return call.Public(), call.Wait > 0
	case errors.Is(failure, context.DeadlineExceeded):
		return "the review took too long.", false
	case errors.Is(failure, errUnknownEntry):
		return errUnknownEntry.Error() + ".", false
	}
	return "an error inside Countersign, which its log describes.", false
}
