package lineage_test

import (
	"testing"

	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/tree"
)

func TestOnlyAProfileMakesTheWarehouseCertain(t *testing.T) {
	const text = `select id from shop.orders where "status" = 1`
	r := lineage.NewReader(tree.Of(files{
		"dbt/dbt_project.yml": "name: shop\nprofile: shop\n",
		"dbt/profiles.yml":    "shop: {outputs: {prod: {type: bigquery}}}\n",
		"dbt/models/open.sql": text,
		"reports/open.sql":    text,
	}), lineage.Options{Warehouse: "bigquery"})
	for name, want := range map[string]int{"dbt/models/open.sql": 1, "reports/open.sql": 2} {
		if got := queryOf(t, r, name).Reads[0].Columns; len(got) != want {
			t.Errorf("%s reads %v, want %d columns", name, got, want)
		}
	}
}
