package drift

// This file says what is wrong with the sources of one tree, with no change to judge.

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
)

// Lint returns the sorted paths of a contract's sources. It warns of the promises that they contradict, and of their parts that do
// not parse.
func (s *Survey) Lint(ctx context.Context, c *contract.Contract) (paths []string, warnings []contract.Problem, _ error) {
	for _, subject := range SubjectsOf(nil, c) {
		bindings, err := s.Bind(ctx, c, subject.NewModel)
		if err != nil {
			return nil, nil, err
		}
		for _, b := range bindings {
			paths = append(paths, b.Source.Path)
		}
		if AreAmbiguous(bindings) && len(s.policy.SourcesOf(c, subject.NewModel)) == 0 {
			warnings = append(warnings, Ambiguity(c, subject.NewModel, bindings))
		}
		warnings = append(warnings, lintModel(subject, bindings)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), warnings, nil
}

func lintModel(subject Subject, bindings []Binding) (warnings []contract.Problem) {
	var drifts []Drift
	migrated := migratedTruth(subject.NewModel, bindings)
	for _, b := range bindings {
		for _, d := range driftsOf(subject, succession{is: b}) {
			if d.Proof == Contradicted && !migrated.refutes(d) {
				drifts = append(drifts, d)
			}
		}
		for _, doubt := range b.Schema.Doubts {
			if doubt.IsFault && doubt.MayChange(b.Table) {
				warnings = append(warnings, Fault(doubt))
			}
		}
	}
	for _, d := range onceEach(drifts) {
		p := d.Problem("")
		p.Warning = true
		warnings = append(warnings, p)
	}
	return warnings
}

// UnknownEntries returns a warning for each entry of the policy's sources that binds none of some contracts to a table.
func (s *Survey) UnknownEntries(ctx context.Context, contracts []*contract.Contract) ([]contract.Problem, error) {
	var warnings []contract.Problem
	for _, entry := range s.policy.Sources {
		p, err := s.faultOfEntry(ctx, entry, contracts)
		if err != nil {
			return nil, err
		}
		if p.Message != "" {
			p.Code, p.Warning, p.Pos = cmp.Or(p.Code, contract.UnknownSource), true, entry.Pos
			warnings = append(warnings, p)
		}
	}
	return warnings, nil
}

func (s *Survey) faultOfEntry(ctx context.Context, entry policy.Source, contracts []*contract.Contract) (contract.Problem, error) {
	var subjects []Subject
	for _, c := range contracts {
		subjects = append(subjects, SubjectsOf(nil, c)...)
	}
	subjects = slices.DeleteFunc(subjects, func(one Subject) bool { return !entry.IsAbout(one.New, one.NewModel) })
	src, exists := s.namedBy(entry)
	switch {
	case len(subjects) == 0:
		return contract.Problem{
			Code:    contract.UnknownContract,
			Message: fmt.Sprintf("No table of a contract matches this source of %s.", quote(entry.Contract)),
			Remedy:  "Correct `contract`, and name the table with `model` if the contract has several.",
		}, nil
	case entry.IsNone():
		return contract.Problem{}, nil
	case !exists:
		return contract.Problem{
			Message: fmt.Sprintf("There are no migrations, dump or models at %s.", quote(entry.Path)),
			Remedy:  "Give the path from the root of the repository.",
		}, nil
	}
	made, err := s.read(ctx, src)
	isBound := func(one Subject) bool { return len(made.tablesNamed(entry.Name, one.New, one.NewModel)) > 0 }
	if err != nil || slices.ContainsFunc(subjects, isBound) {
		return contract.Problem{}, err
	}
	p := contract.Problem{
		Message: fmt.Sprintf("%s has no table or class %s.", quote(entry.Path), quote(cmp.Or(entry.Name, subjects[0].NewModel.Name))),
		Remedy:  "Correct `path`.",
	}
	if len(made.Tables) > 0 {
		p.Remedy = fmt.Sprintf("Set `name` to one that it has, such as %s.", quote(FullName(made.Tables[0])))
	}
	return p, nil
}

// Fault returns the warning about a part of a source that does not parse.
func Fault(d schema.Doubt) contract.Problem {
	return contract.Problem{
		Code: contract.SyntaxError, Warning: true, Pos: d.Pos, Message: strings.ToUpper(d.Reason[:1]) + d.Reason[1:] + ".",
		Remedy: "Correct it, if it is a mistake. What it does to tables is not checked.",
	}
}

// Ambiguity returns the warning about a model that several sources could be meant by, with the line that settles it.
func Ambiguity(c *contract.Contract, m *contract.Model, candidates []Binding) contract.Problem {
	var places []string
	for _, b := range candidates {
		places = append(places, b.Source.Path)
	}
	closest := slices.MinFunc(candidates, func(a, b Binding) int {
		return len(Check(m, a.Table, a.Schema.Dialect)) - len(Check(m, b.Table, b.Schema.Dialect))
	})
	entry := map[string]string{"contract": c.ID, "path": closest.Source.Path}
	if len(c.Models) > 1 {
		entry["model"] = m.Name
	}
	if places = slices.Compact(places); len(places) < len(candidates) {
		entry["name"] = FullName(closest.Table)
	}
	return contract.Problem{
		Code: contract.AmbiguousSource, Warning: true, Pos: m.Pos.Or(c.Pos),
		Message: fmt.Sprintf("%d tables could be meant by %s, in %s, so it is held against them all.",
			len(candidates), quote(m.Name), contract.QuoteAll(places)),
		Remedy: "To choose one, add this under `sources` in the policy: " + quote(spellEntry(entry)) + ".",
	}
}

// EntryFor returns the line under the policy's sources that binds the contract with an id to a table.
func EntryFor(id string, src source.Source, t *schema.Table) string {
	entry := map[string]string{"contract": id, "path": src.Path}
	if t.Name == "" {
		entry["name"] = t.Class
	}
	return spellEntry(entry)
}

// spellEntry returns an entry of the policy's sources as it is to be pasted.
func spellEntry(entry map[string]string) string {
	line := ""
	for _, key := range []string{"contract", "model", "path", "name"} {
		if value, isSet := entry[key]; isSet {
			line += fmt.Sprintf(", %s: %s", key, asYAML(value))
		}
	}
	return "- {" + line[2:] + "}"
}

func asYAML(text string) string {
	if plainYAML.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

var plainYAML = regexp.MustCompile(`^[A-Za-z_][\w./-]*$`)
