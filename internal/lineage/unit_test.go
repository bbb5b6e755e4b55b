package lineage_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/tree"
)

func TestUnitsHoldTheFilesThatCanDependOnEachOther(t *testing.T) {
	files := map[string]string{}
	want := []string{
		"dbt/dbt_project.yml dbt/macros/m.sql dbt/models/a.sql dbt/models/sources.yml dbt/seeds/s.csv shared/dbt_project.yml shared/b.sql",
		"looker/a.view.lkml looker/b.model.lkml",
		"reports/one.sql",
		"reports/two.sql",
	}
	for i, unit := range want {
		names := slices.Sorted(slices.Values(strings.Fields(unit)))
		want[i] = strings.Join(names, " ")
		for _, name := range names {
			files[name] = ""
		}
	}
	files["deploy.yml"], files["dbt/README.md"] = "", ""
	var got []string
	for _, unit := range lineage.Units(tree.Of(files)) {
		got = append(got, strings.Join(slices.Sorted(maps.Keys(unit.Files)), " "))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVariablesReachTheirProject(t *testing.T) {
	r := lineage.NewReader(tree.Of(files{
		"dbt/dbt_project.yml": "name: shop", "dbt/vars.yml": "vars: {t: a}", "dbt/models/m.sql": "select 1 from {{ var('t') }}",
		"report.sql": "select 1 from b",
	}), lineage.Options{})
	if got, err := r.Reached(t.Context(), []string{"dbt/vars.yml"}); err != nil || !slices.Equal(got, []string{"dbt/models/m.sql"}) {
		t.Errorf("got %q and %v", got, err)
	}
}
