package python

// This file notes what may change a table in a way that the files do not tell.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// storageOptions are the attributes of fields, columns and models that bear on a table.
var storageOptions = strings.Fields("null nullable type name column db_table db_column max_length choices unique _unique dtype required")

// columnHolders are the attributes through which code reaches the columns of a model.
var columnHolders = strings.Fields("_meta __table__ c columns")

// doubtPatch notes an assignment that reaches into a finished model, such as Order._meta.get_field("total").null = True.
func (r *reader) doubtPatch(at place) {
	isPatch, root := false, at.statement().Target
	for ; root.X != nil; root = root.X {
		isPatch = isPatch || slices.Contains(columnHolders, root.Text)
	}
	if isPatch && slices.Contains(storageOptions, at.statement().Target.Text) && r.spend(len(at.module.text)/scanStep) {
		r.doubt(at.pos(), root.Text, "the model is altered after it is declared", at.module.line(at.statement().Line))
	}
}

// afterType matches the rest of a field's line from its first option, label or comment on.
var afterType = regexp.MustCompile(`(?s)\s*(,|\(\w+=|\(_\(|\(\s*$|\(\)|\)|#).*`)

// declarationAt returns the start of a field's declaration, which names its type.
func (r *reader) declarationAt(pos contract.Position) string {
	s := r.modules[pos.Path]
	if s == nil || !r.spend(len(s.module.text)/scanStep) {
		return ""
	}
	return strings.Join(strings.Fields(afterType.ReplaceAllString(s.module.line(pos.Line), "")), "")
}

// doubt notes, once, something about a class that the files do not tell.
func (r *reader) doubt(pos contract.Position, class, reason, text string) {
	d := schema.Doubt{Pos: pos, Reason: reason, Text: class + ": " + text, Names: []string{strings.ToLower(class)}}
	isSame := func(other schema.Doubt) bool { return other.Pos == pos && other.Text == d.Text }
	if r.spend(len(r.doubts)/scanStep) && !slices.ContainsFunc(r.doubts, isSame) {
		r.doubts = append(r.doubts, d)
	}
}

// doubtCondition notes a column that is only declared if a condition holds.
func (r *reader) doubtCondition(c *class, at place) {
	if s := at.statement(); s.Condition != "" {
		r.doubt(at.pos(), c.name, "a condition decides whether "+contract.Quote(s.Name)+" is declared", s.Condition+": "+s.Name)
	}
}
