package sqlite_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	_ "modernc.org/sqlite"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/source/sqlite"
)

// grammar has the ways to fill in each <name> of a random statement.
var grammar = map[string][]string{
	"statement": {
		"CREATE TABLE <ifnot> <table> (a <definition>, b <definition>, c <definition> <key>) <option>",
		"CREATE TABLE <table> (a <definition>, d <definition> <key>) <option>",
		"CREATE TABLE <table> AS SELECT * FROM <table>",
		"DROP TABLE <if> <table>",
		"ALTER TABLE <table> RENAME TO <table>",
		"ALTER TABLE <table> ADD <column> <definition>",
		"ALTER TABLE <table> DROP COLUMN <column>",
		"ALTER TABLE <table> RENAME <column> TO <column>",
		"CREATE UNIQUE INDEX <ifnot> <index> ON <table> (<columns>)",
		"CREATE UNIQUE INDEX <index> ON <table> (<term>) <where>",
		"CREATE INDEX <index> ON <table> (<columns>)",
		"DROP INDEX <if> <index>",
	},
	"table":      {"t", "T", `"u"`, "[v]", "`w`"},
	"column":     {"a", "B", `"c"`, "d", "[e]"},
	"columns":    {"<column>", "a, <column>"},
	"term":       {"<column> COLLATE NOCASE", "<column> DESC", "abs(<column>)"},
	"where":      {"", "WHERE a > 0"},
	"index":      {"i", "J", "k"},
	"definition": {"<type>", "<type>", "<type> NOT NULL DEFAULT 0", "<type> <attribute>"},
	"type":       {"INTEGER", "integer", "INT", "TEXT", "VARCHAR(20)", "DECIMAL(10,2)", "BLOB", "DOUBLE PRECISION", ""},
	"attribute":  {"PRIMARY KEY", "PRIMARY KEY DESC", "UNIQUE", "NULL", "CONSTRAINT i UNIQUE"},
	"key":        {"", ", PRIMARY KEY (<columns>)", ", UNIQUE (<columns>)"},
	"option":     {"", "", "", "WITHOUT ROWID", "STRICT"},
	"if":         {"", "IF EXISTS"},
	"ifnot":      {"", "IF NOT EXISTS"},
}

var gap = regexp.MustCompile(`<\w+>`)

func fill(random *rand.Rand, text string) string {
	return gap.ReplaceAllStringFunc(text, func(name string) string {
		ways := grammar[strings.Trim(name, "<>")]
		return fill(random, ways[random.IntN(len(ways))])
	})
}

func TestRandomHistoriesAgreeWithSQLite(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { checkHistory(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func checkHistory(t *testing.T, random *rand.Rand) {
	engine, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	engine.SetMaxOpenConns(1)
	reader := sqlite.New()
	var history []string
	for range 150 {
		statement := fill(random, "<statement>")
		if _, err := engine.ExecContext(t.Context(), statement); err != nil {
			continue
		}
		history = append(history, statement)
		reader.Run(schema.Script{Text: statement}, nil)
		if diff := cmp.Diff(factsOfEngine(t, engine), factsOfReader(reader)); diff != "" || len(reader.Doubts()) > 0 {
			t.Fatalf("after\n%s\n%s%v", strings.Join(history, ";\n"), diff, reader.Doubts())
		}
	}
	if len(history) < 10 {
		t.Errorf("only %d statements have run", len(history))
	}
}

// factsQuery gives a line for each column and key. A primary key without an index is the row's id, which is never null.
const factsQuery = `
	WITH t AS (SELECT name FROM sqlite_schema WHERE type = 'table')
	SELECT format('%s %d %s %s %s', t.name, c.cid, c.name, lower(c.type),
		iif(c."notnull" OR c.pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk'), 'true', 'false'))
	FROM t, pragma_table_info(t.name) c
	UNION SELECT format('%s key %s', t.name, group_concat(c.name, ',' ORDER BY c.name)) FROM t, pragma_table_info(t.name) c
	WHERE c.pk GROUP BY t.name
	UNION SELECT format('%s key %s', t.name, (SELECT group_concat(DISTINCT name ORDER BY name) FROM pragma_index_info(i.name)))
	FROM t, pragma_index_list(t.name) i
	WHERE i."unique" AND NOT i.partial AND NOT EXISTS (SELECT 1 FROM pragma_index_info(i.name) WHERE name IS NULL)
	ORDER BY 1`

func factsOfEngine(t *testing.T, engine *sql.DB) []string {
	rows, err := engine.QueryContext(t.Context(), factsQuery)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	var facts []string
	for rows.Next() {
		var fact string
		if err := rows.Scan(&fact); err != nil {
			t.Fatal(err)
		}
		facts = append(facts, fact)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return facts
}

func factsOfReader(reader schema.Database) []string {
	var facts []string
	for _, t := range reader.Tables(nil) {
		for i, c := range t.Columns {
			facts = append(facts, fmt.Sprintf("%s %d %s %s %t", t.Name, i, c.Name, c.Type, c.Nulls == contract.Forbidden))
		}
		for _, key := range append(t.UniqueKeys, t.PrimaryKey) {
			if slices.Sort(key); key != nil {
				facts = append(facts, t.Name+" key "+strings.Join(slices.Compact(key), ","))
			}
		}
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}
