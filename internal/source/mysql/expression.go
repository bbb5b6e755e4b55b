package mysql

// This file works out the expressions with which migrations guard and put together their statements.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlc-dev/marino/ast"
	"github.com/sqlc-dev/marino/opcode"

	"github.com/countersign/countersign/internal/source/phrase"
)

// An evaluator works out expressions, for one row of information_schema if it has one.
type evaluator struct {
	*database
	row row
}

func (d *database) evaluatePhrase(p phrase.Phrase) value {
	statement, err := d.parse("DO", p)
	if do, isDo := statement.(*ast.DoStmt); err == nil && isDo && len(do.Exprs) == 1 {
		return evaluator{database: d}.evaluate(do.Exprs[0])
	}
	return unknown
}

func (e evaluator) evaluate(expr ast.ExprNode) value {
	if e.budget--; e.budget < 0 {
		return unknown
	}
	switch n := unwrap(expr).(type) {
	case ast.ValueExpr:
		if n.GetValue() == nil {
			return null
		}
		return textValue(fmt.Sprint(n.GetValue()))
	case *ast.VariableExpr:
		if !n.IsSystem && n.Value == nil {
			return e.variable("@" + n.Name)
		}
	case *ast.ColumnNameExpr:
		return e.name(n.Name)
	case *ast.BinaryOperationExpr:
		return e.binary(n)
	case *ast.UnaryOperationExpr:
		if n.Op == opcode.Not || n.Op == opcode.Not2 {
			return e.evaluate(n.V).not()
		}
	case *ast.IsNullExpr:
		return negatedIf(n.Not, e.evaluate(n.Expr).isNull())
	case *ast.PatternInExpr:
		return negatedIf(n.Not, e.in(n))
	case *ast.PatternLikeOrIlikeExpr:
		return negatedIf(n.Not, like(e.evaluate(n.Expr), e.evaluate(n.Pattern)))
	case *ast.SetCollationExpr:
		return e.evaluate(n.Expr)
	case *ast.CaseExpr:
		return e.cases(n)
	case *ast.FuncCallExpr:
		return e.function(n)
	case *ast.AggregateFuncExpr:
		return e.aggregate(n)
	case *ast.ExistsSubqueryExpr:
		return negatedIf(n.Not, e.exists(n.Sel))
	case *ast.SubqueryExpr:
		return e.firstRow(n.Query, 1)[0]
	}
	return unknown
}

func negatedIf(isNegated bool, v value) value {
	if isNegated {
		return v.not()
	}
	return v
}

// name returns the value of a routine's variable, which hides a column of the same name, or else that of the row's column.
func (e evaluator) name(n *ast.ColumnName) value {
	if v, isDeclared := e.variables[e.variableNamed(n.Name.L)]; isDeclared && n.Table.L == "" {
		return v
	}
	if text, isKnown := e.row[n.Name.L]; isKnown {
		return textValue(text)
	}
	return unknown
}

var comparisons = map[opcode.Op]func(order int) bool{
	opcode.EQ: func(order int) bool { return order == 0 },
	opcode.NE: func(order int) bool { return order != 0 },
	opcode.LT: func(order int) bool { return order < 0 },
	opcode.LE: func(order int) bool { return order <= 0 },
	opcode.GT: func(order int) bool { return order > 0 },
	opcode.GE: func(order int) bool { return order >= 0 },
}

func (e evaluator) binary(n *ast.BinaryOperationExpr) value {
	if n.Op == opcode.EQ && e.row != nil {
		if isDatabaseColumn(n.L) {
			return e.isDatabaseOfRow(n.R)
		}
		if isDatabaseColumn(n.R) {
			return e.isDatabaseOfRow(n.L)
		}
	}
	left, right := e.evaluate(n.L), e.evaluate(n.R)
	switch holds := comparisons[n.Op]; {
	case holds != nil:
		return compare(left, right, holds)
	case n.Op == opcode.LogicAnd:
		return left.choose(right.not().not(), boolValue(false))
	case n.Op == opcode.LogicOr:
		return left.choose(boolValue(true), right.not().not())
	}
	return unknown
}

func (e evaluator) in(n *ast.PatternInExpr) value {
	if n.Sel != nil {
		return unknown
	}
	subject, result := e.evaluate(n.Expr), boolValue(false)
	for _, item := range n.List {
		result = equal(subject, e.evaluate(item)).choose(boolValue(true), result)
	}
	return result
}

var likeToRegexp = strings.NewReplacer(`\\%`, "%", `\\_`, "_", "%", ".*", "_", ".")

func like(subject, pattern value) value {
	return pattern.apply(func(pattern string) value {
		compiled, err := regexp.Compile("(?is)^" + likeToRegexp.Replace(regexp.QuoteMeta(pattern)) + "$")
		if err != nil {
			return unknown
		}
		return subject.apply(func(text string) value { return boolValue(compiled.MatchString(text)) })
	})
}

func (e evaluator) cases(n *ast.CaseExpr) value {
	result := null
	if n.ElseClause != nil {
		result = e.evaluate(n.ElseClause)
	}
	for _, when := range slices.Backward(n.WhenClauses) {
		condition := e.evaluate(when.Expr)
		if n.Value != nil {
			condition = equal(e.evaluate(n.Value), condition)
		}
		result = condition.choose(e.evaluate(when.Result), result)
	}
	return result
}

func (e evaluator) function(call *ast.FuncCallExpr) value {
	args := make([]value, len(call.Args))
	for i, arg := range call.Args {
		args[i] = e.evaluate(arg)
	}
	switch name := call.FnName.L; {
	case name == "database" || name == "schema":
		return textValue(cmp.Or(e.current, unnamedDatabase))
	case name == "if" && len(args) == 3:
		return args[0].choose(args[1], args[2])
	case name == "concat":
		return fold(textValue(""), args, concat)
	case name == "ifnull" || name == "coalesce":
		return fold(null, args, func(a, b value) value { return a.isNull().choose(b, a) })
	case (name == "lower" || name == "lcase") && len(args) == 1:
		return args[0].apply(func(text string) value { return textValue(strings.ToLower(text)) })
	case (name == "upper" || name == "ucase") && len(args) == 1:
		return args[0].apply(func(text string) value { return textValue(strings.ToUpper(text)) })
	}
	return unknown
}

func fold(start value, values []value, f func(a, b value) value) value {
	for _, v := range values {
		start = f(start, v)
	}
	return start
}
