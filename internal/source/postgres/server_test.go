package postgres

// This file applies random histories to a real server and to the reader, and compares their catalogs.

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

var (
	histories = flag.Int("histories", 60, "how many random histories to compare with the server")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first history")
)

const statementsPerHistory = 120

// choices has what each <name> in a template can become. There are few names, so that statements often meet.
var choices = map[string][]string{
	"table":  {"a", "a", "a", "b", "b", "a_x", `"A"`, "app.a", "PUBLIC.B", strings.Repeat("long_é", 10)},
	"name":   {"a", "b", "a_x", `"A"`},
	"view":   {"v", "w"},
	"column": {"x", "x", "y", "y", "z", "x_y", `"X"`, strings.Repeat("wide_", 9)},
	"type": {
		"int", "int", "int", "int8", "text", "text", "varchar(9)", "character varying", "decimal(8)", "numeric(9, 2)", "char", "float(10)",
		"timestamp(3) with time zone", "bool", "int[]", "<enum>", "<enum>", "<enum>[]", "<domain>", "<domain>",
	},
	"enum":   {"mood", "color"},
	"domain": {"code", "label"},
	"value":  {"'p'", "'q'", "'r'", "'s'"},
	"rule":   {"k1", "k2", "a_pkey", "a_x_key", "a_y_key", "a_x_check", "a_x_idx", "b_pkey", "b_x_key", "a_x_y_key"},
	"named":  {"", "", "CONSTRAINT <rule>"},
	"option": {
		"", "", "", "NOT NULL", "NOT NULL", "<named> UNIQUE", "<named> PRIMARY KEY", "UNIQUE PRIMARY KEY", "REFERENCES <table>",
	},
	"definition": {
		"<type> <option>", "<type> <option>", "<type> <option>", "serial <option>", "bigint GENERATED ALWAYS AS IDENTITY",
		"int GENERATED ALWAYS AS (x + 1) STORED",
	},
	"constraint": {
		"PRIMARY KEY (<column>)", "PRIMARY KEY (y, x)", "UNIQUE (<column>)", "UNIQUE (<column>, <column>)", "UNIQUE (x) INCLUDE (y)",
		"CHECK (<column> IS NOT NULL)", "CHECK (x IS NULL OR y IS NULL)", "CHECK (<column>::text IN (<value>, <value>))",
		"FOREIGN KEY (<column>) REFERENCES <table> (<column>)", "EXCLUDE (<column> WITH =)",
	},
	"cascade": {"", "CASCADE"},
	"only":    {"", "", "", "ONLY"},
	"action": {
		"ADD <column> <definition>", "ADD IF NOT EXISTS <column> <type>", "DROP <column> <cascade>", "DROP IF EXISTS <column> <cascade>",
		"ALTER <column> TYPE <type> USING NULL", "ALTER <column> SET NOT NULL", "ALTER <column> DROP NOT NULL",
		"ADD <named> <constraint>", "ADD <named> <constraint>", "DROP CONSTRAINT IF EXISTS <rule> <cascade>",
	},
	"query": {
		"SELECT * FROM <table>", "SELECT x, y AS z FROM <table>", "SELECT t.x, u.y FROM <table> t LEFT JOIN <table> u ON true",
		"SELECT * FROM <view>", "SELECT x::text, count(*) FROM <table> GROUP BY 1", "WITH c AS (SELECT y FROM <table>) SELECT * FROM c",
	},
	"guard": {
		"EXISTS (SELECT FROM information_schema.columns WHERE table_name = 'a' AND column_name = 'x' AND table_schema = 'public')",
		"EXISTS (SELECT FROM information_schema.columns WHERE table_name = 'b' AND data_type = 'integer' AND is_nullable = 'NO')",
		"NOT EXISTS (SELECT 1 FROM pg_constraint WHERE conname = '<rule>')", "to_regclass('<table>') IS NULL",
		"EXISTS (SELECT 1 FROM pg_enum e JOIN pg_type t ON t.oid = e.enumtypid WHERE typname = '<enum>' AND enumlabel = <value>)",
		"(SELECT count(*) FROM pg_indexes WHERE tablename = 'a' AND schemaname = current_schema()) > 1",
	},
	"alter": {"ALTER TABLE <only> <table> <action>"},
	"opening": {
		"CREATE TABLE <table> (x int <option>, y <definition>, z <type>)", "CREATE TABLE <table> (x int, y <definition>, <constraint>)",
		"CREATE TABLE a (x int, y int, <constraint>) PARTITION BY LIST (x)", "CREATE TABLE b PARTITION OF a DEFAULT",
		"CREATE TABLE <table> (<column> int) INHERITS (a)", "CREATE TYPE <enum> AS ENUM ('p', 'q')", "CREATE DOMAIN <domain> AS <type>",
	},
	"statement": {
		"CREATE TABLE <table> (x <definition>, y <definition>, z <type>)",
		"CREATE TABLE <table> (x int, y <definition>, <named> <constraint>)",
		"CREATE TABLE IF NOT EXISTS <table> (x <type> <option>, <column> <definition>, <constraint>, <constraint>)",
		"CREATE TABLE <table> (LIKE <table>)", "CREATE TABLE <table> (LIKE <table> INCLUDING ALL)",
		"CREATE TABLE <table> (<column> <type>) INHERITS (<table>)", "CREATE TABLE <table> (x int, y <definition>) PARTITION BY LIST (x)",
		"CREATE TABLE <table> PARTITION OF <table> DEFAULT", "ALTER TABLE <table> DETACH PARTITION <table>",
		"ALTER TABLE <table> ATTACH PARTITION <table> DEFAULT", "ALTER TABLE <table> NO INHERIT <table>",
		"ALTER TABLE <table> INHERIT <table>",
		"CREATE TABLE <table> AS <query>", "SELECT x, y INTO <table> FROM <table>", "DROP TABLE <table> <cascade>",
		"CREATE OR REPLACE VIEW <view> AS <query>", "CREATE MATERIALIZED VIEW <view> AS <query>", "DROP VIEW <view> <cascade>",
		"<alter>", "<alter>", "<alter>", "<alter>", "<alter>", "<alter>", "<alter>", "<alter>", "<alter>, <action>", "<alter>, <action>",
		"ALTER TABLE <table> RENAME TO <name>", "ALTER TABLE <table> RENAME <column> TO <column>", "ALTER TABLE <table> SET SCHEMA app",
		"ALTER TABLE <table> RENAME CONSTRAINT <rule> TO <rule>", "ALTER INDEX <rule> RENAME TO <rule>", "DROP INDEX <rule> <cascade>",
		"CREATE UNIQUE INDEX ON <table> (<column>)", "CREATE UNIQUE INDEX IF NOT EXISTS <rule> ON <table> (<column>, y)",
		"CREATE UNIQUE INDEX ON <table> (x) WHERE y IS NULL", "CREATE UNIQUE INDEX ON <table> ((x IS NULL), y)",
		"CREATE INDEX ON <table> (x)",
		"ALTER TABLE <table> ADD <named> PRIMARY KEY USING INDEX <rule>", "ALTER TABLE <table> ADD <named> UNIQUE USING INDEX <rule>",
		"CREATE TYPE <enum> AS ENUM ('p', 'q')", "ALTER TYPE <enum> ADD VALUE <value>",
		"ALTER TYPE <enum> ADD VALUE <value> BEFORE <value>",
		"ALTER TYPE <enum> RENAME VALUE <value> TO <value>", "ALTER TYPE <enum> RENAME TO <enum>", "DROP TYPE <enum> <cascade>",
		"CREATE DOMAIN <domain> AS <type>", "CREATE DOMAIN <domain> AS text NOT NULL CHECK (VALUE::text IN ('p', <value>))",
		"ALTER DOMAIN <domain> SET NOT NULL", "ALTER DOMAIN <domain> DROP NOT NULL", "DROP DOMAIN <domain> <cascade>",
		"CREATE SCHEMA app", "CREATE SCHEMA app", "DROP SCHEMA app CASCADE", "SET search_path TO app, public", "RESET search_path",
		"BEGIN; <alter>; ROLLBACK", "BEGIN; <alter>; SAVEPOINT s; DROP TABLE <table> CASCADE; ROLLBACK TO s; COMMIT",
		"CREATE TEMP TABLE a (x int); ALTER TABLE a DROP x; DROP TABLE a",
		"DO $$ BEGIN IF <guard> THEN <alter>; ELSE <alter>; END IF; END $$", "DO $$ BEGIN EXECUTE $q$<alter>$q$; END $$",
		"DO $$ BEGIN <alter>; ALTER TABLE a ADD <column> text; EXCEPTION WHEN duplicate_column THEN NULL; END $$",
		"DO $$ BEGIN CREATE TYPE <enum> AS ENUM ('s'); EXCEPTION WHEN duplicate_object THEN NULL; END $$",
	},
}

