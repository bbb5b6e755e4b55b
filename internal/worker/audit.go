package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/report"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/store"
)

// record notes how the pull request stands and, for the audit, what is new in that.
func (r *run) record(ctx context.Context, a *review.Assessment) error {
	key, now := r.known.Key, r.Now()
	is := store.Standing{
		Repository: r.repo.FullName(), Head: r.pull.Head, Author: r.pull.Author.Login,
		Conclusion: string(conclusions[a.Verdict()]), Title: report.Headline(a), Contracts: contractsOf(a),
		Ripe: r.isRipe(a), Outstanding: a.Outstanding(),
	}
	return r.Store.Update(ctx, func(tx store.Tx) error {
		was, err := tx.Standing(ctx, key)
		if err := errors.Join(err, tx.SetDue(ctx, key, a.Expires)); err != nil || was.Head == "" && !a.Noteworthy() {
			return err
		}
		var entries []store.Entry
		for _, required := range a.Requirements {
			if required.Exemption != review.Enforced {
				continue
			}
			approval := store.Approval{
				For: required.Party, Name: required.Name, Home: required.Home.ID, Contract: required.Contract, Role: required.Approvers.Role,
				Handles: required.Approvers.Handles, Subjects: required.Subjects(), State: required.State, By: required.By.Login, Since: now.Unix(),
			}
			earlier := counterpart(was, approval)
			if earlier.State == approval.State && earlier.By == approval.By {
				approval.Since = earlier.Since
			} else {
				entries = append(entries, r.transition(a, earlier, approval)...)
			}
			is.Approvals = append(is.Approvals, approval)
		}
		if reflect.DeepEqual(was, is) {
			return nil
		}
		if was.Head != is.Head || was.Conclusion != is.Conclusion || was.Title != is.Title {
			entries = append(entries, r.entry(store.Verdict, is.Contracts, is.Author, is.Conclusion+": "+is.Title))
		}
		return errors.Join(tx.AddStanding(ctx, key, is, now), tx.Audit(ctx, entries...), r.wakeGroups(ctx, tx))
	})
}

// counterpart returns an approval as it stood before, or the zero value.
func counterpart(was store.Standing, is store.Approval) store.Approval {
	for _, a := range was.Approvals {
		if a.For == is.For && a.Name == is.Name && a.Home == is.Home && a.Contract == is.Contract {
			return a
		}
	}
	return store.Approval{}
}

// transition returns the entry for a change of an approval's state, if it needs one.
func (r *run) transition(a *review.Assessment, was, is store.Approval) []store.Entry {
	event, person, detail := store.Approved, is.By, strings.TrimSpace(fmt.Sprint("for ", is.For, " ", is.Name))
	if len(is.Subjects) > 0 {
		detail += ": " + strings.Join(is.Subjects, ", ")
	}
	switch {
	case is.State == review.Approved:
	case is.State == review.ChangesRequested:
		event = store.Objection
	case was.State == review.Approved && is.State == review.Lapsed:
		event, person, detail = store.Lapse, was.By, "there is a new break, "+detail
	case was.State == review.Approved:
		event, person, detail = store.Lapse, was.By, "dismissed, or no longer an owner's, "+detail
	default:
		return nil
	}
	contracts := []string{is.Contract}
	for _, f := range a.Findings {
		if c := cmp.Or(f.Old, f.New); c.Label() == is.Contract && !slices.Contains(contracts, c.ID) {
			contracts = append(contracts, c.ID)
		}
	}
	return []store.Entry{r.entry(event, slices.DeleteFunc(contracts, func(name string) bool { return name == "" }), person, detail)}
}

// recordMerge notes a merge that changed a contract, or that the check had not passed.
func (r *run) recordMerge(ctx context.Context, tx store.Tx) error {
	if isFirst, err := tx.ClaimMerge(ctx, r.known.Key); !isFirst {
		return err
	}
	was, errStanding := tx.Standing(ctx, r.known.Key)
	check, errCheck := tx.Check(ctx, r.known.Repo.ID, r.pull.Head)
	event, detail := store.Merge, was.Conclusion+": "+was.Title
	switch err := errors.Join(errStanding, errCheck); {
	case err != nil, check.MayPass && was.Head == "":
		return err
	case !check.MayPass && was.Head != r.pull.Head:
		event, detail = store.Bypass, "merged without a completed review of its last commit"
	case !check.MayPass:
		event, detail = store.Bypass, "merged past "+detail
	}
	entry := r.entry(event, was.Contracts, r.pull.MergedBy, detail)
	entry.At = r.pull.MergedAt
	return tx.Audit(ctx, entry)
}

func (r *run) entry(event store.Event, contracts []string, person, detail string) store.Entry {
	return store.Entry{
		At: r.Now(), Key: r.known.Key, Repository: r.repo.FullName(), Head: r.pull.Head,
		Event: event, Contracts: contracts, Person: person, Detail: detail,
	}
}

// contractsOf returns the ids of the contracts that change, and what reports call them.
func contractsOf(a *review.Assessment) (names []string) {
	for _, f := range a.Findings {
		names = append(names, f.Contract().Label(), f.Contract().ID)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
