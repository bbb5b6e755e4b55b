package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff/match"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// checkGivenPolicy reports the problems of a policy that the caller has chosen for two files.
func checkGivenPolicy(_ context.Context, c *change, _ *comparison) (outcome, error) {
	var found outcome
	found.note(c.policies.base.problems...)
	return found, nil
}

// checkUnderBrokenPolicy takes the place of the checks of contracts where the policy on the base is broken. Who must approve
// cannot be known then, so nobody is asked. A change that would need a review fails, with its own errors and the policy's.
// Any other change passes, such as one that only repairs the policy.
func checkUnderBrokenPolicy(ctx context.Context, c *change, compared *comparison) (outcome, error) {
	own, err := runChecks(ctx, c, compared, []check{
		checkFiles, checkVersionsAndExamples, checkRemovals, checkMovedOnBase, checkMovedInHead, checkUnreviewedFiles,
		checkSamples, checkDrift, checkSubmodules, checkUnknownConsumers,
	})
	if err != nil {
		return outcome{}, err
	}
	failures := slices.DeleteFunc(slices.Clone(own.problems), func(p approval.Problem) bool { return p.Warning })
	isHeldUp := len(failures) > 0 || len(own.requests) > 0 || len(own.waits) > 0
	if !isHeldUp && len(compared.findings) == 0 && !c.policies.isGiven {
		return own, nil
	}
	found := outcome{problems: failures, deadlines: own.deadlines}
	for _, p := range c.policies.base.problems {
		if c.policies.base.isDefault && c.in.Public {
			p.Key, p.Message, p.Remedy = "", "Its text is not shown in a public repository.", "Run `countersign lint` on it."
		}
		if !c.policies.isGiven {
			p = p.Between("The policy on the base is broken, which blocks all changes of contracts. ", "")
			p.Remedy += " Repair it in a pull request of its own."
		}
		found.note(p)
	}
	return found, nil
}

// checkPolicyEdit fails an edit that breaks the policy, and has an admin approve any other, if there are admins.
func checkPolicyEdit(_ context.Context, c *change, _ *comparison) (outcome, error) {
	var found outcome
	p := c.policies
	if p.after.isBroken() {
		// This fails even in report mode: once merged, it would block every change of a contract.
		found.note(p.after.problems...)
		return found, nil
	}
	if isChanged, _ := describePolicyEdit(p, false); !isChanged {
		return outcome{}, nil
	}
	hasSameScope := slices.Equal(p.before.Contracts, p.after.Contracts) && slices.Equal(p.before.Ignore, p.after.Ignore)
	// Most declarations in an organisation's policy are about other repositories, which a public report must not name.
	if hasSameScope && !c.holdsDefaults() && !p.after.isDefault {
		found.note(consumers.UnknownContracts(p.after.Policy, c.repository, c.newContracts)...)
	}
	if p.base.isBroken() || len(c.policy.Admins) > 0 {
		found.ask(askAdmin(c, "The policy is edited."))
	}
	return found, nil
}

// askAdmin returns the request that the edit of the policy be approved by one of its admins, or else by an administrator.
func askAdmin(c *change, reason string) request {
	return c.request(&approval.Requirement{
		Party: approval.ForPolicy, Exemption: c.overallExemption(), Pos: contract.Start(policy.Path),
		Breaks: []approval.Break{policyEditBreak(c.policies, reason)}, Panels: approval.AdminPanels(c.policy.Admins),
	}, policy.Path)
}

func policyEditBreak(p policies, message string) approval.Break {
	return approval.Break{Fingerprints: []approval.Fingerprint{approval.OfPolicyEdit(p.editedStatements())}, Message: message}
}

// editedStatements returns the statements that an edit of the policy removes and adds.
func (p policies) editedStatements() (removed, added []policy.Statement) {
	set := match.Of(p.before.Statements, p.after.Statements).By(spellStatement)
	return set.Removed, set.Added
}

func spellStatement(s policy.Statement) string { return s.Key + ": " + s.Value }

// describePolicyEdit reports whether the policy is edited in more than formatting, and says how, unless the edit breaks it.
func describePolicyEdit(p policies, isPublic bool) (isChanged bool, sentences []string) {
	if !p.isSoundEdit() {
		return p.isEdited, nil
	}
	if p.base.isBroken() {
		sentences = append(sentences, "It was broken, and is repaired.")
	}
	removed, added := p.editedStatements()
	for _, s := range removed {
		sentences = append(sentences, fmt.Sprintf("It no longer has %s.", quote(spellStatement(s))))
	}
	for _, s := range added {
		sentences = append(sentences, fmt.Sprintf("It now has %s.", quote(spellStatement(s))))
	}
	// The statements of the organisation's policy can name private repositories.
	switch {
	case len(sentences) == 0:
		return false, nil
	case isPublic && p.after.isDefault:
		return true, []string{"The organisation's policy takes the place of this repository's own."}
	case isPublic && p.before.isDefault:
		return true, []string{"This repository's own policy takes the place of the organisation's."}
	}
	return true, sentences
}
