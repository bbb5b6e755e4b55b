// Package validate checks a record against a model.
package validate

import (
	"encoding/json"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/valueset"
)

// The answers. Maybe is for a record that passes all that can be checked.
const (
	no, maybe, yes = valueset.No, valueset.Maybe, valueset.Yes
)

var truthOf = valueset.TruthOf

// Record reports whether a record is valid. What holds only of a whole data set,
// such as a key, has no bearing on that.
func Record(m *contract.Model, record valueset.Value) valueset.Truth {
	if m.Validator != nil {
		return m.Validator(record)
	}
	promised := yes
	if members, ok := record.(map[string]valueset.Value); ok {
		promised = object(contract.Type{Record: m.RowRules()}, members)
	}
	return min(field(m.Whole(), record), promised)
}

// MustBePresent reports whether a record is invalid without the field.
func MustBePresent(f *contract.Field) bool {
	notNull, _ := f.RowRules()
	return (f.Required.On || notNull) && !f.HasDefault
}

// AllowsNull reports whether the field may be null. Where the contract is silent
// on that and requires the field, people read it both ways.
func AllowsNull(f *contract.Field) valueset.Truth {
	switch notNull, _ := f.RowRules(); {
	case notNull || f.Nulls.State == contract.Forbidden:
		return no
	case f.Nulls.State == contract.Unsaid && f.Required.On:
		return maybe
	}
	return yes
}

func field(f *contract.Field, v valueset.Value) valueset.Truth {
	if v == nil {
		return AllowsNull(f)
	}
	truth := ofType(f.Type, v)
	_, lists := f.RowRules()
	if f.Enum != nil {
		lists = append(lists, f.Enum)
	}
	for _, list := range lists {
		truth = min(truth, truthOf(slices.ContainsFunc(list.Values, func(allowed contract.Text) bool { return spells(allowed.Value, v) })))
	}
	for _, c := range f.Constraints {
		truth = min(truth, constraint(c, v))
	}
	isOpaque := func(t contract.Trait) bool { return t.Kind == contract.Opaque && !t.Default }
	if len(f.Conditions) > 0 || slices.ContainsFunc(f.Traits, isOpaque) {
		truth = min(truth, maybe)
	}
	return truth
}

// spells reports whether the text of an allowed value stands for v.
func spells(text string, v valueset.Value) bool {
	switch v := v.(type) {
	case string:
		return text == v
	case json.Number:
		return valueset.Spell(json.Number(text)) == valueset.Spell(v)
	}
	return text == valueset.Spell(v)
}

func object(t contract.Type, members map[string]valueset.Value) valueset.Truth {
	truth, listed := yes, map[string]bool{}
	if t.Record != nil {
		for _, f := range t.Record.Fields {
			if v, present := members[f.Name]; present {
				truth, listed[f.Name] = min(truth, field(f, v)), true
			} else if MustBePresent(f) {
				return no
			}
		}
	}
	for key, v := range members {
		switch {
		case listed[key]:
		case t.Extra.State == contract.Forbidden:
			return no
		case t.Key != nil && t.Key.Type.Kind != contract.String:
			truth = min(truth, maybe)
		case t.Elem != nil:
			truth = min(truth, field(t.Elem, v))
		}
	}
	return truth
}

func constraint(c contract.Constraint, v valueset.Value) valueset.Truth {
	text, isText := v.(string)
	items, isList := v.([]valueset.Value)
	switch {
	case c.Name == "pattern" && isText:
		if pattern, err := valueset.Compile(c.Value); err == nil {
			return truthOf(pattern.MatchString(text))
		}
	case c.Name == "format" && isText:
		return hasFormat(c.Value, text)
	case c.Name == "uniqueItems":
		return truthOf(!isList || valueset.Distinct(items))
	case c.Limit != nil || c.Step != nil:
		return bounded(c, v)
	}
	return maybe
}
