package review

import (
	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// A gate is all that decides who is asked about a break on one branch: a policy, and the contracts under it.
// A change is judged by the gate on its base, and leaves another behind.
type gate struct {
	policy             *policy.Policy
	repository, branch string
	contracts          []*contract.Contract
	consumers          *consumers.Registry
	// codeOwners are read only for an edit of the policy or a move, which can put other people in their place.
	codeOwners CodeOwners
	// inputs holds the paths of the files that other files refer to.
	inputs map[string]bool
	// readElsewhere holds the informal contracts that a query in another repository reads.
	readElsewhere map[modelName]bool
	// lostSources has, for the gate that a change leaves, the sources that a contract was held against and no longer is.
	lostSources map[*contract.Contract][]string
	// filesAreNamed is set where the files were named on the command line, so that all in them counts as a contract.
	filesAreNamed bool
}

func newGate(p *policy.Policy, repository, branch string, contracts []*contract.Contract) *gate {
	return &gate{
		policy: p, repository: repository, branch: branch, contracts: contracts,
		consumers: consumers.NewRegistry(p, repository, contracts),
	}
}

// binds reports whether a contract is a promise to anybody.
func (g *gate) binds(c *contract.Contract) bool {
	isInformal := c.Informal || c.Library && g.inputs[c.Path()]
	return !isInformal || g.filesAreNamed || g.isListed(c) || g.isConsumed(c)
}

// standsAlone reports whether a contract binds, and is more than a part of another, whose own changes show it come and go.
func (g *gate) standsAlone(c *contract.Contract) bool {
	return g.binds(c) && (!c.Part || g.isConsumed(c))
}

func (g *gate) isListed(c *contract.Contract) bool {
	return discover.Scope{Policy: g.policy}.Lists(c.Path())
}

func (g *gate) isConsumed(c *contract.Contract) bool {
	isRead := g.readElsewhere[modelName{c.Project, c.ID}] && g.policy.For(c.Path()).Infer == policy.InferAsk
	return isRead || len(g.consumers.Of(c)) > 0
}

// exemptionAt returns the exemption of what happens in a file.
func (g *gate) exemptionAt(path string) approval.Exemption {
	return g.exemptionUnder(g.policy.For(path).ReportOnly)
}

// exemptionOf returns the exemption of a change of a contract, which is given as it stands at the tip of the base.
func (g *gate) exemptionOf(c *contract.Contract) approval.Exemption {
	e := g.exemptionAt(c.Path())
	if e == approval.Enforced && c.Status.Stage == contract.Draft {
		return approval.DraftStatus
	}
	return e
}

func (g *gate) exemptionUnder(isReportOnly bool) approval.Exemption {
	switch {
	case isReportOnly:
		return approval.ReportMode
	case !g.policy.Enforces(g.branch):
		return approval.OtherBranch
	}
	return approval.Enforced
}
