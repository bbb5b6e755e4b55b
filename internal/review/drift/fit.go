package drift

// This file asks whether a column's values fit a contract's type. That is more lenient than the comparison of two contracts: a
// contract often speaks of `string` or `timestamp`, and leaves the rest to the database.

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql/sqltype"
)

// typeOf returns the type of a column. An enum counts as a string that is as long as its longest value, and has its name as Family.
func typeOf(c *schema.Column, dialect schema.Dialect) contract.Type {
	t := sqltype.Parse(c.Type, sqltype.Dialect(dialect), c.Pos)
	scalar := &t
	if t.Elem != nil {
		scalar = &t.Elem.Type
	}
	if scalar.Kind == contract.Other && (c.Values != nil || c.HasUnknownValues) {
		scalar.Kind, scalar.Family = contract.String, scalar.Text
	}
	if scalar.Kind == contract.String && len(c.Values) > 0 {
		scalar.Length = 1
		for _, value := range c.Values {
			scalar.Length = max(scalar.Length, utf8.RuneCountInString(value))
		}
	}
	return t
}

// fits reports whether every value of an actual type is one of the promised type.
func fits(actual, promised contract.Type) bool {
	isStructured := promised.Kind == contract.Object || promised.Kind == contract.Map || promised.Kind == contract.Array
	switch {
	case promised.Kind == contract.Untyped || promised.Kind == contract.Any:
		return true
	case promised.Kind == contract.Union:
		return slices.ContainsFunc(promised.Variants, func(variant *contract.Field) bool { return fits(actual, variant.Type) })
	case isDocument(actual):
		return isDocument(promised) || isStructured
	case actual.Kind == contract.Array && promised.Kind == contract.Array:
		return promised.Elem == nil || actual.Elem == nil || fits(actual.Elem.Type, promised.Elem.Type)
	case isStructured:
		return promised.Kind != contract.Array && (actual.Kind == contract.Object || actual.Kind == contract.Map)
	case promised.Kind == contract.Other && !isText(promised):
		return unqualified(promised.Text) == unqualified(actual.Text) || promised.Text == "enum" && actual.Family != ""
	case promised.Coarse && !isText(promised):
		return actual.Implies(promised) || promised.Kind == contract.Boolean && actual.IsFlag || promised.Contains(actual) ||
			promised.Kind.IsNumber() && actual.Kind == contract.Integer
	}
	return bare(promised, promised).Contains(bare(actual, promised)) || promised.Vague && promised.Kind.IsNumber() && actual.Kind.IsNumber()
}

// bare returns a type without what makes no difference to a reader of the promised type, such as a collation.
func bare(t, promised contract.Type) contract.Type {
	switch {
	case isText(t):
		return contract.Type{Kind: contract.String, Length: t.Length}
	case t.Kind == contract.Bytes:
		return contract.Type{Kind: contract.Bytes, Length: t.Length}
	case t.Kind != contract.Time && t.Kind != contract.Timestamp:
		t.Qualifier, t.Years, t.MinLength = "", 0, 0
		return t
	}
	moment := contract.Type{Kind: t.Kind}
	if statesMeasure(promised) {
		moment.Scale = t.Scale
	}
	// All that counts of a zone is whether the value is an instant. A type that does not say is taken to be as promised.
	if zone := cmp.Or(t.Zone, promised.Zone); promised.Zone != contract.ZoneUnsaid && zone != contract.ZoneNone {
		moment.Zone = contract.ZoneKept
	}
	return moment
}

// mayBeMeant reports whether a type that does not fit may still be what the contract's author had in mind. That is so where the contract
// uses a general word or one of another warehouse, and where the database has no closer type to offer.
func mayBeMeant(actual, promised contract.Type, dialect schema.Dialect) bool {
	if actual.Kind == contract.Array && promised.Kind == contract.Array && actual.Elem != nil && promised.Elem != nil {
		return mayBeMeant(actual.Elem.Type, promised.Elem.Type, dialect)
	}
	isInOwnWords := dialect != schema.Portable && promised.Source != nil && promised.Source.Dialect == string(dialect) && !promised.Coarse
	switch {
	case dialect == schema.SQLite:
		// SQLite stores all else as numbers or as text, and heeds no measure.
		isOfOtherStorage := promised.Kind.IsNumber() && isText(actual) || isText(promised) && actual.Kind.IsNumber()
		return !isOfOtherStorage
	case promised.Kind == contract.Other && !isDocument(promised):
		return true
	case actual.Kind == contract.Other:
		return isText(promised)
	case promised.Kind == contract.UUID:
		return !isInOwnWords && (isText(actual) || actual.Kind == contract.Bytes)
	}
	isSameFamily := actual.Kind == promised.Kind || actual.Kind == contract.Decimal && promised.Kind == contract.Float
	return isSameFamily && (dialect == schema.Portable || !isInOwnWords && !statesMeasure(promised))
}

// statesMeasure reports whether a length or a precision is written out, and is no default of the type's name.
func statesMeasure(t contract.Type) bool {
	return t.MeasurePos.Line > 0 || strings.Contains(t.Text, "(")
}

func isText(t contract.Type) bool {
	return t.Kind == contract.String || t.Kind == contract.Other && unqualified(t.Text) == "citext"
}

// isDocument reports whether a type holds any JSON.
func isDocument(t contract.Type) bool {
	return t.Kind == contract.Other && slices.Contains([]string{"json", "jsonb", "variant", "super"}, t.Text)
}

// unqualified returns the name of a type without its schema and its quotes.
func unqualified(name string) string {
	return strings.ToLower(strings.Trim(name[strings.LastIndex(name, ".")+1:], `"`))
}
