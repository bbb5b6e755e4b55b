package postgres

// This file has small helpers for the grammar's trees.

import (
	"cmp"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
)

// walk calls visit for each node below a message, parents first. It passes over the children of one for which visit returns false.
func walk(message proto.Message, visit func(*ast.Node) bool) {
	if node, isNode := message.(*ast.Node); isNode && (node == nil || !visit(node)) {
		return
	}
	m := message.ProtoReflect()
	fields := m.Descriptor().Fields()
	if _, isNode := message.(*ast.Node); isNode {
		if field := m.WhichOneof(m.Descriptor().Oneofs().Get(0)); field != nil {
			walk(m.Get(field).Message().Interface(), visit)
		}
		return
	}
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.Message() == nil || !m.Has(field):
		case field.IsList():
			list := m.Get(field).List()
			for j := range list.Len() {
				walk(list.Get(j).Message().Interface(), visit)
			}
		default:
			walk(m.Get(field).Message().Interface(), visit)
		}
	}
}

// texts returns the texts of a list of names. A star gives an empty one.
func texts(nodes []*ast.Node) []string {
	result := make([]string, len(nodes))
	for i, node := range nodes {
		result[i] = node.GetString_().GetSval()
	}
	return result
}

// dotted returns the last two parts of a name with dots.
func dotted(parts []*ast.Node) (q qualified) {
	for _, part := range parts {
		q = qualified{q.name, part.GetString_().GetSval()}
	}
	return q
}

// objectName returns the name in a statement that can be about any sort of object.
func objectName(node *ast.Node) qualified {
	switch n := node.GetNode().(type) {
	case *ast.Node_TypeName:
		return dotted(n.TypeName.Names)
	case *ast.Node_ObjectWithArgs:
		return dotted(n.ObjectWithArgs.Objname)
	case *ast.Node_List:
		return dotted(n.List.Items)
	}
	return qualified{name: node.GetString_().GetSval()}
}

func relationName(r *ast.RangeVar) qualified {
	if r.GetRelpersistence() == "t" {
		return qualified{temporaryNamespace, r.Relname}
	}
	return qualified{r.GetSchemaname(), r.GetRelname()}
}

// conjuncts returns the parts of a condition that are joined by AND.
func conjuncts(condition *ast.Node) (parts []*ast.Node) {
	if condition.GetBoolExpr().GetBoolop() != ast.BoolExprType_AND_EXPR {
		return []*ast.Node{condition}
	}
	for _, part := range condition.GetBoolExpr().Args {
		parts = append(parts, conjuncts(part)...)
	}
	return parts
}

// uncast returns an expression without the casts around it.
func uncast(node *ast.Node) *ast.Node {
	for node.GetTypeCast() != nil {
		node = node.GetTypeCast().Arg
	}
	return node
}

// literal returns the text of a constant that is not null.
func literal(node *ast.Node) (string, bool) {
	switch v := uncast(node).GetAConst().GetVal().(type) {
	case *ast.A_Const_Sval:
		return v.Sval.GetSval(), true
	case *ast.A_Const_Ival:
		return strconv.Itoa(int(v.Ival.GetIval())), true
	case *ast.A_Const_Fval:
		return v.Fval.GetFval(), true
	case *ast.A_Const_Boolval:
		return strconv.FormatBool(v.Boolval.GetBoolval()), true
	}
	return "", false
}

// labelOf returns the name that the server gives to the column of an expression, or "" if it has none of its own.
func labelOf(node *ast.Node) string {
	switch n := node.GetNode().(type) {
	case *ast.Node_ColumnRef:
		return dotted(n.ColumnRef.Fields).name
	case *ast.Node_FuncCall:
		return dotted(n.FuncCall.Funcname).name
	case *ast.Node_TypeCast:
		return cmp.Or(labelOf(uncast(node)), dotted(n.TypeCast.TypeName.GetNames()).name)
	case *ast.Node_CollateClause:
		return labelOf(n.CollateClause.Arg)
	case *ast.Node_AIndirection:
		return cmp.Or(dotted(n.AIndirection.Indirection).name, labelOf(n.AIndirection.Arg))
	case *ast.Node_CaseExpr:
		return cmp.Or(labelOf(n.CaseExpr.Defresult), "case")
	case *ast.Node_CoalesceExpr:
		return "coalesce"
	case *ast.Node_AArrayExpr:
		return "array"
	case *ast.Node_SubLink:
		if targets := n.SubLink.Subselect.GetSelectStmt().GetTargetList(); len(targets) == 1 {
			return cmp.Or(targets[0].GetResTarget().GetName(), labelOf(targets[0].GetResTarget().GetVal()))
		}
	}
	return ""
}

// option returns the value of an option of a function or a block.
func option(options []*ast.Node, name string) *ast.DefElem {
	for _, o := range options {
		if o.GetDefElem().GetDefname() == name {
			return o.GetDefElem()
		}
	}
	return nil
}
