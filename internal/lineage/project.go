package lineage

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// A project is what a dbt_project.yml and the list of files say. The zero value stands for no project.
type project struct {
	root, name string
	settings   *document.Node
	folders    dbt.Folders
	// models and seeds hold files by their names without the ending. Of several models with one name, all but one are disabled.
	models, seeds                            map[string][]string
	snapshotFiles, macroFiles, propertyFiles []string
}

// A role is the way in which a file is a query.
type role int

const (
	noQuery role = iota
	// A script is SQL that dbt does not build, such as an analysis or a file outside any project.
	script
	sqlModel
	pythonModel
	snapshot
	// yamlFile is a dbt_project.yml or a property file. It is a query if its hooks or its snapshots read something.
	yamlFile
)

// rootOf returns the folder of the nearest dbt_project.yml above a file, or "".
func (r *Reader) rootOf(name string) string {
	for folder := path.Dir(name); ; folder = path.Dir(folder) {
		if r.has(path.Join(folder, dbt.ProjectFile)) {
			return folder
		}
		if folder == path.Dir(folder) {
			return ""
		}
	}
}

// project returns the project in a folder, or an empty one.
func (l lookup) project(root string) *project {
	if root == "" {
		return &project{}
	}
	name := path.Join(root, dbt.ProjectFile)
	return cmp.Or(l.projects.of(l, name, func(c content) *project { return l.newProject(root, parseYAML(name, c)) }), &project{})
}

func (l lookup) allProjects() (projects []*project) {
	for _, name := range l.names() {
		if strings.HasSuffix(name, dbt.ProjectFile) && path.Base(name) == dbt.ProjectFile {
			projects = append(projects, l.project(path.Dir(name)))
		}
	}
	return projects
}

// projectNamed returns a project of the tree, such as a local package, or nil.
func (l lookup) projectNamed(name string) *project {
	projects := l.allProjects()
	if i := slices.IndexFunc(projects, func(p *project) bool { return p.name == name }); i >= 0 {
		return projects[i]
	}
	return nil
}

func (r *Reader) newProject(root string, settings *document.Node) *project {
	p := &project{root: root, name: at(settings, "name").Text(), settings: settings, folders: dbt.FoldersOf(settings, root)}
	files := func(folders dbt.Paths, isWanted func(name string) bool) (found []string) {
		for _, folder := range folders {
			for _, name := range r.below(folder) {
				if isWanted(name) && !p.folders.Output.Hold(name) {
					found = append(found, name)
				}
			}
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	p.models, p.seeds = byName(files(p.folders.Models, dbt.IsCode)), byName(files(p.folders.Seeds, isCSV))
	p.snapshotFiles, p.macroFiles = files(p.folders.Snapshots, format.IsSQL), files(p.folders.Macros, format.IsSQL)
	p.propertyFiles = files(p.folders.Resources(), isYAML)
	return p
}

func isCSV(name string) bool { return document.HasEnding(name, ".csv") }

func isYAML(name string) bool { return document.HasEnding(name, ".yml", ".yaml") }

func byName(names []string) map[string][]string {
	files := map[string][]string{}
	for _, name := range names {
		files[dbt.NameOf(name)] = append(files[dbt.NameOf(name)], name)
	}
	return files
}

// foreignFolders hold installed packages and dbt's output, also where no project says so.
var foreignFolders = []string{"/dbt_packages/", "/dbt_modules/", "/node_modules/", "/site-packages/", "/target/compiled/", "/target/run/"}

// roleOf returns the project that a file lies in, and what the file is to it.
func (l lookup) roleOf(name string) (*project, role) {
	isPython := document.HasEnding(name, ".py")
	isForeign := func(folder string) bool { return strings.Contains("/"+name, folder) }
	if !isPython && !isYAML(name) && !MayHoldQuery(name) || !l.has(name) || slices.ContainsFunc(foreignFolders, isForeign) {
		return nil, noQuery
	}
	p := l.project(l.rootOf(name))
	isModel := p.folders.Models.Hold(name)
	_, isProperties := slices.BinarySearch(p.propertyFiles, name)
	switch {
	case isProperties || path.Base(name) == dbt.ProjectFile:
		return p, yamlFile
	case isYAML(name):
		return nil, noQuery
	case document.HasEnding(name, lookMLEnding):
		return p, script
	// A test belongs to what it tests, and dbt runs it there.
	case p.folders.Output.Hold(name), p.folders.Macros.Hold(name), !isModel && (isPython || p.folders.Tests.Hold(name)):
		return nil, noQuery
	case isPython:
		return p, pythonModel
	case p.folders.Snapshots.Hold(name):
		return p, snapshot
	case isModel:
		return p, sqlModel
	}
	return p, script
}

// folderSetting returns the innermost setting that dbt_project.yml has for a model's file, or nil.
func (p *project) folderSetting(name, key string) *document.Node {
	return p.settingIn("models", p.folders.Models, name, dbt.NameOf(name), key, document.Scalar)
}

// snapshotSetting is folderSetting for a snapshot, which may share its file with others.
func (p *project) snapshotSetting(file, snapshot, key string, kind document.Kind) *document.Node {
	return p.settingIn("snapshots", slices.Concat(p.folders.Snapshots, p.folders.Models), file, snapshot, key, kind)
}

// settingIn returns the innermost setting of some kind that a block has for a resource, whose file lies in one of some folders.
func (p *project) settingIn(block string, folders dbt.Paths, file, resource, key string, kind document.Kind) *document.Node {
	i := slices.IndexFunc(folders, func(folder string) bool { return tree.IsBelow(file, folder) })
	if i < 0 {
		return nil
	}
	steps := strings.Split(strings.TrimPrefix(file, folders[i]+"/"), "/")
	steps[len(steps)-1] = resource
	var found *document.Node
	level := p.settings
	for _, step := range append([]string{block, p.name}, steps...) {
		level = at(level, step)
		if setting := cmp.Or(at(level, "+"+key), at(level, key)); setting.Kind() == kind {
			found = setting
		}
	}
	return found
}
