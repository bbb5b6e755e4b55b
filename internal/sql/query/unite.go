package query

import (
	"slices"
	"strings"
)

// unite returns the reads of two readings of a text, and the outputs that can be relied on. The resolver is that of the likeliest.
// If the warehouse is named, that reading is its own, and decides where both are sound.
func (r *resolver) unite(likeliest, other Result, ways reading) Result {
	if !r.isCertain && isSounder(other, likeliest) {
		likeliest, other = other, likeliest
	}
	united := likeliest
	switch {
	case isSounder(likeliest, other), r.warehouse != anyWarehouse, onlyLacksNames(other.Outputs, likeliest.Outputs):
	case onlyLacksNames(likeliest.Outputs, other.Outputs):
		united.Outputs = other.Outputs
	case r.hasProse && ways&otherComments != 0:
		// The other reading takes the words of a comment for an operand and its alias.
		for _, output := range other.Outputs {
			united.OtherNames = append(united.OtherNames, strings.Clone(output.Name))
		}
	default:
		united.Outputs = nil
	}
	return addReads(united, other)
}

// isSounder reports whether a reading makes sense of a text where another does not, or has lost all of its tables.
func isSounder(one, other Result) bool {
	isSound := func(result Result) bool {
		return len(result.Reads) > 0 && !slices.ContainsFunc(result.Unknowns, func(u Unknown) bool { return u.Reason == notUnderstood })
	}
	return isSound(one) && !isSound(other)
}

// onlyLacksNames reports whether some outputs are the same as others, except that they may have no name. Nobody leaves a column
// "b # cents" without an alias, so the reading that names it is right.
func onlyLacksNames(outputs, named []Output) bool {
	return slices.EqualFunc(outputs, named, func(a, b Output) bool { return a.Name == b.Name || strings.HasPrefix(a.Name, unnamedPrefix) })
}

// addReads adds to a result the reads of another reading. What that does not understand adds nothing, since it only shows the
// reading to be wrong.
func addReads(united, other Result) Result {
	for _, unknown := range other.Unknowns {
		if unknown.Reason != notUnderstood {
			united.Unknowns = append(united.Unknowns, unknown)
		}
	}
	indexOf := map[string]int{}
	for i, read := range united.Reads {
		indexOf[read.Name.key()] = i
	}
	for _, read := range other.Reads {
		i, isThere := indexOf[read.Name.key()]
		if isThere {
			united.Reads[i] = uniteReads(united.Reads[i], read)
			continue
		}
		united.Reads = append(united.Reads, read)
		if read.Reason == notUnderstood {
			// Only the other meaning has found this relation, so its doubt stands.
			united.Unknowns = append(united.Unknowns, Unknown{Reason: read.Reason, Offset: read.AllOffset})
		}
	}
	return inOrder(united)
}

func uniteReads(likeliest, other Read) Read {
	rel := relation{Read: likeliest, firstAt: map[string]int{}}
	rel.Columns = nil
	for _, c := range slices.Concat(likeliest.Columns, other.Columns) {
		rel.readColumn(c.Name, c.Offset)
	}
	if other.All && other.Reason != notUnderstood {
		rel.readAll(Unknown{Reason: other.Reason, Offset: other.AllOffset})
	}
	return rel.result()
}
