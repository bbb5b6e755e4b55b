package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/report"
)

func newRules() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "rules [ID]",
		Short: "List the rules, or explain one",
		Long: `List the rules by which changes are graded, or explain one with an example. A rule's
level is the version bump that it needs; a major change also needs approval.`,
		Example: `  countersign rules
  countersign rules type-narrowed`,
		ValidArgs: diff.RuleIDs(),
		Args:      takes(0, 1, "at most one rule's id"),
		RunE: func(cmd *cobra.Command, args []string) error {
			rules := diff.Rules()
			if len(args) == 1 {
				rule := diff.Lookup(strings.ToLower(args[0]))
				if rule == nil {
					return unknownRule(args[0])
				}
				rules = []*diff.Rule{rule}
			}
			out := cmd.OutOrStdout()
			return report.WriteRules(out, o.format, rules, report.Options{Color: wantsColor(out)})
		},
	}
	o.addFormat(cmd)
	return cmd
}

func unknownRule(id string) error {
	if nearest, ok := policy.Nearest(id, diff.RuleIDs()); ok {
		return fmt.Errorf("there is no rule %q; did you mean %s?", id, nearest)
	}
	return fmt.Errorf("there is no rule %q; \"countersign rules\" lists them", id)
}
