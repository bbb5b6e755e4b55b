package dbt

import (
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// A Role is what a file is to the columns of a project's models.
type Role int

// The roles.
const (
	NoRole Role = iota
	ModelCode
	// Definitions are macros or snapshots, which have other names than their file.
	Definitions
	Seed
	// Settings are dbt_project.yml and vars.yml.
	Settings
)

// A Layout says where a project keeps the files that decide the columns of its models.
type Layout struct {
	root               string
	folders            Folders
	project, variables *document.Node
}

// LayoutOf reads the layout of the project in a folder. A project that cannot be parsed has the usual one.
func LayoutOf(files tree.Tree, root string) (*Layout, error) {
	src := format.NewSource(format.NewWorkspace(files), "", nil)
	project, err := firstDocument(src, path.Join(root, ProjectFile))
	if err != nil {
		return nil, err
	}
	variables, err := readVariables(src, root, project)
	return &Layout{root: root, folders: FoldersOf(project, root), project: project, variables: variables}, unlessProblem(err)
}

// RoleOf returns the role of a file in the project.
func (l *Layout) RoleOf(name string) Role {
	switch {
	case name == path.Join(l.root, ProjectFile) || name == path.Join(l.root, VariablesFile):
		return Settings
	case format.IsSQL(name) && (l.folders.Macros.Hold(name) || l.folders.Snapshots.Hold(name)):
		return Definitions
	case IsCode(name) && l.folders.Models.Hold(name):
		return ModelCode
	case document.HasEnding(name, ".csv") && l.folders.Seeds.Hold(name):
		return Seed
	}
	return NoRole
}

// Inputs returns all that can bear on the columns of the project's models, including the files that do not exist yet.
func (l *Layout) Inputs() format.Inputs {
	inputs := format.Inputs{
		Paths:    map[string]bool{path.Join(l.root, ProjectFile): true, path.Join(l.root, VariablesFile): true},
		Searches: map[format.Search]bool{},
	}
	search := func(folders Paths, endings ...string) {
		for _, folder := range folders {
			for _, ending := range endings {
				inputs.Searches[format.Search{Folder: folder, Suffix: ending}] = true
			}
		}
	}
	search(slices.Concat(l.folders.Models, l.folders.Macros, l.folders.Snapshots), format.SQLEndings()...)
	search(slices.Concat(l.folders.Models, l.folders.Snapshots), ".yml", ".yaml")
	search(l.folders.Models, ".py")
	search(l.folders.Seeds, ".csv")
	return inputs
}

// NamesChangedFrom returns the names by which code uses what differs from an earlier layout. Those are the names of variables,
// or EveryName where other macros or seeds may be found, or snapshots have other columns.
func (l *Layout) NamesChangedFrom(earlier *Layout) []string {
	if !slices.Equal(l.folders.Resources(), earlier.folders.Resources()) {
		return []string{EveryName}
	}
	for _, key := range []string{"name", "dispatch"} {
		if spell(l.project.Exact(key).Value) != spell(earlier.project.Exact(key).Value) {
			return []string{EveryName}
		}
	}
	for _, key := range differingKeys(earlier.project.Exact("snapshots").Value, l.project.Exact("snapshots").Value) {
		if key = strings.TrimPrefix(key, "+"); key == HardDeletesKey || key == MetaColumnsKey {
			return []string{EveryName}
		}
	}
	return differingKeys(earlier.variables, l.variables)
}

// differingKeys returns the keys, at any depth, whose values differ between two maps.
func differingKeys(a, b *document.Node) []string {
	var keys []string
	for _, e := range slices.Concat(a.Entries(), b.Entries()) {
		x, y := a.Exact(e.Key).Value, b.Exact(e.Key).Value
		if !slices.Contains(keys, e.Key) && spell(x) != spell(y) {
			keys = append(append(keys, e.Key), differingKeys(x, y)...)
		}
	}
	return keys
}

func spell(n *document.Node) string {
	if n == nil {
		return ""
	}
	return n.Canonical(document.Ordered)
}
