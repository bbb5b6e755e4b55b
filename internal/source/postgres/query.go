package postgres

// This file answers queries of the server's catalog, and of lists of constants. No other table's rows are known.

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"
)

// A record is a row of one table. It reports false for a column that it does not know.
type record func(column string) (value, bool)

// A binding is the current record of an item of a FROM clause. It has none while that is still to be chosen.
type binding struct {
	alias  string
	record record
}

// A row has the bindings of a query, after those of the queries around it.
type row []binding

// valueNamed returns that of a column or a variable.
func (d *database) valueNamed(q qualified, r row) value {
	for _, b := range slices.Backward(r) {
		if q.namespace != "" && q.namespace != b.alias {
			continue
		}
		if b.record == nil {
			break
		}
		if v, isKnown := b.record(q.name); isKnown {
			return v
		}
	}
	if v, isVariable := d.variables[q]; isVariable {
		return v
	}
	return unknown
}

// A result is that of a query. Its zero value is one that is not known.
type result struct {
	labels []string
	rows   [][]value
	// isKnown is set if the rows are all that there are.
	isKnown bool
}

func (r result) at(row, column int) value {
	switch {
	case r.isKnown && row >= len(r.rows):
		return null
	case !r.isKnown || column >= len(r.rows[row]):
		return unknown
	}
	return r.rows[row][column]
}

func (r result) first() value { return r.at(0, 0) }

func (r result) firstColumn() (values []value) {
	for i := range r.rows {
		values = append(values, r.at(i, 0))
	}
	return values
}

func (r result) exists() value {
	if !r.isKnown && len(r.rows) == 0 {
		return unknown
	}
	return truth(len(r.rows) > 0)
}

func (v value) unnested() result {
	r := result{labels: []string{"unnest"}, isKnown: v.items != nil}
	for _, item := range v.items {
		r.rows = append(r.rows, []value{item})
	}
	return r
}

// A search finds the rows of a query by trying each record of each of its tables.
type search struct {
	*database
	tables     [][]record
	conditions []*ast.Node
	// current ends with a binding for each table.
	current row
	// found has the rows that surely meet the conditions. mayBeMore is set if others might.
	found     []row
	mayBeMore bool
}

func (d *database) query(s *ast.SelectStmt, outer row) result {
	find := search{database: d, current: slices.Clone(outer), conditions: []*ast.Node{s.GetWhereClause()}}
	if s == nil || s.Larg != nil || s.WithClause != nil || s.GroupClause != nil || s.HavingClause != nil || s.LimitOffset != nil ||
		slices.ContainsFunc(s.FromClause, func(item *ast.Node) bool { return !find.include(item) }) {
		d.supposeCalls(s)
		return result{}
	}
	find.from(0)
	r := result{isKnown: !find.mayBeMore}
	for _, list := range s.ValuesLists {
		r.rows = append(r.rows, d.evaluateAll(list.GetList().GetItems(), outer))
	}
	if s.ValuesLists != nil {
		return r
	}
	if find.mayBeMore {
		d.supposeCalls(s)
	}
	return d.selectFrom(s, find.found, r)
}

// selectFrom fills a result with the targets of a query for each of the rows that it has found.
func (d *database) selectFrom(s *ast.SelectStmt, found []row, r result) result {
	var targets []*ast.Node
	for _, node := range s.TargetList {
		target := node.GetResTarget()
		targets, r.labels = append(targets, target.Val), append(r.labels, cmp.Or(target.Name, labelOf(target.Val)))
	}
	if s.FromClause != nil && slices.ContainsFunc(targets, hasAggregate) {
		r.rows = [][]value{d.evaluateAll(targets, row{{record: fields{rowCount: textValue(strconv.Itoa(len(found)))}.record}})}
		if !r.isKnown {
			return result{}
		}
		return r
	}
	isOneValue := len(targets) == 1 && len(found) == 1 && r.isKnown
	if isOneValue && labelOf(targets[0]) == "unnest" && len(targets[0].GetFuncCall().GetArgs()) == 1 {
		items := d.evaluate(targets[0].GetFuncCall().Args[0], found[0]).unnested()
		items.labels = r.labels
		return items
	}
	for _, row := range found {
		values := d.evaluateAll(targets, row)
		isRepeated := func(other []value) bool { return slices.EqualFunc(values, other, value.isSame) }
		if s.DistinctClause == nil || !slices.ContainsFunc(r.rows, isRepeated) {
			r.rows = append(r.rows, values)
		}
	}
	// Which rows come first is not known.
	r.isKnown = r.isKnown && (len(r.rows) <= 1 || s.LimitCount == nil)
	return r
}

