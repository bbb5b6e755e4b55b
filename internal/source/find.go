package source

// This file finds sources by the names of files.

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/source/migration"
	"github.com/countersign/countersign/internal/source/python"
	"github.com/countersign/countersign/internal/tree"
)

// Find returns, sorted by path, the sources that a tree has under their usual names. It reads no file. It leaves out those of tests,
// examples and vendored code.
func Find(files tree.Tree) []Source {
	var names []string
	for _, inFolder := range candidatesByFolder(files) {
		if !isAside(inFolder[0]) && !isOfDbt(files, inFolder[0]) {
			names = append(names, inFolder...)
		}
	}
	var sources []Source
	for _, history := range migration.Find(names) {
		sources = append(sources, Source{history, Migrations})
	}
	histories := slices.Clone(sources)
	for _, name := range names {
		switch kind := kindByName(name); {
		case kind == Prisma:
			sources = append(sources, Source{prismaRoot(files, name), Prisma})
		case kind != "" && !slices.ContainsFunc(histories, func(s Source) bool { return s.includes(name) }):
			sources = append(sources, Source{name, kind})
		}
	}
	for _, models := range python.Find(files) {
		if !isAside(models) {
			sources = append(sources, Source{models, Python})
		}
	}
	if len(sources) == 0 {
		for _, name := range names {
			if setupName.MatchString(path.Base(name)) {
				sources = append(sources, Source{name, Dump})
			}
		}
	}
	sources = slices.DeleteFunc(sources, func(s Source) bool {
		return (s.Kind == Migrations || s.Kind == Dump) && migration.DialectOfPath(s.Path) == migration.Foreign
	})
	slices.SortFunc(sources, func(a, b Source) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind)) })
	return slices.Compact(sources)
}

// includes reports whether a file of SQL that is named like a source of its own is rather a part of a changelog.
func (s Source) includes(name string) bool {
	return document.HasEnding(name, ".sql") && migration.IsChangelog(s.Path) && tree.IsBelow(name, path.Dir(s.Path))
}

// candidatesByFolder returns the files that may mark a source. Its quick test spares most files of a large repository all others.
func candidatesByFolder(files tree.Tree) map[string][]string {
	byFolder := map[string][]string{}
	for name := range files {
		if document.HasEnding(name, ".sql", ".prisma") || strings.HasSuffix(name, "schema.rb") || migration.IsMaster(name) {
			folder, _ := path.Split(name)
			byFolder[folder] = append(byFolder[folder], name)
		}
	}
	return byFolder
}

// At returns the source at a path that somebody has named, whatever it is called, and false if nothing that is there can be one.
func At(files tree.Tree, name string) (Source, bool) {
	name = path.Clean(name)
	if _, isFile := files[name]; isFile {
		kind := cmp.Or(kindByName(name), kindByEnding[strings.ToLower(path.Ext(name))])
		if migration.IsChangelog(name) {
			kind = Migrations
		}
		return Source{name, kind}, kind != ""
	}
	inside := slices.Collect(files.Below(name))
	if slices.ContainsFunc(inside, func(other string) bool { return isPrisma(other) && path.Dir(other) == name }) {
		return Source{name, Prisma}, true
	}
	// A package of models may keep some queries beside them.
	isPackage := slices.Contains(inside, path.Join(name, "models.py")) || path.Base(name) == "models"
	hasPython := slices.ContainsFunc(inside, func(other string) bool { return strings.HasSuffix(other, ".py") })
	if history, exists := migration.At(files, name); exists && (!isPackage || !hasPython) {
		return Source{history, Migrations}, true
	}
	return Source{name, Python}, hasPython
}

var kindByEnding = map[string]Kind{".sql": Dump, ".rb": Rails, ".prisma": Prisma, ".py": Python}

// dumpName matches schema.sql and the like, also with the name of an application before it or that of a database after it.
var dumpName = regexp.MustCompile(`(?i)^(([a-z][a-z_-]*[._-])?(schema|structure|ddl)|latest)` + endingOfDump)

