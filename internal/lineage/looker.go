package lineage

import (
	"path"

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
	for _, statement := range file.Statements(lookerProject{l, name}) {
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
}

func (p lookerProject) FileWith(what lookml.Definition) *lookml.File { return p.lookMLWith(what) }

// Manifest returns the nearest manifest above the file.
func (p lookerProject) Manifest() *lookml.File {
	for folder := path.Dir(p.from); ; folder = path.Dir(folder) {
		if manifest := p.lookML(path.Join(folder, "manifest"+lookMLEnding)); manifest != nil || folder == "." || folder == "/" {
			return manifest
		}
	}
}
