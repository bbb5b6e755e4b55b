package python

// This file fills in the type variables of a generic class, such as the T that class Order(Event[int]) sets.

import (
	"slices"

	"github.com/countersign/countersign/internal/contract"
)

// A typeVariable is one of a class, and is known by the position of its TypeVar.
type typeVariable struct {
	of  *scope
	pos contract.Position
}

// typeArguments returns what a class and its ancestors set the type variables of their bases to.
func (r *reader) typeArguments(c *class) map[typeVariable]hint {
	given := map[typeVariable]hint{}
	for _, heir := range r.classes(c) {
		for _, base := range r.genericBases(heir) {
			parent := base.callee().class
			if parent == nil {
				continue
			}
			variables := r.typeVariables(parent)
			for i := range min(len(variables), len(base.items)) {
				given[variables[i]] = r.hintOf(heir.at, base.items[i]()).filledIn(heir.scope, given)
			}
		}
	}
	return given
}

func (r *reader) genericBases(c *class) (bases []value) {
	for _, base := range r.evalArguments(c.at, c.at.statement().Arguments).positional {
		if base := base(); base.kind == genericKind {
			bases = append(bases, base)
		}
	}
	return bases
}

// typeVariables returns those of a class in the order of Generic or, without that, in the order in which its bases name them.
func (r *reader) typeVariables(c *class) (variables []typeVariable) {
	bases := r.genericBases(c)
	if i := slices.IndexFunc(bases, func(base value) bool { return base.isNamed("Generic") }); i >= 0 {
		bases = bases[i : i+1]
	}
	for _, base := range bases {
		for _, item := range base.items {
			v := item()
			variable := typeVariable{c.scope, v.pos}
			if v.isNamed("TypeVar") && r.spend(len(variables)) && !slices.Contains(variables, variable) {
				variables = append(variables, variable)
			}
		}
	}
	return variables
}

// filledIn returns a hint from the body of a class with the given types in the place of its variables.
func (h hint) filledIn(body *scope, given map[typeVariable]hint) hint {
	filled := hint{isOptional: h.isOptional, extras: h.extras}
	for _, t := range h.types {
		argument, isGiven := given[typeVariable{body, t.pos}]
		if !isGiven || len(filled.types) > maxAncestors {
			argument = hint{types: []value{t}}
		}
		filled.types, filled.isOptional = append(filled.types, argument.types...), filled.isOptional || argument.isOptional
	}
	return filled
}
