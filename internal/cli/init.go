package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/app/setup"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/report"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/templates"
)

func newInit() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Find this repository's contracts, and write a first policy",
		Long: `Find the contracts of the repository that you stand in by what the files hold, show them,
and write ` + policy.Path + `. Tests' inputs, examples, templates and copies are
left out, and listed. That policy only reports, so no pull request turns red.
It also shows the migrations and models that the contracts are held against.
A policy that is there already is left as it is, with exit status 2.`,
		Args: takes(0, 0, "no arguments"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, err := openWorkspace(cmd.Context())
			if err != nil {
				return err
			}
			defer w.close()
			return w.initialise(cmd.Context(), cmd.OutOrStdout())
		},
	}
}

var errHasPolicy = errors.New(policy.Path + " is there already, and is left as it is; \"countersign lint\" checks it")

// A starter is what goes into a first policy.
type starter struct {
	Site, Team, Example string
	// Added matches the contracts outside the usual places.
	Added policy.Globs
	// Ignored is what must be taken out of the usual places, and Unlisted is what stays out by itself.
	Ignored, Unlisted []discover.Omission
	Unmapped          []string
	// Settings hold everywhere, and Overrides for some paths.
	Settings, Overrides []discover.Setting
	// MayHaveRegistry is set if some contracts are of the sort that a schema registry keeps, and HasPhysicalTypes if some are
	// tables in a warehouse that they do not name.
	MayHaveRegistry, HasPhysicalTypes bool
}

// Sets reports whether the policy gives a value to a key.
func (s starter) Sets(key string) bool {
	return slices.ContainsFunc(slices.Concat(s.Settings, s.Overrides), func(one discover.Setting) bool { return one.Key == key })
}

// note completes the starter with what it says of the contracts that it finds.
func (s *starter) note(found *review.Inventory) {
	s.Unmapped = found.Unmapped(func(*review.Entry) bool { return true })
	if len(found.Entries) > 0 {
		s.Example = found.Entries[0].ID
	}
	for _, e := range found.Entries {
		for _, m := range e.Models {
			s.MayHaveRegistry = s.MayHaveRegistry || !m.IsTable()
			s.HasPhysicalTypes = s.HasPhysicalTypes || m.IsTable() && len(m.Fields()) > 0 && e.Warehouse == ""
		}
	}
}

var (
	starterTemplate = template.Must(template.New("").Funcs(template.FuncMap{"count": report.Count}).Parse(templates.Starter))
	plainOwner      = regexp.MustCompile(`^[A-Za-z0-9][\w-]*$`)
)

func newStarter(repository string, proposal discover.Proposal) starter {
	s := starter{Site: setup.AppManifest().URL, Team: "@ORGANISATION/TEAM", Example: "ID", Added: proposal.Added}
	owner, _, _ := strings.Cut(repository, "/")
	if plainOwner.MatchString(owner) {
		s.Team = "@" + owner + "/TEAM"
	}
	for _, o := range proposal.Omissions {
		if o.NeedsIgnore {
			s.Ignored = append(s.Ignored, o)
		} else {
			s.Unlisted = append(s.Unlisted, o)
		}
	}
	for _, setting := range proposal.Settings {
		if len(setting.Paths) == 0 {
			s.Settings = append(s.Settings, setting)
		} else {
			s.Overrides = append(s.Overrides, setting)
		}
	}
	return s
}

// policy returns the part of the first policy that says where the contracts are.
func (s starter) policy() *policy.Policy {
	p := &policy.Policy{Contracts: slices.Concat(policy.Globs{discover.UsualPlaces}, s.Added)}
	for _, o := range s.Ignored {
		p.Ignore = append(p.Ignore, o.Pattern)
	}
	return p
}

func (w *workspace) initialise(ctx context.Context, out io.Writer) error {
	target := filepath.Join(w.root, policy.Path)
	_, err := os.Lstat(target)
	if err == nil {
		return errHasPolicy
	}
	proposal, err := discover.Propose(ctx, w.files)
	if err != nil {
		return err
	}
	s := newStarter(w.name, proposal)
	found, err := review.TakeInventory(ctx, w.files, false, s.policy())
	if err != nil {
		return err
	}
	s.note(found)
	models, err := found.Models(ctx)
	if err != nil {
		return err
	}
	sources, ambiguities, err := w.surveySources(ctx, found, s.policy())
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := starterTemplate.Execute(&text, s); err != nil {
		return err
	}
	err = writeNew(target, text.Bytes())
	if errors.Is(err, fs.ErrExist) {
		return errHasPolicy
	}
	if err != nil {
		return err
	}
	describeFound(out, found, s.Added)
	describeModels(out, models)
	describeSources(out, sources, ambiguities)
	describeOmissions(out, s)
	describeSettings(out, proposal.Settings)
	describeNextSteps(out, s)
	return nil
}

func writeNew(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
