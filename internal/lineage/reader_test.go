package lineage_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/tree"
)

type files = map[string]string

// harbour returns a small dbt project with some files added or replaced.
func harbour(more files) tree.Tree {
	all := files{
		"dbt_project.yml":      "name: harbour\nprofile: harbour\nvars: {measure: fare, harbour: {keys: [pier, berth]}}\n",
		"models/sources.yml":   "sources:\n- name: ops\n  tables: [{name: trips}, {name: ships}]\n",
		"models/stg_trips.sql": "select id,\n  pier,\n  fare\nfrom {{ source('ops', 'trips') }}",
	}
	maps.Copy(all, more)
	return tree.Of(all)
}

func queryOf(t testing.TB, r *lineage.Reader, path string) *lineage.Query {
	t.Helper()
	q, err := r.Query(t.Context(), path)
	if err != nil || q == nil {
		t.Fatalf("%s gives %v, %v", path, q, err)
	}
	return q
}

func names(columns []lineage.Column) (found []string) {
	for _, c := range columns {
		found = append(found, c.Name)
	}
	return found
}

// summary returns a query as "outputs <- relation(columns) ... ! reason". A question mark stands for unknown outputs.
func summary(q *lineage.Query) string {
	text := strings.Join(names(q.Outputs), " ")
	if q.Outputs == nil {
		text = "?"
	}
	var reads []string
	for _, read := range q.Reads {
		columns := slices.Sorted(slices.Values(names(read.Columns)))
		if read.All {
			columns = []string{"*"}
		}
		reads = append(reads, fmt.Sprintf(" %s(%s)", read.Relation, strings.Join(columns, " ")))
	}
	slices.Sort(reads)
	text += " <-" + strings.Join(reads, "")
	if len(q.Unknown) > 0 {
		text += " ! " + q.Unknown[0].Reason
	}
	return text
}

