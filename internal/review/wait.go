package review

import (
	"slices"
	"time"
)

// A Wait holds up breaks until something has happened that nobody can hasten.
type Wait struct {
	For    Awaited
	Breaks []Break
	// Period is the length of a review period, and Until its end once it has begun.
	Period time.Duration
	Until  time.Time
	// Over is set once it has ended or been waived.
	Over bool
}

// Awaited is what a Wait is for.
type Awaited string

// The reasons to wait.
const (
	ReviewPeriod Awaited = "review_period"
	FirstIndex   Awaited = "index"
)

// Awaits reports whether a wait of some kind is outstanding.
func (a *Assessment) Awaits(what Awaited) bool {
	return slices.ContainsFunc(a.Waits, func(w *Wait) bool { return w.For == what && !w.Over })
}

// Clock runs the review periods, each from when the newest of its breaks was first
// published. One that never was counts from now.
func (a *Assessment) Clock(now time.Time, published map[Fingerprint]time.Time) {
	for _, w := range a.Waits {
		if w.For != ReviewPeriod {
			continue
		}
		for _, b := range w.Breaks {
			first := now
			for _, f := range b.Fingerprints {
				if at, known := published[f]; known && at.Before(first) {
					first = at
				}
			}
			w.Until = later(w.Until, first.Add(w.Period))
		}
		w.Over = !now.Before(w.Until)
		if !w.Over {
			a.expireAt(w.Until)
		}
	}
}

func (a *Assessment) expireAt(t time.Time) {
	if !t.IsZero() && (a.Expires.IsZero() || t.Before(a.Expires)) {
		a.Expires = t
	}
}
