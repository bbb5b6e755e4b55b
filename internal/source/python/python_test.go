package python_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/python"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
)

var update = flag.Bool("update", false, "write what each case expects")

// An example is an archive whose first line is the path of a source, and whose last part is what that makes.
type example struct {
	name, source string
	archive      *txtar.Archive
}

func examples(t testing.TB) (all []example) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		source, _, _ := strings.Cut(string(archive.Comment), "\n")
		if archive.Files[len(archive.Files)-1].Name != "want" {
			archive.Files = append(archive.Files, txtar.File{Name: "want"})
		}
		all = append(all, example{name, source, archive})
	}
	return all
}

func (e example) files(edit func(string) string) tree.Tree {
	contents := map[string]string{}
	for _, file := range e.archive.Files {
		contents[file.Name] = edit(string(file.Data))
	}
	return tree.Of(contents)
}

func read(t *testing.T, files tree.Tree, source string, dialect schema.Dialect) *schema.Schema {
	t.Helper()
	made, err := python.Read(t.Context(), files, source, dialect)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func render(made *schema.Schema) string {
	var out strings.Builder
	line := func(parts ...string) {
		fmt.Fprintln(&out, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " "))
	}
	when := func(holds bool, format string, args ...any) string {
		if !holds {
			return ""
		}
		return fmt.Sprintf(format, args...)
	}
	line(fmt.Sprintf("dialect %q", made.Dialect))
	for _, t := range made.Tables {
		line(when(t.Namespace != "", "%s.", t.Namespace)+t.Name, when(t.Class != "", "class %s", t.Class), when(t.IsOpen, "open"),
			when(t.PrimaryKey != nil, "key %v", t.PrimaryKey), when(t.UniqueKeys != nil, "unique %v", t.UniqueKeys),
			when(t.Comment != "", "%q", t.Comment))
		for _, c := range t.Columns {
			line(" ", c.Name, c.Type, when(c.Type == "", "?"), when(c.Nulls == contract.Allowed, "null"),
				when(c.Nulls == contract.Unsaid, "null?"), when(c.Values != nil, "%v", c.Values), when(c.HasUnknownValues, "[?]"),
				when(c.Comment != "", "%q", c.Comment), fmt.Sprintf("@%s:%d", filepath.Base(c.Pos.Path), c.Pos.Line))
		}
	}
	for _, d := range made.Doubts {
		line(fmt.Sprintf("doubt %s:%d:", d.Pos.Path, d.Pos.Line), d.Reason, when(d.IsFault, "(fault)"), fmt.Sprint(d.Names))
	}
	return out.String()
}

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(filepath.Base(e.name), func(t *testing.T) {
			want := &e.archive.Files[len(e.archive.Files)-1]
			got := render(read(t, e.files(strings.Clone), e.source, schema.Portable))
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(e.name, txtar.Format(e.archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if got != string(want.Data) {
				t.Errorf("got\n%s\nwant\n%s", got, want.Data)
			}
			fromWindows := func(text string) string {
				return "\uFEFF" + strings.NewReplacer("\n", "\r\n", "    ", "\t").Replace(text)
			}
			if other := render(read(t, e.files(fromWindows), e.source, schema.Portable)); other != got {
				t.Errorf("with a BOM, CRLF and tabs, got\n%s", other)
			}
		})
	}
}

const djangoModel = "from django.db import models\nclass Order(models.Model):\n    placed = models.DateTimeField()\n"

func TestGivenDialectWins(t *testing.T) {
	files := tree.Of(map[string]string{"shop/models.py": djangoModel, "settings.py": `ENGINE = "django.db.backends.sqlite3"`})
	for dialect, want := range map[schema.Dialect]string{
		schema.Portable: "datetime", schema.MySQL: "datetime(6)", schema.PostgreSQL: "timestamptz",
	} {
		if got := read(t, files, "shop/models.py", dialect).Tables[0].Column("placed").Type; got != want {
			t.Errorf("in %q the type is %s, want %s", dialect, got, want)
		}
	}
}

