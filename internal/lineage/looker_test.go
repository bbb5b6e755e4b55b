package lineage_test

import (
	"slices"
	"testing"

	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/tree"
)

func TestLookMLFollowsOtherFiles(t *testing.T) {
	r := lineage.NewReader(tree.Of(files{
		"looker/manifest.lkml":         `constant: schema { value: "ops" }`,
		"looker/views/trips.view.lkml": "view: journeys { sql_table_name: @{schema}.trips ;; dimension: id {} }",
		"looker/more.lkml":             "view: +journeys {\n  dimension: price { sql: ${TABLE}.fare ;; }\n}",
		"looker/broken.view.lkml":      "view: ships {\n  dimension: name {\n}",
	}), lineage.Options{})

	q := queryOf(t, r, "looker/more.lkml")
	if got, want := summary(q), "? <- ops.trips(fare)"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
	if line := q.Reads[0].Columns[0].Line; line != 2 {
		t.Errorf("fare is read at line %d", line)
	}
	if want := []string{"looker/manifest.lkml", "looker/views/trips.view.lkml"}; !slices.Equal(q.Inputs, want) {
		t.Errorf("the inputs are %v, want %v", q.Inputs, want)
	}
	if got, want := summary(queryOf(t, r, "looker/broken.view.lkml")), "? <- ships(*) ! a block is never closed"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLookMLFollowsTheJoinsOfOtherFiles(t *testing.T) {
	r := lineage.NewReader(tree.Of(files{
		"rides.model.lkml": "explore: trips { join: driver { from: people } join: stops { sql: , unnest(${trips.stops}) as stops ;; } }",
		"all.lkml":         "view: people { sql_table_name: ops.people ;; }",
		"stops.view.lkml":  "view: stops { dimension: name {} }",
		"trips.view.lkml":  "view: trips { derived_table: { sql: select 1 as id ;; } dimension: by { sql: driver.name ;; } }",
	}), lineage.Options{})

	q := queryOf(t, r, "trips.view.lkml")
	if got := q.Reads; len(got) != 1 || got[0].Relation.Name != "ops.people" || got[0].Columns[0].Name != "name" {
		t.Errorf("trips reads %v", got)
	}
	if !slices.Contains(q.Inputs, "rides.model.lkml") || !slices.Contains(q.Inputs, "all.lkml") {
		t.Errorf("the inputs are %v", q.Inputs)
	}
	if got := queryOf(t, r, "stops.view.lkml").Reads; len(got) > 0 {
		t.Errorf("stops reads %v", got)
	}
}
