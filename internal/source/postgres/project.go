package postgres

// This file works out the columns of a query.

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
)

// maxColumns is the most that the server allows in a query's result.
const maxColumns = 1664

type projector struct {
	*database
	// with has the results of the WITH clauses that are in force.
	with map[string]*relation
}

// A scope is what a FROM clause offers.
type scope struct {
	// all has the columns that a star stands for.
	all     *relation
	byAlias map[string]*relation
}

// resolve returns the relation that a qualifier means. One that is not known has no known columns.
func (s scope) resolve(qualifier string) *relation {
	if qualifier == "" {
		return s.all
	}
	return cmp.Or(s.byAlias[qualifier], &relation{isOpen: true})
}

func shown(c *column) *column { return &column{name: c.name, dataType: c.dataType, origin: c} }

// projectionOf returns a relation that shows all of another.
func projectionOf(r *relation) *relation {
	projection := &relation{base: r, isOpen: r.isOpen}
	for _, c := range r.columns {
		projection.columns = append(projection.columns, shown(c))
	}
	return projection
}

func withAliases(r *relation, aliases []*ast.Node) *relation {
	for i, alias := range texts(aliases) {
		if i == len(r.columns) {
			r.columns = append(r.columns, &column{})
		}
		r.columns[i].name = alias
	}
	return r
}

func (p projector) project(s *ast.SelectStmt) *relation {
	if s == nil {
		return &relation{isOpen: true}
	}
	p = p.within(s.WithClause)
	if s.Larg != nil {
		return combine(s.Op, p.project(s.Larg), p.project(s.Rarg))
	}
	from := scope{all: &relation{}, byAlias: map[string]*relation{}}
	for i, item := range s.FromClause {
		if r := p.fromItem(item, from); i == 0 {
			from.all = r
		} else {
			from.all = joined(from.all, r, nil)
		}
	}
	result := &relation{base: from.all}
	for _, target := range s.TargetList {
		p.addTarget(result, target.GetResTarget(), from)
	}
	if len(s.ValuesLists) > 0 {
		for i, item := range s.ValuesLists[0].GetList().GetItems() {
			result.columns = append(result.columns, &column{name: fmt.Sprint("column", i+1), dataType: p.typeOfExpression(item, from)})
		}
	}
	if slices.ContainsFunc(s.GroupClause, func(n *ast.Node) bool { return n.GetGroupingSet() != nil }) {
		result.base = nil
		markOuter(result)
	}
	return result
}

func (p projector) within(clause *ast.WithClause) projector {
	if clause == nil {
		return p
	}
	inner := projector{p.database, map[string]*relation{}}
	maps.Copy(inner.with, p.with)
	for _, node := range clause.Ctes {
		cte := node.GetCommonTableExpr()
		inner.with[cte.Ctename] = withAliases(inner.project(cte.Ctequery.GetSelectStmt()), cte.Aliascolnames)
	}
	return inner
}

// combine returns the result of UNION, INTERSECT or EXCEPT. Only a union has rows that its left side lacks.
func combine(operation ast.SetOperation, left, right *relation) *relation {
	if operation != ast.SetOperation_SETOP_UNION {
		return left
	}
	left.base = nil
	for i, c := range left.columns {
		c.origin = nil
		if i < len(right.columns) {
			c.dataType = commonType(c.dataType, right.columns[i].dataType)
		}
	}
	return left
}

func (p projector) addTarget(result *relation, target *ast.ResTarget, from scope) {
	reference := dotted(target.Val.GetColumnRef().GetFields())
	source := from.resolve(reference.namespace)
	if target.Val.GetColumnRef() != nil && reference.name == "" {
		result.columns, result.isOpen = append(result.columns, projectionOf(source).columns...), result.isOpen || source.isOpen
		result.columns = result.columns[:min(len(result.columns), maxColumns)]
		return
	}
	c := &column{name: cmp.Or(target.Name, labelOf(target.Val), "?column?"), pos: p.current.at(int(target.Location))}
	c.dataType = p.typeOfExpression(target.Val, from)
	c.origin = source.column(reference.name)
	if cast := target.Val.GetTypeCast(); cast != nil {
		// A cast to the column's own type changes nothing.
		reference = dotted(cast.Arg.GetColumnRef().GetFields())
		if origin := from.resolve(reference.namespace).column(reference.name); origin != nil && origin.dataType == c.dataType {
			c.origin = origin
		}
	}
	if setReturning.MatchString(dotted(target.Val.GetFuncCall().GetFuncname()).name) {
		result.base = nil
	}
	result.columns = append(result.columns, c)
}

