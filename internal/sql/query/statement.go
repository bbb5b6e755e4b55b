package query

import (
	"slices"
	"strings"
)

// statement resolves one statement. Those that hold no query, such as GRANT, read nothing.
func (r *resolver) statement(ns nodes) {
	first := &ns[0]
	switch {
	case ns.isQuery(), first.kind == hole && (len(ns) == 1 || ns[1].kind == parens), first.kind == parens && len(ns) > 1:
		r.outputs = r.finalQuery(ns)
	case first.in(changeWords):
		r.finalQuery(ns)
	case first.is("create"), first.is("alter"), ns.has(0, "cache"), ns.has(0, "replace", "table"):
		r.create(ns)
	case first.is("copy"), first.is("unload"):
		r.export(ns)
	case first.is("drop"):
		r.drop(ns)
	case ns.has(0, "rename", "table"):
		r.renameTables(ns)
	case first.in(statementsWithoutQueries):
	default:
		r.embedded(ns)
	}
}

var (
	changeWords              = words("insert update delete merge")
	statementsWithoutQueries = words("grant revoke comment truncate use show describe analyze vacuum")
)

// finalQuery resolves a query whose result leaves the statement.
func (r *resolver) finalQuery(ns nodes) *table {
	result := r.query(ns, nil)
	r.readTable(result, ns.at(0).offset)
	return result
}

// embedded resolves the queries in a statement of any other sort, such as EXPLAIN, SET or those of a procedure.
func (r *resolver) embedded(ns nodes) {
	for i := range ns {
		switch n := &ns[i]; {
		case n.kind == hole:
			r.doubtStatement(r.unknownAt(n))
		case (n.is("execute") || n.is("exec")) && !ns.at(i+1).in(routineWords), n.is("do") && ns.at(i+1).kind == stringLiteral:
			r.readSQLIn(withQuotedSQL(ns[i+1:]), !n.is("do"))
		case n.is("create") && i > 0 && r.enter(n.offset):
			r.create(ns[i:])
			r.nesting--
			return
		case n.is("select"), n.is("with") && ns.at(i+1).is("recursive"), n.is("with") && commonTableBody(ns, i+1) > 0, startsChange(ns, i):
			r.finalQuery(ns[i:])
			return
		case n.kind == parens && n.inner.isQuery() && ns.at(i-1).is("exists"):
			r.query(n.inner, nil)
		case n.kind == parens && n.inner.isQuery():
			r.finalQuery(n.inner)
		case n.kind == parens:
			r.embedded(n.inner)
		case n.is("from") && ns.at(i+1).isName() && ns.at(0).kind == word && !ns[0].in(fromWithoutQuery):
			// Some keyword is misspelt or new.
			r.doubtStatement(r.unknownAt(&ns[0]))
		}
	}
}

var fromWithoutQuery = words("create alter copy fetch load import year month day epoch")

func startsChange(ns nodes, i int) bool {
	next := ns.at(i + 1)
	switch n := &ns[i]; {
	case n.is("insert"), n.is("merge"):
		return next.is("into") || next.is("overwrite")
	case n.is("delete"):
		return next.is("from")
	case n.is("update"):
		end := ns.pathEnd(i + 1)
		return next.isName() && (ns.at(end).is("set") || ns.at(end+1).is("set") || ns.at(end+2).is("set"))
	}
	return false
}

// maxNesting bounds how deep statements can lie within the strings and bodies of others.
const maxNesting = 3

// enter counts a further level of nesting, and reports whether there is room for it.
func (r *resolver) enter(offset int) bool {
	if r.nesting == maxNesting {
		r.doubtStatement(r.unknown("the statements are nested too deeply", offset))
		return false
	}
	r.nesting++
	return true
}

// readSQLIn resolves the strings among some nodes as statements. Where they are put together or filled in when the statement runs,
// which isDynamic allows for, any column of their relations may be read.
func (r *resolver) readSQLIn(ns nodes, isDynamic bool) {
	if isDynamic && !isOneString(ns) {
		r.doubtStatement(r.unknown("the statement is put together when it runs", ns.at(0).offset))
	}
	for i := range ns {
		if len(ns[i].inner) > 0 {
			r.readSQLIn(ns[i].inner, false)
		}
		if ns[i].kind != stringLiteral || !r.enter(ns[i].offset) {
			continue
		}
		text, offset := ns[i].content()
		if escapes := escapesIn[ns[i].written[0]]; escapes != nil {
			// The escapes are replaced by as many bytes, so that the offsets stay true.
			text = escapes.Replace(text)
		}
		outputs, named, doubt, known := r.outputs, r.inStatement, r.statementDoubt, len(r.relations)
		r.script(text, offset)
		r.outputs, r.inStatement, r.statementDoubt = outputs, append(append(named, r.inStatement...), r.relations[known:]...), doubt
		r.nesting--
	}
}

var (
	commonEscapes = []string{`\\`, `\\`, `\'`, "' ", `\"`, `" `, `\n`, " \n", `\r`, "  ", `\t`, "  "}
	// escapesIn has the escapes of a string by its first character.
	escapesIn = map[byte]*strings.Replacer{
		'"':  strings.NewReplacer(commonEscapes...),
		'\'': strings.NewReplacer(append([]string{"''", "' "}, commonEscapes...)...),
	}
)

