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

// checkRemovals fails those that come too early, and returns the indexes of the
// changes that come on time after a notice.
func (a *assessor) checkRemovals(f *Finding, s policy.Settings) (announced map[int]bool) {
	announced = map[int]bool{}
	marks := marksAgainst(f)
	for i, c := range f.Changes {
		if !isBreak(c) || !c.Removes() {
			continue
		}
		r := removal{assessor: a, Finding: f, change: c, notice: s.DeprecationNotice}
		r.markIn = func(old *contract.Contract) contract.Deprecation { return marks(old, c) }
		r.mark = r.markIn(a.tip(f.Old))
		if r.mark.On {
			f.Changes[i].Remedy = "" // it would say to deprecate it
		}
		if r.notice > 0 {
			announced[i] = r.checkNotice()
		} else {
			announced[i] = r.checkSunset()
		}
	}
	return announced
}

// marksAgainst returns a function that tells how any state of a finding's contract
// marks what one of the changes removes.
func marksAgainst(f *Finding) func(*contract.Contract, diff.Change) contract.Deprecation {
	removals := map[*contract.Contract]map[string]*diff.Change{f.Old: removalsBySubject(f.Changes)}
	return func(old *contract.Contract, c diff.Change) contract.Deprecation {
		if c.Targets[0].Model == nil {
			return c.Mark(old)
		}
		if removals[old] == nil {
			removals[old] = removalsBySubject(diff.Compare(old, f.New).Changes)
		}
		if same := removals[old][c.Subject()]; same != nil {
			return same.Mark(old)
		}
		return contract.Deprecation{}
	}
}

// removalsBySubject keeps the first of each.
func removalsBySubject(changes []diff.Change) map[string]*diff.Change {
	removals := map[string]*diff.Change{}
	for i, c := range slices.Backward(changes) {
		if c.Removes() {
			removals[c.Subject()] = &changes[i]
		}
	}
	return removals
}

// A removal is a change that takes something away.
type removal struct {
	*assessor
	*Finding
	change diff.Change
	notice time.Duration
	// mark is that at the tip of the base.
	mark   contract.Deprecation
	markIn func(*contract.Contract) contract.Deprecation
}

// checkSunset reports whether a sunset has passed that was announced in good time.
func (r removal) checkSunset() bool {
	if r.mark.Sunset.IsZero() || !r.isPast(r.mark.Sunset.Time, "its sunset") || !r.mark.On {
		return false
	}
	since, known := r.markedSince(usualNotice)
	return known && !r.in.Now.Before(since.Add(usualNotice))
}

// checkNotice reports whether the policy's notice has run, and any sunset has passed.
func (r removal) checkNotice() bool {
	sunset := r.mark.Sunset.Time
	if !r.mark.On {
		r.refuse(contract.RemovedTooEarly,
			fmt.Sprintf("%s must be deprecated for %s before it goes, and is not deprecated on the base.", r.subject(), Period(r.notice)),
			fmt.Sprintf("Deprecate it first; if that merges today, it can go on %s.", Date(later(sunset, startOfDay(r.in.Now).Add(r.notice)))))
		return false
	}
	since, known := r.markedSince(r.notice)
	if end := since.Add(r.notice); known && end.After(sunset) {
		return r.isPast(end, fmt.Sprintf("the end of its notice of %s, which began on %s", Period(r.notice), Date(since)))
	}
	if !r.isPast(sunset, "its sunset") {
		return false
	}
	if !known {
		r.refuse(contract.NoHistory, fmt.Sprintf("Whether the notice for %s has run cannot be told from the history at hand.", r.subject()),
			"Use `countersign check` in a clone with its whole history, or have an admin waive this.")
	}
	return known
}

// isPast refuses the removal unless a day has come.
func (r removal) isPast(earliest time.Time, cause string) bool {
	if !r.in.Now.Before(earliest) {
		return true
	}
	r.expireAt(earliest)
	r.refuse(contract.RemovedTooEarly, fmt.Sprintf("%s cannot go before %s, %s. The app repeats its review then.", r.subject(), Date(earliest), cause),
		fmt.Sprintf("Keep it until %s.", Date(earliest)))
	return false
}

// announces reports whether an earlier mark told consumers to expect this one.
// Without a notice in the policy, only a date tells them anything.
func (r removal) announces(earlier contract.Deprecation) bool {
	if earlier.Sunset.IsZero() {
		return earlier.On && r.notice > 0
	}
	return earlier.On && (r.mark.Sunset.IsZero() || !earlier.Sunset.After(r.mark.Sunset.Time))
}

// markedSince returns the day since which the base has had the mark without a
// gap. It looks no further back than is enough.
func (r removal) markedSince(enough time.Duration) (since time.Time, known bool) {
	tip := r.tip(r.Old)
	var marked []time.Time
	var unmarked time.Time
	// The mark can come with an edit of the contract, or of a definition that it uses.
	for _, file := range slices.Compact([]string{tip.Path(), r.mark.Pos.Or(tip.Pos).Path}) {
		complete := r.revisions(tip, file, func(past revision) bool {
			if past.Contract == nil || !r.announces(r.markIn(past.Contract)) {
				unmarked = later(unmarked, past.since)
				return false
			}
			marked = append(marked, past.since)
			return r.in.Now.Before(startOfDay(past.since).Add(enough))
		})
		if !complete {
			return since, false
		}
	}
	marked = slices.DeleteFunc(marked, func(t time.Time) bool { return t.Before(unmarked) })
	if len(marked) == 0 {
		return since, false
	}
	return startOfDay(slices.MinFunc(marked, time.Time.Compare)), true
}

func (r removal) subject() string {
	if r.change.Targets[0].Model == nil {
		return quote(r.Old.Label())
	}
	return quote(r.change.Subject())
}

func (r removal) refuse(code contract.Code, message, remedy string) {
	r.report(Problem{Exemption: r.Exemption, Problem: contract.Problem{
		Code: code, Pos: r.change.Anchor.Or(r.change.Pos), Message: message, Remedy: remedy,
		// Two folders have no history, and their break needs approval all the same.
		Warning: code == contract.NoHistory && r.in.History == nil,
	}})
}