func TestModels(t *testing.T) {
	const trips, staged = " from {{ source('ops', 'trips') }} ", " from {{ ref('stg_trips') }} "
	const dispatching = "{% macro m() %}{{ return(adapter.dispatch('m')()) }}{% endmacro %}" +
		"{% macro default__m() %}fare{% endmacro %}{% macro postgres__m() %}pier{% endmacro %}"
	for _, c := range []struct {
		name, sql string
		more      files
		want      string
	}{
		{"star over a model", "select *" + staged, nil, "id pier fare <- ref:stg_trips(fare id pier)"},
		{"dbt_utils.star in a join", "select {{ dbt_utils.star(ref('stg_trips')) }}" + staged + "cross join ships", nil,
			"id pier fare <- ref:stg_trips(fare id pier) ships()"},
		{"star over a source", "select *" + trips, nil, "? <- source:ops.trips(*)"},
		{"table as qualifier", "select trips.id" + trips, nil, "id <- source:ops.trips(id)"},
		{"seed", "select * from {{ ref('piers') }}", files{"seeds/piers.csv": "\ufeffId;\"Name\"\n1;x"}, "id name <- ref:piers(id name)"},
		{"seed with a trailing comma", "select * from {{ ref('piers') }}", files{"seeds/piers.csv": "id,\r\n1,"},
			"id _col1 <- ref:piers(_col1 id)"},
		{"lines of a macro from Windows", "select {{ m() }}" + trips, files{"macros/m.sql": "\ufeff{% macro m() %}" +
			"{% set all %}id\r\npier{% endset %}{{ all.split('\\n') | join('_x, ') }}{% endmacro %}"},
			"id_x pier <- source:ops.trips(id_x pier)"},
		{"variables", "select {{ var('measure') }}, {{ var('keys') | join(', ') }}, {{ var('other', 'id') }}" + trips, nil,
			"fare pier berth id <- source:ops.trips(berth fare id pier)"},
		{"vars.yml with a ref", "select id from {{ var('from') }}", files{"vars.yml": `vars: {from: "{{ ref('stg_trips') }}"}`},
			"id <- ref:stg_trips(id)"},
		{"unset variable", "select id" + trips + "where {{ var('filter') }}", nil,
			"id <- source:ops.trips(*) ! the variable filter is not set in the repository"},
		{"unknown values that name no column", "select id from {{ target.database }}.ops.trips where pier = '{{ env_var('P') }}' " +
			"limit {{ var('n') | int }}", nil, "id <- ?.ops.trips(id pier)"},
		{"relation by its parts", "{% set r = ref('stg_trips') %}select * from {{ r.database }}.{{ r.schema }}.{{ r.identifier }}", nil,
			"id pier fare <- ref:stg_trips(fare id pier)"},
		{"incremental", "select id, 1 as day" + trips +
			"{% if is_incremental() %}where sailed > (select max(day) from {{ this }}){% endif %}",
			nil, "id day <- source:ops.trips(id sailed)"},
		{"branches with other outputs", "select {{ 'id' if target.name == 'prod' else 'pier' }}" + trips, nil,
			"? <- source:ops.trips(id pier)"},
		{"branch that raises", "select id {% if var('x') %}, pier{% else %}{{ exceptions.raise_compiler_error('no') }}{% endif %}" +
			trips, nil,
			"id pier <- source:ops.trips(id pier)"},
		{"dispatch in any warehouse", "select {{ harbour.m() }} as x" + trips, files{"macros/all.sql": dispatching},
			"x <- source:ops.trips(fare pier)"},
		{"dispatch by the profile", "select {{ m() }} as x" + trips,
			files{"macros/all.sql": dispatching, "profiles.yml": "harbour: {outputs: {dev: {type: duckdb}, prod: {type: redshift}}}"},
			"x <- source:ops.trips(pier)"},
		{"dialect of a branch", "select {{ '[plan]' if target.type == 'sqlserver' else 'plan' }}" + trips, nil,
			"plan <- source:ops.trips(plan)"},
		{"macro after faults in its file", "select {{ m() }}" + trips, files{"macros/all.sql": "{% #### %}" +
			"{% macro bad() %}{{ ) }}{% endmacro %}{% macro m() %}pier{% endmacro %}{# {% macro m() %}fare{% endmacro %} #}"},
			"pier <- source:ops.trips(pier)"},
		{"local package", "select {{ kit.outer() }}" + trips, files{
			"kit/dbt_project.yml": "name: kit",
			"kit/macros/m.sql":    "{% macro outer() %}{{ inner() }}{% endmacro %}{% macro inner() %}id{% endmacro %}",
		}, "id <- source:ops.trips(id)"},
		{"absent package", "with x as ({{ kit.clean(ref('stg_trips')) }}) select id" + staged, nil,
			"id <- ref:stg_trips(*) ! the macro kit.clean is not in the repository"},
		{"columns of a relation", "select {{ adapter.get_columns_in_relation(ref('stg_trips'))[1:] | join(', ', 'name') }}" + staged, nil,
			"pier fare <- ref:stg_trips(fare pier)"},
		{"unknown columns of a relation",
			"select {% for c in adapter.get_columns_in_relation(source('ops', 'trips')) %}{{ c.name }}{% endfor %}" +
				trips, nil, "? <- source:ops.trips(*) ! the columns of source:ops.trips are not known"},
		{"question to the warehouse", "select id" + trips +
			"where pier in ('{{ dbt_utils.get_column_values(source('ops', 'ships'), 'home')[0] }}')",
			nil, "id <- source:ops.ships(home) source:ops.trips(id pier)"},
		{"dbt's macros",
			"select {{ dbt.datediff('sailed', 'landed', 'day') }} as d, {{ dbt_utils.generate_surrogate_key(['id']) }} as k" + trips,
			nil, "d k <- source:ops.trips(id landed sailed)"},
		{"dbt_utils.star", "select {{ dbt_utils.star(ref('stg_trips'), except=['FARE'], prefix='t_') }}" + staged, nil,
			"t_id t_pier <- ref:stg_trips(id pier)"},
		{"union_relations", "{{ dbt_utils.union_relations([ref('stg_trips'), ref('more')], exclude=['fare']) }}",
			files{"models/more.sql": "select 1 as berth, 2 as id"},
			"_dbt_source_relation id pier berth <- ref:more(berth id) ref:stg_trips(id pier)"},
		{"unpivot", "{{ dbt_utils.unpivot(ref('stg_trips'), exclude=['id'], remove=['pier']) }}", nil,
			"id field_name value <- ref:stg_trips(fare id)"},
		{"fivetran_utils",
			"select {{ fivetran_utils.fill_staging_columns([], [{'name': 'id'}, {'name': 'pier', 'alias': 'at'}]) }}" + trips, nil,
			"id at <- source:ops.trips(id pier)"},
		{"versions", "select * from {{ ref('ships') }}, {{ ref('ships', v=3) }}", files{
			"models/ships.yml":    "models: [{name: ships, latest_version: 2, versions: [{v: 2, defined_in: fleet}, {v: 3}]}]",
			"models/fleet.sql.j2": "select 1 as flag", "models/ships_v3.sql": "select 1 as mast",
		}, "flag mast <- ref:ships(flag) ref:ships(mast)"},
		{"disabled namesake", "select * from {{ ref('ships') }}",
			files{"models/a/ships.sql": "{{ config(enabled=false) }} select 1 as old", "models/b/ships.sql": "select 1 as flag"},
			"flag <- ref:ships(flag)"},
		{"snapshot", "select * from {{ ref('past') }}", files{"snapshots/all.sql": "{% snapshot past %}select 1 as id{% endsnapshot %}"},
			"id dbt_scd_id dbt_updated_at dbt_valid_from dbt_valid_to <- " +
				"ref:past(dbt_scd_id dbt_updated_at dbt_valid_from dbt_valid_to id)"},
		{"Python upstream", "select * from {{ ref('scores') }}", files{"models/scores.py": "def model(dbt, session): pass"},
			"? <- ref:scores(*)"},
		{"cycle", "select * from {{ ref('back') }}", files{"models/back.sql": "select * from {{ ref('report') }}"}, "? <- ref:back(*)"},
		{"faulty Jinja", "select id" + trips + "{% if %}", nil, `? <- source:ops.trips(*) ! the Jinja has "%}" where it needs a value`},
		{"endless Jinja", "select {{ m() }}" + staged, files{"macros/m.sql": "{% macro m() %}{{ m() }}{% endmacro %}"},
			"? <- ref:stg_trips(*) ! the Jinja is nested too deeply"},
	} {
		t.Run(c.name, func(t *testing.T) {
			more := files{"models/report.sql": c.sql}
			maps.Copy(more, c.more)
			if got := summary(queryOf(t, lineage.NewReader(harbour(more), lineage.Options{}), "models/report.sql")); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestFilesThatAreNoSQLModels(t *testing.T) {
	r := lineage.NewReader(tree.Of(files{
		"array.sql":           "select id from ops.trips where grid = '{{1,2},{3,4}}'",
		"airflow.sql":         "select id from ops.trips where day = '{{ ds }}' and {{ extra }}",
		"wide.sql":            strings.Join(strings.Split("select id from ops.trips", ""), "\x00"),
		"dbt/dbt_project.yml": "name: harbour",
		"dbt/models/score.py": "def model(dbt, session):\n    return dbt.source('ops', 'trips')",
	}), lineage.Options{})
	for path, want := range (files{
		"array.sql":           "id <- ops.trips(grid id)",
		"airflow.sql":         "id <- ops.trips(*) ! the template's variable extra is not set in the repository",
		"wide.sql":            "? <- ops.trips(*) ! the file is not saved as UTF-8",
		"dbt/models/score.py": "? <- source:ops.trips(*) ! the model is written in Python",
	}) {
		if got := summary(queryOf(t, r, path)); got != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
}

func TestPathsLeaveOutWhatIsNoQuery(t *testing.T) {
	want := []string{"a/analyses/x.sql", "a/sql/m.sql.jinja", "a/sql/p.py", "b/models/m.sql", "b/snapshots/s.sql", "loose.SQL"}
	all := files{"a/dbt_project.yml": "model-paths: [sql]\nmacro-paths: [lib]\ntarget-path: out", "b/dbt_project.yml": ""}
	for _, name := range append([]string{"a/lib/m.sql", "a/out/m.sql", "a/tests/t.sql", "b/dbt_packages/u/models/m.sql",
		"b/tool.py"}, want...) {
		all[name] = "select 1"
	}
	r := lineage.NewReader(tree.Of(all), lineage.Options{})
	got, err := r.Paths(t.Context())
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if path, _ := r.ModelPath(t.Context(), "a", "m"); path != "a/sql/m.sql.jinja" {
		t.Errorf("the model is in %q", path)
	}
}

func TestRelationsHaveTheirPlacesInTheWarehouse(t *testing.T) {
	r := lineage.NewReader(harbour(files{
		"models/more.yml": `sources:
- {name: a, database: Lake, schema: "{{ var('measure') }}s", tables: [{name: t, identifier: Paid}]}
- {name: b, schema: "{{ env_var('S', 'dev') }}", tables: [{name: t}]}`,
		"models/named.sql": "{{ config(alias='Other') }} select 1 as id",
		"models/report.sql": "select 1 from {{ source('a', 't') }}, {{ source('b', 't') }}, " +
			"{{ source('ops', 'ships') }}, {{ ref('named') }}",
	}), lineage.Options{})
	var got []string
	for _, read := range queryOf(t, r, "models/report.sql").Reads {
		got = append(got, read.Relation.Database+"."+read.Relation.Schema+"."+read.Relation.Table)
	}
	if diff := cmp.Diff([]string{"lake.fares.paid", "..t", ".ops.ships", "..other"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnlyAPlainFalseDisables(t *testing.T) {
	r := lineage.NewReader(harbour(files{
		"dbt_project.yml":     "name: harbour\nmodels: {harbour: {old: {+enabled: false}}}",
		"models/old/a.sql":    "select 1",
		"models/old/kept.sql": "{{ config(enabled=true) }} select 1",
		"models/b.sql":        "{{ config(enabled=false) }} select 1",
		"models/c.sql":        "{{ config(enabled=var('c', false)) }} select 1",
	}), lineage.Options{})
	for path, want := range map[string]bool{"models/old/a.sql": true, "models/old/kept.sql": false, "models/b.sql": true,
		"models/c.sql": false} {
		if got := queryOf(t, r, path).Disabled; got != want {
			t.Errorf("%s is disabled: %v", path, got)
		}
	}
}

func TestColumnsHaveThePlacesThatNameThem(t *testing.T) {
	r := lineage.NewReader(harbour(files{
		"macros/m.sql":      "{% macro m() %}\n\n\nfare * 2\n\n{% endmacro %}",
		"models/middle.sql": "select * from {{ ref('stg_trips') }}",
		"models/report.sql": "{# one\ntwo #}\nselect {{ m() }} as twice,\n*\nfrom {{ ref('middle') }}",
	}), lineage.Options{})
	const staging = "models/stg_trips.sql"
	want := []lineage.Column{
		{Name: "twice", Spelling: "twice", Line: 3}, {Name: "id", Spelling: "id", Path: staging, Line: 1},
		{Name: "pier", Spelling: "pier", Path: staging, Line: 2}, {Name: "fare", Spelling: "fare", Path: staging, Line: 3},
	}
	if diff := cmp.Diff(want, queryOf(t, r, "models/report.sql").Outputs); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAQueryFetchesItsInputsOnceAndNothingElse(t *testing.T) {
	all := harbour(files{
		"models/report.sql":    "select {{ net() }} from {{ ref('stg_trips') }}",
		"models/models.yml":    "models: [{name: report}, {name: stg_trips}]",
		"macros/net.sql":       "{% macro net() %}fare{% endmacro %}",
		"macros/gross.sql":     "{% macro gross() %}fare{% endmacro %}",
		"models/far/other.sql": "select 1", "models/far/other.yml": "models: [{name: other}]", "seeds/piers.csv": "id",
	})
	fetches := make(chan string, 100)
	for name, file := range all {
		all[name] = tree.File{Read: func() ([]byte, error) {
			fetches <- name
			return file.Read()
		}}
	}
	r := lineage.NewReader(all, lineage.Options{})
	want := []string{"dbt_project.yml", "macros/net.sql", "models/models.yml", "models/sources.yml", "models/stg_trips.sql"}
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			if q, err := r.Query(t.Context(), "models/report.sql"); err != nil || !slices.Equal(q.Inputs, want) {
				t.Errorf("got %+v, %v; want the inputs %v", q, err, want)
			}
		})
	}
	callers.Wait()
	if len(fetches) != len(want)+1 {
		t.Errorf("%d files were fetched, want the model and its %d inputs", len(fetches), len(want))
	}
}

func TestAFailedFetchIsAnErrorAndIsNotKept(t *testing.T) {
	all := harbour(files{"models/report.sql": "select * from {{ ref('stg_trips') }}"})
	upstream, failure := all["models/stg_trips.sql"], errors.New("no answer")
	all["models/stg_trips.sql"] = tree.File{Read: func() ([]byte, error) {
		data, _ := upstream.Read()
		return data, failure
	}}
	r := lineage.NewReader(all, lineage.Options{})
	if _, err := r.Query(t.Context(), "models/report.sql"); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	failure = nil
	if q := queryOf(t, r, "models/report.sql"); len(q.Outputs) != 3 {
		t.Errorf("the second try gives %s", summary(q))
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.Query(ended, "models/report.sql"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after the end of the context", err)
	}
}

func TestATooLargeFileIsUnknownAndNotFetched(t *testing.T) {
	r := lineage.NewReader(tree.Tree{"dump.sql": {Size: tree.MaxBytes + 1}}, lineage.Options{})
	if got, want := summary(queryOf(t, r, "dump.sql")), "? <- ! the file is larger than 10 MB"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
