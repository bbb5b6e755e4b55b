package dbt

import (
	"cmp"
	"path"
	"slices"

	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// Paths are folders, from the root of the tree.
type Paths []string

// Hold reports whether a file lies below any of the folders.
func (p Paths) Hold(name string) bool {
	return slices.ContainsFunc(p, func(folder string) bool { return tree.IsBelow(name, folder) })
}

// Folders are where a project keeps each kind of file.
type Folders struct {
	Models, Seeds, Snapshots, Analyses, Macros, Tests Paths
	// Output has what dbt writes and installs.
	Output Paths
}

// FoldersOf returns the folders of the project in the folder root, given the document of its ProjectFile, which may be nil.
func FoldersOf(project *document.Node, root string) Folders {
	paths := func(usual, key, formerKey string) (found Paths) {
		stated, _ := cmp.Or(project.Exact(key).Value, project.Exact(formerKey).Value).Texts()
		if len(stated) == 0 || isTemplate(stated[0]) {
			stated = []string{usual}
		}
		for _, folder := range stated {
			found = append(found, path.Join(root, folder))
		}
		return found
	}
	return Folders{
		Models: paths("models", "model-paths", "source-paths"), Seeds: paths("seeds", "seed-paths", "data-paths"),
		Snapshots: paths("snapshots", "snapshot-paths", ""), Analyses: paths("analyses", "analysis-paths", ""),
		Macros: paths("macros", "macro-paths", ""), Tests: paths("tests", "test-paths", ""),
		Output: slices.Concat(paths("target", "target-path", ""), paths("dbt_packages", "packages-install-path", "modules-path")),
	}
}

// Resources returns the folders of all but tests and output.
func (f Folders) Resources() Paths {
	return slices.Concat(f.Models, f.Seeds, f.Snapshots, f.Analyses, f.Macros)
}
