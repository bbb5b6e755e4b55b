package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/records"
	"github.com/countersign/countersign/internal/validate"
	"github.com/countersign/countersign/internal/valueset"
)

// A Flaw is an example, or a row of a sample, that its contract does not allow.
type Flaw struct {
	Pos contract.Position
	// Value is equal for the same example, wherever it stands.
	Value string
	// Causes has a text for each thing that is wrong with it, which is equal under any version.
	Causes []string
	// Reason is a sentence on the first. Remedy is set where the data cannot be read at all.
	Reason, Remedy string
}

func flawOf(pos contract.Position, value string, faults []validate.Fault) Flaw {
	flaw, first := Flaw{Pos: pos, Value: value}, faults[0]
	for _, f := range faults {
		flaw.Causes = append(flaw.Causes, strings.Join([]string{f.Rule.Field, string(f.Rule.Name), f.Finding()}, " "))
	}
	flaw.Reason = first.Rule.Statement() + "."
	if first.Finding() != "" && !first.Rule.Sensitive {
		flaw.Reason += " Found " + contract.Quote(first.Finding()) + "."
	}
	return flaw
}

// Unreadable returns the flaw of data that has a problem as a whole.
func Unreadable(p *contract.Problem) Flaw {
	return Flaw{Pos: p.Pos, Value: p.Message, Causes: []string{string(p.Code)}, Reason: p.Message, Remedy: p.Remedy}
}

// Sample returns the invalid rows of some data. A sample is no whole data set and does not age,
// so what a contract promises of the number of rows or of their times has no bearing on it.
func Sample(c *contract.Contract, m *contract.Model, name string, data io.Reader, o records.Options) (flaws []Flaw) {
	in := New(c, m, Options{Reject: func(r Rejection) error {
		flaws = append(flaws, flawOf(contract.Position{Path: name, Line: int(r.Line), Column: 1}, string(r.Record), r.Reasons))
		if len(flaws) == mostFlaws {
			return &contract.Problem{
				Code: contract.LimitExceeded, Pos: contract.Start(name),
				Message: fmt.Sprintf("It has %d invalid rows or more.", mostFlaws), Remedy: "Keep fewer rows in it.",
			}
		}
		return nil
	}})
	if problem, ok := errors.AsType[*contract.Problem](in.Read(context.Background(), name, data, o)); ok {
		flaws = append(flaws, Unreadable(problem))
	}
	return flaws
}

// mostFlaws bounds the memory that a sample can take.
const mostFlaws = 50_000

// Examples returns those of a contract's own that are invalid.
func Examples(c *contract.Contract) []Flaw {
	x := &examiner{contract: c, checkers: map[*contract.Model]*validate.Checker{}, ofFields: map[*contract.Field]*validate.Checker{}}
	for _, e := range examplesIn(c.Traits) {
		i := slices.IndexFunc(c.Models, func(m *contract.Model) bool {
			return strings.EqualFold(m.Name, e.Model) || e.Model == "" && len(c.Models) == 1
		})
		if i >= 0 {
			x.ofModel(c.Models[i], e)
		} else if e.Model != "" && len(c.Models) > 0 {
			reason := "There is no model " + contract.Quote(e.Model) + "."
			x.flaws = append(x.flaws, Flaw{Pos: e.Pos, Value: reason, Causes: []string{reason}, Reason: reason})
		}
	}
	fields := contract.NewClosure()
	for _, m := range c.Models {
		whole := m.Whole()
		fields.Add(whole)
		delete(fields.Fields, whole)
		for _, e := range examplesIn(slices.Concat(m.Traits, whole.Traits, cmp.Or(whole.Type.Definition, &contract.Element{}).Traits)) {
			x.ofModel(m, e)
		}
	}
	for f := range fields.Fields {
		x.ofField(f)
	}
	slices.SortFunc(x.flaws, func(a, b Flaw) int {
		return cmp.Or(strings.Compare(a.Pos.Path, b.Pos.Path), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column, strings.Compare(a.Reason, b.Reason))
	})
	return x.flaws
}

