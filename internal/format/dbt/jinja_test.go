package dbt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/testkit/formattest"
	"github.com/countersign/countersign/internal/tree"
)

const undecided = "major undecided; doubts backward forward"

// checkProjects compares the projects that a function makes of each side of an edit.
func checkProjects(t *testing.T, project func(side string) map[string]string, all edits) {
	t.Helper()
	for _, e := range all {
		before := tree.Of(project(e.Before))
		a, err := review.Assess(t.Context(), review.Input{Base: before, MergeBase: before, Head: tree.Of(project(e.After))})
		if err != nil || formattest.Outcome(a) != e.Want {
			t.Errorf("%s to %s: got %q and %v, want %q", e.Before, e.After, formattest.Outcome(a), err, e.Want)
		}
	}
}

func TestConfigMovesToADictionary(t *testing.T) {
	const unpack = " %}{{ config(**all) }}"
	checkProjects(t, func(code string) map[string]string {
		return map[string]string{name: fmt.Sprintf(model, "access: public"), "models/orders.sql": code}
	}, edits{
		{"{{ config(materialized='table', alias='a') }}", "{% set all = {'alias': 'a', 'materialized': 'table'}" + unpack, ""},
		{"{{ config(schema=var('s')) }}", "{% set all = dict(schema=var('s'))" + unpack, ""},
		{"{{ config(alias='a_b') }}", "{% set n = 'a' %}{{ config(alias=n ~ '_b') }}", ""},
		{"{{ config(alias='a') }}", "{% set all = {'tags': 'a'}" + unpack, "major location-changed"},
		{"{{ config(alias='a') }}", "{% set all = {'alias': 'a'} if var('x') else {}" + unpack, "major location-changed"},
	})
}

func TestJinjaInTests(t *testing.T) {
	checkProjects(t, func(setting string) map[string]string {
		return map[string]string{
			"dbt_project.yml": `{name: shop, vars: {level: warn, run: false, nightly: "{{ env_var('NIGHTLY', 'false') }}", kinds: [a, b]}}`,
			name:              fmt.Sprintf(model, "access: public\n    tests:\n    - own:\n        "+setting),
		}
	}, edits{
		{"severity: error", `severity: '{{ "error" if target.name == "prod" else "warn" }}'`, ""},
		{"severity: error", `severity: '{{ "warn" if target.name in ["dev", "ci"] else "error" }}'`, ""},
		{"severity: error", `severity: '{{ "warn" if target.name == "prod" else "error" }}'`, "major quality-weakened"},
		{"severity: error", `severity: '{{ "error" if target.name == "blue" else "warn" }}'`, undecided},
		{"severity: error", `severity: '{{ var("level") }}'`, "major quality-weakened"},
		{"hours: 12", `hours: '{{ 12 if target.name == "prod" else 24 }}'`, ""},
		{"hours: 12", `hours: '{{ 24 if target.name == "prod" else 12 }}'`, undecided},
		{"kinds: [a, b]", `kinds: '{{ var("kinds") }}'`, ""},
		{"enabled: true", `enabled: '{{ target.name != "dev" }}'`, ""},
		{"enabled: true", `enabled: '{{ target.name == "dev" }}'`, "major quality-removed"},
		{`enabled: '{{ var("run") }}'`, "enabled: false", "major quality-removed"},
		{`enabled: '{{ env_var("NIGHTLY") == "true" }}'`, `enabled: '{{ var("nightly") == "true" }}'`, ""},
		{`enabled: '{{ env_var("NIGHTLY", "true") == "true" }}'`, `enabled: '{{ var("nightly") == "true" }}'`, undecided},
	})
}

func TestVariableOfATest(t *testing.T) {
	checkProjects(t, func(variables string) map[string]string {
		return map[string]string{
			"dbt_project.yml": "{name: shop, vars: {" + variables + "}}",
			name:              fmt.Sprintf(model, "access: public\n    tests: [{own: {severity: '{{ var(\"level\") }}'}}]"),
		}
	}, edits{
		{"level: error", "level: warn", "major quality-weakened"},
		{"level: error", "level: error, other: 1", ""},
	})
}

