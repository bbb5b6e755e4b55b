package postgres

// This file has the errors that the EXCEPTION clause of a block can catch.

import (
	"slices"

	"github.com/countersign/countersign/internal/sql"
)

// A condition is the name of an error.
type condition string

const (
	duplicateTable         condition = "duplicate_table"
	duplicateColumn        condition = "duplicate_column"
	duplicateObject        condition = "duplicate_object"
	duplicateSchema        condition = "duplicate_schema"
	undefinedTable         condition = "undefined_table"
	undefinedColumn        condition = "undefined_column"
	undefinedObject        condition = "undefined_object"
	undefinedFunction      condition = "undefined_function"
	invalidTableDefinition condition = "invalid_table_definition"
	invalidParameterValue  condition = "invalid_parameter_value"
	raisedException        condition = "raise_exception"
)

// sqlStates has the codes of the conditions that follow from the catalog alone.
var sqlStates = map[condition]string{
	duplicateTable: "'42P07'", duplicateColumn: "'42701'", duplicateObject: "'42710'", duplicateSchema: "'42P06'",
	undefinedTable: "'42P01'", undefinedColumn: "'42703'", undefinedObject: "'42704'", invalidTableDefinition: "'42P16'",
}

func (b branch) catches(c condition) bool {
	return slices.ContainsFunc(b.condition, func(t sql.Token) bool { return isOneOf(t, "others", string(c)) || t.Text == sqlStates[c] })
}

// raise reports whether a running block catches an error. That block then undoes all that the statement goes on to do.
func (d *database) raise(c condition) bool {
	if d.raised == "" && slices.ContainsFunc(d.handlers, func(b branch) bool { return b.catches(c) }) {
		d.raised = c
	}
	return d.raised != ""
}
