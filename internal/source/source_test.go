package source_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
)

func treeOf(names string) tree.Tree {
	files := tree.Tree{}
	for name := range strings.FieldsSeq(names) {
		files[name] = tree.Holding(nil)
	}
	return files
}

func TestFind(t *testing.T) {
	for names, want := range map[string]string{
		"db/migrations/1_a.up.sql db/migrations/1_a.down.sql db/schema.sql":           "db/migrations db/schema.sql",
		"db/migration/2025/V1__a.sql db/migration/2026/V2__b.sql":                     "db/migration",
		"db/migration/shop/V1__a.sql db/migration/mail/V1__b.sql":                     "db/migration/mail db/migration/shop",
		"migration/common/V1__a.sql migration/mysql/V2__b.sql migration/h2/V2__b.sql": "migration/mysql",
		"sql/2025/V1__a.sql sql/2026/V2__b.sql":                                       "sql",
		"migrations/v1/1_a.sql migrations/v2/1_b.sql":                                 "migrations",
		"migrations/mysql/1_a/up.sql migrations/sqlite/1_a/up.sql":                    "migrations/mysql migrations/sqlite",
		"clickhouse/migrations/1_a.up.sql db/sql-server/V1__a.sql oracle/schema.sql":  "",
		"prisma/schema.prisma prisma/migrations/1_a/migration.sql":                    "prisma/migrations prisma/schema.prisma",
		"prisma/schema.prisma prisma/models/order.prisma prisma/user.prisma":          "prisma",
		"prisma/schema.PRISMA":                                                         "prisma/schema.PRISMA",
		"prisma/schema/order.prisma prisma/schema/user.prisma":                         "prisma/schema",
		"prisma/schema.prisma prisma/schema.mysql.prisma":                              "prisma/schema.mysql.prisma prisma/schema.prisma",
		"drizzle/0000_a.sql drizzle/meta/_journal.json":                                "drizzle",
		"db/changelog/master.xml db/changelog/1/changelog.xml db/changelog/schema.sql": "db/changelog/master.xml",
		"db/changelog.sql changelog.json":                                              "db/changelog.sql",
		"db/schema.rb db/queue_schema.rb lib/schema.rb app/graphql/shop_schema.rb":     "db/queue_schema.rb db/schema.rb",
		"store/sqlite/LATEST.sql docker/init.sql":                                      "store/sqlite/LATEST.sql",
		"db/init.sql db/create_tables.sql db/report.sql":                               "db/create_tables.sql db/init.sql",
		"shop/models.py shop/views.py":                                                 "shop/models.py",
		"sql/001_init.sql sql/002_more.sql reports/1_revenue.sql sql/drop_schema.sql":  "sql",
		"sql/1_revenue.sql db/queries/schema.sql db/seeds/1_init.sql":                  "",
		"dbt_project.yml models/migrations/1_a.sql macros/generate_schema.sql":         "",
		"src/test/db/V1__a.sql examples/db/schema.rb node_modules/a/schema.prisma":     "",
		"src/main/resources/com/example/migration/V1__a.sql":                           "src/main/resources/com/example/migration",
	} {
		files := treeOf(names)
		var got []string
		for _, found := range source.Find(files) {
			got = append(got, found.Path)
			if named, _ := source.At(files, found.Path); named != found {
				t.Errorf("%v is found, but at its path is %v", found, named)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s has %q, want %q", names, got, want)
		}
	}
}

func TestAtTakesAnyName(t *testing.T) {
	files := treeOf("tests/ddl/orders.sql app/dto/order.py db/master.yaml README.md")
	for name, want := range map[string]source.Source{
		"tests/ddl/":           {"tests/ddl", source.Migrations},
		"tests/ddl/orders.sql": {"tests/ddl/orders.sql", source.Dump},
		"app/dto":              {"app/dto", source.Python},
		"db":                   {"db/master.yaml", source.Migrations},
		"README.md":            {},
		"absent":               {},
	} {
		if got, exists := source.At(files, name); exists != (want.Path != "") || exists && got != want {
			t.Errorf("at %s is %v (%t), want %v", name, got, exists, want)
		}
	}
}

func TestOrdinaryCodeIsNotListed(t *testing.T) {
	for _, name := range strings.Fields("main.go user.rb Order.java pom.xml index.ts Cargo.toml 1_a_test.go") {
		if source.MayNeed(name) || source.IsMigrationInCode("migrations/"+name) {
			t.Errorf("%s is listed", name)
		}
	}
	for _, name := range strings.Fields("migrations/1_a.go db/migrate/1_a.rb db/migration/V1__A.java db/changelog/add-orders.xml") {
		if !source.MayNeed(path.Base(name)) || !source.IsMigrationInCode(name) || source.IsMigrationInCode("tests/"+name) {
			t.Errorf("%s is not told as a migration in code", name)
		}
	}
}

func TestMayDependOn(t *testing.T) {
	s := source.Source{Path: "db/migrations", Kind: source.Migrations}
	for name, want := range map[string]bool{
		"2_b.up.sql": true, "2_b/up.sql": true, "2026/V2__b.sql": true, "meta/_journal.json": true, "migration_lock.toml": true,
		"2_b.go":       true,
		"2_b.down.sql": false, "README.md": false, "mysql/V2__b.sql": false, "../other/2_b.up.sql": false, "meta/1_snapshot.json": false,
	} {
		if got := s.MayDependOn(path.Join(s.Path, name)); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestEachKindIsReadInItsDialect(t *testing.T) {
	files := tree.Of(map[string]string{
		"migrations/1_a.sql":   "-- +goose Up\ncreate table a (id bigserial);\n-- +goose Down\ndrop table a;",
		"mysql/schema.sql":     "create table b (id int);",
		"sqlite/schema.sql":    "create table c (id int);",
		"db/schema.rb":         "ActiveRecord::Schema[7.1].define do\n  create_table \"d\" do |t|\n  end\nend\n",
		"prisma/schema.prisma": "datasource db {\n  provider = \"mysql\"\n}\n",
		"prisma/e.prisma":      "model e {\n  id Int @id\n}\n",
		"shop/models.py":       "from django.db import models\nclass F(models.Model):\n    pass\n",
	})
	var got []string
	for _, s := range source.Find(files) {
		made, err := s.Read(t.Context(), files, schema.PostgreSQL)
		if err != nil {
			t.Fatal(err)
		}
		for _, table := range made.Tables {
			got = append(got, table.Name+" "+string(made.Dialect))
		}
	}
	if want := []string{"d postgres", "a postgres", "b mysql", "e mysql", "shop_f postgres", "c sqlite"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTraceShowsTheDatabaseAfterEachStatement(t *testing.T) {
	files := tree.Of(map[string]string{"m/1.sql": "create table a (id int);", "m/2.sql": "--note\n\ndrop table a;"})
	var got []string
	err := source.Source{Path: "m", Kind: source.Migrations}.Trace(t.Context(), files, "", func(s schema.Statement, db schema.Database) {
		got = append(got, fmt.Sprint(s.Pos.Path, ":", s.Pos.Line, " ", len(db.Tables(nil))))
	})
	if want := []string{"m/1.sql:1 1", "m/2.sql:3 0"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func BenchmarkRead1000Migrations(b *testing.B) {
	const tables = 200
	files := tree.Tree{}
	for i := range 1000 {
		text := fmt.Sprintf("ALTER TABLE t%d ADD COLUMN c%d text, ALTER note SET NOT NULL;\nCREATE INDEX ON t%[1]d (c%[2]d);", i%tables, i)
		if i < tables {
			text = fmt.Sprintf("CREATE TABLE t%d (id bigint PRIMARY KEY, ref varchar(20) UNIQUE, total numeric(10,2), note text);", i)
		}
		files[fmt.Sprintf("migrations/%d_change.sql", i)] = tree.Holding([]byte("-- +goose Up\n" + text + "\n-- +goose Down\nSELECT 1;\n"))
	}
	for b.Loop() {
		made, err := source.Find(files)[0].Read(b.Context(), files, schema.Portable)
		if err != nil || len(made.Tables) != tables || len(made.Doubts) > 0 {
			b.Fatalf("got %+v, %v", made, err)
		}
	}
}

func BenchmarkFindAmong100000Files(b *testing.B) {
	files := tree.Tree{}
	for i := range 100_000 / 5 {
		for _, name := range []string{"app/views%d.py", "config/%d.yaml", "web/data%d.json", "reports/q%d.sql", "migrations/%d_a.up.sql"} {
			files[fmt.Sprintf("services/s%d/"+name, i%100, i)] = tree.File{}
		}
	}
	for b.Loop() {
		if found := source.Find(files); len(found) != 100 {
			b.Fatalf("found %d sources", len(found))
		}
	}
}
