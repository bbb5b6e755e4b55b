package lineage_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/countersign/countersign/internal/lineage"
)

func TestHooksAndSnapshotsInYAML(t *testing.T) {
	const (
		audit = "insert into log select fare from {{ source('ops', 'trips') }}"
		added = "dbt_scd_id dbt_updated_at dbt_valid_from"
	)
	for _, c := range []struct {
		name string
		more files
		// want has, by path, the summary of each query and the line of its first read.
		want files
	}{
		{"hook as text", files{"models/m.sql": "\n{{ config(post_hook=\"" + audit + "\") }} select 1 as id"},
			files{"models/m.sql": "id <- source:ops.trips(fare) @2"}},
		{"hooks as a list", files{
			"macros/all.sql": "{% macro audit() %}" + audit + "{% endmacro %}",
			"models/m.sql": "{{ config({'pre-hook': ['{{ audit() }}', {'sql': 'select pier from ' ~ ref('stg_trips')}]}) }}" +
				"select 1 as id",
		}, files{"models/m.sql": "id <- ref:stg_trips(pier) source:ops.trips(fare) @1"}},
		{"hooks that read nothing", files{"models/m.sql": "{{ config(post_hook=['grant select on {{ this }} to bi', " +
			"'{{ kit.tidy(this) }}', 'delete from {{ this }} where id = 0', none]) }} select id from {{ ref('stg_trips') }}"},
			files{"models/m.sql": "id <- ref:stg_trips(id) @1"}},
		{"unknown macro in a hook", files{"models/m.sql": "{{ config(post_hook=\"{{ kit.copy(ref('stg_trips')) }}\") }} select 1 as id"},
			files{"models/m.sql": "id <- ref:stg_trips(*) ! the macro kit.copy is not in the repository @1"}},
		{"hook that an unknown macro writes", files{"models/m.sql": "{{ config(post_hook=kit.copy(ref('stg_trips'))) }} select 1 as id"},
			files{"models/m.sql": "id <- ref:stg_trips(*) ! the macro kit.copy is not in the repository @1"}},
		{"hooks outside the transaction", files{"models/m.sql": "{{ config(pre_hook=before_begin('select a from t'), " +
			"post_hook=after_commit('select b from t')) }} select 1 as id"}, files{"models/m.sql": "id <- t(a b) @1"}},
		{"headers", files{"models/m.sql": "{{ config(sql_header='select a from t;') }}" +
			"{% call set_sql_header(config) %}select b from t;{% endcall %} select 1 as id"}, files{"models/m.sql": "id <- t(a b) @1"}},
		{"folder that is called as a setting", files{"dbt_project.yml": "name: harbour\nvars: {post_hook: select a from t}\n" +
			"models: {harbour: {meta: {+post-hook: select b from t}, +meta: {post-hook: select c from t}}}"},
			files{"dbt_project.yml": "? <- t(b) @3"}},
		{"hook in a property file", files{"models/m.yml": "models:\n- name: m\n  config:\n    pre_hook:\n    - sql: " + audit},
			files{"models/m.yml": "? <- source:ops.trips(fare) @5"}},
		{"hooks of the project", files{"dbt_project.yml": "name: harbour\nmodels:\n  harbour:\n    +post-hook: " + audit +
			"\non-run-end: [select name from ops.ships]"}, files{"dbt_project.yml": "? <- ops.ships(name) source:ops.trips(fare) @4"}},
		{"project that only grants", files{"dbt_project.yml": "on-run-end: 'grant usage on schema {{ target.schema }} to bi'"}, files{}},
		{"snapshot of a source", files{"snapshots/s.yml": "snapshots:\n- name: s\n  relation: source('ops', 'trips')"},
			files{"snapshots/s.yml": "? <- source:ops.trips(*) @3"}},
		{"snapshot in faulty YAML", files{"snapshots/s.yml": "snapshots:\n\t- relation: source('ops', 'trips')"},
			files{"snapshots/s.yml": "? <- source:ops.trips(*) ! the file is not valid YAML @1"}},
		{"snapshots with a model between them", files{
			"models/s.yml": "snapshots:\n- {name: b, relation: ref('m')}\n- name: a\n  relation: ref('stg_trips')\n" +
				"  config: {snapshot_meta_column_names: {dbt_valid_to: until}}",
			"models/m.sql": "select * except (dbt_scd_id, dbt_updated_at, dbt_valid_from) from {{ ref('a') }}",
		}, files{
			"models/s.yml": "? <- ref:m(fare id pier until) ref:stg_trips(fare id pier) @2",
			"models/m.sql": "id pier fare until <- ref:a(" + added + " fare id pier until) @1",
		}},
		{"snapshots that are off or only described", files{
			"snapshots/s.yml": "snapshots: [{name: a}, {name: b, relation: ref('stg_trips'), config: {enabled: false}}]",
		}, files{}},
	} {
		r := lineage.NewReader(harbour(c.more), lineage.Options{})
		paths, err := r.Paths(t.Context())
		got := files{}
		for _, path := range paths {
			if q := queryOf(t, r, path); path != "models/stg_trips.sql" {
				got[path] = summary(q)
				if len(q.Reads) > 0 {
					got[path] += fmt.Sprint(" @", q.Reads[0].Line)
				}
			}
		}
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", c.name, err, diff)
		}
	}
}
