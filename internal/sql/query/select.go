package query

import (
	"slices"
	"strconv"
	"strings"
)

// selectFrom resolves the clauses of one SELECT. They may come in any order, and more than once.
func (r *resolver) selectFrom(clauses []clause, outer *scope) *table {
	s := &scope{outer: outer, aliases: set{}}
	var list selectList
	for _, c := range clauses {
		if c.name == "select" {
			list = r.parseSelectList(c.body)
		}
	}
	// A join's condition can name an alias in some warehouses.
	list.declareAliases(s)
	for _, c := range clauses {
		if c.name == "from" {
			r.from(c.body, s)
		}
	}
	if len(clauses) > 0 && !slices.ContainsFunc(clauses, func(c clause) bool { return c.name == "select" }) {
		list.items = []item{starItem(clauses[0].offset)}
	}
	result := r.project(list, s)
	for _, c := range clauses {
		if c.name == "into" {
			r.selectInto(c.body, result)
		}
		r.readClause(c, s, result)
	}
	return result
}

type selectList struct {
	// keys are the expressions of DISTINCT ON.
	keys  nodes
	items []item
	// isValue is set for BigQuery's SELECT AS VALUE, which gives the fields of its one item.
	isValue bool
}

// An item is one entry of a select list. Its alias is nil if it has none.
type item struct {
	value nodes
	alias *node
}

func (r *resolver) parseSelectList(ns nodes) selectList {
	var list selectList
	for isModifier := true; isModifier; {
		switch {
		case ns.has(0, "distinct", "on"):
			list.keys, ns = ns.at(2).inner, ns.from(3)
		case ns.has(0, "distinct"), ns.has(0, "all"):
			ns = ns[1:]
		case ns.has(0, "as", "struct"), ns.has(0, "as", "value"):
			list.isValue, ns = ns[1].is("value"), ns[2:]
		case ns.has(0, "top") && (ns.at(1).kind == number || ns.at(1).kind == parens):
			ns = ns.from(ns.skip(2, topWords))
		default:
			isModifier = false
		}
	}
	for each := range ns.split(",") {
		list.items = append(list.items, r.parseItem(each))
	}
	return list
}

var topWords = words("percent with ties")

func (r *resolver) parseItem(ns nodes) item {
	end := len(ns) - 1
	last, before := &ns[end], ns.at(end-1)
	switch {
	case starAt(ns) >= 0:
	case before.is("as") && end > 1:
		return item{value: ns[:end-1], alias: last}
	case r.hasLeadingAlias(ns):
		return item{value: ns[2:], alias: &ns[0]}
	case isImplicitAlias(ns):
		return item{value: ns[:end], alias: last}
	}
	return item{value: ns}
}

// hasLeadingAlias recognises DuckDB's "total: a + b" and SQL Server's "total = a + b".
func (r *resolver) hasLeadingAlias(ns nodes) bool {
	return len(ns) > 2 && ns[0].isName() && (r.warehouse == duckDB && ns[1].is(":") || r.warehouse == sqlServer && ns[1].is("="))
}

var notImplicitAliases = words("end null true false isnull notnull")

// isImplicitAlias reports whether an item ends with an alias that has no AS.
func isImplicitAlias(ns nodes) bool {
	end := len(ns) - 1
	last, before := &ns[end], ns.at(end-1)
	if !last.isName() || !before.endsOperand() || last.in(notImplicitAliases) || ns.has(end-3, "at", "time", "zone") {
		return false
	}
	if last.in(dateParts) && ns.find("interval") < end && !before.in(dateParts) {
		// The last word is the unit of the interval, unless its string has one.
		return before.kind == stringLiteral && strings.ContainsAny(before.label(), "dhmswy")
	}
	for i := end - 1; i >= 0; i-- {
		if ns[i].is("::") {
			if after := typeEnd(ns, i+1); after >= end {
				return after == end
			}
			break
		}
	}
	// In "a div b", a word that follows an operand is an operator.
	return before.kind != word || !ns.at(end-2).endsOperand() || before.in(postfixWords) || before.in(dateParts)
}

func (l selectList) declareAliases(s *scope) {
	for _, each := range l.items {
		if each.alias != nil {
			s.aliases[each.alias.label()] = true
		}
	}
}

