package python

// This file puts SQLAlchemy's columns and constraints together into tables.

import (
	"cmp"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// alchemyState is what a reader remembers of SQLAlchemy's tables, also of those outside the source.
type alchemyState struct {
	tables   []*alchemyTable
	isMapped map[*class]bool
	byClass  map[*class]*alchemyTable
	byPos    map[contract.Position]*alchemyTable
	byName   map[string]*alchemyTable
	// isSearched marks the files whose tables have been read in search of the target of a foreign key.
	isSearched map[string]bool
	// dialects are those whose own types are in use.
	dialects map[schema.Dialect]bool
}

func newAlchemyState() alchemyState {
	return alchemyState{
		isMapped: map[*class]bool{}, byClass: map[*class]*alchemyTable{}, byPos: map[contract.Position]*alchemyTable{},
		byName: map[string]*alchemyTable{}, isSearched: map[string]bool{}, dialects: map[schema.Dialect]bool{},
	}
}

// An alchemyTable is a table whose foreign keys may still lack their types.
type alchemyTable struct {
	*schema.Table
	// owner is the class that declares the table, if one does.
	owner *class
	// targets has, for each column that takes its type from another, the dotted name of that.
	targets map[*schema.Column]string
	// saysNulls marks the columns that state nullable themselves.
	saysNulls map[*schema.Column]bool
	// byAttribute has the columns by the names that the code knows them by.
	byAttribute map[string]*schema.Column
}

func (r *reader) newAlchemyTable(table *schema.Table, name value) *alchemyTable {
	t := &alchemyTable{
		Table: table, targets: map[*schema.Column]string{}, saysNulls: map[*schema.Column]bool{}, byAttribute: map[string]*schema.Column{},
	}
	t.Name = name.asText()
	r.alchemy.tables = append(r.alchemy.tables, t)
	r.alchemy.byName[t.Name] = cmp.Or(r.alchemy.byName[t.Name], t)
	return t
}

// plainTable returns the table of a call of Table, and nil for any other value.
func (r *reader) plainTable(call value) *alchemyTable {
	isOfOtherLibrary := !isOfSQLAlchemy(call) && !strings.HasSuffix(call.callee().text, ".db.Table")
	if call.kind != instanceKind || !call.isNamed("Table") || isOfOtherLibrary || call.args.at(0, "name").kind != textKind {
		return nil
	}
	if t := r.alchemy.byPos[call.pos]; t != nil {
		return t
	}
	t := r.newAlchemyTable(&schema.Table{Pos: call.pos}, call.args.at(0, "name"))
	r.alchemy.byPos[call.pos] = t
	t.IsOpen = call.args.isOpen
	r.addItems(t, call.args.positional[min(1, len(call.args.positional)):])
	r.addTableOptions(t, call.args)
	return t
}

// addTableArguments reads __table_args__.
func (r *reader) addTableArguments(t *alchemyTable, v value) {
	if v.kind != listKind {
		v = listValue(v.given)
	}
	r.addItems(t, v.items)
}

// addItems adds columns, and then the constraints and options among them.
func (r *reader) addItems(t *alchemyTable, items []lazy) {
	var others []value
	for _, item := range items {
		v := item()
		if column, isColumn := r.asColumn(v); isColumn {
			r.addColumns(t, []alchemyColumn{column})
		} else {
			others = append(others, v)
		}
	}
	for _, v := range others {
		switch {
		case v.kind == dictKind:
			r.addTableOptions(t, updated(arguments{}, v))
		case v.isNamed("MetaData"):
			r.addTableOptions(t, v.args)
		default:
			r.addConstraint(t, v)
		}
	}
}

func (r *reader) addTableOptions(t *alchemyTable, options arguments) {
	if t.Namespace = cmp.Or(options.get("schema").asText(), t.Namespace); t.Namespace == "public" {
		t.Namespace = ""
	}
	t.Comment = cmp.Or(options.get("comment").asText(), t.Comment)
	t.IsOpen = t.IsOpen || options.named["autoload_with"] != nil || options.get("autoload").isTrue()
}
