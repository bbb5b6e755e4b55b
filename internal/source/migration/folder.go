package migration

// This file says, from names alone, which files make one history.

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/tree"
)

// Find returns, sorted, the histories among some paths. A history is a folder of migrations, or a master changelog of Liquibase.
func Find(names []string) []string {
	masters := mastersAmong(names)
	byFolder, isHistory := map[string][]file{}, map[string]bool{}
	for _, name := range names {
		isOfMaster := slices.ContainsFunc(masters, func(master string) bool { return tree.IsBelow(name, path.Dir(master)) })
		// A further file that starts with a number tells nothing new of a folder that is known to be a history.
		if !isSQL(name) || isOfMaster || isDigit(rune(path.Base(name)[0])) && isHistory[path.Dir(name)] {
			continue
		}
		if f := fileAt(name); f.marksHistory() {
			root := f.root()
			byFolder[root], isHistory[root] = append(byFolder[root], f), isHistory[root] || !f.naming.isFlyway()
		}
	}
	found := map[string]bool{}
	for root, files := range byFolder {
		separate := separateFolders(root, files)
		for _, f := range files {
			if sub := subfolder(root, f); separate[sub] {
				found[path.Join(root, sub)] = true
			} else {
				found[root] = true
			}
		}
	}
	for folder := range found {
		if _, isNamed := databaseNamedBy(path.Base(folder)); isNamed && holdsOnlyCommon(path.Dir(folder), byFolder[path.Dir(folder)]) {
			delete(found, path.Dir(folder))
		}
	}
	return slices.Sorted(slices.Values(slices.AppendSeq(masters, maps.Keys(found))))
}

// At returns the history in a folder that somebody has named, and false if there is none.
func At(files tree.Tree, name string) (string, bool) {
	inside := slices.DeleteFunc(slices.Collect(files.Below(name)), func(other string) bool { return path.Dir(other) != name })
	if masters := mastersAmong(inside); len(masters) > 0 {
		return masters[0], true
	}
	return name, len(filesOf(files, name)) > 0
}

// MayHold reports whether a file may be a part of a history.
func MayHold(history, name string) bool {
	if IsChangelog(history) {
		// A changelog can include whatever is on the class path.
		root, _, isResource := strings.Cut(history, "/resources/")
		return tree.IsBelow(name, path.Dir(history)) && (isSQL(name) || isStructured(name)) ||
			isResource && tree.IsBelow(name, root) && (isSQL(name) || IsInCode(name))
	}
	if !tree.IsBelow(name, history) {
		return isSQL(name) && isCommonTo(history, name)
	}
	if !isSQL(name) {
		isNote := name == path.Join(history, journalPath) || name == path.Join(history, lockPath)
		return isNote || path.Dir(name) == history && IsInCode(name)
	}
	f := fileAt(name)
	return f.naming != undoing && (f.folder == history || path.Dir(name) == history || f.naming.isFlyway() && !f.hasOwnDatabase(history))
}

// MayNeed reports whether a file of that base name may be a part of a history, or a migration in code.
func MayNeed(base string) bool {
	return isSQL(base) || base == path.Base(journalPath) || base == lockPath || mayBeChangelog(base) || isNamedAsCode(base)
}

// IsLikelyRead reports whether a file is likely to be a part of a history.
func IsLikelyRead(name string) bool {
	if isSQL(name) {
		f := fileAt(name)
		return f.marksHistory() || f.naming != undoing && folderForMigrations(f.folder) != ""
	}
	return path.Base(name) == lockPath || strings.HasSuffix(name, journalPath) || IsMaster(name) || standsAmongSQL(name) && IsInCode(name)
}

