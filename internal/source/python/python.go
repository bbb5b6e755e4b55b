// Package python reads the tables of Django and SQLAlchemy models, and the classes of Pydantic and pandera, without running any code.
//
// Package syntax parses a file. A small evaluator then works out what names and expressions stand for, lazily, so that it follows only
// the imports on which a table depends. Each framework's files turn the classes and calls that it finds into tables.
package python

import (
	"cmp"
	"context"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
)

// The bounds of one reading. Its steps grow with the text that it has read, so that the cost is linear.
const (
	maxDepth     = 200
	maxAncestors = 500
	firstSteps   = 2_000_000
	stepsPerByte = 4
	// scanStep is how many items of a list are searched for the cost of one step.
	scanStep = 16
)

// A reader reads one source.
type reader struct {
	ctx context.Context
	layout
	source string
	// dialect is that in which types are spelled. It is never Portable.
	dialect  schema.Dialect
	modules  map[string]*scope
	outlines map[*module]*scope
	django   djangoState
	alchemy  alchemyState
	doubts   []schema.Doubt
	// columnIndexes has, for each table, the place of each column by its name.
	columnIndexes map[*schema.Table]map[string]int
	// steps are those that are left.
	steps, depth int
	isExhausted  bool
	// err is the first fetch that failed.
	err error
}

// Read returns the tables that a file or a package declares. Without a dialect it takes that of Django's settings or of SQLAlchemy's
// types, or else PostgreSQL. A fault in a file is a doubt, so an error is a failed fetch or the end of the context.
func Read(ctx context.Context, files tree.Tree, path string, dialect schema.Dialect) (*schema.Schema, error) {
	r := &reader{
		ctx: ctx, layout: layoutOf(files), source: path, dialect: cmp.Or(dialect, schema.PostgreSQL), steps: firstSteps,
		modules: map[string]*scope{}, outlines: map[*module]*scope{}, columnIndexes: map[*schema.Table]map[string]int{},
	}
	tables := r.tables()
	if dialect == schema.Portable {
		if told := cmp.Or(r.djangoDialect(), r.alchemyDialect(), r.dialect); told != r.dialect {
			r.dialect = told
			tables = r.tables()
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	if r.isExhausted {
		r.doubts = append(r.doubts, schema.Doubt{
			Pos: contract.Start(path), Reason: "the models take too many steps to work out", IsFault: true, Text: path, MayChangeAny: true,
		})
	}
	made := &schema.Schema{Dialect: r.dialect, Tables: tables, Doubts: r.doubts}
	if !r.django.hasModels && len(r.alchemy.tables) == 0 {
		made.Dialect = schema.Portable
	}
	return made, nil
}

// filesOf returns, sorted, the files of a module or a package.
func (r *reader) filesOf(source string) []string {
	if r.has(source) {
		return []string{source}
	}
	return slices.DeleteFunc(slices.Sorted(r.files.Below(source)), func(name string) bool { return !isPartOf(source, name) })
}

func (r *reader) tables() (all []*schema.Table) {
	r.django, r.alchemy = newDjangoState(), newAlchemyState()
	for _, name := range r.filesOf(r.source) {
		for _, at := range r.definitions(r.load(name)) {
			all = append(all, r.tablesAt(at)...)
		}
	}
	isListed := map[*class]bool{}
	for _, name := range r.filesOf(r.source) {
		all = append(all, r.exportedTables(r.load(name), isListed)...)
	}
	r.finishAlchemyTables()
	// What a library declares stands where the repository uses it.
	for _, t := range all {
		for _, column := range t.Columns {
			if column.Pos.Path == "" {
				column.Pos = t.Pos
			}
			if column.ValuesPos.Path == "" {
				column.ValuesPos = contract.Position{}
			}
			if column.Type == "" {
				column.Declaration = r.declarationAt(column.Pos)
			}
		}
	}
	return all
}

// definitions returns the statements of a module that may declare a table or alter one.
func (r *reader) definitions(s *scope) (all []place) {
	if !r.spend(len(s.body)) {
		return nil
	}
	for i, statement := range s.body {
		isCall := statement.Value != nil && statement.Value.Kind == syntax.Call
		last, _ := s.lastBinding(statement.Name, len(s.body))
		if statement.Kind == syntax.Class && last == i || isCall || statement.Target != nil {
			all = append(all, place{s, i})
		}
	}
	return all
}

func (r *reader) tablesAt(at place) []*schema.Table {
	s := at.statement()
	switch {
	case r.isExhausted:
	case s.Kind == syntax.Class:
		if c := r.bound(at.scope, at.index).class; c != nil {
			return r.tablesOfClass(c)
		}
	case s.Target != nil:
		r.addLaterColumn(at)
		r.doubtPatch(at)
	case s.Value.LastName() == "Table":
		if t := r.plainTable(r.bound(at.scope, at.index)); t != nil {
			return []*schema.Table{t.Table}
		}
	case s.Value.LastName() == "Index" || s.Value.LastName() == "UniqueConstraint":
		r.addLaterKey(at)
	case s.Value.LastName() == "DataFrameSchema" && s.Name != "" || changesFrameSchema(s):
		return r.frameSchemaTables(at)
	}
	return nil
}

func (r *reader) tablesOfClass(c *class) []*schema.Table {
	switch {
	case r.isEnum(c):
		return nil
	case r.isDjangoModel(c):
		return r.djangoTables(c)
	case r.isMapped(c):
		if t := r.mappedTable(c); t != nil && t.owner == c {
			return []*schema.Table{t.Table}
		}
	case r.descendsFrom(c, "DataFrameModel", "SchemaModel"):
		return []*schema.Table{r.frameModelTable(c)}
	case r.isPydanticModel(c):
		return []*schema.Table{r.pydanticTable(c)}
	}
	return nil
}

// spend takes some steps, and reports whether there were as many left.
func (r *reader) spend(steps int) bool {
	r.steps -= steps
	r.isExhausted = r.isExhausted || r.steps < 0
	return !r.isExhausted
}

// enter reports whether a recursion may go one level deeper. If so, leave must follow.
func (r *reader) enter() bool {
	if r.depth == maxDepth || !r.spend(1) {
		return false
	}
	r.depth++
	return true
}

func (r *reader) leave() { r.depth-- }
