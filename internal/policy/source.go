package policy

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
)

// A Source says where the tables of a contract come from. It takes the place of the search by their names.
type Source struct {
	// Contract is an id, a path or a glob.
	Contract string
	// Model narrows the entry to one model of the contract.
	Model string
	// Path is a file or a folder of the repository.
	Path string
	// Name is the class or the table, where that is not called as the contract's.
	Name string
	Pos  contract.Position
}

// NoSource is the Path of a contract whose tables the repository does not make, although it has some of their names.
const NoSource = "none"

// IsNone reports whether the entry binds its contract to nothing.
func (s Source) IsNone() bool { return s.Path == NoSource }

// NamesSameAs reports whether two entries lead to the same table.
func (s Source) NamesSameAs(other Source) bool { return s.Path == other.Path && s.Name == other.Name }

// IsAbout reports whether the entry holds for a model of a contract. An entry with a Name holds for one model alone, so where there are
// several and it names none, it holds for the one that has this name.
func (s Source) IsAbout(c *contract.Contract, m *contract.Model) bool {
	if !(Consumer{Contract: s.Contract}).IsAbout("", c) {
		return false
	}
	if s.Model != "" {
		return m.IsCalled(s.Model)
	}
	return s.Name == "" || len(c.Models) == 1 || m.IsCalled(s.Name)
}

// SourcesOf returns the entries that hold for a model of a contract.
func (p *Policy) SourcesOf(c *contract.Contract, m *contract.Model) []Source {
	return slices.DeleteFunc(slices.Clone(p.Sources), func(s Source) bool { return !s.IsAbout(c, m) })
}

func (d *decoder) source(n *document.Node) Source {
	s := Source{Pos: n.Pos}
	d.object(n, keyReaders{
		"contract": func(n *document.Node) { s.Contract = d.text(n) },
		"model":    func(n *document.Node) { s.Model = d.text(n) },
		"name":     func(n *document.Node) { s.Name = d.text(n) },
		"path": func(n *document.Node) {
			s.Path = path.Clean(strings.TrimPrefix(strings.ReplaceAll(d.text(n), `\`, "/"), "/"))
			if !fs.ValidPath(s.Path) {
				d.reportValue(n, "a file or a folder of this repository")
			}
		},
	}, "contract", "path")
	return s
}
