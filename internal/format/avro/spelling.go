package avro

import (
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/spelling"
)

// The keys that a field and a schema can do without. To misspell any other is an error already.
var (
	fieldLexicon  = spelling.Exact("default", "aliases", "order")
	schemaLexicon = spelling.Exact("namespace", "aliases", "default", "logicalType", "precision", "scale")
)

// checkSpelling looks for slips among the attributes of the file's schemas and fields.
func (f *file) checkSpelling(src *format.Source) {
	for _, s := range f.objects {
		src.CheckSpelling(schemaLexicon, s.attributes...)
		for _, field := range s.fields {
			src.CheckSpelling(fieldLexicon, field.attributes...)
		}
	}
}
