package sqlite_test

import (
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/source/sqlite"
	"github.com/countersign/countersign/internal/testkit/schematest"
)

var replay = schematest.Replay(sqlite.New)

func TestCases(t *testing.T) { schematest.Run(t, replay) }

func FuzzRun(f *testing.F) { schematest.Fuzz(f, replay) }

func TestDeepNestingIsAFault(t *testing.T) {
	text := "CREATE VIEW v AS SELECT " + strings.Repeat("(", 200_000) + "1" + strings.Repeat(")", 200_000)
	schematest.Check(t, replay([]schema.Script{{Text: text}}), "1: v open\n1: fault on (v): the statement is nested more than 100 deep\n")
}
