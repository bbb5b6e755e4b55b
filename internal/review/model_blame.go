package review

// This file finds the line that has taken a column out of a dbt model.

import (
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
	// files has the edited lines of the files that have been compared so far.
	files map[string][]merge.EditedLine
}

func newBlamer(s *sides, causes map[string]bool) *blamer {
	return &blamer{sides: s, causes: causes, files: map[string][]merge.EditedLine{}}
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
		lines, err := bl.compare(name)
		if err != nil {
			return culprit{}, err
		}
		for _, line := range lines {
			rank := 0
			if hasWord(line.Text, column.Name) {
				rank++
			}
			if name == origin && line.IsRemoved && line.Line == column.Line {
				rank += 2
			}
			if rank > bestRank {
				best, bestRank = culpritAt(name, line), rank
			}
		}
	}
	best.remark = b.remarkOnSpelling(column)
	return best, nil
}

// culpritAt returns the culprit for a line of the file with that name. In a file that is gone, the anchor is line 0, and so no place.
func culpritAt(name string, line merge.EditedLine) culprit {
	at := func(line int) contract.Position { return contract.Position{Path: name, Line: line, Column: 1} }
	found := culprit{pos: at(line.Line), anchor: at(line.Anchor), side: diff.NewSide}
	if line.IsRemoved {
		found.side = diff.OldSide
	}
	return found
}

func (bl *blamer) compare(name string) ([]merge.EditedLine, error) {
	if file, isKnown := bl.files[name]; isKnown {
		return file, nil
	}
	old, proposed, err := bl.sides.textsOf(name)
	if err != nil {
		return nil, err
	}
	bl.files[name] = merge.EditedLines(old, proposed)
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
