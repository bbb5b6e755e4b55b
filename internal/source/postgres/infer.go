package postgres

// This file tells the types of the commonest expressions in a query. Any other has a type that is not known.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

var resultTypes = map[string]string{
	"count": "bigint", "row_number": "bigint", "rank": "bigint", "dense_rank": "bigint", "nextval": "bigint", "length": "integer",
	"now": "timestamptz", "gen_random_uuid": "uuid", "bool_and": "boolean", "bool_or": "boolean",
	"lower": "text", "upper": "text", "btrim": "text", "concat": "text", "concat_ws": "text", "md5": "text", "string_agg": "text",
	"to_char": "text", "replace": "text", "split_part": "text",
	"to_json": "json", "json_agg": "json", "json_build_object": "json", "row_to_json": "json",
	"to_jsonb": "jsonb", "jsonb_agg": "jsonb", "jsonb_build_object": "jsonb",
}

var sumTypes = map[string]string{
	"smallint": "bigint", "integer": "bigint", "bigint": "numeric", "numeric": "numeric",
	"real": "real", "double precision": "double precision",
}

func (p projector) typeOfExpression(node *ast.Node, from scope) dataType {
	switch n := node.GetNode().(type) {
	case *ast.Node_ColumnRef:
		reference := dotted(n.ColumnRef.Fields)
		if c := from.resolve(reference.namespace).column(reference.name); c != nil {
			return c.dataType
		}
	case *ast.Node_TypeCast:
		return p.typeOf(n.TypeCast.TypeName)
	case *ast.Node_AConst:
		return typeOfConstant(n.AConst)
	case *ast.Node_BoolExpr, *ast.Node_NullTest, *ast.Node_BooleanTest:
		return dataType{spelling: "boolean"}
	case *ast.Node_AExpr:
		return p.typeOfOperation(n.AExpr, from)
	case *ast.Node_FuncCall:
		return p.typeOfCall(n.FuncCall, from)
	case *ast.Node_CoalesceExpr:
		return p.typeOfAlternatives(n.CoalesceExpr.Args, from)
	case *ast.Node_CaseExpr:
		results := []*ast.Node{n.CaseExpr.Defresult}
		for _, when := range n.CaseExpr.Args {
			results = append(results, when.GetCaseWhen().GetResult())
		}
		return p.typeOfAlternatives(results, from)
	case *ast.Node_SubLink:
		if n.SubLink.SubLinkType == ast.SubLinkType_EXISTS_SUBLINK {
			return dataType{spelling: "boolean"}
		}
		r := p.project(n.SubLink.Subselect.GetSelectStmt())
		if n.SubLink.SubLinkType == ast.SubLinkType_EXPR_SUBLINK && len(r.columns) == 1 {
			return r.columns[0].dataType
		}
	}
	return dataType{}
}

func typeOfConstant(c *ast.A_Const) dataType {
	switch v := c.Val.(type) {
	case *ast.A_Const_Ival:
		return dataType{spelling: "integer"}
	case *ast.A_Const_Fval:
		if _, err := strconv.ParseInt(v.Fval.GetFval(), 10, 64); err == nil {
			return dataType{spelling: "bigint"}
		}
		return dataType{spelling: "numeric"}
	case *ast.A_Const_Boolval:
		return dataType{spelling: "boolean"}
	case *ast.A_Const_Sval:
		return dataType{spelling: "text"}
	}
	return dataType{}
}

func (p projector) typeOfOperation(e *ast.A_Expr, from scope) dataType {
	switch dotted(e.Name).name {
	case "=", "<>", "<", ">", "<=", ">=", "~~", "~~*", "BETWEEN":
		if e.Kind != ast.A_Expr_Kind_AEXPR_NULLIF {
			return dataType{spelling: "boolean"}
		}
	case "->>", "#>>":
		return dataType{spelling: "text"}
	case "+", "-", "*", "/":
		return widerNumber(p.typeOfExpression(e.Lexpr, from), p.typeOfExpression(e.Rexpr, from))
	}
	return dataType{}
}

func (p projector) typeOfCall(call *ast.FuncCall, from scope) dataType {
	name := dotted(call.Funcname).name
	if resultTypes[name] != "" || len(call.Args) != 1 {
		return dataType{spelling: resultTypes[name]}
	}
	switch argument := p.typeOfExpression(call.Args[0], from).unmodified(); {
	case name == "sum":
		return dataType{spelling: sumTypes[argument.String()]}
	case (name == "min" || name == "max") && argument.spelling == "varchar":
		return dataType{spelling: "text"}
	case name == "min" || name == "max":
		return argument
	}
	return dataType{}
}

// typeOfAlternatives returns the type of an expression that gives one of several others. A string takes on the type of the rest.
func (p projector) typeOfAlternatives(nodes []*ast.Node, from scope) dataType {
	var types []dataType
	hasUntyped := false
	for _, node := range nodes {
		if node == nil || node.GetAConst().GetIsnull() || node.GetAConst().GetSval() != nil {
			hasUntyped = true
		} else {
			types = append(types, p.typeOfExpression(node, from))
		}
	}
	if types == nil {
		return dataType{spelling: "text"}
	}
	result := types[0]
	for _, t := range types[1:] {
		result = commonType(result, t)
	}
	if hasUntyped {
		return result.unmodified()
	}
	return result
}

func (t dataType) unmodified() dataType {
	for t.value() != nil && !t.isArray {
		t = t.value().dataType
	}
	t.spelling, _, _ = strings.Cut(t.spelling, "(")
	if t.spelling == "char" {
		t.spelling = "bpchar"
	}
	return t
}

func commonType(a, b dataType) dataType {
	switch {
	case a == b:
		return a
	case a.unmodified() == b.unmodified():
		return a.unmodified()
	}
	return widerNumber(a, b)
}

// widerNumber returns the type in which two exact numbers are combined.
func widerNumber(a, b dataType) dataType {
	widths := []string{"smallint", "integer", "bigint", "numeric"}
	i, j := slices.Index(widths, a.unmodified().String()), slices.Index(widths, b.unmodified().String())
	if i < 0 || j < 0 {
		return dataType{}
	}
	return dataType{spelling: widths[max(i, j)]}
}
