package postgres

// This file notes what cannot be followed.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

const (
	computedReason  = "the statement is put together when it runs"
	undecidedReason = "whether the statement runs depends on what the database holds"
)

type doubt struct {
	schema.Doubt
	// unlessMade is the name of a table that is dropped or altered IF EXISTS. If any script makes one, the catalog knows all about it.
	unlessMade string
}

func (d *database) Doubts() []schema.Doubt {
	var doubts []schema.Doubt
	for _, kept := range d.doubts {
		if kept.unlessMade == "" || !d.relationNames[kept.unlessMade] {
			kept.Names = slices.Compact(slices.Sorted(slices.Values(kept.Names)))
			doubts = append(doubts, kept.Doubt)
		}
	}
	return doubts
}

// doubt notes that the current statement may change the things of some names. A name with a hole stands for all that it could be.
func (d *database) doubt(reason string, names ...string) {
	d.note(doubt{Doubt: schema.Doubt{Pos: d.current.pos, Reason: reason}}, names)
}

func (d *database) note(n doubt, names []string) {
	n.Text = d.outermost.text
	if d.calls > 0 {
		// The function may be old, and the call is what has changed.
		n.Pos, n.Text = d.outermost.pos, n.Text+"\n"+d.current.text
	}
	for _, name := range names {
		if strings.Trim(name, hole+"_") == "" && hasHole(name) {
			n.MayChangeAny = true
		} else {
			n.Names = append(n.Names, d.namesLike(strings.ToLower(name))...)
		}
	}
	if len(n.Names) == 0 && !n.MayChangeAny {
		return
	}
	if i := len(d.doubts) - 1; i >= 0 {
		if last := &d.doubts[i]; last.Pos == n.Pos && last.Reason == n.Reason && last.Text == n.Text && last.unlessMade == n.unlessMade {
			last.Names, last.MayChangeAny = append(last.Names, n.Names...), last.MayChangeAny || n.MayChangeAny
			return
		}
	}
	d.doubts = append(d.doubts, n)
}

// namesLike returns the names in the catalog that a name could be once its holes are filled.
func (d *database) namesLike(name string) (names []string) {
	if !hasHole(name) {
		return []string{name}
	}
	pattern, err := regexp.Compile("(?i)^" + strings.ReplaceAll(regexp.QuoteMeta(name), hole, ".*") + "$")
	for r := range d.allRelations() {
		for _, candidate := range r.ownUses() {
			if !r.isPartition() && (err != nil || pattern.MatchString(candidate)) {
				names = append(names, strings.ToLower(candidate))
			}
		}
	}
	return names
}

// weakens is called for each change that takes something from a table or a type. That is a doubt if the statement may not run.
func (d *database) weakens(q qualified) {
	if d.isUndecided && q.namespace != temporaryNamespace {
		d.doubt(undecidedReason, q.name)
	}
}

// lacks is called where a statement changes something that the catalog lacks, which concerns the table or type of the last name.
func (d *database) lacks(c condition, name string, isOptional bool, concerned string) {
	switch {
	case hasHole(name):
		d.doubt(computedReason, concerned)
	case !isOptional && !d.raise(c):
		d.doubt(lackingReason(name), concerned)
	}
}

func (d *database) lacksRelation(q qualified, isOptional bool) {
	switch {
	case hasHole(q.namespace + q.name):
		d.doubt(computedReason, q.name)
	case isOptional:
		d.lacksOptional(q.name, d.current.pos)
	default:
		d.lacks(undefinedTable, q.name, false, q.name)
	}
}

// lacksOptional is called where a table is changed only if it exists, which it may although the files do not show it.
func (d *database) lacksOptional(name string, pos contract.Position) {
	if !hasHole(name) {
		d.note(doubt{schema.Doubt{Pos: pos, Reason: lackingReason(name)}, name}, []string{name})
	}
}

func lackingReason(name string) string { return "no earlier statement makes " + contract.Quote(name) }

// doubtUnread notes a statement that does not parse, if its words show that it could take something away.
func (d *database) doubtUnread(f *fault) {
	n := schema.Doubt{Pos: d.current.at(f.offset), Reason: f.reason, IsFault: true}
	text := fillVariables(d.current.text)
	switch {
	case inclusion.MatchString(text):
		d.doubt("the statement runs another file", hole)
		return
	case strings.HasSuffix(text, `\gexec`):
		d.doubtForeign(computedReason, text, hole)
		return
	case strings.HasPrefix(text, `\`):
		return
	case hasHole(text):
		n = schema.Doubt{Pos: d.current.pos, Reason: computedReason}
	}
	names := threatenedBy(text)
	if name := tableMadeBy(text); name != "" && !hasHole(name) && !d.relationNames[name] {
		names = append(names, name) // the fault is why the table is missing
	}
	d.note(doubt{Doubt: n}, names)
}

var (
	inclusion  = regexp.MustCompile(`^\\(i|ir|include|include_relative)\s`)
	takingAway = regexp.MustCompile(`(?i)\b(alter|drop)\s+(table|view|materialized|foreign|index|type|domain|schema|owned)\b`)
)

// relay matches a call of one of the extensions' functions that run a text of SQL.
var relay = regexp.MustCompile(`(?is)^select\b.{0,200}\b(dblink(_exec)?|replicate_ddl_command|run_command_on_\w+)\s*\(`)

func (d *database) doubtRelayed() {
	if relay.MatchString(d.current.text) {
		d.doubtForeign("the statement hands SQL to an extension", d.current.text)
	}
}

// doubtForeign notes a text that cannot be followed at all, if it has the words of a statement that takes something away.
func (d *database) doubtForeign(reason, text string, moreNames ...string) {
	if takingAway.MatchString(text) {
		d.doubt(reason, append(schema.NamesIn(text), moreNames...)...)
	}
}
