package lookml_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/lineage/lookml"
	"github.com/countersign/countersign/internal/sql/query"
)

// elsewhere is a project with one other file.
type elsewhere struct{ *lookml.File }

func (e elsewhere) FileWith(what lookml.Definition) *lookml.File {
	if slices.Contains(e.Definitions(), what) {
		return e.File
	}
	return nil
}

func (e elsewhere) Manifest() *lookml.File { return e.File }

var project = elsewhere{lookml.Parse(`
constant: schema { value: "app" }
constant: sign { value: "{% if x %}{% assign factor = -1 %}{% else %}{% assign factor = 1 %}{% endif %}" }
explore: trips { join: return_trip { from: trips } join: stops { sql: left join unnest(${trips.stops}) as stops ;; } }
explore: fleet { join: ships { sql: left join ships on ships.id in unnest(fleet.ids) and ships.id > 0 ;; }
	join: crew { sql: , unnest(fleet.crew) crew ;; }
	join: cargo { sql: , table(flatten(input => f(fleet.cargo))) cargo ;; } }
explore: crew {}
view: trips { sql_table_name: app.trips ;; dimension: price { sql: ${TABLE}.fare ;; } }
view: audited { extension: required dimension: author {} dimension: at { sql: ${TABLE}.changed_at ;; } }
view: everything { derived_table: { sql: select * from app.riders ;; } }
view: totals { derived_table: { sql: select city, count(*) as n from app.riders group by 1 ;; } }
`)}

