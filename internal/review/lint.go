package review

import (
	"github.com/countersign/countersign/internal/catalog"
	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
)

// Lint lists the contracts in files, and reports what is wrong with them. Where
// the files are all that the repository has, it also reports the policy's
// consumers that name none of them.
func Lint(files []*catalog.File, p *policy.Policy, policyProblems []contract.Problem, whole bool) *Assessment {
	a := newAssessor(p, "", "")
	a.Listing = true
	a.fail(policyProblems...)
	for _, f := range files {
		if isBroken(f) {
			a.fail(*f.Fault)
		}
		a.fail(f.Problems...)
	}
	contracts := catalog.Contracts(files)
	for _, c := range contracts {
		f := &Finding{New: c}
		a.Findings = append(a.Findings, f)
		if _, ok := contract.ParseVersion(c.Version.Value); !ok && c.Version.Value != "" {
			a.fail(invalidVersion(c.Version))
		}
		for _, consumer := range consumersOf(p, "", c) {
			r := consumer.requirement(c.Label(), Enforced)
			r.State, r.Approvers = Spared, r.panels[0]
			f.Consumers = append(f.Consumers, r)
			if problem, ok := consumer.unmappedOwners(); ok {
				a.fail(problem)
			}
			for _, d := range consumer.declarations {
				if _, unknown := usageOf(d, c); len(unknown) > 0 && isOnVersion(d, c) {
					a.fail(unknownFields(d, c, unknown))
				}
			}
		}
	}
	if whole && len(policyProblems) == 0 {
		a.fail(unknownContracts(p, "", contracts)...)
	}
	return &a.Assessment
}
