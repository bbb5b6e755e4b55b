package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/cli/edit"
	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/review/approval"
)

func newBump() *cobra.Command {
	var o options
	var base string
	cmd := &cobra.Command{
		Use:   "bump",
		Short: "Set each changed contract to the version that check asks for",
		Long: `Set each changed contract of the work tree to the version that "countersign check"
asks for. Only the version's own bytes change.

Exit status: 0 if every version is right now, 1 if one is left for you to mend, and 2
for a wrong call or a path that cannot be opened.`,
		Example: `  countersign bump
  countersign bump --base origin/release`,
		Args: takes(0, 0, "no arguments; name the base with --base"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return bump(cmd, cmp.Or(base, os.Getenv("GITHUB_BASE_REF")), &o)
		},
	}
	addBase(cmd, &base)
	o.addPolicy(cmd)
	return cmd
}

func bump(cmd *cobra.Command, base string, o *options) error {
	root, inRepository := repositoryOf(".")
	if !inRepository {
		return errors.New("bump needs a git repository, to tell what has changed")
	}
	a, err := check(cmd.Context(), base, o)
	if err != nil {
		return err
	}
	out, fixes := cmd.OutOrStdout(), versionFixes(a.Problems)
	for _, p := range fixes {
		if err := setVersion(root, p); err != nil {
			fmt.Fprintf(out, "%s: cannot write the version: %s\n", placeOf(p.Pos), contract.Printable(err.Error()))
			continue
		}
		fmt.Fprintf(out, "%s: %s → %s\n", placeOf(p.Pos), contract.Printable(p.Fix.Old), contract.Printable(p.Fix.New))
	}
	if len(fixes) > 0 {
		// Only another review can tell what the edits have left to do.
		if a, err = check(cmd.Context(), base, o); err != nil {
			return err
		}
	}
	if err := reportUnmended(out, a.Problems); err != nil {
		return err
	}
	if len(fixes) == 0 {
		fmt.Fprintln(out, "No version is changed.")
	}
	return nil
}

// versionFixes returns the problems that an edit of a version mends. Where contracts share a version, it has the highest demand.
func versionFixes(problems []approval.Problem) []approval.Problem {
	fixes := slices.DeleteFunc(slices.Clone(problems), func(p approval.Problem) bool { return p.Fix == nil || p.Fix.Old == p.Fix.New })
	slices.SortFunc(fixes, func(a, b approval.Problem) int {
		first, _ := contract.ParseVersion(a.Fix.New)
		second, _ := contract.ParseVersion(b.Fix.New)
		// On one line, an edit would move the versions to its right.
		return cmp.Or(cmp.Compare(a.Pos.Path, b.Pos.Path), a.Pos.Line-b.Pos.Line, b.Pos.Column-a.Pos.Column, second.Compare(first))
	})
	return slices.CompactFunc(fixes, func(a, b approval.Problem) bool { return a.Pos == b.Pos })
}

func setVersion(root string, p approval.Problem) error {
	name := filepath.Join(root, filepath.FromSlash(p.Pos.Path))
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	data, err = edit.Version(data, p.Pos, p.Fix.Old, p.Fix.New)
	if err != nil {
		return err
	}
	return overwrite(name, data)
}

// unmendedCodes are the problems of a version, and those of a file whose version cannot be told.
var unmendedCodes = []contract.Code{
	contract.VersionNotBumped, contract.VersionLowered, contract.VersionRemoved, contract.VersionInvalid, contract.BreakInPlace,
	contract.Incompatible, contract.SyntaxError, contract.UnreadableFile, contract.LimitExceeded, contract.InvalidPolicy,
}

// reportUnmended lists what is left for a person to do, and returns errBlocked unless that is all optional.
func reportUnmended(out io.Writer, problems []approval.Problem) (err error) {
	for _, p := range problems {
		if !slices.Contains(unmendedCodes, p.Code) {
			continue
		}
		fmt.Fprintf(out, "%s: left for you: %s %s\n", placeOf(p.Pos), p.Message, p.Remedy)
		if !p.Warning || p.Fix != nil {
			err = errBlocked
		}
	}
	return err
}

func placeOf(pos contract.Position) string {
	return fmt.Sprintf("%s:%d", contract.Printable(pos.Path), pos.Line)
}
