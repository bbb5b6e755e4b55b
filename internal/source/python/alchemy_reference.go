package python

// This file types SQLAlchemy's foreign keys as the columns that they lead to.

import (
	"strings"

	"github.com/countersign/countersign/internal/source/schema"
)

// finishAlchemyTables gives the foreign keys of the tables so far the types of their targets.
func (r *reader) finishAlchemyTables() {
	for _, t := range r.alchemy.tables {
		for _, column := range t.Columns {
			r.followKey(t, column)
		}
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
	const mostSearched = 40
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
