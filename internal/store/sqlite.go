package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // the driver
)

// sqlite is a file that one process has to itself, over one connection.
type sqlite struct {
	db      *sql.DB
	process *flock.Flock
}

func openSQLite(path string, readOnly bool) (*sql.DB, engine, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, nil, err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, nil, err
	}
	e := &sqlite{process: flock.New(path + ".lock")}
	options := url.Values{"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)"}, "_txlock": {"immediate"}}
	if readOnly {
		options = url.Values{"_pragma": {"busy_timeout(10000)"}, "mode": {"ro"}}
		_, err = os.Stat(path)
	} else if locked, failure := e.process.TryLock(); !locked {
		err = cmp.Or(failure, fmt.Errorf("another process is using %s; several need PostgreSQL", path))
	} else if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		// SQLite would let everyone read a new one.
		file.Close()
	}
	if err != nil {
		return nil, nil, err
	}
	source := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: options.Encode()}
	if e.db, err = sql.Open("sqlite", source.String()); err != nil {
		return nil, nil, errors.Join(err, e.close())
	}
	e.db.SetMaxOpenConns(1)
	return e.db, e, nil
}

func (*sqlite) dialect() goose.Dialect { return goose.DialectSQLite3 }

func (e *sqlite) driver() riverdriver.Driver[*sql.Tx] { return riversqlite.New(e.db) }

func (*sqlite) serialise(context.Context, *sql.Tx) error { return nil }

func (*sqlite) lock(context.Context, string) (*Lock, error) { return &Lock{}, nil }

// With the file's lock held, a job that runs at the start is left over from a crash.
func (*sqlite) orphans(atStart bool) string {
	if atStart {
		return "TRUE"
	}
	return ""
}

func (*sqlite) seconds(column string) string { return "unixepoch(" + column + ")" }

func (e *sqlite) close() error { return e.process.Unlock() }
