package lookml

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/sql/query"
)

// A Statement is SQL that reads what a view or an explore does. It has query.Hole for what is not known.
type Statement struct {
	SQL string
	// starts has the offset at which each piece of the SQL starts, and lines the line of the file that it stems from.
	starts, lines []int
}

// Line returns the line of the file that an offset of the SQL stems from.
func (s Statement) Line(offset int) int {
	after, _ := slices.BinarySearch(s.starts, offset+1)
	if after == 0 {
		return 1
	}
	return s.lines[after-1]
}

const (
	// noColumn is an operand that reads nothing, and noTable is a table that does.
	noColumn = " (null) "
	noTable  = " (values (null)) "
	// maxVariants bounds the number of statements for one view or explore, and maxReferences the length of a chain of references.
	maxVariants   = 32
	maxReferences = 16
)

// A writer writes one variant of a statement. A variant takes one branch of each choice.
type writer struct {
	*translation
	statement Statement
	sql       strings.Builder
	// line is the last line of the file that was written. It stands for text that other files lend.
	line int
	// variant picks the branches, and variants is the number that it takes for each branch to be picked once.
	variant, variants int
	// depth counts the references that are being expanded.
	depth int
}

// write adds SQL that stems from the same line as that before it.
func (w *writer) write(sql ...string) {
	w.statement.starts = append(w.statement.starts, w.sql.Len())
	w.statement.lines = append(w.statement.lines, w.line)
	for _, each := range sql {
		w.budget -= len(each)
		w.sql.WriteString(each)
	}
}

// moveTo notes that what follows stems from a line of some file.
func (w *writer) moveTo(file *File, line int) {
	if file == w.file && w.depth == 0 {
		w.line = line
	}
}

// A place is where a template stands: in a file, and in a view or an explore whose table has an alias.
type place struct {
	file      *File
	view      *block
	alias     string
	variables variables
	// combines is set if the variants can take each combination of the choices. If not, they take each branch once.
	combines bool
}

// code writes the SQL of a parameter.
func (w *writer) code(b *block, view *block, alias string) {
	at := place{file: b.file, view: view, alias: alias, variables: variables{}}
	w.collect(w.templateOf(b), at.variables, 0)
	w.codeAt(b, at)
}

func (w *writer) codeAt(b *block, at place) {
	at.file, at.combines = b.file, true
	at.combines = w.count(w.templateOf(b), at) <= maxVariants
	w.variants = max(w.variants, w.count(w.templateOf(b), at))
	w.template(w.templateOf(b), at, w.variant)
}

func (t *translation) templateOf(b *block) template {
	if t.templates[b] == nil {
		t.templates[b] = parseTemplate(strings.TrimRight(b.value, spaces+";"), b.line)
	}
	return t.templates[b]
}

// count returns the number of variants that a template needs.
func (w *writer) count(t template, at place) int {
	total := 1
	w.budget -= len(t)
	for _, p := range t {
		if ways := w.ways(p, at); at.combines {
			total = min(total*ways, maxVariants+1)
		} else {
			total = max(total, ways)
		}
	}
	return total
}

// ways returns the number of variants that a piece needs.
func (w *writer) ways(p piece, at place) int {
	sum := 0
	for _, branch := range p.branches {
		sum += w.count(branch, at)
	}
	if p.kind == parameter {
		sum = len(w.values(p.text, at.view))
	}
	if p.kind == variable {
		sum = len(at.variables[p.text])
	}
	return max(sum, 1)
}

func (w *writer) template(t template, at place, rest int) {
	for _, p := range t {
		variant := rest
		if at.combines {
			ways := w.ways(p, at)
			variant, rest = rest%ways, rest/ways
		}
		w.moveTo(at.file, p.line)
		switch p.kind {
		case plain:
			for i, line := range slices.Collect(strings.Lines(p.text)) {
				w.moveTo(at.file, p.line+i)
				w.write(line)
			}
		case choice:
			w.choose(p.branches, at, variant)
		case parameter:
			values := w.values(p.text, at.view)
			w.write(values[min(variant, len(values)-1)])
		case variable:
			if values := at.variables[p.text]; at.combines || len(values) == 1 {
				w.oneOf(values, variant)
			} else {
				w.write(query.Hole)
			}
		case number:
			w.oneOf([]string{noColumn}, variant)
		case assignment:
		case substitution:
			w.substitute(p.text, at)
		case constant:
			w.constant(p.text, at)
		case unknown:
			w.write(query.Hole)
		}
	}
}

func (w *writer) choose(branches []template, at place, variant int) {
	for i, branch := range branches {
		count := w.count(branch, at)
		if variant < count || i == len(branches)-1 {
			w.template(branch, at, variant)
			return
		}
		variant -= count
	}
}

// values returns what a parameter can put into the SQL. Only one of the type unquoted can name a column.
func (w *writer) values(name string, view *block) []string {
	if other, field, isQualified := strings.Cut(name, "."); isQualified {
		view, name = w.view(other), field
	}
	definition := w.inherited(view, func(b *block) *block { return b.named[name] })
	if definition != nil && definition.text("type") != "unquoted" {
		return []string{noColumn}
	}
	if definition.child("allowed_value") == nil {
		return []string{query.Hole}
	}
	w.budget -= len(definition.children)
	var values []string
	for _, c := range definition.children {
		if c.key == "allowed_value" {
			values = append(values, c.text("value"))
		}
	}
	return values
}

// expand calls a function that writes what a reference stands for, unless that is beyond the bounds.
func (w *writer) expand(write func()) {
	if w.depth == maxReferences || w.budget < 0 {
		w.write(query.Hole)
		return
	}
	w.depth++
	write()
	w.depth--
}

// constantNamed returns the value of a constant, or nil.
func (t *translation) constantNamed(name string) *block {
	if manifest := t.project.Manifest(); manifest != nil {
		return manifest.constants[name]
	}
	return nil
}

func (w *writer) constant(name string, at place) {
	value := w.constantNamed(name)
	if value == nil {
		w.write(query.Hole)
		return
	}
	w.expand(func() { w.codeAt(value, at) })
}

func (w *writer) substitute(name string, at place) {
	other, isTable := strings.CutSuffix(name, ".SQL_TABLE_NAME")
	switch {
	case name == "TABLE":
		w.write(at.alias)
	case isTable:
		w.borrowTable(other)
	case name == "SQL_TABLE_NAME":
		w.write("looker_scratch.", at.alias)
	default:
		// A field is read where it is defined.
		w.write(noColumn)
	}
}

// borrowTable writes the table of another view. A derived table reads for itself, unless a star lets more through.
func (w *writer) borrowTable(name string) {
	view := w.view(name)
	derived := w.inherited(view, ownTable).child("sql")
	switch {
	case view == nil:
		w.write(query.Hole)
	case derived != nil && !mayPassColumns(derived.value):
		w.budget -= len(derived.value) / 16
		w.write(noTable)
	default:
		w.expand(func() { w.table(view) })
	}
}

func mayPassColumns(sql string) bool {
	return strings.Count(sql, "*") > strings.Count(sql, "(*)") || strings.Contains(sql, "{%") || strings.Contains(sql, "@{")
}
