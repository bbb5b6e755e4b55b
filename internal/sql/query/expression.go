package query

// An expression is a walk over nodes that knows only whether an operand or an operator comes next.
// A word that it cannot explain counts as a column, so syntax that it does not know can add a read, but hides none.
type expression struct {
	*resolver
	ns    nodes
	scope *scope
	// hasOperand is set after an operand.
	hasOperand bool
	// hasSlices is set within [] and {}, where a colon separates two operands and starts no path.
	hasSlices bool
}

// readExpression reads an expression, or several with commas between them.
func (r *resolver) readExpression(ns nodes, s *scope) {
	e := expression{resolver: r, ns: ns, scope: s}
	e.walk()
}

func (e *expression) walk() {
	for i := 0; i < len(e.ns); {
		i = e.step(i)
	}
}

// step reads what starts at an index, and returns the index after it.
func (e *expression) step(i int) int {
	n := &e.ns[i]
	switch n.kind {
	case symbol:
		return e.symbol(i)
	case word:
		if end := e.keyword(i); end > i {
			return end
		}
		return e.name(i)
	case identifier:
		return e.name(i)
	case hole:
		e.doubtScope(e.scope, e.unknownAt(n))
	case parens:
		e.parens(i)
	case brackets, braces:
		e.collection(n)
	case parameter:
		if n.isPosition {
			e.readPosition(n, e.scope, e.ns.at(i-1).is("."))
		}
	case nothing, stringLiteral, number:
	}
	e.hasOperand = true
	return i + 1
}

func (e *expression) symbol(i int) int {
	n, next := &e.ns[i], e.ns.at(i+1)
	hadOperand := e.hasOperand
	e.hasOperand = true
	switch {
	case n.is("::"):
		return typeEnd(e.ns, i+1)
	case n.is(".") && (next.isName() || next.is("*")):
		return i + 2
	case n.is(":") && next.isName() && (!hadOperand || !e.hasSlices && (next.offset == n.end || e.warehouse == snowflake)):
		// This is a parameter, or a path into JSON.
		return i + 2
	case n.is(":") && next.kind == brackets:
		return i + 1
	}
	e.hasOperand = false
	return i + 1
}

// typeEnd returns the index after the type that starts at i.
func typeEnd(ns nodes, i int) int {
	if !ns.at(i).isName() {
		return i
	}
	isInterval := ns[i].is("interval")
	for i = ns.pathEnd(i); ; i++ {
		switch n := ns.at(i); {
		case ns.has(i, "with", "time", "zone"), ns.has(i, "without", "time", "zone"):
			i += 2
		case ns.has(i, "with", "local", "time", "zone"):
			i += 3
		case n.kind == parens && !n.inner.isQuery(), n.kind == brackets && len(n.inner.keys()) == 0, n.in(typeWords):
		case isInterval && (n.in(dateParts) || n.is("to")):
		default:
			return i
		}
	}
}

// keyword passes over the keywords that start at an index. It returns that index if there are none.
func (e *expression) keyword(i int) int {
	if end := e.phrase(i); end > i {
		return end
	}
	n := &e.ns[i]
	switch {
	case e.ns.at(i+1).is(".") && !e.hasOperand:
		return i
	case e.hasOperand && (n.in(infixWords) || n.in(looseInfixWords)), n.in(prefixWords) && e.canTakeOperand(i):
		e.hasOperand = false
	case e.hasOperand && (n.in(postfixWords) || n.in(dateParts)), n.in(constantWords):
		e.hasOperand = true
	case e.ns.at(i-1).is("not") && n.in(infixWords) && e.ns.at(i-2).endsOperand():
	default:
		return i
	}
	return i + 1
}

// canTakeOperand tells the keywords PRIOR, ANY and SOME from columns of those names.
func (e *expression) canTakeOperand(i int) bool {
	n, next := &e.ns[i], e.ns.at(i+1)
	if !n.is("prior") && !n.is("any") && !n.is("some") {
		return true
	}
	return next.kind == parens || next.isName() && !next.in(infixWords) && !next.in(postfixWords)
}

var (
	frameUnits  = words("rows range groups")
	frameStarts = words("between unbounded current interval")
	// events follow ON in the options of a function, as in NULL ON ERROR.
	events     = words("overflow error empty null")
	truthWords = words("null true false unknown nan json missing")
)

// phrase passes over keywords that are only such because of their neighbours. It returns i if none start there.
func (e *expression) phrase(i int) int {
	ns, next := e.ns, e.ns.at(i+1)
	done := func(end int, isOperand bool) int {
		e.hasOperand = isOperand
		return end
	}
	switch n := &ns[i]; {
	case next.is("by"), ns.has(i, "grouping", "sets"), ns.has(i, "similar", "to"), ns.has(i, "member", "of"),
		ns.has(i, "having", "max"), ns.has(i, "having", "min"):
		return done(i+2, false)
	case ns.has(i, "on", "scalar", "string"):
		return done(i+3, true)
	case ns.has(i, "at", "time", "zone"):
		return done(i+3, false)
	case n.is("as"), n.is("collate") && e.hasOperand, n.is("returning") && e.hasOperand:
		return done(typeEnd(ns, i+1), true)
	case n.is("over") && e.hasOperand && next.isName(), ns.has(i, "current", "row"), n.is("on") && next.in(events) && i > 0,
		n.is("to") && next.in(dateParts), ns.has(i, "format", "json"), n.is("key") && next.kind == stringLiteral && ns.at(i+2).is("value"),
		n.is("unbounded") && next.in(postfixWords), isFromFirst(ns, i), n.in(literalPrefixes) && next.kind == stringLiteral:
		return done(i+2, true)
	case next.in(truthWords) && (n.is("is") || n.is("not") && ns.at(i-1).is("is")):
		return done(i+2, true)
	case n.in(frameUnits) && (next.in(frameStarts) && (e.hasOperand || i == 0) || next.kind == number):
		return done(i+1, false)
	case n.is("interval") && startsInterval(ns, i+1), n.is("array") && next.kind == brackets:
		return done(i+1, false)
	case n.in(literalPrefixes) && typeEnd(ns, i) > i+2 && ns.at(typeEnd(ns, i)).kind == stringLiteral:
		return done(typeEnd(ns, i), false)
	}
	return i
}