// setupName matches init.sql and the like. Beside another source, such a file tends to be a stale copy that starts a container.
var setupName = regexp.MustCompile(`(?i)^(init([_-]?db)?|(create[_-]?)?tables|setup|dump|database|db)` + endingOfDump)

const endingOfDump = `([._-](postgres(ql)?|pg|mysql|mariadb|sqlite3?))?\.sql$`

// wholeChangelog matches a file of Liquibase's formatted SQL that holds all changesets.
var wholeChangelog = regexp.MustCompile(`(?i)^(db[._-]?)?changelog([._-](master|root|main|postgresql|mysql|sqlite))?\.sql$`)

// notDump matches the names of scripts that do something to a schema.
var notDump = regexp.MustCompile(`(?i)^(r_|(drop|delete|clean|reset|alter|update|upgrade|get|list|check|test|information|before|after))`)

// kindByName returns the kind of source that a file is by itself, or nothing.
func kindByName(name string) Kind {
	switch base := path.Base(name); {
	case isPrisma(base):
		return Prisma
	case isRailsName(base) && path.Base(path.Dir(name)) == "db":
		return Rails
	case dumpName.MatchString(base) && !notDump.MatchString(base):
		return Dump
	case wholeChangelog.MatchString(base):
		return Migrations
	}
	return ""
}

func isRailsName(base string) bool {
	return base == "schema.rb" || strings.HasSuffix(base, "_schema.rb")
}

func isPrisma(name string) bool { return document.HasEnding(name, ".prisma") }

// prismaRoot returns the folder of a schema that spans files, which stays the same source when it gains one. A file that has a variant
// beside it, as schema.mysql.prisma has, is a whole schema.
func prismaRoot(files tree.Tree, name string) string {
	if base := path.Base(name); base != "schema.prisma" && strings.Contains(base, "schema") {
		return name
	}
	root, isMain := path.Dir(name), path.Base(name) == "schema.prisma"
	for _, folder := range slices.Backward(tree.Above(files, name)) {
		_, hasMain := files[path.Join(folder, "schema.prisma")]
		if hasMain && !isMain && folder != "." || strings.HasSuffix(folder, "prisma/schema") {
			root = folder
		}
	}
	isPart := func(other string) bool {
		return isPrisma(other) && tree.IsBelow(other, root) && !strings.Contains(path.Base(other), "schema")
	}
	if isMain && !strings.HasSuffix(root, "prisma/schema") && (root == "." || len(files.Where(isPart)) == 0) {
		return name
	}
	return root
}

var (
	asideFolders = strings.Fields(`test tests testing testdata test-data test_data __tests__ __fixtures__ __mocks__
		spec fixture fixtures e2e stub stubs
		example examples sample samples demo demos docs benchmarks template templates vendor node_modules third_party third-party
		site-packages .venv venv dist target generated seed seeds seeders queries archive archived`)
	testFolder = regexp.MustCompile(`[._-]tests?$|[a-z]Tests?$|^tests?[_-]`)
)

// isAside reports whether a file lies in a folder of tests, of examples, of other people's code, or of SQL that makes no schema.
func isAside(name string) bool {
	isInPackage := false
	for step := range strings.SplitSeq(path.Dir(name), "/") {
		// The name of a package, such as com.example.demo, says nothing of what it is for.
		if !isInPackage && (slices.Contains(asideFolders, strings.ToLower(step)) || testFolder.MatchString(step)) {
			return true
		}
		isInPackage = isInPackage || step == "com" || step == "org" || step == "io" || step == "net"
	}
	return false
}

// isOfDbt reports whether a file lies where a dbt project keeps its own SQL.
func isOfDbt(files tree.Tree, name string) bool {
	for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
		if slices.Contains([]string{"models", "macros", "analyses", "analysis", "snapshots", "dbt_packages"}, path.Base(folder)) {
			if _, isProject := files[path.Join(path.Dir(folder), "dbt_project.yml")]; isProject {
				return true
			}
		}
	}
	return false
}
