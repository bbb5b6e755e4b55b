package mysql

// This file answers the queries of information_schema with which migrations ask whether a thing exists.

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/marino/ast"
	"github.com/sqlc-dev/marino/opcode"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/schema"
)

// A row has the columns whose values are known, by their names in lower case.
type row map[string]string

// unnamedDatabase is what DATABASE() gives where no statement has named it. It reads as a placeholder within SQL.
const unnamedDatabase = "${database}"

// rowsOf has, for each view of information_schema that is known, the rows that it shows of a table.
var rowsOf = map[string]func(*catalog.Table) []row{
	"tables":            tableRows,
	"columns":           columnRows,
	"statistics":        indexRows,
	"table_constraints": constraintRows,
	"key_column_usage":  keyColumnRows,
}

func isDatabaseColumn(e ast.ExprNode) bool {
	column, isColumn := unwrap(e).(*ast.ColumnNameExpr)
	return isColumn && slices.Contains([]string{"table_schema", "constraint_schema", "index_schema"}, column.Name.Name.L)
}

func (e evaluator) isDatabaseOfRow(name ast.ExprNode) value {
	return combine(e.evaluate(name), null, func(d, _ datum) value {
		own := e.row["database"]
		return boolValue(d.text == own || own == "" && !e.databases[d.text] || !d.isKnown() && own == e.current)
	})
}

// matches returns the rows of a query before its fields are worked out. It returns false if they are not known.
func (e evaluator) matches(s *ast.SelectStmt) ([]row, bool) {
	if s.GroupBy != nil || s.Having != nil || s.Fields == nil {
		return nil, false
	}
	if s.From == nil {
		return e.filter([]row{{}}, s.Where)
	}
	rowsOfTable := informationIn(s.From.TableRefs)
	if rowsOfTable == nil {
		return nil, false
	}
	var rows []row
	for _, t := range e.candidates(s.Where) {
		common := row{"database": t.Namespace, "table_name": t.Name}
		if some, isKnown := e.filter([]row{common}, s.Where); t.IsTemporary || isKnown && len(some) == 0 {
			continue
		}
		if t.IsOpen {
			return nil, false
		}
		for _, r := range rowsOfTable(t) {
			maps.Copy(r, common)
			rows = append(rows, r)
		}
	}
	return e.filter(rows, s.Where)
}

// candidates returns the tables that a condition may hold for. Most name theirs, which saves a look at all the others.
func (e evaluator) candidates(condition ast.ExprNode) []*catalog.Table {
	if name := e.tableNameIn(condition); len(name) == 1 && name[0].isKnown() {
		return e.Named(name[0].text)
	}
	return e.All()
}

// tableNameIn returns what a condition requires table_name to be, or nil.
func (e evaluator) tableNameIn(condition ast.ExprNode) value {
	n, isBinary := unwrap(condition).(*ast.BinaryOperationExpr)
	if !isBinary {
		return nil
	}
	if column, isColumn := n.L.(*ast.ColumnNameExpr); isColumn && n.Op == opcode.EQ && column.Name.Name.L == "table_name" {
		// A parameter called table_name hides the column, so that the condition holds for all tables.
		if _, isHidden := e.variables[e.variableNamed("table_name")]; !isHidden || column.Name.Table.L != "" {
			return evaluator{database: e.database}.evaluate(n.R)
		}
	}
	if n.Op != opcode.LogicAnd {
		return nil
	}
	if name := e.tableNameIn(n.L); name != nil {
		return name
	}
	return e.tableNameIn(n.R)
}

func informationIn(from *ast.Join) func(*catalog.Table) []row {
	if source, isSource := from.Left.(*ast.TableSource); isSource && from.Right == nil {
		if name, isName := source.Source.(*ast.TableName); isName && name.Schema.L == "information_schema" {
			return rowsOf[name.Name.L]
		}
	}
	return nil
}

func (e evaluator) filter(rows []row, condition ast.ExprNode) ([]row, bool) {
	if condition == nil {
		return rows, true
	}
	var kept []row
	for _, r := range rows {
		switch mayHold, mayFail := (evaluator{e.database, r}).evaluate(condition).truth(); {
		case mayHold && mayFail:
			return nil, false
		case mayHold:
			kept = append(kept, r)
		}
	}
	return kept, true
}

