package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// Check returns the promises of a model that a table does not keep. The table is nil if it does not exist. A table may have more
// columns than the model, and stricter ones.
func Check(m *contract.Model, t *schema.Table, dialect schema.Dialect) []Breach {
	if t == nil {
		return []Breach{{Facet: OfTable, Pos: m.Physical.Pos.Or(m.Pos)}}
	}
	c := &checker{
		model: m, table: t, dialect: dialect, column: columnFinder(t),
		promises: map[*contract.Field][]contract.Promise{}, isBreached: map[promise]bool{},
	}
	for _, p := range m.Promises {
		if f := m.Record().Lookup(p.Field); p.Field != "" && f != nil {
			c.promises[f] = append(c.promises[f], p)
		}
	}
	for _, f := range m.Fields() {
		c.checkField(f)
	}
	c.checkKeys(m.Element, nil)
	return c.breaches
}

type checker struct {
	model   *contract.Model
	table   *schema.Table
	dialect schema.Dialect
	column  func(name string) *schema.Column
	// promises has those of the model that are about one field.
	promises   map[*contract.Field][]contract.Promise
	breaches   []Breach
	isBreached map[promise]bool
}

// columnFinder returns Table.Column with an index, for those who look up every column of a wide table.
func columnFinder(t *schema.Table) func(name string) *schema.Column {
	exact, folded := map[string]*schema.Column{}, map[string]*schema.Column{}
	for _, column := range slices.Backward(t.Columns) {
		exact[column.Name], folded[strings.ToLower(column.Name)] = column, column
	}
	return func(name string) *schema.Column { return cmp.Or(exact[name], folded[strings.ToLower(name)]) }
}

// add keeps the first breach of each promise, which a contract may make in several ways.
func (c *checker) add(b Breach) {
	if p := b.promise(); !c.isBreached[p] {
		c.breaches, c.isBreached[p] = append(c.breaches, b), true
	}
}

func (c *checker) checkField(f *contract.Field) {
	column := c.column(ColumnName(f))
	about := Breach{Fields: []*contract.Field{f}, Pos: f.Pos, Column: column}
	if column == nil {
		about.Facet = OfColumn
		if c.table.IsOpen {
			about.Proof = Unknown
		}
		c.add(about)
		return
	}
	about.Type = typeOf(column, c.dialect)
	whole := f.With(contract.Statements{Promises: c.promises[f]})
	c.checkType(about, whole)
	c.checkNulls(about, whole)
	c.checkValues(about, whole)
	c.checkKeys(f.Element, f)
}

func (c *checker) checkType(b Breach, f *contract.Field) {
	b.Facet, b.Pos = OfType, f.Type.Pos.Or(f.Pos)
	switch {
	case f.Type.Kind == contract.Untyped:
		return
	case b.Column.Type == "":
		b.Proof = Unknown
	case fits(b.Type, f.Type):
		return
	case mayBeMeant(b.Type, f.Type, c.dialect):
		b.Proof = Unenforced
	}
	c.add(b)
}

func (c *checker) checkNulls(b Breach, f *contract.Field) {
	isOfKey := slices.ContainsFunc(c.model.Keys, func(k contract.Key) bool {
		return k.Kind == contract.PrimaryKey && slices.ContainsFunc(k.Fields, f.IsCalled)
	})
	isStated := f.Nulls.State == contract.Forbidden || f.Nulls.State == contract.Unsaid && (f.Required.On || isOfKey)
	isMeasured, _ := f.RowRules()
	if !isStated && !isMeasured || b.Column.Nulls == contract.Forbidden {
		return
	}
	b.Facet, b.Pos = OfNulls, f.Nulls.Pos.Or(f.Required.Pos).Or(f.Pos)
	switch {
	case b.Column.Nulls == contract.Unsaid:
		b.Proof = Unknown
	case !isStated || c.table.IsView:
		b.Proof = Unenforced
	}
	c.add(b)
}

func (c *checker) checkValues(b Breach, f *contract.Field) {
	lists := f.Enums()
	if f.Type.Elem != nil {
		lists = append(lists, f.Type.Elem.Enums()...)
	}
	if len(lists) == 0 || b.Type.Kind == contract.Boolean {
		return
	}
	b.Facet, b.Pos, b.Listed = OfValues, lists[0].Pos.Or(f.Pos), lists[0].Texts()
	for _, list := range lists {
		b.Unlisted = append(b.Unlisted, missingFrom(slices.Concat(list.Texts(), b.Unlisted, f.Missing), b.Column.Values)...)
	}
	switch {
	case b.Column.HasUnknownValues:
		b.Proof, b.Unlisted = Unknown, nil
	case b.Column.Values == nil:
		b.Proof = Unenforced
	case len(b.Unlisted) == 0:
		return
	}
	c.add(b)
}

// checkKeys checks the keys and the promises of uniqueness that stand on a model, or on one of its fields.
func (c *checker) checkKeys(e contract.Element, own *contract.Field) {
	for _, k := range e.Keys {
		if k.Kind != contract.Relationship {
			c.checkKey(Breach{Pos: k.Pos.Or(e.Pos), IsPrimary: k.Kind == contract.PrimaryKey}, k.Fields, own)
		}
	}
	for _, p := range e.Promises {
		unique, isOfKey := p.Check.(contract.UniqueCheck)
		if !isOfKey || p.Where.Normal != "" || p.Scope.Filter != "" || p.Severity < contract.Failing || !p.ToleratesNothing() {
			continue
		}
		names := unique.Columns
		if len(names) == 0 && p.Field != "" {
			names = []string{p.Field}
		}
		c.checkKey(Breach{Pos: p.Pos.Or(e.Pos), Proof: Unenforced}, names, own)
	}
}

// checkKey passes over a key of which the table lacks a column, since that is a breach already.
func (c *checker) checkKey(b Breach, names []string, own *contract.Field) {
	b.Facet = OfKey
	if len(names) == 0 {
		b.Fields = []*contract.Field{own}
	}
	for _, name := range names {
		b.Fields = append(b.Fields, c.model.Record().Lookup(name))
	}
	if slices.ContainsFunc(b.Fields, func(f *contract.Field) bool { return f == nil || c.column(ColumnName(f)) == nil }) {
		return
	}
	columns := b.columnNames()
	isWithin := func(key []string) bool {
		return len(key) > 0 && !slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(columns, strings.ToLower(name)) })
	}
	if isWithin(c.table.PrimaryKey) || slices.ContainsFunc(slices.Concat(c.table.UniqueKeys, c.table.ImpliedKeys), isWithin) {
		return
	}
	// Neither a view nor a class that only validates rows can declare a key.
	if c.table.IsView || c.table.Name == "" || c.table.IsOpen {
		b.Proof = Unenforced
	}
	b.Column = c.column(ColumnName(b.Fields[0]))
	c.add(b)
}
