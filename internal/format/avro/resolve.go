package avro

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/countersign/countersign/internal/contract"
)

// Directions implements contract.Judge.
func (*schema) Directions() contract.Direction { return contract.Full }

// Conflicts implements contract.Judge.
func (s *schema) Conflicts(next contract.Judge) ([]contract.Conflict, bool) {
	after, ok := next.(*schema)
	if !ok {
		return nil, false
	}
	resolve := func(ends contract.Direction, reader, writer *schema) []contract.Conflict {
		r := &resolution{ends: ends, visited: map[[2]*schema]bool{}}
		r.schemas(site{subject: s.String(), reader: reader.pos, writer: writer.pos}, reader, writer)
		return r.conflicts
	}
	return append(resolve(contract.Backward, after, s), resolve(contract.Forward, s, after)...), true
}

// A resolution finds all that keeps one version from reading the other's data.
type resolution struct {
	ends      contract.Direction
	visited   map[[2]*schema]bool
	conflicts []contract.Conflict
}

// A site is a field as the reader and the writer have it.
type site struct {
	subject        string
	reader, writer contract.Position
}

// fail notes a conflict. The reason goes on from "Old readers" or "New readers".
func (r *resolution) fail(at site, facet contract.Facet, reason, remedy string) {
	c := contract.Conflict{Ends: r.ends, Old: at.writer, New: at.reader, Facet: facet, Subject: at.subject, Reason: "New readers " + reason, Remedy: remedy}
	if r.ends == contract.Forward {
		c.Old, c.New, c.Reason = at.reader, at.writer, "Old readers "+reason
	}
	r.conflicts = append(r.conflicts, c)
}

var ofType = contract.Facet{Aspect: contract.OfType}

func (r *resolution) schemas(at site, reader, writer *schema) {
	reader, writer = reader.resolved(), writer.resolved()
	if writer.kind == union {
		for _, branch := range writer.inner {
			r.schemas(at, reader, branch)
		}
		return
	}
	if reader.kind == union {
		reader = branchFor(reader, writer)
	}
	switch {
	case reader == nil || likeness(reader, writer) == 0 || reader.size != writer.size || differInMeaning(reader, writer):
		r.fail(at, ofType, fmt.Sprintf("cannot read %s.", contract.Quote(describe(writer))), "")
	case reader.kind == array || reader.kind == mapping:
		r.schemas(at, reader.inner[0], writer.inner[0])
	case reader.name == "" || r.visited[[2]*schema{reader, writer}]:
	default:
		r.visited[[2]*schema{reader, writer}] = true
		r.symbols(reader, writer)
		r.fields(reader, writer)
	}
}

func describe(s *schema) string {
	if s.kind == fixed {
		return fmt.Sprintf("%s of %d bytes", s, s.size)
	}
	return s.String()
}

// differInMeaning catches what resolution lets through to be misread, such as
// milliseconds taken for microseconds.
func differInMeaning(reader, writer *schema) bool {
	return reader.logical != "" && writer.logical != "" && reader.String() != writer.String()
}

var promotions = map[string][]string{
	"int": {"long", "float", "double"}, "long": {"float", "double"}, "float": {"double"},
	"string": {"bytes"}, "bytes": {"string"},
}

// likeness ranks how well two schemas match on the surface. Zero is not at all.
func likeness(reader, writer *schema) int {
	switch {
	case reader.kind != writer.kind && slices.Contains(promotions[writer.kind], reader.kind):
		return 1
	case reader.kind != writer.kind:
		return 0
	case reader.name == writer.name:
		return 4
	case slices.Contains(reader.aliases, writer.name):
		return 3
	case reader.simpleName() == writer.simpleName():
		return 2
	}
	return 0
}

// branchFor returns the branch of a reader's union that matches best, or nil.
func branchFor(reader, writer *schema) (best *schema) {
	highest := 0
	for _, branch := range reader.inner {
		if rank := likeness(branch.resolved(), writer); rank > highest {
			best, highest = branch.resolved(), rank
		}
	}
	return best
}

func (r *resolution) symbols(reader, writer *schema) {
	if reader.fallback.Value != nil {
		return
	}
	known := map[string]bool{}
	for _, symbol := range reader.symbols {
		known[symbol.Value] = true
	}
	for _, symbol := range writer.symbols {
		if !known[symbol.Value] {
			remedy := map[contract.Direction]string{contract.Forward: "Give the enum a `default` first, and add the symbol once all readers have that."}[r.ends]
			r.fail(site{subject: writer.simpleName(), writer: symbol.Pos}, contract.Facet{Aspect: contract.OfValue, Name: symbol.Value},
				"fail on it, since their enum has no default.", remedy)
		}
	}
}

func (r *resolution) fields(reader, writer *schema) {
	// Of a name that stands twice, which is an error of its own, the first goes with the first.
	written, next := map[string]*field{}, map[*field]*field{}
	for _, f := range slices.Backward(writer.fields) {
		next[f], written[f.name] = written[f.name], f
	}
	for _, f := range reader.fields {
		at, source := site{subject: reader.simpleName() + "." + f.name, reader: f.pos}, written[f.name]
		for _, alias := range f.aliases {
			source = cmp.Or(source, written[alias])
		}
		if source != nil {
			at.writer, written[source.name] = source.pos, cmp.Or(next[source], source)
			r.schemas(at, f.schema, source.schema)
		} else if f.preset.Value == nil {
			r.fail(at, contract.Facet{Aspect: contract.OfPresence}, fmt.Sprintf("have no default for %s.", contract.Quote(f.name)), "")
		}
	}
}
