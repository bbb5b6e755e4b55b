package lineage

import (
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/sql/jinja"
)

// A hook is a template of SQL that dbt runs before or after a model, or a whole run. It counts for the file in which it is written.
type hook struct {
	template string
	line     int
}

// isHookKey reports whether a setting holds hooks, or the header that runs before a model.
// dbt takes each name with hyphens and with underscores.
func isHookKey(key string) bool {
	switch strings.ReplaceAll(strings.TrimPrefix(key, "+"), "_", "-") {
	case "pre-hook", "post-hook", "on-run-start", "on-run-end", "sql-header":
		return true
	}
	return false
}

// hooksOf returns the hooks of a dbt_project.yml or a property file.
func hooksOf(name string, doc *document.Node) []hook {
	if path.Base(name) != dbt.ProjectFile {
		return hooksIn(doc, "columns", "meta", "vars")
	}
	// Below the top, a key without a plus may be the name of a folder.
	blocks := slices.DeleteFunc(slices.Clone(doc.Entries()), func(e document.Entry) bool { return e.Key == "vars" })
	return hooksIn(document.MapOf(contract.Start(name), blocks), "+meta")
}

// hooksIn returns the hooks at any depth, other than under some keys.
func hooksIn(n *document.Node, skipped ...string) (hooks []hook) {
	if n.Kind() == document.List {
		for _, item := range n.Items() {
			hooks = append(hooks, hooksIn(item, skipped...)...)
		}
	}
	for _, e := range n.Entries() {
		switch {
		case isHookKey(e.Key):
			hooks = append(hooks, statedHooks(e.Value)...)
		case !slices.Contains(skipped, e.Key):
			hooks = append(hooks, hooksIn(e.Value, skipped...)...)
		}
	}
	return hooks
}

// statedHooks reads a text, a map with the key sql, or a list of those.
func statedHooks(n *document.Node) (hooks []hook) {
	for _, item := range n.Items() {
		if item.Kind() == document.Map {
			item = at(item, "sql")
		}
		if item.Kind() == document.Scalar {
			hooks = append(hooks, hook{item.Text(), item.Pos.Line})
		}
	}
	return hooks
}

// noteHooks is statedHooks for an argument of config().
func (d *dbtContext) noteHooks(c *jinja.Call, value jinja.Value) {
	items := []jinja.Value{value}
	if list, isList := value.(*jinja.List); isList {
		items = c.Items(list)
	}
	for _, item := range items {
		if dict, isDict := item.(*jinja.Dict); isDict {
			item, _ = dict.Get("sql")
		}
		if h := (hook{c.Text(item), c.Line()}); item != nil && !slices.Contains(d.hooks, h) && c.Spend(len(h.template)+askingBytes) {
			d.hooks = append(d.hooks, h)
		}
	}
}

// addHooks adds what hooks read. Most only grant or tidy up, so what is unknown in one counts only if it concerns a relation.
func (u *union) addHooks(hooks []hook) {
	d := u.context
	for _, h := range hooks {
		if reason, hasHole := u.holes.In(h.template); hasHole {
			// An unknown macro has written a part of the hook, while the model's own template was rendered.
			written := &union{context: d, query: &Query{Unknown: []Unknown{{reason, h.line}}}}
			written.finish(u.handed)
			u.addAtLine(written.query, h.line)
		}
		named := len(d.relations)
		d.sideQueries = nil
		own := &union{context: d, query: &Query{}}
		own.addTemplate(h.template)
		own.finish(slices.Concat(d.relations[named:], own.handed))
		u.addAtLine(own.query, h.line)
	}
}

// addAtLine adds the reads of another query as if it stood on one line.
func (u *union) addAtLine(other *Query, line int) {
	for _, read := range other.Reads {
		i := u.readOf(read.Relation, line)
		if read.All {
			u.query.Reads[i].widen(read.Reason, line)
		}
		if unknown := (Unknown{read.Reason, line}); read.Reason != "" && !slices.Contains(u.query.Unknown, unknown) {
			u.addUnknown(unknown)
		}
		for _, c := range read.Columns {
			if _, isThere := u.columnAt[readColumn{i, c.Name}]; !isThere {
				u.addColumn(i, c.Name, line)
			}
		}
	}
}
