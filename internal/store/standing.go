package store

import (
	"context"
	"time"

	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review"
)

// A Standing is how a review has left a pull request.
type Standing struct {
	Repository string   `json:"repository"`
	Head       string   `json:"head"`
	Author     string   `json:"author"`
	Conclusion string   `json:"conclusion"`
	Title      string   `json:"title"`
	Contracts  []string `json:"contracts,omitempty"`
	// Ripe is set where the author has nothing left to do.
	Ripe        bool                 `json:"ripe"`
	Approvals   []Approval           `json:"approvals,omitempty"`
	Outstanding []review.Fingerprint `json:"outstanding,omitempty"`
}

// An Approval is one that is needed, whether or not it has been given.
type Approval struct {
	For      review.Party    `json:"for"`
	Name     string          `json:"name"`
	Home     int64           `json:"home,omitempty"`
	Contract string          `json:"contract"`
	Role     review.Role     `json:"role"`
	Handles  []policy.Handle `json:"handles,omitempty"`
	Subjects []string        `json:"subjects,omitempty"`
	State    review.State    `json:"state"`
	By       string          `json:"by,omitempty"`
	// Since is when it came into its state, in seconds since 1970.
	Since int64 `json:"since"`
}

func (q Queries) standing(ctx context.Context, k Key, where string, args ...any) (Standing, error) {
	return first(list(ctx, q, func(s *Standing) []any { return []any{asJSON(s)} },
		`SELECT body FROM standings WHERE repository_id = $1 AND number = $2 AND `+where+` ORDER BY sequence DESC LIMIT 1`,
		append([]any{k.Repository, k.Number}, args...)...))
}

// Standing returns the latest, or the zero value.
func (q Queries) Standing(ctx context.Context, k Key) (Standing, error) {
	return q.standing(ctx, k, `TRUE`)
}

// StandingAt returns the one at a time or, since clocks differ, else the first.
func (q Queries) StandingAt(ctx context.Context, k Key, at time.Time) (Standing, error) {
	return q.standing(ctx, k, `(since <= $3 OR sequence = 1)`, at.Unix())
}

// AddStanding records a new one.
func (q Queries) AddStanding(ctx context.Context, k Key, s Standing, since time.Time) error {
	return q.exec(ctx, `
		INSERT INTO standings (repository_id, number, sequence, since, body)
		SELECT $1, $2, COALESCE(MAX(sequence), 0) + 1, $3, $4 FROM standings WHERE repository_id = $1 AND number = $2`,
		k.Repository, k.Number, since.Unix(), asJSON(&s))
}

// An OpenPull is one with its latest standing.
type OpenPull struct {
	Number int
	Standing
}

// OpenStandings returns all open pull requests that have one.
func (q Queries) OpenStandings(ctx context.Context) ([]OpenPull, error) {
	return list(ctx, q, func(o *OpenPull) []any { return []any{&o.Number, asJSON(&o.Standing)} }, `
		SELECT p.number, s.body FROM pulls p JOIN standings s USING (repository_id, number)
		WHERE p.is_open AND s.sequence = (SELECT MAX(sequence) FROM standings WHERE repository_id = p.repository_id AND number = p.number)
			AND p.repository_id IN (SELECT id FROM repositories)
		ORDER BY p.owner, p.name, p.number`)
}
