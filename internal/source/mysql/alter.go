package mysql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
)

func (d *database) alter(whole phrase.Phrase) {
	p := whole[1:]
	skipModifiers(&p)
	switch {
	case p.Take("table"):
		d.alterTable(whole, p)
	case p.Take("view"):
		d.createView(whole, p)
	case !p.Starts("database", "schema", "user", "event", "procedure", "function", "sequence", "server", "tablespace", "instance"):
		d.doubtUnknown(whole)
	}
}

// clausesOf cuts what follows the name in ALTER TABLE. A clause with a list of its own is the last.
func clausesOf(p phrase.Phrase) []phrase.Phrase {
	if !p.Take("nowait") && p.Take("wait") {
		p = p.From(1)
	}
	clauses := p.Split(",")
	for i, clause := range clauses {
		if clause.Starts("order by") || clause.At(1).Is("partition") {
			return clauses[:i+1]
		}
	}
	return clauses
}

// irrelevantClauses start the clauses that change nothing which a schema shows.
var irrelevantClauses = append(strings.Fields(`algorithm lock force engine auto_increment avg_row_length checksum compression convert
	default character charset collate data index delay_key_write disable enable discard import encryption encrypted insert_method
	key_block_size max_rows min_rows order pack_keys page_checksum page_compressed partition remove row_format secondary_engine
	stats_auto_recalc stats_persistent stats_sample_pages tablespace transactional union with without`),
	"add system versioning", "drop system versioning", "drop period for", "alter index", "alter key")

func isIrrelevant(clause phrase.Phrase) bool {
	setsDefault := clause.Starts("alter") && clause.Index("default", "visible", "invisible") >= 0
	return clause.Starts(irrelevantClauses...) || clause.At(1).Is("partition") || setsDefault
}

// An alteration is one ALTER TABLE. Its clauses name the columns as they were before it, so that two can swap their names. Hence
// it reads them all, then drops, then changes, and adds last.
type alteration struct {
	*database
	table   *catalog.Table
	dropped []*schema.Column
	changes []func()
	added   additions
	newName *tableName
}

func (d *database) alterTable(whole, p phrase.Phrase) {
	ifExists := p.Take("if exists")
	name := d.takeTableName(&p)
	t := d.find(name)
	if t == nil {
		if (!ifExists || hasPlaceholder(name.name)) && d.riskOf(whole).exists() {
			d.doubtMissing(whole, name.name, "table", name.name)
		}
		return
	}
	a := alteration{database: d, table: t}
	for _, clause := range clausesOf(p) {
		if err := a.read(clause); err != nil {
			d.fault(clause, d.riskTo(t.Name), err)
		}
	}
	a.dropColumns()
	for _, change := range a.changes {
		change()
	}
	a.added.addColumns(t)
	a.added.addConstraints(t)
	if a.newName != nil {
		d.rename(t, *a.newName)
	}
}

// dropColumns drops columns. One that the same statement adds again stays in its keys.
func (a *alteration) dropColumns() {
	for _, old := range a.dropped {
		i := slices.IndexFunc(a.added.columns, func(def definition) bool { return strings.EqualFold(def.column.Name, old.Name) })
		for _, c := range a.table.Constraints {
			if j := slices.Index(c.Columns, old); i >= 0 && j >= 0 && c.Kind != catalog.Check {
				c.Columns[j] = a.added.columns[i].column
			}
		}
		a.table.DropColumn(old)
	}
}

func (a *alteration) read(clause phrase.Phrase) error {
	p, isConditional := without(clause, "if exists", "if not exists")
	switch {
	case p.Take("convert to"):
		a.table.Charset = charsetIn(p)
		convert(a.table, a.table.Charset)
	case p.Starts("comment"), isIrrelevant(p):
		a.table.Comment = a.commentIn(p, a.table.Comment)
		a.table.Charset = cmp.Or(charsetIn(p), a.table.Charset)
	case p.Take("add column", "add"):
		return a.add(p, isConditional)
	case p.Take("modify column", "modify"):
		return a.restate(p, p, isConditional)
	case p.Take("change column", "change"):
		return a.restate(p, p.From(1), isConditional)
	case p.Take("rename column"):
		return a.renameColumn(p, isConditional)
	case p.Take("rename index", "rename key"):
		if index := a.table.Constraint(phrase.Unquote(p.At(0)), indexKinds...); index != nil {
			a.changes = append(a.changes, func() { index.Name, index.HasGeneratedName = phrase.Unquote(p.At(2)), false })
		}
	case p.Take("rename to", "rename as", "rename"):
		name := a.takeTableName(&p)
		if len(p) > 0 || name.name == "" {
			return errNear(p)
		}
		a.newName = &name
	case p.Take("alter check", "alter constraint"):
		if check := a.table.Constraint(phrase.Unquote(p.At(0)), catalog.Check); check != nil {
			check.IsOff = p.From(1).Starts("not")
		}
	case p.Take("drop"):
		return a.dropPart(p, isConditional)
	default:
		return errNear(p)
	}
	return nil
}

