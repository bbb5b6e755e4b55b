package cli

// This file finds the tables at the path that import is given.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/data/input"
	"github.com/countersign/countersign/internal/data/records"
	"github.com/countersign/countersign/internal/export"
	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/review/drift"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
)

// An importedTable is a table with the source that makes it. That of a dbt model or a data file has none.
type importedTable struct {
	export.Import
	source source.Source
	doubts []schema.Doubt
}

// foundImports are the tables at one path, and the workspace around it.
type foundImports struct {
	*workspace
	policy *policy.Policy
	survey *drift.Survey
	tables []importedTable
}

func findImports(ctx context.Context, name string) (*foundImports, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, cannotOpen(name, err)
	}
	f := &foundImports{workspace: &workspace{}}
	if format := input.FormatOf(name); !info.IsDir() && (format == input.CSV || format == input.Parquet) {
		return f, f.addDataFile(name)
	}
	within, err := f.open(ctx, name, info.IsDir())
	if err == nil {
		err = f.addTablesAt(ctx, within, name)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *foundImports) addDataFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return cannotOpen(name, err)
	}
	defer file.Close()
	columns, err := records.Describe(name, file)
	if err != nil {
		return err
	}
	if len(columns) == 0 {
		return fmt.Errorf("%s has no columns", name)
	}
	stem, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(name), "."), ".")
	table := &schema.Table{Name: stem}
	for _, c := range columns {
		column := &schema.Column{Name: c.Name, Type: c.Type, Nulls: contract.Allowed}
		if c.IsRequired {
			column.Nulls = contract.Forbidden
		}
		table.Columns = append(table.Columns, column)
	}
	f.tables = []importedTable{{Import: export.Import{Table: table}}}
	return nil
}

