// Package migration knows how the tools for migrations lay out their files: which of them run, in what order, and what part of each
// goes to the database. Of a migration that is no SQL, it tells what that may do.
package migration

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A naming is a convention for the names of migrations.
type naming int

const (
	unnumbered naming = iota
	// numbered is 1_x.sql, as goose, sql-migrate, dbmate, Drizzle and Supabase have it.
	numbered
	// paired is golang-migrate's 1_x.up.sql.
	paired
	// diesel is 1_x/up.sql, and prisma is 1_x/migration.sql.
	diesel
	prisma
	// undoing is a file that takes a migration back.
	undoing
	// The rest are Flyway's, in the order in which it runs them.
	beforeAll
	baseline
	versioned
	afterVersioned
	repeatable
	afterAll
)

func (n naming) isFlyway() bool { return n >= beforeAll }

// namings are tried in order on a file's name in lower case, without its ending. The first group of a pattern is the version.
var namings = []struct {
	naming  naming
	pattern *regexp.Regexp
}{
	{undoing, regexp.MustCompile(`^u\d[\d._]*__|(?:^|\.)(?:down|undo|rollback)(?:\.|$)`)},
	{paired, regexp.MustCompile(`^v?(\d+).*\.(?:up|do)(?:\.|$)`)},
	{versioned, regexp.MustCompile(`^v(\d+(?:[._]\d+)*)__`)},
	{baseline, regexp.MustCompile(`^b(\d+(?:[._]\d+)*)__`)},
	{repeatable, regexp.MustCompile(`^r__`)},
	{beforeAll, regexp.MustCompile(`^before(?:each)?migrate(?:__|$)`)},
	{afterVersioned, regexp.MustCompile(`^(?:afterversioned|beforerepeatables)(?:__|$)`)},
	{afterAll, regexp.MustCompile(`^after(?:each)?migrate(?:applied)?(?:__|$)`)},
	{numbered, regexp.MustCompile(`^v?(\d+)`)},
}

// A file is a file of SQL with what its name tells.
type file struct {
	path   string
	naming naming
	// folder holds the migration, and label is its name there. For Diesel and Prisma, a migration is itself a folder.
	folder, label string
	version       string
}

func isSQL(name string) bool { return strings.EqualFold(path.Ext(name), ".sql") }

// stem returns the last step of a path in lower case, without its ending.
func stem(name string) string {
	return strings.ToLower(strings.TrimSuffix(path.Base(name), path.Ext(name)))
}

func fileAt(name string) file {
	f := file{path: name, folder: path.Dir(name), label: path.Base(name)}
	base := stem(name)
	if own, isNested := map[string]naming{"up": diesel, "migration": prisma}[base]; isNested && f.folder != "." {
		f.naming, f.folder, f.label = own, path.Dir(f.folder), path.Base(f.folder)
		f.version, _, _ = strings.Cut(strings.ReplaceAll(f.label, "-", ""), "_")
		return f
	}
	for _, n := range namings {
		if match := n.pattern.FindStringSubmatch(base); match != nil {
			f.naming = n.naming
			if len(match) > 1 {
				f.version = match[1]
			}
			break
		}
	}
	outer := aboveReleases(f.folder)
	if (f.naming == numbered || f.naming == paired) && outer != f.folder && folderForMigrations(outer) != "" {
		// Each folder may number its files anew, so only the whole label tells the order.
		f.folder, f.label, f.version = outer, strings.TrimPrefix(name, outer+"/"), ""
	}
	return f
}

var releaseName = regexp.MustCompile(`^[vV]?\d`)

// aboveReleases returns a folder without its last steps that only group migrations by year or by release.
func aboveReleases(folder string) string {
	for releaseName.MatchString(path.Base(folder)) {
		folder = path.Dir(folder)
	}
	return folder
}

// wordsOf returns the runs of letters and digits in a name, in lower case.
func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !isDigit(r) && (r < 'a' || r > 'z') })
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func hasWord(name string, words ...string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(words, word) })
}

// isForMigrations reports whether a step of a path says that it holds migrations.
func isForMigrations(step string) bool {
	return strings.HasSuffix(strings.ToLower(step), "migrations") ||
		hasWord(step, "migration", "migrations", "migrate") ||
		hasWord(step, "flyway", "liquibase", "changelog", "changelogs", "drizzle", "evolutions", "goose")
}

// folderForMigrations returns the innermost folder on a path that is named for migrations, or nothing.
func folderForMigrations(folder string) string {
	for ; folder != "." && folder != "/"; folder = path.Dir(folder) {
		if isForMigrations(path.Base(folder)) {
			return folder
		}
	}
	return ""
}
