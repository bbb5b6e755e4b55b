// Package avro reads Avro schemas (.avsc), protocols (.avpr) and IDL (.avdl), and judges their compatibility by the
// specification's rules of schema resolution.
//
// A file goes from bytes to contracts in five stages:
//
//  1. The text becomes a tree of document nodes. IDL is translated to the JSON protocol that it stands for (scanner.go, idl.go),
//     so the later stages know only one syntax.
//  2. The nodes are parsed into a file of schemas (parse.go, protocol.go). A type that is only named is left as a reference.
//  3. Linking points each reference at its definition, which may be in another file (link.go).
//  4. The fields' defaults are checked against their types, which linking has made known (defaults.go).
//  5. A modelBuilder turns the schemas into contracts (model.go, type.go).
//
// Each model keeps its schema as its contract.Judge, which finds the conflicts between two versions (resolution.go).
package avro

import (
	"regexp"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/yamlcontract"
	"github.com/countersign/countersign/internal/tree"
)

// Format reads Avro in JSON and in IDL.
var Format = format.Format{
	Read:  read,
	Usual: func(_ tree.Finder, name string) bool { return document.HasEnding(name, endings...) },
	Words: regexp.MustCompile(`"type"\s*:\s*"record"`),
}

var endings = []string{".avsc", ".avdl", ".avpr"}

func read(src *format.Source) ([]*contract.Contract, error) {
	if src.Language == format.AvroIDL {
		doc, err := parseIDL(src.Path, src.Data)
		if err != nil {
			return nil, err
		}
		src.Recognised = true
		return readDocument(src, doc)
	}
	return src.ReadSeveral(func(doc *document.Node) ([]*contract.Contract, bool, error) {
		if !document.HasEnding(src.Path, ".avsc", ".avpr") && !looksLikeAvro(doc) {
			return nil, false, nil
		}
		contracts, err := readDocument(src, doc)
		return contracts, true, err
	})
}

// readDocument takes a schema or a protocol through the stages from parsing on.
func readDocument(src *format.Source, doc *document.Node) ([]*contract.Contract, error) {
	own, err := ownFile(src, doc)
	if err != nil {
		return nil, err
	}
	files, err := link(src, own)
	if err != nil {
		return nil, err
	}
	// The last two stages write to schemas that the readers of other files share.
	release := src.Exclusively()
	defer release()
	for _, f := range files {
		f.checkDefaults()
		src.Report(f.problems...)
	}
	own.checkSpelling(src)
	b := modelBuilder{yamlcontract.NewReader(src, doc, yamlcontract.Style{})}
	contracts := b.contracts(own)
	return contracts, b.reader.Err()
}

// ownFile parses the file that is being read.
func ownFile(src *format.Source, doc *document.Node) (*file, error) {
	if document.HasEnding(src.Path, endings...) {
		// Other files may refer back to this one, and must then find the very same schemas.
		return open(src, src.Path)
	}
	return parseFile(src.Path, doc), nil
}
