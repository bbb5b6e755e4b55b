package python

// This file tells from names alone which files hold models, and which can bear on them.

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/tree"
)

var (
	// modelNames are those of the modules and packages that usually hold tables.
	modelNames = strings.Fields("models db_models dbmodels orm_models sql_models database_models sqlalchemy_models orm")
	// databaseFolders are those in which a model.py has tables. Elsewhere it is more likely to have a neural network.
	databaseFolders = strings.Fields("db database sql storage persistence infrastructure adapters repository postgres")
	// partNames are the words by which a module is likely to hold a part of a model.
	partNames = strings.Fields("base bases mixin mixins abstract enum enums choices constants fields types settings db database extensions")
	// foreignFolders hold code that is not the application's.
	foreignFolders = strings.Fields(`site-packages dist-packages node_modules venv .venv virtualenv .tox .nox __pycache__ dbt_packages
		migrations alembic test tests testdata`)
	// sideFolders hold code that uses an application, or only shows it.
	sideFolders = strings.Fields("scripts bin docs examples notebooks benchmarks e2e templatetags .github")
	// userNames are those of the modules that use models, and so cannot be imported by them.
	userNames = strings.Fields("views viewsets urls admin wsgi asgi manage conftest noxfile fabfile __main__ test tests")
	// userFolders are the packages of such modules. One with any other of those names may be an app.
	userFolders = strings.Fields("views viewsets urls")
)

func stemOf(name string) string { return strings.TrimSuffix(path.Base(name), ".py") }

func foldersOf(name string) []string { return strings.Split(path.Dir(name), "/") }

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// isForeign reports whether a file is a test, a migration or a part of an installed package.
func isForeign(name string) bool {
	stem := stemOf(name)
	return hasAny(foldersOf(name), foreignFolders) || strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test")
}

// isPartOf reports whether a file belongs to a source, which is a module or a package.
func isPartOf(source, name string) bool {
	return name == source || strings.HasSuffix(name, ".py") && tree.IsBelow(name, source) &&
		!isForeign(strings.TrimPrefix(name, source+"/"))
}

// Find returns, sorted, the modules and packages that by their names hold models. It reads no file.
func Find(files tree.Tree) []string {
	isSource := map[string]bool{}
	for name := range files {
		if source := usualSourceOf(name); source != "" {
			isSource[source] = true
		}
	}
	l := layout{files: files}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(isSource)), func(source string) bool {
		return l.isInVirtualenv(source) || l.isOfDbt(source) || l.isOfWebPages(source)
	})
}

// usualSourceOf returns the source that a file belongs to by its name, or nothing.
func usualSourceOf(name string) string {
	if !strings.HasSuffix(name, ".py") || isForeign(name) {
		return ""
	}
	folders := foldersOf(name)
	if i := slices.IndexFunc(folders, func(folder string) bool { return slices.Contains(modelNames, folder) }); i >= 0 {
		return path.Join(folders[:i+1]...)
	}
	stem := stemOf(name)
	if slices.Contains(modelNames, stem) || stem == "tables" || stem == "model" && hasAny(folders, databaseFolders) {
		return name
	}
	return ""
}

func (l layout) isInVirtualenv(source string) bool {
	return slices.ContainsFunc(tree.Above(l.files, source), func(folder string) bool { return l.has(path.Join(folder, "pyvenv.cfg")) })
}

// isOfWebPages reports whether a source is the tables.py of a Django app, whose tables are those of HTML.
func (l layout) isOfWebPages(source string) bool {
	app := path.Dir(source)
	return stemOf(source) == "tables" && (l.has(path.Join(app, "apps.py")) || l.isPackage(path.Join(app, "migrations")))
}

// isOfDbt reports whether a source is a dbt project's folder of models, which is no package.
func (l layout) isOfDbt(source string) bool {
	return !l.has(source) && !l.isPackage(source) &&
		slices.ContainsFunc(tree.Above(l.files, source), func(folder string) bool { return l.has(path.Join(folder, "dbt_project.yml")) })
}

// MayDependOn reports, from names alone, whether to add, edit or remove a file can change what a source makes.
func MayDependOn(source, name string) bool {
	if isPartOf(source, name) {
		return true
	}
	// The folders that also hold the source say nothing about the file, whatever they are called.
	own := strings.Join(strings.Split(name, "/")[sharedFolders(source, name):], "/")
	folders, words := foldersOf(own), strings.Split(stemOf(name), "_")
	switch {
	case !strings.HasSuffix(name, ".py") || isForeign(own) || hasAny(folders, sideFolders) || strings.Contains(own, "management/commands/"):
		return false
	case IsLikelyRead(own) || slices.Contains(folders, "schemas"):
		return true
	}
	return !slices.Contains(userNames, stemOf(name)) && !slices.Contains(userNames, words[len(words)-1]) && !hasAny(folders, userFolders)
}

// IsLikelyRead reports, from its path alone, whether reading models is likely to read a file.
func IsLikelyRead(name string) bool {
	if !strings.HasSuffix(name, ".py") || isForeign(name) {
		return false
	}
	stem := stemOf(name)
	lastWord := stem[strings.LastIndexByte(stem, '_')+1:]
	return usualSourceOf(name) != "" || stem == "apps" || stem == "base_class" || lastWord == "models" || lastWord == "model" ||
		slices.Contains(partNames, lastWord) || path.Base(path.Dir(name)) == "settings"
}
