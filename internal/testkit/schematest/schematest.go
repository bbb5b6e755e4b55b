// Package schematest tests a reader of sources on the cases in its testdata/*.txtar. A case is some files, and then a part called want.
package schematest

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	udiff "github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

var update = flag.Bool("update", false, "rewrite the expected tables")

// A Reader gives the schema of some files.
type Reader func(files []schema.Script) *schema.Schema

// Replay returns a reader that runs the files on a new database.
func Replay(newDatabase func() schema.Database) Reader {
	return func(files []schema.Script) *schema.Schema {
		db := newDatabase()
		for _, file := range files {
			db.Run(file, nil)
		}
		return &schema.Schema{Tables: db.Tables(nil), Doubts: db.Doubts()}
	}
}

// Run checks each case, also with a byte order mark and Windows' line ends.
func Run(t *testing.T, read Reader) {
	for path, archive := range archives(t) {
		var files, ofWindows []schema.Script
		for i, part := range archive.Files {
			if text := string(part.Data); part.Name != "want" {
				files = append(files, schema.Script{Path: part.Name, Text: text})
				ofWindows = append(ofWindows, schema.Script{Path: part.Name, Text: "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")})
				continue
			}
			if *update {
				archive.Files[i].Data = []byte(Describe(read(files)))
			}
			t.Run(files[0].Path, func(t *testing.T) {
				Check(t, read(files), string(archive.Files[i].Data))
				Check(t, read(ofWindows), string(archive.Files[i].Data))
			})
			files, ofWindows = nil, nil
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// Check compares a schema with its description.
func Check(t *testing.T, got *schema.Schema, want string) {
	t.Helper()
	if diff := udiff.Unified("want", "got", want, Describe(got)); diff != "" {
		t.Error(diff)
	}
}

// Fuzz checks, starting from the cases, that any text is read, and that all which is found in it has a place there.
func Fuzz(f *testing.F, read Reader) {
	for _, archive := range archives(f) {
		for _, part := range archive.Files {
			if part.Name != "want" {
				f.Add(string(part.Data))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := read([]schema.Script{{Path: "file", Text: text}})
		requireInText := func(what string, pos contract.Position) {
			if pos.Path != "file" || pos.Line < 1 || pos.Line > strings.Count(text, "\n")+1 {
				t.Errorf("%s is at %v", what, pos)
			}
		}
		for _, doubt := range got.Doubts {
			requireInText(doubt.Reason, doubt.Pos)
		}
		for _, table := range got.Tables {
			requireInText(table.Name, table.Pos)
			for _, column := range table.Columns {
				requireInText(column.Name, column.Pos)
			}
		}
	})
}

func archives(t testing.TB) map[string]*txtar.Archive {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	found := map[string]*txtar.Archive{}
	for _, path := range paths {
		if found[path], err = txtar.ParseFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return found
}

// Describe writes a schema with a line for each table, column, key and doubt. A number before a colon is a line of the source.
func Describe(s *schema.Schema) string {
	var text strings.Builder
	line := func(indent string, parts ...string) {
		fmt.Fprintln(&text, indent+strings.Join(strings.Fields(strings.Join(parts, " ")), " "))
	}
	if s.Dialect != schema.Portable {
		line("", string(s.Dialect))
	}
	for _, t := range s.Tables {
		line("", fmt.Sprint(t.Pos.Line, ":"), when(t.IsView, "view"), strings.TrimPrefix(t.Namespace+"."+t.Name, "."),
			when(t.Class != "", "class "+t.Class), when(t.IsOpen, "open"), list("was", t.FormerNames),
			list("uses", t.Uses), comment(t.Comment))
		for _, c := range t.Columns {
			nulls := map[contract.Permission]string{contract.Unsaid: "null?", contract.Forbidden: "not null"}[c.Nulls]
			line("  ", fmt.Sprint(c.Pos.Line, ":"), c.Name, cmp.Or(c.Type, "?"), nulls, list("in", c.Values),
				when(c.HasUnknownValues, "in ?"), list("was", c.FormerNames), comment(c.Comment))
		}
		if t.PrimaryKey != nil {
			line("  ", list("primary key", t.PrimaryKey))
		}
		for _, key := range t.UniqueKeys {
			line("  ", list("unique", key))
		}
	}
	for _, d := range s.Doubts {
		line("", fmt.Sprint(d.Pos.Line, ":"), cmp.Or(when(d.IsFault, "fault"), "doubt"),
			cmp.Or(when(d.MayChangeAny, "on any"), list("on", d.Names))+":", d.Reason)
	}
	return text.String()
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func list(label string, items []string) string {
	return when(items != nil, label+" ("+strings.Join(items, ", ")+")")
}

func comment(text string) string { return when(text != "", fmt.Sprintf("%q", text)) }