func TestConfigInProduction(t *testing.T) {
	const moved = "major location-changed"
	var all edits
	for _, e := range []struct{ code, before, after, want string }{
		{"{% set o = {'schema': 'a'} if target.name == '@' else {'schema': 'b'} %}{{ config(**o) }}", "prod", "dev", moved},
		{"{% set s = 'a' %}{% if target.name @ 'dev' %}{% set s = 'b' %}{% endif %}{{ config(schema=s) }}", "==", "!=", moved},
		{"{% if target.name == '@' %}{{ config(enabled=false) }}{% endif %}", "dev", "prod", "major status-withdrawn"},
		{"{{ config(schema='a' if target.name == 'prod' else '@') }}", "b", "c", ""},
		{"{% if @ var('x') %}{{ config(alias='a') }}{% endif %}", "", "not", moved},
		{"{% if var('x') > @ %}{{ config(alias='a') }}{% endif %}", "1.5", "2.5", moved},
		{"{% if var('@') %}{% set t = 1 %}{% endif %}{{ config(alias='a' if var('x') else 'b', tags=t) }}", "y", "z", ""},
		{"{{ config(alias=name_of({'kind': '@'})) }}", "a", "b", moved},
		{"{{ config(alias=name_of('" + strings.Repeat("a", 300) + "@')) }}", "a", "b", moved},
		{"{{ config(alias=target.name | @) }}", "upper", "lower", moved},
		{"{% set o = {'schema': var('s'), 'meta': {'schema': '@'}} %}{{ config(**o) }}", "a", "b", ""},
		{"{% set o = {'schema': var('s')} %}{{ config(**o) }} {{ star(schema='@') }}", "a", "b", ""},
		{"{{ config(grants={'select': ['a', @] if target.name == 'prod' else []}) }}", "'b'", "", undecided},
		{"{{ config(grants={'select': ['a'] if target.name == 'prod' else [@]}) }}", "'b'", "", ""},
		{"{{ config(grants={'select': [@] + var('x')}) }}", "'b'", "", undecided},
		{"{{ config(grants=grants_of(@)) }}", "'b'", "", undecided},
		{"{% for n in range(9) %}{% if var('v' ~ n) == @ %}{{ config(alias='a') }}{% endif %}{% endfor %}", "1", "2", undecided},
	} {
		all = append(all, edits{{strings.ReplaceAll(e.code, "@", e.before), strings.ReplaceAll(e.code, "@", e.after), e.want}}...)
	}
	checkProjects(t, func(code string) map[string]string {
		return map[string]string{name: fmt.Sprintf(model, "access: public"), "models/orders.sql": code}
	}, all)
}

func TestVariablesWithinSettings(t *testing.T) {
	checkProjects(t, func(variables string) map[string]string {
		return map[string]string{
			"dbt_project.yml": "{name: shop, vars: {" + variables + "}}",
			name: fmt.Sprintf(model, `access: public
    config: {grants: {select: ["{{ var('role') }}"]}}
    tests: [{own: {limits: {kinds: [x, "{{ var('kind') }}"]}}}]`),
			"models/orders.sql": "{% if var('moved') %}{{ config(alias='a') }}{% endif %} select 1 as id",
		}
	}, edits{
		{"moved: false", "moved: true", "major location-changed"},
		{"kind: a", "kind: b", undecided},
		{"role: a", "role: b", undecided},
		{"other: a", "other: b", ""},
	})
}

func TestTargetsOfTheProfile(t *testing.T) {
	checkProjects(t, func(severity string) map[string]string {
		return map[string]string{
			"dbt_project.yml": "{name: shop, profile: shop}",
			"profiles.yml":    "shop: {outputs: {live: {type: postgres}, dev: {type: postgres}}}",
			name:              fmt.Sprintf(model, "access: public\n    tests: [{own: {severity: '"+severity+"'}}]"),
		}
	}, edits{
		{"error", `{{ "error" if target.name == "live" else "warn" }}`, ""},
		{"error", `{{ "error" if target.name | upper == "LIVE" else "warn" }}`, ""},
		{"error", `{{ "error" if target.name == "LIVE" else "warn" }}`, "major quality-weakened"},
		{"error", `{{ "error" if target.name == "prod" else "warn" }}`, "major quality-weakened"},
	})
}
