// Package source finds the files from which a repository's tables are made, and reads them: migrations, dumps and the models of an ORM.
// It runs none of them, and needs no database.
package source

import (
	"path"

	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/source/migration"
	"github.com/countersign/countersign/internal/source/python"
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

// MayNeed reports whether a file of that base name may be read as a part of a source, or as a migration in code.
func MayNeed(base string) bool {
	return migration.MayNeed(base) || isRailsName(base) || document.HasEnding(base, ".prisma", ".py")
}

// IsLikelyRead reports, from its path alone, whether reading a source is likely to read a file. Such files are worth fetching in bulk.
func IsLikelyRead(name string) bool {
	return MayNeed(path.Base(name)) && !isAside(name) &&
		(migration.IsLikelyRead(name) || kindByName(name) != "" || setupName.MatchString(path.Base(name)) || python.IsLikelyRead(name))
}

// MayDependOn reports, from names alone, whether to add, edit or remove a file can change what the source makes.
func (s Source) MayDependOn(name string) bool {
	switch s.Kind {
	case Migrations:
		return name == s.Path || migration.MayHold(s.Path, name)
	case Prisma:
		return isPrisma(name) && (name == s.Path || tree.IsBelow(name, s.Path))
	case Python:
		return python.MayDependOn(s.Path, name)
	case Dump, Rails:
	}
	return name == s.Path
}

// IsMigrationInCode reports, from names alone, whether a file is a migration that is no SQL.
func IsMigrationInCode(name string) bool { return migration.IsInCode(name) && !isAside(name) }

// DoubtsOfCode returns the places at which a migration in code may take something from a table, or change its columns or keys.
func DoubtsOfCode(name string, file tree.File) ([]schema.Doubt, error) {
	text, faults, err := migration.ReadText(name, file)
	if err != nil || len(faults) > 0 {
		return faults, err
	}
	return migration.DoubtsOfCode(name, text), nil
}