// rowCount is the column under which the targets of a query find count(*).
const rowCount = "*"

var aggregate = regexp.MustCompile(`^(count|sum|min|max|avg|every|bool_and|bool_or|.*_agg)$`)

func hasAggregate(node *ast.Node) (has bool) {
	walk(node, func(n *ast.Node) bool {
		has = has || aggregate.MatchString(dotted(n.GetFuncCall().GetFuncname()).name)
		return !has && n.GetSubLink() == nil
	})
	return has
}

// include adds an item of the FROM clause, and reports whether its records are known.
func (s *search) include(item *ast.Node) bool {
	var listed result
	var alias *ast.Alias
	switch n := item.GetNode().(type) {
	case *ast.Node_JoinExpr:
		j := n.JoinExpr
		s.conditions = append(s.conditions, j.Quals)
		return j.Jointype == ast.JoinType_JOIN_INNER && !j.IsNatural && j.UsingClause == nil && s.include(j.Larg) && s.include(j.Rarg)
	case *ast.Node_RangeVar:
		name := cmp.Or(n.RangeVar.Alias.GetAliasname(), n.RangeVar.Relname)
		records, isKnown := s.systemTable(relationName(n.RangeVar), s.tableAskedOf(name))
		s.addTable(name, records)
		return isKnown
	case *ast.Node_RangeSubselect:
		listed, alias = s.query(n.RangeSubselect.Subquery.GetSelectStmt(), s.current), n.RangeSubselect.Alias
	case *ast.Node_RangeFunction:
		call := n.RangeFunction.Functions[0].GetList().GetItems()[0].GetFuncCall()
		if dotted(call.GetFuncname()).name == "unnest" && len(call.Args) == 1 {
			listed, alias = s.evaluate(call.Args[0], s.current).unnested(), n.RangeFunction.Alias
			listed.labels = []string{cmp.Or(alias.GetAliasname(), "unnest")}
		} else if call != nil && s.candidates(call) != nil && len(s.tables) == 0 {
			s.call(call, s.current)
			s.addTable("", []record{func(string) (value, bool) { return unknown, true }})
			s.conditions = append(s.conditions, &ast.Node{})
			return true
		}
	}
	if names := texts(alias.GetColnames()); len(names) > 0 {
		listed.labels = names
	}
	s.addTable(alias.GetAliasname(), listed.records())
	return listed.isKnown
}

// tableAskedOf returns the one table about which the WHERE clause asks an item of the FROM clause, or "". To pass over the other tables
// keeps the cost of a guard from growing with the columns of the catalog.
func (s *search) tableAskedOf(alias string) string {
	for _, condition := range conjuncts(s.conditions[0]) {
		e := condition.GetAExpr()
		column := dotted(e.GetLexpr().GetColumnRef().GetFields())
		isOfItem := column.namespace == alias || column.namespace == "" && len(s.tables) == 0
		isTableName := column.name == "table_name" || column.name == "tablename"
		if !isOfItem || !isTableName || e.Kind != ast.A_Expr_Kind_AEXPR_OP || dotted(e.Name).name != "=" {
			continue
		}
		if name := s.evaluate(e.Rexpr, row{{}}); name.isKnown() {
			return name.text
		}
	}
	return ""
}

func (r result) records() (records []record) {
	for i := range r.rows {
		records = append(records, func(column string) (value, bool) {
			if j := slices.Index(r.labels, column); j >= 0 {
				return r.at(i, j), true
			}
			return unknown, false
		})
	}
	return records
}

func (s *search) addTable(alias string, records []record) {
	s.tables, s.current = append(s.tables, records), append(s.current, binding{alias: alias})
}

// from tries the records of one table and of all after it. It gives up on a choice as soon as that makes a condition false.
func (s *search) from(table int) {
	isSure := true
	for _, condition := range s.conditions {
		if condition == nil {
			continue
		}
		holds := s.evaluate(condition, s.current)
		if holds.isKnown() && !holds.isTrue() {
			return
		}
		isSure = isSure && holds.isTrue()
	}
	if table == len(s.tables) {
		if isSure {
			s.found = append(s.found, slices.Clone(s.current))
		}
		s.mayBeMore = s.mayBeMore || !isSure
		return
	}
	b := &s.current[len(s.current)-len(s.tables)+table]
	for _, b.record = range s.tables[table] {
		if !s.spend(1) {
			s.mayBeMore = true
			break
		}
		s.from(table + 1)
	}
	b.record = nil
}
