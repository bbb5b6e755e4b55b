package dbt_test

import (
	"fmt"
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
