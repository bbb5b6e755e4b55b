package lineage_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/countersign/countersign/internal/lineage"
)

func TestDefinitionsAreFoundAmongManyFiles(t *testing.T) {
	all := files{"models/m.sql": "select {{ m39() }}, {{ m2() }} from {{ source('s', 't39') }}", "models/m.yml": "models: [{name: m}]"}
	for i := range 40 {
		all[fmt.Sprintf("macros/f%02d.sql", i)] = fmt.Sprintf("{%% macro m%d() %%}c%[1]d{%% endmacro %%}", i)
		all[fmt.Sprintf("models/f%02d.yml", i)] = fmt.Sprintf("sources: [{name: s, tables: [{name: t%d, identifier: own%[1]d}]}]", i)
	}
	q := queryOf(t, lineage.NewReader(harbour(all), lineage.Options{}), "models/m.sql")
	if got := summary(q); got != "c39 c2 <- source:s.t39(c2 c39)" || q.Reads[0].Relation.Table != "own39" {
		t.Errorf("got %s of the table %s", got, q.Reads[0].Relation.Table)
	}
	want := []string{"dbt_project.yml", "macros/f02.sql", "macros/f39.sql", "models/f39.yml", "models/m.yml"}
	if !slices.Equal(q.Inputs, want) {
		t.Errorf("the inputs are %v", q.Inputs)
	}
}
