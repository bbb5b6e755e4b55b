package lookml

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/countersign/countersign/internal/sql/query"
)

// A Project finds what other files define. Its methods return nil if none does.
type Project interface {
	FileWith(Definition) *File
	Manifest() *File
}

// A translation is the work on one file.
type translation struct {
	file      *File
	project   Project
	templates map[*block]template
	// budget is roughly the number of bytes that may still be written. Once it is spent, references and branches are unknown.
	budget int
}

const budgetAtLeast, budgetPerByte = 1 << 20, 32

// Statements returns SQL that reads the columns which the file's views and explores do.
func (f *File) Statements(project Project) (statements []Statement) {
	t := &translation{file: f, project: project, templates: map[*block]template{}, budget: budgetAtLeast + budgetPerByte*f.size}
	for _, b := range f.root.children {
		switch {
		case b.key == "view":
			statements = append(statements, t.variantsOf(b, (*writer).writeView)...)
		case b.key == "explore" && namesColumns(b):
			statements = append(statements, t.variantsOf(b, (*writer).writeExplore)...)
		case b.key == "datagroup":
			statements = append(statements, t.variantsOf(b, (*writer).writeOwnQueries)...)
		}
	}
	return statements
}

func (t *translation) variantsOf(b *block, write func(*writer, *block)) (statements []Statement) {
	for variant, variants := 0, 1; variant < variants; variant++ {
		w := &writer{translation: t, line: b.line, variant: variant}
		write(w, b)
		variants = w.variants
		if variant+1 < variants && (variant+1 == maxVariants || t.budget < 0) {
			// The branches that are left may name any column. A bracket that is never closed has the resolver say so.
			w.write(" (")
			variants = 0
		}
		if w.statement.SQL = w.sql.String(); w.statement.SQL != "" {
			statements = append(statements, w.statement)
		}
	}
	return statements
}

// view returns the definition of a view, or nil.
func (t *translation) view(name string) *block {
	if t.file.HasView(name) {
		return t.file.views[name]
	}
	if file := t.project.FileWith(Definition{View, name}); file != nil {
		return file.views[name]
	}
	return nil
}

// maxBases bounds the number of views that one can inherit from.
const maxBases = 32

// lineage returns a view, the one that it refines and those that they extend, each before those that it overrides.
func (t *translation) lineage(view *block) (views []*block) {
	isListed := map[*block]bool{nil: true}
	for pending := []*block{view}; len(pending) > 0 && len(views) < maxBases; {
		next := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; isListed[next] {
			continue
		}
		views, isListed[next] = append(views, next), true
		if name, isRefinement := strings.CutPrefix(next.value, "+"); isRefinement {
			pending = append(pending, t.view(name))
		}
		if extends := next.child("extends"); extends != nil {
			for _, name := range extends.items[:min(len(extends.items), maxBases)] {
				pending = append(pending, t.view(name))
			}
		}
	}
	return views
}

// inherited returns the first thing that a function finds in a view's lineage, or nil.
func (t *translation) inherited(view *block, find func(*block) *block) *block {
	for _, each := range t.lineage(view) {
		if found := find(each); found != nil {
			return found
		}
	}
	return nil
}

// ownTable returns the parameter that says where a view's rows come from, or nil.
func ownTable(view *block) *block {
	return cmp.Or(view.child("derived_table"), view.child("sql_table_name"))
}

func nameOf(view *block) string { return strings.TrimPrefix(view.value, "+") }

// aliasOf keeps the resolver from taking the name of a view for a keyword.
func aliasOf(name string) string {
	if reserved[name] {
		return "view_" + name
	}
	return name
}

var reserved = map[string]bool{"case": true, "order": true, "group": true, "from": true, "select": true, "end": true, "join": true}

// table writes the table of a view, without an alias.
func (w *writer) table(view *block) {
	alias := aliasOf(nameOf(view))
	switch table := w.inherited(view, ownTable); {
	case table == nil && w.isOnlyUnnested(nameOf(view)):
		// The array is read where it is joined, and with it all of its fields.
		w.write(noTable)
	case table == nil:
		w.write(nameOf(view))
	case table.key == "sql_table_name":
		w.code(table, view, alias)
		w.write("\n")
	case table.child("sql") != nil:
		w.write("(")
		w.code(table.child("sql"), view, alias)
		w.write("\n)")
	default:
		w.write(noTable)
	}
}

