package mysql

// This file decides which table a name means.

import (
	"cmp"
	"strings"

	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
)

type tableName struct{ database, name string }

func (d *database) takeTableName(p *phrase.Phrase) tableName { return d.qualify(p.TakeName()) }

// qualify completes a name. A placeholder for the database, or for a prefix of all tables, is taken to be left empty.
func (d *database) qualify(database, name string) tableName {
	if hasPlaceholder(database) {
		database = ""
	}
	if hasPlaceholder(name) && !strings.HasPrefix(name, unknownText) {
		if prefix := leadingPlaceholder.FindString(name); prefix != "" {
			name = cmp.Or(strings.TrimPrefix(name[len(prefix):], "_"), name)
		}
	}
	return tableName{cmp.Or(database, d.current), name}
}

// find returns the table that a name means, or nil. The files do not tell the name of the database that the tool connects to, so one
// table may be written with that name and without.
func (d *database) find(n tableName) *catalog.Table {
	if t := d.Find(n.database, n.name); t != nil {
		return t
	}
	if n.database != "" && !d.databases[n.database] {
		return d.Find("", n.name)
	}
	if named := d.Named(n.name); n.database == "" && !d.hasUnnamedTables && len(named) == 1 {
		return named[0]
	}
	return nil
}

// findExactly returns the table that a name certainly means, or nil. On most servers, names that differ in case are two tables.
func (d *database) findExactly(n tableName) *catalog.Table {
	if t := d.Find(n.database, n.name); t != nil && t.Name == n.name {
		return t
	}
	return nil
}

// place gives a new table its name.
func (d *database) place(t *catalog.Table, n tableName) {
	t.Namespace, t.Name = n.database, n.name
	d.hasUnnamedTables = d.hasUnnamedTables || n.database == ""
}

func (d *database) use(name string) {
	if hasPlaceholder(name) || d.hasUnnamedTables && !d.databases[name] {
		name = ""
	}
	if !d.hasUnnamedTables && d.home == "" {
		d.home = name
	}
	d.current = name
}
