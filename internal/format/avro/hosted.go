package avro

import (
	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/yamlcontract"
)

// ReadHosted reads a schema that stands in a document of another format, or in a file that such a document refers to. It gives the
// model its root and its judge.
func ReadHosted(src *format.Source, r *yamlcontract.Reader, n *document.Node, m *contract.Model) error {
	// The host is the contract, and no other file can name the types within it. So the file is linked here, and is not shared.
	own := &file{path: n.Pos.Path, pos: n.Pos, byName: map[string]*schema{}}
	own.main = own.parseSchema(n, "")
	l := &linker{src: src, from: own, files: []*file{own}, visible: map[string]*schema{}}
	if err := l.link(); err != nil {
		return err
	}
	files := []*file{own}
	for _, dependency := range l.files[1:] {
		linked, err := link(src, dependency)
		if err != nil {
			return err
		}
		files = append(files, linked...)
	}
	release := src.Exclusively()
	defer release()
	for _, f := range files {
		f.checkDefaults()
		src.Report(f.problems...)
	}
	own.checkSpelling(src)
	m.Root, m.Judge = modelBuilder{r}.unnamedField(own.main), own.main
	return r.Err()
}
