package migration_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/source/migration"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
)

type contents = map[string]string

func load(t *testing.T, files contents, name string, given schema.Dialect) *migration.History {
	t.Helper()
	h, err := migration.Load(t.Context(), tree.Of(files), name, given)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func pathsOf(h *migration.History, folder string) string {
	var paths []string
	for _, s := range h.Scripts {
		paths = append(paths, strings.TrimPrefix(s.Path, folder+"/"))
	}
	return strings.Join(paths, " ")
}

func TestFilesRunInTheOrderOfTheirTool(t *testing.T) {
	for _, c := range []struct{ name, folder, text, run, skipped string }{
		{
			"Flyway", "db/migration", "",
			"beforeMigrate.sql V1__a.sql V1_1__b.sql 2026/V1.2__c.sql V1.10__d.sql v002__e.sql V10__f.sql " +
				"R__a.sql R__a_b.sql afterMigrate.sql",
			"U2__e.sql notes.sql afterMigrateError.sql mysql/V3__x.sql",
		},
		{"Flyway's baseline", "db/migration", "", "B5__all.sql V6__a.sql", "B2__old.sql V1__a.sql V5.0__b.sql"},
		{"Flyway's separate folders", "db/migration", "", "V1__a.sql V2__b.sql", "tenant/V1__a.sql tenant/V3__c.sql"},
		{"golang-migrate", "m", "", "1_a.up.sql 2_b.up.sql 010_c.up.sql", "1_a.down.sql seed.sql old/3_x.up.sql"},
		{"goose", "m", "-- +goose Up", "9_a.sql 10_b.sql 20260101_c.sql 20250101120000_d.sql", "schema.sql"},
		{"sql-migrate", "m", "-- +migrate Up", "9-a.sql 10-b.sql extra.sql", ""},
		{"dbmate", "m", "-- migrate:up", "10_b.sql 9_a.sql", ""},
		{"Supabase", "supabase/migrations", "", "20250101120000_a.sql 20260101_b.sql", "seed.sql"},
		{"Diesel", "m", "", "2026-03-01-090000_a/up.sql 20260401090000_b/up.sql 2026-05-01-090000_c/up.sql", "20260401090000_b/down.sql"},
		{"Prisma", "m", "", "0_init/migration.sql 10_b/migration.sql 9_a/migration.sql", "9_a/down.sql 9_a/1_data.sql"},
		{"plain numbers", "m", "", "1_a.sql 1.1_b.sql 2_scale_down.sql 3_c_up.sql 10_d.sql", "3_c_down.sql 10_d.rollback.sql"},
		{"plain dates", "m", "", "20250101120000_a.sql 20260101_b.sql", ""},
		{"folders of releases", "migrations", "", "v1/1_a.sql v1/2_b.sql v1.2/1_c.sql v1.10/1_d.sql", "v1/notes.sql"},
		{"no numbers", "m", "", "customers.sql orders.sql", ""},
		{"variants", "m", "", "1_a.postgres.up.sql 2_b.up.sql", "1_a.up.sql 1_a.mysql.up.sql 2_b.sqlite3.up.sql 3_c.cockroach.up.sql"},
	} {
		files := contents{}
		for name := range strings.FieldsSeq(c.run + " " + c.skipped) {
			files[c.folder+"/"+name] = c.text
		}
		if got := pathsOf(load(t, files, c.folder, schema.Portable), c.folder); got != c.run {
			t.Errorf("%s runs %s, want %s", c.name, got, c.run)
		}
	}
}

func TestFlywayRunsTheCommonFolderWithThatOfTheDatabase(t *testing.T) {
	files := contents{"migration/common/V1__a.sql": "", "migration/mysql/V2__b.sql": "", "migration/postgres/V2__b.sql": ""}
	if got := pathsOf(load(t, files, "migration/mysql", ""), "migration"); got != "common/V1__a.sql mysql/V2__b.sql" {
		t.Errorf("it runs %s", got)
	}
}

func TestDrizzleRunsWhatItsJournalLists(t *testing.T) {
	h := load(t, contents{
		"drizzle/meta/_journal.json": `{"dialect": "sqlite", "entries": [{"tag": "0001_b"}, {"tag": "0000_a"}]}`,
		"drizzle/0000_a.sql":         "", "drizzle/0001_b.sql": "", "drizzle/0002_stray.sql": "",
	}, "drizzle", schema.MySQL)
	if got := pathsOf(h, "drizzle"); got != "0001_b.sql 0000_a.sql" || h.Dialect != schema.SQLite {
		t.Errorf("it runs %s on %s", got, h.Dialect)
	}
}

func TestLiquibaseFollowsItsChangelogs(t *testing.T) {
	h := load(t, contents{
		"resources/db/master.yaml": `databaseChangeLog:
  - include: {file: classpath:db/z.sql}
  - include: {file: nested.xml, relativeToChangelogFile: true}
  - includeAll: {path: db/changes/}
  - include: {file: db/master.yaml}
  - include: {file: db/gone.sql}`,
		"resources/db/nested.xml": `<?xml version="1.1" encoding="ISO-8859-1"?><databaseChangeLog>
<changeSet dbms="oracle"><sqlFile path="db/oracle.sql"/></changeSet>
<changeSet dbms="!oracle"><sqlFile path="db/y.sql"/><rollback><sqlFile path="db/undo.sql"/></rollback></changeSet>
<changeSet><addColumn tableName="orders"/></changeSet></databaseChangeLog>`,
		"resources/db/changes/10.json": `{"databaseChangeLog": [{"changeSet": {"changes": [{"sqlFile": {"path": "db/x.sql"}}]}}]}`,
		"resources/db/changes/9.sql":   "", "resources/db/x.sql": "", "resources/db/y.sql": "", "resources/db/z.sql": "",
		"resources/db/oracle.sql": "", "resources/db/undo.sql": "",
	}, "resources/db/master.yaml", schema.Portable)
	if got := pathsOf(h, "resources/db"); got != "z.sql y.sql x.sql changes/9.sql" {
		t.Errorf("it runs %s", got)
	}
	if len(h.Doubts) != 2 || !slices.Contains(h.Doubts[0].Names, "orders") || !h.Doubts[1].MayChangeAny || h.Doubts[1].Pos.Line != 6 {
		t.Errorf("the doubts are %+v", h.Doubts)
	}
}

func TestOnlyTheUpPartRunsAndLinesStay(t *testing.T) {
	for text, want := range map[string]string{
		"-- +goose Up\na;\n-- +goose Down\nb;\n":                                      "2:a;",
		"\uFEFF-- +goose down\r\nb;\r\n\t-- +goose up\r\na;\r\n":                      "4:a;",
		"-- +goose StatementBegin\na\n-- +goose StatementEnd\nb;":                     "2:a 3:; 4:b;",
		"-- +migrate Up\na;\n-- +migrate Down notransaction\nb;":                      "2:a;",
		"-- migrate:up\na;\n-- migrate:down transaction:false\nb;":                    "2:a;",
		"# --- !Ups\na;\n# --- !Downs\nb;":                                            "2:a;",
		"a;\n---- create above / drop below ----\nb;":                                 "1:a;",
		"-- Up\na;\n-- Down\nb;":                                                      "2:a;",
		"-- Up Migration\na;\n-- Down Migration\nb;":                                  "2:a;",
		"-- Down migration\na;":                                                       "2:a;",
		"-- +goose Up\n-- up\n-- down\na;":                                            "4:a;",
		"-- down we go\na;":                                                           "2:a;",
		"a;--> statement-breakpoint\nb;":                                              "1:a;; 2:b;",
		"--changeset me:1\na\n--rollback b\n--changeset me:2\nc":                      "1:; 2:a 4:; 5:c",
		"--changeset me:1 dbms:h2,oracle\na;\n--changeset me:2 dbms:h2,mysql\nb;":     "3:; 4:b;",
		"--changeset me:1 endDelimiter://\na//\n":                                     "1:; 2:a;",
		`alter table ${schema}.a, "${s}".${prefix}b owner to ${user}, '${x}';`:        `1:alter table a, b owner to _user, '${x}';`,
		`{{ if .X }}create table {{ index .Options "Namespace" }}.users ();{{ end }}`: "1:create table users ();",
		`select '{{1,2},{3,4}}', '{{ name }}';`:                                       `1:select '{{1,2},{3,4}}', '{{ name }}';`,
	} {
		var got []string
		for i, line := range strings.Split(load(t, contents{"mysql/1.sql": text}, "mysql", "").Scripts[0].Text, "\n") {
			if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "-- ") {
				got = append(got, fmt.Sprint(i+1, ":", line))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestAPlaceholderForATableIsADoubtOnlyWhereSomethingIsTaken(t *testing.T) {
	h := load(t, contents{"m/V1__a.sql": "alter table ${t} add column a int;\nalter table ${t} drop column b;"}, "m", "")
	if len(h.Doubts) != 1 || !h.Doubts[0].MayChangeAny || h.Doubts[0].Pos.Line != 2 {
		t.Errorf("the doubts are %+v", h.Doubts)
	}
}

func TestAFileWithoutANumberIsADoubtWhereNoToolIsKnown(t *testing.T) {
	const drop = "alter table orders drop note;"
	files := contents{"m/1_a.sql": "", "m/drop_note.sql": drop, "m/reset.sql": drop, "m/add.sql": "alter table orders add a int;"}
	if d := load(t, files, "m", "").Doubts; len(d) != 1 || d[0].Pos.Path != "m/drop_note.sql" || !slices.Contains(d[0].Names, "orders") {
		t.Errorf("the doubts are %+v", d)
	}
	files["m/1_a.sql"] = "-- +goose Up"
	if d := load(t, files, "m", "").Doubts; len(d) != 0 {
		t.Errorf("with goose, the doubts are %+v", d)
	}
}

func TestDialect(t *testing.T) {
	const plain = "create table a (id int, engine text, datetime text); -- auto_increment"
	for _, c := range []struct {
		folder, first, second string
		given, want           schema.Dialect
	}{
		{"m", plain, "", "", schema.PostgreSQL},
		{"m", plain, "", schema.MySQL, schema.MySQL},
		{"db/migration_sqlite", plain, "", schema.MySQL, schema.SQLite},
		{"price-oracle/m", plain, "", "", schema.PostgreSQL},
		{"m", "create table a (id bigserial)", "", schema.MySQL, schema.PostgreSQL},
		{"m", "create table a (id int) ENGINE=InnoDB", "", schema.PostgreSQL, schema.MySQL},
		{"m", "create table a (s enum('a'))", "", "", schema.MySQL},
		{"m", "create table `a` (`id` integer, `b` text)", "", "", schema.SQLite},
		{"m", "create table `a` (`id` int, `b` text)", "", "", schema.MySQL},
		{"m", "create table a (id integer primary key autoincrement)", "", "", schema.SQLite},
		{"m", "create table a (id tinyint) engine = MergeTree()", "", "", migration.Foreign},
		{"m", "create table a (b jsonb)", "create table `b` (c tinyint unsigned auto_increment)", "", schema.PostgreSQL},
		{"m", plain, "alter table a modify column id tinyint", schema.PostgreSQL, schema.PostgreSQL},
		{"m", plain, "alter table a modify column id tinyint", "", schema.MySQL},
		{"m", plain, "alter table a modify id int", "", schema.MySQL},
		{"m", "create table blob (a int); create table keyspace (unsigned int); create table charset ()", "", "", schema.PostgreSQL},
		{"m", plain + "\ncreate view v as select datetime, a.int64 from a", "", "", schema.PostgreSQL},
		{"m", "create table dbo.a (b timestamptz)", "", "", schema.PostgreSQL},
		{"m", "create table [dbo].[a] (b tinyint)", "", "", migration.Foreign},
		{"m", plain, "create table b (c varchar2(1))", "", schema.PostgreSQL},
	} {
		files := contents{c.folder + "/1.sql": c.first, c.folder + "/2.sql": c.second}
		if got := load(t, files, c.folder, c.given).Dialect; got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestCodeAmongSQLNamesWhatItTouches(t *testing.T) {
	h := load(t, contents{"migrations/1_a.sql": "", "migrations/2_b.go": "tx.Exec(`ALTER TABLE orders ADD note text`)"}, "migrations", "")
	if len(h.Doubts) != 1 || !h.Doubts[0].MayChange(&schema.Table{Name: "orders"}) || h.Doubts[0].MayChange(&schema.Table{Name: "users"}) {
		t.Errorf("the doubts are %+v", h.Doubts)
	}
}

func TestAFileAtFaultIsADoubtAndAFailedFetchAnError(t *testing.T) {
	files := tree.Tree{"m/1.sql": {Size: tree.MaxBytes + 1}}
	if h, err := migration.Load(t.Context(), files, "m", ""); err != nil || len(h.Doubts) != 1 || !h.Doubts[0].IsFault {
		t.Errorf("a large file gives %+v, %v", h, err)
	}
	files["m/1.sql"] = tree.File{Read: func() ([]byte, error) { return nil, context.DeadlineExceeded }}
	if _, err := migration.Load(t.Context(), files, "m", ""); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a failed fetch gives %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("--changeset a:1 dbms:mysql endDelimiter:/\nalter table ${a} drop b/\n-- +goose Down\n{{ end }}")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, "\r\x00") || strings.ToValidUTF8(text, "") != text {
			t.Skip("decoding may change the lines")
		}
		for _, s := range load(t, contents{"mysql/1.sql": text}, "mysql", "").Scripts {
			if added := strings.Count(s.Text, "\n") - strings.Count(text, "\n"); added != 0 && added != 1 {
				t.Errorf("%q becomes %q", text, s.Text)
			}
		}
	})
}
