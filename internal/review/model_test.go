package review_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/testkit/formattest"
	"github.com/countersign/countersign/internal/tree"
)

func dbtProject(edits map[string]string) tree.Tree {
	files := map[string]string{
		"dbt/dbt_project.yml":    "name: shop\n",
		"dbt/macros/money.sql":   "{% macro money() %}total, tax{% endmacro %}\n",
		"dbt/seeds/regions.csv":  "code\nN\n",
		"dbt/models/orders.sql":  "select id, {{ money() }} from {{ source('app', 'orders') }}\n",
		"dbt/models/by_area.sql": "{{ config(access='public') }}\nselect * from {{ ref('regions') }}\n",
	}
	maps.Copy(files, edits)
	return tree.Of(files)
}

var dropsTax = map[string]string{"dbt/macros/money.sql": "{% macro money() %}total{% endmacro %}\n"}

func TestPushesThatWakeAnEditOfAMacro(t *testing.T) {
	base := dbtProject(nil)
	a, err := review.Assess(t.Context(), review.Input{Base: base, MergeBase: base, Head: dbtProject(dropsTax)})
	if err != nil || a.Verdict() != review.Pass {
		t.Fatalf("got %+v and %v", a, err)
	}
	for name, wakes := range map[string]bool{
		"dbt/models/new.sql.j2": true, "dbt/models/exposures.yml": true, "dbt/macros/other.sql": true, "dbt/seeds/regions.csv": true,
		"dbt/vars.yml": true, "app/query.sql": false, "data/rows.csv": false,
	} {
		pushed := dbtProject(map[string]string{name: "\n"})
		push, err := review.FootprintOfPush(t.Context(), review.Input{Base: base, MergeBase: base, Head: pushed})
		if err != nil || a.Footprint.Overlaps(push) != wakes {
			t.Errorf("%s: got %t and %v", name, !wakes, err)
		}
	}
}

func TestOnlyTheModelsThatAreReachedAreResolved(t *testing.T) {
	errFetch := errors.New("the seed was fetched")
	assess := func(edits map[string]string) error {
		base, head := dbtProject(nil), dbtProject(edits)
		seed := tree.File{ID: "seed", Read: func() ([]byte, error) { return nil, errFetch }}
		base["dbt/seeds/regions.csv"], head["dbt/seeds/regions.csv"] = seed, seed
		_, err := review.Assess(t.Context(), review.Input{Base: base, MergeBase: base, Head: head})
		return err
	}
	if err := assess(dropsTax); err != nil {
		t.Errorf("an edit of another model's macro: %v", err)
	}
	// A failed fetch must not pass for SQL that does not resolve.
	if err := assess(map[string]string{"dbt/models/by_area.sql": "select * from {{ ref('regions') }}\n"}); !errors.Is(err, errFetch) {
		t.Errorf("an edit of the seed's model: %v", err)
	}
}

func TestEditsThatTakeAColumnOutOfAModel(t *testing.T) {
	const (
		own, upstream, project = "dbt/models/by_area.sql", "dbt/models/u.sql", "dbt/dbt_project.yml"
		public, removed        = "{{ config(access='public') }}\n", "major field-removed"
		settings               = "name: shop\nsnapshots: {shop: {s: {@}}}"
	)
	for _, c := range []struct{ file, text, before, after, want string }{
		{own, public + "select a as @ from t", `"Amount"`, `"AMOUNT"`, removed},
		{own, public + "select a as @ from t", `"amount"`, `"AMOUNT"`, removed},
		{own, public + "select a as @ from t", `"amount"`, `"Amount"`, removed},
		{own, public + "select a as @ from t", `"AMOUNT"`, "amount", ""},
		{own, public + "select a as @ from t", "amount", `"amount"`, ""},
		{upstream, `select a as "Amount"@ from t`, ", b as amount", "", removed},
		{own, public + "select a,\n flags # mask @\nfrom t", "bits", "other", "warning unresolved-model"},
		{own, public + "select a@,\n flags # mask bits\nfrom t", "", ", b", ""},
		{project, settings, "", "+snapshot_meta_column_names: {dbt_valid_to: until}", removed},
		{project, settings, "+hard_deletes: new_record", "", removed},
		{project, settings, "", "+tags: [a]", ""},
	} {
		side := func(part string) tree.Tree {
			files := map[string]string{
				own: public + "select * from {{ ref('s') }}", upstream: "select a from t",
				"dbt/snapshots/s.yml": "snapshots: [{name: s, relation: ref('u')}]",
			}
			files[c.file] = strings.ReplaceAll(c.text, "@", part)
			return dbtProject(files)
		}
		a, err := review.Assess(t.Context(), review.Input{Base: side(c.before), MergeBase: side(c.before), Head: side(c.after)})
		if err != nil {
			t.Fatal(err)
		}
		if got := formattest.Outcome(a); got != c.want {
			t.Errorf("%s to %s: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}
