package python

// This file finds what a name stands for at a place.

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/python/syntax"
)

// A scope is the body of a module, of a class, or of one call of a function.
type scope struct {
	module *module
	// outer is where the names are looked up that the scope lacks. It has no scope for a module.
	outer place
	body  []*syntax.Statement
	// bindings has, for each name, the indexes of the statements that give it a value.
	bindings map[string][]int
	// parameters are the names that have a value from the start.
	parameters map[string]lazy
	values     map[int]value
	// isPending marks the statements whose values are being worked out, and so ends a cycle.
	isPending map[int]bool
}

// A place is the point just before a statement.
type place struct {
	*scope
	index int
}

func (r *reader) newScope(m *module, outer place, body []*syntax.Statement) *scope {
	s := &scope{module: m, outer: outer, bindings: map[string][]int{}, values: map[int]value{}, isPending: map[int]bool{}}
	if !r.spend(len(body)) {
		return s
	}
	for i, statement := range body {
		statement = asAssignment(statement)
		s.body = append(s.body, statement)
		if statement.Name != "" && (statement.Kind != syntax.Assignment || statement.Value != nil) {
			s.bindings[statement.Name] = append(s.bindings[statement.Name], i)
		}
	}
	return s
}

func (s *scope) end() place { return place{s, len(s.body)} }

func (s *scope) position(p syntax.Position) contract.Position {
	return contract.Position{Path: s.module.path, Line: p.Line, Column: p.Column}
}

func (p place) statement() *syntax.Statement { return p.body[p.index] }

func (p place) pos() contract.Position { return p.position(p.statement().Position) }

// lastBinding returns the last statement before an index that gives a name a value.
func (s *scope) lastBinding(name string, before int) (index int, isBound bool) {
	n, _ := slices.BinarySearch(s.bindings[name], before)
	if n == 0 {
		return 0, false
	}
	return s.bindings[name][n-1], true
}

var builtins = strings.Fields(`bool bytes dict float frozenset getattr int len list max object range set sorted str tuple type zip`)

func (r *reader) lookup(at place, name string) value {
	for {
		if index, isBound := at.lastBinding(name, at.index); isBound {
			return r.bound(at.scope, index)
		}
		if parameter := at.parameters[name]; parameter != nil {
			return parameter()
		}
		if at.outer.scope == nil {
			break
		}
		at = at.outer
	}
	if slices.Contains(builtins, name) {
		return symbolValue("builtins." + name)
	}
	// An annotation may name what is declared further down.
	if index, isBound := at.lastBinding(name, len(at.body)); isBound && index >= at.index && at.body[index].Kind != syntax.Assignment {
		return r.bound(at.scope, index)
	}
	if found := r.starred(at.scope, name, map[*scope]bool{}); found.kind != absentKind {
		return found
	}
	return value{}
}

// bound returns the value that a statement gives its name.
func (r *reader) bound(s *scope, index int) value {
	if v, isKnown := s.values[index]; isKnown || s.isPending[index] || !r.enter() {
		return v
	}
	defer r.leave()
	s.isPending[index] = true
	s.values[index] = r.valueOf(place{s, index})
	delete(s.isPending, index)
	return s.values[index]
}

func (r *reader) valueOf(at place) value {
	switch s := at.statement(); s.Kind {
	case syntax.Class:
		return value{kind: classKind, class: &class{name: s.Name, at: at, scope: r.newScope(at.module, at, s.Body)}}
	case syntax.Function:
		return value{kind: functionKind, function: &function{s, at}}
	case syntax.Import:
		from := r.importModule(at.module.path, s.Module)
		if s.Member == "" {
			return from
		}
		if member := r.attribute(from, s.Member); member.kind != absentKind {
			return member
		}
		return symbolValue(s.Module + "." + s.Member)
	default:
		if at.isInDispute() {
			return value{}
		}
		return r.eval(at, s.Value)
	}
}

// isInDispute reports whether it depends on a condition if an assignment holds or an earlier one. What a type checker alone sees does not.
func (p place) isInDispute() bool {
	s := p.statement()
	if s.Condition == "" {
		return false
	}
	earlier, isRebound := p.lastBinding(s.Name, p.index)
	if !isRebound {
		return p.parameters[s.Name] != nil
	}
	condition := p.body[earlier].Condition
	return !isForTypeChecker(condition) && (condition != s.Condition || !strings.HasPrefix(condition, "if "))
}

func isForTypeChecker(condition string) bool {
	return strings.HasSuffix(condition, "TYPE_CHECKING") && !strings.HasPrefix(condition, "if not ")
}

// asAssignment rewrites a statement that changes a list or a dict in place, such as a.append(b), as one that binds its name anew.
func asAssignment(s *syntax.Statement) *syntax.Statement {
	var changed *syntax.Expr
	var method string
	var operands []*syntax.Expr
	switch {
	case s.Target != nil && s.Target.Kind == syntax.Subscript && len(s.Target.Items) == 1 && s.Value != nil:
		changed, method, operands = s.Target.X, "__setitem__", []*syntax.Expr{s.Target.Items[0], s.Value}
	case s.Kind == syntax.Evaluation && s.Value.Kind == syntax.Call && s.Value.X.Kind == syntax.Attribute:
		changed, method, operands = s.Value.X.X, s.Value.X.Text, s.Value.Items
	}
	if changed == nil || changed.Kind != syntax.Name {
		return s
	}
	of := func(kind syntax.ExprKind, items ...*syntax.Expr) *syntax.Expr {
		return &syntax.Expr{Kind: kind, Items: items}
	}
	items, entries := &syntax.Expr{Kind: syntax.Star, X: changed}, &syntax.Expr{Kind: syntax.DoubleStar, X: changed}
	assignment := &syntax.Statement{Position: s.Position, Name: changed.Text, Condition: s.Condition}
	switch isPair := len(operands) == 2; {
	case isPair && method == "__setitem__" && strings.HasSuffix(s.Condition, " not in "+changed.Text):
		assignment.Value, assignment.Condition = of(syntax.Dict, of(syntax.Pair, operands...), entries), ""
	case isPair && method == "__setitem__" && s.Condition != "":
		assignment.Value, assignment.Condition = of(syntax.Dict, entries, of(syntax.Pair, operands[0], of(syntax.Other))), ""
	case isPair && method == "__setitem__":
		assignment.Value = of(syntax.Dict, entries, of(syntax.Pair, operands...))
	case isPair && method == "setdefault":
		assignment.Value = of(syntax.Dict, of(syntax.Pair, operands...), entries)
	case method == "update":
		added := &syntax.Expr{Kind: syntax.Call, X: &syntax.Expr{Kind: syntax.Name, Text: "dict"}, Items: operands}
		assignment.Value = of(syntax.Dict, entries, &syntax.Expr{Kind: syntax.DoubleStar, X: added})
	case len(operands) > 0 && (method == "append" || method == "insert" || method == "add"):
		assignment.Value = of(syntax.List, items, operands[len(operands)-1])
	case len(operands) == 1 && method == "extend":
		assignment.Value = of(syntax.List, items, &syntax.Expr{Kind: syntax.Star, X: operands[0]})
	default:
		return s
	}
	return assignment
}