var choice = regexp.MustCompile(`<\w+>`)

func expand(template string, random *rand.Rand) string {
	return choice.ReplaceAllStringFunc(template, func(name string) string {
		options := choices[strings.Trim(name, "<>")]
		return expand(options[random.IntN(len(options))], random)
	})
}

func TestRandomHistoriesAgreeWithServer(t *testing.T) {
	url := os.Getenv("COUNTERSIGN_TEST_POSTGRES")
	if url == "" {
		t.Skip("COUNTERSIGN_TEST_POSTGRES names no server")
	}
	server := connectToNewDatabase(t, url)
	statements := 0
	for seed := *firstSeed; seed < *firstSeed+uint64(*histories); seed++ {
		history := applyHistory(t, server, rand.New(rand.NewPCG(seed, 0)))
		statements += len(history)
		script := strings.Join(history, ";\n")
		db := replay(script)
		// A branch that does not run may name a table that no statement makes, which is rightly a doubt.
		doubts := slices.DeleteFunc(db.Doubts(), func(d schema.Doubt) bool {
			return strings.Contains(d.Text, " ELSE ") && strings.HasPrefix(d.Reason, "no earlier statement makes")
		})
		if got, want := readerCatalog(db), serverCatalog(t, server); !slices.Equal(got, want) || len(doubts) > 0 {
			t.Errorf("seed %d:\n%s\nserver (-) and reader (+):\n%s\ndoubts: %v", seed, script, gocmp.Diff(want, got), doubts)
		}
	}
	t.Logf("%d histories with %d statements that the server accepted", *histories, statements)
}

