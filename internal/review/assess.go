package review

import (
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/internal/catalog"
	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/tree"
)

// An Input is a proposed change.
type Input struct {
	// Base is the tip of the branch to be merged into, and MergeBase the commit
	// from which Head set out.
	Base, MergeBase, Head tree.Tree
	// Repository is "owner/name", and Branch the base's name, where they are known.
	Repository, Branch string
	// Policy, if set, is used in place of the repository's own.
	Policy *PolicyFile
	// DefaultPolicy, if set, fetches the policy of a repository that has none. It
	// returns nil if there is no such policy either.
	DefaultPolicy func() (*PolicyFile, error)
	// Anywhere looks for contracts beyond the usual places.
	Anywhere bool
}

// Assess reviews a change. An error means that something could not be fetched,
// and says nothing about the change.
func Assess(in Input) (*Assessment, error) {
	changed := slices.DeleteFunc(tree.Changed(in.MergeBase, in.Head), func(path string) bool {
		return !catalog.Relevant(path) || tree.Same(in.Base, in.Head, path)
	})
	if len(changed) == 0 && in.Policy == nil {
		return &Assessment{}, nil
	}
	// A file that both sides changed is compared from the merge base, so that the
	// change answers only for its own edits. One that both added has no merge base.
	edited := slices.DeleteFunc(slices.Clone(changed), func(path string) bool {
		_, existed := in.MergeBase[path]
		return !existed
	})
	before, after := in.Base.Overlay(in.MergeBase, edited), in.Base.Overlay(in.Head, changed)

	policies, err := loadPolicies(in, before, after)
	if err != nil {
		return nil, err
	}
	a := newAssessor(policies.base.Policy, in.Repository, in.Branch)
	a.scope.Anywhere = in.Anywhere || policies.base.blind()
	a.baseTree, a.afterTree = in.Base, after

	// The two sides of what has changed are read at the same time.
	var base, fresh *catalog.Catalog
	var both errgroup.Group
	both.Go(func() (err error) {
		base, err = catalog.Load(in.Base, a.scope)
		return err
	})
	both.Go(func() (err error) {
		fresh, err = catalog.LoadOnly(slices.Values(changed), after, a.scope)
		return err
	})
	if err := both.Wait(); err != nil {
		return nil, err
	}
	old, err := catalog.Load(before, a.scope, base)
	if err != nil {
		return nil, err
	}
	proposed, err := catalog.Load(after, a.scope, old, fresh)
	if err != nil {
		return nil, err
	}
	a.inputs = old.Inputs()
	maps.Copy(a.inputs, proposed.Inputs())
	oldContracts := catalog.Contracts(old.Sorted())
	a.setBase(catalog.Contracts(base.Sorted()), oldContracts)
	a.contracts = catalog.Contracts(proposed.Sorted())

	pairs := a.files(differing(old, proposed), differing(proposed, old))
	a.judgeAll(pairs)
	a.Findings = slices.DeleteFunc(a.Findings, (*Finding).isUneventful)
	if err := a.movedOnBase(in, edited, base); err != nil {
		return nil, err
	}
	a.note(unreviewed(slices.Values(changed), proposed)...)
	a.policyEdit(policies)
	a.declarations(policies, pairs, oldContracts)
	if err := a.appointPanels(); err != nil {
		return nil, err
	}
	return &a.Assessment, nil
}

// AssessFiles reviews two files as versions of each other, whatever their names.
// Every contract in them gets a finding.
func AssessFiles(before, after *catalog.File, file *PolicyFile) (*Assessment, error) {
	loaded, err := file.load()
	if err != nil {
		return nil, err
	}
	a := newAssessor(loaded.Policy, "", "")
	a.named = true
	a.note(loaded.problems...)
	for _, f := range []*catalog.File{before, after} {
		if f.Fault == nil && len(f.Contracts) == 0 {
			a.note(catalog.NotAContract(f.Path))
			return &a.Assessment, nil
		}
	}
	a.setBase(before.Contracts, before.Contracts)
	pairs := a.pairFiles([]*catalog.File{before}, []*catalog.File{after}, func(string) *catalog.File { return before })
	if after.Fault == nil {
		pairs.By(func(c *contract.Contract) string { return c.Local })
		if len(pairs.Removed) == 1 && len(pairs.Added) == 1 {
			pairs.By(func(*contract.Contract) string { return "the only one left" })
		}
		a.judgeAll(pairs)
	}
	if err := a.appointPanels(); err != nil {
		return nil, err
	}
	return &a.Assessment, nil
}

// An assessor builds an Assessment.
type assessor struct {
	Assessment
	policy              *policy.Policy
	scope               catalog.Scope
	repository, branch  string
	baseTree, afterTree tree.Tree
	// onBase maps an old contract to its state at the tip of the base.
	onBase map[*contract.Contract]*contract.Contract
	// base and contracts are all those on the base and after the change.
	base, contracts []*contract.Contract
	// ids counts the contracts on the base by id.
	ids      map[string]int
	reported map[contract.Problem]bool
	// named is set where the files were named on the command line.
	named bool
	// inputs holds the files that others refer to.
	inputs map[string]bool
	// users holds a finding that covers a pair of definitions.
	users map[[2]*contract.Element]*Finding
}

func newAssessor(p *policy.Policy, repository, branch string) *assessor {
	return &assessor{
		policy: p, scope: catalog.Scope{Policy: p}, repository: repository, branch: branch,
		onBase:   map[*contract.Contract]*contract.Contract{},
		ids:      map[string]int{},
		users:    map[[2]*contract.Element]*Finding{},
		reported: map[contract.Problem]bool{},
	}
}

func (a *assessor) setBase(base, old []*contract.Contract) {
	a.base = base
	for _, c := range base {
		a.ids[c.ID]++
	}
	for _, p := range catalog.Pair(old, base).Pairs {
		a.onBase[p.Old] = p.New
	}
}

// tip returns an old contract as it stands at the tip of the base, which is what
// its version, status, consumers and change policy are taken from.
func (a *assessor) tip(old *contract.Contract) *contract.Contract {
	if c := a.onBase[old]; c != nil {
		return c
	}
	return old
}

// exemption says whether what happens in a file is enforced.
func (a *assessor) exemption(path string) Exemption { return a.exempt(a.policy.For(path).ReportOnly) }

// overallExemption is that of something which can affect any path.
func (a *assessor) overallExemption() Exemption { return a.exempt(a.policy.OnlyReports()) }

func (a *assessor) exempt(reportOnly bool) Exemption {
	switch {
	case reportOnly:
		return ReportMode
	case !a.policy.Enforces(a.branch):
		return OtherBranch
	}
	return Enforced
}

func (a *assessor) contractExemption(onBase *contract.Contract) Exemption {
	if e := a.exemption(onBase.Path()); e != Enforced || onBase.Status.Stage != contract.Draft {
		return e
	}
	return DraftStatus
}

func (a *assessor) report(p Problem) {
	if !a.reported[p.Problem] {
		a.reported[p.Problem] = true
		a.Problems = append(a.Problems, p)
	}
}

// note reports problems to which no exemption applies.
func (a *assessor) note(problems ...contract.Problem) {
	for _, p := range problems {
		a.report(Problem{Problem: p})
	}
}