// withQuotedSQL makes strings of the quoted names that have several words. After EXECUTE they are BigQuery's or Databricks'
// strings, which nothing else in the text need give away.
func withQuotedSQL(ns nodes) nodes {
	result := slices.Clone(ns)
	for i := range result {
		n := &result[i]
		n.inner = withQuotedSQL(n.inner)
		if n.kind != identifier || !strings.ContainsAny(n.written, " \t\n") {
			continue
		}
		quote := `"`
		if strings.HasPrefix(n.written, `"`) && strings.HasSuffix(n.written, `"`) {
			// Three quotes have been read as one that opens a name, and one within it.
			quote = `""`
		}
		n.kind, n.written = stringLiteral, quote+n.written+quote
	}
	return result
}

func isOneString(ns nodes) bool {
	if ns.at(0).is("immediate") {
		ns = ns[1:]
	}
	if ns.at(0).in(literalPrefixes) {
		ns = ns[1:]
	}
	isString := ns.at(0).kind == stringLiteral || ns.at(0).kind == parens && isOneString(ns[0].inner)
	return isString && (len(ns) == 1 || ns[1].is("using") || ns[1].is("into"))
}

var (
	relationWords  = words("table view")
	routineWords   = words("function procedure macro")
	temporaryWords = words("temp temporary volatile")
	existenceWords = words("if not exists only")
)

// create resolves CREATE and ALTER.
func (r *resolver) create(ns nodes) {
	at, isTemporary, isElsewhere := 0, false, false
	for ; ns.at(at).kind == word && !ns[at].in(relationWords) && !ns[at].in(routineWords) && !ns[at].is("on") && !ns[at].is("as"); at++ {
		isTemporary = isTemporary || ns[at].in(temporaryWords)
		isElsewhere = isElsewhere || ns[at].is("external") || ns[at].is("foreign")
	}
	if ns.at(at).in(routineWords) || ns.at(at+1).in(routineWords) {
		r.routine(ns[at:])
		return
	}
	if !ns.at(at).in(relationWords) {
		r.embedded(ns.from(at + 1))
		return
	}
	at = ns.skip(at+1, existenceWords)
	name, end, isNamed := tableName(ns, at)
	result := r.definition(ns[end:])
	if isNamed && ns[0].is("alter") && ns.at(end).is("rename") && (ns.at(end+1).is("to") || ns.at(end+1).is("as")) {
		r.rename(ns, at, end+2)
	} else if isNamed {
		r.noteWrite(Write{Name: name, Offset: ns[at].offset, Creates: !ns[0].is("alter") && !isElsewhere}, result, isTemporary)
	}
	if result != nil && !isTemporary {
		r.outputs = result
	}
}

// definition resolves what follows the name in CREATE TABLE or CREATE VIEW. It returns nil if no query fills the relation.
func (r *resolver) definition(ns nodes) *table {
	for i := range ns {
		n, next := &ns[i], ns.at(i+1)
		switch {
		case n.is("as") && (ns[i+1:].isQuery() || next.kind == hole || next.inner.isQuery()), n.is("select"):
			if n.is("as") {
				i++
			}
			result := r.finalQuery(ns[i:])
			if ns[0].kind == parens && i > 0 {
				return r.renamed(result, ns[0].inner)
			}
			return result
		case n.is("clone"), n.is("copy") && i == 0 && !next.is("grants"):
			if name, _, ok := tableName(ns, i+1); ok {
				r.readTable(r.tableNamed(name, next.offset), next.offset)
			}
		}
	}
	return nil
}

// noteWrite records a write. A temporary table is no relation, and later statements find it by its name.
func (r *resolver) noteWrite(write Write, content *table, isTemporary bool) {
	key := write.Name.key()
	switch {
	case isTemporary || strings.HasPrefix(key, "#"):
		if content == nil || !content.isComplete() {
			content = opaqueTable()
		}
		r.temporary[key] = &table{columns: content.columns, first: content.first, isOpaque: content.isOpaque}
	case r.temporary[key] == nil:
		r.writes = append(r.writes, write)
	}
}

// routine resolves the body of a function or a procedure.
func (r *resolver) routine(ns nodes) {
	language, body := ns.at(ns.find("language")+1), ns.find("as")
	isSQL := language.kind == nothing || strings.HasSuffix(language.label(), "sql")
	switch {
	case ns.at(body+1).kind != stringLiteral:
		r.embedded(ns[1:])
	case isSQL:
		r.readSQLIn(ns[body+1:body+2], false)
	default:
		r.unknown("a routine is not written in SQL", ns[body+1].offset)
	}
}

// export resolves COPY and UNLOAD, which read a table if they write it to a file.
func (r *resolver) export(ns nodes) {
	if ns.has(0, "copy", "into") {
		// Snowflake copies a table into a stage, or a stage into a table.
		if from := ns.find("from"); from < len(ns) {
			r.finalQuery(ns[from:min(ns.pathEnd(from+1), len(ns))])
		}
		return
	}
	name, end, ok := tableName(ns, 1)
	switch subject := ns.at(1); {
	case subject.inner.isQuery():
		r.finalQuery(subject.inner)
	case subject.kind == parens:
		r.readSQLIn(subject.inner, true)
	case ok && ns.at(end).is("to"):
		r.readTable(r.tableNamed(name, subject.offset), subject.offset)
	case ok && ns.at(end+1).is("to"):
		r.readExpression(ns[end].inner, scopeOver(r.tableNamed(name, subject.offset), nil))
	}
}

// selectInto notes the table that SELECT INTO creates.
func (r *resolver) selectInto(ns nodes, result *table) {
	at := ns.skip(0, intoWords)
	if name, _, ok := tableName(ns, at); ok {
		r.noteWrite(Write{Name: name, Offset: ns[at].offset, Creates: true}, result, ns[0].in(temporaryWords))
	}
}

var intoWords = words("temp temporary unlogged table strict")
