package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/export"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/report"
	"github.com/countersign/countersign/internal/review/drift"
)

const asYAML, asJSON = "yaml", "json"

// importOptions are the flags of the command import.
type importOptions struct {
	tables      []string
	out, format string
}

func newImport() *cobra.Command {
	o := importOptions{format: asYAML}
	cmd := &cobra.Command{
		Use:   "import PATH",
		Short: "Write contracts for the tables that exist",
		Long: `Write an ODCS contract for each table of a source: migrations, a dump, schema.rb, a Prisma
schema, Python models, a dbt model, or a CSV or Parquet file. PATH may also be a folder that
holds sources. It needs no database, runs nothing that it reads, and never overwrites a file.`,
		Example: `  countersign import db/migrations --table orders --out contracts
  countersign import app/models.py
  countersign import . --format json`,
		Args: takes(1, 1, "one file or folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.run(cmd.Context(), args[0], cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	cmd.Flags().StringArrayVar(&o.tables, "table", nil, "import only the table or class of this `NAME`; can be repeated")
	cmd.Flags().StringVar(&o.out, "out", "", "write a file for each contract into this `DIR`, and not to standard output")
	addOneOf(cmd, &o.format, "format", "the `FORMAT`", asYAML, asJSON)
	return cmd
}

func (o *importOptions) run(ctx context.Context, name string, out, notes io.Writer) error {
	found, err := findImports(ctx, name)
	if err != nil {
		return err
	}
	defer found.close()
	if found.tables, err = o.choose(found.tables, name); err != nil {
		return err
	}
	advice, err := found.advice(ctx)
	if err != nil {
		return err
	}
	var imports []export.Import
	for _, t := range found.tables {
		imports = append(imports, t.Import)
	}
	if o.out != "" {
		if err := cmp.Or(refuseToOverwrite(fileNamesOf(o.out, imports)), found.refuseKnownIDs(ctx, imports)); err != nil {
			return err
		}
		// With JSON, standard output holds the array and nothing else.
		if err := writeImports(o.out, imports, map[string]io.Writer{asYAML: out, asJSON: notes}[o.format]); err != nil {
			return err
		}
	}
	var text []byte
	if o.format == asJSON {
		text, err = export.ImportsAsJSON(imports...)
	} else if o.out == "" {
		text, err = export.ImportsAsYAML(imports...)
	}
	if err != nil {
		return err
	}
	if _, err := out.Write(text); err != nil {
		return err
	}
	_, err = io.WriteString(notes, advice)
	return err
}

// choose returns the tables that the flag names, by their exact spelling if any has that. Without the flag, it passes over the classes
// that only stand beside tables, such as the body of a request.
func (o *importOptions) choose(tables []importedTable, where string) ([]importedTable, error) {
	if len(o.tables) == 0 {
		if slices.ContainsFunc(tables, func(t importedTable) bool { return t.Table.Name != "" }) {
			tables = slices.DeleteFunc(tables, func(t importedTable) bool { return t.Table.Name == "" })
		}
		return tables, nil
	}
	var ids []string
	for _, t := range tables {
		ids = append(ids, t.ID())
	}
	isChosen := map[string]bool{}
	for _, name := range o.tables {
		i := slices.Index(ids, name)
		if i < 0 {
			i = slices.IndexFunc(tables, func(t importedTable) bool { return t.isCalled(name) })
		}
		if i >= 0 {
			isChosen[ids[i]] = true
			continue
		}
		if nearest, ok := policy.Nearest(name, ids); ok {
			return nil, fmt.Errorf("--table: %s has no table %q; did you mean %s?", where, name, contract.Printable(nearest))
		}
		return nil, fmt.Errorf("--table: %s has no table %q; it has %s", where, name, someOf(ids))
	}
	return slices.DeleteFunc(tables, func(t importedTable) bool { return !isChosen[t.ID()] }), nil
}

func (t importedTable) isCalled(name string) bool {
	names := []string{t.ID(), t.Table.Name, t.Table.Class, t.DefaultSchema + "." + t.ID()}
	return name != "" && slices.ContainsFunc(names, func(own string) bool { return strings.EqualFold(own, name) })
}

// someOf lists the first of some names, and counts the rest.
func someOf(names []string) string {
	const most = 8
	listed := contract.Printable(strings.Join(names[:min(len(names), most)], ", "))
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", listed, len(names)-most)
	}
	return listed
}

// refuseKnownIDs keeps a repository from getting a second contract with one id, under another file name.
func (f *foundImports) refuseKnownIDs(ctx context.Context, imports []export.Import) error {
	if f.policy == nil {
		return nil
	}
	catalog, err := discover.Scope{Policy: f.policy}.Load(ctx, f.files, nil)
	if err != nil {
		return err
	}
	var known []string
	for _, c := range catalog.Contracts() {
		if c.Project == "" && slices.ContainsFunc(imports, func(one export.Import) bool { return one.ID() == c.ID }) {
			known = append(known, fmt.Sprintf("%s in %s", c.ID, c.Path()))
		}
	}
	if len(known) > 0 {
		return errors.New("nothing is written, since there is a contract for " + someOf(known) + "; choose the other tables with --table")
	}
	return nil
}

func refuseToOverwrite(names []string) error {
	existing := slices.DeleteFunc(names, func(name string) bool {
		_, err := os.Lstat(name)
		return err != nil
	})
	if len(existing) > 0 {
		return errors.New("nothing is written, since it would overwrite " + someOf(existing) + "; choose the other tables with --table")
	}
	return nil
}

func writeImports(dir string, imports []export.Import, out io.Writer) error {
	names := fileNamesOf(dir, imports)
	var rows [][]string
	for i, one := range imports {
		text, err := export.ImportsAsYAML(one)
		if err != nil {
			return err
		}
		if err := writeNew(names[i], text); err != nil {
			return err
		}
		rows = append(rows, []string{filepath.ToSlash(names[i]), report.Count(len(one.Table.Columns), "column")})
	}
	fmt.Fprintf(out, "Wrote %s:\n", report.Count(len(imports), "contract"))
	printRows(out, rows)
	fmt.Fprintln(out, "\nDelete the columns that nobody should rely on, name the owner under `team`, and commit the rest.")
	return nil
}

// unfitForFileName matches what could leave the folder, hide the file, or is refused by some file system.
var unfitForFileName = regexp.MustCompile(`^[.-]|\.\.+|[^\pL\pN_.-]+`)

// fileNamesOf returns a path for each contract. No two differ only in letter case, which some file systems ignore.
func fileNamesOf(dir string, imports []export.Import) []string {
	const longest = 50
	var names []string
	isTaken := map[string]bool{}
	for _, one := range imports {
		stem := fmt.Sprintf("%.*s", longest, unfitForFileName.ReplaceAllString(one.ID(), "_"))
		for isTaken[strings.ToLower(stem)] {
			stem += "_"
		}
		isTaken[strings.ToLower(stem)] = true
		names = append(names, filepath.Join(dir, stem+".odcs.yaml"))
	}
	return names
}

// advice says what could not be read of the tables, and which lines the policy needs to bind their contracts to them.
func (f *foundImports) advice(ctx context.Context) (string, error) {
	var text strings.Builder
	isSaid := map[contract.Position]bool{}
	var entries []string
	for _, t := range f.tables {
		for _, d := range t.doubts {
			if !isSaid[d.Pos] && d.MayChange(t.Table) {
				isSaid[d.Pos] = true
				fmt.Fprintf(&text, "%s:%d: %s may differ from its contract: %s.\n",
					contract.Printable(d.Pos.Path), d.Pos.Line, contract.Quote(t.ID()), d.Reason)
			}
		}
		isBound, err := f.isBoundByName(ctx, t)
		if err != nil {
			return "", err
		}
		if !isBound {
			entries = append(entries, "  "+drift.EntryFor(t.ID(), t.source, t.Table)+"\n")
		}
	}
	if len(entries) > 0 {
		fmt.Fprintf(&text, "\nA name alone does not bind %s to the source. Add this to %s:\n\nsources:\n%s",
			report.Count(len(entries), "contract"), policy.Path, strings.Join(entries, ""))
	}
	return text.String(), nil
}

// isBoundByName reports whether a review will find the table, and no other, without a further word in the policy.
func (f *foundImports) isBoundByName(ctx context.Context, t importedTable) (bool, error) {
	if t.source.Path == "" {
		return true, nil
	}
	c, err := t.Contract()
	if err != nil {
		return false, fmt.Errorf("the contract of %s cannot be read back: %w", contract.Quote(t.ID()), err)
	}
	bindings, err := f.survey.Bind(ctx, c, c.Models[0])
	isOwn := func(b drift.Binding) bool { return b.Table.Pos == t.Table.Pos }
	return slices.ContainsFunc(bindings, isOwn) && !drift.AreAmbiguous(bindings), err
}
