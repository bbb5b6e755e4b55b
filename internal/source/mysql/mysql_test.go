package mysql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/countersign/countersign/internal/source/mysql"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/testkit/schematest"
)

var replay = schematest.Replay(mysql.New)

func TestCases(t *testing.T) { schematest.Run(t, replay) }

func FuzzRun(f *testing.F) { schematest.Fuzz(f, replay) }

func TestEachStatementIsReportedOnceItHasRun(t *testing.T) {
	db := mysql.New()
	var got []string
	script := "-- first\nCREATE TABLE t (id INT);\nDELIMITER |\n  /*!80000 DROP TABLE t */|"
	db.Run(schema.Script{Path: "a.sql", Text: script}, func(s schema.Statement) {
		got = append(got, fmt.Sprintf("%d:%d %s leaves %d", s.Pos.Line, s.Pos.Column, s.Text, len(db.Tables(nil))))
	})
	want := []string{"2:1 CREATE TABLE t (id INT) leaves 1", "4:12 DROP TABLE t leaves 0"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestInputPastALimitIsAFault(t *testing.T) {
	const n = 200_000
	for name, text := range map[string]string{
		"parentheses": "CREATE VIEW v AS SELECT " + strings.Repeat("(", n) + "1" + strings.Repeat(")", n),
		"signs":       "CREATE VIEW v AS SELECT " + strings.Repeat("NOT ", n/10) + "1",
		"operators":   "CREATE VIEW v AS SELECT " + strings.Repeat("1 + ", n) + "1",
		"subqueries":  "CREATE VIEW v AS SELECT * FROM " + strings.Repeat("((SELECT * FROM ", 40) + "t" + strings.Repeat(") a)", 40),
		"intervals":   "CREATE VIEW v AS SELECT " + strings.Repeat("INTERVAL(", 80) + "1" + strings.Repeat(", 1)", 80),
		"columns":     "CREATE TABLE t (" + strings.Repeat("c INT, ", n/10) + "d INT)",
		"blocks":      "CREATE PROCEDURE p() " + strings.Repeat("BEGIN ", n) + "DROP TABLE v;" + strings.Repeat("END;", n) + "CALL p()",
	} {
		if doubts := replay([]schema.Script{{Text: text}}).Doubts; len(doubts) != 1 || !doubts[0].IsFault {
			t.Errorf("%s: got %d doubts, want one fault", name, len(doubts))
		}
	}
}

func BenchmarkThousandMigrations(b *testing.B) {
	var files []schema.Script
	for i := range 1000 {
		text := `CREATE TABLE t# (id BIGINT PRIMARY KEY, ref VARCHAR(20) NOT NULL UNIQUE, state ENUM('a', 'b'), note TEXT, at DATETIME(3));
			ALTER TABLE t# ADD total DECIMAL(10,2), CHANGE note remark TEXT; UPDATE t# SET total = 0; CREATE INDEX i ON t# (at);`
		files = append(files, schema.Script{Text: strings.ReplaceAll(text, "#", fmt.Sprint(i))})
	}
	for b.Loop() {
		replay(files)
	}
}
