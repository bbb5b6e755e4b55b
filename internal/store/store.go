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
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver

	"github.com/countersign/countersign/internal/policy"
)

//go:embed migrations
var migrations embed.FS

// A Store is the database. It has one connection, so it must not be used while a
// transaction of the same goroutine is open.
type Store struct {
	Queries
	db      *sql.DB
	lock    *flock.Flock
	lookups *lru.Cache[lookup, []policy.Consumer]
}

func newStore(db *sql.DB, lock *flock.Flock) *Store {
	const mostLookups = 32
	lookups, _ := lru.New[lookup, []policy.Consumer](mostLookups) // only a size below one is an error
	return &Store{Queries: Queries{db}, db: db, lock: lock, lookups: lookups}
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
	if path, err = resolve(path); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another process is using %s", path)
	}
	db, err := connect(path, url.Values{"_pragma": {"journal_mode(WAL)", "synchronous(FULL)"}, "_txlock": {"immediate"}})
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	s := newStore(db, lock)
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("preparing %s: %w", path, err), s.Close())
	}
	return s, nil
}

// Inspect opens a database for reading, also while a server has it open.
func Inspect(ctx context.Context, path string) (_ *Store, err error) {
	if path, err = resolve(path); err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	db, err := connect(path, url.Values{"mode": {"ro"}})
	if err != nil {
		return nil, err
	}
	s := newStore(db, nil)
	_, isCurrent, err := s.format(ctx)
	if err == nil && !isCurrent {
		err = errors.New("it is from an earlier release; start `countersign serve` once to upgrade it")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("reading %s: %w", path, err), s.Close())
	}
	return s, nil
}

func resolve(path string) (string, error) {
	if strings.Contains(path, "://") {
		// The URL is not repeated, since it may hold a password.
		return "", errors.New("this release stores its data in SQLite only; give the path of a file")
	}
	return filepath.Abs(path)
}

func connect(path string, options url.Values) (*sql.DB, error) {
	options.Add("_pragma", "busy_timeout(10000)")
	source := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", source.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// format fails for a database of a newer release.
func (s *Store) format(ctx context.Context) (_ *goose.Provider, isCurrent bool, _ error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, false, err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, files)
	if err != nil {
		return nil, false, err
	}
	current, latest, err := provider.GetVersions(ctx)
	if err == nil && current > latest {
		err = fmt.Errorf("it has format %d from a newer release, and this one knows only %d; upgrade Countersign", current, latest)
	}
	return provider, current == latest, err
}

func (s *Store) migrate(ctx context.Context) error {
	provider, _, err := s.format(ctx)
	if err != nil {
		return err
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
func (s *Store) Close() error {
	if s.lock == nil {
		return s.db.Close()
	}
	return errors.Join(s.db.Close(), s.lock.Unlock())
}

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

// first returns the first of a list, or the zero value.
func first[T any](all []T, err error) (value T, _ error) {
	if len(all) > 0 {
		value = all[0]
	}
	return value, err
}

// changes runs a statement, and reports whether it has changed a row.
func (q Queries) changes(ctx context.Context, query string, args ...any) (bool, error) {
	result, err := q.db.ExecContext(ctx, query, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// Accept notes a delivery, and reports whether it is new.
func (q Queries) Accept(ctx context.Context, id, event string, at time.Time) (bool, error) {
	return q.changes(ctx, `INSERT INTO deliveries (id, event, received_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, id, event, at.Unix())
}
