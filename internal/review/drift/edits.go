package drift

// This file compares the files of a source by lines.

import (
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/tree"
	"github.com/countersign/countersign/internal/tree/merge"
)

// sourceEdits has the edited lines of a source's files, in the order of their paths.
type sourceEdits []fileEdits

type fileEdits struct {
	path  string
	lines []merge.EditedLine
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
		edits = append(edits, fileEdits{name, merge.EditedLines(before, after)})
	}
	c.edits[src] = edits
	return edits, nil
}

// mention reports whether any edited line has a word.
func (edits sourceEdits) mention(word string) bool {
	return slices.ContainsFunc(edits, func(file fileEdits) bool {
		return slices.ContainsFunc(file.lines, func(line merge.EditedLine) bool { return hasWord(line.Text, word) })
	})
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
