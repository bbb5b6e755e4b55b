package review

import (
	"context"
	"time"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// A check looks at a change and its findings for one sort of thing that holds up a merge. It alters neither.
// A new check is such a function in a file of its own, and an entry in checksFor. If it needs no repository, it also goes into
// checksOfFiles.
type check func(context.Context, *change, *comparison) (outcome, error)

// checksFor chooses the checks by the state of the policy. Their order is only that of the report.
func checksFor(c *change) []check {
	p := c.policies
	checks := []check{
		checkFiles, checkVersionsAndExamples, checkBreaks, checkMovedOnBase, checkMovedInHead, checkUnreviewedFiles,
		checkSamples, checkDrift, checkSubmodules, checkRequirements, checkUnknownConsumers, checkUnresolvedModels,
	}
	if p.base.isBroken() {
		checks = []check{checkUnderBrokenPolicy}
	}
	if p.isEdited {
		checks = append(checks, checkPolicyEdit)
	}
	if !p.base.isBroken() && !p.after.isBroken() {
		checks = append(checks, checkProtection)
	}
	if p.isSoundEdit() && c.outside.Organisation != nil {
		checks = append(checks, checkCrossRepoDeclarations)
	}
	return checks
}

// checksOfFiles are the checks of two files that have no repository around them.
var checksOfFiles = []check{checkGivenPolicy, checkFiles, checkVersionsAndExamples, checkBreaks, checkRequirements}

func runChecks(ctx context.Context, c *change, compared *comparison, checks []check) (outcome, error) {
	var all outcome
	for _, run := range checks {
		if err := ctx.Err(); err != nil {
			return outcome{}, err
		}
		found, err := run(ctx, c, compared)
		if err != nil {
			return outcome{}, err
		}
		all.add(found)
	}
	return all, ctx.Err()
}

// An outcome is what checks have found.
type outcome struct {
	problems []approval.Problem
	requests []request
	waits    []*approval.Wait
	notices  []*Notice
	flows    []flow
	// deadlines are times at which a problem goes away by itself.
	deadlines []time.Time
	// undecided counts the places in sources about which somebody is asked.
	undecided int
	// dependsOnEverything is set where an edit of any contract could change the outcome.
	dependsOnEverything bool
}

// A request asks for one party's approval of some breaks. A request without breaks only lists a consumer that is spared.
type request struct {
	*approval.Requirement
	// path is the file whose fallback owners and code owners can stand in for the party.
	path string
	// finding is set where the party is a consumer of a contract that has one. All such requests to one consumer are joined.
	finding *Finding
}

// A flow says where the data of a finding's affected consumers goes on to.
type flow struct {
	finding *Finding
	links   []consumers.Link
}

func (o *outcome) add(other outcome) {
	o.problems = append(o.problems, other.problems...)
	o.requests = append(o.requests, other.requests...)
	o.waits = append(o.waits, other.waits...)
	o.notices = append(o.notices, other.notices...)
	o.flows = append(o.flows, other.flows...)
	o.deadlines = append(o.deadlines, other.deadlines...)
	o.undecided += other.undecided
	o.dependsOnEverything = o.dependsOnEverything || other.dependsOnEverything
}

// report adds problems that fail the check only if they are enforced.
func (o *outcome) report(e approval.Exemption, problems ...contract.Problem) {
	for _, p := range problems {
		o.problems = append(o.problems, approval.Problem{Problem: p, Exemption: e})
	}
}

// note adds problems to which no exemption applies.
func (o *outcome) note(problems ...contract.Problem) { o.report(approval.Enforced, problems...) }

func (o *outcome) ask(r request) { o.requests = append(o.requests, r) }
