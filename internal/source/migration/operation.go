package migration

// This file knows the operations of the frameworks: which of them can break a promise, and where each has its table.

import (
	"regexp"
	"slices"
	"strings"
)

// The names of operations, folded as those of calls are.
var (
	// opensTable and opensNewTable start a block, or a chain of calls, about one table.
	opensTable    = strings.Fields("changetable altertable batchaltertable table gettable")
	opensNewTable = strings.Fields("createtable createtableifnotexists")
	// onTable have the table as their first argument.
	onTable = strings.Fields(`droptable droptables droptableifexists dropifexists renametable dropview dropviewifexists
		dropmaterializedview updateview replaceview renameview droptype renametype addtypevalue renametypevalue dropenum addenumvalue
		renameenumvalue removefield renamefield alterfield deletemodel renamemodel altermodeltable alteruniquetogether droptablecolumns`)
	// onPart have it as their first argument, or are called on the table of a block.
	onPart = strings.Fields(`dropcolumn dropcolumns removecolumn removecolumns renamecolumn changecolumn changecolumns altercolumn
		modifycolumn changecolumnnull removereference removereferences removebelongsto removetimestamps dropprimarykey dropunique
		dropuniqueconstraint removeuniqueconstraint dropconstraint removeconstraint dropcheckconstraint removecheckconstraint dropindex
		removeindex renamecolumnconcurrently changecolumntypeconcurrently removenotnullconstraint`)
	// inBlock mean something only within a block about a table.
	inBlock = strings.Fields(`remove removeifexists modify rename renameto change alter drop changenull setnullable dropprimary dropchecks
		droptimestamps dropsoftdeletes dropmorphs dropremembertoken dropconstrainedforeignid`)
	// schemaObjects are what the frameworks call the object whose methods take a table.
	schemaObjects = strings.Fields("op queryInterface queryRunner pgm migrationBuilder migrations schema Schema connection this db")
	// tableObjects are what people call the object that a block is given for its table.
	tableObjects = strings.Fields("t table tbl batch_op")
)

func (p *program) visitCall(i int) {
	name := foldName(p.tokens[i].text)
	if name != "create" && !slices.ContainsFunc([][]string{opensTable, opensNewTable, onTable, onPart, inBlock}, func(names []string) bool {
		return slices.Contains(names, name)
	}) {
		return
	}
	c, isCall := p.callAt(i)
	switch {
	case !isCall:
	case slices.Contains(opensNewTable, name), name == "create" && c.receiver == "Schema":
		p.openBlock(c, true)
	case slices.Contains(opensTable, name):
		p.openBlock(c, p.at(i-1).is("create", "create_if_not_exists"))
	case name != "create" && !c.isHarmless():
		if tables := p.tablesChangedBy(c); tables != nil {
			text := strings.Join(tables, " ") + ": " + c.String()
			p.doubts = append(p.doubts, doubtOfOperation(p.tokens[i].text, p.position(i), text, tables))
		}
	}
}

func (p *program) openBlock(c call, isNew bool) {
	p.table, p.isNewTable, p.blockDepth = p.tableOf(c), isNew, noBlock
	holdsFunction := slices.ContainsFunc(slices.Concat(c.arguments...), func(t token) bool { return t.is("function", "fn", "func", ">") })
	if holdsFunction {
		p.blockDepth = p.depth
	}
}

// tablesChangedBy returns nil for a call that changes no table which exists already.
func (p *program) tablesChangedBy(c call) []string {
	isOnSchema := slices.Contains(schemaObjects, c.receiver)
	switch {
	case len(c.arguments) > 0 && len(c.arguments[0]) > 2 && c.arguments[0][1].is("(") && strings.HasSuffix(p.path, ".exs"):
		return p.tablesChangedInEcto(c)
	case slices.Contains(onTable, c.name), c.receiver == "Schema" && (c.name == "drop" || c.name == "rename"):
		return p.tableOf(c)
	case p.table == nil && slices.Contains(tableObjects, c.receiver):
		return []string{computed}
	case slices.Contains(onPart, c.name) && !slices.Contains(tableObjects, c.receiver):
		if p.table == nil || p.isNewTable || isOnSchema || c.receiver == "" || c.takesModel() {
			return p.tableOf(c)
		}
		// The object may stand for the block's table, or for the schema.
		return append(slices.DeleteFunc(p.tableOf(c), func(name string) bool { return name == computed }), p.table...)
	case p.isNewTable || c.receiver == "os" || c.receiver == "" && !strings.HasSuffix(p.path, ".exs"):
		return nil
	}
	return p.table
}

