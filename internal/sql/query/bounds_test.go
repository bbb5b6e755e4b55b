package query_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/sql/query"
)

func repeated(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

// shapes make texts of any size. Each reads the column x of raw, however large it is.
var shapes = map[string]func(n int) string{
	"columns": func(n int) string { return "select " + repeated(n, "a%d + b%d, ") + "x from raw" },
	"joins":   func(n int) string { return "select x from raw" + repeated(n, " join t%[2]d on t%[2]d.a = b%[1]d") },
	"unions": func(n int) string {
		return repeated(n, "select *, a%d from t%d union all by name ") + "select x from raw"
	},
	"brackets": func(n int) string {
		return strings.Repeat("select * from (", n) + "select x from raw" + strings.Repeat(")", n)
	},
	"holes":    func(n int) string { return "select x from raw" + repeated(n, " join t%d on "+query.Hole+"%d") },
	"scripts":  func(n int) string { return repeated(n, "select a%d from t%d;") + "select x from raw" },
	"readings": func(n int) string { return "select " + repeated(n, "`a%d` # b%d\n, ") + `x, "y" from raw` },
	"rows": func(n int) string {
		return "insert into t values " + repeated(n, "(%d, '%d'), ") + "((select x from raw))"
	},
	"chain": func(n int) string {
		return "with c0 as (select * from raw)" + repeated(n, ", c%[2]d as (select *, a%[1]d + 1 as b%[1]d from c%[1]d)") +
			fmt.Sprintf(" select x from c%d", n)
	},
	"doubling": func(n int) string {
		return "with c0 as (select *, 1 as y from raw)" + repeated(n, ", c%[2]d as (select * from c%[1]d a, c%[1]d b)") +
			fmt.Sprintf(" select x from c%d", n)
	},
}

func TestWorkGrowsWithTheTextAndHidesNoRead(t *testing.T) {
	for name, shape := range shapes {
		var result query.Result
		allocations := func(text string) float64 {
			return testing.AllocsPerRun(1, func() { result = query.Resolve(text, query.Options{}) })
		}
		if small, large := allocations(shape(400)), allocations(shape(4000)); large > 15*small {
			t.Errorf("%s: %v allocations become %v", name, small, large)
		}
		if !slices.ContainsFunc(result.Reads, func(read query.Read) bool {
			hasX := slices.ContainsFunc(read.Columns, func(c query.Column) bool { return c.Name == "x" })
			return read.Name.Written == "raw" && (read.All || hasX)
		}) {
			t.Errorf("%s: raw.x is not read", name)
		}
	}
}

func BenchmarkShapes(b *testing.B) {
	for name, shape := range shapes {
		for _, size := range []int{1000, 10_000} {
			text := shape(size)
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					query.Resolve(text, query.Options{})
				}
			})
		}
	}
}

func FuzzResolve(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.text, e.warehouse)
	}
	f.Fuzz(checkPromises)
}

// A text that is cut short or lacks a word is what a half-written query looks like.
func TestDamagedExamples(t *testing.T) {
	for _, e := range examples(t) {
		words := strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ", ",", " , ").Replace(e.text))
		for i := range words {
			checkPromises(t, strings.Join(words[:i], " "), e.warehouse)
			checkPromises(t, strings.Join(words[i:], " "), e.warehouse)
			checkPromises(t, strings.Join(slices.Concat(words[:i], words[i+1:]), " "), e.warehouse)
			checkPromises(t, strings.Join(slices.Concat(words[:i], []string{query.Hole}, words[i+1:]), " "), e.warehouse)
		}
	}
}

// checkPromises checks what holds for any text: each place lies within it, and each reason is among the unknowns.
func checkPromises(t *testing.T, text, warehouse string) {
	result := query.Resolve(text, query.Options{Warehouse: warehouse, ColumnsOf: columnsOf})
	var offsets []int
	for _, output := range result.Outputs {
		offsets = append(offsets, output.Offset)
	}
	for _, unknown := range result.Unknowns {
		offsets = append(offsets, unknown.Offset)
	}
	for _, read := range result.Reads {
		offsets = append(offsets, read.Offset, read.AllOffset)
		for _, column := range read.Columns {
			offsets = append(offsets, column.Offset)
		}
		if read.Reason != "" && !slices.Contains(result.Unknowns, query.Unknown{Reason: read.Reason, Offset: read.AllOffset}) {
			t.Errorf("%q: %q is not among %v", text, read.Reason, result.Unknowns)
		}
	}
	if slices.ContainsFunc(offsets, func(offset int) bool { return offset < 0 || offset > len(text) }) {
		t.Errorf("%q has the offsets %v", text, offsets)
	}
}
