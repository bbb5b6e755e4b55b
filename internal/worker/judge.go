package worker

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/store"
)

// defaultPolicyName stands for the path of the owner's default policy. Its
// repository may be private, and is not named in reports.
const defaultPolicyName = "the organisation's countersign.yml"

// judge assesses a pull request and settles its approvals.
func (r *run) judge(ctx context.Context, p github.Pull) (*review.Assessment, error) {
	key := store.Key{Repository: r.known.Repo.ID, Number: p.Number}
	a, err := r.assess(ctx, p.Head, p.Base)
	if err != nil {
		return nil, err
	}
	if err := r.Store.Show(ctx, key, p.Head, p.Base, a.Fingerprints(), time.Now()); err != nil {
		return nil, err
	}
	recorded, err := r.recordedReviews(ctx, key)
	if err != nil || len(a.Requirements) == 0 {
		return a, err
	}
	listed, err := r.repo.Reviews(ctx, p.Number)
	if err != nil {
		return nil, err
	}
	return a, a.Settle(ctx, r.repo.Directory(), p.Author, mergeReviews(listed, recorded))
}

// assess compares a commit with the tip of a branch.
func (r *run) assess(ctx context.Context, head, branch string) (*review.Assessment, error) {
	tip, err := r.repo.Tip(ctx, branch)
	if err != nil {
		return nil, err
	}
	mergeBase, err := r.repo.MergeBase(ctx, tip, head)
	if err != nil {
		return nil, err
	}
	in := review.Input{Repository: r.repo.FullName(), Branch: branch}
	in.DefaultPolicy = sync.OnceValues(func() (*review.PolicyFile, error) {
		file, ok, err := r.repo.DefaultPolicy(ctx)
		if !ok {
			return nil, err
		}
		return &review.PolicyFile{Path: defaultPolicyName, File: file}, nil
	})
	if in.Base, err = r.repo.Tree(ctx, tip); err != nil {
		return nil, err
	}
	if in.MergeBase, err = r.repo.Tree(ctx, mergeBase); err != nil {
		return nil, err
	}
	if in.Head, err = r.repo.Tree(ctx, head); err != nil {
		return nil, err
	}
	return review.Assess(in)
}

// recordedReviews returns the reviews that webhooks reported. For each approval
// it settles, once, which breaks its giver saw.
func (r *run) recordedReviews(ctx context.Context, key store.Key) ([]store.Review, error) {
	reviews, err := r.Store.Reviews(ctx, key)
	if err != nil {
		return nil, err
	}
	for i, one := range reviews {
		if one.Decision != review.Approve || one.Seen != nil || one.Head == "" {
			continue
		}
		seen, err := r.Store.Shown(ctx, key, one.Head, one.Base, one.SubmittedAt)
		if err == nil && seen == nil {
			// The commit was replaced before any review reached it.
			var a *review.Assessment
			if a, err = r.assess(ctx, one.Head, one.Base); github.IsNotFound(err) {
				continue
			} else if err == nil {
				seen = a.Fingerprints()
			}
		}
		if err != nil {
			return nil, err
		}
		if err := r.Store.SetSeen(ctx, one.ID, seen); err != nil {
			return nil, err
		}
		reviews[i].Seen = seen
	}
	return reviews, nil
}

// mergeReviews joins the API's listing, which may lag, with the webhooks, which may
// be late or lost. A dismissal counts if either tells of it.
func mergeReviews(listed []github.Review, recorded []store.Review) []review.Review {
	for _, one := range recorded {
		i := slices.IndexFunc(listed, func(l github.Review) bool { return l.ID == one.ID })
		if i < 0 {
			listed = append(listed, github.Review{Review: one.Review, SubmittedAt: one.SubmittedAt})
			continue
		}
		if listed[i].Seen = one.Seen; one.Decision == review.Dismissed {
			listed[i].Decision = review.Dismissed
		}
	}
	slices.SortStableFunc(listed, func(a, b github.Review) int { return a.SubmittedAt.Compare(b.SubmittedAt) })
	reviews := make([]review.Review, len(listed))
	for i, one := range listed {
		reviews[i] = one.Review
	}
	return reviews
}
