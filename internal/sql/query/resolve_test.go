package query_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/sql/query"
)

// known has the relations whose columns the tests know. Those of any other, such as raw, are unknown.
var known = map[string][]string{
	"trips":  {"id", "rider_id", "fare", "city", "day", "stops", "meta"},
	"riders": {"rider_id", "name", "city"},
}

func columnsOf(name query.Name) []string { return known[name.Parts[len(name.Parts)-1]] }

var markers = strings.NewReplacer("HOLE", query.Hole, "OMIT", query.Omit, "KEEP", query.Keep, "AFFIX", query.Affix)

// summary writes a result as its outputs and then its reads, with | between them. A ? stands for outputs that are not known,
// a * for a star over unknown columns, and a ! for something unknown that may read any column.
func summary(result query.Result) string {
	parts := []string{"?"}
	if result.Outputs != nil {
		var names []string
		for _, output := range result.Outputs {
			names = append(names, output.Name)
		}
		parts[0] = strings.Join(names, " ")
	}
	for _, read := range result.Reads {
		var names []string
		for _, column := range read.Columns {
			names = append(names, column.Name)
		}
		slices.Sort(names)
		switch {
		case read.Reason != "":
			names = append(names, "!")
		case read.All:
			names = append(names, "*")
		}
		parts = append(parts, strings.TrimSpace(read.Name.Written+": "+strings.Join(names, " ")))
	}
	return strings.Join(parts, " | ")
}

type example struct{ warehouse, text, want string }

// examples reads testdata/*.txt. An example is some lines of SQL, and then its summary after "=> ".
// A line such as "@snowflake" names the warehouse of the next example, and "@snowflake?" one that is only presumed.
func examples(t testing.TB) []example {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	var all []example
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var next example
		for line := range strings.Lines(string(content)) {
			switch {
			case strings.HasPrefix(line, "@"):
				next.warehouse = strings.TrimSpace(line[1:])
			case strings.HasPrefix(line, "=> "):
				next.want = strings.TrimSpace(line[3:])
				all, next = append(all, next), example{}
			default:
				next.text += markers.Replace(line)
			}
		}
	}
	return all
}

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		warehouse, isPresumed := strings.CutSuffix(e.warehouse, "?")
		result := query.Resolve(e.text, query.Options{Warehouse: warehouse, IsPresumed: isPresumed, ColumnsOf: columnsOf})
		if got := summary(result); got != e.want {
			t.Errorf("%s\n got %s\nwant %s\n%v", strings.TrimSpace(e.text), got, e.want, result.Unknowns)
		}
	}
}

func TestPlaces(t *testing.T) {
	const text = "create view app.v as\nwith a as (select * from db.Riders where city > '')\n" +
		"select a.*, r.x as y from a, raw r where " + query.Hole
	at := func(piece string) int { return strings.Index(text, piece) }
	riders := query.Name{Parts: []string{"db", "riders"}, Written: "db.Riders"}
	star, hole := at("*"), at(query.Hole)
	want := query.Result{
		Outputs: []query.Output{
			{Name: "rider_id", Offset: star, From: &riders}, {Name: "name", Offset: star, From: &riders},
			{Name: "city", Offset: star, From: &riders}, {Name: "y", Spelling: "y", Offset: at("y from")},
		},
		Reads: []query.Read{{
			Name: riders, Offset: at("db."),
			Columns: []query.Column{{Name: "name", Offset: star}, {Name: "rider_id", Offset: star}, {Name: "city", Offset: at("city")}},
			All:     true, AllOffset: hole, Reason: query.HoleReason,
		}, {
			Name: query.Name{Parts: []string{"raw"}, Written: "raw"}, Offset: at("raw"),
			Columns: []query.Column{{Name: "x", Offset: at("x as")}},
			All:     true, AllOffset: hole, Reason: query.HoleReason,
		}},
		Writes:   []query.Write{{Name: query.Name{Parts: []string{"app", "v"}, Written: "app.v"}, Offset: at("app."), Creates: true}},
		Unknowns: []query.Unknown{{Reason: query.HoleReason, Offset: hole}},
	}
	if got := query.Resolve(text, query.Options{ColumnsOf: columnsOf}); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
