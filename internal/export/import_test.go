package export_test

import (
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/countersign/countersign/internal/export"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/review/drift"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/tree"
)

var sourcesToImport = tree.Of(map[string]string{
	"postgres/schema.sql": `create type mood as enum ('a', 'null', '1.0'); create schema audit;
		create table audit.t (a int, b uuid, c mood, d mood[], e jsonb, f timestamp(3), g timestamptz, h bytea, i inet, j numeric,
			k char(2), l interval, m real, n money, o text[], p bit(3), q timetz, r bool check (r in (true)),
			s int check (s in (1, 2)), primary key (b, a), unique (c, e));
		create view v as select a, a + 1 as next from audit.t;`,
	"mysql/schema.sql": `create table t (a int unsigned primary key, b tinyint(1), c enum('A', 'b'), d set('x', 'y'), e json, f datetime(6),
		g year, h mediumtext, i varbinary(4), j decimal(5,2), k bit(1), l timestamp, m double, unique key (c, g));
		create table other.t (a int);`,
	"sqlite/schema.sql": `create table t (a text primary key, b, c blob, d datetime, e boolean, f real check (f in (1.5, 2)));`,
})

func TestImportsAreValidAndKeptByTheirTables(t *testing.T) {
	t.Run("own", func(t *testing.T) { checkImports(t, "testdata/odcs-excerpt.schema.json") })
	t.Run("corpus", func(t *testing.T) { checkImports(t, fromCorpus(t, "spec/odcs-json-schema-v3.1.0.json")[0]) })
}

func checkImports(t *testing.T, schemaFile string) {
	standard := must(jsonschema.NewCompiler().Compile(schemaFile))(t)
	tables := 0
	for _, src := range source.Find(sourcesToImport) {
		made := must(src.Read(t.Context(), sourcesToImport, ""))(t)
		for _, table := range made.Tables {
			tables++
			one := export.Import{Table: table, Warehouse: string(made.Dialect)}
			text := must(export.ImportsAsYAML(one))(t)
			if err := standard.Validate(must(document.Parse("new.yaml", text))(t).Documents[0].Value()); err != nil {
				t.Errorf("%s: %.900v", src.Path, err)
			}
			file := read(t, "new.odcs.yaml", string(text))
			if len(file.Problems) > 0 {
				t.Errorf("%s: %v", src.Path, file.Problems)
			}
			for _, b := range drift.Check(file.Contracts[0].Models[0], table, made.Dialect) {
				t.Errorf("%s does not keep the %s of %+v in\n%s", src.Path, b.Facet, b.Column, text)
			}
		}
	}
	if tables != 5 {
		t.Errorf("%d tables are imported", tables)
	}
}
