package store

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
)

// A declaration is a consumer as it is stored.
type declaration struct {
	Name       string   `json:"name"`
	Contract   string   `json:"contract"`
	Repository string   `json:"repository,omitempty"`
	Line       int      `json:"line"`
	Column     int      `json:"column"`
	Owners     []string `json:"owners,omitempty"`
	Fields     []string `json:"fields,omitempty"`
	Version    string   `json:"version,omitempty"`
	Strict     bool     `json:"strict,omitempty"`
	Tolerates  []string `json:"tolerates,omitempty"`
	Produces   []string `json:"produces,omitempty"`
}

func newDeclaration(c policy.Consumer) declaration {
	return declaration{
		Name: c.Name, Contract: c.Contract, Repository: c.Repository, Line: c.Pos.Line, Column: c.Pos.Column, Owners: c.Owners,
		Fields: c.Fields, Version: c.Version, Strict: c.Strict, Tolerates: c.Tolerates, Produces: c.Produces,
	}
}

func (d declaration) consumer(home contract.Home) policy.Consumer {
	return policy.Consumer{Contract: d.Contract, Repository: d.Repository, Consumer: contract.Consumer{
		Name: d.Name, Pos: contract.Position{Line: d.Line, Column: d.Column}, Owners: d.Owners,
		Fields: d.Fields, Version: d.Version, Strict: d.Strict, Tolerates: d.Tolerates, Produces: d.Produces, Home: home,
	}}
}

// Declare replaces a repository's declarations, and returns the open pull requests
// that are concerned by the difference.
func (q Queries) Declare(ctx context.Context, repository int64, consumers []policy.Consumer) ([]Key, error) {
	known, err := list(ctx, q, func(d *declaration) []any { return []any{asJSON(d)} },
		`SELECT body FROM declarations WHERE repository_id = $1 ORDER BY position`, repository)
	if err != nil || slices.EqualFunc(known, consumers, func(d declaration, c policy.Consumer) bool { return reflect.DeepEqual(d, newDeclaration(c)) }) {
		return nil, err
	}
	// What is said about each target, wherever in the file it stands.
	said := map[string][2][]declaration{}
	note := func(side int, d declaration) {
		sides := said[strings.ToLower(d.Repository)]
		d.Line, d.Column = 0, 0
		sides[side] = append(sides[side], d)
		said[strings.ToLower(d.Repository)] = sides
	}
	for _, d := range known {
		note(0, d)
	}
	if err := q.undeclare(ctx, repository); err != nil {
		return nil, err
	}
	for i, c := range consumers {
		d := newDeclaration(c)
		note(1, d)
		if err := q.exec(ctx, `INSERT INTO declarations (repository_id, position, target, body) VALUES ($1, $2, $3, $4)`,
			repository, i, strings.ToLower(d.Repository), asJSON(&d)); err != nil {
			return nil, err
		}
	}
	var concerned []Key
	for target, sides := range said {
		if reflect.DeepEqual(sides[0], sides[1]) {
			continue
		}
		keys, err := q.keys(ctx, isOfNote+` AND repository_id IN (
			SELECT n.repository_id FROM repository_names n JOIN repositories r ON r.installation_id = n.installation_id
			WHERE r.id = $1 AND n.name = $2)`, repository, target)
		if err != nil {
			return nil, err
		}
		concerned = append(concerned, keys...)
	}
	return concerned, nil
}

// Declares reports whether a repository has any declarations.
func (q Queries) Declares(ctx context.Context, repository int64) (some bool, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM declarations WHERE repository_id = $1)`, repository).Scan(&some)
	return some, err
}

func (q Queries) undeclare(ctx context.Context, repository int64) error {
	return errors.Join(q.exec(ctx, `DELETE FROM declarations WHERE repository_id = $1`, repository), q.countChange(ctx))
}

// isOfNote picks the open pull requests that change a contract, or may.
const isOfNote = `is_open AND (wanted > done OR comment_digest IS NOT NULL)`

// OfNote returns an installation's open pull requests that change a contract, or may.
func (q Queries) OfNote(ctx context.Context, installation int64) ([]Key, error) {
	return q.keys(ctx, `installation_id = $1 AND `+isOfNote, installation)
}

// Concerned returns those of a repository, and of all about which it declares anything.
func (q Queries) Concerned(ctx context.Context, repository int64) ([]Key, error) {
	return q.keys(ctx, isOfNote+` AND (repository_id = $1 OR repository_id IN (
		SELECT n.repository_id FROM declarations d JOIN repositories r ON r.id = d.repository_id
		JOIN repository_names n ON n.installation_id = r.installation_id AND n.name = d.target WHERE r.id = $1))`, repository)
}

// Declarations returns those about a repository: its own, and those of its
// installation that use its present name or one that it has had.
// The result is shared, and must not be changed.
func (s *Store) Declarations(ctx context.Context, about Repository) ([]policy.Consumer, error) {
	key := lookup{about: about}
	if err := s.db.QueryRowContext(ctx, `SELECT count FROM index_changes`).Scan(&key.changes); err != nil {
		return nil, err
	}
	if consumers, known := s.lookups.Get(key); known {
		return consumers, nil
	}
	consumers, err := s.declarations(ctx, about)
	if err == nil {
		s.lookups.Add(key, consumers)
	}
	return consumers, err
}

// A lookup is a question to the index in one of its states.
type lookup struct {
	about   Repository
	changes int64
}

func (q Queries) declarations(ctx context.Context, about Repository) ([]policy.Consumer, error) {
	type row struct {
		declaration
		home contract.Home
	}
	rows, err := list(ctx, q, func(r *row) []any { return []any{&r.home.ID, &r.home.Name, &r.home.Private, asJSON(&r.declaration)} }, `
		SELECT r.id, r.owner || '/' || r.name, r.is_private, d.body
		FROM (
			SELECT * FROM declarations WHERE repository_id = $2 AND target = ''
			UNION ALL
			SELECT * FROM declarations WHERE target IN (
				SELECT name FROM repository_names WHERE installation_id = $1 AND repository_id = $2 UNION SELECT CAST($3 AS TEXT))
		) d CROSS JOIN repositories r
		WHERE r.id = d.repository_id AND r.installation_id = $1 AND NOT r.is_dormant
		ORDER BY r.id, d.position`, about.Installation, about.ID, strings.ToLower(about.FullName()))
	consumers := make([]policy.Consumer, len(rows))
	for i, r := range rows {
		consumers[i] = r.consumer(r.home)
	}
	return consumers, err
}
