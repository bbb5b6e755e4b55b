package lookml

// This file has what the SQL of a view means only once an explore has joined it with others.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// unnesting matches the SQL of a join whose rows are the elements of an array.
var unnesting = regexp.MustCompile(`(?i)\b(unnest|flatten|explode)\s*\(`)

// noteMembers notes what an explore and its joins say of views.
func (f *File) noteMembers(explore *block) {
	for _, member := range membersOf(explore) {
		view := cmp.Or(member.text("from"), nameOf(member))
		if unnesting.MatchString(member.text("sql")) {
			f.unnested[view] = true
		} else if view != nameOf(member) {
			f.aliases[nameOf(member)] = append(f.aliases[nameOf(member)], view)
		}
	}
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