func (a *alteration) add(p phrase.Phrase, ifNotExists bool) error {
	// A missing comma would hide the next clause in this one.
	if i := p.From(1).Index("drop", "change", "rename", "alter"); i >= 0 {
		return errNear(p.From(i + 1))
	}
	if inside, isGroup := p.TakeGroup(); isGroup {
		p = inside
	}
	if ifNotExists && !isConstraint(p) && a.table.Column(phrase.Unquote(p.At(0))) != nil {
		return nil
	}
	// What can only add is no doubt, even if it cannot be read.
	added, _ := a.readAdditions(p.Split(","))
	a.added.columns = append(a.added.columns, added.columns...)
	a.added.constraints = append(a.added.constraints, added.constraints...)
	return nil
}

// column returns the column whose name a phrase starts with, or nil.
func (a *alteration) column(p phrase.Phrase, ifExists bool) *schema.Column {
	name := phrase.Unquote(p.At(0))
	column := a.table.Column(name)
	if column == nil && (!ifExists || a.table.IsOpen || hasPlaceholder(name)) {
		a.doubtMissing(p, a.table.Name, "column", name)
	}
	return column
}

// restate replaces all that is known of a column, so that a NOT NULL which is left out is gone. Its keys and checks stay.
func (a *alteration) restate(old, restated phrase.Phrase, ifExists bool) error {
	def, err := a.readColumn(restated)
	if err != nil {
		return err
	}
	if column := a.column(old, ifExists); column != nil {
		a.added.noteConstraintsOf(def)
		a.changes = append(a.changes, func() {
			catalog.RenameColumn(column, def.column.Name)
			def.column.FormerNames = column.FormerNames
			*column = *def.column
			noteCharset(a.table, column, def.charset)
			move(a.table, column, def.position)
		})
	}
	return nil
}

func (a *alteration) renameColumn(p phrase.Phrase, ifExists bool) error {
	if len(p) != 3 || !p[1].Is("to") {
		return errNear(p.From(1))
	}
	if column := a.column(p, ifExists); column != nil {
		a.changes = append(a.changes, func() { catalog.RenameColumn(column, phrase.Unquote(p[2])) })
	}
	return nil
}

func (a *alteration) dropPart(p phrase.Phrase, ifExists bool) error {
	var kinds []catalog.Kind
	switch {
	case p.Starts("primary key") && len(p) == 2:
		a.table.DropConstraint(a.table.Constraint(primaryName, catalog.PrimaryKey))
		return nil
	case p.Take("foreign key"):
		a.table.DropConstraint(a.table.Constraint(phrase.Unquote(p.At(0)), catalog.ForeignKey))
		return nil
	case p.Take("index", "key"):
		kinds = indexKinds
	case p.Take("check"):
		kinds = []catalog.Kind{catalog.Check}
	case p.Take("constraint"):
		kinds = []catalog.Kind{catalog.Check, catalog.ForeignKey, catalog.Unique, catalog.PrimaryKey}
	default:
		p.Take("column")
	}
	rest := p.From(1)
	if rest.Take("restrict", "cascade"); len(p) == 0 || len(rest) > 0 {
		return errNear(rest)
	}
	if kinds != nil {
		a.dropConstraint(a.table, p, kinds, ifExists)
	} else if column := a.column(p, ifExists); column != nil {
		a.dropped = append(a.dropped, column)
	}
	return nil
}

// dropConstraint drops the constraint whose name a phrase starts with. An unknown name is a doubt only if it could mean one that makes
// a promise: servers differ in the names that they generate.
func (d *database) dropConstraint(t *catalog.Table, p phrase.Phrase, kinds []catalog.Kind, ifExists bool) {
	name := phrase.Unquote(p.At(0))
	if c := t.Constraint(name, kinds...); c != nil {
		t.DropConstraint(c)
		return
	}
	mayBeMeant := func(c *catalog.Constraint) bool {
		isNamedOtherwise := c.HasGeneratedName && (c.Kind == catalog.Check || c.Kind == catalog.Unique && !ifExists)
		return slices.Contains(kinds, c.Kind) && (c.IsKey() || len(c.Lists) > 0) && (isNamedOtherwise || hasPlaceholder(name))
	}
	if t.IsOpen || slices.ContainsFunc(t.Constraints, mayBeMeant) {
		d.doubtMissing(p, t.Name, "key or check", name)
	}
}
