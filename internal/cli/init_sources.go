package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/contract/redact"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/report"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/review/drift"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
)

// A sourceStanding is a source that makes tables, with the contracts that are held against it.
type sourceStanding struct {
	source.Source
	dialect   schema.Dialect
	tables    int
	contracts []string
}

// surveySources returns the sources of a workspace, and a warning for each model that several of them could be meant by.
func (w *workspace) surveySources(
	ctx context.Context, found *review.Inventory, p *policy.Policy,
) ([]sourceStanding, []contract.Problem, error) {
	survey := drift.NewSurvey(w.files, p, found.Files.Contracts())
	bound := map[source.Source][]string{}
	var ambiguities []contract.Problem
	for _, e := range found.Entries {
		for _, m := range e.Models {
			bindings, err := survey.Bind(ctx, e.Contract, m)
			if err != nil {
				return nil, nil, err
			}
			for _, b := range bindings {
				bound[b.Source] = append(bound[b.Source], redact.Label(e.Contract))
			}
			if drift.AreAmbiguous(bindings) {
				ambiguities = append(ambiguities, drift.Ambiguity(e.Contract, m, bindings))
			}
		}
	}
	var standings []sourceStanding
	for _, src := range survey.Sources() {
		made, err := survey.Read(ctx, src)
		if err != nil {
			return nil, nil, err
		}
		tables := slices.DeleteFunc(slices.Clone(made.Tables), func(t *schema.Table) bool { return t.Name == "" })
		if len(tables) > 0 {
			standings = append(standings, sourceStanding{src, made.Dialect, len(tables), slices.Compact(bound[src])})
		}
	}
	return standings, ambiguities, nil
}

func describeSources(out io.Writer, sources []sourceStanding, ambiguities []contract.Problem) {
	if len(sources) == 0 {
		return
	}
	fmt.Fprintf(out, "\nFound %s of tables. A change to one is held against the contracts that are bound to it:\n",
		report.Count(len(sources), "source"))
	var bound, unbound [][]string
	for _, s := range sources {
		row := []string{s.Path, string(s.Kind), report.Count(s.tables, "table")}
		if len(s.contracts) > 0 {
			bound = append(bound, append(row, someOf(s.contracts)))
		} else {
			unbound = append(unbound, append(row, "no contract"))
		}
	}
	// A long table is cut short, so those that guard something come first.
	printRows(out, slices.Concat(bound, unbound))
	for _, p := range ambiguities[:min(len(ambiguities), mostRows)] {
		fmt.Fprintf(out, "\n%s %s\n", p.Message, p.Remedy)
	}
	if len(bound) == 0 {
		largest := slices.MaxFunc(sources, func(a, b sourceStanding) int {
			return cmp.Or(a.tables-b.tables, slices.Index(preferredDialects, b.dialect)-slices.Index(preferredDialects, a.dialect))
		})
		fmt.Fprintf(out, "\nTo guard the tables, run this in the root of the repository. Add --table NAME to choose among them.\n\n"+
			"    countersign import %s --out contracts\n", shellWord(largest.Path))
	}
}

var plainShellWord = regexp.MustCompile(`^[\w.][\w./-]*$`)

// shellWord returns a path as it is to be pasted into a shell.
func shellWord(name string) string {
	if plainShellWord.MatchString(name) {
		return name
	}
	return "'./" + strings.ReplaceAll(contract.Printable(name), "'", `'\''`) + "'"
}
