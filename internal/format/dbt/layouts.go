package dbt

import (
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// Layouts has the layouts of projects, by their folders.
type Layouts map[string]*Layout

// LayoutsIn reads the layout of each project in a tree, also of a package that has only macros.
func LayoutsIn(files tree.Tree) (Layouts, error) {
	layouts := Layouts{}
	for name := range files {
		if path.Base(name) != ProjectFile {
			continue
		}
		l, err := LayoutOf(files, path.Dir(name))
		if err != nil {
			return nil, err
		}
		layouts[path.Dir(name)] = l
	}
	return layouts, nil
}

// Using returns the layout of a project in which a file has a role, or nil. The project that the file lies in comes first, but
// others can name its folder, as with "macro-paths: [../macros]".
func (all Layouts) Using(files tree.Finder, name string) *Layout {
	if own := all[RootOf(files, name)]; own != nil && own.RoleOf(name) != NoRole {
		return own
	}
	for _, root := range slices.Sorted(maps.Keys(all)) {
		if role := all[root].RoleOf(name); role == Definitions || role == Seed {
			return all[root]
		}
	}
	return nil
}

// HoldProperties reports whether a file is YAML among the models or the snapshots of its project.
func (all Layouts) HoldProperties(files tree.Finder, name string) bool {
	if !document.HasEnding(name, ".yml", ".yaml") {
		return false
	}
	l := all[RootOf(files, name)]
	return l != nil && (l.folders.Models.Hold(name) || l.folders.Snapshots.Hold(name))
}

// SeedsIn returns a test of whether a file of a tree can be a seed, whose header gives its columns to models. It reads the
// projects only for a CSV file that lies outside all of them, and leaves a project that cannot be read to the review.
func SeedsIn(files tree.Tree) func(name string) bool {
	layouts := sync.OnceValues(func() (Layouts, error) { return LayoutsIn(files) })
	return func(name string) bool {
		if !document.HasEnding(name, ".csv") {
			return false
		}
		if RootOf(files, name) != "" {
			return true
		}
		all, err := layouts()
		return err != nil || all.Using(files, name) != nil
	}
}
