package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/tree"
	"github.com/countersign/countersign/internal/tree/gitrepo"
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
	addBase(cmd, &base)
	o.addAll(cmd)
	return cmd
}

func addBase(cmd *cobra.Command, base *string) {
	cmd.Flags().StringVar(base, "base", "", "compare with this `REF` (default: $GITHUB_BASE_REF, origin/HEAD, main or master)")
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
	in.Policy, err = o.policyFile()
	if err != nil {
		return nil, err
	}
	in.Base, err = repo.Commit(ctx, base.Tip)
	if err != nil {
		return nil, err
	}
	in.MergeBase, err = repo.Commit(ctx, base.MergeBase)
	if err != nil {
		return nil, err
	}
	in.Head, err = repo.WorkTree(ctx)
	if err != nil {
		return nil, err
	}
	expectContracts(ctx, repo, in)
	return review.Assess(ctx, in)
}

// expectContracts has a partial clone fetch the contracts of the base together. The work tree's policy is a good enough guide to them,
// and needs no fetching itself.
func expectContracts(ctx context.Context, repo *gitrepo.Repo, in review.Input) {
	scope := discover.Scope{Policy: &policy.Policy{}}
	if file, exists := in.Head[policy.Path]; exists {
		// What is wrong with it is for the review to report.
		if p, _, err := policy.Read(policy.Path, file); err == nil {
			scope.Policy = p
		}
	}
	isExpected := func(path string) bool { return path == policy.Path || scope.Expects(in.Base, path) }
	isEdited := func(path string) bool { return !tree.Same(in.MergeBase, in.Head, path) && isExpected(path) }
	repo.Expect(ctx, slices.Concat(in.Base.Where(isExpected), in.MergeBase.Where(isEdited), in.Head.Where(isEdited)))
}
