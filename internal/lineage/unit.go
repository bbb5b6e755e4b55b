package lineage

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// A Unit is a set of files whose queries depend on no file outside it, so that an index need only read the units that have changed.
type Unit struct{ Files tree.Tree }

// mayBeShared matches the files that dbt projects commonly use from outside their folders. If a project uses another, the index takes
// that macro, source or model as unknown.
var mayBeShared = regexp.MustCompile(`(^|/)profiles\.yml$|(macros|sources|models|seeds)/.*\.(sql|ya?ml|csv)$`)

// Units divides a tree by the names of its files, and reads none of them. All dbt projects make one unit, since one can be the
// package of another. So does all LookML. Any other SQL file is a unit by itself.
func Units(files tree.Tree) []Unit {
	isProject := map[string]bool{}
	for name := range files {
		if path.Base(name) == dbt.ProjectFile {
			isProject[path.Dir(name)] = true
		}
	}
	var units []Unit
	dbt, lookML := tree.Tree{}, tree.Tree{}
	for name, file := range files {
		switch base := path.Base(name); {
		case file.Link || file.Submodule || !MayNeed(base):
		case strings.EqualFold(path.Ext(name), ".lkml"):
			lookML[name] = file
		case slices.ContainsFunc(tree.Above(files, name), func(folder string) bool { return isProject[folder] }):
			dbt[name] = file
		case len(isProject) > 0 && mayBeShared.MatchString(name):
			dbt[name] = file
		case MayHoldQuery(base):
			units = append(units, Unit{tree.Tree{name: file}})
		}
	}
	for _, shared := range []tree.Tree{dbt, lookML} {
		if len(shared) > 0 {
			units = append(units, Unit{shared})
		}
	}
	return units
}

// edition must be raised by a release that reads queries differently, so that an index reads them anew at their repository's next push.
const edition = 3

// Digest changes whenever a file of the unit is added, removed, renamed or edited.
func (u Unit) Digest() string {
	hash := sha256.New()
	fmt.Fprintln(hash, edition)
	for _, name := range slices.Sorted(maps.Keys(u.Files)) {
		fmt.Fprintf(hash, "%q %s\n", name, u.Files[name].ID)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Reached returns, sorted, the Paths whose queries can come to read another relation when some files change. An edit of a query reaches
// that alone. One of a macro, a source, a project's settings or any LookML reaches its whole unit.
func (r *Reader) Reached(ctx context.Context, changed []string) ([]string, error) {
	paths, err := r.Paths(ctx)
	if err != nil {
		return nil, err
	}
	l := r.newLookup(ctx)
	isReached := map[string]bool{}
	var shared []string
	for _, name := range changed {
		_, isQuery := slices.BinarySearch(paths, name)
		isMacro := !isQuery && format.IsSQL(name)
		hasSources := isYAML(name) && r.has(name) && strings.Contains(l.text(name).text, "sources:")
		isSettings := path.Base(name) == dbt.ProjectFile || path.Base(name) == dbt.VariablesFile
		if isMacro || hasSources || isSettings || document.HasEnding(name, lookMLEnding) {
			shared = append(shared, name)
		}
		isReached[name] = true
	}
	for _, unit := range Units(r.files) {
		if slices.ContainsFunc(shared, func(name string) bool { _, isInUnit := unit.Files[name]; return isInUnit }) {
			for name := range unit.Files {
				isReached[name] = true
			}
		}
	}
	return slices.DeleteFunc(paths, func(name string) bool { return !isReached[name] }), l.err
}
