package catalog

import (
	"regexp"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/dcs"
	"github.com/countersign/countersign/internal/format/element"
	"github.com/countersign/countersign/internal/format/odcs"
	"github.com/countersign/countersign/internal/format/plain"
	"github.com/countersign/countersign/internal/tree"
)

// formats are tried in order. The last one takes whatever lists fields.
var formats = []format.Format{dcs.Read, odcs.Read, plain.Read}

// A File is the result of reading one file.
type File struct {
	Path      string
	Contracts []*contract.Contract
	// Problems did not stop the reading.
	Problems []contract.Problem
	// Fault, if set, did. Then there are no contracts.
	Fault *contract.Problem
	// Plausible is set where a file without contracts seems meant as a contract.
	Plausible bool
	// Inputs are the other paths on which the result depends.
	Inputs []string
	// Digest returns a text that changes when the file or an input changes in
	// more than formatting. It is set where there are contracts.
	Digest func() string
}

// contractWords are what gives away a contract that cannot be parsed.
var contractWords = regexp.MustCompile(`(?i)datacontract|\b(columns|fields|schema|dataset|sla)"?\s*:`)

// Read reads the file at path. An error means that something could not be
// fetched; whatever is wrong with the contents is in the result.
func Read(files tree.Finder, path string) (*File, error) {
	f := &File{Path: path, Plausible: true}
	entry, _ := files.Find(path)
	data, err := document.Fetch(path, entry)
	if err == nil {
		src := format.NewSource(files, path, data)
		if err = f.read(src); len(f.Contracts) == 0 && !document.IsLimit(err) {
			f.Plausible = contractWords.Match(document.Decode(data)) || contractName.MatchString(path)
		}
		f.Inputs = src.Inputs
	}
	if fault, ok := format.AsProblem(err); ok {
		f.Contracts, f.Fault, err = nil, &fault, nil
	}
	return f, err
}

func (f *File) read(src *format.Source) error {
	for _, read := range formats {
		contracts, err := read(src)
		if err != nil {
			return err
		}
		f.Contracts = append(f.Contracts, contracts...)
	}
	if len(f.Contracts) == 0 {
		return nil
	}
	f.Problems, f.Digest = src.Problems, src.Digest
	// A document beside a contract may well belong to it.
	for _, doc := range src.Unclaimed() {
		trait := element.Note(contract.Opaque, "further document", document.Entry{Pos: doc.Pos, Value: doc})
		f.Contracts[0].Traits = append(f.Contracts[0].Traits, trait)
	}
	return nil
}

// NotAContract is the problem of a file in which none was found.
func NotAContract(path string) contract.Problem {
	return contract.Problem{
		Code:    contract.NotAContract,
		Pos:     contract.Start(path),
		Message: "No contract was found in this file.",
		Remedy:  "Write it as ODCS, as datacontract.yaml, or as YAML with a list of `fields` or `columns`.",
	}
}
