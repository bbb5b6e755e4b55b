package mysql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

func (d *database) create(whole phrase.Phrase) {
	p := whole[1:]
	skipModifiers(&p)
	switch {
	case p.Starts("table", "temporary table"):
		d.createTable(whole, p)
	case p.Take("view"):
		d.createView(whole, p)
	case p.Starts("index", "unique index", "fulltext index", "spatial index"):
		d.createIndex(whole, p)
	case p.Take("procedure"):
		d.createProcedure(p)
	case p.Take("database", "schema"):
		p.Take("if not exists")
		d.databases[phrase.Unquote(p.At(0))] = true
	}
}

// makeRoom drops what a statement replaces, and reports whether it creates anything.
func (d *database) makeRoom(whole phrase.Phrase, name tableName, isTemporary, ifNotExists bool) bool {
	old := d.findExactly(name)
	switch {
	case old == nil || old.IsTemporary != isTemporary:
	case whole.Starts("create or replace", "alter"):
		d.Drop(old)
	case ifNotExists || d.frame.isUncertain || d.frame.ignoresErrors:
		return false
	default:
		// The statement could only run if something unseen had dropped the table, as the end of a session does a temporary one.
		d.Drop(old)
	}
	return true
}

func (d *database) createTable(whole, p phrase.Phrase) {
	t := &catalog.Table{IsTemporary: p.Take("temporary"), Table: schema.Table{Pos: d.pos(whole)}}
	p.Take("table")
	ifNotExists := p.Take("if not exists")
	name := d.takeTableName(&p)
	if ifNotExists && !t.IsTemporary && d.findExactly(name) != nil {
		return
	}
	d.place(t, name)
	err := d.define(t, p)
	if !d.makeRoom(whole, name, t.IsTemporary, ifNotExists) {
		return
	}
	d.Add(t)
	if err != nil && !t.IsTemporary && !hasPlaceholder(name.name) {
		d.fault(whole, d.riskTo(name.name), err)
	}
}

// define fills a table from what follows its name, as far as that can be read.
func (d *database) define(t *catalog.Table, p phrase.Phrase) error {
	if p.Take("like", "( like") {
		copyDefinition(t, d.find(d.takeTableName(&p)))
		return nil
	}
	var items phrase.Phrase
	if !startsQuery(p) && p.Starts("(") {
		var isClosed bool
		if items, isClosed = p.TakeGroup(); !isClosed {
			t.IsOpen = true
			return &syntaxError{p, "a parenthesis is never closed"}
		}
	}
	options, query := cutQuery(p)
	if i := options.Index("create", "alter", "drop", "rename"); i >= 0 || len(items) == 0 && len(query) == 0 {
		t.IsOpen = true
		return errNear(options.From(max(i, 0)))
	}
	t.Comment, t.Charset = d.commentIn(options, ""), charsetIn(options)
	definitions := items.Split(",")
	if len(definitions) > catalog.MaxColumns {
		t.IsOpen = true
		return &syntaxError{items, fmt.Sprintf("the table has more than %d columns and keys", catalog.MaxColumns)}
	}
	added, err := d.readAdditions(definitions)
	added.addColumns(t)
	if len(query) > 0 {
		d.addSelected(t, query)
	}
	added.addConstraints(t)
	return err
}

func startsQuery(p phrase.Phrase) bool {
	for p.Starts("(") {
		p = p[1:]
	}
	return p.Starts("select", "with", "table", "values") && !p.Starts("with system")
}

// cutQuery parts the options of a table from the query that fills it.
func cutQuery(p phrase.Phrase) (options, query phrase.Phrase) {
	for rest := p; len(rest) > 0; {
		if startsQuery(rest) {
			return p[:len(p)-len(rest)], rest
		}
		if _, isGroup := rest.TakeGroup(); !isGroup {
			rest = skipUnclosed(rest)
		}
	}
	return p, nil
}

// commentIn returns the comment that a table's options set, or else the old one.
func (d *database) commentIn(options phrase.Phrase, old string) string {
	_, rest, _ := options.Cut("comment")
	if rest.Take("="); rest.At(0).Kind != sql.String {
		return old
	}
	return d.evaluatePhrase(rest[:1])[0].text
}

// copyDefinition does what LIKE does: it copies all but foreign keys, and names checks anew.
func copyDefinition(t, original *catalog.Table) {
	if original == nil {
		t.IsOpen = true
		return
	}
	t.Comment, t.IsOpen, t.Charset = original.Comment, original.IsOpen, original.Charset
	copies := map[*schema.Column]*schema.Column{}
	for _, column := range original.Columns {
		copies[column] = catalog.CopyColumn(column)
		t.Columns = append(t.Columns, copies[column])
		noteCharset(t, copies[column], cmp.Or(original.Charsets[column], "default"))
	}
	for _, c := range original.Constraints {
		copied := *c
		copied.Columns, copied.Lists = nil, map[*schema.Column][]string{}
		for _, column := range c.Columns {
			copied.Columns = append(copied.Columns, copies[column])
		}
		for column, values := range c.Lists {
			copied.Lists[copies[column]] = values
		}
		if c.Kind == catalog.Check {
			copied.Name, copied.HasGeneratedName = "", true
			addNumbered(t, &copied, checkInfix)
		} else if c.Kind != catalog.ForeignKey {
			t.Constraints = append(t.Constraints, &copied)
		}
	}
}

// addSelected adds the columns of a query. They keep their types and nulls, but no key or check, and come after those only declared.
func (d *database) addSelected(t *catalog.Table, query phrase.Phrase) {
	q, err := d.readQuery(query)
	if err != nil {
		t.IsOpen = true
		return
	}
	result := d.Result(q)
	t.IsOpen = result.IsOpen
	for _, column := range result.Columns {
		column.Pos, column.ValuesPos = t.Pos, t.Pos
		if !strings.HasPrefix(column.Type, "enum(") {
			column.Values = nil
		}
		if declared := t.Column(column.Name); declared != nil {
			column = declared
			t.Columns = slices.DeleteFunc(t.Columns, func(c *schema.Column) bool { return c == declared })
		}
		t.Columns = append(t.Columns, column)
	}
}

func (d *database) createIndex(whole, p phrase.Phrase) {
	head, rest, _ := p.Cut("on")
	t := d.find(d.takeTableName(&rest))
	start := rest
	if _, isGroup := rest.TakeGroup(); t == nil || !isGroup {
		return
	}
	index, err := d.readConstraint(slices.Concat(head, start[:len(start)-len(rest)]))
	if err != nil {
		return
	}
	if whole.Starts("create or replace") {
		t.DropConstraint(t.Constraint(index.Name, indexKinds...))
	}
	addConstraint(t, index, d.pos(whole))
}
