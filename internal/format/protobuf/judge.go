package protobuf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/countersign/countersign/internal/contract"
)

const (
	backward, forward, full = contract.Backward, contract.Forward, contract.Full
	// What breaks the binary encoding counts against JSON too, as in buf.
	wire, json = contract.Wire | contract.WireJSON, contract.WireJSON
)

var (
	quote      = contract.Quote
	ofType     = contract.Facet{Aspect: contract.OfType}
	ofPresence = contract.Facet{Aspect: contract.OfPresence}
)

func ofTrait(name string) contract.Facet { return contract.Facet{Aspect: contract.OfTrait, Name: name} }

// Directions implements contract.Judge.
func (*definition) Directions() contract.Direction { return full | wire }

// Conflicts implements contract.Judge. Backward and forward are about the binary
// encoding.
func (d *definition) Conflicts(next contract.Judge) ([]contract.Conflict, bool) {
	after, ok := next.(*definition)
	if !ok {
		return nil, false
	}
	j := &judge{visited: map[*definition]bool{}}
	j.definitions(d, after)
	switch {
	case d.file.pkg != after.file.pkg:
		j.fail(site{d.localName(), d.pos, after.pos}, contract.Conflict{Ends: wire, Facet: ofType, Reason: "Its package is part of its name on the wire."})
	case d.fullName != after.fullName:
		// Under another name it is another definition, which nothing on the wire refers to.
		for i := range j.conflicts {
			j.conflicts[i].Ends &= full
		}
	}
	return j.conflicts, true
}

type judge struct {
	visited   map[*definition]bool
	conflicts []contract.Conflict
}

// A site is an element as the two versions have it.
type site struct {
	subject       string
	before, after contract.Position
}

func (j *judge) fail(at site, c contract.Conflict) {
	c.Subject, c.Old, c.New = at.subject, at.before, at.after
	j.conflicts = append(j.conflicts, c)
}

func (j *judge) definitions(before, after *definition) {
	if j.visited[before] {
		return
	}
	j.visited[before] = true
	at := site{before.localName(), before.pos, after.pos}
	if before.sort != after.sort {
		j.fail(at, contract.Conflict{Ends: full, Facet: ofType})
		return
	}
	if before.supportsJSON && !after.supportsJSON {
		j.fail(at, contract.Conflict{Ends: json, Facet: ofTrait("json_format"), Rule: "constraint-removed", Reason: "Its JSON encoding is no longer guaranteed."})
	}
	if !after.reserved.includes(&before.reserved) {
		j.fail(site{at.subject, before.reserved.pos.Or(before.pos), after.reserved.pos.Or(after.pos)}, contract.Conflict{
			Ends: wire, Facet: ofTrait(traitReserved), Rule: "constraint-removed",
			Reason: "Old data may still hold what was reserved.", Remedy: "Keep all that is reserved, and use another number or name.",
		})
	}
	j.fields(before, after)
	j.values(before, after)
	j.methods(before, after)
}

func (j *judge) fields(before, after *definition) {
	byNumber, byName := make(map[int32]*field, len(after.fields)), make(map[string]*field, len(after.fields))
	for _, f := range after.fields {
		byNumber[f.number], byName[f.name] = f, f
	}
	for _, f := range before.fields {
		at, next := site{subject: before.localName() + "." + f.name, before: f.pos}, byNumber[f.number]
		delete(byNumber, f.number)
		if next != nil {
			at.after = next.pos
			j.field(at, f, next)
			if moved := byName[f.name]; moved != nil && moved != next {
				j.fail(at, contract.Conflict{Ends: full, Facet: ofPresence, Remedy: "Keep its number.",
					Reason: fmt.Sprintf("Its name has moved to the number %d, so its values are read as another field's.", moved.number)})
			}
			continue
		}
		if f.cardinality == required {
			j.fail(at, contract.Conflict{Ends: forward | wire, Facet: ofPresence, Reason: "Old readers reject a message without it."})
		}
		if byName[f.name] != nil {
			j.fail(at, contract.Conflict{Ends: full, Facet: ofPresence, Remedy: "Keep its number."})
		}
		if before.sort != extension {
			j.unreserved(at, ofPresence, after, f.name, f.number)
		}
	}
	for _, f := range after.fields {
		if byNumber[f.number] != nil && f.cardinality == required {
			j.fail(site{subject: after.localName() + "." + f.name, after: f.pos},
				contract.Conflict{Ends: backward | wire, Facet: ofPresence, Reason: "New readers reject a message without it.", Remedy: "Make it optional."})
		}
	}
}

