package drift

// This file compares the files of a source by lines.

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
	"github.com/countersign/countersign/internal/tree/merge"
)

// sourceEdits has the edited lines of a source's files, in the order of their paths.
type sourceEdits []fileEdits

type fileEdits struct {
	path  string
	lines []editedLine
}

type editedLine struct {
	merge.EditedLine
	// words are sorted, and in lower case.
	words []string
}

func (l editedLine) has(word string) bool {
	_, isThere := slices.BinarySearch(l.words, strings.ToLower(word))
	return isThere
}

func (c *comparer) editsOf(src source.Source) (sourceEdits, error) {
	edits, isKnown := c.edits[src]
	if isKnown {
		return edits, nil
	}
	for _, name := range c.after.changed {
		if !src.MayDependOn(name) {
			continue
		}
		before, err := textOf(c.before.files, name)
		if err != nil {
			return nil, err
		}
		after, err := textOf(c.after.files, name)
		if err != nil {
			return nil, err
		}
		file := fileEdits{path: name}
		for _, line := range merge.EditedLines(before, after) {
			file.lines = append(file.lines, editedLine{line, schema.NamesIn(line.Text)})
		}
		edits = append(edits, file)
	}
	c.edits[src] = edits
	return edits, nil
}

// ofTable returns the edited lines that lie within the declaration of a table, as it was for those that are removed and as it is for the
// others.
func (edits sourceEdits) ofTable(one succession) (lines []editedLine) {
	for _, file := range edits {
		wasWithin, isWithin := declaresIn(file.path, one.was), declaresIn(file.path, one.is)
		for _, line := range file.lines {
			if line.IsRemoved && wasWithin(line.Line) || !line.IsRemoved && isWithin(line.Line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// declaresIn returns a test of whether a line of a file helps to declare a table. Each part of that, such as a mixin or an enum, is
// taken to run until another table starts.
func declaresIn(path string, b Binding) func(line int) bool {
	isOwn := map[int]bool{}
	note := func(pos contract.Position, isOfTable bool) {
		if pos.Path == path {
			isOwn[pos.Line] = isOwn[pos.Line] || isOfTable
		}
	}
	if b.Table != nil {
		for _, t := range b.Schema.Tables {
			note(t.Pos, t == b.Table)
		}
		for _, column := range b.Table.Columns {
			note(column.Pos, true)
			note(column.ValuesPos, true)
		}
	}
	starts := slices.Sorted(maps.Keys(isOwn))
	return func(line int) bool {
		after, _ := slices.BinarySearch(starts, line+1)
		return after > 0 && isOwn[starts[after-1]]
	}
}

// textOf returns no text for a file that is absent or too large.
func textOf(files tree.Tree, name string) ([]byte, error) {
	file, exists := files[name]
	if !exists {
		return nil, nil
	}
	data, err := document.Fetch(name, file)
	if _, isFault := contract.AsProblem(err); isFault {
		return nil, nil
	}
	return document.Decode(data), err
}
