package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/value/plaintext"
)

// A Source is a file that is being read. It collects the problems found in it, and records which other files were looked at.
type Source struct {
	Path     string
	Data     []byte
	Language Language
	Problems []contract.Problem
	// Slips are warnings that only lint shows.
	Slips    []contract.Problem
	Inputs   Inputs
	Products []contract.Product
	// Recognised is set once a format has claimed the file or one of its documents, even if it found no contract there.
	Recognised bool

	files *Workspace
	// parsed caches Parse, by path.
	parsed map[string]*document.File
	// claimed holds the documents that a format has read, which are offered to no other.
	claimed map[*document.Node]bool
	// reported keeps Problems free of repeats.
	reported map[contract.Problem]bool
	children *childIndex
}

// NewSource prepares to read data as the file at path. Its references are looked up in files.
func NewSource(files *Workspace, path string, data []byte) *Source {
	return &Source{
		Path:     path,
		Data:     data,
		Language: languageOf(files.Finder, path),
		files:    files,
		parsed:   map[string]*document.File{},
		claimed:  map[*document.Node]bool{},
		reported: map[contract.Problem]bool{},
		children: newChildIndex(),
	}
}

// Beside returns an empty source in the same workspace. What is read through it adds nothing to the problems or inputs of s.
func (s *Source) Beside() *Source { return NewSource(s.files, "", nil) }

// Report notes a problem that does not stop the reading.
func (s *Source) Report(problems ...contract.Problem) {
	for _, p := range problems {
		if !s.reported[p] {
			s.reported[p] = true
			s.Problems = append(s.Problems, p)
		}
	}
}

// ReadDocuments calls read for each YAML or JSON document that no format has claimed yet. The function claims a document by
// returning a contract, and leaves it to other formats by returning nil.
func (s *Source) ReadDocuments(read func(*document.Node) (*contract.Contract, error)) ([]*contract.Contract, error) {
	return s.ReadSeveral(func(doc *document.Node) ([]*contract.Contract, bool, error) {
		c, err := read(doc)
		return []*contract.Contract{c}, c != nil, err
	})
}

// ReadSeveral is ReadDocuments for a format whose documents hold any number of contracts, possibly none. So read has to say
// whether it claims a document.
func (s *Source) ReadSeveral(read func(*document.Node) (_ []*contract.Contract, claims bool, _ error)) ([]*contract.Contract, error) {
	if s.Language != Documents {
		return nil, nil
	}
	file, err := s.Parse(s.Path)
	if err != nil {
		return nil, err
	}
	var contracts []*contract.Contract
	for _, doc := range file.Documents {
		if s.claimed[doc] {
			continue
		}
		found, claims, err := read(doc)
		if err != nil {
			return nil, err
		}
		if claims {
			s.claimed[doc] = true
			s.Recognised = true
			for _, c := range found {
				c.ID = cmp.Or(c.ID, contract.Stem(s.Path))
			}
			contracts = append(contracts, found...)
		}
	}
	return contracts, nil
}

// Unclaimed returns the file's documents that no format has claimed.
func (s *Source) Unclaimed() []*document.Node {
	file := s.parsed[s.Path]
	if file == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(file.Documents), func(doc *document.Node) bool { return s.claimed[doc] })
}

// Digest returns a short text that changes with the content of any document that was parsed, but not with its formatting.
func (s *Source) Digest() string {
	var parts []string
	for _, file := range s.parsed {
		for _, doc := range file.Documents {
			parts = append(parts, doc.Canonical(document.Ordered))
		}
	}
	if len(parts) == 0 {
		parts = []string{strings.Join(strings.Fields(string(s.Data)), " ")}
	}
	slices.Sort(parts)
	return plaintext.Abridge(strings.Join(parts, "\n"))
}

// Parse returns the documents of the file at path, which is the source's own or becomes one of its inputs.
func (s *Source) Parse(path string) (*document.File, error) {
	if file := s.parsed[path]; file != nil {
		return file, nil
	}
	data, err := s.Fetch(path)
	if err != nil {
		return nil, err
	}
	file, err := document.Parse(path, data)
	if err != nil {
		return nil, err
	}
	s.parsed[path] = file
	s.Report(file.Problems...)
	return file, nil
}
