package python

// This file looks beyond a source for what bears on SQLAlchemy's tables: the targets of their foreign keys, and their subclasses.

import (
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/schema"
)

// mostSearched bounds the files outside a source that are fetched in a search.
const mostSearched = 40

// finishAlchemyTables gives the tables so far the columns of their subclasses, and their foreign keys the types of their targets.
func (r *reader) finishAlchemyTables() {
	if slices.ContainsFunc(r.alchemy.tables, r.isPolymorphic) {
		r.readSubclasses()
	}
	for _, t := range r.alchemy.tables {
		for _, column := range t.Columns {
			r.followKey(t, column)
		}
	}
}

// isPolymorphic reports whether a table's class expects subclasses, which may add columns to it.
func (r *reader) isPolymorphic(t *alchemyTable) bool {
	if t.owner == nil {
		return false
	}
	options := r.classAttribute(t.owner, "__mapper_args__")
	return slices.ContainsFunc(options.keys, func(key lazy) bool { return key().text == "polymorphic_on" })
}

// readSubclasses reads the nearest of the modules beside the source, and of the files of other sources.
func (r *reader) readSubclasses() {
	var candidates []string
	for file := range r.files {
		isBeside := path.Dir(file) == path.Dir(r.source) && MayDependOn(r.source, file)
		if !isPartOf(r.source, file) && (isBeside || usualSourceOf(file) != "") {
			candidates = append(candidates, file)
		}
	}
	for _, file := range nearestFirst(candidates, r.source)[:min(len(candidates), mostSearched)] {
		r.readAlchemyTables(file)
	}
}

func (r *reader) followKey(t *alchemyTable, column *schema.Column) {
	parts := strings.Split(t.targets[column], ".")
	delete(t.targets, column)
	if len(parts) < 2 || !r.enter() {
		return
	}
	defer r.leave()
	other := r.tableNamed(parts[len(parts)-2])
	if other == nil {
		return
	}
	if target := other.Column(parts[len(parts)-1]); target != nil {
		r.followKey(other, target)
		column.Type = target.Type
	}
}

// tableNamed looks for a table in the source, and then in a bounded number of the files of other sources.
func (r *reader) tableNamed(name string) *alchemyTable {
	if t := r.alchemy.byName[name]; t != nil || len(r.alchemy.isSearched) == mostSearched || !r.spend(len(r.files)/scanStep) {
		return t
	}
	var candidates []string
	for file := range r.files {
		isAlike := stemOf(file) != "__init__" && strings.HasSuffix(file, ".py") && isCalledLike(file, name) && MayDependOn(r.source, file)
		if !isPartOf(r.source, file) && (isAlike || usualSourceOf(file) != "") {
			candidates = append(candidates, file)
		}
	}
	for _, file := range likeliestFirst(nearestFirst(candidates, r.source), name) {
		if r.alchemy.byName[name] != nil || len(r.alchemy.isSearched) == mostSearched {
			break
		}
		if !r.alchemy.isSearched[file] {
			r.alchemy.isSearched[file] = true
			r.readAlchemyTables(file)
		}
	}
	return r.alchemy.byName[name]
}

func (r *reader) readAlchemyTables(file string) {
	for _, at := range r.definitions(r.load(file)) {
		if s := at.statement(); s.Value != nil && s.Value.LastName() == "Table" {
			r.plainTable(r.bound(at.scope, at.index))
		} else if s.Body != nil {
			if c := r.bound(at.scope, at.index).class; c != nil && r.isMapped(c) {
				r.mappedTable(c)
			}
		}
	}
}
