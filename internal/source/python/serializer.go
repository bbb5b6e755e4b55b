package python

// This file reads Pydantic's serializers, by which a field is written as another type than it is declared with.

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
)

// decoratorArguments returns those of a statement's decorator of that name, which are none if it is missing or is not called.
func (r *reader) decoratorArguments(at place, name string) arguments {
	for _, d := range at.statement().Decorators {
		if d.Kind == syntax.Call && d.LastName() == name {
			return r.evalArguments(at, d.Items)
		}
	}
	return arguments{}
}

// serializedTypes returns, by the names of fields, the types that the methods of a class say they write them as.
func (r *reader) serializedTypes(c *class) map[string]value {
	types := map[string]value{}
	for _, at := range r.basesFirst(r.classes(c)) {
		args := r.decoratorArguments(at, "field_serializer")
		for _, name := range args.positional {
			types[name().text] = args.get("return_type").or(r.eval(at, at.statement().Annotation))
		}
	}
	return types
}

// serializedType returns the type that a serializer within Annotated says it writes, or absent.
func (r *reader) serializedType(h hint) value {
	for _, extra := range slices.Backward(h.extras) {
		if !extra.isNamed("PlainSerializer", "WrapSerializer") {
			continue
		}
		stated := extra.args.at(1, "return_type")
		if f := extra.args.at(0, "func").function; f != nil {
			return stated.or(r.eval(f.at, f.Annotation))
		}
		return stated
	}
	return absent
}

// retype gives a column the type that its serializer writes. It is no change to write as text what JSON holds so anyway, like a time.
func (r *reader) retype(column *schema.Column, at place, written value) {
	h := r.hintOf(at, written)
	if h.only().isNamed("Any") {
		return
	}
	var as schema.Column
	r.describe(&as, at, h, optionsOf(h))
	isNative := slices.Contains([]string{"bigint", "double precision", "boolean", "json"}, column.Type)
	if isText := strings.TrimSuffix(as.Type, "[]") == "text"; as.Type != "" && as.Type != column.Type && (isNative || !isText) {
		column.Type, column.Values = as.Type, as.Values
	}
}
