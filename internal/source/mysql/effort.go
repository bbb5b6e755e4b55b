package mysql

// This file foresees how often the grammar reads a token. It reads some things twice, so that its time can double with each level of them.

import (
	"strings"

	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/sql"
)

// maxReadings is how often any one token may be read.
const maxReadings = 250

var timeUnits = strings.Fields("microsecond second minute hour day week month quarter year")

// isTooAmbiguous reports whether the grammar may read a token more than maxReadings times. It tries each of several parentheses before a
// query as the query's own, and tries both INTERVAL and JSON_VALUE as syntax before it takes them for functions.
func isTooAmbiguous(p phrase.Phrase) bool {
	// A group counts the readings of all that is within a parenthesis, and of the current item of its list.
	type group struct{ all, item int }
	groups, opened := []group{{1, 1}}, 0
	for i, t := range p {
		g := &groups[len(groups)-1]
		switch {
		case t.Is("(") && p.At(i-1).Is("json_value"):
			groups = append(groups, group{2 * g.item, 2 * g.item})
		case t.Is("("):
			groups = append(groups, group{g.item, g.item})
		case t.Is(")") && len(groups) > 1:
			groups = groups[:len(groups)-1]
		case t.Is(","):
			g.item = g.all
		case t.Is("interval") && !isPlainInterval(p.From(i+1)):
			g.item *= 3
		case opened > 1 && phrase.IsAny(t, "select", "with", "table", "values"):
			g.all, g.item = opened*g.all, opened*g.item
		}
		if groups[len(groups)-1].item > maxReadings {
			return true
		}
		if opened++; !t.Is("(") {
			opened = 0
		}
	}
	return false
}

// isPlainInterval reports whether a phrase starts with one value and a unit.
func isPlainInterval(p phrase.Phrase) bool {
	return p.At(0).Kind != sql.Symbol && !p.Starts("interval", "not", "binary", "case") && phrase.IsAny(p.At(1), timeUnits...)
}