func connectToNewDatabase(t *testing.T, url string) *pgx.Conn {
	connect := func(config *pgx.ConnConfig) *pgx.Conn {
		conn, err := pgx.ConnectConfig(t.Context(), config)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close(context.WithoutCancel(t.Context())) })
		return conn
	}
	config, err := pgx.ParseConfig(url)
	if err != nil {
		t.Fatal(err)
	}
	admin := connect(config.Copy())
	config.Database = fmt.Sprint("histories_", rand.Uint64())
	mustRun(t, admin, "CREATE DATABASE "+config.Database)
	t.Cleanup(func() { mustRun(t, admin, "DROP DATABASE "+config.Database+" WITH (FORCE)") })
	return connect(config)
}

func mustRun(t *testing.T, server *pgx.Conn, statement string) {
	if _, err := server.Exec(context.WithoutCancel(t.Context()), statement); err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
}

// applyHistory starts from empty schemas, and returns the statements that the server has accepted.
func applyHistory(t *testing.T, server *pgx.Conn, random *rand.Rand) (history []string) {
	mustRun(t, server, "RESET search_path; DROP SCHEMA IF EXISTS public, app CASCADE; CREATE SCHEMA public")
	for i := range statementsPerHistory {
		statement := expand("<statement>", random)
		if i < statementsPerHistory/10 {
			statement = expand("<opening>", random)
		} else if random.IntN(12) == 0 {
			// Whatever name the server has generated, the reader must know it.
			drops := queryTexts(t, server, `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I CASCADE', conrelid::regclass, conname)
				FROM pg_constraint WHERE conrelid >= 16384 AND contype <> 'n'
				UNION SELECT format('DROP INDEX %s', indexrelid::regclass) FROM pg_index JOIN pg_class c ON c.oid = indrelid
				WHERE indrelid >= 16384 AND relkind <> 't' ORDER BY 1`)
			if len(drops) > 0 {
				statement = drops[random.IntN(len(drops))]
			}
		}
		if _, err := server.Exec(t.Context(), statement); err == nil {
			history = append(history, statement)
		} else if server.PgConn().TxStatus() != 'I' {
			mustRun(t, server, "ROLLBACK")
		}
	}
	return history
}

