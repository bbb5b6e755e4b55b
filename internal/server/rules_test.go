package server_test

// The rules as the guides state them, for the simulation. Nothing here uses the app's code.

import (
	"fmt"
	"slices"
	"strings"
)

// A table is a contract. No two columns have one type, so none is taken for another renamed.
type table struct {
	major, minor int
	columns      []string
	garbled      bool
	// edit tells apart two files that say the same.
	edit int
}

var (
	tableNames  = [...]string{"orders", "refunds"}
	columnNames = []string{"status", "total", "placed", "paid"}
	columnTypes = map[string]string{"id": "int", "status": "string", "total": "double", "placed": "timestamp", "paid": "boolean"}
)

// A snapshot is the contracts of a commit.
type snapshot [len(tableNames)]table

func (s snapshot) file(i int) files {
	t := s[i]
	var text strings.Builder
	fmt.Fprintf(&text, "# Edit %d\ndataset: %s\nversion: %d.%d.0\ncolumns:\n  id: int\n", t.edit, tableNames[i], t.major, t.minor)
	for _, name := range t.columns {
		fmt.Fprintf(&text, "  %s: %s\n", name, columnTypes[name])
	}
	if t.garbled {
		text.WriteString("  [\n")
	}
	return files{"contracts/" + tableNames[i] + ".yaml": text.String()}
}

const simulatedPolicy = `consumers:
  - {name: finance, contract: orders, owners: ["@acme/finance"], fields: [id, status, total]}
  - {name: science, contract: orders, owners: ["@scientist"], fields: [id, total]}
  - {name: support, contract: refunds, owners: ["@scientist", "@analyst"]}
fallback_owners: ["@maintainer"]
`

// A party must approve the breaks that concern it.
type party struct {
	table   string
	columns []string
	owners  []string
}

// parties are those of simulatedPolicy.
func parties(finance []string) []party {
	return []party{
		{"orders", []string{"status", "total"}, finance},
		{"orders", []string{"total"}, []string{"scientist"}},
		{"refunds", nil, []string{"scientist", "analyst"}},
	}
}

// A breakage is the removal of a column or, with none, a major version for no visible reason.
type breakage struct {
	table, column string
	from, to      int
}

// A proposal is a pull request's head, and where that left the base.
type proposal struct {
	commit     string
	fork, head snapshot
}

// An opinion is a review that decides something.
type opinion struct {
	by                  string
	approves, dismissed bool
	// saw is empty for one whose webhook was never sent.
	saw []breakage
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(some, name) })
}

// breaks returns those of a proposal, and whether its author has nothing left to fix.
func (p proposal) breaks(tip snapshot) (breaks []breakage, inOrder bool) {
	inOrder = true
	for i, name := range tableNames {
		was, is, base := p.fork[i], p.head[i], tip[i]
		removed, added := without(was.columns, is.columns), without(is.columns, was.columns)
		switch {
		case is.garbled:
			inOrder = false
			continue
		case len(removed)+len(added) == 0 && is.major == was.major && is.minor == was.minor:
			continue
		case len(removed) > 0:
			inOrder = inOrder && is.major > base.major
		case is.major > base.major:
			breaks = append(breaks, breakage{table: name, from: base.major, to: is.major})
		case len(added) > 0:
			inOrder = inOrder && is.major == base.major && is.minor > base.minor
		default:
			inOrder = inOrder && is.major == base.major && is.minor >= base.minor
		}
		for _, column := range removed {
			breaks = append(breaks, breakage{table: name, column: column})
		}
	}
	return breaks, inOrder
}

func (p party) isConcerned(b breakage, fork, tip snapshot) bool {
	// One who declares a column that the base lacks, and lacked at the fork, relies on all.
	i := slices.Index(tableNames[:], p.table)
	reliesOnAll := p.columns == nil || len(without(p.columns, slices.Concat(fork[i].columns, tip[i].columns))) > 0
	return b.table == p.table && (b.column == "" || reliesOnAll || slices.Contains(p.columns, b.column))
}

// agree reports whether one of the owners has approved the breaks, and none objects.
func agree(owners []string, breaks []breakage, opinions []*opinion) (agreed bool) {
	latest := map[string]*opinion{}
	for _, o := range opinions {
		latest[o.by] = o
	}
	for _, owner := range owners {
		switch o := latest[owner]; {
		case o == nil || o.dismissed:
		case !o.approves:
			return len(breaks) == 0
		case !slices.ContainsFunc(breaks, func(b breakage) bool { return !slices.Contains(o.saw, b) }):
			agreed = true
		}
	}
	return agreed || len(breaks) == 0
}

// conclusion is what the check must say.
func (p proposal) conclusion(tip snapshot, author string, finance []string, opinions []*opinion) string {
	breaks, inOrder := p.breaks(tip)
	if !inOrder {
		return failure
	}
	unclaimed := slices.Clone(breaks)
	for _, party := range parties(finance) {
		theirs := slices.DeleteFunc(slices.Clone(breaks), func(b breakage) bool { return !party.isConcerned(b, p.fork, tip) })
		unclaimed = slices.DeleteFunc(unclaimed, func(b breakage) bool { return party.isConcerned(b, p.fork, tip) })
		if !agree(without(party.owners, []string{author}), theirs, opinions) {
			return actionRequired
		}
	}
	if !agree([]string{"maintainer"}, unclaimed, opinions) {
		return actionRequired
	}
	return success
}
