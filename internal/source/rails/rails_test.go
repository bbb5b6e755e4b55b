package rails_test

import (
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/source/rails"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/testkit/schematest"
)

func read(files []schema.Script) *schema.Schema {
	return rails.Read(files[0].Path, files[0].Text, schema.Portable)
}

func TestCases(t *testing.T) { schematest.Run(t, read) }

func FuzzRead(f *testing.F) { schematest.Fuzz(f, read) }

func TestTheFileTellsItsDialectBeforeTheCaller(t *testing.T) {
	for text, want := range map[string]string{
		`create_table "t"`:                           "sqlite\n1: t\n  1: id integer not null\n  primary key (id)\n",
		`create_table "t", options: "ENGINE=InnoDB"`: "mysql\n1: t\n  1: id bigint not null\n  primary key (id)\n",
		`enable_extension "plpgsql"`:                 "postgres\n",
	} {
		schematest.Check(t, rails.Read("schema.rb", text, schema.SQLite), want)
	}
}

func TestDeepNestingIsAFault(t *testing.T) {
	text := `create_enum "e", ` + strings.Repeat("[", 200_000) + strings.Repeat("]", 200_000)
	schematest.Check(t, read([]schema.Script{{Text: text}}), "postgres\n1: fault on (create_enum, e): the statement is nested too deep\n")
}