// unreserved notes the number and the name of something gone that could be used again.
func (j *judge) unreserved(at site, facet contract.Facet, in *definition, name string, number int32) {
	if !in.reserved.hasNumber(number) {
		j.fail(at, contract.Conflict{Ends: wire, Facet: facet, Reason: fmt.Sprintf("Its number, %d, is not reserved.", number)})
	}
	if !in.reserved.hasName(name) {
		c := contract.Conflict{Ends: json, Facet: facet}
		if in.reserved.hasNumber(number) {
			c.Reason = "Its name is not reserved, which matters in JSON."
		}
		j.fail(at, c)
	}
}

func (j *judge) field(at site, before, after *field) {
	if before.name != after.name {
		j.fail(at, contract.Conflict{Ends: json, Facet: ofPresence, Reason: "JSON goes by the name."})
	} else if before.json() != after.json() {
		j.fail(at, contract.Conflict{Ends: json, Facet: ofTrait(traitJSONName), Rule: "field-renamed", Remedy: "Keep its name in JSON."})
	}
	if before.oneof != after.oneof {
		j.fail(at, contract.Conflict{Ends: full | wire, Facet: ofTrait(traitOneof), Rule: "type-changed", Reason: "Readers keep only one field of a oneof."})
	}
	if before.canHaveDefault() && after.canHaveDefault() && before.preset() != after.preset() {
		j.fail(at, contract.Conflict{Ends: full | wire, Facet: ofTrait(traitDefault), Rule: "meaning-changed", Reason: "An unset field now reads as another value."})
	}
	switch from, to := max(before.cardinality, explicit), max(after.cardinality, explicit); {
	case from == to && before.isMap() != after.isMap():
		j.fail(at, contract.Conflict{Ends: json, Facet: ofType})
	case from == to:
	case from == repeated || to == repeated:
		j.fail(at, contract.Conflict{Ends: full | wire, Facet: ofType})
	case to == required:
		j.fail(at, contract.Conflict{Ends: backward | wire, Facet: ofPresence})
	default:
		j.fail(at, contract.Conflict{Ends: forward | wire, Facet: ofPresence})
	}
	j.types(at, before, after)
}

func (j *judge) types(at site, before, after *field) {
	switch {
	case before.typeName == "" && after.typeName == "":
		if c := scalarConflict(before.String(), after.String()); c.Ends != 0 {
			j.fail(at, c)
		}
	case before.isMap() && after.isMap():
		if before.typeName != after.typeName {
			j.fail(at, contract.Conflict{Ends: wire, Facet: ofPresence, Reason: "The type of a map's entries is named after it."})
		}
		for i := range 2 {
			j.types(at, before.target.fields[i], after.target.fields[i])
		}
	case before.kind == enumKind && after.kind == enumKind && before.typeName != after.typeName && hasMoved(before.target, after.target):
	case before.typeName != after.typeName || before.kind != after.kind && (before.target != nil) == (after.target != nil):
		j.fail(at, contract.Conflict{Ends: full | wire, Facet: ofType})
	case before.target != nil && after.target != nil:
		j.definitions(before.target, after.target)
	}
}

