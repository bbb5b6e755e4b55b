package postgres

// This file evaluates the expressions with which migrations look at the catalog and put statements together.

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

// maxValueBytes bounds a text that is put together.
const maxValueBytes = 1 << 18

// A value is held as its text. That has a hole for each part which is not known, so 'DROP TABLE ' || x still says something.
type value struct {
	text   string
	isNull bool
	// items is not nil for an array.
	items []value
}

var (
	unknown = value{text: hole}
	null    = value{isNull: true}
	yes     = value{text: "true"}
	no      = value{text: "false"}
	// currentDatabase is known only to equal itself.
	currentDatabase = value{text: hole + "database"}
)

func textValue(text string) value {
	if len(text) > maxValueBytes {
		return unknown
	}
	return value{text: text}
}

func truth(holds bool) value { return textValue(strconv.FormatBool(holds)) }

func (v value) isKnown() bool { return !hasHole(v.text) }

func (v value) isTrue() bool { return v.text == yes.text }

func (v value) isSame(other value) bool {
	return v.text == other.text && v.isNull == other.isNull && slices.EqualFunc(v.items, other.items, value.isSame)
}

func (v value) negated() value {
	switch {
	case !v.isKnown():
		return unknown
	case v.isNull:
		return null
	}
	return truth(!v.isTrue())
}

// anyOf returns the OR of some values.
func anyOf(values []value) value {
	switch {
	case slices.ContainsFunc(values, value.isTrue):
		return yes
	case slices.ContainsFunc(values, func(v value) bool { return !v.isKnown() }):
		return unknown
	case slices.ContainsFunc(values, null.isSame):
		return null
	}
	return no
}

func (d *database) evaluateAll(nodes []*ast.Node, r row) []value {
	values := make([]value, len(nodes))
	for i, node := range nodes {
		values[i] = d.evaluate(node, r)
	}
	return values
}

// array returns one whose items can be read. Its own text is not known.
func (d *database) array(items []*ast.Node, r row) value {
	v := value{text: hole, items: d.evaluateAll(items, r)}
	for i := range v.items {
		v.items[i].items = nil
	}
	return v
}

func (d *database) evaluate(node *ast.Node, r row) value {
	switch n := node.GetNode().(type) {
	case *ast.Node_AConst:
		text, isLiteral := literal(node)
		if items := arrayItems(node); items != nil && n.AConst.GetSval() != nil && strings.Count(text, "{") == 1 {
			return value{text: text, items: d.evaluateAll(items, r)}
		}
		return value{text: text, isNull: !isLiteral}
	case *ast.Node_AArrayExpr:
		return d.array(n.AArrayExpr.Elements, r)
	case *ast.Node_ColumnRef:
		return d.valueNamed(dotted(n.ColumnRef.Fields), r)
	case *ast.Node_ParamRef:
		return d.valueNamed(positional(int(n.ParamRef.Number)), nil)
	case *ast.Node_TypeCast:
		return d.cast(d.evaluate(n.TypeCast.Arg, r), dotted(n.TypeCast.TypeName.GetNames()).name)
	case *ast.Node_BoolExpr:
		return d.logic(n.BoolExpr, r)
	case *ast.Node_NullTest:
		if v := d.evaluate(n.NullTest.Arg, r); v.isKnown() {
			return truth(v.isNull == (n.NullTest.Nulltesttype == ast.NullTestType_IS_NULL))
		}
	case *ast.Node_AExpr:
		return d.operation(n.AExpr, r)
	case *ast.Node_SubLink:
		return d.subquery(n.SubLink, r)
	case *ast.Node_FuncCall:
		return d.function(n.FuncCall, r)
	case *ast.Node_CoalesceExpr:
		return coalesce(d.evaluateAll(n.CoalesceExpr.Args, r))
	case *ast.Node_SqlvalueFunction:
		if n.SqlvalueFunction.Op == ast.SQLValueFunctionOp_SVFOP_CURRENT_SCHEMA {
			return textValue(d.currentNamespace())
		}
	default:
		d.supposeCalls(node)
	}
	return unknown
}

func coalesce(values []value) value {
	for _, v := range values {
		if !v.isNull {
			return v
		}
	}
	return null
}