func queryTexts(t *testing.T, server *pgx.Conn, query string) []string {
	rows, _ := server.Query(t.Context(), query)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// serverCatalog returns a line for each column and each key. The server knows no nulls, values or keys of a view.
func serverCatalog(t *testing.T, server *pgx.Conn) []string {
	lines := queryTexts(t, server, `
WITH RECURSIVE relations AS (
  SELECT oid, relnamespace::regnamespace || '.' || relname AS name, relkind IN ('r', 'p') AS is_table FROM pg_class
  WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm') AND NOT relispartition
), columns AS (
  SELECT r.*, attnum, attname, atttypid AS type, atttypmod AS modifier, attnotnull AS not_null, false AS is_array, '{}'::oid[] AS domains,
    rank() OVER (PARTITION BY r.oid ORDER BY attnum) AS position
  FROM relations r JOIN pg_attribute ON attrelid = r.oid AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT c.oid, name, is_table, attnum, attname, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
    CASE typtype WHEN 'd' THEN typtypmod ELSE modifier END, not_null OR typnotnull AND NOT is_array, is_array OR typtype <> 'd',
    domains || t.oid, position
  FROM columns c JOIN pg_type t ON t.oid = type AND (typtype = 'd' OR typcategory = 'A')
)
SELECT format('%s %s %s %s', name, position, attname, CASE typtype WHEN 'e' THEN typname ELSE format_type(type, modifier) END)
  || CASE WHEN is_array THEN '[]' ELSE '' END || CASE WHEN is_table AND not_null THEN ' not null' ELSE '' END
  || CASE WHEN is_table THEN coalesce((
    SELECT ' ' || string_agg(label, '' ORDER BY (SELECT enumsortorder FROM pg_enum WHERE enumtypid = type AND enumlabel = label), label)
    FROM unnest('{p,q,r,s}'::text[]) label, LATERAL (
      SELECT bool_and(strpos(list, quote_literal(label)) > 0) AS is_allowed FROM (
        SELECT string_agg(quote_literal(enumlabel), '') FROM pg_enum WHERE enumtypid = type GROUP BY enumtypid
        UNION ALL SELECT pg_get_constraintdef(k.oid) FROM pg_constraint k
        WHERE (conrelid = c.oid AND conkey = ARRAY[attnum] OR contypid = ANY (domains)) AND pg_get_constraintdef(k.oid) ~ 'ANY'
      ) lists (list)
    ) verdict WHERE is_allowed), '') ELSE '' END
FROM columns c JOIN pg_type t ON t.oid = type AND typtype <> 'd' AND typcategory <> 'A'
UNION
SELECT format('%s %s %s', name, CASE WHEN bool_or(indisprimary) THEN 'key' ELSE 'unique' END, names) FROM (
  SELECT name, indisprimary, (SELECT string_agg(attname, ' ' ORDER BY n) FROM unnest(indkey) WITH ORDINALITY k (number, n)
    JOIN pg_attribute ON attrelid = indrelid AND attnum = number WHERE n <= indnkeyatts) AS names
  FROM relations r JOIN pg_index ON indrelid = r.oid AND is_table AND indisunique AND indpred IS NULL AND indexprs IS NULL
) keys GROUP BY name, names`)
	shorter := strings.NewReplacer("character varying", "varchar", "character", "char", "timestamp(3) with time zone", "timestamptz(3)")
	for i, line := range lines {
		lines[i] = shorter.Replace(line)
	}
	slices.Sort(lines)
	return lines
}

func readerCatalog(db schema.Database) (lines []string) {
	for _, table := range db.Tables(nil) {
		name := cmp.Or(table.Namespace, "public") + "." + table.Name
		for i, c := range table.Columns {
			lines = append(lines, fmt.Sprintf("%s %d %s %s", name, i+1, c.Name, c.Type)+limitsOf(c, table))
		}
		if table.IsView {
			continue
		}
		if table.PrimaryKey != nil {
			lines = append(lines, name+" key "+strings.Join(table.PrimaryKey, " "))
		}
		for _, key := range table.UniqueKeys {
			lines = append(lines, name+" unique "+strings.Join(key, " "))
		}
	}
	slices.Sort(lines)
	return lines
}

func limitsOf(c *schema.Column, table *schema.Table) (text string) {
	if table.IsView {
		return ""
	}
	if c.Nulls == contract.Forbidden {
		text = " not null"
	}
	if !slices.Contains(choices["enum"], strings.TrimSuffix(c.Type, "[]")) {
		c.Values = slices.Compact(slices.Sorted(slices.Values(c.Values)))
	}
	return strings.TrimRight(text+" "+strings.Join(c.Values, ""), " ")
}
