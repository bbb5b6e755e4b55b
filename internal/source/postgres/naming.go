package postgres

// This file generates the names of constraints and indexes as the server does, since later migrations drop them by those names.

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxNameBytes is the length to which the server cuts a name.
const maxNameBytes = 63

func (d *database) isRelationName(q qualified) bool {
	return d.relations[q] != nil || d.indexes[q] != nil
}

// listName takes or frees the name of a constraint in its schema.
func (d *database) listName(c *constraint, isTaken bool) {
	index, change := c, 1
	if !isTaken {
		index, change = nil, -1
	}
	if c.hasIndex() {
		put(d, d.indexes, c.qualified(), index)
	}
	if c.kind != plainIndex {
		put(d, d.constraintNames, c.qualified(), d.constraintNames[c.qualified()]+change)
	}
}

var nameSuffixes = map[constraintKind]string{
	primaryKey: "pkey", uniqueKey: "key", exclusion: "excl", check: "check", foreignKey: "fkey", plainIndex: "idx",
}

func (d *database) nameFor(c *constraint) string {
	var middle string
	switch {
	case c.kind == check && len(c.columns) == 1 && c.columns[0].owner != nil:
		middle = c.columns[0].name
	case c.kind != check && c.kind != primaryKey:
		middle = strings.Join(numberRepeats(c.labels), "_")
	}
	suffix := nameSuffixes[c.kind]
	for attempt := 1; ; attempt++ {
		q := qualified{c.table.namespace, objectNameFrom(c.table.name, middle, suffix)}
		isTaken := c.hasIndex() && d.isRelationName(q) || c.kind != plainIndex && d.constraintNames[q] > 0
		if !isTaken {
			return q.name
		}
		suffix = nameSuffixes[c.kind] + strconv.Itoa(attempt)
	}
}

// numberRepeats tells equal labels apart, as in expr, expr1.
func numberRepeats(labels []string) (distinct []string) {
	counts := map[string]int{}
	for _, label := range labels {
		if counts[label]++; counts[label] > 1 {
			label += strconv.Itoa(counts[label] - 1)
		}
		distinct = append(distinct, label)
	}
	return distinct
}

// objectNameFrom joins the parts of a name. It shortens the longer of the first two until all fit.
func objectNameFrom(first, middle, suffix string) string {
	room := maxNameBytes - len("_"+suffix)
	if middle == "" {
		return clip(first, room) + "_" + suffix
	}
	firstLength, middleLength := len(first), len(middle)
	for firstLength+len("_")+middleLength > room {
		if firstLength > middleLength {
			firstLength--
		} else {
			middleLength--
		}
	}
	return clip(first, firstLength) + "_" + clip(middle, middleLength) + "_" + suffix
}

// clip cuts a text to whole characters within a number of bytes.
func clip(text string, length int) string {
	if len(text) <= length {
		return text
	}
	for length > 0 && !utf8.RuneStart(text[length]) {
		length--
	}
	return text[:length]
}
