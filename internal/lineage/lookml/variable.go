package lookml

// This file follows the variables of Liquid, as far as they hold constants and numbers.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/sql/query"
)

var (
	variableName = regexp.MustCompile(`^\w+$`)
	literal      = regexp.MustCompile(`^(?:'([^'{]*)'|"([^"{]*)"|(-?[\d.]+|true|false))$`)
	// noName matches what gives a number or a truth value: a last filter that calculates, or a question about the user's query.
	noName = regexp.MustCompile(`(?:\|\s*(?:plus|minus|times|divided_by|modulo|round|ceil|floor|abs|size)\s*(?::\s*[\w.-]+)?` +
		`|\._(?:in_query|is_selected|is_filtered))$`)
)

// assignmentOf reads what follows the word assign.
func assignmentOf(content string) piece {
	name, expression, _ := strings.Cut(content, "=")
	expression = strings.TrimSpace(expression)
	value := query.Hole
	if parts := literal.FindStringSubmatch(expression); parts != nil {
		value = strings.Join(parts[1:], "")
	} else if noName.MatchString(expression) {
		value = noColumn
	}
	return piece{kind: assignment, text: strings.TrimSpace(name), value: value}
}

// variables has, by name, each value that any branch of some SQL assigns.
type variables map[string][]string

// collect adds the assignments of a template, and of the constants that it uses.
func (w *writer) collect(t template, into variables, depth int) {
	w.budget -= len(t)
	for _, p := range t {
		for _, branch := range p.branches {
			w.collect(branch, into, depth)
		}
		switch values := into[p.text]; {
		case p.kind == assignment && len(values) == maxVariants:
			values[0] = query.Hole
		case p.kind == assignment && !slices.Contains(values, p.value):
			into[p.text] = append(values, p.value)
		case p.kind == constant && depth < maxReferences && w.budget > 0 && w.constantNamed(p.text) != nil:
			w.collect(w.templateOf(w.constantNamed(p.text)), into, depth+1)
		}
	}
}

// oneOf writes the value that a variant picks. Where values are joined into one name, the variants would miss most combinations.
func (w *writer) oneOf(values []string, variant int) {
	if len(values) == 0 || w.endsInName() && (len(values) > 1 || values[0] == noColumn) {
		w.write(query.Hole)
		return
	}
	w.write(values[min(variant, len(values)-1)])
}

// endsInName reports whether the SQL so far ends with a letter, a digit or an underscore.
func (w *writer) endsInName() bool {
	sql := w.sql.String()
	return variableName.MatchString(sql[max(0, len(sql)-1):])
}
