package python

// This file reads type annotations.

import "slices"

// A hint is an annotation without its wrappers.
type hint struct {
	// types are the members of a union other than None, or the one type.
	types      []value
	isOptional bool
	// extras are the further items of Annotated, the innermost first.
	extras []value
}

// only returns the type if there is just one.
func (h hint) only() value {
	if len(h.types) != 1 {
		return value{}
	}
	return h.types[0]
}

// hintOf reads an annotation. Strings in it are code, whose names are looked up at a place.
func (r *reader) hintOf(at place, annotation value) hint {
	var h hint
	r.unwrap(&h, at, annotation)
	return h
}

func (r *reader) unwrap(h *hint, at place, v value) {
	if !r.enter() {
		h.types = append(h.types, value{})
		return
	}
	defer r.leave()
	isGeneric := v.kind == genericKind && len(v.items) > 0
	switch {
	case v.kind == noneKind:
		h.isOptional = true
	case v.kind == textKind:
		r.unwrap(h, at, r.evalText(at, v.text))
	case isGeneric && v.isNamed("Optional", "Union", "Mapped", "Final", "Required", "NotRequired", "SkipValidation", "SerializeAsAny"):
		h.isOptional = h.isOptional || v.isNamed("Optional", "NotRequired")
		for _, item := range v.items {
			r.unwrap(h, at, item())
		}
	case isGeneric && v.isNamed("Annotated"):
		r.unwrap(h, at, v.items[0]())
		for _, extra := range v.items[1:] {
			h.extras = append(h.extras, extra())
		}
	default:
		isNone := func(item lazy) bool { return item().kind == noneKind }
		h.isOptional = h.isOptional || v.isNamed("Literal") && slices.ContainsFunc(v.items, isNone)
		h.types = append(h.types, v)
	}
}

// isClassVariable reports whether an annotated name belongs to the class, and not to its rows.
func isClassVariable(at place) bool {
	s := at.statement()
	return s.Annotation.X != nil && s.Annotation.X.LastName() == "ClassVar" || s.Annotation.LastName() == "ClassVar"
}

// assigned returns the value of a statement, and absent for a bare annotation.
func (r *reader) assigned(at place) value {
	if at.statement().Value == nil {
		return absent
	}
	return r.bound(at.scope, at.index)
}
