// Package store keeps what GitHub cannot be asked for again: which commit a
// reviewer saw, what was published, and what is still to be reviewed.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver
)

//go:embed migrations
var migrations embed.FS

// A Store is the database. It has one connection, so it must not be used while a
// transaction of the same goroutine is open.
type Store struct {
	Queries
	db   *sql.DB
	lock *flock.Flock
}

// Queries run on the database, or within a transaction.
type Queries struct {
	db interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
}

// Open opens or creates the SQLite file at path, and brings it up to date. Only
// one process can have it open.
func Open(ctx context.Context, path string) (_ *Store, err error) {
	if strings.Contains(path, "://") {
		// The URL is not repeated, since it may hold a password.
		return nil, errors.New("this release stores its data in SQLite only; give the path of a file")
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another process is using %s", path)
	}
	source := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: url.Values{
		"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)"},
		"_txlock": {"immediate"},
	}.Encode()}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	db.SetMaxOpenConns(1)
	s := &Store{Queries: Queries{db}, db: db, lock: lock}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("preparing %s: %w", path, err), s.Close())
	}
	return s, nil
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, files)
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > latest {
		return fmt.Errorf("it has format %d from a newer release, and this one knows only %d; upgrade Countersign", current, latest)
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	queue, err := rivermigrate.New(s.Driver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	// With the lock held, a running job can only be left over from a crash.
	return s.exec(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running'`)
}

// Driver returns the queue's access to the same database.
func (s *Store) Driver() riverdriver.Driver[*sql.Tx] { return riversqlite.New(s.db) }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.db.PingContext(ctx) }

// Close closes the database and lets another process open it.
func (s *Store) Close() error { return errors.Join(s.db.Close(), s.lock.Unlock()) }

// A Tx is a transaction, which the queue can join through SQL.
type Tx struct {
	Queries
	SQL *sql.Tx
}

// Update runs do in a transaction, and commits it unless do fails.
func (s *Store) Update(ctx context.Context, do func(Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // after a commit there is nothing to undo
	if err := do(Tx{Queries{tx}, tx}); err != nil {
		return err
	}
	return tx.Commit()
}

func (q Queries) exec(ctx context.Context, query string, args ...any) error {
	_, err := q.db.ExecContext(ctx, query, args...)
	return err
}

// list returns one value for each row, with columns naming where it is scanned to.
func list[T any](ctx context.Context, q Queries, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var value T
		if err := rows.Scan(columns(&value)...); err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}

// Accept notes a delivery, and reports whether it is new.
func (q Queries) Accept(ctx context.Context, id, event string, at time.Time) (bool, error) {
	result, err := q.db.ExecContext(ctx,
		`INSERT INTO deliveries (id, event, received_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, id, event, at.Unix())
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
