package migration

// This file follows a changelog of Liquibase to its files of SQL, and says what its other changes may do.

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
)

// included returns the files of SQL that a master changelog runs on a database, in order.
func (l *loader) included(master string, dialect schema.Dialect) []string {
	w := &changelogWalk{loader: l, dialect: dialect, isSeen: map[string]bool{}}
	w.include(master)
	return w.scripts
}

type changelogWalk struct {
	*loader
	dialect schema.Dialect
	isSeen  map[string]bool
	scripts []string
}

func (w *changelogWalk) include(name string) {
	if w.isSeen[name] {
		return
	}
	w.isSeen[name] = true
	if isSQL(name) {
		w.scripts = append(w.scripts, name)
		return
	}
	elements, problem := parseChangelog(name, w.text(name))
	if problem != nil {
		w.note(faultOf(*problem, w.text(name)))
	}
	w.follow(elements)
}

// note keeps a doubt once, though the changelog is walked for each database that it may be for.
func (w *changelogWalk) note(d schema.Doubt) {
	if !w.isNoted[d.Pos] {
		w.isNoted[d.Pos], w.doubts = true, append(w.doubts, d)
	}
}

func (w *changelogWalk) follow(elements []*element) {
	for _, e := range elements {
		if !runsOn(e.attributes["dbms"], w.dialect) || e.attributes["ignore"] == "true" {
			continue
		}
		switch e.name {
		case "changeSet":
			w.follow(e.children)
		case "include", "sqlFile":
			w.includeFile(e)
		case "includeAll":
			w.includeFolder(e)
		case "rollback", "preConditions", "property", "comment":
		default:
			text := e.String()
			w.note(schema.Doubt{Pos: e.pos, Reason: "the change is not written in SQL", Text: text, Names: schema.NamesIn(text)})
		}
	}
}

// places returns the paths that an element may mean, the likeliest first. A path on the class path starts at some folder above.
func (w *changelogWalk) places(e *element) []string {
	target := cmp.Or(e.attributes["file"], e.attributes["path"])
	target = strings.TrimPrefix(strings.TrimPrefix(target, "classpath*:"), "classpath:")
	target = strings.ReplaceAll(target, `\`, "/")
	var places []string
	for _, folder := range tree.Above(w.files, e.pos.Path) {
		places = append(places, path.Join(folder, target))
	}
	if e.attributes["relativeToChangelogFile"] != "true" {
		// The changelog's own folder is the least likely start of such a path.
		places = append(places[1:], places[0])
	}
	return places
}

func (w *changelogWalk) includeFile(e *element) {
	places := w.places(e)
	if i := slices.IndexFunc(places, func(name string) bool { _, exists := w.files[name]; return exists }); i >= 0 {
		w.include(places[i])
	} else {
		w.note(doubtOfMissing(e))
	}
}

func (w *changelogWalk) includeFolder(e *element) {
	for _, folder := range w.places(e) {
		names := slices.Sorted(w.files.Below(folder))
		for _, name := range names {
			if (isSQL(name) || isStructured(name)) && strings.HasSuffix(name, e.attributes["endsWithFilter"]) {
				w.include(name)
			}
		}
		if len(names) > 0 {
			return
		}
	}
}

func doubtOfMissing(e *element) schema.Doubt {
	reason := fmt.Sprintf("the file %s is not found", contract.Quote(cmp.Or(e.attributes["file"], e.attributes["path"])))
	return schema.Doubt{Pos: e.pos, Reason: reason, Text: e.String(), MayChangeAny: true}
}

// String returns all that an element says, wherever it stands.
func (e *element) String() string {
	parts := []string{e.name}
	for _, key := range slices.Sorted(maps.Keys(e.attributes)) {
		parts = append(parts, key+"="+e.attributes[key])
	}
	for _, child := range e.children {
		parts = append(parts, child.String())
	}
	return strings.Join(append(parts, strings.Fields(e.text)...), " ")
}

// takingChanges are the changes of Liquibase that can break a promise about a table.
var takingChanges = []string{
	"dropColumn", "renameColumn", "mergeColumns", "modifyDataType", "dropNotNullConstraint", "dropPrimaryKey", "dropUniqueConstraint",
	"dropCheckConstraint", "disableCheckConstraint", "dropTable", "renameTable", "dropView", "renameView", "dropMaterializedView",
}

func doubtsOfChangelog(name, text string) []schema.Doubt {
	elements, problem := parseChangelog(name, text)
	if problem != nil {
		fault := faultOf(*problem, text)
		fault.MayChangeAny, fault.Names = false, schema.NamesIn(text)
		return []schema.Doubt{fault}
	}
	var doubts []schema.Doubt
	for _, set := range elements {
		if set.name == "changeSet" && set.attributes["ignore"] != "true" {
			for _, change := range set.children {
				doubts = append(doubts, doubtsOfChange(change)...)
			}
		}
	}
	return doubts
}

func doubtsOfChange(e *element) []schema.Doubt {
	if e.name == "sql" {
		return doubtsOfSQL(e.text, e.pos)
	}
	isTaking := slices.Contains(takingChanges, e.name) || e.name == "dropIndex" && uniqueName.MatchString(e.attributes["indexName"]) ||
		e.name == "createView" && e.attributes["replaceIfExists"] == "true"
	if !isTaking {
		return nil
	}
	table := cmp.Or(e.attributes["tableName"], e.attributes["oldTableName"], e.attributes["viewName"], e.attributes["oldViewName"],
		e.attributes["indexName"])
	return []schema.Doubt{doubtOfOperation(e.name, e.pos, e.String(), []string{table})}
}