// project reads a select list, and returns the table that it gives.
func (r *resolver) project(list selectList, s *scope) *table {
	r.readExpression(list.keys, s)
	if len(list.items) == 1 && len(list.items[0].value) == 1 && list.items[0].value[0].is("*") && len(s.sources) == 1 {
		// A long chain of "SELECT * FROM previous" costs nothing.
		if only := s.sources[0].table; !only.isRelation {
			return only
		}
	}
	result := &table{isOpaque: list.isValue || len(list.items) == 0}
	if len(list.items) > 1 {
		// A single item is mostly a star, which makes its own room.
		result.reserve(len(list.items))
	}
	// An item sees only the aliases before it.
	clear(s.aliases)
	for _, each := range list.items {
		if each.alias == nil && r.expandStar(each.value, s, result) {
			continue
		}
		r.readExpression(each.value, s)
		r.addOutput(each, s, result)
		if each.alias != nil {
			s.aliases[each.alias.label()] = true
		}
	}
	return result
}

// rowFunctions give several columns if they have no alias.
var rowFunctions = words("explode explode_outer posexplode posexplode_outer inline inline_outer stack json_tuple unnest")

// unnamedPrefix starts what a column is called whose name is left to the warehouse.
const unnamedPrefix = "_col"

func (r *resolver) addOutput(each item, s *scope, result *table) {
	if mayBeSeveral(each) {
		result.isOpaque = true
	}
	switch alias := each.alias; {
	case alias == nil:
		if name := r.impliedName(each.value); name != nil {
			result.add(r.columnNamedBy(name))
		} else {
			result.addNamed(unnamedPrefix+strconv.Itoa(len(result.columns)), each.value.at(0).offset)
		}
	case alias.kind == parens:
		for name := range alias.inner.split(",") {
			r.addOutput(item{alias: &name[0]}, s, result)
		}
	case alias.kind == hole && alias.key != Hole && alias.key != "":
		// The hole is part of a name, so it reads nothing.
		r.unknownAt(alias)
		result.isOpaque = true
	case alias.kind == hole:
		r.doubtScope(s, r.unknownAt(alias))
		result.isOpaque = true
	default:
		result.add(r.columnNamedBy(alias))
	}
}

// mayBeSeveral reports whether an item can stand for other columns than the one that it seems to give.
// A hole is taken for a single value only where it is an operand of an expression that has an alias.
func mayBeSeveral(each item) bool {
	ns := each.value
	if each.alias == nil && ns.at(0).in(rowFunctions) && ns.at(1).kind == parens || hasColumnsCall(ns) {
		return true
	}
	if each.alias == nil && len(ns) == 1 && ns[0].isPosition && !ns[0].isNumbered() {
		// DuckDB's #3 keeps the name of its column.
		return true
	}
	cases := 0
	for i := range ns {
		switch n, next := &ns[i], ns.at(i+1); {
		case n.is("case"):
			cases++
		case n.is("end"):
			cases--
		case n.is("as"):
			// Two aliases in one item come from a template that has written both of its branches.
			return true
		case n.kind == hole && cases == 0:
			isOperand := !ns.at(i-1).endsOperand() && (!next.isName() || next.in(infixWords) || next.in(postfixWords))
			if each.alias == nil || !isOperand {
				return true
			}
		}
	}
	return false
}

var castFunctions = words("cast try_cast safe_cast")

// impliedName returns the node whose name an expression gives to its column, or nil.
func (r *resolver) impliedName(ns nodes) *node {
	if cast := ns.find("::"); r.warehouse.namesCasts() && cast < len(ns) && typeEnd(ns, cast+1) >= len(ns) {
		ns = ns[:cast]
	}
	first, last := ns.at(0), ns.last()
	switch {
	case len(ns) == 1 && first.kind == parens && !first.inner.isQuery():
		return r.impliedName(first.inner)
	case len(ns) == 1 && first.kind == brackets && len(first.inner) == 1:
		// This is a quoted name of SQL Server, since nobody leaves an array without an alias.
		return r.impliedName(first.inner)
	case len(ns) == 2 && first.in(castFunctions) && r.warehouse.namesCasts():
		return r.impliedName(last.inner[:last.inner.find("as")])
	case last.isName() && (len(ns) == 1 || ns.at(len(ns)-2).is(".") && ns.isAccess()):
		return last
	case (r.warehouse == postgres || r.warehouse == redshift) && first.kind == word && len(ns) == 2 && last.kind == parens:
		return first
	}
	return nil
}

// isAccess reports whether nodes are one operand with its fields and elements, and so have no operator.
func (ns nodes) isAccess() bool {
	for i := range ns {
		if ns[i].kind == symbol && !ns[i].is(".") || i > 0 && ns[i].kind == word {
			return false
		}
	}
	return true
}
