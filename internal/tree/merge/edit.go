package merge

// An Edit replaces some lines of a text with others. Either may be none.
type Edit struct {
	// OldLine and NewLine are where the edit starts in each text, counted from 1.
	OldLine, NewLine int
	Removed, Added   []string
}

// Edits returns, in order, the edits that turn one text into another.
func Edits(before, after []byte) []Edit {
	a, b := split(before), split(after)
	var edits []Edit
	for _, h := range hunksBetween(a, b) {
		edits = append(edits, Edit{OldLine: h.from.start + 1, NewLine: h.to.start + 1, Removed: h.from.of(a), Added: h.to.of(b)})
	}
	return edits
}

// An EditedLine is a line that is removed or added.
type EditedLine struct {
	Text      string
	IsRemoved bool
	// Line is its number in the text that has it. Anchor is the number of the line in the new text that is it, or takes its place.
	// That is zero where the new text is empty.
	Line, Anchor int
}

// EditedLines returns, in order, the lines in which two texts differ.
func EditedLines(before, after []byte) []EditedLine {
	var lines []EditedLine
	last := len(split(after))
	for _, e := range Edits(before, after) {
		for i, text := range e.Removed {
			anchor := min(e.NewLine+min(i, max(len(e.Added)-1, 0)), last)
			lines = append(lines, EditedLine{Text: text, IsRemoved: true, Line: e.OldLine + i, Anchor: anchor})
		}
		for i, text := range e.Added {
			lines = append(lines, EditedLine{Text: text, Line: e.NewLine + i, Anchor: e.NewLine + i})
		}
	}
	return lines
}
