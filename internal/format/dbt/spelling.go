package dbt

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/spelling"
)

// The keys that dbt knows in each place. The arguments of a test are up to its macro, so only the usual ones are listed.
var (
	commonKeys        = strings.Fields("description config meta tags")
	modelLexicon      = spelling.Exact(slices.Concat(modelKeys, commonKeys)...)
	columnLexicon     = spelling.Exact(slices.Concat(columnKeys, commonKeys, strings.Fields("quote policy_tags"))...)
	contractLexicon   = spelling.Exact("enforced", "alias_types")
	constraintLexicon = spelling.Exact(constraintKeys...)
	testLexicon       = spelling.Exact(slices.Concat(inheritedKeys, commonKeys, strings.Fields("arguments column_name"))...)
)

// checkSpelling looks for slips in the keys of a model or a version, and of its columns.
func (r *reader) checkSpelling(model *document.Node) {
	for _, e := range entriesWithConfig([]*document.Node{model}) {
		r.src.CheckSpelling(modelLexicon, e)
		if e.Key == "contract" {
			r.src.CheckSpelling(contractLexicon, e.Value.Entries()...)
		}
	}
	for _, column := range model.Exact("columns").Value.Items() {
		r.src.CheckSpelling(columnLexicon, column.Entries()...)
	}
}
