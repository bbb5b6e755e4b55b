package review_test

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/report"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
	"github.com/countersign/countersign/internal/tree"
)

// A queryIndex is an organisation that declares nothing, and has queries. Repositories whose names start with "secret" are private.
type queryIndex struct {
	consumers.Organisation
	readings     []consumers.Reading
	private      []string
	lookUps      int
	repositories []consumers.Repository
	// own is the default branch of the repository under review.
	own tree.Tree
}

func indexOf(t *testing.T, repositories map[string]tree.Tree) *queryIndex {
	t.Helper()
	x := &queryIndex{own: repositories["shop"]}
	for i, name := range slices.Sorted(maps.Keys(repositories)) {
		home := contract.Home{ID: int64(i + 1), Name: "acme/" + name, Private: strings.HasPrefix(name, "secret")}
		if home.Private {
			x.private = append(x.private, home.Name)
		}
		x.repositories = append(x.repositories, consumers.Repository{Home: home})
		x.add(t, home, repositories[name])
	}
	return x
}

func (x *queryIndex) add(t *testing.T, home contract.Home, files tree.Tree) {
	t.Helper()
	reader := lineage.NewReader(files, lineage.Options{})
	paths, err := reader.Paths(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	owners, err := review.ReadCodeOwners(files)
	if err != nil {
		t.Fatal(err)
	}
	var readings []consumers.Reading
	own := lineage.OwnTables{}
	for _, path := range paths {
		q, err := reader.Query(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		own.Add(path, q.Creates, q.Drops)
		readings = append(readings, consumers.ReadingsOf(q)...)
	}
	for _, r := range readings {
		r.Home, r.Branch, r.Owners, r.IsOfOwnTable = home, "main", owners.Of(r.Path), own.Include(r.Relation)
		x.readings = append(x.readings, r)
	}
}

func (*queryIndex) Indexed(context.Context) (bool, error)                           { return true, nil }
func (*queryIndex) Unread(context.Context) ([]contract.Home, error)                 { return nil, nil }
func (*queryIndex) Declarations(context.Context, string) ([]policy.Consumer, error) { return nil, nil }
func (*queryIndex) Names(context.Context, contract.Home) ([]string, error)          { return nil, nil }
func (x *queryIndex) Tree(context.Context, contract.Home) (tree.Tree, error)        { return x.own, nil }
func (x *queryIndex) PrivateNames(context.Context) ([]string, error)                { return x.private, nil }

func (x *queryIndex) Repositories(context.Context) ([]consumers.Repository, error) {
	return x.repositories, nil
}

func (x *queryIndex) Readings(_ context.Context, keys []string) ([]consumers.Reading, error) {
	x.lookUps++
	return slices.DeleteFunc(slices.Clone(x.readings), func(r consumers.Reading) bool {
		return !slices.ContainsFunc(r.Relation.Keys(), func(key string) bool { return slices.Contains(keys, key) })
	}), nil
}

// organisationOf returns the index of a case, or nil if that has no other repository.
func organisationOf(t *testing.T, archive *txtar.Archive) consumers.Organisation {
	t.Helper()
	repositories := map[string]tree.Tree{"shop": treeOf(archive, "base/")}
	for _, f := range archive.Files {
		if rest, isOther := strings.CutPrefix(f.Name, "org/"); isOther {
			name, path, _ := strings.Cut(rest, "/")
			if repositories[name] == nil {
				repositories[name] = tree.Tree{}
			}
			repositories[name][path] = fileOf(f.Data)
		}
	}
	if len(repositories) == 1 {
		return nil
	}
	return indexOf(t, repositories)
}

const withStatus = "id: orders\ncolumns: {order_id: int, status: text}"

// droppingStatus returns a change that drops a column, in an organisation with one other repository.
func droppingStatus(t *testing.T, repository string, files texts) review.Input {
	t.Helper()
	in := writing(texts{contractPath: withStatus}, texts{contractPath: "id: orders\ncolumns: {order_id: int}"})
	in.Repository, in.Branch, in.WebURL = "acme/shop", "main", "https://github.example"
	in.Organisation = indexOf(t, map[string]tree.Tree{repository: tree.Of(files)})
	return in
}

func assessed(t *testing.T, in review.Input) *review.Assessment {
	t.Helper()
	a, err := review.Assess(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestAnApprovalOutlastsEditsOfTheQueries(t *testing.T) {
	shown := func(files texts) []approval.Fingerprint {
		return assessed(t, droppingStatus(t, "billing", files)).Shown()
	}
	first := shown(texts{"CODEOWNERS": "* @ann", "a.sql": "select status from orders"})
	edited := shown(texts{"CODEOWNERS": "* @ann", "b.sql": "\n\nselect order_id, status from orders", "c.sql": "select * from orders"})
	if !slices.Equal(first, edited) {
		t.Error("an edit of the queries changed the fingerprints")
	}
	if slices.Equal(first, shown(texts{"CODEOWNERS": "* @bob", "a.sql": "select status from orders"})) {
		t.Error("another owner has the same fingerprints")
	}
	if !slices.Equal(shown(nil), shown(texts{"a.sql": "select status from orders"})) {
		t.Error("a query without an owner changed the fingerprints of the stand-in")
	}
}

func TestTheIndexIsAskedOnlyAboutABreak(t *testing.T) {
	in := droppingStatus(t, "billing", nil)
	if got := assessed(t, in).Footprint.Relations; !slices.Equal(got, []string{"orders"}) {
		t.Errorf("a break that nobody reads depends on %v", got)
	}
	index := indexOf(t, nil)
	in.Organisation, in.Head = index, tree.Of(texts{contractPath: "id: orders\ncolumns: {order_id: int, status: text, note: text}"})
	if got := assessed(t, in).Footprint.Relations; len(got) > 0 || index.lookUps > 0 {
		t.Errorf("a new column depends on %v, after %d look-ups", got, index.lookUps)
	}
}

func TestTheReportLinksToTheLine(t *testing.T) {
	in := droppingStatus(t, "billing", texts{"CODEOWNERS": "* @ann", "daily (eu).sql": "select order_id,\n  status\nfrom orders"})
	const want = "[`acme/billing`, `daily (eu).sql`, line 2](https://github.example/acme/billing/blob/main/daily%20%28eu%29.sql#L2), " +
		"reads `status`."
	if got := report.Summary(assessed(t, in), nil); !strings.Contains(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestAPublicReportGivesNothingOfAPrivateReaderAway(t *testing.T) {
	for _, infer := range []string{"ask", "tell"} {
		in := droppingStatus(t, "secret-merger", texts{
			"CODEOWNERS": "* @acme/merger-team", "targets/bids.sql": "select status, offer from orders, suitors",
			"targets/odd.sql": "select {{ takeover_columns() }} from orders",
		})
		in.Public, in.Policy = true, &review.PolicyFile{Path: "policy", File: tree.Holding([]byte("infer: " + infer))}
		a := assessed(t, in)
		if got := report.Summary(a, nil); !strings.Contains(got, "A query in a private repository reads `status`.") {
			t.Errorf("%s: got\n%s", infer, got)
		}
		for _, format := range []report.Format{report.Markdown, report.Text, report.GitHub} {
			var out bytes.Buffer
			if err := report.Write(&out, format, a, report.Options{}); err != nil {
				t.Fatal(err)
			}
			for _, word := range []string{"secret", "merger", "targets", "bids", "offer", "suitors", "takeover"} {
				if strings.Contains(out.String(), word) {
					t.Errorf("%s: the %s report has %q:\n%s", infer, format, word, &out)
				}
			}
		}
		if !a.Conceals("@acme/merger-team") {
			t.Errorf("%s: the team would be mentioned", infer)
		}
	}
}

// soloists is a directory in which each handle is one person, whose id is the handle's length.
type soloists struct{ approval.Directory }

func (soloists) People(_ context.Context, h policy.Handle) ([]approval.Person, error) {
	return []approval.Person{{ID: int64(len(h)), Login: string(h[1:])}}, nil
}

func (soloists) Access(context.Context, approval.Person) (approval.Access, error) {
	return approval.Write, nil
}

func TestAnAuthorCannotAnswerForTheirOwnQuery(t *testing.T) {
	in := droppingStatus(t, "billing", texts{"CODEOWNERS": "* @ann", "a.sql": "select status from orders"})
	in.Policy = &review.PolicyFile{Path: "policy", File: tree.Holding([]byte("fallback_owners: ['@steward']"))}
	in.Directory, in.Authors = soloists{}, approval.Authors{Opener: approval.Person{ID: int64(len("@ann"))}}
	a := assessed(t, in)
	if len(a.Requirements) != 1 || !slices.Equal(a.Requirements[0].Approvers.Handles, []policy.Handle{"@steward"}) {
		t.Errorf("got\n%s", findings(a))
	}
}

func TestAQueryThatOnlyAnotherBaseHasCounts(t *testing.T) {
	base := texts{contractPath: withStatus, "CODEOWNERS": "/reports/ @ann", "reports/a.sql": "select status from orders"}
	in := writing(base, texts{contractPath: "id: orders\ncolumns: {order_id: int}"})
	in.Repository, in.Branch = "acme/shop", "release"
	in.Organisation = indexOf(t, map[string]tree.Tree{"shop": tree.Of(texts{contractPath: withStatus})})
	if got := findings(assessed(t, in)); !strings.Contains(got, "reports/a.sql:1 reads orders [status]") {
		t.Errorf("got\n%s", got)
	}
}

func TestTheQueriesOfAForkCountAlthoughTheIndexLeavesItOut(t *testing.T) {
	base := texts{contractPath: withStatus, "CODEOWNERS": "/reports/ @ann", "reports/a.sql": "select status from orders"}
	in := writing(base, texts{contractPath: "id: orders\ncolumns: {order_id: int}"})
	in.Repository, in.Branch, in.IsDefaultBranch, in.Organisation = "acme/shop", "main", true, indexOf(t, nil)
	if got := findings(assessed(t, in)); !strings.Contains(got, "reports/a.sql:1 reads orders [status]") {
		t.Errorf("got\n%s", got)
	}
}