func (d *database) logic(e *ast.BoolExpr, r row) value {
	if e.Boolop == ast.BoolExprType_NOT_EXPR {
		return d.evaluate(e.Args[0], r).negated()
	}
	isAnd := e.Boolop == ast.BoolExprType_AND_EXPR
	var values []value
	for _, arg := range e.Args {
		v := d.evaluate(arg, r)
		if isAnd {
			v = v.negated()
		}
		if v.isTrue() {
			return truth(!isAnd)
		}
		values = append(values, v)
	}
	if isAnd {
		return anyOf(values).negated()
	}
	return anyOf(values)
}

func (d *database) operation(e *ast.A_Expr, r row) value {
	left, operator := d.evaluate(e.Lexpr, r), dotted(e.Name).name
	switch e.Kind {
	case ast.A_Expr_Kind_AEXPR_OP, ast.A_Expr_Kind_AEXPR_LIKE, ast.A_Expr_Kind_AEXPR_ILIKE:
		right := d.evaluate(e.Rexpr, r)
		if operator == "=" && d.mayMeanDefault(labelOf(e.Lexpr), left, right) {
			return unknown
		}
		return operate(left, operator, right)
	case ast.A_Expr_Kind_AEXPR_IN:
		found := operateOnAny(left, "=", d.evaluateAll(e.Rexpr.GetList().GetItems(), r))
		if operator == "<>" {
			return found.negated()
		}
		return found
	case ast.A_Expr_Kind_AEXPR_OP_ANY:
		if right := d.evaluate(e.Rexpr, r); right.items != nil {
			return operateOnAny(left, operator, right.items)
		}
	}
	return unknown
}

func operateOnAny(left value, operator string, items []value) value {
	results := make([]value, len(items))
	for i, item := range items {
		results[i] = operate(left, operator, item)
	}
	return anyOf(results)
}

func operate(left value, operator string, right value) value {
	switch {
	case left.items != nil && operator == "||" && !left.isKnown():
		return unknown
	case left.isNull || right.isNull:
		return null
	case operator == "||":
		return textValue(left.text + right.text)
	case operator == "=":
		return equal(left, right)
	case operator == "<>":
		return equal(left, right).negated()
	case !left.isKnown() || !right.isKnown():
		return unknown
	case strings.HasPrefix(operator, "!~"):
		return matches(left.text, operator[1:], right.text).negated()
	case strings.HasPrefix(operator, "~"):
		return matches(left.text, operator, right.text)
	}
	a, errA := strconv.Atoi(left.text)
	b, errB := strconv.Atoi(right.text)
	holds, isComparison := map[string]bool{"<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}[operator]
	if errA != nil || errB != nil || !isComparison {
		return unknown
	}
	return truth(holds)
}

func equal(left, right value) value {
	switch {
	case left.isSame(currentDatabase) && right.isSame(currentDatabase):
		return yes
	case !left.isKnown() || !right.isKnown():
		return unknown
	case left.isSame(yes), left.isSame(no):
		return truth(right.text != "" && strings.HasPrefix(left.text, strings.ToLower(right.text))) // as in attnotnull = 't'
	}
	return truth(left.text == right.text)
}

var likeToRegexp = strings.NewReplacer(`\\_`, "_", `\\%`, "%", "_", ".", "%", ".*")

// matches applies LIKE, which is ~~, or a regular expression. A star after the operator ignores letter case.
func matches(text, operator, pattern string) value {
	if strings.HasPrefix(operator, "~~") {
		pattern = "^" + likeToRegexp.Replace(regexp.QuoteMeta(pattern)) + "$"
	}
	if strings.HasSuffix(operator, "*") {
		pattern = "(?i)" + pattern
	}
	isMatch, err := regexp.MatchString(pattern, text)
	if err != nil {
		return unknown
	}
	return truth(isMatch)
}

func (d *database) cast(v value, to string) value {
	switch {
	case v.isNull, to == "text", to == "varchar", to == "name", to == "oid", to == "char":
		return v
	case to == "regclass", to == "regtype", to == "regnamespace":
		if found := d.identify(v, to); !found.isNull {
			return found
		}
		d.raise(undefinedTable)
	}
	return unknown
}

func (d *database) subquery(link *ast.SubLink, r row) value {
	found := d.query(link.Subselect.GetSelectStmt(), r)
	switch link.SubLinkType {
	case ast.SubLinkType_EXISTS_SUBLINK:
		return found.exists()
	case ast.SubLinkType_EXPR_SUBLINK:
		return found.first()
	case ast.SubLinkType_ANY_SUBLINK:
		if found.isKnown {
			return operateOnAny(d.evaluate(link.Testexpr, r), cmp.Or(dotted(link.OperName).name, "="), found.firstColumn())
		}
	}
	return unknown
}
