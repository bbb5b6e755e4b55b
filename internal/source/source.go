// Package source finds the files from which a repository's tables are made, and reads them: migrations, dumps and the models of an ORM.
// It runs none of them, and needs no database.
package source

import (
	"context"
	"errors"

	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
)

// A Source is a file or a folder that makes one schema.
type Source struct {
	Path string
	Kind Kind
}

// A Kind is a sort of source, in words fit for a sentence.
type Kind string

// The kinds of source.
const (
	Migrations Kind = "migrations"
	Dump       Kind = "SQL schema"
	Rails      Kind = "Rails schema"
	Prisma     Kind = "Prisma schema"
	Python     Kind = "Python models"
)

// Find returns, sorted by path, the sources that a tree has under their usual names. It reads no file. It leaves out those of tests,
// examples and vendored code.
func Find(files tree.Tree) []Source { return nil }

// At returns the source at a path that somebody has named, whatever it is called, and false if nothing that is there can be one.
func At(files tree.Tree, path string) (Source, bool) { return Source{}, false }

// MayNeed reports whether a file of that base name may be read as a part of a source, or as a migration in code.
func MayNeed(base string) bool { return false }

// IsLikelyRead reports, from its path alone, whether reading a source is likely to read a file. Such files are worth fetching in bulk.
func IsLikelyRead(name string) bool { return false }

// MayDependOn reports, from names alone, whether to add, edit or remove a file can change what the source makes.
func (s Source) MayDependOn(name string) bool { return false }

// Read returns what the source makes. The dialect is taken where the files do not tell one, and may be schema.Portable. A fault in a file
// is a schema.Doubt, so an error is a failed fetch or the end of the context.
func (s Source) Read(ctx context.Context, files tree.Tree, dialect schema.Dialect) (*schema.Schema, error) {
	return nil, errors.ErrUnsupported
}

// Trace replays migrations, and calls after for each statement with the database as that leaves it. It does nothing for other kinds.
func (s Source) Trace(ctx context.Context, files tree.Tree, dialect schema.Dialect, after func(schema.Statement, schema.Database)) error {
	return errors.ErrUnsupported
}

// IsMigrationInCode reports, from names alone, whether a file is a migration that is no SQL.
func IsMigrationInCode(name string) bool { return false }

// DoubtsOfCode returns the places at which a migration in code may take something from a table, or change its columns or keys.
func DoubtsOfCode(name string, file tree.File) ([]schema.Doubt, error) { return nil, nil }
