package lookml

// This file has what the SQL of a view means only once an explore has joined it with others.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	// unnesting matches the start of a call whose rows are the elements of an array.
	unnesting = regexp.MustCompile(`(?i)\b(unnest|flatten|explode)\s*\($`)
	// rowsAlias captures the names that follow such a call. Databricks has one for the rows and one for their column.
	rowsAlias = regexp.MustCompile("(?i)^[\\s)]*(?:with\\s+ordinality\\s+)?(?:as\\s+|(\\w+)\\s+as\\s+)?[\"`]?(\\w+)")
)

// unnestsAs reports whether the SQL of a join gives a name to the elements of an array.
func unnestsAs(sql, name string) bool {
	const reach = 100
	// open has, for each bracket that is open, whether it belongs to such a call.
	var open []bool
	for i, c := range sql {
		switch last := len(open) - 1; {
		case c == '(':
			open = append(open, unnesting.MatchString(sql[max(0, i-reach):i+1]))
		case c == ')' && last >= 0:
			if open[last] {
				m := rowsAlias.FindStringSubmatch(sql[i:min(len(sql), i+reach+len(name))])
				if m != nil && (strings.EqualFold(m[1], name) || strings.EqualFold(m[2], name)) {
					return true
				}
			}
			open = open[:last]
		}
	}
	return false
}

// noteMembers notes what an explore and its joins say of views.
func (f *File) noteMembers(explore *block) {
	for _, member := range membersOf(explore) {
		view := cmp.Or(member.text("from"), member.text("view_name"), nameOf(member))
		if unnestsAs(member.text("sql"), nameOf(member)) {
			f.unnested[view] = true
			continue
		}
		f.queried[view] = true
		if view != nameOf(member) {
			f.aliases[nameOf(member)] = append(f.aliases[nameOf(member)], view)
		}
	}
}

// isOnlyUnnested reports whether explores fill a view from an array, and none takes it from a table.
func (t *translation) isOnlyUnnested(view string) bool {
	return t.project.FileWith(Definition{Unnested, view}) != nil && t.project.FileWith(Definition{Queried, view}) == nil
}

// membersOf returns an explore and its joins.
func membersOf(explore *block) []*block {
	members := []*block{explore}
	for _, c := range explore.children {
		if c.key == "join" {
			members = append(members, c)
		}
	}
	return members
}

// qualifiedName matches users.city, also with quotes. The first group is the qualifier, and the second all that follows it.
var qualifiedName = regexp.MustCompile("[\"`]?(\\w+)[\"`]?((?:\\.(?:\\w+|\"[^\"\n]+\"|`[^`\n]+`))+)")

// writeOtherViews writes a query for each column of another view that the SQL from an offset on names outright, as in users.city.
func (w *writer) writeOtherViews(from int, ownAlias string) {
	sql := w.sql.String()
	isDone := map[string]bool{}
	for _, at := range qualifiedName.FindAllStringSubmatchIndex(sql[from:], -1) {
		qualifier, path := sql[from+at[2]:from+at[3]], sql[from+at[4]:from+at[5]]
		if strings.EqualFold(qualifier, ownAlias) || '0' <= qualifier[0] && qualifier[0] <= '9' || isDone[qualifier+path] {
			continue
		}
		isDone[qualifier+path] = true
		w.line = w.statement.Line(from + at[0])
		for _, view := range w.viewsCalled(qualifier) {
			w.write("\n; select other", path, " from ")
			w.borrowTable(view)
			w.write("\n as other")
		}
	}
}

// viewsCalled returns the names of the views that a qualifier may stand for.
func (t *translation) viewsCalled(qualifier string) (views []string) {
	for _, name := range slices.Compact([]string{qualifier, strings.ToLower(qualifier)}) {
		candidates := []string{name}
		if file := t.project.FileWith(Definition{Alias, name}); file != nil {
			candidates = append(candidates, file.aliases[name][:min(len(file.aliases[name]), maxBases)]...)
		}
		views = append(views, slices.DeleteFunc(candidates, func(view string) bool { return t.view(view) == nil })...)
	}
	return views
}