// marksHistory reports whether the file is a migration by its name and its place. Queries and reports are often numbered too.
func (f file) marksHistory() bool {
	switch f.naming {
	case paired, versioned, baseline, repeatable:
		return true
	case diesel, prisma:
		return isDigit(rune(f.label[0])) || isForMigrations(path.Base(f.folder))
	case numbered:
		outer, inner := path.Base(path.Dir(f.folder)), path.Base(f.folder)
		_, isOfDatabase := databaseNamedBy(inner)
		isOfSchema := isOfDatabase || hasWord(inner, "db", "database", "sql", "schema", "schemas", "ddl", "updates", "upgrades", "patches")
		return isForMigrations(inner) || isForMigrations(outer) ||
			isOfSchema && (hasWord(f.label, "init", "initial", "schema", "create", "tables") || hasWord(inner, "schema", "ddl"))
	}
	return false
}

// root returns the folder that the file's tool is pointed at. Only Flyway looks into subfolders.
func (f file) root() string {
	outer := folderForMigrations(f.folder)
	if !f.naming.isFlyway() {
		return f.folder
	}
	if outer == "" {
		return aboveReleases(f.folder)
	}
	for folder := f.folder; folder != outer; folder = path.Dir(folder) {
		if _, isNamed := databaseNamedBy(path.Base(folder)); isNamed {
			return folder
		}
	}
	return outer
}

// hasOwnDatabase reports whether the file lies in a subfolder that is named for a database.
func (f file) hasOwnDatabase(root string) bool {
	return slices.ContainsFunc(strings.Split(strings.TrimPrefix(f.folder, root), "/"), func(step string) bool {
		_, isNamed := databaseNamedBy(step)
		return isNamed
	})
}

// subfolder returns the first step from a root to a file's folder, or nothing if the file lies in the root.
func subfolder(root string, f file) string {
	if f.folder == root {
		return ""
	}
	step, _, _ := strings.Cut(strings.TrimPrefix(f.folder, root+"/"), "/")
	return step
}

// separateFolders returns the subfolders that hold histories of their own. Flyway refuses two migrations of one version, so subfolders
// that share a version are not run together.
func separateFolders(root string, files []file) map[string]bool {
	separate, homes := map[string]bool{}, map[string]string{}
	for _, f := range files {
		if f.naming != versioned {
			continue
		}
		version, sub := versionKey(f.version), subfolder(root, f)
		if other, isTaken := homes[version]; isTaken && other != sub {
			separate[sub], separate[other] = true, true
		}
		homes[version] = sub
	}
	delete(separate, "")
	return separate
}

// commonFolders are the names of the folder whose migrations Flyway runs together with those of a database's own folder beside it.
var commonFolders = []string{"common", "shared"}

func isCommonTo(history, name string) bool {
	_, isNamed := databaseNamedBy(path.Base(history))
	return isNamed && fileAt(name).naming.isFlyway() &&
		slices.ContainsFunc(commonFolders, func(common string) bool { return tree.IsBelow(name, path.Join(path.Dir(history), common)) })
}

func holdsOnlyCommon(root string, files []file) bool {
	return !slices.ContainsFunc(files, func(f file) bool { return !slices.Contains(commonFolders, subfolder(root, f)) })
}

// filesOf returns the files of SQL in a folder of migrations, sorted by path.
func filesOf(files tree.Tree, folder string) []file {
	var found []file
	for name := range files {
		if isSQL(name) && MayHold(folder, name) && !undoesNeighbour(files, name) {
			found = append(found, fileAt(name))
		}
	}
	slices.SortFunc(found, func(a, b file) int { return strings.Compare(a.path, b.path) })
	separate := separateFolders(folder, found)
	return slices.DeleteFunc(found, func(f file) bool { return tree.IsBelow(f.path, folder) && separate[subfolder(folder, f)] })
}

// undoesNeighbour tells 2_x_down.sql beside 2_x_up.sql from 2_scale_down.sql.
func undoesNeighbour(files tree.Tree, name string) bool {
	for _, ending := range []string{"_down.sql", "-down.sql", "_rollback.sql", "-rollback.sql"} {
		if start, isCut := strings.CutSuffix(name, ending); isCut {
			_, hasUp := files[start+ending[:1]+"up.sql"]
			_, hasPlain := files[start+".sql"]
			return hasUp || hasPlain
		}
	}
	return false
}
