package sqlite

// This file notes the statements that cannot be followed.

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
)

func (d *database) doubt(doubt schema.Doubt) {
	doubt.Pos, doubt.Text = doubt.Pos.Or(d.statement.Pos), d.statement.Text
	d.doubts = append(d.doubts, doubt)
}

// doubtMissing notes that the statement changes something which the catalog lacks.
func (d *database) doubtMissing(table, sort, name string) {
	reason := "no earlier statement makes the " + sort + " " + contract.Quote(name)
	d.doubt(schema.Doubt{Reason: reason, Names: []string{strings.ToLower(table)}})
}

// fault notes that the statement cannot be read from an offset on, unless it can only add to what is there.
func (d *database) fault(offset int, reason string) {
	p := d.tokens
	switch {
	case p.Take("create table", "create view"):
		// A table that exists from here on, and of which nothing is known, may be just the one that a contract describes.
		p.Take("if not exists")
		isNamed := phrase.IsName(p.At(0))
		if _, name := p.TakeName(); isNamed && d.Find("", name) == nil {
			d.Add(&catalog.Table{Table: schema.Table{Name: name, Pos: d.statement.Pos, IsOpen: true}})
			d.doubt(schema.Doubt{Pos: d.pos(offset), Reason: reason, IsFault: true, Names: []string{strings.ToLower(name)}})
			return
		}
	case p.Take("alter table"):
		p.TakeName()
		if p.Starts("add") && p.Index("drop", "rename", "alter") < 0 {
			return
		}
	}
	d.faultOfText(offset, reason)
}

// faultOfText notes a fault if the statement's words could be those of one that takes something away. It may concern all that they name.
func (d *database) faultOfText(offset int, reason string) {
	words := schema.NamesIn(d.statement.Text)
	if slices.ContainsFunc(words, func(word string) bool { return word == "alter" || word == "drop" || word == "rename" }) {
		isComputed := strings.Contains(d.statement.Text, "${") || strings.Contains(d.statement.Text, "{{")
		d.doubt(schema.Doubt{Pos: d.pos(offset), Reason: reason, IsFault: true, Names: words, MayChangeAny: isComputed})
	}
}
