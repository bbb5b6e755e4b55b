package review

import (
	"fmt"
	"slices"
	"time"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/policy"
)

// usualNotice is how long a sunset must have been announced to count as a notice,
// where the policy demands none. Otherwise two merges in a row would do.
const usualNotice = 14 * day

const day = 24 * time.Hour

// checkRemovals fails those that come too early, and returns the indexes of the
// changes that come on time after a notice.
func (a *assessor) checkRemovals(f *Finding, s policy.Settings) (announced map[int]bool) {
	announced = map[int]bool{}
	marks := marksAgainst(f)
	for i, c := range f.Changes {
		if isBreak(c) && c.Removes() {
			r := removal{assessor: a, Finding: f, change: c, notice: s.DeprecationNotice, markIn: func(old *contract.Contract) contract.Deprecation { return marks(old, c) }}
			announced[i] = r.check()
		}
	}
	return announced
}

// marksAgainst returns a function that tells how any state of a finding's contract
// marks what one of the changes removes.
func marksAgainst(f *Finding) func(*contract.Contract, diff.Change) contract.Deprecation {
	compared := map[*contract.Contract][]diff.Change{f.Old: f.Changes}
	return func(old *contract.Contract, c diff.Change) contract.Deprecation {
		if c.Targets[0].Model == nil {
			return old.Deprecation()
		}
		if _, known := compared[old]; !known {
			compared[old] = diff.Compare(old, f.New).Changes
		}
		if i := slices.IndexFunc(compared[old], func(e diff.Change) bool { return e.Removes() && e.Subject() == c.Subject() }); i >= 0 {
			return compared[old][i].Mark(old)
		}
		return contract.Deprecation{}
	}
}

// A removal is a change that takes something away.
type removal struct {
	*assessor
	*Finding
	change diff.Change
	notice time.Duration
	markIn func(*contract.Contract) contract.Deprecation
}

// check reports whether the removal is on time after a notice.
func (r removal) check() bool {
	now, mark := r.in.Now, r.markIn(r.tip(r.Old))
	earliest, cause := mark.Sunset.Time, "its sunset"
	switch {
	case !mark.On && r.notice > 0:
		earliest = later(earliest, startOfDay(now).Add(r.notice))
		r.refuse(time.Time{}, fmt.Sprintf("%s must be deprecated for %s before it goes, and is not deprecated on the base.", r.subject(), Period(r.notice)),
			fmt.Sprintf("Mark it as deprecated in a pull request of its own. If that merges today, it can go on %s.", Date(earliest)))
		return false
	case r.notice == 0 && mark.Sunset.IsZero():
		return false
	}
	since, known := time.Time{}, false
	if mark.On && (r.notice > 0 || !now.Before(earliest)) {
		since, known = r.markedSince(mark)
	}
	if end := since.Add(r.notice); r.notice > 0 && known && end.After(earliest) {
		earliest, cause = end, fmt.Sprintf("the end of its notice of %s, which began on %s", Period(r.notice), Date(since))
	}
	switch {
	case now.Before(earliest):
		r.refuse(earliest, fmt.Sprintf("%s cannot go before %s, %s.", r.subject(), Date(earliest), cause), "Keep it until then, or leave this open: the review is repeated on that day.")
		return false
	case r.notice > 0 && !known:
		r.report(Problem{Exemption: r.Exemption, Problem: contract.Problem{
			Code: contract.NoHistory, Warning: true, Pos: r.place(),
			Message: fmt.Sprintf("Without the history of the base, nobody can tell whether the notice for %s has run.", r.subject()),
			Remedy:  "Use `countersign check` in a clone with its whole history.",
		}})
	}
	return known && (r.notice > 0 || !now.Before(since.Add(usualNotice)))
}

// markedSince returns the day since which the base has had a mark without a gap,
// or an earlier day than the notice needs.
func (r removal) markedSince(mark contract.Deprecation) (since time.Time, known bool) {
	enough := r.notice
	if enough == 0 {
		enough = usualNotice
	}
	complete := r.revisions(r.tip(r.Old), mark.Pos.Or(r.tip(r.Old).Pos).Path, func(past revision) bool {
		if past.Contract == nil || !r.markIn(past.Contract).On {
			return false
		}
		since = startOfDay(past.since)
		return r.in.Now.Before(since.Add(enough))
	})
	return since, complete && !since.IsZero()
}

func (r removal) subject() string {
	if r.change.Targets[0].Model == nil {
		return quote(r.Old.Label())
	}
	return quote(r.change.Subject())
}

func (r removal) place() contract.Position { return r.change.Anchor.Or(r.change.Pos) }

func (r removal) refuse(until time.Time, message, remedy string) {
	r.expireAt(until)
	r.report(Problem{Exemption: r.Exemption, Problem: contract.Problem{Code: contract.RemovedTooEarly, Pos: r.place(), Message: message, Remedy: remedy}})
}

func startOfDay(t time.Time) time.Time { return t.UTC().Truncate(day) }

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Date spells a time in UTC, and leaves out a midnight.
func Date(t time.Time) string {
	if t.Equal(startOfDay(t)) {
		return t.UTC().Format(time.DateOnly)
	}
	return t.UTC().Format("2006-01-02 15:04 UTC")
}

// Period spells a length of time in its largest whole unit.
func Period(d time.Duration) string {
	n, unit := d/time.Second, "second"
	for _, larger := range []struct {
		length time.Duration
		name   string
	}{{time.Minute, "minute"}, {time.Hour, "hour"}, {day, "day"}} {
		if d%larger.length == 0 {
			n, unit = d/larger.length, larger.name
		}
	}
	if n != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d %s", n, unit)
}
