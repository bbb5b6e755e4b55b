package query

import (
	"slices"
	"strconv"
	"strings"
)

// numbersParameters reports whether $1 is always a parameter. In Snowflake it is the first column of a table.
func (w warehouse) numbersParameters() bool { return w == postgres || w == redshift || w == duckDB }

// isNumbered recognises $1, $2 and so on.
func (n *node) isNumbered() bool {
	return n.kind == parameter && n.written[0] == '$' && strings.Trim(n.written[1:], "0123456789") == ""
}

var (
	comparisons = words("= == <> != < > <= >= ~ like ilike in between is")
	negations   = words("not")
	// termEnds separate the comparisons and the assignments of a statement.
	termEnds = words(", ; and or select from where having qualify on join set case when then else end by")
)

// findPositions marks each $1 of a statement that may be a column, and no parameter.
func findPositions(statement nodes, w warehouse) {
	markPositions(statement, w, false)
	isParameter := map[string]bool{}
	visitNumbered(statement, func(n, _ *node) { isParameter[n.written] = isParameter[n.written] || !n.isPosition })
	// Parameters are numbered from $1 on, without a gap.
	hasGap, hasParameter := false, false
	for number := range len(isParameter) {
		is, isThere := isParameter["$"+strconv.Itoa(number+1)]
		hasGap, hasParameter = hasGap || !isThere, hasParameter || is
	}
	areAllParameters := w != snowflake && !hasGap && (hasParameter || !selectsOnlyPositions(statement))
	visitNumbered(statement, func(n, last *node) {
		// A parameter can be used twice, as in the optional filter "$1 is null or id = $1".
		n.isPosition = last.is(".") || !areAllParameters && !isParameter[n.written]
	})
}

// visitNumbered calls a function with each $1, and the node before it.
func visitNumbered(ns nodes, visit func(n, last *node)) {
	for i := range ns {
		if ns[i].isNumbered() {
			visit(&ns[i], ns.at(i-1))
		}
		visitNumbered(ns[i].inner, visit)
	}
}

// selectsOnlyPositions reports whether some SELECT from a table has a $1, and names no column.
func selectsOnlyPositions(ns nodes) bool {
	clauses := splitClauses(ns)
	for i, c := range clauses {
		if c.name != "select" || i+1 == len(clauses) || clauses[i+1].name != "from" || namesColumn(c.body) {
			continue
		}
		hasNumbered := false
		visitNumbered(c.body, func(_, _ *node) { hasNumbered = true })
		if hasNumbered {
			return true
		}
	}
	return slices.ContainsFunc(ns, func(n node) bool { return selectsOnlyPositions(n.inner) })
}

// isFlag recognises the condition $2::bool.
func isFlag(term nodes) bool {
	return len(term) == 3 && term[1].is("::") && (term[2].is("bool") || term[2].is("boolean"))
}

// markPositions marks each $1 that may be a column. Outside of Snowflake, one that is compared with or assigned to a column is a
// parameter. isCompared says that this holds for the brackets around the nodes.
func markPositions(ns nodes, w warehouse, isCompared bool) {
	for len(ns) > 0 {
		term := ns[:termEnd(ns)]
		isParameter := isCompared || w != snowflake && (comparesColumn(term) || isFlag(term.from(term.skip(0, negations))))
		for i := range term {
			n := &term[i]
			if n.isNumbered() {
				n.isPosition = !isParameter || term.at(i-1).is(".")
			}
			markPositions(n.inner, w, isParameter && !n.inner.isQuery())
		}
		ns = ns.from(len(term) + 1)
	}
}

// termEnd returns the index at which the first comparison, assignment or other expression ends.
func termEnd(ns nodes) int {
	isInBetween := false
	for i := range ns {
		switch n := &ns[i]; {
		case n.is("between"), n.is("and") && isInBetween:
			isInBetween = n.is("between")
		case n.in(termEnds) && !ns.has(i-1, "distinct", "from"):
			return i
		}
	}
	return len(ns)
}

func comparesColumn(term nodes) bool {
	return slices.ContainsFunc(term, func(n node) bool { return n.in(comparisons) }) && namesColumn(term)
}

// namesColumn reports whether an expression has a name that is no keyword, function, type, alias or key of JSON.
func namesColumn(ns nodes) bool {
	for i := range ns {
		n, last, next := &ns[i], ns.at(i-1), ns.at(i+1)
		isOperand := n.isName() && !last.endsOperand() && !last.is("::") && !last.is(":") && !last.is("as") && !last.is(".")
		isWord := n.kind == word && (isKeyword(n.key) || n.in(constantWords) || next.kind == parens || next.kind == stringLiteral)
		if isOperand && !isWord || !n.inner.isQuery() && namesColumn(n.inner) {
			return true
		}
	}
	return false
}

// readPosition reads a column that is named by its position. That may be any column, and another one after any edit of the table.
// A staged file has no relation behind it, and so leaves nothing unknown.
func (r *resolver) readPosition(n *node, s *scope, isQualified bool) {
	for ; s != nil && r.spend(len(s.sources)); s = s.outer {
		for _, src := range s.sources {
			if behind := src.table.behind; behind != nil && !r.doubted[behind] {
				r.doubtBehind(behind, r.unknown("a column is named by its position", n.offset))
			}
		}
		if !isQualified {
			return
		}
	}
}
