package mysql

// This file says what a statement that cannot be followed may do, and notes that as a doubt.

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
)

// A risk is the tables from which a statement may take something.
type risk struct {
	names []string
	isAny bool
}

func (r risk) exists() bool { return r.isAny || len(r.names) > 0 }

// riskTo returns a risk to the tables that some names may mean, in which a placeholder stands for any text.
func (d *database) riskTo(names ...string) risk {
	var r risk
	for _, name := range names {
		parts := placeholder.Split(strings.ToValidUTF8(name, ""), -1)
		if len(parts) > 1 && strings.Join(parts, "") == "" {
			return risk{isAny: true}
		}
		r.names = append(r.names, strings.ToLower(name))
		if len(parts) == 1 {
			continue
		}
		for i, part := range parts {
			parts[i] = regexp.QuoteMeta(part)
		}
		pattern, err := regexp.Compile("(?i)^" + strings.Join(parts, ".*") + "$")
		for _, t := range d.All() {
			if err != nil || pattern.MatchString(t.Name) {
				r.names = append(r.names, strings.ToLower(t.Name))
			}
		}
	}
	return r
}

// riskOf judges a statement by its keywords alone.
func (d *database) riskOf(p phrase.Phrase) risk {
	replaces := p.Starts("create or replace", "alter")
	switch {
	case p.Take("drop table", "drop tables", "drop view", "rename table", "rename tables"):
		p.Take("if exists")
		var names []string
		for _, item := range p.Split(",") {
			names = append(names, d.takeTableName(&item).name)
		}
		return d.riskTo(names...)
	case p.Take("drop index"):
		p.Take("if exists")
		index, table, _ := p.Cut("on")
		return d.riskToIndex(d.takeTableName(&table), phrase.Unquote(index.At(0)))
	case p.Starts("drop database", "drop schema"), hasPlaceholder(p.At(0).Text), p.Starts("drop", "alter") && hasPlaceholder(p.At(1).Text):
		return risk{isAny: true}
	case !replaces:
		return risk{}
	}
	isAlter := p.Starts("alter")
	p = p.From(1)
	skipModifiers(&p)
	if !p.Take("table", "view") {
		return risk{}
	}
	p.Take("if exists")
	name := d.takeTableName(&p)
	if isAlter && !slices.ContainsFunc(clausesOf(p), func(clause phrase.Phrase) bool { return d.mayTakeAway(name, clause) }) {
		return risk{}
	}
	return d.riskTo(name.name)
}

// riskToIndex returns what is at risk if an index is dropped, which is nothing if it is known to be no key.
func (d *database) riskToIndex(table tableName, index string) risk {
	t := d.find(table)
	if t != nil && !t.IsOpen && !hasPlaceholder(index) && t.Constraint(index, catalog.PrimaryKey, catalog.Unique) == nil {
		return risk{}
	}
	return d.riskTo(table.name)
}

// mayTakeAway reports whether a clause of ALTER TABLE may drop, rename, retype or loosen something.
func (d *database) mayTakeAway(table tableName, clause phrase.Phrase) bool {
	if clause.Take("drop index", "drop key") {
		clause.Take("if exists")
		return d.riskToIndex(table, phrase.Unquote(clause.At(0))).exists()
	}
	return !clause.Starts("add", "drop foreign key", "rename index", "rename key", "comment") && !isIrrelevant(clause)
}

func (d *database) doubt(p phrase.Phrase, r risk, reason string) {
	d.note(p, r, schema.Doubt{Pos: d.pos(p), Reason: reason})
}

// doubtMissing notes that a statement changes something which the catalog lacks.
func (d *database) doubtMissing(p phrase.Phrase, table, sort, name string) {
	switch {
	case hasPlaceholder(name):
		d.doubt(p, d.riskTo(table), "the name of the "+sort+" is filled in when the statement runs")
	case !d.frame.ignoresErrors:
		d.doubt(p, d.riskTo(table), "no earlier statement makes the "+sort+" "+contract.Quote(name))
	}
}

// fault notes that a part of a statement cannot be read.
func (d *database) fault(p phrase.Phrase, r risk, err error) {
	at := p
	if syntax, isSyntax := errors.AsType[*syntaxError](err); isSyntax {
		at = syntax.at
	}
	if hasPlaceholder(p.String()) {
		d.doubt(p, r, "a part of the statement is filled in when it runs")
		return
	}
	d.note(p, r, schema.Doubt{Pos: d.pos(at), Reason: err.Error(), IsFault: true})
}

// doubtUnknown notes a statement that starts as none does.
func (d *database) doubtUnknown(p phrase.Phrase) {
	if r := d.riskOf(p); r.exists() {
		d.fault(p, r, errNear(p))
	} else {
		d.doubtSwallowed(p, errNear(p))
	}
}

// doubtSwallowed notes a text that cannot be cut into statements, if its words could be those of one that takes something away.
func (d *database) doubtSwallowed(p phrase.Phrase, err error) {
	words := schema.NamesIn(p.String())
	takesAway := func(word string) bool {
		return slices.Contains([]string{"alter", "drop", "rename", "modify", "change", "table"}, word)
	}
	if slices.ContainsFunc(words, takesAway) {
		d.fault(p, risk{names: words}, err)
	}
}

func (d *database) doubtEndless() {
	d.note(nil, risk{isAny: true}, schema.Doubt{Pos: d.outermost.Pos, Reason: "the statement runs too many others", IsFault: true})
}

// note completes a doubt and keeps it. A statement has one doubt, however many of its parts cannot be followed.
func (d *database) note(p phrase.Phrase, r risk, doubt schema.Doubt) {
	if !r.exists() {
		return
	}
	if len(d.doubts) == d.firstDoubt {
		doubt.Text = d.outermost.Text
		if d.frame.depth > 0 {
			doubt.Text += "\n" + p.String()
		}
		d.doubts = append(d.doubts, doubt)
	}
	kept := &d.doubts[d.firstDoubt]
	kept.MayChangeAny = kept.MayChangeAny || r.isAny
	for _, name := range r.names {
		if i, isKnown := slices.BinarySearch(kept.Names, name); !isKnown {
			kept.Names = slices.Insert(kept.Names, i, name)
		}
	}
}
