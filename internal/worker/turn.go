package worker

import (
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// The priorities of jobs, the most urgent first.
const (
	// forEvent is that of a pull request's own event.
	forEvent = 1 + iota
	// forConsequence is that of what a push or a change of people brings about.
	forConsequence
	// forUpkeep is that of work in the background, which leaves half the quota alone.
	forUpkeep
)

// turns keep one installation from taking all the workers of a queue.
type turns struct {
	mu      sync.Mutex
	running map[lane]int
	// next is when the last job that was turned away comes back.
	next map[line]time.Time
}

// A line is the jobs of one priority that wait for a lane.
type line struct {
	lane
	priority int
}

type lane struct {
	queue        string
	installation int64
}

func (t *turns) isFull(l lane) bool { return t.running[l] >= workers[l.queue]/2 }

// hasRoom reports whether a review of an installation could begin now.
func (t *turns) hasRoom(installation int64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.isFull(lane{river.QueueDefault, installation})
}

// take has a job begin, or returns the error that puts it off.
func (q *Queue) take(job *rivertype.JobRow, installation int64) (done func(), err error) {
	if wait := q.App.Wait(installation, job.Priority >= forUpkeep); wait > 0 {
		// An event may make it more urgent meanwhile.
		return nil, river.JobSnooze(min(wait, 30*q.RetryDelay))
	}
	t, l := &q.turns, lane{job.Queue, installation}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isFull(l) {
		// The longer the line, the less often each looks whether it is its turn.
		const step, longest = 25 * time.Millisecond, time.Minute
		waiting := line{l, job.Priority}
		wait := min(max(time.Until(t.next[waiting]), 0)+step, longest)
		t.next[waiting] = time.Now().Add(wait)
		return nil, river.JobSnooze(wait)
	}
	t.running[l]++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.running[l]--
	}, nil
}