func (e evaluator) exists(subquery ast.ExprNode) value {
	if wrapped, isSubquery := subquery.(*ast.SubqueryExpr); isSubquery {
		if s, isSelect := wrapped.Query.(*ast.SelectStmt); isSelect {
			if rows, isKnown := e.matches(s); isKnown {
				return boolValue(len(rows) > 0 || slices.ContainsFunc(s.Fields.Fields, hasAggregate))
			}
		}
	}
	return unknown
}

func hasAggregate(f *ast.SelectField) bool { return f.Expr != nil && ast.HasAggFlag(f.Expr) }

// firstRow returns the first n fields that a query gives. They are null if it gives no row.
func (e evaluator) firstRow(query ast.Node, n int) []value {
	values := slices.Repeat([]value{unknown}, n)
	s, isSelect := query.(*ast.SelectStmt)
	if !isSelect || s.Fields == nil || len(s.Fields.Fields) != n {
		return values
	}
	rows, isKnown := e.matches(s)
	for i, f := range s.Fields.Fields {
		switch {
		case f.Expr == nil:
		case !isKnown && ast.HasAggFlag(f.Expr):
			values[i] = evaluator{database: e.database}.evaluate(f.Expr)
		case !isKnown:
			values[i] = evaluator{database: e.database}.evaluate(f.Expr).or(null)
		case ast.HasAggFlag(f.Expr):
			values[i] = evaluator{e.database, row{rowCount: strconv.Itoa(len(rows))}}.evaluate(f.Expr)
		case len(rows) == 0:
			values[i] = null
		default:
			values[i] = nil
			for _, r := range rows {
				values[i] = values[i].or(evaluator{e.database, r}.evaluate(f.Expr))
			}
		}
	}
	return values
}

// rowCount is the one column of the row from which aggregates are worked out.
const rowCount = "count(*)"

func (e evaluator) aggregate(n *ast.AggregateFuncExpr) value {
	count, isKnown := e.row[rowCount]
	switch isCount := strings.EqualFold(n.F, "count"); {
	case isKnown && isCount && (!n.Distinct || count == "0" || count == "1"):
		return textValue(count)
	case count == "0":
		return null
	}
	return unknown
}

func tableRows(t *catalog.Table) []row {
	if t.IsView {
		return []row{{"table_type": "VIEW"}}
	}
	return []row{{"table_type": "BASE TABLE"}}
}

func columnRows(t *catalog.Table) []row {
	var rows []row
	for _, column := range t.Columns {
		r := row{"column_name": column.Name, "column_comment": column.Comment}
		if column.Type != "" {
			name, measure, _ := strings.Cut(strings.TrimSuffix(column.Type, " unsigned"), "(")
			r["column_type"], r["data_type"], r["is_nullable"] = column.Type, name, "YES"
			if strings.HasSuffix(name, "char") {
				r["character_maximum_length"] = strings.TrimSuffix(measure, ")")
			}
		}
		if column.Nulls == contract.Forbidden {
			r["is_nullable"] = "NO"
		}
		rows = append(rows, r)
	}
	return rows
}

// rowsByColumn gives a row for each column of each constraint of some kinds.
func rowsByColumn(t *catalog.Table, nameColumn, positionColumn string, kinds ...catalog.Kind) []row {
	var rows []row
	for _, c := range t.Constraints {
		if !slices.Contains(kinds, c.Kind) {
			continue
		}
		for i, column := range c.Columns {
			r := row{nameColumn: c.Name, positionColumn: strconv.Itoa(i + 1), "non_unique": boolValue(c.Kind == catalog.Index)[0].text}
			r["column_name"] = cmp.Or(column, &schema.Column{}).Name
			rows = append(rows, r)
		}
	}
	return rows
}

func indexRows(t *catalog.Table) []row {
	return rowsByColumn(t, "index_name", "seq_in_index", indexKinds...)
}

func keyColumnRows(t *catalog.Table) []row {
	return rowsByColumn(t, "constraint_name", "ordinal_position", catalog.PrimaryKey, catalog.Unique, catalog.ForeignKey)
}

var constraintTypes = map[catalog.Kind]string{
	catalog.PrimaryKey: "PRIMARY KEY", catalog.Unique: "UNIQUE", catalog.ForeignKey: "FOREIGN KEY", catalog.Check: "CHECK",
}

func constraintRows(t *catalog.Table) []row {
	var rows []row
	for _, c := range t.Constraints {
		if c.Kind != catalog.Index {
			rows = append(rows, row{"constraint_name": c.Name, "constraint_type": constraintTypes[c.Kind]})
		}
	}
	return rows
}
