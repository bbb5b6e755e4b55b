package postgres

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// describe writes a table on one line. After a column's type, ! says that it has no nulls, and ? that this is not known.
func describe(t *schema.Table) string {
	var columns []string
	for _, c := range t.Columns {
		text := strings.TrimSpace(c.Name + " " + c.Type)
		text += map[contract.Permission]string{contract.Forbidden: "!", contract.Unsaid: "?"}[c.Nulls]
		if c.Values != nil {
			text += fmt.Sprint(" ", c.Values)
		}
		columns = append(columns, text)
	}
	if t.IsOpen {
		columns = append(columns, "...")
	}
	line := strings.TrimPrefix(t.Namespace+"."+t.Name, ".") + "(" + strings.Join(columns, ", ") + ")"
	if t.PrimaryKey != nil {
		line += fmt.Sprint(" key", t.PrimaryKey)
	}
	var keys []string
	for _, key := range t.UniqueKeys {
		keys = append(keys, fmt.Sprint(" unique", key))
	}
	slices.Sort(keys)
	return line + strings.Join(keys, "") + "\n"
}

func describeAll(db schema.Database) string {
	var text strings.Builder
	for _, table := range db.Tables(nil) {
		text.WriteString(describe(table))
	}
	for _, d := range db.Doubts() {
		kind, names := "doubt", fmt.Sprint(d.Names)
		if d.IsFault {
			kind = "fault"
		}
		if d.MayChangeAny {
			names = "[*]"
		}
		fmt.Fprintf(&text, "%s on line %d %s: %s\n", kind, d.Pos.Line, names, d.Reason)
	}
	return text.String()
}

func replay(scripts ...string) schema.Database {
	db := New()
	for i, text := range scripts {
		db.Run(schema.Script{Path: fmt.Sprint(i+1, ".sql"), Text: text}, nil)
	}
	return db
}

// An example is a part of an archive in testdata: a script, a line "=>", and what it makes. The archive's comment is an earlier script.
type example struct{ name, setup, script, want string }

func examples(t testing.TB) (all []example) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			script, want, _ := strings.Cut(string(file.Data), "=>\n")
			all = append(all, example{filepath.Base(path) + "/" + file.Name, string(archive.Comment), script, want})
		}
	}
	return all
}

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(e.name, func(t *testing.T) {
			for _, script := range []string{e.script, "\ufeff" + strings.ReplaceAll(e.script, "\n", "\r\n")} {
				if got := describeAll(replay(e.setup, script)); got != e.want {
					t.Fatalf("got\n%swant\n%s", got, e.want)
				}
			}
		})
	}
}

func TestTheSearchPathOfEarlierScripts(t *testing.T) {
	const tables = "CREATE SCHEMA app; CREATE TABLE app.t (a int, b int);"
	for earlier, want := range map[string]string{
		"ALTER DATABASE shop SET search_path = app, public":                        "app.t(b integer)\napp.u()\n",
		"ALTER ROLE CURRENT_USER SET search_path = app":                            "app.t(b integer)\napp.u()\n",
		"ALTER ROLE someone SET search_path = app":                                 "app.t(b integer)\nu()\n",
		"SET search_path = app":                                                    "app.t(b integer)\nu()\n",
		"SET LOCAL search_path = app":                                              "app.t(a integer, b integer)\nu()\n",
		"ALTER DATABASE shop SET search_path = app; ALTER DATABASE shop RESET ALL": "app.t(a integer, b integer)\nu()\n",
	} {
		if got := describeAll(replay(tables+earlier, "ALTER TABLE IF EXISTS t DROP a; CREATE TABLE u ()")); got != want {
			t.Errorf("after %s: got\n%swant\n%s", earlier, got, want)
		}
	}
}

