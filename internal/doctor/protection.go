package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/github"
)

func (e *examination) examineProtection(ctx context.Context) {
	var p github.Protection
	var isKnown bool
	e.check(ctx, "Required check", func(ctx context.Context) (_ string, err error) {
		if p, err = e.repo.Protection(ctx, e.branch); err != nil {
			return "", err
		}
		isKnown = true
		e.requirement(p)
		return "It is required on " + quote(e.branch) + ", and pinned to this app.", nil
	})
	if !isKnown {
		return
	}
	e.check(ctx, "Approvals", func(context.Context) (string, error) {
		const remedy = `Turn off "Dismiss stale pull request approvals" in the branch's rules, unless you want that.`
		if p.DismissesStale {
			e.note(Doubt, remedy, "GitHub dismisses them on every push, also those that Countersign would keep.")
		} else if p.IsPartial {
			e.note(Doubt, remedy, "The branch has classic protection, and the app may not see whether that dismisses them on every push.")
		}
		return "GitHub does not dismiss them on a push.", nil
	})
}

func (e *examination) requirement(p github.Protection) {
	const apply = "Apply the ruleset below."
	other := slices.IndexFunc(p.Sources, func(app int64) bool { return app > 0 && app != e.registry.ID })
	switch {
	case other >= 0:
		e.note(Fault, "Remove that rule. "+apply, "It must come from another app, with the ID %d, so no pull request can merge.", p.Sources[other])
	case len(p.Sources) == 0:
		e.note(Fault, apply, "It is not required on %s, so a break can merge past it.", quote(e.branch))
	case !slices.Contains(p.Sources, e.registry.ID):
		e.note(Fault, apply, "It is not pinned to this app, so anyone with write access can post a pass.")
	case p.IsSerial:
		return
	case p.IsPartial:
		e.note(Doubt, `See that "Require branches to be up to date" is on. Or: `+apply, "The app may not see whether two pull requests can merge under one version.")
	default:
		e.note(Doubt, apply, "Branches need not be up to date, so two pull requests can merge under one version.")
	}
	e.Ruleset = ruleset(e.registry.ID, e.branches)
}

// ruleset returns the one that requires the check on some branches, or on the default one.
func ruleset(app int64, branches []string) string {
	include := []string{"~DEFAULT_BRANCH"}
	if len(branches) > 0 {
		include = nil
	}
	for _, glob := range branches {
		// In a ruleset, ** goes through a slash only if more follows it.
		if strings.HasSuffix(glob, "**") {
			glob += "/*"
		}
		include = append(include, "refs/heads/"+glob)
	}
	refs, _ := json.Marshal(include) // texts cannot fail
	return fmt.Sprintf(`{
  "name": "contracts", "target": "branch", "enforcement": "active",
  "conditions": {"ref_name": {"include": %s, "exclude": []}},
  "rules": [{
    "type": "required_status_checks",
    "parameters": {
      "strict_required_status_checks_policy": true,
      "required_status_checks": [{"context": %q, "integration_id": %d}]
    }
  }]
}
`, refs, github.CheckName, app)
}
