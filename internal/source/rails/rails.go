// Package rails reads db/schema.rb, the file into which Ruby on Rails dumps a database. It runs no Ruby: the file is a list of calls.
package rails

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/schema"
)

// Read returns the tables of a schema.rb. The dialect is taken where the file shows none, and PostgreSQL where neither tells one.
func Read(path, text string, dialect schema.Dialect) *schema.Schema {
	text = strings.TrimPrefix(text, "\ufeff")
	var calls []call
	for _, tokens := range statementsIn(lex(text)) {
		calls = append(calls, readCall(tokens))
	}
	r := reader{
		path:    path,
		dialect: cmp.Or(dialectOf(calls), dialect, schema.PostgreSQL),
		era:     eraOf(calls),
		enums:   map[string]enum{},
		columns: map[columnID]*schema.Column{},
	}
	for _, c := range calls {
		r.read(c)
	}
	if r.table != nil {
		r.doubt(r.opening, "the table has no `end`", true)
	}
	r.addUndumped(text)
	return &schema.Schema{Dialect: r.dialect, Tables: r.Tables(nil), Doubts: r.doubts}
}

type reader struct {
	catalog.Catalog
	path    string
	dialect schema.Dialect
	era     era
	enums   map[string]enum
	columns map[columnID]*schema.Column
	doubts  []schema.Doubt

	// table is the one whose block is open, and opening the call that has opened it.
	table   *catalog.Table
	opening call
	// blocks counts the other blocks that are open within it.
	blocks int
}

type columnID struct {
	table *catalog.Table
	name  string
}

type enum struct {
	values []string
	pos    contract.Position
}

func (r *reader) pos(c call) contract.Position {
	return contract.Position{Path: r.path, Line: c.tokens[0].line, Column: c.tokens[0].column}
}

func (r *reader) read(c call) {
	switch {
	case c.method == "create_table":
		r.createTable(c)
	case r.table != nil:
		r.readInTable(c)
	case c.method == "ActiveRecord" && c.opensBlock, c.method == "end":
	case c.fault != "" && (mayMatter(c.method) || c.hasUnclosed()):
		r.doubt(c, c.fault, true)
	case c.method == "create_enum":
		_, name := splitName(c.argument(0).text)
		r.enums[name] = enum{c.argument(1).texts(), r.pos(c)}
	case c.method == "create_view", c.method == "create_virtual_table":
		r.addOpen(c.argument(0).text, c.method == "create_view", schema.Doubt{
			Pos: r.pos(c), Reason: "the dump does not list the columns that " + contract.Quote(c.method) + " gives", Text: c.String(),
		})
	case c.method == "add_index", c.method == "add_unique_constraint", c.method == "add_check_constraint":
		if t := r.Find(splitName(c.argument(0).text)); t != nil {
			c.method, c.items = strings.TrimPrefix(c.method, "add_"), c.items[min(1, len(c.items)):]
			r.addConstraint(t, c)
		}
	case takesAway(c):
		r.doubt(c, "a dump has no such call as "+contract.Quote(c.method), false)
	}
}

// addOpen adds a table of which only the name is known. The doubt has its definition as Text, so that it is new only when that is edited.
func (r *reader) addOpen(name string, isView bool, doubt schema.Doubt) {
	t := &catalog.Table{Table: schema.Table{IsView: isView, IsOpen: true, Pos: doubt.Pos}}
	t.Namespace, t.Name = splitName(name)
	r.Add(t)
	doubt.Names = []string{strings.ToLower(t.Name)}
	r.doubts = append(r.doubts, doubt)
}

// addUndumped adds the tables in whose place Rails has left a comment, as it does for one with a type that it does not know.
func (r *reader) addUndumped(text string) {
	pos := contract.Position{Path: r.path, Column: 1}
	for line := range strings.Lines(text) {
		pos.Line++
		if rest, isUndumped := strings.CutPrefix(line, `# Could not dump table "`); isUndumped {
			name, _, _ := strings.Cut(rest, `"`)
			r.addOpen(name, false, schema.Doubt{Pos: pos, Reason: "Rails could not dump the table", Text: strings.TrimSpace(line)})
		}
	}
}

func mayMatter(method string) bool {
	return slices.Contains([]string{"create_enum", "add_index", "add_unique_constraint", "add_check_constraint"}, method)
}

// takesAway reports whether a call that Rails would not have dumped may drop or change something.
func takesAway(c call) bool {
	verb, _, _ := strings.Cut(c.method, "_")
	if verb == "execute" {
		words := schema.NamesIn(c.argument(0).text)
		return c.fault != "" || slices.Contains(words, "drop") || slices.Contains(words, "alter") || slices.Contains(words, "rename")
	}
	return slices.Contains([]string{"drop", "remove", "rename", "change"}, verb)
}

// hasUnclosed reports whether a statement has swallowed the rest of the file.
func (c call) hasUnclosed() bool {
	depth := 0
	for _, t := range c.tokens {
		depth += nesting(t)
	}
	return depth > 0 || slices.ContainsFunc(c.tokens, func(t token) bool { return t.kind == unclosed })
}

func (r *reader) doubt(c call, reason string, isFault bool) {
	doubt := schema.Doubt{Pos: r.pos(c), Reason: reason, IsFault: isFault, Text: c.String(), MayChangeAny: c.hasUnclosed()}
	if doubt.Names = schema.NamesIn(doubt.Text); r.table != nil {
		doubt.Names = []string{strings.ToLower(r.table.Name)}
	}
	r.doubts = append(r.doubts, doubt)
}

// splitName parts a table's name from its schema.
func splitName(qualified string) (namespace, name string) {
	namespace, name, isQualified := strings.Cut(qualified, ".")
	switch {
	case !isQualified:
		return "", qualified
	case namespace == "public":
		return "", name
	}
	return namespace, name
}
