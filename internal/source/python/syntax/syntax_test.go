package syntax_test

import (
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/source/python/syntax"
)

var valid = []string{
	`x = f"{a["k"]:{w}.{p}f} {b!r} {{c}} {f'{d}'} {e:'>10} {(lambda y: y)(1)}"`,
	"x = f'''{\n  a # a comment's end }\n}'''",
	`x = rb'\'' r"\\" "\N{DASH}" f"\{a}"`,
	"x = 1e-3 + 0xE-1 + .5j + 1_000 \\\n  if not y is not None else -z[1:, ::2]",
	"async def f[T: int](a, /, b: int = 1, *, c, **d) -> T:\n\tasync with a as b: yield from c",
	"match x:\n  case [a, *_] if a: pass\nmatch = type = 1",
	"for f in lambda c: c, g: print(*f, sep='')",
	"try: from .. import (a as b,)\nexcept* E as e: raise X from e\nfinally: del a, b",
	"@a.b(c)\nclass É(A, metaclass=M): x: int; y = {**a, 1: [b for a in c for b in a]}",
	"if (n := len(a)) > 1: a, *b = c = 1, 2\nelif a not in b: a[0] **= 2",
}

func TestValidCodeParses(t *testing.T) {
	for _, code := range valid {
		file := syntax.Parse(code + "\nlast = 1")
		if file.Fault != nil || file.Body[len(file.Body)-1].Name != "last" {
			t.Errorf("%s\nhas the fault %v, or hides the next line", code, file.Fault)
		}
	}
}

func TestStrings(t *testing.T) {
	for code, want := range map[string]string{
		`"a\tb\x41\u00e9\d"`: "a\tbAé\\d", `r'\n\''`: `\n\'`, "'''a'\\\nb'''": "a'b", `f"{{a}}"`: "{a}",
	} {
		if got := syntax.ParseExpr(code); got.Kind != syntax.String || got.Text != want {
			t.Errorf("%s is %q, want %q", code, got.Text, want)
		}
	}
}

func TestFaults(t *testing.T) {
	const tooDeep = "it is nested more than 100 levels deep"
	for code, cause := range map[string]string{
		"x = 'a":                                 "a string is not closed",
		"x = f(1,\n  2":                          "a bracket is not closed",
		"x = (1]":                                "a bracket closes none of its kind",
		"x = 1 2":                                "`2` is not expected here",
		"<<<<<<< HEAD":                           "`<<` is not expected here",
		"class A":                                "the line ends too early",
		"class A:":                               "no indented block follows",
		"  x = 1":                                "the line is indented unlike those before it",
		"x = " + strings.Repeat("(", 1e5):        tooDeep,
		"x = " + strings.Repeat("lambda: ", 1e5): tooDeep,
		"x = " + strings.Repeat(`f"{`, 200) + strings.Repeat(`}"`, 200): tooDeep,
	} {
		file := syntax.Parse("first = 1\n" + code + "\nclass Last: pass")
		if file.Fault == nil || *file.Fault != (syntax.Fault{Line: 2, Cause: cause}) {
			t.Errorf("%.30s: got %v, want line 2 and %q", code, file.Fault, cause)
		}
		if cause != tooDeep && file.Body[len(file.Body)-1].Name != "Last" {
			t.Errorf("%.30s hides the next class", code)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, code := range valid {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		syntax.ParseExpr(code)
		if fault := syntax.Parse(code).Fault; fault != nil && (fault.Line < 1 || fault.Line > 1+strings.Count(code, "\n")) {
			t.Errorf("the fault %v is on no line", fault)
		}
	})
}
