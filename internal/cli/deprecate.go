package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/cli/edit"
	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
)

func newDeprecate() *cobra.Command {
	var sunset, use string
	cmd := &cobra.Command{
		Use:   "deprecate CONTRACT FIELD --sunset DATE",
		Short: "Mark a field as deprecated, in the way of its format",
		Long: `Mark a field as deprecated, in the way of its format, and leave the rest of the file
as it is. CONTRACT is a file or a contract's name. FIELD is a name such as status,
address.city or orders.status.

The edited text is read back first. Unless the mark is its only change, nothing is
written, and the error says what to add by hand.`,
		Example: `  countersign deprecate contracts/orders.yaml status --sunset 2030-03-01 --use state`,
		Args:    takes(2, 2, "a contract and one of its fields"),
		RunE: func(cmd *cobra.Command, args []string) error {
			day, err := parseSunset(sunset, time.Now())
			if err != nil {
				return usageError(cmd, fmt.Errorf("--sunset: %w", err))
			}
			name, label, err := locateContract(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return deprecation{file: name, label: label, field: args[1], use: use, sunset: day}.run(cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&sunset, "sunset", "", "the first `DATE` on which the field may go, such as 2030-03-01")
	cmd.Flags().StringVar(&use, "use", "", "the `FIELD` that takes its place")
	return cmd
}

func parseSunset(text string, now time.Time) (contract.Day, error) {
	day, err := time.Parse(time.DateOnly, text)
	switch {
	case text == "":
		err = errors.New("name the first day on which the field may go, like 2030-03-01")
	case err != nil:
		err = fmt.Errorf("%s is no date; write it like 2030-03-01", contract.Quote(text))
	case day.AddDate(0, 0, 1).Before(now):
		err = fmt.Errorf("%s is in the past", text)
	}
	return contract.Day{Time: day}, err
}

// locateContract returns the file that an argument means and, if the argument is a contract's name, that contract's label.
func locateContract(ctx context.Context, arg string) (file, label string, _ error) {
	if info, err := os.Stat(arg); err == nil && !info.IsDir() {
		return arg, "", nil
	}
	w, err := openWorkspace(ctx)
	if err != nil {
		return "", "", err
	}
	defer w.close()
	p, err := w.soundPolicy(&options{})
	if err != nil {
		return "", "", err
	}
	catalog, err := discover.Scope{Policy: p}.Load(ctx, w.files, nil)
	if err != nil {
		return "", "", err
	}
	var known, files []string
	for _, c := range catalog.Contracts() {
		names, path := append([]string{c.Label(), c.ID}, c.Names...), fromHere(w.root, c.Path())
		if slices.Contains(names, arg) && !slices.Contains(files, path) {
			files, label = append(files, path), c.Label()
		}
		known = append(append(known, names...), path)
	}
	switch nearest, isNear := policy.Nearest(arg, known); {
	case len(files) == 1:
		return files[0], label, nil
	case len(files) > 1:
		return "", "", fmt.Errorf("%s is in several files; name one of %s", contract.Quote(arg), contract.QuoteAll(files))
	case isNear:
		return "", "", fmt.Errorf("there is no file or contract %s; did you mean %s?", contract.Quote(arg), contract.Quote(nearest))
	}
	return "", "", fmt.Errorf("there is no file or contract %s; \"countersign lint\" lists the contracts", contract.Quote(arg))
}

// fromHere returns a path below root as the user would type it.
func fromHere(root, path string) string {
	name := filepath.Join(root, filepath.FromSlash(path))
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, name); err == nil {
			return relative
		}
	}
	return name
}

// A deprecation is what the command was asked for. The label is empty where any contract of the file may be meant.
type deprecation struct {
	file, label, field, use string
	sunset                  contract.Day
}

func (d deprecation) run(out io.Writer) error {
	file, err := soundContract(d.file, io.Discard)
	if err != nil {
		return err
	}
	mark, err := d.resolve(file)
	if err != nil {
		return err
	}
	around, err := neighbourhoodOf(d.file, projectAround(d.file))
	if err != nil {
		return err
	}
	around.path = file.Path
	if around.file, err = readNamed(d.file); err != nil {
		return err
	}
	marked, err := mark.Write(around, file)
	if err != nil {
		return err
	}
	place, name := placeOf(mark.Field.Pos), contract.Quote(mark.Name)
	if marked.IsUnchanged {
		fmt.Fprintf(out, "%s: %s is deprecated already.\n", place, name)
		return nil
	}
	if err := overwrite(filepath.FromSlash(mark.Field.Pos.Path), marked.Data); err != nil {
		return err
	}
	d.describe(out, place+": "+name, marked)
	return nil
}

// describe says what has been written, and what is left to do.
func (d deprecation) describe(out io.Writer, subject string, marked edit.Marked) {
	if marked.HasSunsetInComment {
		fmt.Fprintf(out, "%s is deprecated. Its sunset is only a comment, which holds up no removal.\n"+
			"To have it enforced, declare a field option called sunset, and add it like (acme.sunset) = \"%s\".\n", subject, d.sunset)
	} else {
		fmt.Fprintf(out, "%s is deprecated, with its sunset on %s.\n", subject, d.sunset)
	}
	if len(marked.Sharers) > 0 {
		fmt.Fprintf(out, "Its definition is shared, so the mark holds for %s too.\n", contract.QuoteAll(marked.Sharers))
	}
	fmt.Fprintln(out, `That is a minor change; "countersign bump" sets any version that it needs.`)
}

// resolve finds the fields that the command names.
func (d deprecation) resolve(file *discover.File) (mark edit.Deprecation, err error) {
	contracts := slices.DeleteFunc(slices.Clone(file.Contracts), func(c *contract.Contract) bool {
		return d.label != "" && c.Label() != d.label
	})
	mark.Sunset = d.sunset
	if mark.Target, err = edit.Find(contracts, d.field); err != nil {
		return mark, fmt.Errorf("%s: %w", file.Path, err)
	}
	if d.use == "" {
		return mark, nil
	}
	if mark.Successor, err = mark.FindSuccessor(contracts, d.use); err != nil {
		return mark, fmt.Errorf("--use: %w", err)
	}
	return mark, nil
}
