package drift

// This file finds the line of a source that has brought a drift about.

import (
	"context"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
)

// blame gives each drift its Culprit, unless the contract is to blame.
func (c *comparer) blame(ctx context.Context) error {
	bySource := map[source.Source][]*Drift{}
	for i := range c.found.Drifts {
		if d := &c.found.Drifts[i]; d.Cause == SourceEdit {
			bySource[d.Is.Source] = append(bySource[d.Is.Source], d)
		}
	}
	for src, drifts := range bySource {
		edits, err := c.editsOf(src)
		if err != nil {
			return err
		}
		if src.Kind == source.Migrations {
			if err := src.Trace(ctx, c.after.files, c.after.dialect, newWatch(drifts, edits).after); err != nil {
				return err
			}
		}
		for _, d := range drifts {
			if d.Culprit.Line == 0 {
				d.Culprit = edits.likeliestFor(d)
			}
		}
	}
	return nil
}

// word returns the name that a line which causes the drift most likely has.
func (d *Drift) word() string {
	switch {
	case len(d.Unlisted) > 0:
		return d.Unlisted[len(d.Unlisted)-1]
	case len(d.Fields) > 0:
		return ColumnName(d.Fields[0])
	}
	return FullName(d.Was.Table)
}

// likeliestFor returns the edit that is closest to where the drifting thing is declared, by its place and by its words.
func (edits sourceEdits) likeliestFor(d *Drift) contract.Position {
	was, is := d.declarations()
	word := d.word()
	var best contract.Position
	bestRank := -1
	for _, file := range edits {
		for _, line := range file.lines {
			declared := is
			if line.IsRemoved {
				declared = was
			}
			if rank := rankOf(file.path, line, declared, word); line.Anchor > 0 && rank > bestRank {
				best, bestRank = contract.Position{Path: file.path, Line: line.Anchor, Column: 1}, rank
			}
		}
	}
	return best
}

// rankOf says how likely it is that an edited line changes what is declared at a place under a word. Each sign outweighs all later ones.
func rankOf(path string, line editedLine, declared contract.Position, word string) (rank int) {
	// A declaration may run over several lines.
	const mostLines = 12
	isInFile, distance := path == declared.Path, line.Line-declared.Line
	isNamed, isWithin := line.has(word), isInFile && distance >= 0 && distance < mostLines
	for _, holds := range []bool{isInFile && distance == 0, isInFile && isNamed, isWithin, isNamed, isInFile, !line.IsRemoved} {
		if rank *= 2; holds {
			rank++
		}
	}
	return rank
}

// declarations returns where the drifting thing is declared before and after the change, as far as it is.
func (d *Drift) declarations() (was, is contract.Position) {
	place := func(t *schema.Table, name string) contract.Position {
		if t == nil {
			return contract.Position{}
		}
		switch column := t.Column(name); {
		case d.Facet == OfTable:
			return t.Pos
		case column == nil:
			return contract.Position{}
		case d.Facet == OfValues:
			return column.ValuesPos.Or(column.Pos)
		default:
			return column.Pos
		}
	}
	heir := slices.IndexFunc(d.Is.Schema.Tables, func(t *schema.Table) bool { return FullName(t) == d.NewName })
	if d.Facet == OfTable && heir >= 0 {
		return contract.Position{}, d.Is.Schema.Tables[heir].Pos
	}
	if d.Facet == OfColumn && d.NewName != "" {
		return place(d.Was.Table, d.word()), place(d.Is.Table, d.NewName)
	}
	name := ""
	if len(d.Fields) > 0 {
		name = ColumnName(d.Fields[0])
	}
	return place(d.Was.Table, name), place(d.Is.Table, name)
}
