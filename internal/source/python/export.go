package python

// This file finds the classes that a module offers under a name without declaring them, as it does once they have moved.

import (
	"regexp"
	"strings"

	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
)

// exportedTables returns the tables of what a module imports for others to use, or gives a second name.
func (r *reader) exportedTables(s *scope, isListed map[*class]bool) (all []*schema.Table) {
	// Models import much for their own use, which is not worth a fetch. In a file that somebody has named, any class may be the one meant.
	isNamed, uses := usualSourceOf(s.module.path) == "", countWords(s.module.text)
	for i, statement := range s.body {
		isImported := statement.Kind == syntax.Import && statement.Member != "" && (isNamed || uses[statement.Name] == 1)
		isAlias := statement.Kind == syntax.Assignment && statement.Value != nil && statement.Value.Kind == syntax.Name
		last, _ := s.lastBinding(statement.Name, len(s.body))
		if (isImported || isAlias) && last == i && !isForTypeChecker(statement.Condition) {
			all = append(all, r.tablesExportedAt(place{s, i}, isListed)...)
		}
	}
	return all
}

func (r *reader) tablesExportedAt(at place, isListed map[*class]bool) []*schema.Table {
	v, name := r.bound(at.scope, at.index), at.statement().Name
	if v.kind == instanceKind && v.isNamed("DataFrameSchema") && !isPartOf(r.source, v.pos.Path) {
		return r.frameSchemaTables(at)
	}
	c := v.class
	if c == nil || c.at.module.path == "" {
		return nil
	}
	isOwn := isPartOf(r.source, c.at.module.path)
	if r.isDjangoModel(c) || r.isMapped(c) {
		// A table of the database is found by its name, so it must stand in one source only, and there once.
		if isOwn || isListed[c] || usualSourceOf(c.at.module.path) != "" {
			return nil
		}
		isListed[c] = true
		return r.tablesOfClass(c)
	}
	if name == c.name && (isOwn || isListed[c]) {
		return nil
	}
	isListed[c] = isListed[c] || name == c.name
	tables := r.tablesOfClass(c)
	for _, t := range tables {
		t.Class, t.Uses = name, append(t.Uses, strings.ToLower(c.name))
	}
	return tables
}

// word keeps a quote or a dot before a name, so that an entry of __all__ and a part of a module's path do not count as its use.
var word = regexp.MustCompile(`["'.]?\w+`)

func countWords(text string) map[string]int {
	counts := map[string]int{}
	for _, found := range word.FindAllString(text, -1) {
		counts[found]++
	}
	return counts
}
