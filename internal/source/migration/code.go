package migration

// This file tells which programs are migrations, and words the doubts about them.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/source/schema"
)

var (
	codeEndings = []string{".go", ".java", ".kt", ".rb", ".py", ".js", ".cjs", ".mjs", ".ts", ".mts", ".php", ".cs", ".exs"}
	// codeName matches a name that starts with a version, as the tools demand, and companionName those of the files beside migrations.
	codeName      = regexp.MustCompile(`^(?i:v|m|version|migration_?)?\d|^R__`)
	companionName = regexp.MustCompile(`(?i)(_test|_spec|\.test|\.spec|\.designer|\.d|\.down|^__init__|^env)\.\w+$|^test_`)
	revisionName  = regexp.MustCompile(`^[0-9a-f]{12}_`)
)

// isNamedAsCode takes any Python, since Django and Alembic order their migrations by what those say.
func isNamedAsCode(base string) bool {
	ending := path.Ext(base)
	return slices.Contains(codeEndings, ending) && (ending == ".py" || codeName.MatchString(base)) && !companionName.MatchString(base)
}

// IsInCode reports, from its path alone, whether a file is a migration that is no SQL.
func IsInCode(name string) bool {
	folder, base := path.Dir(name), path.Base(name)
	switch {
	case isStructured(base):
		isOfLiquibase := hasWord(folder, "liquibase") ||
			hasWord(name, "changelog", "changelogs", "changesets") && hasWord(name, "db", "database", "resources")
		return mayBeChangelog(base) && (IsMaster(name) || isOfLiquibase || path.Ext(base) == ".xml" && folderForMigrations(folder) != "")
	case !isNamedAsCode(base):
		return false
	case path.Ext(base) != ".py":
		return folderForMigrations(folder) != ""
	case strings.Contains(folder+"/", "versions/"):
		return folderForMigrations(folder) != "" || hasWord(folder, "alembic") || revisionName.MatchString(base)
	}
	return isForMigrations(path.Base(folder))
}

// standsAmongSQL reports whether a file is in a language whose tools run code and SQL in one sequence.
func standsAmongSQL(name string) bool {
	return document.HasEnding(name, ".go", ".java", ".kt", ".js", ".ts", ".xml")
}

// DoubtsOfCode returns the places at which a migration in code may drop, rename, retype or loosen something as it migrates up.
func DoubtsOfCode(name, text string) []schema.Doubt {
	if isStructured(name) {
		return doubtsOfChangelog(name, text)
	}
	doubts := doubtsOfProgram(name, text)
	if squashes.MatchString(text) {
		// Its operations have run already, and any new one shows in the models. Raw SQL would not.
		return slices.DeleteFunc(doubts, func(d schema.Doubt) bool { return !d.IsRawSQL })
	}
	return doubts
}

// squashes matches a migration of Django that stands for several earlier ones.
var squashes = regexp.MustCompile(`(?m)^\s+replaces\s*=\s*[\[(]`)

// doubtOfTouching names all that a migration in code mentions, since it may add columns that the SQL knows nothing of.
func doubtOfTouching(name, text string) schema.Doubt {
	return schema.Doubt{Pos: contract.Start(name), Reason: "the migration is a program", Text: text, Names: schema.NamesIn(text)}
}

// doubtOfOperation returns the doubt about an operation on some tables, whose names may be qualified or computed.
func doubtOfOperation(operation string, pos contract.Position, text string, tables []string) schema.Doubt {
	d := schema.Doubt{Pos: pos, Reason: "it is done in code, by " + contract.Quote(operation), Text: text}
	for _, table := range tables {
		table = interpolation.ReplaceAllString(table, computed)
		table = strings.ToLower(table[strings.LastIndex(table, ".")+1:])
		if table == "" || strings.Contains(table, computed) {
			d.MayChangeAny = true
		} else {
			d.Names = append(d.Names, table)
		}
	}
	return d
}

// asClause makes a clause of a sentence.
func asClause(sentence string) string {
	if sentence == "" {
		return ""
	}
	return strings.ToLower(sentence[:1]) + strings.TrimSuffix(sentence[1:], ".")
}