// tablesChangedInEcto reads calls such as drop table(:orders). What alter does is in its block.
func (p *program) tablesChangedInEcto(c call) []string {
	object := c.arguments[0]
	if c.name == "alter" || object[0].is("index") && !uniqueName.MatchString(c.String()) {
		return nil
	}
	return p.namesOf(object[2:3])
}

func (c call) takesModel() bool {
	return len(c.arguments) > 0 && len(c.arguments[0]) > 0 && c.arguments[0][0].is("&", "new")
}

// isHarmless reports whether the arguments show that an operation only tightens, or changes what no contract is held to.
func (c call) isHarmless() bool {
	isSetTo := func(value []token, texts ...string) bool { return len(value) == 1 && value[0].is(texts...) }
	switch c.name {
	case "dropindex", "removeindex":
		return !uniqueName.MatchString(c.String())
	case "dropconstraint", "removeconstraint", "drop":
		return slices.ContainsFunc(slices.Concat(c.arguments...), func(t token) bool {
			return t.kind == textToken && foreignKeyName.MatchString(t.text)
		})
	case "changecolumnnull":
		return len(c.arguments) > 2 && isSetTo(c.arguments[2], "false")
	case "changenull":
		return len(c.arguments) > 1 && isSetTo(c.arguments[1], "false")
	case "altercolumn":
		// Alembic names each thing that it changes.
		nullable := c.named("nullable")
		return (c.receiver == "op" || c.receiver == "batch_op") && c.named("type_", "new_column_name") == nil &&
			(nullable == nil || isSetTo(nullable, "False")) && !strings.Contains(c.String(), "* *")
	}
	return false
}

// tableOf returns the names of the table among a call's arguments.
func (p *program) tableOf(c call) []string {
	argument := c.named("table", "table_name", "model_name", "old_name", "name")
	switch {
	case len(c.arguments) == 0:
	case strings.HasSuffix(p.path, ".py") && c.receiver == "op" && (c.name == "dropconstraint" || c.name == "dropindex"):
		// Alembic names the constraint first.
		if argument = c.named("table_name"); argument == nil {
			argument = c.arguments[min(1, len(c.arguments)-1)]
		}
	case len(c.arguments[0]) < 2 || !c.arguments[0][1].is("=", ":"):
		argument = c.arguments[0]
	}
	return p.namesOf(argument)
}

var wordBoundary = regexp.MustCompile(`([a-z\d])([A-Z])`)

// namesOf returns what an expression may call a table.
func (p *program) namesOf(expression []token) []string {
	if len(expression) > 1 && expression[0].is("$", "@", "f") {
		expression = expression[1:]
	}
	switch {
	case len(expression) == 1 && expression[0].kind == textToken:
		return []string{p.withConstants(expression[0].text)}
	case len(expression) == 1 && p.constants[expression[0].text] != "":
		return []string{p.constants[expression[0].text]}
	case len(expression) > 2 && expression[0].is("&", "new") && expression[len(expression)-2].kind != textToken:
		// Go's ORMs name a table after its struct, as in &models.OrderLine{}.
		for _, t := range slices.Backward(expression) {
			if t.kind == wordToken {
				name := wordBoundary.ReplaceAllString(t.text, "${1}_$2")
				return []string{name, name + "s", name + "es", strings.TrimSuffix(name, "y") + "ies"}
			}
		}
	}
	return []string{computed}
}