func TestFetchesOnlyWhatTablesDependOn(t *testing.T) {
	files := tree.Of(map[string]string{
		"shop/models.py": `from django.db import models
from shop.managers import Orders
from shop.defaults import now
from shop.limits import LENGTH
class Order(models.Model):
    id = models.CharField(primary_key=True, max_length=LENGTH, default=now)
    objects = Orders()
    class Meta: db_table = "orders"
`,
		"shop/limits.py": "LENGTH = 3", "shop/managers.py": "", "shop/defaults.py": "", "shop/apps.py": "", "settings.py": "",
	})
	var fetched []string
	for name, file := range files {
		files[name] = tree.File{Read: func() ([]byte, error) {
			fetched = append(fetched, name)
			return file.Read()
		}}
	}
	read(t, files, "shop/models.py", schema.PostgreSQL)
	if want := []string{"shop/models.py", "shop/limits.py"}; !slices.Equal(fetched, want) {
		t.Errorf("fetched %v, want %v", fetched, want)
	}
}

func TestFailedFetchIsAnError(t *testing.T) {
	files, failure := tree.Of(map[string]string{"shop/models.py": djangoModel}), errors.New("no answer")
	files["shop/apps.py"] = tree.File{Read: func() ([]byte, error) { return nil, failure }}
	if _, err := python.Read(t.Context(), files, "shop/models.py", schema.Portable); !errors.Is(err, failure) {
		t.Errorf("got %v, want the fetch's error", err)
	}
	ended, end := context.WithCancel(t.Context())
	end()
	if _, err := python.Read(ended, files, "shop/models.py", schema.Portable); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestFileThatCannotBeHadIsAFault(t *testing.T) {
	made := read(t, tree.Tree{"models.py": {Size: tree.MaxBytes + 1}}, "models.py", schema.Portable)
	if len(made.Doubts) != 1 || !made.Doubts[0].IsFault || !made.Doubts[0].MayChangeAny {
		t.Errorf("got %+v, want one fault that may change any table", made.Doubts)
	}
}

func TestEndlessValuesAreUnknown(t *testing.T) {
	for name, code := range map[string]string{
		"doubling":  "C = [(1, 1)]\n" + strings.Repeat("C = C + C\n", 60),
		"recursion": "def C(): return C() + C()\n",
		"cycle":     "from models import C\n",
	} {
		files := tree.Of(map[string]string{"models.py": code + djangoModel + "    size = models.IntegerField(choices=C)\n"})
		made := read(t, files, "models.py", schema.PostgreSQL)
		isRefused := slices.ContainsFunc(made.Doubts, func(d schema.Doubt) bool { return d.IsFault && d.MayChangeAny })
		if !isRefused && !made.Tables[0].Column("size").HasUnknownValues {
			t.Errorf("%s: got\n%s", name, render(made))
		}
	}
}

func TestTooManyAncestorsAreAFault(t *testing.T) {
	code := "from django.db.models import Model as B0\n"
	for i := range 600 {
		code += fmt.Sprintf("class B%d(B%d): pass\n", i+1, i)
	}
	made := read(t, tree.Of(map[string]string{"models.py": code}), "models.py", schema.PostgreSQL)
	if len(made.Doubts) != 1 || !made.Doubts[0].IsFault || !made.Doubts[0].MayChangeAny {
		t.Errorf("got %+v, want one fault that may change any table", made.Doubts)
	}
}

func TestWideTableIsReadWhole(t *testing.T) {
	const width = 20_000
	var code strings.Builder
	code.WriteString("from pydantic import BaseModel\nclass Wide(BaseModel):\n")
	for i := range width {
		fmt.Fprintf(&code, "    c%d: int\n", i)
	}
	made := read(t, tree.Of(map[string]string{"wide.py": code.String()}), "wide.py", schema.Portable)
	if got := len(made.Tables[0].Columns); got != width || len(made.Doubts) > 0 {
		t.Errorf("got %d columns and the doubts %v, want %d and none", got, made.Doubts, width)
	}
}

func FuzzRead(f *testing.F) {
	for _, e := range examples(f) {
		var whole []byte
		for _, file := range e.archive.Files[:len(e.archive.Files)-1] {
			whole = append(whole, file.Data...)
		}
		f.Add(string(whole))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, table := range read(t, tree.Of(map[string]string{"shop/models.py": text}), "shop/models.py", schema.Portable).Tables {
			isLacking := func(c *schema.Column) bool { return c.Name == "" || c.Pos.Line == 0 }
			if table.Pos.Line == 0 || slices.ContainsFunc(table.Columns, isLacking) {
				t.Errorf("%s lacks a name or a position", table.Class)
			}
		}
	})
}
