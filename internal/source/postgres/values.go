package postgres

// This file finds the lists of values in a CHECK, as people write them and as pg_dump does.

import (
	"regexp"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/countersign/countersign/internal/contract"
)

// A valueList has all that a column may hold.
type valueList struct {
	column    *column
	values    []string
	isUnknown bool
	pos       contract.Position
}

func listsIn(condition *ast.Node, table *relation, pos contract.Position) (lists []valueList) {
	for _, part := range conjuncts(condition) {
		name, items := alternatives(part)
		list := valueList{column: table.column(name), pos: pos}
		for _, item := range items {
			if text, isLiteral := literal(item); isLiteral {
				list.values, list.isUnknown = append(list.values, text), list.isUnknown || hasHole(text)
			}
		}
		if list.column != nil && len(items) > 0 && len(list.values) == len(items) {
			lists = append(lists, list)
		}
	}
	return lists
}

// alternatives returns the column of which a condition asks that it be null or one of some items, and "" for any other condition.
func alternatives(condition *ast.Node) (name string, items []*ast.Node) {
	switch n := condition.GetNode().(type) {
	case *ast.Node_NullTest:
		if n.NullTest.Nulltesttype == ast.NullTestType_IS_NULL {
			return columnIn(n.NullTest.Arg), nil
		}
	case *ast.Node_AExpr:
		return comparedItems(n.AExpr)
	case *ast.Node_BoolExpr:
		for i, part := range n.BoolExpr.Args {
			other, more := alternatives(part)
			if n.BoolExpr.Boolop != ast.BoolExprType_OR_EXPR || i > 0 && other != name {
				return "", nil
			}
			name, items = other, append(items, more...)
		}
	}
	return name, items
}

func comparedItems(e *ast.A_Expr) (name string, items []*ast.Node) {
	name, operator := columnIn(e.Lexpr), dotted(e.Name).name
	switch {
	case e.Kind == ast.A_Expr_Kind_AEXPR_IN && operator == "=":
		items = e.Rexpr.GetList().GetItems()
	case e.Kind == ast.A_Expr_Kind_AEXPR_OP_ANY && operator == "=", e.Kind == ast.A_Expr_Kind_AEXPR_OP && operator == "<@":
		items = arrayItems(e.Rexpr)
	case e.Kind == ast.A_Expr_Kind_AEXPR_OP && operator == "=" && name == "":
		name, items = columnIn(e.Rexpr), []*ast.Node{e.Lexpr}
	case e.Kind == ast.A_Expr_Kind_AEXPR_OP && operator == "=":
		items = []*ast.Node{e.Rexpr}
	}
	if items == nil {
		return "", nil
	}
	return name, items
}

// columnIn returns the name of the column that an expression is, apart from casts that keep its values apart.
func columnIn(node *ast.Node) string {
	for cast := node.GetTypeCast(); cast != nil; cast = node.GetTypeCast() {
		if name := dotted(cast.TypeName.GetNames()).name; name != "text" && name != "varchar" || len(cast.TypeName.Typmods) > 0 {
			return ""
		}
		node = cast.Arg
	}
	return dotted(node.GetColumnRef().GetFields()).name
}

var arrayItem = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^\s{},"](?:[^{},"]*[^\s{},"])?`)

// arrayItems returns the items of ARRAY['a', 'b'] or of '{a,b}'.
func arrayItems(node *ast.Node) []*ast.Node {
	text, _ := literal(node)
	if !strings.HasPrefix(text, "{") {
		return uncast(node).GetAArrayExpr().GetElements()
	}
	var items []*ast.Node
	for _, item := range arrayItem.FindAllString(text, -1) {
		if item[0] == '"' {
			item = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(item[1 : len(item)-1])
		}
		items = append(items, oliphant.MakeAConstStrNode(item, 0))
	}
	return items
}
