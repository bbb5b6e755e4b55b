// Package format says what a reader of contracts is, and gives readers their
// only access to files. Each format lives in a folder below this one.
package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/tree"
)

// A Format reads the contracts of its kind from a file, and returns none where
// there are none. An error that is a *contract.Problem makes the file
// unreadable; any other means that something could not be fetched.
type Format func(*Source) ([]*contract.Contract, error)

// A Source is a file being read. It notes the problems found, and the other
// files that were looked at.
type Source struct {
	Path     string
	Data     []byte
	Problems []contract.Problem
	// Inputs are the other paths on which the result depends, absent ones too.
	Inputs []string

	files    tree.Finder
	parsed   map[string]*document.File
	claimed  map[*document.Node]bool
	reported map[contract.Problem]bool
	indexes  map[*document.Node]map[string]*document.Node
}

// NewSource returns the source for a file's data, whose references lead into files.
func NewSource(files tree.Finder, path string, data []byte) *Source {
	return &Source{
		Path:     path,
		Data:     data,
		files:    files,
		parsed:   map[string]*document.File{},
		claimed:  map[*document.Node]bool{},
		reported: map[contract.Problem]bool{},
		indexes:  map[*document.Node]map[string]*document.Node{},
	}
}

// Report notes a problem that does not stop the reading.
func (s *Source) Report(problems ...contract.Problem) {
	for _, p := range problems {
		if !s.reported[p] {
			s.reported[p] = true
			s.Problems = append(s.Problems, p)
		}
	}
}

// ReadDocuments offers each YAML or JSON document of the file that no format has
// taken yet to read, which returns nil for one that is not its own.
func (s *Source) ReadDocuments(read func(*document.Node) (*contract.Contract, error)) ([]*contract.Contract, error) {
	file, err := s.parse(s.Path, s.Data)
	if err != nil {
		return nil, err
	}
	var contracts []*contract.Contract
	for _, doc := range file.Documents {
		if s.claimed[doc] {
			continue
		}
		c, err := read(doc)
		if err != nil {
			return nil, err
		}
		if c != nil {
			s.claimed[doc] = true
			c.ID = cmp.Or(c.ID, contract.Stem(s.Path))
			contracts = append(contracts, c)
		}
	}
	return contracts, nil
}

// Unclaimed returns the file's documents that no format took.
func (s *Source) Unclaimed() []*document.Node {
	file := s.parsed[s.Path]
	if file == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(file.Documents), func(doc *document.Node) bool { return s.claimed[doc] })
}

// Digest returns a text that stands for all the documents read.
func (s *Source) Digest() string {
	var parts []string
	for _, file := range s.parsed {
		for _, doc := range file.Documents {
			parts = append(parts, doc.Canonical(document.Ordered))
		}
	}
	slices.Sort(parts)
	return document.Abridge(strings.Join(parts, "\n"))
}

func (s *Source) parse(path string, data []byte) (*document.File, error) {
	if file := s.parsed[path]; file != nil {
		return file, nil
	}
	file, err := document.Parse(path, data)
	if err != nil {
		return nil, err
	}
	s.parsed[path] = file
	s.Report(file.Problems...)
	return file, nil
}

// AsProblem returns the problem that err is, if it is one.
func AsProblem(err error) (contract.Problem, bool) {
	var p *contract.Problem
	if errors.As(err, &p) {
		return *p, true
	}
	return contract.Problem{}, false
}

func dangling(ref contract.Text, cause string) contract.Problem {
	return contract.Problem{
		Code:    contract.DanglingReference,
		Pos:     ref.Pos,
		Message: fmt.Sprintf("The reference %s %s.", contract.Quote(ref.Value), cause),
		Remedy:  "Correct it, or add what it refers to.",
	}
}
