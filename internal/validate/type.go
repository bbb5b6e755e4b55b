package validate

import (
	"encoding/json"
	"math/big"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/valueset"
)

// ofType checks a value that is not null. Nothing is coerced.
func ofType(t contract.Type, v valueset.Value) valueset.Truth {
	if text, ok := v.(string); ok && (valueset.Size(text) < t.MinLength || t.Length > 0 && valueset.Size(text) > t.Length) {
		return no
	}
	switch t.Kind {
	case contract.Untyped, contract.Any:
		return yes
	case contract.Other:
		return maybe
	case contract.Union:
		truth := no
		for _, member := range t.Members {
			truth = max(truth, ofType(member, v))
		}
		for _, variant := range t.Variants {
			truth = max(truth, field(variant, v))
		}
		return truth
	}
	if valueset.KindOf(v) != KindOf(t) {
		return no
	}
	switch v := v.(type) {
	case string:
		if format := FormatOf(t); format != "" {
			return hasFormat(format, v)
		}
	case json.Number:
		return number(t, v)
	case map[string]valueset.Value:
		return object(t, v)
	case []valueset.Value:
		truth := yes
		for _, item := range v {
			if t.Elem != nil {
				truth = min(truth, field(t.Elem, item))
			}
		}
		return truth
	}
	return yes
}

// KindOf returns the kinds of JSON value that a type is written as.
func KindOf(t contract.Type) valueset.Kind {
	if isCounted(t) {
		return valueset.Number
	}
	switch t.Kind {
	case contract.Boolean:
		return valueset.Boolean
	case contract.Integer, contract.Float, contract.Decimal, contract.Number:
		return valueset.Number
	case contract.String, contract.UUID, contract.Bytes, contract.Date, contract.Time, contract.Timestamp:
		return valueset.String
	case contract.Object, contract.Map:
		return valueset.Object
	case contract.Array:
		return valueset.Array
	case contract.Null:
		return valueset.Null
	}
	return valueset.AnyKind
}

// isCounted reports whether a time is written as a count of units, as in Avro.
func isCounted(t contract.Type) bool {
	return t.Bits > 0 && (t.Kind == contract.Date || t.Kind == contract.Time || t.Kind == contract.Timestamp)
}

// Digits returns the step between the numbers of a type, and the least and the
// greatest of them. Each is nil where there is none.
func Digits(t contract.Type) (step, least, most *big.Rat) {
	power := func(base, exponent int) *big.Rat {
		const highest = 400
		r := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(min(max(exponent, -exponent), highest))), nil))
		if exponent < 0 {
			r.Inv(r)
		}
		return r
	}
	step = big.NewRat(1, 1)
	switch {
	case t.Kind == contract.Integer && t.Bits == 0:
		return step, nil, nil
	case t.Kind == contract.Integer && t.Unsigned:
		least, most = new(big.Rat), power(2, t.Bits)
	case t.Kind == contract.Integer || isCounted(t):
		most = power(2, t.Bits-1)
		least = new(big.Rat).Neg(most)
	case t.Kind == contract.Decimal && t.Precision > 0:
		step, most = power(10, -t.Scale), power(10, t.Precision-t.Scale)
		least = new(big.Rat).Sub(step, most)
	default:
		return nil, nil, nil
	}
	return step, least, most.Sub(most, step)
}

func number(t contract.Type, n json.Number) valueset.Truth {
	r, ok := valueset.ParseNumber(string(n))
	if !ok {
		return maybe
	}
	step, least, most := Digits(t)
	return truthOf((step == nil || new(big.Rat).Quo(r, step).IsInt()) && (least == nil || r.Cmp(least) >= 0 && r.Cmp(most) <= 0))
}

// Measured returns the kind of value whose size a constraint bounds, or Number
// for one that bounds the value itself.
func Measured(c contract.Constraint) valueset.Kind {
	switch document.Fold(c.Name) {
	case "minitems", "maxitems":
		return valueset.Array
	case "minproperties", "maxproperties":
		return valueset.Object
	}
	return valueset.Number
}

func bounded(c contract.Constraint, v valueset.Value) valueset.Truth {
	if valueset.KindOf(v) != Measured(c) {
		return maybe
	}
	amount, ok := big.NewRat(int64(valueset.Size(v)), 1), true
	if n, isNumber := v.(json.Number); isNumber {
		amount, ok = valueset.ParseNumber(string(n))
	}
	point := contract.Range{Min: &contract.Bound{Value: amount}, Max: &contract.Bound{Value: amount}}
	switch {
	case !ok || c.Limit != nil && !c.Limit.Comparable(contract.Range{Min: &contract.Bound{Value: big.NewRat(1, 1)}}):
		return maybe
	case c.Step != nil:
		return truthOf(new(big.Rat).Quo(amount, c.Step).IsInt())
	}
	return truthOf(point.Within(*c.Limit))
}
