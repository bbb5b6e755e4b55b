package discover

import (
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/asyncapi"
	"github.com/countersign/countersign/internal/format/avro"
	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/format/dcs"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/homegrown"
	"github.com/countersign/countersign/internal/format/jsonschema"
	"github.com/countersign/countersign/internal/format/odcs"
	"github.com/countersign/countersign/internal/format/odps"
	"github.com/countersign/countersign/internal/format/protobuf"
	"github.com/countersign/countersign/internal/format/soda"
	"github.com/countersign/countersign/internal/format/yamlcontract"
	"github.com/countersign/countersign/internal/tree"
)

// allFormats are tried in order. The last one takes whatever lists fields.
var allFormats = []format.Format{
	protobuf.Format, asyncapi.Format, avro.Format,
	odps.Format, dcs.Format, odcs.Format, dbt.Format, soda.Format, jsonschema.Format, homegrown.Format,
}

// A File is the result of reading one file.
type File struct {
	Path      string
	Contracts []*contract.Contract
	Products  []contract.Product
	// Problems are the faults that did not stop the reading.
	Problems []contract.Problem
	// Slips are warnings that only lint shows.
	Slips []contract.Problem
	// Fault, if set, is the problem that stopped the reading. Then there are no contracts.
	Fault *contract.Problem
	// Outlines are the names and consumers of the contracts in a file that is refused for its encoding.
	Outlines []*contract.Contract
	// Plausible is set where a file without contracts seems meant as a contract.
	Plausible bool
	Inputs    format.Inputs

	// formats are the formats that the file was read in.
	formats []format.Format
	// origin is where Read found the file. It is nil for a file of a catalog, which may outlast many trees.
	origin tree.Finder
	// isRecognised is set for a file of some format, even one without contracts.
	isRecognised bool
}

// Read reads the file at path. An error means that something could not be
// fetched; whatever is wrong with the contents is in the result.
func Read(files tree.Finder, path string) (*File, error) {
	return ReadIn(format.NewWorkspace(files), path)
}

// ReadIn is Read for one of several files, which then share what they refer to.
func ReadIn(w *format.Workspace, path string) (*File, error) {
	f, err := readFile(w, path, allFormats)
	f.origin = w.Finder
	return f, err
}

func readFile(w *format.Workspace, path string, formats []format.Format) (*File, error) {
	f := &File{Path: path, Plausible: true, formats: formats}
	entry, _ := w.Find(path)
	if dbt.IsCode(path) && dbt.RootOf(w, path) != "" {
		return readCode(w, path, entry)
	}
	data, err := document.Fetch(path, entry)
	if err == nil {
		err = f.parse(w, data)
	}
	if fault, isFault := contract.AsProblem(err); isFault {
		f.Contracts, f.Fault = nil, &fault
		return f, nil
	}
	f.placeInLines(entry.RealPath(path))
	return f, err
}

// readCode reads a file of code in a dbt project. Most such files are no contracts, so one that is too large is passed over.
// A number in its name says nothing of releases.
func readCode(w *format.Workspace, path string, entry tree.File) (*File, error) {
	f := &File{Path: path, formats: []format.Format{dbt.Format}, isRecognised: true}
	data, err := document.Fetch(path, entry)
	if err == nil {
		src := format.NewSource(w, path, data)
		err = f.readContracts(src, f.formats)
		f.Inputs = src.Inputs
	}
	if fault, isFault := contract.AsProblem(err); isFault {
		f.Contracts, f.Fault = nil, &fault
		return f, nil
	}
	for _, c := range f.Contracts {
		c.Release.Line = path
	}
	return f, err
}

// parse fills in the file from its bytes. The error is a *contract.Problem unless something could not be fetched.
func (f *File) parse(w *format.Workspace, data []byte) error {
	// A file in another encoding is read all the same, to find out whether it is meant as a contract.
	notText := document.CheckText(f.Path, data)
	if notText != nil {
		data = document.Decode(data)
	}
	src := format.NewSource(w, f.Path, data)
	err := f.readContracts(src, f.formats)
	f.Inputs, f.Products = src.Inputs, src.Products
	if notText != nil && len(f.Contracts)+len(f.Products) > 0 {
		f.Outlines = outlinesOf(f.Contracts)
		err = notText
	}
	// A file that was refused unread stays plausible, since nobody can tell what it holds.
	isRefused := document.IsLimit(err) || document.IsNotText(err)
	if len(f.Contracts) == 0 && !isRefused {
		f.isRecognised = src.Recognised && err == nil
		f.Plausible = !f.isRecognised && f.looksLikeContract(data)
	}
	return err
}

// looksLikeContract reports whether a file's name, or the words in it, suggest that it is meant as a contract.
func (f *File) looksLikeContract(data []byte) bool {
	if !document.IsDocument(f.Path) || contractName.MatchString(f.Path) {
		return true
	}
	text := document.Decode(data)
	return slices.ContainsFunc(f.formats, func(kind format.Format) bool { return kind.Words != nil && kind.Words.Match(text) })
}

// outlinesOf cuts contracts down to their names and consumers. Each consumer is taken to rely on everything.
func outlinesOf(contracts []*contract.Contract) []*contract.Contract {
	var outlines []*contract.Contract
	for _, c := range contracts {
		outline := &contract.Contract{ID: c.ID, Local: c.Local, Names: c.Names, Format: c.Format, Pos: c.Pos}
		for _, consumer := range c.Consumers {
			consumer.Version, consumer.Fields = "", nil
			outline.Consumers = append(outline.Consumers, consumer)
		}
		outlines = append(outlines, outline)
	}
	return outlines
}

// Digest returns a text that changes when the file or an input changes in more than formatting. It reads them again, so that
// their syntax need not be kept. For a file of a catalog, t must be that catalog's tree.
func (f *File) Digest(t tree.Tree) (string, error) {
	files := f.origin
	if files == nil {
		files = t
	}
	entry, _ := files.Find(f.Path)
	data, err := document.Fetch(f.Path, entry)
	if err != nil {
		return "", err
	}
	src := format.NewSource(format.NewWorkspace(files), f.Path, data)
	err = new(File).readContracts(src, f.formats)
	return src.Digest(), err
}

func (f *File) readContracts(src *format.Source, formats []format.Format) error {
	for _, kind := range formats {
		contracts, err := kind.Read(src)
		if err != nil {
			return err
		}
		f.Contracts = append(f.Contracts, contracts...)
	}
	if len(f.Contracts) == 0 {
		return nil
	}
	f.Problems, f.Slips = src.Problems, src.Slips
	// A document beside a contract may well belong to it.
	for _, doc := range src.Unclaimed() {
		trait := yamlcontract.TraitOf(contract.Opaque, "further document", document.Entry{Pos: doc.Pos, Value: doc})
		f.Contracts[0].Traits = append(f.Contracts[0].Traits, trait)
	}
	return nil
}

// NotAContract returns the problem of a file in which no contract was found.
func NotAContract(path string) contract.Problem {
	return contract.Problem{
		Code:    contract.NotAContract,
		Pos:     contract.Start(path),
		Message: "No contract was found in this file.",
		Remedy: "Write it as ODCS, datacontract.yaml, dbt, Soda, JSON Schema, Avro, Protobuf or AsyncAPI, " +
			"or as YAML with a list of `fields` or `columns`.",
	}
}