// startsInterval tells what follows the keyword INTERVAL from what follows a column of that name.
func startsInterval(ns nodes, i int) bool {
	n := ns.at(i)
	if n.kind == symbol {
		return (n.is("-") || n.is("+")) && (ns.at(i+2).in(dateParts) || ns.at(i+3).in(dateParts) || ns.at(i+4).in(dateParts))
	}
	return n.kind != nothing && !n.in(infixWords) && !n.is("end") && !n.in(directionWords)
}

// name reads a column or a call.
func (e *expression) name(i int) int {
	end := e.ns.pathEnd(i)
	path, next := e.ns[i:end], e.ns.at(end)
	e.hasOperand = true
	switch {
	case next.is("=>"), e.ns.has(end, ":", "="):
		// This names an argument.
	case next.kind == parens && len(path) == 3 && path[0].is("sqlc") && sqlcParameters[path[2].key]:
		return end + 1
	case next.kind == parens && (len(next.inner) != 1 || !next.inner[0].is("+")):
		e.readReceiver(path)
		e.readCall(path.last().key, next, e.scope)
		return end + 1
	case e.ns.has(end, ".", "*"):
		e.readStar(e.parseStar(e.ns[i:end+2], e.scope))
		return end + 2
	case path[0].is("table") && len(path) == 1 && (next.isName() || next.kind == hole) && !next.in(infixWords):
		return e.tableArgument(end)
	default:
		e.readPath(e.scope, path.keys(), path.last().offset)
	}
	return end
}

// sqlcParameters are the macros with which sqlc names a parameter, as in sqlc.arg(day).
var sqlcParameters = words("arg narg slice")

// readReceiver reads the column in DuckDB's note.lower(), where other warehouses have the schema of a function.
func (e *expression) readReceiver(path nodes) {
	if len(path) == 1 {
		return
	}
	receiver := path[:len(path)-2].keys()
	if e.warehouse == duckDB || len(receiver) > 1 && e.scope.sourcesCalled(receiver[0]) != nil {
		e.readPath(e.scope, receiver, path[0].offset)
	} else if e.warehouse == anyWarehouse && !functionSchemas[receiver[0]] {
		e.readIn(e.scope.sources, mentionOf(receiver), path[0].offset)
	}
}

var functionSchemas = words("safe net hll_count keys aead ml ai pg_catalog public dbo sqlc")

// tableArgument reads the table in f(TABLE orders), of which the function may use any column.
func (e *expression) tableArgument(i int) int {
	name, end, ok := tableName(e.ns, i)
	if ok {
		e.readTable(e.tableNamed(name, e.ns[i].offset), e.ns[i].offset)
	} else {
		e.doubtScope(e.scope, e.unknownAt(&e.ns[i]))
	}
	return end
}

func (e *expression) parens(i int) {
	n, last := &e.ns[i], e.ns.at(i-1)
	switch {
	case n.inner.isQuery():
		if result := e.query(n.inner, e.scope); !last.is("exists") {
			e.readTable(result, n.offset)
		}
	case last.is("over"):
		e.readWindow(n.inner, e.scope)
	case starAt(n.inner) >= 0:
		e.readArguments("", n.inner, e.scope)
	default:
		e.readExpression(n.inner, e.scope)
	}
}

// readWindow reads the definition of a window, which can start with the name of another.
func (r *resolver) readWindow(ns nodes, s *scope) {
	if ns.at(0).isName() && !ns.at(1).is("by") && !ns.at(0).in(frameUnits) {
		ns = ns[1:]
	}
	r.readExpression(ns, s)
}

// collection reads an array, a subscript or an object.
func (e *expression) collection(n *node) {
	ns := n.inner
	if ns.isQuery() {
		e.readTable(e.query(ns, e.scope), n.offset)
		return
	}
	if at := ns.find("for"); at > 0 && at < len(ns) {
		// This is DuckDB's [x + 1 FOR x IN list IF x > 0].
		in := at + ns[at:].find("in")
		condition := in + ns[in:].find("if")
		e.readExpression(ns[in:condition], e.scope)
		e.readWithVariables(ns[at+1:in].keys(), e.scope, ns[:at], ns.from(condition+1))
		return
	}
	for each := range ns.split(",") {
		switch {
		case n.kind == braces && starAt(each) >= 0:
			e.readStar(e.parseStar(each, e.scope))
			continue
		case n.kind == braces && each.at(1).is(":") && each[0].kind != hole:
			each = each[2:]
		}
		inner := expression{resolver: e.resolver, ns: each, scope: e.scope, hasSlices: n.kind == brackets && e.warehouse != snowflake}
		inner.walk()
	}
}
