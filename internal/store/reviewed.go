package store

import (
	"context"
	"time"

	"github.com/countersign/countersign/internal/review"
)

// Reviewed is what a pull request's last completed review went by.
type Reviewed struct {
	Head string `json:"head"`
	Base string `json:"base"`
	// Tip is the commit that the base was at, and MergeBase where the head left that.
	Tip       string           `json:"tip"`
	MergeBase string           `json:"merge_base"`
	UpdatedAt time.Time        `json:"updated_at"`
	Footprint review.Footprint `json:"footprint"`
	// OnPeople is set where it mattered who has approved, and who is in which team.
	OnPeople bool `json:"on_people"`
}

// SetReviewed records a completed review, and when its verdict may change by itself.
func (q Queries) SetReviewed(ctx context.Context, k Key, r Reviewed, due time.Time) error {
	return q.exec(ctx, `UPDATE pulls SET reviewed = $3, due_at = $4 WHERE repository_id = $1 AND number = $2`,
		k.Repository, k.Number, asJSON(&r), max(0, due.Unix()))
}

// A Known pull request is one that is open as far as the store knows.
type Known struct {
	Key
	// Base is what its events say, and Trunk the branch that its stack is meant for.
	Base, Trunk string
	// Unsettled is set where it has a reason for a review that none has seen.
	Unsettled bool
	// Reviewed is zero if it never was.
	Reviewed Reviewed
}

// KnownIn returns those of a repository.
func (q Queries) KnownIn(ctx context.Context, repository int64) ([]Known, error) {
	return list(ctx, q, func(k *Known) []any {
		return []any{&k.Repository, &k.Number, &k.Base, &k.Trunk, &k.Unsettled, asJSON(&k.Reviewed)}
	}, `
		SELECT repository_id, number, event_base, trunk, wanted > done, reviewed FROM pulls
		WHERE repository_id = $1 AND (is_open OR wanted > done) ORDER BY number`, repository)
}
