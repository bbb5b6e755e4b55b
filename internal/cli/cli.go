// Package cli is the countersign command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/contract"
)

// Exit statuses.
const (
	exitPass = iota
	exitBlocked
	exitTrouble
)

// errBlocked ends a command whose report has already said why.
var errBlocked = errors.New("blocked")

// Main runs the command on the process's arguments, and returns its exit status.
func Main() int {
	switch err := newRoot().Execute(); {
	case err == nil:
		return exitPass
	case errors.Is(err, errBlocked):
		return exitBlocked
	default:
		lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
		for i := range lines {
			lines[i] = contract.Printable(strings.ReplaceAll(lines[i], "\t", "  "))
		}
		fmt.Fprintln(os.Stderr, "countersign:", strings.Join(lines, "\n"))
		return exitTrouble
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "countersign",
		Short: "Review changes to data contracts",
		Long: `Countersign reviews changes to data contracts. It says what changed and whom that
breaks, requires the right version bump, and holds a pull request until the owners
of the affected consumers approve.

Start with "countersign demo", which needs no set-up.`,
		SilenceErrors: true,
		SilenceUsage:  true,
		Version:       version(),
	}
	root.SetFlagErrorFunc(usageError)
	root.SetVersionTemplate(versionLine())
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"To get started:", []*cobra.Command{stoppingGracefully(newDemo()), newInit(), newImport(), newReplay()}},
		{"For contracts:", []*cobra.Command{newCheck(), newDiff(), newLint(), newLineage(), newRules(), newDocs(), newExport()}},
		{"To edit a contract:", []*cobra.Command{newBump(), newDeprecate()}},
		{"For data:", []*cobra.Command{newValidate()}},
		{"For the app:", []*cobra.Command{stoppingGracefully(newServe()), newDoctor(), newPending(), newAudit()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
		}
		root.AddCommand(group.commands...)
	}
	root.AddCommand(newVersion())
	return root
}

// stoppingGracefully has the first SIGTERM or Ctrl-C cancel a command's context, so that it can clean up. A second one ends the
// process at once, as the first does for every other command.
func stoppingGracefully(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop)
		cmd.SetContext(ctx)
		return run(cmd, args)
	}
	return cmd
}
