package query

import (
	"slices"
	"strconv"
)

// A clause is a part of a query that starts with a keyword. Its name is empty for what comes before the first keyword.
type clause struct {
	name   string
	offset int
	body   nodes
}

// clausesWithBy are the clauses whose second word is BY.
var clausesWithBy = words("group order cluster distribute sort connect")

// clauseAt returns the name of the clause that starts at an index, or "".
func clauseAt(ns nodes, i int) string {
	n, last, next := &ns[i], ns.at(i-1), ns.at(i+1)
	if n.kind != word || last.is("as") && !n.is("select") {
		return ""
	}
	// Some of these keywords are also the names of columns, but then they do not stand between two operands.
	isBetweenOperands := (i == 0 || last.endsOperand() || last.is("*") || last.is("all")) && next.kind != nothing &&
		(next.kind != symbol || next.is(":") || n.is("into") && next.is("#")) && !next.is("from")
	var starts bool
	switch n.key {
	case "select", "where", "having":
		starts = true
	case "from":
		isComparison := last.is("distinct") && (ns.at(i-2).is("is") || ns.at(i-2).is("not"))
		starts = !isComparison && !isFromFirst(ns, i)
	case "qualify", "limit", "into", "returning":
		starts = isBetweenOperands
	case "offset":
		starts = isBetweenOperands && !last.is("with") && !next.in(joinWords) && !next.is("join")
	case "fetch":
		starts = next.is("first") || next.is("next")
	case "window":
		starts = next.isName() && ns.at(i+2).is("as")
	case "start":
		starts = next.is("with")
	case "for":
		starts = next.in(lockWords)
	case "with":
		starts = next.in(viewOptionWords)
	default:
		starts = next.is("by") && clausesWithBy[n.key]
	}
	if !starts {
		return ""
	}
	return n.key
}

var (
	lockWords       = words("update share no key xml json")
	viewOptionWords = words("no data check cascaded read")
)

// isFromFirst recognises the FROM in "nth_value(a, 2) FROM FIRST OVER w".
func isFromFirst(ns nodes, i int) bool {
	return ns.at(i-2).is("nth_value") && (ns.at(i+1).is("first") || ns.at(i+1).is("last"))
}

func splitClauses(ns nodes) []clause {
	var clauses []clause
	current, start := clause{}, 0
	for i := 0; i <= len(ns); i++ {
		name := ""
		if i < len(ns) {
			if name = clauseAt(ns, i); name == "" {
				continue
			}
		}
		if current.body = ns[start:i]; current.name != "" || i > 0 {
			clauses = append(clauses, current)
		}
		current = clause{name: name, offset: ns.at(i).offset}
		if clausesWithBy[name] || name == "start" {
			i++
		}
		start = i + 1
	}
	return clauses
}

// readClause reads any clause other than the select list and FROM.
func (r *resolver) readClause(c clause, s *scope, result *table) {
	switch c.name {
	case "select", "from", "into":
	case "for", "with", "fetch", "limit", "offset":
		r.readNested(c.body, s)
	case "window":
		for definition := range c.body.split(",") {
			r.readWindow(definition.at(2).inner, s)
			r.readNested(definition.from(3), s)
		}
	case "group", "order", "cluster", "distribute", "sort":
		for key := range c.body.split(",") {
			r.readKey(key, s, result, c.name != "group" || r.warehouse == bigQuery)
		}
	case "having":
		r.readExpression(withoutAliases(c.body, s), s)
	default:
		r.readExpression(c.body, s)
	}
}

// withoutAliases puts constants in place of the aliases in HAVING. A column of the same name could only stand there, outside of
// an aggregate, if GROUP BY had read it already.
func withoutAliases(condition nodes, s *scope) nodes {
	result := slices.Clone(condition)
	for i, n := range condition {
		last, next := condition.at(i-1), condition.at(i+1)
		isBare := n.isName() && !last.is(".") && !next.is(".") && next.kind != parens
		if isBare && s.aliases[n.key] && !isKeyword(n.key) {
			result[i].kind = number
		}
	}
	return result
}

// readNested reads only the subqueries and holes among nodes that name no column themselves.
func (r *resolver) readNested(ns nodes, s *scope) {
	for i := range ns {
		if ns[i].kind == hole || ns[i].kind == parens && ns[i].inner.isQuery() {
			r.readExpression(ns[i:i+1], s)
		}
	}
}

var directionWords = words("asc desc nulls first last")

// readKey reads one key of GROUP BY or ORDER BY, which can be the position or the name of a column of the result.
func (r *resolver) readKey(key nodes, s *scope, result *table, prefersResult bool) {
	first, isAlone := &key[0], key.skip(1, directionWords) == len(key)
	position, err := strconv.Atoi(first.written)
	switch {
	case isAlone && first.is("all"):
		r.readTable(result, first.offset)
	case isAlone && first.kind == number && err == nil && position > 0:
		if result.isComplete() && position <= len(result.columns) {
			r.readOrigin(result.columns[position-1].origin, "", first.offset)
		} else {
			r.readTable(result, first.offset)
		}
	case isAlone && first.isName() && prefersResult && result.find(first.key) != nil:
		r.readOrigin(result.find(first.key).origin, "", first.offset)
	default:
		r.readExpression(key, s)
	}
}
