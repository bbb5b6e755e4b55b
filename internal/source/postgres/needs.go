package postgres

// This file finds what a view, an index or a constraint needs, and so what DROP ... CASCADE takes it with.

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
)

// needsOf returns the objects that an expression or a query uses. The expression may name the columns of a table.
func (d *database) needsOf(node *ast.Node, table *relation) []object {
	var needs []object
	var references []qualified
	tables := map[string][]*relation{}
	if table != nil {
		tables[""], tables[table.name] = []*relation{table}, []*relation{table}
	}
	walk(node, func(node *ast.Node) bool {
		switch n := node.Node.(type) {
		case *ast.Node_RangeVar:
			if r := lookUp(d, d.relations, relationName(n.RangeVar)); r != nil {
				alias := cmp.Or(n.RangeVar.Alias.GetAliasname(), r.name)
				needs, tables[""], tables[alias] = append(needs, r), append(tables[""], r), append(tables[alias], r)
			}
		case *ast.Node_SelectStmt:
			needs = append(needs, d.starred(n.SelectStmt)...)
		case *ast.Node_ColumnRef:
			references = append(references, dotted(n.ColumnRef.Fields))
		case *ast.Node_JoinExpr:
			for _, name := range texts(n.JoinExpr.UsingClause) {
				references = append(references, qualified{name: name})
			}
		case *ast.Node_TypeCast:
			if t := d.typeOf(n.TypeCast.TypeName).user; t != nil {
				needs = append(needs, t)
			}
		case *ast.Node_FuncCall:
			for _, f := range d.candidates(n.FuncCall) {
				needs = append(needs, f)
			}
		}
		return true
	})
	return append(needs, columnsMeant(references, tables)...)
}

// columnsMeant returns the columns to which references may refer, given the tables of each alias. An empty name is a star,
// which counts here only after an alias.
func columnsMeant(references []qualified, tables map[string][]*relation) (columns []object) {
	isSeen := map[qualified]bool{{}: true}
	for _, reference := range references {
		if isSeen[reference] {
			continue
		}
		isSeen[reference] = true
		for _, r := range tables[reference.namespace] {
			for _, c := range r.columns {
				if reference.name == c.name || reference.name == "" {
					columns = append(columns, c)
				}
			}
		}
	}
	return columns
}

// starred returns the columns that a bare star among the targets of a query stands for.
func (d *database) starred(s *ast.SelectStmt) (columns []object) {
	if s.Larg != nil {
		return append(d.starred(s.Larg), d.starred(s.Rarg)...)
	}
	if !slices.ContainsFunc(s.TargetList, func(target *ast.Node) bool {
		reference := target.GetResTarget().GetVal().GetColumnRef()
		return reference != nil && dotted(reference.Fields) == qualified{}
	}) {
		return nil
	}
	for _, item := range s.FromClause {
		walk(item, func(node *ast.Node) bool {
			if r := d.named(node.GetRangeVar()); r != nil {
				columns = append(columns, columnsMeant([]qualified{{namespace: r.name}}, map[string][]*relation{r.name: {r}})...)
			}
			return node.GetJoinExpr() != nil
		})
	}
	return columns
}