// readsOf returns, sorted, each table, each table.column@line, and table.*@line where any column may be read.
func readsOf(text string) string {
	found := map[string]bool{}
	for _, statement := range lookml.Parse(text).Statements(project) {
		for _, read := range query.Resolve(statement.SQL, query.Options{}).Reads {
			for _, column := range read.Columns {
				found[fmt.Sprintf("%s.%s@%d", read.Name.Written, column.Name, statement.Line(column.Offset))] = true
			}
			if read.All {
				found[fmt.Sprintf("%s.*@%d", read.Name.Written, statement.Line(read.AllOffset))] = true
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(found)), " ")
}

var examples = []struct{ name, text, want string }{
	{"fields", `view: v {
		sql_table_name: s.t ;;
		dimension: a { label: "sql: no ;; }" sql: ${TABLE}.x -- y
		  + z ;; html: <b>{{ value }}</b> ;; }
		# dimension: b {}
		measure: c { type: sum sql: ${a} + ${other.d}.e ;; filters: [a: "-NULL"] }
	}`, "s.t.x@3 s.t.z@4"},
	{"no SQL", `view: t { dimension: a {} dimension_group: b { type: time } measure: c { type: sum } measure: n { type: count }
		filter: f {} parameter: p {} }`, "t.a@1 t.b@1 t.c@1"},
	{"other SQL", `view: t { dimension: a { type: location sql_latitude: x ;; sql_longitude: y ;; }
		dimension: b { case: { when: { sql: z = 1 ;; label: "one" } else: "more" } } }`, "t.x@1 t.y@1 t.z@2"},
	{"a view named like a keyword", `view: case { sql_table_name: s.t ;; dimension: a {} }`, "s.t.a@1"},
	{"derived", `view: v { derived_table: { sql: with a as (select * from s.t) select *, x as y from a; ;;
		sql_trigger_value: select max(at) from s.log ;; } dimension: y {} dimension: z {} }`, "s.log.at@2 s.t.x@1 s.t.z@2"},
	{"native derived", `view: v { derived_table: { explore_source: e { column: a { field: e.a } } } dimension: a {} }`, ""},
	{"steps", `view: v { derived_table: { create_process: { sql_step: create table ${SQL_TABLE_NAME} as select a from t ;; } } }`, "t.a@1"},
	{"tables of other views", `view: v { derived_table: { sql: select t.a, e.b, n.c from ${trips.SQL_TABLE_NAME} t,
		${everything.SQL_TABLE_NAME} e, ${totals.SQL_TABLE_NAME} n ;; } }`, "app.riders.b@1 app.trips.a@1"},
	{"refinement", `view: +trips { dimension: price { hidden: yes } dimension: city {} }`, "app.trips.city@1"},
	{"another table for a base", "view: old { extends: [trips] sql_table_name: old.trips ;; }", "old.trips.fare@1"},
	{"abstract base", `view: t { extends: [audited]
		dimension: at { sql: ${TABLE}.made_at ;; } }`, "t.author@1 t.made_at@2"},
	{"abstract", `view: v { extension: required dimension: a {} }`, ""},
	{"circle", `view: a { extends: [b] dimension: x {} } view: b { extends: [a] }`, "a.x@1 b.x@1"},
	{"constants", "view: v { sql_table_name: `@{project}.@{schema}.t` ;; dimension: a {} }", "app.t.a@1"},
	{"branches", `view: v { sql_table_name: {% if x._in_query %} s.t {% else %} s.u {% endif %} ;; dimension: a {} }
		view: t { dimension: b { sql: {% if p %} c {% elsif q %} {% if r %} d {% else %} e {% endif %} {% else %} f {% endif %} ;; } }`,
		"s.t.a@1 s.u.a@1 t.c@2 t.d@2 t.e@2 t.f@2"},
	{"filters", `view: v { derived_table: { sql: select 1 as n from t where {% condition f %} a {% endcondition %}
		and b > {% date_start f %} and c = '{{ _user_attributes["c"] }}' {% comment %} d {% endcomment %} ;; } }`, "t.a@1 t.b@2 t.c@2"},
	{"parameters", `view: t { parameter: n { type: number }
		parameter: p { type: unquoted allowed_value: { value: "a" } allowed_value: { value: "b" } }
		measure: m { type: sum sql: ${TABLE}.{% parameter p %} * {{ n._parameter_value }} ;; } }`, "t.a@3 t.b@3"},
	{"a free parameter", `view: t { parameter: p { type: unquoted }
		dimension: d { sql: {% parameter p %} ;; } }`, "t.*@2"},
	{"explore", `explore: trips { sql_always_where: trips.city = 'x' ;;
		join: r { from: everything sql_on: r.id = ${trips.price} ;; } }`, "app.riders.id@2 app.trips.city@1"},
	{"a column of another view", `view: t { dimension: a { sql: trips.city
		|| "TRIPS"."DAY" || everything.name || totals.n ;; } }`,
		"app.riders.name@2 app.trips.city@1 app.trips.day@2 t.everything.name@2 t.totals.n@2 t.trips.city@1 t.trips.day@2"},
	{"a column of a join", `view: v { derived_table: { sql: select 1 as n ;; } dimension: a { sql: return_trip.city ;; } }`,
		"app.trips.city@1"},
	{"the elements of an array", `view: stops { dimension: name {} }`, ""},
	{"the elements of a flattened array", `view: cargo { dimension: name {} }`, ""},
	{"a join that only searches an array", `view: ships { dimension: name {} }`, "ships.name@1"},
	{"elements that are also a table", `view: crew { dimension: name {} }`, "crew.name@1"},
	{"combinations", `view: v { derived_table: { sql: {% assign t = 'a' %}{% if p %}{% assign t = 'b' %}{% endif %}
		select {% if q %} x {% else %} y {% endif %} from {{ t }} ;; } }`, "a.x@2 a.y@2 b.x@2 b.y@2"},
	{"each table with each field", `view: v { sql_table_name: {% if p %} a {% else %} b {% endif %} ;;
		dimension: d { sql: {% if q %} x {% else %} y {% endif %} ;; } }`, "a.x@2 a.y@2 b.x@2 b.y@2"},
	{"too many combinations", `view: t { dimension: d { sql: {% assign c = 'a' %}{% assign c = 'b' %} {{ c }}` +
		strings.Repeat(" {% if p %} + 1 {% else %} + 2 {% endif %}", 5) + ` ;; } }`, "t.*@1"},
	{"the variable of a loop", `view: t { dimension: d { sql: {% assign c = 'a' %}{% for c in all %} {{ c }} {% endfor %} ;; } }`,
		"t.*@1 t.a@1"},
	{"variables", `view: t { dimension: d { sql: {% if p %}{% assign c = 'a' %}{% else %}{% assign c = "b" %}{% endif %}
		{% assign n = p._parameter_value | times: 2 %} ${TABLE}.{{ c }} + {{ n }} + {{ n | plus: 1 }} ;; } }`, "t.a@2 t.b@2"},
	{"a variable of a constant", `view: t { dimension: d { sql: @{sign} a * {{ factor }} ;; } }`, "t.a@1"},
	{"a variable that is put together", `view: t { dimension: d { sql: {% assign c = 'a' | append: x %} {{ c }} ;; } }`, "t.*@1"},
	{"a number in a name", `view: t { dimension: d { sql: day_{{ n | plus: 1 }} ;; } }`, "t.*@1"},
	{"a question about the query", `view: t { dimension: d { sql: if({{ f._in_query }}, a, b) ;; } }`, "t.a@1 t.b@1"},
	{"datagroup", `datagroup: d { sql_trigger: select max(id) from t ;; }`, "t.id@1"},
	{"a fault", `view: t { dimension: a { label "x" } }`, "t.*@1 t.a@1"},
}

func TestStatements(t *testing.T) {
	for _, e := range examples {
		if got := readsOf(e.text); got != e.want {
			t.Errorf("%s: got %q, want %q", e.name, got, e.want)
		}
	}
}

func TestBranchesBeyondTheBoundReadEverything(t *testing.T) {
	text := "view: t { dimension: d { sql: {% if a %} x " + strings.Repeat("{% elsif b %} x ", 100) + "{% else %} y {% endif %} ;; } }"
	if got := readsOf(text); !strings.Contains(got, "t.*") {
		t.Errorf("got %q", got)
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]lookml.Fault{
		"\nview: v {":                 {"a block is never closed", 2},
		"view: v {\nsql: a }":         {"SQL does not end with `;;`", 2},
		"include: \"a":                {"a string is never closed", 1},
		"fields: [a":                  {"a list is never closed", 1},
		"view v":                      {"a parameter has no colon", 1},
		strings.Repeat("a: b {", 100): {"the blocks are nested too deeply", 1},
	} {
		if got := lookml.Parse(text).Fault; got == nil || *got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func FuzzStatements(f *testing.F) {
	for _, e := range examples {
		f.Add(e.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Count(text, "\n") + 1
		for _, statement := range lookml.Parse(text).Statements(project) {
			for _, offset := range []int{0, len(statement.SQL) / 2, len(statement.SQL)} {
				if line := statement.Line(offset); line < 1 || line > lines {
					t.Errorf("line %d of %d", line, lines)
				}
			}
		}
	})
}