var setReturning = regexp.MustCompile(`^(unnest|generate_.*|jsonb?_(array_elements|each|object_keys).*|regexp_matches|.*_to_table)$`)

// fromItem returns the columns of an item of a FROM clause, and enters its aliases in the scope.
func (p projector) fromItem(item *ast.Node, from scope) *relation {
	r, name := &relation{isOpen: true}, ""
	var alias *ast.Alias
	switch n := item.GetNode().(type) {
	case *ast.Node_RangeVar:
		alias, name = n.RangeVar.Alias, n.RangeVar.Relname
		if cte := p.with[name]; cte != nil && n.RangeVar.Schemaname == "" {
			r = projectionOf(cte)
		} else if table := p.named(n.RangeVar); table != nil {
			r = projectionOf(table)
		}
	case *ast.Node_RangeSubselect:
		r, alias = p.project(n.RangeSubselect.Subquery.GetSelectStmt()), n.RangeSubselect.Alias
	case *ast.Node_RangeFunction:
		alias = n.RangeFunction.Alias
		for _, node := range n.RangeFunction.Coldeflist {
			def := node.GetColumnDef()
			r.columns, r.isOpen = append(r.columns, &column{name: def.GetColname(), dataType: p.typeOf(def.GetTypeName())}), false
		}
	case *ast.Node_JoinExpr:
		r, alias = p.join(n.JoinExpr, from), n.JoinExpr.Alias
	}
	from.byAlias[cmp.Or(alias.GetAliasname(), name)] = r
	return withAliases(r, alias.GetColnames())
}

func (p projector) join(j *ast.JoinExpr, from scope) *relation {
	left, right := p.fromItem(j.Larg, from), p.fromItem(j.Rarg, from)
	if j.Jointype == ast.JoinType_JOIN_RIGHT || j.Jointype == ast.JoinType_JOIN_FULL {
		markOuter(left)
	}
	if j.Jointype == ast.JoinType_JOIN_LEFT || j.Jointype == ast.JoinType_JOIN_FULL {
		markOuter(right)
	}
	shared := texts(j.UsingClause)
	if j.IsNatural {
		shared = columnNames(right.columnsNamed(columnNames(left.columns)))
	}
	result := joined(left, right, shared)
	if j.Jointype == ast.JoinType_JOIN_RIGHT {
		copy(result.columns, right.columnsNamed(shared))
	}
	// A join repeats no row of its left side if it asks for a key of its right side.
	if (j.Jointype == ast.JoinType_JOIN_INNER || j.Jointype == ast.JoinType_JOIN_LEFT) &&
		right.hasKeyAmong(append(right.columnsNamed(shared), equated(j.Quals, right, from)...)) {
		result.base = left
	}
	return result
}

// equated returns the columns of one side of a join that its condition sets equal to a column of the other.
func equated(condition *ast.Node, side *relation, from scope) (columns []*column) {
	for _, part := range conjuncts(condition) {
		e := part.GetAExpr()
		if e.GetKind() != ast.A_Expr_Kind_AEXPR_OP || dotted(e.Name).name != "=" {
			continue
		}
		a, b := dotted(e.Lexpr.GetColumnRef().GetFields()), dotted(e.Rexpr.GetColumnRef().GetFields())
		if from.byAlias[b.namespace] == side {
			a, b = b, a
		}
		if from.byAlias[a.namespace] == side && b.namespace != "" && b.namespace != a.namespace {
			columns = append(columns, side.columnsNamed([]string{a.name})...)
		}
	}
	return columns
}

func markOuter(r *relation) {
	for _, c := range r.columns {
		c.isOuter = true
	}
}

// joined returns the columns of two relations, with the shared ones first and once.
func joined(left, right *relation, shared []string) *relation {
	others := slices.DeleteFunc(slices.Concat(left.columns, right.columns), func(c *column) bool { return slices.Contains(shared, c.name) })
	columns := append(left.columnsNamed(shared), others...)
	return &relation{columns: columns[:min(len(columns), maxColumns)], isOpen: left.isOpen || right.isOpen}
}
