package lineage

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// properties is what matters here of one of a project's YAML files.
type properties struct {
	path string
	// mayHideReads is set for a file that cannot be parsed, and seems to have hooks or snapshots.
	mayHideReads bool
	hooks        []hook
	snapshots    []dbt.Snapshot
	sources      map[sourceName]sourceTable
	// models has each model's versions, or its one entry if it has none.
	models map[string][]modelEntry
	// byFile has the same entries by the names of their files without the ending.
	byFile map[string]modelEntry
}

type sourceName struct{ source, table string }

// A sourceTable is where a source's table lies. Each part may hold Jinja.
type sourceTable struct{ database, schema, identifier string }

// A modelEntry describes a model, or one version of it.
type modelEntry struct {
	name, version string
	// file is the name of the model's file without the ending. The latest version may also lie in the file that is called as the model.
	file     string
	isLatest bool
	// alias and enabled are empty where they are not stated.
	alias, enabled string
}

func (l lookup) propertiesIn(name string) *properties {
	return l.properties.of(l, name, func(c content) *properties {
		// Most files are the same before and after a change, and in the next merge of a replay.
		p, _ := tree.Remember(l.files[name].Memo, "lineage of "+name, func() (*properties, error) { return newProperties(name, c), l.err })
		return p
	})
}

var readingKey = regexp.MustCompile(`(?m)^[^#\n]*(relation|[-_]hook|sql_header|on-run-(start|end))['"]?\s*:`)

func newProperties(name string, c content) *properties {
	doc := parseYAML(name, c)
	p := &properties{sources: map[sourceName]sourceTable{}, models: map[string][]modelEntry{}, byFile: map[string]modelEntry{}}
	p.mayHideReads = doc == nil && readingKey.MatchString(c.text)
	p.path, p.hooks, p.snapshots = name, hooksOf(name, doc), dbt.SnapshotsOf(doc)
	for _, source := range at(doc, "sources").Items() {
		p.addSource(source)
	}
	for _, model := range at(doc, "models").Items() {
		p.addModel(model)
	}
	return p
}

func (p *properties) addSource(source *document.Node) {
	name := at(source, "name").Text()
	for _, table := range at(source, "tables").Items() {
		p.sources[sourceName{name, at(table, "name").Text()}] = sourceTable{
			database:   cmp.Or(at(source, "database"), at(source, "project"), at(source, "catalog")).Text(),
			schema:     cmp.Or(at(source, "schema").Text(), at(source, "dataset").Text(), name),
			identifier: cmp.Or(at(table, "identifier"), at(table, "name")).Text(),
		}
	}
}

func (p *properties) addModel(model *document.Node) {
	name := at(model, "name").Text()
	plain := modelEntry{
		name: name, file: name, isLatest: true, alias: at(model, "config", "alias").Text(), enabled: at(model, "config", "enabled").Text(),
	}
	var entries []modelEntry
	for _, version := range at(model, "versions").Items() {
		v := at(version, "v").Text()
		entries = append(entries, modelEntry{
			name: name, version: v, file: cmp.Or(at(version, "defined_in").Text(), name+"_v"+v),
			alias:   cmp.Or(at(version, "config", "alias").Text(), plain.alias),
			enabled: cmp.Or(at(version, "config", "enabled").Text(), plain.enabled),
		})
	}
	if len(entries) == 0 {
		entries = []modelEntry{plain}
	}
	latest := dbt.LatestVersion(model).Value
	for i := range entries {
		entry := &entries[i]
		entry.isLatest = entry.version == latest || entry.version == ""
		p.byFile[entry.file] = *entry
		if _, isTaken := p.byFile[name]; entry.isLatest && !isTaken {
			p.byFile[name] = *entry
		}
	}
	p.models[name] = entries
}

// namesInProperties returns the names of the tables, models, files and snapshots that a YAML file describes.
func (l lookup) namesInProperties(file string) []string {
	p := cmp.Or(l.propertiesIn(file), &properties{})
	names := slices.AppendSeq(slices.Collect(maps.Keys(p.models)), maps.Keys(p.byFile))
	for source := range p.sources {
		names = append(names, source.table)
	}
	for _, s := range p.snapshots {
		names = append(names, s.Name)
	}
	return names
}

// findProperties returns the first of a project's YAML files that matches, or an empty one. Those above a given file are tried first.
func (l lookup) findProperties(what wanted, near string, matches func(*properties) bool) *properties {
	name := l.searchShelf(what, shelf{"properties", what.project.propertyFiles, lookup.namesInProperties},
		func(name string) bool {
			folder, _ := path.Split(name)
			return strings.HasPrefix(near, folder)
		},
		func(l lookup, name string) bool { return matches(l.propertiesIn(name)) })
	return cmp.Or(l.propertiesIn(name), &properties{})
}

// sourceTable returns where a source's table lies. Of one that is not declared, as a package's, only the name is known.
func (l lookup) sourceTable(p *project, near string, name sourceName) sourceTable {
	what := wanted{p, "table of " + name.source, name.table}
	found := l.findProperties(what, near, func(file *properties) bool { return file.sources[name] != sourceTable{} })
	return cmp.Or(found.sources[name], sourceTable{identifier: name.table})
}

// entryOf returns what the YAML says of the model in a file.
func (l lookup) entryOf(p *project, file string) modelEntry {
	stem := dbt.NameOf(file)
	found := l.findProperties(wanted{p, "model file", stem}, file, func(file *properties) bool { return file.byFile[stem] != modelEntry{} })
	return cmp.Or(found.byFile[stem], modelEntry{name: stem, file: stem})
}