func TestPlacesAndHistory(t *testing.T) {
	db := replay(`-- é
CREATE TYPE mood AS ENUM ('low');
CREATE TABLE people (
  /* é */ id int PRIMARY KEY,
  mood mood
);
COMMENT ON TABLE people IS 'All';
COMMENT ON COLUMN public.people.id IS 'It''s the key';`, `ALTER TABLE people RENAME TO users;
ALTER TABLE users RENAME id TO user_id;
DO $$
BEGIN
  ALTER TABLE users
    ADD age int;
END $$;`)
	at := func(path string, line, column int) contract.Position {
		return contract.Position{Path: path, Line: line, Column: column}
	}
	want := &schema.Table{
		Name: "users", FormerNames: []string{"people"}, Pos: at("1.sql", 3, 1), Comment: "All", PrimaryKey: []string{"user_id"},
		Uses: []string{"mood", "people_pkey"},
		Columns: []*schema.Column{
			{
				Name: "user_id", FormerNames: []string{"id"}, Type: "integer", Nulls: contract.Forbidden,
				Pos: at("1.sql", 4, 11), Comment: "It's the key",
			},
			{
				Name: "mood", Type: "mood", Nulls: contract.Allowed, Values: []string{"low"},
				Pos: at("1.sql", 5, 3), ValuesPos: at("1.sql", 2, 1),
			},
			{Name: "age", Type: "integer", Nulls: contract.Allowed, Pos: at("2.sql", 6, 9)},
		},
	}
	if diff := gocmp.Diff([]*schema.Table{want}, db.Tables(func(name string) bool { return name == "users" })); diff != "" {
		t.Error(diff)
	}
}

func TestAfterSeesEachStatement(t *testing.T) {
	db := New()
	var got []string
	const script = "-- one\nCREATE TABLE a ();;\n\n  INSERT INTO a /* ; */ VALUES (';'); DROP TABLE a -- end"
	db.Run(schema.Script{Text: script}, func(s schema.Statement) {
		got = append(got, fmt.Sprintf("%d:%d %s %d", s.Pos.Line, s.Pos.Column, s.Text, len(db.Tables(nil))))
	})
	want := []string{"2:1 CREATE TABLE a () 1", "4:3 INSERT INTO a /* ; */ VALUES (';') 1", "4:39 DROP TABLE a 0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSessionEndsWithScript(t *testing.T) {
	db := replay("CREATE TABLE t (a int, b int); CREATE TEMP TABLE t (a int); SET search_path TO app", "ALTER TABLE t DROP a")
	if got, want := describeAll(db), "t(b integer)\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLimits(t *testing.T) {
	const many = 200_000
	for _, c := range []struct{ script, reason string }{
		{"ALTER TABLE t ALTER a TYPE text USING " + strings.Repeat("f(", many), "nested more than 200 deep"},
		{"ALTER TABLE t ALTER a TYPE text USING " + strings.Repeat("NOT ", many) + "a", "more than 100000 tokens"},
		{"ALTER TABLE t ALTER a TYPE text USING " + strings.Repeat("((SELECT ", 50), "too many subqueries"},
		{"DO $$" + strings.Repeat("BEGIN ", many) + "DROP TABLE t; $$", "nested more than 50 deep"},
		{"CREATE FUNCTION f() RETURNS void AS 'SELECT f(), f(); DROP TABLE IF EXISTS u' LANGUAGE sql; SELECT f()", "runs for too long"},
	} {
		doubts := replay("CREATE TABLE t (a int)", c.script).Doubts()
		if !slices.ContainsFunc(doubts, func(d schema.Doubt) bool {
			return strings.Contains(d.Reason, c.reason) && d.MayChange(&schema.Table{Name: "t"})
		}) {
			t.Errorf("%.50s: none of %d doubts says %q", c.script, len(doubts), c.reason)
		}
	}
}

func TestWhatIsJustWithinTheLimitsIsRead(t *testing.T) {
	const depth = maxDepth - 2
	for _, expression := range []string{
		strings.Repeat("(", depth) + "a" + strings.Repeat(")", depth),
		strings.Repeat("(SELECT ", depth) + "a" + strings.Repeat(")", depth),
		strings.Repeat("((SELECT ", 12) + "a" + strings.Repeat(") + 1)", 12),
		strings.Repeat("f(", depth) + "a" + strings.Repeat(")", depth),
		strings.Repeat("NOT ", maxTokens-20) + "a",
		strings.Repeat("a + ", maxTokens/2-20) + "a",
	} {
		db := replay("CREATE TABLE t (a int); CREATE VIEW v AS SELECT " + expression + " AS b FROM t")
		if len(db.Tables(nil)) != 2 {
			t.Errorf("%.20s: got %s", expression, describeAll(db))
		}
	}
}

func FuzzRun(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.setup + e.script)
	}
	f.Fuzz(func(t *testing.T, text string) {
		db := New()
		db.Run(schema.Script{Text: text}, func(s schema.Statement) {
			if s.Text == "" || !strings.Contains(text, s.Text) || s.Pos.Line < 1 || s.Pos.Line > 1+strings.Count(text, "\n") {
				t.Errorf("the script has no statement %q on line %d", s.Text, s.Pos.Line)
			}
		})
		db.Doubts()
		for _, table := range db.Tables(nil) {
			for _, name := range slices.Concat(table.PrimaryKey, slices.Concat(table.UniqueKeys...)) {
				if table.Column(name) == nil {
					t.Errorf("a key has a column that is missing: %s", describe(table))
				}
			}
		}
	})
}