func examplesIn(traits []contract.Trait) (all []contract.Example) {
	for _, t := range traits {
		all = append(all, t.Examples...)
	}
	return all
}

type examiner struct {
	contract *contract.Contract
	checkers map[*contract.Model]*validate.Checker
	ofFields map[*contract.Field]*validate.Checker
	flaws    []Flaw
}

func invalidating(faults []validate.Fault) []validate.Fault {
	return slices.DeleteFunc(faults, func(f validate.Fault) bool { return !f.Invalidates() })
}

// ofModel passes over what else people keep under examples, such as queries and links.
func (x *examiner) ofModel(m *contract.Model, e contract.Example) {
	isSure := x.contract.Format == "jsonschema" || e.Model != "" && (e.IsTable || valueset.KindOf(e.Value) == valueset.Object)
	switch {
	case m.Whole().Type.Kind == contract.Object && link.MatchString(e.Text):
	case e.IsTable && x.contract.Format != "jsonschema":
		x.ofTable(m, e, isSure || x.contract.Format == "dcs")
	case isSure || resembles(m, e.Value):
		if x.checkers[m] == nil {
			x.checkers[m] = validate.New(m)
		}
		if faults := invalidating(x.checkers[m].Check(nil, e.Value)); len(faults) > 0 {
			x.flaws = append(x.flaws, flawOf(e.Pos, valueset.Spell(e.Value), faults))
		}
	}
}

var link = regexp.MustCompile(`^https?://\S+$`)

// resembles reports whether at least half of a value's keys are fields.
func resembles(m *contract.Model, v valueset.Value) bool {
	members, _ := v.(map[string]valueset.Value)
	known := 0
	for _, f := range m.Record.Fields {
		if _, has := members[f.Name]; has {
			known++
		}
	}
	return known > 0 && 2*known >= len(members)
}

func (x *examiner) ofTable(m *contract.Model, e contract.Example, isSure bool) {
	for _, flaw := range Sample(x.contract, m, "example", strings.NewReader(e.Text), records.Options{Untrusted: true}) {
		flaw.Pos.Path, flaw.Pos.Line = e.Pos.Path, e.Pos.Line+flaw.Pos.Line-1
		if flaw.Remedy != "" {
			flaw.Remedy = "Write it as JSON, or as CSV with a header, decimal points, and dates like `2027-01-31`."
		}
		if isSure || flaw.Remedy == "" {
			x.flaws = append(x.flaws, flaw)
		}
	}
}

func (x *examiner) ofField(f *contract.Field) {
	for _, e := range examplesIn(f.Traits) {
		of := f
		// Under the key example, a list has been taken apart.
		if f.Type.Kind == contract.Array && valueset.KindOf(e.Value) != valueset.Array && !strings.HasPrefix(e.Text, "[") {
			of = cmp.Or(f.Type.Elem, &contract.Field{})
		}
		if faults := x.faultsOf(of, cmp.Or(f.Name, "[]"), e); len(faults) > 0 {
			x.flaws = append(x.flaws, flawOf(e.Pos, valueset.Spell(e.Value), faults))
		}
	}
}

// faultsOf takes a JSON Schema at its word. In the other formats, quotes make no difference.
func (x *examiner) faultsOf(f *contract.Field, name string, e contract.Example) []validate.Fault {
	const steps = 100_000
	truth := valueset.Maybe
	if f.Values != nil {
		truth = f.Values.Has(e.Value, steps)
	}
	if truth == valueset.Yes {
		return nil
	}
	if x.ofFields[f] == nil {
		x.ofFields[f] = validate.ForField(f, name)
	}
	faults := invalidating(x.ofFields[f].Check(nil, e.Value))
	switch {
	case truth == valueset.No && len(faults) == 0:
		return []validate.Fault{{Rule: &validate.Rule{Field: name, Name: validate.Condition, Demand: "must keep its schema"}, Value: e.Value}}
	case len(faults) > 0 && f.Values == nil && e.Text != "":
		return invalidating(x.ofFields[f].Check(nil, records.Cell(f, e.Text)))
	}
	return faults
}