// hasMoved reports whether an enum is the same under another scope, or has grown.
func hasMoved(before, after *definition) bool {
	return contract.LastPart(before.fullName) == contract.LastPart(after.fullName) && !slices.ContainsFunc(before.values, func(v enumValue) bool {
		return !slices.ContainsFunc(after.values, func(w enumValue) bool { return v.name == w.name && v.number == w.number })
	})
}

func scalarConflict(before, after string) contract.Conflict {
	from, to := scalarTypes[before], scalarTypes[after]
	c := contract.Conflict{Facet: ofType}
	switch {
	case before == after:
		return c
	case before == "string" && after == "bytes":
		c.Ends, c.Reason = forward|json, "Old readers reject bytes that are not UTF-8."
		return c
	case from.Encoding != to.Encoding:
		c.Ends, c.Reason = full|wire, "The two are encoded differently."
		return c
	}
	// The other version then reads values that do not fit as other values.
	holds := func(wide, narrow contract.Type) bool {
		return narrow.Kind == contract.Boolean || wide.Bits > narrow.Bits && (narrow.Unsigned || !wide.Unsigned)
	}
	if !holds(to, from) {
		c.Ends |= backward
	}
	if !holds(from, to) {
		c.Ends |= forward
	}
	if from.Bits != to.Bits {
		c.Ends, c.Reason = c.Ends|json, "The two are written differently in JSON."
	}
	return c
}

func (j *judge) values(before, after *definition) {
	numbers, byName := map[int32]bool{}, map[string]enumValue{}
	for _, v := range after.values {
		numbers[v.number], byName[v.name] = true, v
	}
	known := map[int32]bool{}
	for _, v := range before.values {
		known[v.number] = true
		at, facet := site{subject: before.localName() + "." + v.name, before: v.pos}, contract.Facet{Aspect: contract.OfValue, Name: v.name}
		next, kept := byName[v.name]
		switch {
		case kept && next.number == v.number:
			continue
		case kept:
			at.after, facet = next.pos, ofTrait(traitNumber+v.name)
			j.fail(at, contract.Conflict{Ends: full, Facet: facet, Remedy: "Keep its number."})
		case !numbers[v.number] && after.isClosed:
			j.fail(at, contract.Conflict{Ends: backward, Facet: facet})
		}
		if numbers[v.number] {
			j.fail(at, contract.Conflict{Ends: json, Facet: facet, Reason: fmt.Sprintf("The number %d has another name, which breaks JSON.", v.number)})
		} else {
			j.unreserved(at, facet, after, v.name, v.number)
		}
	}
	for _, v := range after.values {
		if before.isClosed && !known[v.number] && !slices.ContainsFunc(before.values, func(w enumValue) bool { return w.name == v.name }) {
			j.fail(site{subject: after.localName() + "." + v.name, after: v.pos},
				contract.Conflict{Ends: forward, Facet: contract.Facet{Aspect: contract.OfValue, Name: v.name}, Reason: "Old readers take it as unset."})
		}
	}
}

func (j *judge) methods(before, after *definition) {
	byName := map[string]*method{}
	for _, m := range after.methods {
		byName[m.name] = m
	}
	for _, m := range before.methods {
		next, subject := byName[m.name], before.localName()+"."+m.name
		if next == nil {
			j.fail(site{subject: subject, before: m.pos}, contract.Conflict{Ends: backward, Facet: ofPresence})
			continue
		}
		j.field(site{subject, m.request.pos, next.request.pos}, m.request, next.request)
		j.field(site{subject, m.response.pos, next.response.pos}, m.response, next.response)
		const name = "idempotency_level"
		if level := func(m *method) string { return cmp.Or(m.options.get(name).value, "IDEMPOTENCY_UNKNOWN") }; level(m) != level(next) {
			j.fail(site{subject, m.pos, next.pos}, contract.Conflict{Ends: wire, Facet: ofTrait(name), Rule: "meaning-changed", Reason: "Callers decide by it whether to retry " + quote(m.name) + "."})
		}
	}
}
