package dbt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/testkit/formattest"
	"github.com/countersign/countersign/internal/tree"
)

type edits = []formattest.Edit

const (
	name  = "models/schema.yml"
	model = "version: 2\nmodels:\n  - name: orders\n    %s\n"
)

func TestColumns(t *testing.T) {
	const values = "tests: [{accepted_values: {values: [a, b]}}]"
	formattest.Check(t, name, fmt.Sprintf(model, "config: {contract: {enforced: true}}\n    columns: [{name: id, %s}]"), edits{
		{"data_type: int", "data_type: INTEGER", ""},
		{"data_type: varchar(100)", "data_type: varchar(10)", "major type-narrowed; ends backward"},
		{"data_type: int", "data_type: int}, {name: more, constraints: [{type: not_null}]", "minor field-added"},
		{"description: a", "description: a, data_type: int", "patch metadata-changed"},
		{"constraints: [{type: not_null}]", "constraints: []", "major field-became-nullable; ends forward"},
		{"constraints: [{type: primary_key}]", "constraints: [{type: not_null}]", "major key-removed; ends forward"},
		{"constraints: [{type: not_null}]", "constraints: [{type: primary_key}]", "minor key-added; ends backward"},
		{"constraints: [{type: check, expression: id > 0}]", "constraints: [{type: check, expression: ID>0}]", ""},
		{"tests: [not_null]", "constraints: [{type: not_null}]", "minor quality-strengthened"},
		{"tests: [unique]", "data_tests: [{test_name: unique}]", ""},
		{"tests: [unique]", "tests: []", "major quality-removed"},
		{"tests: [unique]", "tests: [{unique: {config: {enabled: false}}}]", "major quality-removed"},
		{"tests: [unique]", "tests: [{unique: {config: {severity: warn}}}]", "major quality-weakened"},
		{"tests: [unique]", "tests: [{unique: {where: id > 0}}]", "major quality-weakened"},
		{"tests: [unique]", "tests: [{unique: {error_if: '>10'}}]", "major quality-weakened"},
		{values, "data_tests: [{accepted_values: {arguments: {values: [b, a]}}}]", ""},
		{values, "tests: [{accepted_values: {values: [a]}}]", "major enum-value-removed; ends backward"},
		{"tests: [{relationships: {to: ref('a'), field: id}}]", `tests: [{relationships: {to: 'ref( "a" )', field: id}}]`, ""},
		{
			"tests: [{dbt_utils.accepted_range: {max_value: 5}}]",
			"tests: [{dbt_utils.accepted_range: {max_value: 9}}]", "major quality-weakened",
		},
	})
}

func TestOrderOfLists(t *testing.T) {
	swap := func(form, want string) formattest.Edit {
		return formattest.Edit{Before: fmt.Sprintf(form, "[a, b]"), After: fmt.Sprintf(form, "[b, a]"), Want: want}
	}
	formattest.Check(t, name, fmt.Sprintf(model, "access: public\n    columns: [{name: a}, {name: b}]\n    %s"), edits{
		swap("constraints: [{type: foreign_key, columns: %s, to: ref('x'), to_columns: [x, y]}]",
			"major key-changed; ends backward forward"),
		swap("constraints: [{type: unique, columns: %s}]", ""),
		swap("tests: [{dbt_expectations.expect_table_columns_to_match_ordered_list: {column_list: %s}}]", undecided),
		swap("tests: [{dbt_expectations.expect_table_columns_to_match_set: {column_list: %s}}]", ""),
		swap("tests: [{dbt_utils.unique_combination_of_columns: {combination_of_columns: %s}}]", ""),
		swap("tests: [{dbt_utils.not_accepted_values: {column_name: a, values: %s}}]", ""),
		swap("tests: [{moves_through: {values: %s}}]", undecided),
		swap("tests: [{pairs: {value_set: [%s]}}]", undecided),
		swap("tests: [{own: {options: {group_by: %s}}}]", ""),
		swap("tests: [{own: {options: {group_by: %s, compare_group_by: [x, y]}}}]", undecided),
		swap("tests: [{dbt_expectations.equal_expression: {group_by: %s, compare_group_by: [x, y]}}]", undecided),
		swap("tests: [{dbt_expectations.equal_expression: {group_by: %s, arguments: {compare_group_by: [x, y]}}}]", undecided),
		swap("tests: [{dbt_constraints.primary_key: {column_names: %s}}]", ""),
		swap("tests: [{dbt_constraints.foreign_key: {fk_column_names: %s, pk_column_names: [x, y]}}]", undecided),
		swap("tests: [{elementary.column_anomalies: {column_anomalies: %s}}]", ""),
		swap("tests: [{elementary.dimension_anomalies: {dimensions: %s}}]", ""),
	})
}

func TestSettings(t *testing.T) {
	formattest.Check(t, name, fmt.Sprintf(model, "columns: [{name: id}]\n    %s"), edits{
		{"contract: {enforced: true}", "config: {contract: {enforced: True}}", ""},
		{"contract: {enforced: true}", "contract: {enforced: false}", "major status-withdrawn"},
		{"access: public", "config: {access: public}", ""},
		{"access: public", "", "major status-withdrawn"},
		{"access: private", "", "minor status-raised"},
		{"", "config: {enabled: false}", "major status-withdrawn"},
		{"", "config: {alias: other}", "major location-changed"},
		{"config: {database: a}", "config: {project: a}", ""},
		{"config: {grants: {select: [a]}}", "config: {grants: {select: [a, b]}}", "patch metadata-changed"},
		{"config: {grants: {select: [a, b]}}", "config: {grants: {select: [a]}}", "major undecided; doubts backward forward"},
		{"", "deprecation_date: 2030-01-01", "minor deprecated"},
		{"deprecation_date: 2030-01-01", "deprecation_date: '2029-01-01'", "major status-withdrawn"},
		{"meta: {owner: a}", "config: {meta: {owner: b}}", "patch owner-changed"},
	})
}

