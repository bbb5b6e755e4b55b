package lineage

import (
	"path"
	"strings"

	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/lineage/lookml"
)

const lookMLEnding = ".lkml"

// addLookML adds what the views and explores of a file of LookML read.
func (u *union) addLookML(l lookup, name string) {
	file := l.lookML(name)
	if file == nil {
		return
	}
	if fault := file.Fault; fault != nil {
		u.addUnknown(Unknown{fault.Reason, fault.Line})
	}
	for _, statement := range file.Statements(lookerProject{l, name, map[string]*lookml.File{}}) {
		u.add(text{sql: statement.SQL, line: statement.Line})
	}
}

func (l lookup) lookML(name string) *lookml.File {
	return l.lookMLFiles.of(l, name, func(c content) *lookml.File { return lookml.Parse(c.text) })
}

// A lookerProject finds views and constants for one file, in any file of LookML that the tree has.
type lookerProject struct {
	lookup
	from string
	// views has the result of each search so far.
	views map[string]*lookml.File
}

func (p lookerProject) ViewFile(view string) *lookml.File {
	if file, isSearched := p.views[view]; isSearched {
		return file
	}
	isLikely := func(name string) bool { return strings.HasPrefix(path.Base(name), view+".") }
	what := wanted{kind: "view", name: view}
	found := p.search(what, p.lookMLNames(), isLikely, func(l lookup, name string) bool { return l.lookML(name).HasView(view) })
	p.views[view] = p.lookML(found)
	return p.views[view]
}

func (p lookerProject) AliasFile(name string) *lookml.File {
	return p.lookML(p.firstExploring(wanted{kind: "alias", name: name}, (*lookml.File).HasAlias))
}

func (p lookerProject) IsUnnested(view string) bool {
	return p.firstExploring(wanted{kind: "unnested view", name: view}, (*lookml.File).Unnests) != ""
}

// firstExploring returns the path of the first file whose explores say something of a name, or "".
func (p lookerProject) firstExploring(what wanted, says func(*lookml.File, string) bool) string {
	isLikely := func(name string) bool { return !document.HasEnding(name, ".view"+lookMLEnding) }
	return p.search(what, p.lookMLNames(), isLikely, func(l lookup, name string) bool { return says(l.lookML(name), what.name) })
}

// Manifest returns the nearest manifest above the file.
func (p lookerProject) Manifest() *lookml.File {
	for folder := path.Dir(p.from); ; folder = path.Dir(folder) {
		if manifest := p.lookML(path.Join(folder, "manifest"+lookMLEnding)); manifest != nil || folder == "." || folder == "/" {
			return manifest
		}
	}
}
