package jinja

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// testHost knows nothing of a, b and c, and has no other names.
type testHost struct{}

func (testHost) Global(name string) Value {
	if name == "a" || name == "b" || name == "c" {
		return Because(name + " is open")
	}
	return Undefined{name}
}

func render(t *testing.T, source string) *Rendering {
	t.Helper()
	template, err := Parse(source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return template.Render(testHost{})
}

// outputs returns the different outputs, sorted, with ? for each hole.
func outputs(r *Rendering) (texts []string) {
	for _, pass := range r.Passes {
		texts = append(texts, strings.ReplaceAll(holeWord.ReplaceAllString(pass.Text, "?"), unknownNumber, "#"))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func TestKnownValuesRenderAsInJinja(t *testing.T) {
	for _, c := range [][2]string{
		{"x {# note #}y {#- note -#} z", "x yz"},
		{"x \n{%- if true -%}\n y {%+ endif %}", "xy "},
		{"{% raw %}{{ x }}{% endraw -%} !", "{{ x }}!"},
		{`{{ '}}' "\'" }}{{ {'k': {'l': 1}}.k.l }}`, "}}'1"},
		{"{{ 1 + 2 * 3 }} {{ 7 // 2 }} {{ 4 / 2 }} {{ -7 % 3 }} {{ 2 ** 3 }} {{ 1 ~ 2 * 2 }}", "7 3 2.0 2 8 14"},
		{"{{ 1 < 2 < 2 }} {{ not 1 == 2 }} {{ 'x' not in ['x'] }} {{ '' or 'y' }} {{ 0 and 1 }}", "False True False y 0"},
		{"{{ none }}|{{ missing }}|{{ 'x' if false }}|{{ [1, 'x',] }}|{{ {'k': true} }}", "None|||[1, 'x']|{'k': True}"},
		{"{{ 0xff == 255 }} {{ 1_000 }}", "True 1000"},
		{"{{ 'stone'[1:-1] }} {{ 'stone'[::-1] }} {{ [1, 2, 3][-1] }} {{ [4, 5].0 }} {{ '-' * 3 }}", "ton enots 3 4 ---"},
		{"{{ '%s_%02d' % ('m', 3) }} {{ '{}.{x}'.format(1, x=2) }} {{ '%s!' | format('y') }}", "m_03 1.2 y!"},
		{"{{ ' A,b '.strip().lower().split(',') | last }} {{ 'x.y.z'.rsplit('.', 1)[0] }} {{ '_'.join(['p', 'q']) }}", "b x.y p_q"},
		{"{{ 'net_fee'.startswith(('x', 'net')) }} {{ 'net fee' | title | replace(' ', '') }}", "True NetFee"},
		{"{{ missing | default('d') }}{{ '' | default('e', true) }}{{ '3' | int + 1 }}{{ 'False' | as_bool }}", "de4False"},
		{"{{ [3, 1, 3] | unique | sort | join }} {{ [1, 2] | sum }} {{ [1, 2] | max }} {{ 'xy' | length }}", "13 3 2 2"},
		{"{{ [{'n': 'x', 'on': 1}, {'n': 'y'}] | selectattr('on', 'defined') | map(attribute='n') | map('upper') | join }}", "X"},
		{"{{ ['x', 'y'] | reject('in', ['x']) | list }} {{ 4 is divisibleby 2 }} {{ 1 is not string }}", "['y'] True True"},
		{"{% for k, v in {'z': 1, 'y': 2}.items() %}{{ loop.index }}{{ k }}{{ v }}{{ ',' if not loop.last }}{% endfor %}", "1z1,2y2"},
		{"{% for n in range(9) if n is odd %}{% if n == 3 %}{% continue %}{% elif n > 5 %}{% break %}{% endif %}{{ n }}{% endfor %}", "15"},
		{"{% for n in [] %}x{% else %}empty{% endfor %}{% for p, q in zip([1, 2], 'xyz') %}{{ p }}{{ q }}{% endfor %}", "empty1x2y"},
		{"{% set n = 0 %}{% set l = [] %}{% for i in [1, 2] %}{% set n = i %}{% do l.append(i) %}{% endfor %}{{ n }}{{ l }}", "0[1, 2]"},
		{"{% set s = namespace(n=0) %}{% for i in [1, 2] %}{% set s.n = s.n + i %}{% endfor %}{{ s.n }}", "3"},
		{"{% set d = {} %}{% do d.update({'k': 1}, l=2) %}{{ d.pop('k') }}{{ d.get('k', 0) }}{{ d | tojson }}", `10{"l": 2}`},
		{"{% set x | upper %}y{% endset %}{{ x }}{% filter trim %} z {% endfilter %}{% with x = 1 %}{{ x }}{% endwith %}{{ x }}", "Yz1Y"},
		{"{% macro m(x, y=x) %}{{ x }}{{ y }}{{ varargs }}{{ kwargs }}{% endmacro %}{{ m(1) }} {{ m(*[1, 2, 3], **{'z': 4}) }}",
			"11[]{} 12[3]{'z': 4}"},
		{"{% macro m() %}x{% for i in [1, 2] %}{{ return([i]) }}{% endfor %}y{% endmacro %}{{ m()[0] + 1 }}", "2"},
		{"{% macro m() %}({{ caller(1) }}){% endmacro %}{% call(n) m() %}x{{ n }}{% endcall %}", "(x1)"},
		{"{% test t(model) %}x{% endtest %}{% snapshot s %}y{% endsnapshot %}", "y"},
	} {
		if r := render(t, c[0]); len(r.Passes) != 1 || r.Passes[0].Text != c[1] {
			t.Errorf("%s gives %q, want %q", c[0], outputs(r), c[1])
		}
	}
}

func TestUnknownValuesLeaveHolesAndTakeEachBranch(t *testing.T) {
	for _, c := range [][]string{
		{"x{{ a.y[0](1) | upper }} {{ pkg.macro() }} {{ absent() }}", "x? ? ?"},
		{"{{ a | length }} {{ a + 1 }} {{ a ~ '_id' }} {{ (a ~ '_id') | upper }}", "# # ?_id ?_ID"},
		{"{{ (a ~ '_id')[:3] }} {{ (a ~ '_id') | replace('_', '') }} {{ {'k': 'x'}[a] }} {{ 1 | strange }}", "? ? ? ?"},
		{"{% for x in a %}[{{ x }}]{% endfor %}", "[?]"},
		{"{% if a %}x{% endif %}{% if not a %}y{% endif %}", "x", "y"},
		{"{% if a == 1 %}x{% elif a == 2 %}y{% elif b %}z{% endif %}", "", "x", "y", "z"},
		{"{% if a == 'p' %}x{% endif %}{% if a == 'q' %}y{% endif %}", "", "x", "y"},
		{"{% if a and false %}x{% endif %}{% if true or a %}y{% endif %}", "y"},
		{"{{ 'x' if a else 'y' }}{{ 1 if b else 2 }}", "x1", "x2", "y1", "y2"},
		{"{% if a ~ '' == 'p' %}x{% endif %}", "", "x"},
		{"{% if 'p' in [a] %}x{% endif %}", "", "x"},
		{"{% set l = [] %}{% if a %}{% do l.append('x') %}{% endif %}{{ l | join }}", "", "x"},
	} {
		if diff := cmp.Diff(c[1:], outputs(render(t, c[0]))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c[0], diff)
		}
	}
}

func TestEachBranchIsTakenAmongTooManyCombinations(t *testing.T) {
	r := render(t, "{% for i in range(30) %}{% if a[i] %}x{{ i }}.{% else %}y{{ i }}.{% endif %}{% endfor %}"+
		"{% if b %}{% if a[0] %}p{% else %}q{% endif %}{% elif c %}{% if a[0] %}r{% else %}s{% endif %}{% endif %}")
	all := strings.Join(outputs(r), "")
	for _, want := range []string{"x0.", "y0.", "x29.", "y29.", "p", "q", "r", "s"} {
		if r.Failure != nil || !strings.Contains(all, want) {
			t.Errorf("no pass has %s; failure: %v", want, r.Failure)
		}
	}
}

func TestHoleHasItsReason(t *testing.T) {
	r := render(t, "{{ a }} {{ dates.today() | lower }}")
	reason, _ := r.Holes.In(strings.Fields(r.Passes[0].Text)[1])
	if want := "the macro dates.today is not in the repository"; reason != want {
		t.Errorf("got %q, want %q", reason, want)
	}
}

func TestOutputMapsToLinesOfTheTemplate(t *testing.T) {
	pass := render(t,
		"{% macro m() %}\n\nfour\nfour2{% endmacro %}{{ m() }}\n{# x\n#}six\nseven\n{%- for i in [1] -%}\n\nten{% endfor %}").Passes[0]
	for word, want := range map[string]int{"four": 4, "four2": 4, "six": 6, "seven": 7, "ten": 10} {
		if got := pass.Line(strings.Index(pass.Text, word)); got != want {
			t.Errorf("%s is on line %d, want %d", word, got, want)
		}
	}
}

var endless = [][2]string{
	{"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "nested too deeply"},
	{"{% set l = [] %}{% do l.append(l) %}{{ l }}", "nested too deeply"},
	{"{% set l = range(3000) %}{% for i in l %}{% for j in l %}{% endfor %}{% endfor %}", "too many steps"},
	{"{{ 'x' * 3000000000 }}", "too much text"},
	{"{{ range(3000000000) }}", "too much text"},
	{"{% set s = namespace(t='x') %}{% for i in range(99) %}{% set s.t = s.t ~ s.t %}{% endfor %}", "too much text"},
	{"{% set s = namespace(l=[]) %}{% for i in range(99) %}{% set s.l = [s.l, s.l] %}{% endfor %}{{ s.l == s.l }}", "too many steps"},
	{"{% for i in range(99) %}{% if a == i %}{% break %}{% endif %}{% endfor %}", "too many conditions"},
}

func TestRenderingIsBounded(t *testing.T) {
	for _, c := range endless {
		if failure := render(t, c[0]).Failure; failure == nil || !strings.Contains(failure.Reason, c[1]) {
			t.Errorf("%s fails with %v, want %s", c[0], failure, c[1])
		}
	}
}

func TestFaultsHaveTheirLines(t *testing.T) {
	for source, want := range map[string]string{
		"x\n{{ y":                                "line 2: a Jinja tag lacks its closing }}",
		"{# x":                                   "line 1: a Jinja comment lacks its closing #}",
		"{% if x %}\n":                           "line 2: the Jinja lacks an endif",
		"\n\n{% include 'x' %}":                  `line 3: the Jinja tag "include" is not known here`,
		"{{ 1 + }}":                              `line 1: the Jinja has "}}" where it needs a value`,
		"{{" + strings.Repeat("(", 9999) + " }}": "line 1: the Jinja is nested too deeply",
	} {
		if _, err := Parse(source); err == nil || err.Error() != want {
			t.Errorf("%.30q gives %v, want %s", source, err, want)
		}
	}
}

func FuzzRender(f *testing.F) {
	for _, seed := range []string{
		"{% macro m(x, y=2) %}{{ return(x[1:] + [y]) }}{% endmacro %}{{ m([a, 'q']) | map('upper') | join(',') }}",
		"{%- for k, v in {'x': 1.5}.items() if v is number -%}{{ '%s {}' % k }}{% else %}{# c #}{% endfor %}",
		"{% set s %}\n{{ 'a b'.split(' ', 1)[-1].replace('', b) if c else 7 // 0 }}{% endset %}{% raw %}{{{% endraw %}{{ s * 2 }}",
		"{% set l = [dict, 2] %}{% do l.insert(9, l.pop(0)) %}{% call m() %}{{ l | sort | select('eq', range) | first }}{% endcall %}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		lines := strings.Count(source, "\n") + 1
		template, err := Parse(source)
		if err != nil {
			if err.Line < 1 || err.Line > lines {
				t.Fatalf("the fault is outside the template: %v", err)
			}
			return
		}
		r := template.Render(testHost{})
		if r.Failure == nil && len(r.Passes) == 0 {
			t.Fatal("there is neither output nor a failure")
		}
		for _, pass := range r.Passes {
			if line := pass.Line(len(pass.Text)); line < 1 || line > lines {
				t.Fatalf("output maps to line %d of %d", line, lines)
			}
		}
	})
}