// BenchmarkThousandMigrations replays a history that ends with 250 tables and as many views.
func BenchmarkThousandMigrations(b *testing.B) {
	templates := []string{`-- Orders of kind #
CREATE TYPE status_# AS ENUM ('open', 'paid', 'shipped');
CREATE TABLE orders_# (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  reference varchar(20) NOT NULL UNIQUE,
  parent_id bigint REFERENCES orders_0 (id) ON DELETE CASCADE,
  status status_# NOT NULL DEFAULT 'open',
  channel text CHECK (channel IN ('web', 'shop')),
  total numeric(10, 2) NOT NULL CHECK (total >= 0),
  note text,
  details jsonb NOT NULL DEFAULT '{}',
  created_at timestamptz NOT NULL DEFAULT now(),
  updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON orders_# (parent_id, created_at DESC);
COMMENT ON TABLE orders_# IS 'One row for each order';`, `BEGIN;
ALTER TABLE orders_# ADD COLUMN currency char(3), ALTER COLUMN reference TYPE varchar(40);
UPDATE orders_# SET currency = coalesce(details ->> 'currency', 'EUR') WHERE currency IS NULL;
ALTER TABLE orders_# ALTER COLUMN currency SET NOT NULL;
ALTER TYPE status_# ADD VALUE 'refunded';
COMMIT;`, `DO $$ BEGIN
  IF EXISTS (SELECT 1 FROM information_schema.columns WHERE table_name = 'orders_#' AND column_name = 'note') THEN
    ALTER TABLE orders_# RENAME COLUMN note TO remark;
  END IF;
END $$;
CREATE OR REPLACE FUNCTION touch_#() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.updated_at := now(); RETURN NEW; END $$;
CREATE TRIGGER touch BEFORE UPDATE ON orders_# FOR EACH ROW EXECUTE FUNCTION touch_#();`, `
ALTER TABLE orders_# DROP CONSTRAINT orders_#_channel_check, DROP COLUMN details CASCADE;
CREATE VIEW open_orders_# AS SELECT id, reference, total, remark FROM orders_# WHERE status = 'open';`}
	var scripts []string
	for i := range 1000 {
		scripts = append(scripts, strings.ReplaceAll(templates[i%len(templates)], "#", strconv.Itoa(i/len(templates))))
	}
	for b.Loop() {
		if db := replay(scripts...); len(db.Tables(nil)) != 500 || len(db.Doubts()) > 0 {
			b.Fatal(describeAll(db))
		}
	}
}
