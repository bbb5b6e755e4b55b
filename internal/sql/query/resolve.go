package query

import (
	"cmp"
	"slices"
	"strings"
)

// The work on a text is bounded in proportion to its size, and to the number of columns that its relations have.
// Only stars and bare names over very many tables can use up these steps.
const (
	stepsAtLeast   = 400_000
	stepsPerByte   = 2
	stepsPerColumn = 32 * stepsToKeep
	// stepsToKeep is the price of a step that takes memory, such as the copy of a column.
	stepsToKeep = 8
)

type resolver struct {
	warehouse warehouse
	// isCertain is set if the text is known to be written for that warehouse.
	isCertain bool
	columnsOf func(Name) []string
	// budget is the number of steps that are left.
	budget int

	relations []*relation
	byName    map[string]*relation
	writes    []Write
	unknowns  []Unknown
	// outputs is the result of the last query.
	outputs *table

	commonTables commonTables
	temporary    map[string]*table
	// variables counts, for each name, the lambdas around the present place that have it as a parameter.
	variables map[string]int
	// doubted has the passages that something unknown has been applied to.
	doubted map[*passage]bool
	// inStatement has the relations that the present statement names. statementDoubt is something unknown that concerns all of them.
	inStatement    []*relation
	statementDoubt *Unknown
	// nesting counts the strings around the present statement, such as the body of a function.
	nesting int
	// reading is how the text is taken, and ambiguities has each way in which it could be taken otherwise.
	reading, ambiguities reading
	// hasProse is set if what could be operands after // or # looks more like the words of a comment.
	hasProse bool
}

// Resolve reads any text as SQL statements. Its work is in proportion to the length of the text.
func Resolve(text string, options Options) Result {
	first := newResolver(text, options)
	result := first.resolve(text)
	for ways := reading(1); ways <= first.ambiguities; ways++ {
		if ways&^first.ambiguities != 0 {
			continue
		}
		other := newResolver(text, options)
		other.reading = ways
		result = first.unite(result, other.resolve(text), ways)
	}
	return result
}

func newResolver(text string, options Options) *resolver {
	w := warehouses[strings.ToLower(options.Warehouse)]
	return &resolver{
		warehouse: w,
		isCertain: w != anyWarehouse && !options.IsPresumed,
		columnsOf: options.ColumnsOf,
		budget:    stepsAtLeast + stepsPerByte*len(text),
		byName:    map[string]*relation{},
		temporary: map[string]*table{},
		variables: map[string]int{},
		doubted:   map[*passage]bool{},
	}
}

func (r *resolver) resolve(text string) Result {
	r.script(strings.Replace(text, "\ufeff", "   ", 1), 0)
	if r.budget < 0 {
		r.doubtEverything(r.unknown("the query is too intricate to follow", 0), r.relations)
	}
	return r.result()
}

// script resolves the statements of a text that starts at an offset.
func (r *resolver) script(text string, offset int) {
	ns, fault := r.nodesOf(text, offset)
	var named []*relation
	for statement := range ns.split(";") {
		r.inStatement, r.statementDoubt = nil, nil
		r.statement(statement)
		if r.statementDoubt != nil {
			r.findRelations(statement)
			for _, rel := range r.inStatement {
				rel.readAll(*r.statementDoubt)
			}
		}
		named = append(named, r.inStatement...)
	}
	if fault != nil {
		r.findRelations(ns)
		r.doubtEverything(r.unknown(fault.Reason, fault.Offset), append(named, r.inStatement...))
	}
}

// spend takes steps from the budget, and reports whether there were enough. Once there are not, the resolver only looks for relations.
func (r *resolver) spend(steps int) bool {
	if r.budget >= 0 {
		r.budget -= steps
	}
	return r.budget >= 0
}

// unknown notes a place that cannot be resolved. The caller says which relations it concerns.
func (r *resolver) unknown(reason string, offset int) Unknown {
	why := Unknown{Reason: reason, Offset: offset}
	r.unknowns = append(r.unknowns, why)
	return why
}

const notUnderstood = "the SQL is not understood here"

// unknownAt notes a hole, or a node that has no meaning where it stands.
func (r *resolver) unknownAt(n *node) Unknown {
	if n.kind == hole {
		return r.unknown(HoleReason, n.offset)
	}
	return r.unknown(notUnderstood, n.offset)
}

// doubtStatement has something unknown count for every relation of the present statement.
func (r *resolver) doubtStatement(why Unknown) {
	if r.statementDoubt == nil {
		r.statementDoubt = &why
	}
}

func (r *resolver) doubtEverything(why Unknown, relations []*relation) {
	r.outputs = nil
	for _, rel := range relations {
		rel.readAll(why)
	}
}

// findRelations takes each name after FROM or JOIN for a relation. It is for SQL whose structure is in doubt.
func (r *resolver) findRelations(ns nodes) {
	isInFrom := false
	for i := range ns {
		n := &ns[i]
		if n.kind == parens && ns.at(i-1).in(functionsWithFrom) {
			continue
		}
		r.findRelations(n.inner)
		startsList := n.is("from") && !ns.at(i-1).is("distinct") || n.is("join")
		isInFrom = startsList || isInFrom && !n.is("select") && !n.is(";") && clauseAt(ns, i) == ""
		if !startsList && (!isInFrom || !n.is(",")) {
			continue
		}
		name, end, ok := tableName(ns, i+1)
		if ok && ns.at(end).kind != parens && !ns.at(i+1).is("lateral") && !r.commonTables.ever[name.key()] {
			r.tableNamed(name, ns[i+1].offset)
		}
	}
}

var functionsWithFrom = words("extract trim substring overlay")

func (r *resolver) result() Result {
	result := Result{Writes: r.writes}
	if r.outputs != nil && r.outputs.isComplete() {
		for _, c := range r.outputs.columns {
			result.Outputs = append(result.Outputs, c.Output)
		}
	}
	for _, rel := range r.relations {
		if rel.isQueried || rel.All || len(rel.firstAt) > 0 {
			result.Reads = append(result.Reads, rel.result())
		}
	}
	result.Unknowns = r.unknowns
	return inOrder(result)
}

// inOrder puts the reads and the unknowns in the order of the text, and lists each unknown once.
func inOrder(result Result) Result {
	slices.SortStableFunc(result.Reads, func(a, b Read) int { return a.Offset - b.Offset })
	slices.SortFunc(result.Unknowns, func(a, b Unknown) int { return cmp.Or(a.Offset-b.Offset, cmp.Compare(a.Reason, b.Reason)) })
	result.Unknowns = slices.Compact(result.Unknowns)
	return result
}
