package review

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/data/dataset"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
	"github.com/countersign/countersign/internal/review/slip"
	"github.com/countersign/countersign/internal/tree"
)

// Lint lists the contracts in some files, and reports what is wrong with them.
func Lint(ctx context.Context, files []*discover.File, p *policy.Policy, policyProblems []contract.Problem) (*Assessment, error) {
	l := newLinter(consumers.WithOrigin(p, contract.InPolicy), files)
	l.found.note(policyProblems...)
	if err := l.lintFiles(ctx, files); err != nil {
		return nil, err
	}
	return l.assessment(), nil
}

// LintAll is Lint for all the contracts of a tree. It also reports the files that are not read, the consumers that name no
// contract, the samples that are invalid, and the promises that sources do not keep.
func LintAll(ctx context.Context, t tree.Tree, anywhere bool, p *policy.Policy, policyProblems []contract.Problem) (*Assessment, error) {
	catalog, err := discover.Scope{Policy: p, Anywhere: anywhere}.Load(ctx, t, nil)
	if err != nil {
		return nil, err
	}
	// A consumer may list a column that only the SQL of a model gives.
	declared := consumers.NewRegistry(withPorts(p, catalog), "", catalog.Contracts())
	catalog, err = withColumnsOfSQL(ctx, catalog, func(c *contract.Contract) bool {
		return slices.ContainsFunc(declared.Declarations(c), func(d contract.Consumer) bool { return len(d.Fields) > 0 })
	})
	if err != nil {
		return nil, err
	}
	l := newLinter(withPorts(p, catalog), catalog.Sorted())
	l.hasAllVersions = true
	l.found.note(policyProblems...)
	if err := l.lintFiles(ctx, catalog.Sorted()); err != nil {
		return nil, err
	}
	l.found.note(unreviewedAmong(slices.Sorted(maps.Keys(t)), catalog)...)
	if len(policyProblems) == 0 {
		l.found.note(consumers.UnknownContracts(l.policy, "", l.contracts)...)
		if err := cmp.Or(l.lintSamples(ctx, t), l.lintSources(ctx, catalog.Tree())); err != nil {
			return nil, err
		}
	}
	return l.assessment(), nil
}

// withPorts returns a policy that was read from a repository's own file, with the consumers that the catalog's products declare.
func withPorts(p *policy.Policy, catalog *discover.Catalog) *policy.Policy {
	return consumers.WithOrigin(p, contract.InPolicy).With(consumers.Ports(catalog)...)
}

// A linter collects what is wrong with contracts as they stand, with no change to judge.
type linter struct {
	*gate
	// hasAllVersions is set for a whole tree. Otherwise a pin that seems stale may be satisfied by another file.
	hasAllVersions bool
	inspector      inspector

	findings []*Finding
	found    outcome
}

func newLinter(p *policy.Policy, files []*discover.File) *linter {
	return &linter{gate: newGate(p, "", "", discover.Contracts(files))}
}

func (l *linter) assessment() *Assessment {
	return &Assessment{Checklist: approval.Checklist{Problems: distinct(l.found.problems)}, Findings: l.findings, IsLintOnly: true}
}

func (l *linter) lintFiles(ctx context.Context, files []*discover.File) error {
	for _, f := range files {
		if isUnreadable(f) {
			l.found.note(*f.Fault)
		}
		l.found.note(f.Problems...)
		l.found.note(slip.InOrder(f.Slips)...)
	}
	for _, c := range l.withoutCopies() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if l.standsAlone(c) {
			l.lintContract(c)
		}
	}
	return nil
}

func (l *linter) lintContract(c *contract.Contract) {
	if _, isOrdered := contract.ParseVersion(c.Version.Value); !isOrdered && c.Version.Value != "" {
		l.found.note(invalidVersion(c.Version))
	}
	l.found.note(slip.Find(c)...)
	l.warnOfFlaws(exampleFlaws, l.inspector.budget.Examples(c), c.Pos)
	f := &Finding{New: c}
	for _, consumer := range l.consumers.Of(c) {
		f.Consumers = append(f.Consumers, requirementFor(consumer, c.Label(), approval.Enforced))
		l.lintConsumer(consumer, c)
	}
	l.findings = append(l.findings, f)
}

func (l *linter) lintConsumer(consumer consumers.Consumer, c *contract.Contract) {
	if len(consumer.Unmapped) > 0 {
		l.found.note(consumers.UnmappedOwners(consumer))
	}
	for _, use := range l.consumers.Reliance(consumer, c).Uses {
		if use.IsStale && !l.hasAllVersions {
			continue
		}
		if use.IsStale {
			l.found.note(consumers.StalePin(use, c))
		}
		if unknown := l.consumers.Coverage(use.Consumer, c, c).Unknown; len(unknown) > 0 {
			l.found.note(consumers.UnknownFields(use.Consumer, c, unknown))
		}
	}
}

func (l *linter) lintSamples(ctx context.Context, files tree.Tree) error {
	for _, sample := range l.policy.Samples {
		named, names := sample.ContractsAmong(l.contracts), filesOf(sample, files)
		model, noModel := discover.Choose(named, sample.Model)
		if noModel != nil || len(names) == 0 {
			l.found.note(unusableSample(sample, named, noModel))
			continue
		}
		for _, name := range names {
			flaws, err := l.inspector.sample(ctx, model, sample, files, name)
			if err != nil {
				return err
			}
			l.warnOfFlaws(sampleFlaws, flaws, contract.Start(name))
		}
	}
	return nil
}

// warnOfFlaws warns of the flaws of the contract or the sample at pos, and of a budget that has run out there.
func (l *linter) warnOfFlaws(kind flawKind, flaws []dataset.Flaw, pos contract.Position) {
	l.found.note(kind.warnings(flaws)...)
	l.found.note(asWarnings(l.inspector.overspent(pos, approval.Enforced))...)
}
