package mysql

// This file has the statements by which a table loses its name: DROP and RENAME.

import (
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
)

func (d *database) drop(whole, p phrase.Phrase) {
	p, ifExists := without(p, "if exists")
	switch {
	case p.Take("temporary table", "temporary tables"):
		for _, item := range p.Split(",") {
			if t := d.find(d.takeTableName(&item)); t != nil && t.IsTemporary {
				d.Drop(t)
			}
		}
	case p.Take("table", "tables", "view"):
		for _, item := range p.Split(",") {
			d.dropTable(whole, item, ifExists)
		}
	case p.Take("index"):
		index, rest, _ := p.Cut("on")
		name := d.takeTableName(&rest)
		if t := d.find(name); t != nil {
			d.dropConstraint(t, index, indexKinds, ifExists)
		} else {
			d.doubtMissing(whole, name.name, "table", name.name)
		}
	case p.Take("database", "schema"):
		d.dropDatabase(whole, phrase.Unquote(p.At(0)))
	case p.Take("procedure"):
		_, name := p.TakeName()
		delete(d.procedures, strings.ToLower(name))
	case !p.Starts("function", "trigger", "event", "user", "role", "prepare", "sequence", "server", "tablespace"):
		d.doubtUnknown(whole)
	}
}

func (d *database) dropTable(whole, item phrase.Phrase, ifExists bool) {
	name := d.takeTableName(&item)
	if item.Take("restrict", "cascade", "nowait"); len(item) > 0 && !item.Starts("wait") {
		d.doubtSwallowed(whole, errNear(item))
		return
	}
	switch t := d.find(name); {
	case t == nil:
		if !ifExists || hasPlaceholder(name.name) {
			d.doubtMissing(whole, name.name, "table", name.name)
		}
	case t.IsView != whole.At(1).Is("view"):
	case ifExists && t != d.findExactly(name):
		d.doubt(whole, d.riskTo(t.Name), "it depends on the server whether the statement means the table "+contract.Quote(t.Name))
	default:
		d.Drop(t)
	}
}

func (d *database) dropDatabase(whole phrase.Phrase, name string) {
	var unnamed []string
	isKnown := d.databases[name]
	for _, t := range d.All() {
		switch t.Namespace {
		case name:
			d.Drop(t)
			isKnown = true
		case "":
			unnamed = append(unnamed, t.Name)
		}
	}
	if !isKnown {
		d.doubt(whole, d.riskTo(unnamed...), "the database "+contract.Quote(name)+" may be the one that holds the tables")
	}
}

func (d *database) renameTables(whole, p phrase.Phrase) {
	ifExists := p.Take("if exists")
	for _, item := range p.Split(",") {
		from := d.takeTableName(&item)
		_, item, _ = item.Cut("to")
		to := d.takeTableName(&item)
		switch t := d.find(from); {
		case to.name == "" || len(item) > 0:
			d.doubtSwallowed(whole, errNear(item))
		case t != nil:
			d.rename(t, to)
		case !ifExists:
			d.doubtMissing(whole, from.name, "table", from.name)
		}
	}
}

// rename renames a table, and with it the checks and foreign keys that are called after it.
func (d *database) rename(t *catalog.Table, to tableName) {
	for _, c := range t.Constraints {
		if c.Kind == catalog.Check && strings.HasPrefix(c.Name, t.Name+checkInfix) ||
			c.Kind == catalog.ForeignKey && strings.HasPrefix(c.Name, t.Name+foreignKeyInfix) {
			c.Name = to.name + c.Name[len(t.Name):]
		}
	}
	if to.database == "" && !d.hasUnnamedTables {
		to.database = t.Namespace
	}
	d.Rename(t, to.database, to.name)
}
