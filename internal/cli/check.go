package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/gitrepo"
	"github.com/countersign/countersign/internal/review"
)

func newCheck() *cobra.Command {
	var o options
	var base string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Review the work tree as a pull request would be reviewed",
		Long: `Review the work tree of the git repository that you stand in, uncommitted and
untracked files included, against the branch that it would be merged into. The
policy is read from that branch. Approvals are named, but cannot be seen from here.
` + exitHelp,
		Example: `  countersign check
  countersign check --base origin/release --format markdown`,
		Args: takes(0, 0, "no arguments; name the base with --base"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			a, err := check(cmd.Context(), cmp.Or(base, os.Getenv("GITHUB_BASE_REF")), &o)
			if err != nil {
				return err
			}
			return o.finish(cmd, a)
		},
	}
	cmd.Flags().StringVar(&base, "base", "", "compare with this `REF` (default: $GITHUB_BASE_REF, origin/HEAD, main or master)")
	o.addAll(cmd)
	return cmd
}

func check(ctx context.Context, ref string, o *options) (*review.Assessment, error) {
	repo, err := gitrepo.Open(ctx, ".")
	if err != nil {
		return nil, fmt.Errorf("%w\ncheck needs a git repository; \"countersign diff OLD NEW\" compares files without one", err)
	}
	defer repo.Close()
	base, err := repo.Base(ctx, ref)
	if err != nil {
		return nil, err
	}
	in := review.Input{Repository: repo.Name(ctx), Branch: base.Branch, History: repo.History(ctx, base.Tip), Now: time.Now()}
	if in.Policy, err = o.policyFile(); err != nil {
		return nil, err
	}
	if in.Base, err = repo.Commit(ctx, base.Tip); err != nil {
		return nil, err
	}
	if in.MergeBase, err = repo.Commit(ctx, base.MergeBase); err != nil {
		return nil, err
	}
	if in.Head, err = repo.WorkTree(ctx); err != nil {
		return nil, err
	}
	return review.Assess(in)
}
