package postgres

// This file finds the keys that follow from a unique index which is no key itself.

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
)

// impliedKey returns the columns that an index on some elements keeps unique, or nil. Values that differ in lower case differ as they are,
// and rows with a null are never duplicates.
func impliedKey(r *relation, elements []*ast.Node, condition *ast.Node) (key []*column) {
	for _, node := range elements {
		element := node.GetIndexElem()
		name := element.GetName()
		if call := element.GetExpr().GetFuncCall(); len(call.GetArgs()) == 1 && isCaseFolding(dotted(call.GetFuncname()).name) {
			name = columnIn(call.GetArgs()[0])
		}
		key = append(key, r.column(name))
	}
	test := condition.GetNullTest()
	skipsOnlyNulls := test.GetNulltesttype() == ast.NullTestType_IS_NOT_NULL && slices.Contains(key, r.column(columnIn(test.GetArg())))
	if slices.Contains(key, nil) || condition != nil && !skipsOnlyNulls {
		return nil
	}
	return key
}

func isCaseFolding(function string) bool { return function == "lower" || function == "upper" }