// writeView writes "SELECT 1 FROM table AS view WHERE (field), (field)".
func (w *writer) writeView(view *block) {
	table := w.inherited(view, ownTable)
	if table == nil && view.text("extension") == "required" {
		return
	}
	w.writeOwnQueries(view.child("derived_table"))
	alias := aliasOf(nameOf(view))
	w.write("select 1 from ")
	w.table(view)
	w.write(" as ", alias, " where true")
	if table != nil && table.key == "sql_table_name" {
		// Each table that the view may have is written with each variant of the fields.
		tables := max(w.variants, 1)
		w.variant, w.variants = w.variant/tables, 1
		defer func() { w.variants *= tables }()
	}
	fieldsStart := w.sql.Len()
	views := w.lineage(view)
	for i, each := range views {
		// The fields of a base are read in its own file, as long as it has the same table.
		if i > 0 && table != nil && w.inherited(each, ownTable) == table {
			continue
		}
		w.line = view.line
		for _, field := range each.children {
			if w.budget--; fieldKeys[field.key] && (i == 0 || w.budget > 0) {
				w.field(field, views, i, alias)
			}
		}
	}
	if w.file.Fault != nil || w.budget <= 0 && len(views) > 1 {
		w.write(", ", query.Hole)
	}
	w.writeOtherViews(fieldsStart, alias)
}

// field writes what a field of views[owner] reads.
func (w *writer) field(field *block, views []*block, owner int, alias string) {
	hasOther := false
	for i, view := range views {
		other := view.named[field.value]
		if i < owner && other.child("sql") != nil && !strings.Contains(other.text("sql"), "${EXTENDED}") {
			return
		}
		hasOther = hasOther || i > owner && other != nil
	}
	w.moveTo(field.file, field.line)
	if w.conditions(field, views[0], alias) == 0 && !hasOther && hasDefaultSQL(field) {
		w.write(", ", alias, ".", field.value)
	}
}

// hasDefaultSQL reports whether a field without SQL reads the column of its own name.
func hasDefaultSQL(field *block) bool {
	switch kind := field.text("type"); field.key {
	case "dimension", "dimension_group":
		return kind != "distance" && kind != "duration"
	case "measure":
		return kind != "" && kind != "count" && kind != "list" && kind != "period_over_period"
	}
	return false
}

// conditions writes all the SQL within a block as operands, and returns how many there are.
func (w *writer) conditions(b *block, view *block, alias string) (count int) {
	for _, c := range b.children {
		if isSQL(c.key) {
			w.write(", (")
			w.code(c, view, alias)
			w.write("\n)")
			count++
		}
		count += w.conditions(c, view, alias)
	}
	return count
}

// writeOwnQueries writes the whole statements within a block, such as the trigger of a derived table. The block may be nil.
func (w *writer) writeOwnQueries(b *block) {
	if b == nil {
		return
	}
	for _, c := range b.children {
		if isSQL(c.key) && c.key != "sql" {
			w.code(c, nil, "derived")
			w.write("\n;")
		}
		w.writeOwnQueries(c)
	}
}

var (
	// harmless matches what a condition is made of that only compares fields.
	harmless = regexp.MustCompile(`(?i)\$\{\w+\.\w+\}|'[^']*'|\b(and|or|not|is|null|in|true|false)\b`)
	letter   = regexp.MustCompile(`[\pL_]`)
)

// namesColumns reports whether the SQL of an explore may name a column itself, and not only through fields.
func namesColumns(b *block) bool {
	for _, c := range b.children {
		if isSQL(c.key) && letter.MatchString(harmless.ReplaceAllString(c.value, "")) || namesColumns(c) {
			return true
		}
	}
	return false
}

// writeExplore writes "SELECT 1 FROM table AS explore, table AS join WHERE (condition), (condition)".
func (w *writer) writeExplore(explore *block) {
	members := membersOf(explore)
	w.write("select 1 from ")
	for _, member := range members {
		w.member(member)
	}
	w.write(" where true")
	for _, member := range members {
		for _, c := range member.children {
			if isSQL(c.key) && c.key != "sql" && c.key != "sql_table_name" {
				w.write(", (")
				w.code(c, nil, aliasOf(nameOf(member)))
				w.write("\n)")
			}
		}
	}
}

// member writes the table of an explore or of one of its joins.
func (w *writer) member(member *block) {
	w.line = member.line
	alias := aliasOf(cmp.Or(member.text("view_name"), nameOf(member)))
	if own := member.child("sql"); own != nil {
		w.write(" ")
		w.code(own, nil, alias)
		w.write("\n")
		return
	}
	if member.key == "join" {
		w.write(", ")
	}
	name := cmp.Or(member.text("from"), member.text("view_name"), nameOf(member))
	if table := member.child("sql_table_name"); table != nil {
		w.code(table, nil, alias)
	} else if w.view(name) == nil {
		w.write(name)
	} else {
		w.borrowTable(name)
	}
	w.write("\n as ", alias)
}