// open lists the files around a path, since a source may need what lies above it, and returns the path among them. They are those of
// its repository, or else of the current folder, or else of its own folder: the first of these that has it.
func (f *foundImports) open(ctx context.Context, name string, isDir bool) (within string, err error) {
	target, err := realPath(name)
	if err != nil {
		return "", cannotOpen(name, err)
	}
	own := target
	if !isDir {
		own = filepath.Dir(target)
	}
	outer, isInRepository := repositoryOf(own)
	if !isInRepository {
		outer, _ = realPath(".")
	}
	if relative, err := filepath.Rel(outer, target); err == nil && filepath.IsLocal(relative) {
		w, err := openWorkspaceAt(ctx, outer)
		if err != nil {
			return "", err
		}
		f.workspace, within = w, filepath.ToSlash(relative)
		if len(f.files.Where(func(other string) bool { return isAtOrBelow(other, within) })) > 0 {
			return within, nil
		}
	}
	f.root = own
	f.files, err = tree.Dir(own)
	return path.Join(".", filepath.ToSlash(strings.TrimPrefix(target, own))), err
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func isAtOrBelow(name, place string) bool { return name == place || tree.IsBelow(name, place) }

// addTablesAt fails if there are none. The user has typed the place as name.
func (f *foundImports) addTablesAt(ctx context.Context, place, name string) (err error) {
	if f.policy, err = f.soundPolicy(&options{}); err != nil {
		return err
	}
	f.survey = drift.NewSurvey(f.files, f.policy, nil)
	sources := slices.DeleteFunc(f.survey.Sources(), func(s source.Source) bool { return !isAtOrBelow(s.Path, place) })
	if len(sources) == 0 {
		if err := f.addDbtModels(ctx, place); err != nil || len(f.tables) > 0 {
			return err
		}
	}
	named, isSource := source.At(f.files, place)
	if isSource && (len(sources) == 0 || slices.Contains(sources, named) && place != ".") {
		sources = []source.Source{named}
	}
	if len(sources) == 0 {
		return fmt.Errorf("%s holds no migrations, SQL schema, schema.rb, Prisma schema, Python models or dbt model, "+
			"and is no CSV or Parquet file", name)
	}
	doubts, err := f.addSources(ctx, sources)
	switch {
	case err != nil || len(f.tables) > 0:
		return err
	case len(doubts) > 0:
		d := doubts[max(0, slices.IndexFunc(doubts, func(d schema.Doubt) bool { return d.IsFault }))]
		return fmt.Errorf("found no table in %s; at %s:%d, %s", name, contract.Printable(d.Pos.Path), d.Pos.Line, d.Reason)
	}
	return fmt.Errorf("found no table in %s; of SQL, that for PostgreSQL, MySQL and SQLite is read", name)
}

// Where several sources make a table of one name, the first kind and dialect in these orders is taken.
var (
	preferredKinds    = []source.Kind{source.Migrations, source.Dump, source.Rails, source.Prisma, source.Python}
	preferredDialects = []schema.Dialect{schema.PostgreSQL, schema.MySQL, schema.SQLite, schema.Portable}
)

// addSources adds the tables of some sources, and returns all their doubts.
func (f *foundImports) addSources(ctx context.Context, sources []source.Source) (doubts []schema.Doubt, _ error) {
	var all []importedTable
	for _, src := range sources {
		made, err := f.survey.Read(ctx, src)
		if err != nil {
			return nil, err
		}
		doubts = append(doubts, made.Doubts...)
		for _, t := range made.Tables {
			one := importedTable{Import: export.Import{Table: t, Warehouse: string(made.Dialect)}, source: src, doubts: made.Doubts}
			if made.Dialect == schema.PostgreSQL {
				one.DefaultSchema = "public"
			}
			all = append(all, one)
		}
	}
	slices.SortStableFunc(all, func(a, b importedTable) int {
		return cmp.Or(slices.Index(preferredKinds, a.source.Kind)-slices.Index(preferredKinds, b.source.Kind),
			slices.Index(preferredDialects, schema.Dialect(a.Warehouse))-slices.Index(preferredDialects, schema.Dialect(b.Warehouse)))
	})
	// A class that names no table must not take the id of one.
	isClass := func(t importedTable) bool { return t.Table.Name == "" }
	classes := slices.DeleteFunc(slices.Clone(all), func(t importedTable) bool { return !isClass(t) })
	isTaken := map[string]bool{}
	for _, t := range append(slices.DeleteFunc(all, isClass), classes...) {
		if len(t.Table.Columns) > 0 && !isTaken[t.ID()] {
			isTaken[t.ID()], f.tables = true, append(f.tables, t)
		}
	}
	return doubts, nil
}

// addDbtModels adds the models at a place, with the columns that their SQL gives and what their YAML says of those.
func (f *foundImports) addDbtModels(ctx context.Context, place string) error {
	names := slices.DeleteFunc(append(slices.Sorted(f.files.Below(place)), place), func(name string) bool {
		_, isFile := f.files[name]
		return !isFile || !strings.HasSuffix(name, ".sql") && !strings.HasSuffix(name, ".py") || dbt.RootOf(f.files, name) == ""
	})
	if len(names) == 0 {
		return nil
	}
	inventory, err := review.TakeInventory(ctx, f.files, f.repo == nil, f.policy)
	if err != nil {
		return err
	}
	described := map[string]*contract.Contract{}
	for _, c := range inventory.Files.Contracts() {
		described[c.Code] = c
	}
	reader := lineage.NewReader(f.files, lineage.Options{})
	for _, name := range names {
		q, err := reader.Query(ctx, name)
		if err != nil {
			return err
		}
		if q == nil || q.Model == "" {
			continue
		}
		if one := importOfModel(q, described[name]); len(one.Table.Columns) > 0 {
			f.tables = append(f.tables, importedTable{Import: one})
		} else if name == place {
			return fmt.Errorf("the SQL of %s does not tell its columns; list them in the model's YAML", contract.Printable(name))
		}
	}
	return nil
}

// importOfModel takes the columns from the YAML, which may be nil, only where the SQL does not tell them.
func importOfModel(q *lineage.Query, described *contract.Contract) export.Import {
	var columns []string
	for _, c := range q.Outputs {
		columns = append(columns, cmp.Or(c.Spelling, c.Name))
	}
	if described == nil || len(described.Models) == 0 {
		return export.Import{Table: export.TableOf(q.Model, columns, nil)}
	}
	m := described.Models[0]
	if columns == nil {
		columns = m.Record().Names()
	}
	place, _ := described.PlaceOf(m)
	return export.Import{Table: export.TableOf(cmp.Or(place.Table, q.Model), columns, m), Warehouse: described.Warehouse}
}
