package migration_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/countersign/countersign/internal/source/migration"
)

// wanted matches the comment on a line that must give a doubt. It lists the names, * for any table, and SQL where that is raw.
var wanted = regexp.MustCompile(`want: ([\w* ]*[\w*])`)

func samples(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/code.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestDoubtsOfCode(t *testing.T) {
	for _, file := range samples(t) {
		var got, want []string
		for i, line := range strings.Split(string(file.Data), "\n") {
			if match := wanted.FindStringSubmatch(line); match != nil {
				want = append(want, strconv.Itoa(i+1)+" "+match[1])
			}
		}
		for _, d := range migration.DoubtsOfCode(file.Name, string(file.Data)) {
			words := append([]string{strconv.Itoa(d.Pos.Line)}, d.Names...)
			if d.MayChangeAny {
				words = append(words, "*")
			}
			if d.IsRawSQL {
				words = append(words, "SQL")
			}
			got = append(got, strings.Join(words, " "))
		}
		if !slices.Equal(got, want) || !migration.IsInCode(file.Name) {
			t.Errorf("%s (in code: %t) gives\n%q, want\n%q", file.Name, migration.IsInCode(file.Name), got, want)
		}
	}
}

func TestAChangelogThatIsBrokenOrTooDeepIsAFault(t *testing.T) {
	for _, text := range []string{"<databaseChangeLog>\n<a></b>", "<databaseChangeLog>\n" + strings.Repeat("<a>", 100_000)} {
		if doubts := migration.DoubtsOfCode("db/changelog/1.xml", text); len(doubts) != 1 || !doubts[0].IsFault || doubts[0].Pos.Line != 2 {
			t.Errorf("%.40q gives %d doubts", text, len(doubts))
		}
	}
}

func FuzzDoubtsOfCode(f *testing.F) {
	for _, file := range samples(f) {
		f.Add(file.Name, string(file.Data))
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		for _, d := range migration.DoubtsOfCode(name, text) {
			if d.Pos.Line < 1 || d.Reason == "" {
				t.Errorf("a doubt lacks its line or its reason: %+v", d)
			}
		}
	})
}
