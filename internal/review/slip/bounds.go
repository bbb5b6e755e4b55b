package slip

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/value/jsonvalue"
)

func impossible(pos contract.Position, message, remedy string) contract.Problem {
	return contract.Problem{Code: contract.ImpossibleBounds, Warning: true, Pos: pos, Message: message, Remedy: remedy}
}

const swapBounds = "Correct one of the bounds, or swap them."

// impossibleBounds warns of a field's bounds that contradict each other, or all of its allowed values.
func impossibleBounds(f *contract.Field) []contract.Problem {
	var slips []contract.Problem
	limits := tightest(f.Constraints)
	for _, lower := range limits {
		for _, upper := range limits {
			if lower.Kind.Measures() == upper.Kind.Measures() && isEmpty(contract.Range{Min: lower.Limit.Min, Max: upper.Limit.Max}) {
				message := fmt.Sprintf("No value can meet both %s and %s.", spell(lower), spell(upper))
				slips = append(slips, impossible(lower.Pos, message, swapBounds))
			}
		}
	}
	if t := f.Type; t.Length > 0 && t.MinLength > t.Length {
		message := fmt.Sprintf("No value can have a length of at least %d and at most %d.", t.MinLength, t.Length)
		slips = append(slips, impossible(t.MeasurePos.Or(f.Pos), message, swapBounds))
	}
	// In a list such as {paid: 2}, the data may hold the numbers and not the names.
	isCoded := slices.ContainsFunc(f.Traits, func(t contract.Trait) bool { return t.About != "" && t.Kind == contract.Meaning })
	if len(slips) > 0 || isCoded {
		return slips
	}
	for _, enum := range f.Enums() {
		fits := func(v contract.EnumValue) bool { return canHold(f, limits, v) }
		if len(enum.Values) > 0 && !slices.ContainsFunc(enum.Values, fits) {
			first := contract.Quote(enum.Values[0].Value)
			message := fmt.Sprintf("None of the allowed values, such as %s, fits the field's type and bounds.", first)
			slips = append(slips, impossible(enum.Pos.Or(f.Pos), message, "Correct the values, the type or the bounds."))
		}
	}
	return slips
}

// tightest returns, for each kind of constraint that has a limit, the one that leaves the fewest values.
func tightest(constraints []contract.Constraint) []contract.Constraint {
	var kept []contract.Constraint
	for _, c := range constraints {
		if c.Limit == nil {
			continue
		}
		if i := slices.IndexFunc(kept, func(k contract.Constraint) bool { return k.Kind == c.Kind }); i < 0 {
			kept = append(kept, c)
		} else if c.Limit.Within(*kept[i].Limit) {
			kept[i] = c
		}
	}
	return kept
}

func spell(c contract.Constraint) string { return contract.Quote(c.Name + " " + c.Value) }

// canHold reports whether a field's type and limits may have room for a value. It judges only fields of numbers and of strings.
func canHold(f *contract.Field, limits []contract.Constraint, v contract.EnumValue) bool {
	t, value := f.Type, v.Value
	_, isText := v.Written.(string)
	isVariable := strings.Contains(value, "{{") || strings.Contains(value, "${")
	switch {
	case value == "null" || isVariable || t.IsFlag || v.Number != "":
		return true
	case f.Values != nil && v.Written != nil && (t.Kind == contract.String && !isText || t.Kind.IsNumber() && isText):
		return false // A format that defines the values exactly tells 1 from "1".
	case t.Kind == contract.String:
		length := utf8.RuneCountInString(value)
		return length >= t.MinLength && (t.Length == 0 || length <= t.Length)
	case !t.Kind.IsNumber():
		return true
	}
	number, isNumber := jsonvalue.ParseNumber(value)
	if !isNumber || t.Kind == contract.Integer && !number.IsInt() {
		return false
	}
	return !slices.ContainsFunc(limits, func(c contract.Constraint) bool {
		return c.Kind.Measures() == jsonvalue.Number && c.Limit.IsIn(contract.Count) && !c.Limit.Has(number)
	})
}

// emptyRanges warns of the promises that no figure can keep.
func emptyRanges(promises []contract.Promise) []contract.Problem {
	var slips []contract.Problem
	for _, p := range promises {
		if isEmpty(p.Range) {
			message := fmt.Sprintf("No value lies in the range %s, so this rule can never hold.", contract.Quote(p.Range.Text))
			slips = append(slips, impossible(p.Range.Pos.Or(p.Pos), message, swapBounds))
		}
	}
	return slips
}

func isEmpty(r contract.Range) bool {
	if r.Min == nil || r.Max == nil || !r.Comparable(r) {
		return false
	}
	order := r.Min.Value.Cmp(r.Max.Value)
	return order > 0 || order == 0 && (r.Min.Open || r.Max.Open)
}
