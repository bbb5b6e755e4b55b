package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
)

// A Person is an account. Logins change hands, so people are told apart by ID.
type Person struct {
	// ID is zero for an account that is deleted.
	ID    int64
	Login string
	Bot   bool
}

// Access is what a person may do in a repository.
type Access int

// The levels of access, in rising order.
const (
	NoAccess Access = iota
	Read
	Write
	Admin
)

// A Directory tells who is who in one repository, as of now. What it cannot
// find out is an error, never an empty answer.
type Directory interface {
	// People returns a user, or a team's active members. There are none behind a
	// handle that does not exist.
	People(context.Context, policy.Handle) ([]Person, error)
	Administrators(context.Context) ([]Person, error)
	Access(context.Context, Person) (Access, error)
}

// A Review is a person's decision on a pull request. Comments and pending reviews
// decide nothing, and are not Reviews.
type Review struct {
	ID       int64
	By       Person
	Decision Decision
	// Seen are the breaks that the person saw. It is nil where that is not known.
	Seen []Fingerprint
}

// A Decision is what a review says.
type Decision string

// The decisions.
const (
	Approve        Decision = "approved"
	RequestChanges Decision = "changes_requested"
	Dismissed      Decision = "dismissed"
)

// Settle finds out who can answer for each requirement, and what they have said
// in reviews, which come oldest first.
func (a *Assessment) Settle(ctx context.Context, dir Directory, author Person, reviews []Review) error {
	s := settler{dir: dir, author: author}
	for _, r := range reviews {
		s.latest = append(slices.DeleteFunc(s.latest, func(earlier Review) bool { return earlier.By.ID == r.By.ID }), r)
	}
	warned := map[policy.Handle]bool{}
	for _, r := range a.Requirements {
		members, unusable, err := s.appoint(ctx, r)
		if err != nil {
			return err
		}
		for _, h := range unusable {
			if !warned[h] {
				warned[h] = true
				a.Problems = append(a.Problems, unusableOwner(h, r))
			}
		}
		if err := s.hear(ctx, r, members); err != nil {
			return err
		}
	}
	return nil
}

type settler struct {
	dir    Directory
	author Person
	// latest has each person's last review, so a dismissal revives no earlier one.
	latest []Review
}

func (r Role) access() Access {
	if r == CodeOwners || r == Writers {
		return Write
	}
	return Read
}

// appoint gives r the first panel on which somebody can approve, and returns its
// members. It also returns the handles passed over for having nobody who can
// see the repository.
func (s settler) appoint(ctx context.Context, r *Requirement) (members []Person, unusable []policy.Handle, err error) {
	for _, panel := range r.panels {
		r.Approvers, members = Panel{Role: panel.Role}, nil
		if panel.Role == Administrators {
			if members, err = s.dir.Administrators(ctx); err != nil {
				return nil, nil, err
			}
			members = s.independent(members)
		}
		for _, h := range panel.Handles {
			people, err := s.dir.People(ctx, h)
			if err != nil {
				return nil, nil, err
			}
			others := s.independent(people)
			able, err := s.anyHas(ctx, others, panel.Role.access())
			switch {
			case err != nil:
				return nil, nil, err
			case able:
				r.Approvers.Handles, members = append(r.Approvers.Handles, h), append(members, others...)
			case len(others) > 0 || !slices.ContainsFunc(people, func(p Person) bool { return p.ID == s.author.ID }):
				unusable = append(unusable, h)
			}
		}
		if len(members) > 0 {
			break
		}
	}
	return members, unusable, nil
}

func (s settler) counts(p Person) bool { return p.ID != 0 && p.ID != s.author.ID && !p.Bot }

func (s settler) independent(people []Person) []Person {
	return slices.DeleteFunc(slices.Clone(people), func(p Person) bool { return !s.counts(p) })
}

// CanApprove reports whether any of some people could, as an owner.
func CanApprove(ctx context.Context, dir Directory, people []Person) (bool, error) {
	s := settler{dir: dir}
	return s.anyHas(ctx, s.independent(people), Owners.access())
}

// maxProbes bounds the look-ups for one team. A larger team is taken to have
// somebody with access, since the alternative would bypass it.
const maxProbes = 30

func (s settler) anyHas(ctx context.Context, people []Person, needed Access) (bool, error) {
	for i, p := range people {
		if i == maxProbes {
			return true, nil
		}
		if access, err := s.dir.Access(ctx, p); err != nil || access >= needed {
			return err == nil, err
		}
	}
	return false, nil
}

// stateRank orders the states that reviews can bring about; the highest stands.
var stateRank = map[State]int{Waiting: 0, Lapsed: 1, Approved: 2, ChangesRequested: 3}

// hear sets r's state from the reviews of its panel's members.
func (s settler) hear(ctx context.Context, r *Requirement, members []Person) error {
	for _, review := range s.latest {
		isMember := slices.ContainsFunc(members, func(p Person) bool { return p.ID == review.By.ID })
		if !s.counts(review.By) || !isMember && r.Approvers.Role != Writers {
			continue
		}
		if access, err := s.dir.Access(ctx, review.By); err != nil {
			return err
		} else if access < r.Approvers.Role.access() {
			continue
		}
		state, unseen := weigh(review, r.Breaks)
		if state == Waiting || state == Lapsed && review.Seen != nil {
			r.Round = review.ID
		}
		if state != Waiting && stateRank[state] >= stateRank[r.State] {
			r.State, r.By, r.Review, r.Unseen = state, review.By, review.ID, unseen
		}
	}
	return nil
}

// weigh says what one review means for a list of breaks.
func weigh(review Review, breaks []Break) (state State, unseen []Break) {
	switch {
	case review.Decision == RequestChanges:
		return ChangesRequested, nil
	case review.Decision != Approve:
		return Waiting, nil
	case review.Seen == nil:
		return Lapsed, nil
	}
	seen := make(map[Fingerprint]bool, len(review.Seen))
	for _, f := range review.Seen {
		seen[f] = true
	}
	unseen = slices.DeleteFunc(slices.Clone(breaks), func(b Break) bool {
		return slices.ContainsFunc(b.Fingerprints, func(f Fingerprint) bool { return seen[f] })
	})
	if len(unseen) > 0 {
		return Lapsed, unseen
	}
	return Approved, nil
}

func unusableOwner(h policy.Handle, r *Requirement) Problem {
	return Problem{Problem: contract.Problem{
		Code:    contract.UnknownOwner,
		Warning: true,
		Pos:     r.Pos,
		Message: fmt.Sprintf("%s cannot approve: it does not exist, has no members, or lacks access to this repository.", quote(string(h))),
		Remedy:  "Correct the handle, or give it access.",
	}}
}