func TestFaults(t *testing.T) {
	formattest.Refuse(t, name, fmt.Sprintf(model, "access: public"), []formattest.Fault{
		{fmt.Sprintf(model, "access: public\n    columns:\n      - data_type: int"), contract.InvalidValue, 6},
		{fmt.Sprintf(model, "access: public\n    versions:\n      - v: 1\n      - columns: []"), contract.InvalidValue, 7},
	})
}

// isPromise reports whether a model with this code is a contract.
func isPromise(t *testing.T, code string) bool {
	f, err := discover.Read(tree.Of(map[string]string{name: fmt.Sprintf(model, ""), "models/orders.sql": code}), name)
	if err != nil || len(f.Contracts) != 1 {
		t.Fatalf("got %+v and %v", f, err)
	}
	return !f.Contracts[0].Informal
}

var configCalls = map[string]bool{
	`{{ config(contract={"enforced": true}) }}`:                                       true,
	"{{-\n  config(\n    post_hook='a, b)',\n    contract = {'enforced': True},\n)}}": true,
	`{{ config({"access": "public"}) }}`:                                              true,
	`{{ config(contract={"enforced": var("strict")}) }}`:                              true,
	`{{ config(contract={"enforced": false}, tags=["access='public'"]) }}`:            false,
	`{# {{ config(access="public") }} #} select 1`:                                    false,
	`{{ config(access="public", enabled=false) }}`:                                    false,
}

func TestConfigInCode(t *testing.T) {
	for code, want := range configCalls {
		if got := isPromise(t, code); got != want {
			t.Errorf("%s: got %t", code, got)
		}
	}
}

func FuzzConfigInCode(f *testing.F) {
	for code := range configCalls {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		if isPromise(t, code) != isPromise(t, "{# a comment #}\n"+code) {
			t.Error("a comment makes a difference")
		}
	})
}

func FuzzProperties(f *testing.F) {
	const versions = "versions: [{v: 1}, {v: 3, columns: [{include: all, exclude: a}]}]"
	formattest.Fuzz(f, name, "dbt/*.y*ml", fmt.Sprintf(model, "columns: [{name: a, tests: [unique]}]\n    "+versions))
}

func TestEditsOfConfigInCode(t *testing.T) {
	for _, c := range []struct{ code, want string }{
		{"{% if prod %}{{ config(schema='@') }}{% else %}{{ config(schema='dev') }}{% endif %}", "major location-changed"},
		{"{% set name = '@' %}{{ config(alias=name) }}", "major location-changed"},
		{"{% set all = {'alias': '@'} %}{{ config(**all) }}", "major location-changed"},
		{"{% set all = {'tags': ['@'], 'alias': 'x'} %}{{ config(meta=all, **all,) }}", ""},
		{"{% set all = {'tags': ['@' ~ var('v')], 'schema': var('s')} %}{{ config(all) }}", ""},
		{"{% set all = {'tags': ['@']} %}{{ config(schema=var('s'), **all) }}", ""},
		{"{% set all = {'schema': var('@')} %}{{ config(**all) }}", "major location-changed"},
		{"{% set all = {} %}{% do all.update(schema='@') %}{{ config(**all) }}", "major location-changed"},
		{"{% set all = {'enabled': '@' == 'a'} %}{{ config(**all) }}", "major status-withdrawn"},
		{"{% set all = {'enabled': target.name == '@'} %}{{ config(**all) }}", "major undecided; doubts backward forward"},
		{"{% set all = {'contract': {'enforced': '@' == 'a'}} %}{{ config(**all) }}", "major status-withdrawn"},
		{"{% set roles = ['x', '@'] if '@' == 'a' else ['x'] %}{{ config(grants={'select': roles}) }}",
			"major undecided; doubts backward forward"},
		{"{% set all = {} %}{% if var('v') %}{% do all.update({'alias': '@'}) %}{% endif %}{{ config(**all) }}", "major location-changed"},
		{"{% set all = {var('@'): 'x'} %}{{ config(**all) }}", "major undecided; doubts backward forward"},
		{"{{ config(**settings_of('@')) }}", "major undecided; doubts backward forward"},
		{"{{ config(dataset='@') }}", "major location-changed"},
		{"{{ config(grants={'select': ['@']}) }}", "major undecided; patch metadata-changed; doubts backward forward"},
		{"{{ config(tags=['@'], schema=none) }} select @", ""},
	} {
		files := func(value string) tree.Tree {
			code := strings.ReplaceAll(c.code, "@", value)
			return tree.Of(map[string]string{name: fmt.Sprintf(model, "access: public"), "models/orders.sql": code})
		}
		a, err := review.Assess(t.Context(), review.Input{Base: files("a"), MergeBase: files("a"), Head: files("b")})
		if err != nil || formattest.Outcome(a) != c.want {
			t.Errorf("%s: got %q and %v", c.code, formattest.Outcome(a), err)
		}
	}
}
