package drift

// This file blames the statement of a migration that takes a promise from kept to broken. That need not name the column, or the table.

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// A watch follows some drifts through a replay of their migrations.
type watch struct {
	all []*watchedTable
	// byWord has each table under the names by which a statement can change it.
	byWord   map[string][]*watchedTable
	isAdded  map[contract.Position]bool
	isBroken map[*Drift]bool
}

// A watchedTable has the drifts of one model in one table.
type watchedTable struct {
	*schema.Table
	drifts []*Drift
}

func newWatch(drifts []*Drift, edits sourceEdits) *watch {
	w := &watch{byWord: map[string][]*watchedTable{}, isAdded: map[contract.Position]bool{}, isBroken: map[*Drift]bool{}}
	for _, file := range edits {
		for _, line := range file.lines {
			if !line.IsRemoved {
				w.isAdded[contract.Position{Path: file.path, Line: line.Line}] = true
			}
		}
	}
	byModel := map[*contract.Model]*watchedTable{}
	for _, d := range drifts {
		if byModel[d.NewModel] == nil {
			t := &watchedTable{Table: cmp.Or(d.Is.Table, d.Was.Table)}
			byModel[d.NewModel], w.all = t, append(w.all, t)
			for _, word := range schema.NamesIn(strings.Join(slices.Concat([]string{t.Name}, t.Uses, d.Was.Table.Uses), " ")) {
				w.byWord[word] = append(w.byWord[word], t)
			}
		}
		byModel[d.NewModel].drifts = append(byModel[d.NewModel].drifts, d)
		w.isBroken[d] = d.Facet == OfTable
	}
	return w
}

// actsUnseen matches a statement that can change a table which it does not name.
var actsUnseen = regexp.MustCompile(`(?i)^(do|call|select|execute|rollback)\b|\bcascade\s*;?\s*$`)

// after takes note of what a statement has done.
func (w *watch) after(statement schema.Statement, db schema.Database) {
	touched := w.all
	if !actsUnseen.MatchString(statement.Text) {
		isTouched := map[*watchedTable]bool{}
		for _, word := range schema.NamesIn(statement.Text) {
			for _, t := range w.byWord[word] {
				isTouched[t] = true
			}
		}
		touched = slices.Collect(maps.Keys(isTouched))
	}
	for _, t := range touched {
		now := Binding{Schema: t.drifts[0].Is.Schema}
		for _, candidate := range db.Tables(func(name string) bool { return name == t.Name }) {
			if isSameTable(candidate, t.Table) {
				now.Table = candidate
			}
		}
		breaches := breachesOf(t.drifts[0].NewModel, now)
		for _, d := range t.drifts {
			b, isBreached := breaches[d.promise()]
			w.note(d, isBreached && !d.isWorseThan(b), statement)
		}
	}
}

// note leaves a drift without a culprit if it comes from a statement that the change has not added. The edited lines tell that better.
func (w *watch) note(d *Drift, isBroken bool, statement schema.Statement) {
	if isBroken == w.isBroken[d] {
		return
	}
	w.isBroken[d], d.Culprit = isBroken, contract.Position{}
	if !isBroken || !w.isAdded[contract.Position{Path: statement.Pos.Path, Line: statement.Pos.Line}] {
		return
	}
	d.Culprit = d.lineWithin(statement)
	// A table that is rebuilt under another name breaks its promise by a rename, and the cause stands where the new column is declared.
	isNamed := slices.Contains(schema.NamesIn(statement.Text), strings.ToLower(d.word()))
	if d.Column != nil && !isNamed && d.Facet != OfKey && w.isAdded[contract.Position{Path: d.Column.Pos.Path, Line: d.Column.Pos.Line}] {
		d.Culprit = d.Column.Pos
	}
}

// clauses match the part of a statement that is about a facet.
var clauses = map[Facet]*regexp.Regexp{
	OfColumn: regexp.MustCompile(`(?i)\b(rename|change)\b|\bdrop\s+(column\b|\S+\s*[,;]?\s*$)`),
	OfType:   regexp.MustCompile(`(?i)\b(type|modify|change)\b`),
	OfNulls:  regexp.MustCompile(`(?i)\b(null|modify|change)\b`),
	OfKey:    regexp.MustCompile(`(?i)\bdrop\s+(constraint|index|key|primary)\b`),
}

// lineWithin returns the line of a statement that most likely causes the drift, or else its start.
func (d *Drift) lineWithin(statement schema.Statement) contract.Position {
	best, bestRank, word := 0, 0, strings.ToLower(d.word())
	for i, line := range slices.Collect(strings.Lines(statement.Text)) {
		code, _, _ := strings.Cut(line, "--")
		isNamed := slices.Contains(schema.NamesIn(code), word)
		rank := 0
		if isNamed {
			rank++
		}
		// A key is dropped by its own name, and seldom by its columns'.
		if clause := clauses[d.Facet]; clause != nil && (isNamed || d.Facet == OfKey) && clause.MatchString(code) {
			rank += 2
		}
		if rank > bestRank {
			best, bestRank = i, rank
		}
	}
	if best == 0 {
		return statement.Pos
	}
	return contract.Position{Path: statement.Pos.Path, Line: statement.Pos.Line + best, Column: 1}
}
