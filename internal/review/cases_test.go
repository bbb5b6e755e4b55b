package review_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/testkit/formattest"
	"github.com/countersign/countersign/internal/tree"
)

// TestCases reviews each archive in testdata/cases. Its files under old/ are the
// merge base, and those under new/ and base/ are what the head and the tip of the
// base have changed since; a file that holds "(deleted)" is gone, and one that
// holds "(link) PATH" is a symbolic link. Those under org/NAME/ are the default
// branch of another repository. The file want has the exact findings.
func TestCases(t *testing.T) {
	t.Parallel()
	names, _ := filepath.Glob("testdata/cases/*.txtar")
	if len(names) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			a, err := review.Assess(t.Context(), review.Input{
				MergeBase: treeOf(archive), Base: treeOf(archive, "base/"), Head: treeOf(archive, "new/"),
				Organisation: organisationOf(t, archive),
				Repository:   "acme/shop", Branch: "main", Now: time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC),
			})
			if err != nil {
				t.Fatal(err)
			}
			formattest.Pin(t, a)
			got, want := findings(a), &archive.Files[len(archive.Files)-1]
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(name, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if d := cmp.Diff(string(want.Data), got); d != "" {
				t.Errorf("(-want +got)\n%s", d)
			}
		})
	}
}

func treeOf(archive *txtar.Archive, layers ...string) tree.Tree {
	t := tree.Tree{}
	for _, prefix := range append([]string{"old/"}, layers...) {
		for _, f := range archive.Files {
			if path, ok := strings.CutPrefix(f.Name, prefix); ok {
				t[path] = fileOf(f.Data)
				if string(f.Data) == "(deleted)\n" {
					delete(t, path)
				}
			}
		}
	}
	return t
}

func fileOf(text []byte) tree.File {
	target, isLink := bytes.CutPrefix(text, []byte("(link) "))
	if !isLink {
		return tree.Holding(text)
	}
	link := tree.Holding(bytes.TrimSpace(target))
	link.Link = true
	return link
}

func findings(a *review.Assessment) string {
	var b strings.Builder
	line := func(parts ...any) { b.WriteString(strings.Join(strings.Fields(fmt.Sprintln(parts...)), " ") + "\n") }
	line([]string{"pass", "reported", "needs approval", "fail"}[a.Verdict()])
	for _, f := range a.Findings {
		line("contract", f.Contract().ID, f.Bump, f.NextVersion, f.Exemption)
		for _, c := range f.Changes {
			line("-", c.Level, c.Rule.ID, c.Side, fmt.Sprintf("%s:%d", c.Pos.Path, c.Pos.Line), c.Sentence())
		}
		for _, l := range f.Downstream {
			line("flow", l.From.Name, "→", l.To.Name)
		}
	}
	for _, r := range a.Requirements {
		var breaks []string
		for _, one := range r.Breaks {
			if one.Subject == "" {
				breaks = append(breaks, one.Message)
			} else {
				breaks = append(breaks, one.Subject)
			}
		}
		line("ask", r.Party, r.Name, r.Approvers.Role, r.Approvers.Handles, "about", strings.Join(breaks, ", "))
		for _, e := range r.Evidence {
			line("-", e.Repository, fmt.Sprintf("%s:%d", e.Path, e.Line), "reads", e.Model, e.Fields, "all:", e.ReadsAll)
		}
	}
	for _, n := range a.Notices {
		line(verbOf(n), n.Name, n.Handles, "of", strings.Join(n.Subjects, ", "))
	}
	for _, w := range a.Waits {
		line("wait", w.For, w.Period)
	}
	for _, p := range a.Problems {
		line(severityOf(p), p.Code, fmt.Sprintf("%s:%d", p.Pos.Path, p.Pos.Line), p.Message, p.Remedy)
		for _, r := range p.Reliants {
			line("-", r.Name, "relies on it, in", len(r.Evidence), "queries")
		}
	}
	return b.String()
}

func severityOf(p approval.Problem) string {
	if p.Warning {
		return "warning"
	}
	return "error"
}

func verbOf(n *review.Notice) string {
	if n.IsOfBreak {
		return "tell"
	}
	return "notify"
}
