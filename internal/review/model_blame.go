package review

// This file finds the line that has taken a column out of a dbt model.

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/tree/merge"
)

// A culprit is the line of an edit, as a diff.Change has it. It is zero where no edit could be found.
type culprit struct {
	pos, anchor contract.Position
	side        diff.Side
	// remark is a sentence that says why the edit drops the column, where that is not plain to see.
	remark string
}

// A blamer looks for culprits among the files that can alter columns.
type blamer struct {
	sides  *sides
	causes map[string]bool
	// files has the files that have been compared so far.
	files map[string]editedFile
}

// An editedFile is the edits of one file, with the number of lines that they leave.
type editedFile struct {
	edits []merge.Edit
	lines int
}

func newBlamer(s *sides, causes map[string]bool) *blamer {
	return &blamer{sides: s, causes: causes, files: map[string]editedFile{}}
}

// find returns the edit that most likely drops a column. That is the edit of the line that named the column, or else an edit
// that has its name, or else the first edit of anything that the model depends on.
func (bl *blamer) find(column lineage.Column, b build) (culprit, error) {
	origin := cmp.Or(column.Path, b.old.Path)
	var best culprit
	bestRank := -1
	for _, name := range slices.Concat([]string{origin, b.next.Path}, b.next.Inputs, b.old.Inputs) {
		if _, isCause := bl.causes[name]; !isCause {
			continue
		}
		file, err := bl.compare(name)
		if err != nil {
			return culprit{}, err
		}
		for _, line := range file.editedLines(name) {
			rank := 0
			if hasWord(line.text, column.Name) {
				rank++
			}
			if name == origin && line.side == diff.OldSide && line.pos.Line == column.Line {
				rank += 2
			}
			if rank > bestRank {
				best, bestRank = line.culprit, rank
			}
		}
	}
	best.remark = b.remarkOnSpelling(column)
	return best, nil
}

// An editedLine is a line that is removed or added.
type editedLine struct {
	culprit
	text string
}

// editedLines returns those of the file with that name. A removed line is anchored at the line that takes its place.
func (f editedFile) editedLines(name string) []editedLine {
	at := func(line int) contract.Position { return contract.Position{Path: name, Line: line, Column: 1} }
	var lines []editedLine
	for _, e := range f.edits {
		for i, text := range e.Removed {
			// In a file that is gone, this is line 0, and so no place.
			anchor := at(min(e.NewLine+min(i, max(len(e.Added)-1, 0)), f.lines))
			lines = append(lines, editedLine{culprit{pos: at(e.OldLine + i), anchor: anchor, side: diff.OldSide}, text})
		}
		for i, text := range e.Added {
			lines = append(lines, editedLine{culprit{pos: at(e.NewLine + i), anchor: at(e.NewLine + i), side: diff.NewSide}, text})
		}
	}
	return lines
}

func (bl *blamer) compare(name string) (editedFile, error) {
	if file, isKnown := bl.files[name]; isKnown {
		return file, nil
	}
	old, proposed, err := bl.sides.textsOf(name)
	if err != nil {
		return editedFile{}, err
	}
	bl.files[name] = editedFile{edits: merge.Edits(old, proposed), lines: len(slices.Collect(bytes.Lines(proposed)))}
	return bl.files[name], nil
}

// hasWord reports whether a word, which is in lower case, stands in a text in any letter case.
func hasWord(text, word string) bool { return dbt.HasWord([]byte(strings.ToLower(text)), word) }

// pointAtCulprits moves the changes that take a column out of a model to the edits that have done so.
func (m modelColumns) pointAtCulprits(f *Finding, changes []diff.Change) {
	for i := range changes {
		c := &changes[i]
		found := m.culprits[c.Targets[0].Field]
		if found.pos.Line == 0 || c.Rule != diff.FieldRemoved && c.Rule != diff.FieldRenamed {
			continue
		}
		c.Pos, c.Side, c.Anchor = found.pos, found.side, found.anchor.Or(c.Anchor)
		c.Message += found.remark
		if found.pos.Path != f.Old.Code && found.pos.Path != f.New.Code {
			c.Message += fmt.Sprintf(" That follows from the edit of %s.", quote(found.pos.Path))
		}
	}
}
