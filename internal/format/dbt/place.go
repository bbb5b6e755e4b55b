package dbt

import (
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// MayTakeForModels reports, from the paths alone, whether any of some files outside a folder called models can be the code of a
// model. A project can name any folder for its models, and without a project they lie beside their property file.
func MayTakeForModels(files tree.Tree, names []string) bool {
	withProperties := map[string]bool{}
	for name := range files {
		if path.Base(name) == ProjectFile {
			return len(names) > 0
		}
		if document.HasEnding(name, ".yml", ".yaml") {
			withProperties[path.Dir(name)] = true
		}
	}
	return slices.ContainsFunc(names, func(name string) bool { return withProperties[path.Dir(name)] })
}

// IsCode reports whether a file of that name can be the code of a model.
func IsCode(name string) bool { return format.IsSQL(name) || document.HasEnding(name, ".py") }

// RootOf returns the folder of the dbt_project.yml that is nearest above a file, or "".
func RootOf(files tree.Finder, name string) string {
	for _, folder := range tree.Above(files, name) {
		if _, isProject := files.Find(path.Join(folder, ProjectFile)); isProject {
			return folder
		}
	}
	return ""
}

// NameOf returns the name that dbt gives to the model or the seed in a file.
func NameOf(file string) string {
	name := path.Base(file)
	if format.IsSQL(name) && !document.HasEnding(name, ".sql") {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return strings.TrimSuffix(name, path.Ext(name))
}
