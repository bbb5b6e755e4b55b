package python

// This file spells types as each database's catalog does.

import (
	"strings"

	"github.com/countersign/countersign/internal/source/schema"
)

// A spelling is one type in the words of each database. It is empty where a database has no such type.
type spelling struct{ postgres, mysql, sqlite string }

func everywhere(name string) spelling { return spelling{name, name, name} }

func (s spelling) in(dialect schema.Dialect) string {
	switch dialect {
	case schema.MySQL:
		return s.mysql
	case schema.SQLite:
		return s.sqlite
	default:
		return s.postgres
	}
}

// measured adds a length, or a precision and a scale, to the name of a type. It returns nothing if one of them is not known.
func measured(name string, measures ...value) string {
	var texts []string
	for _, measure := range measures {
		if !measure.isSet() {
			break
		}
		if measure.kind != numberKind {
			return ""
		}
		texts = append(texts, measure.text)
	}
	if len(texts) == 0 || name == "" {
		return name
	}
	return name + "(" + strings.Join(texts, ",") + ")"
}

// arrayOf returns the type of an array. PostgreSQL's catalog does not count dimensions.
func arrayOf(element string) string {
	if element == "" {
		return ""
	}
	return strings.TrimSuffix(element, "[]") + "[]"
}

// putColumn adds a column to a table, in the place of any that has its name.
func (r *reader) putColumn(t *schema.Table, column *schema.Column) {
	if r.columnIndexes[t] == nil {
		r.columnIndexes[t] = map[string]int{}
	}
	if i, isThere := r.columnIndexes[t][column.Name]; isThere {
		t.Columns[i] = column
		return
	}
	r.columnIndexes[t][column.Name] = len(t.Columns)
	t.Columns = append(t.Columns, column)
}
