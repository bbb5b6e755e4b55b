package source

// This file hands each kind of source to its reader.

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/migration"
	"github.com/countersign/countersign/internal/source/mysql"
	"github.com/countersign/countersign/internal/source/postgres"
	"github.com/countersign/countersign/internal/source/prisma"
	"github.com/countersign/countersign/internal/source/python"
	"github.com/countersign/countersign/internal/source/rails"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/source/sqlite"
	"github.com/countersign/countersign/internal/tree"
)

// databases has the dialects whose SQL is read.
var databases = map[schema.Dialect]func() schema.Database{
	schema.MySQL:      mysql.New,
	schema.SQLite:     sqlite.New,
	schema.PostgreSQL: postgres.New,
}

// Read returns what the source makes. The dialect is taken where the files do not tell one, and may be schema.Portable. A fault in a file
// is a schema.Doubt, so an error is a failed fetch or the end of the context.
func (s Source) Read(ctx context.Context, files tree.Tree, dialect schema.Dialect) (*schema.Schema, error) {
	switch s.Kind {
	case Migrations, Dump:
		return s.replay(ctx, files, dialect, nil)
	case Python:
		return python.Read(ctx, files, s.Path, dialect)
	case Rails, Prisma:
	}
	scripts, faults, err := s.scripts(ctx, files)
	if err != nil {
		return nil, err
	}
	made := &schema.Schema{Dialect: dialect}
	switch {
	case len(scripts) == 0:
	case s.Kind == Rails:
		made = rails.Read(scripts[0].Path, scripts[0].Text, dialect)
	default:
		made = prisma.Read(scripts)
	}
	made.Doubts = append(made.Doubts, faults...)
	return made, nil
}

// scripts returns the files of a schema that is declared, and the faults of those that cannot be read.
func (s Source) scripts(ctx context.Context, files tree.Tree) (scripts []schema.Script, faults []schema.Doubt, _ error) {
	for _, name := range append(slices.Sorted(files.Below(s.Path)), s.Path) {
		file, exists := files[name]
		// Beside the parts of a schema may lie its variants for other databases, and its copies in generated clients.
		base := path.Base(name)
		isOwn := name == s.Path || !strings.Contains(base, "schema") || name == path.Join(s.Path, "schema.prisma")
		if !exists || !s.MayDependOn(name) || !isOwn {
			continue
		}
		text, doubts, err := migration.ReadText(name, file)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, nil, err
		}
		if faults = append(faults, doubts...); len(doubts) == 0 {
			scripts = append(scripts, schema.Script{Path: name, Text: text})
		}
	}
	return scripts, faults, nil
}

// Trace replays migrations, and calls after for each statement with the database as that leaves it. It does nothing for other kinds.
func (s Source) Trace(ctx context.Context, files tree.Tree, dialect schema.Dialect, after func(schema.Statement, schema.Database)) error {
	if s.Kind != Migrations {
		return nil
	}
	_, err := s.replay(ctx, files, dialect, after)
	return err
}

// replay makes no tables of SQL for a database that is not read.
func (s Source) replay(
	ctx context.Context, files tree.Tree, dialect schema.Dialect, after func(schema.Statement, schema.Database),
) (*schema.Schema, error) {
	history, err := migration.Load(ctx, files, s.Path, dialect)
	if err != nil {
		return nil, err
	}
	open, isRead := databases[history.Dialect]
	if !isRead {
		return &schema.Schema{}, nil
	}
	db := open()
	var notify func(schema.Statement)
	if after != nil {
		notify = func(statement schema.Statement) { after(statement, db) }
	}
	for _, script := range history.Scripts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		db.Run(script, notify)
	}
	return &schema.Schema{Dialect: history.Dialect, Tables: db.Tables(nil), Doubts: slices.Concat(db.Doubts(), history.Doubts)}, nil
}
