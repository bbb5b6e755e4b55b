package drift

// This file excuses a migration in code whose effect the same change shows in the description that its framework keeps of the tables.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
)

func (c *comparer) isShownByAny(d schema.Doubt, successions []succession) (bool, error) {
	if !source.IsMigrationInCode(d.Pos.Path) {
		return false, nil
	}
	for _, one := range successions {
		// A dump such as schema.rb shows all that has run, while Python's models know nothing of raw SQL.
		kind := one.is.Source.Kind
		if one.was.Table == nil || kind == source.Migrations || kind == source.Python && d.IsRawSQL {
			continue
		}
		edits, err := c.editsOf(one.is.Source)
		if err != nil {
			return false, err
		}
		if one.shows(d, edits.ofTable(one)) {
			return true, nil
		}
	}
	return false, nil
}

var (
	// takesAway matches the operations after which a table or a column no longer has its name.
	takesAway = regexp.MustCompile(`(?i)(remove|drop|rename|delete)_?(column|field|table|model|reference|belongs)`)
	ofTable   = regexp.MustCompile(`(?i)(drop|rename)_?table`)
	// namedArgument matches a name in quotes, or a symbol of Ruby.
	namedArgument = regexp.MustCompile(`['":](\w+)`)
)

// shows reports whether a table is described otherwise where an operation acts, given the edited lines of its declaration. A description
// that is stale or badly merged is not.
func (one succession) shows(operation schema.Doubt, edited []editedLine) bool {
	if one.is.Table == nil || !isSameTable(one.was.Table, one.is.Table) {
		return true
	}
	words := editedLine{words: schema.NamesIn(operation.Text)}
	if one.was.Table.Class != one.is.Table.Class && words.has(one.is.Table.Class) {
		return true
	}
	var names []string
	for _, was := range one.was.Table.Columns {
		name := strings.TrimSuffix(was.Name, "_id")
		if !words.has(was.Name) && !words.has(name) {
			continue
		}
		is := one.is.Table.Column(was.Name)
		if is == nil || is.Type != was.Type || is.Nulls != was.Nulls || !slices.Equal(is.Values, was.Values) {
			return true
		}
		names = append(names, was.Name, name)
	}
	if !takesAway.MatchString(operation.Text) {
		return len(edited) > 0 || !slices.EqualFunc(one.was.Table.UniqueKeys, one.is.Table.UniqueKeys, slices.Equal)
	}
	if len(names) == 0 {
		if one.is.Source.Kind != source.Python && !ofTable.MatchString(operation.Text) {
			return true // the table has no such column, as where one migration removes what another has added
		}
		// A model may have another name than its table, and a field another than its column.
		for _, argument := range namedArgument.FindAllStringSubmatch(operation.Text, -1) {
			names = append(names, argument[1])
		}
	}
	return slices.ContainsFunc(edited, func(line editedLine) bool { return slices.ContainsFunc(names, line.has) })
}
