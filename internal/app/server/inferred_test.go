package server_test

// Consumers that declare nothing, and are known by their queries.

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/internal/app/githubsim"
)

const revenuePath = "reports/revenue.sql"

// selects returns a query that reads columns of orders, on its second line.
func selects(columns string) files {
	return files{revenuePath: "select\n  " + columns + "\nfrom orders\n"}
}

// reader adds a repository whose files belong to a team.
func (w *world) reader(name, team string, content files) *githubsim.Repo {
	w.Helper()
	content = maps.Clone(content)
	content["CODEOWNERS"] = "* @acme/" + team + "\n"
	return w.consumer(name, content)
}

func TestReaderIsAskedBesideOneWhoIsSpared(t *testing.T) {
	w := newWorld(t, noPolicy)
	w.team("marketing")
	w.reader("billing", "finance", selects("status, total"))
	w.reader("campaigns", "marketing", selects("id"))
	p := w.open(oneBreak)
	w.expect(p, actionRequired, "acme/billing", revenuePath, "line 2", "/acme/billing/blob/main/"+revenuePath+"#L2",
		"Spared, and not asked: ", "acme/campaigns")
	w.asked(p, "@acme/finance")
	p.Approve(w.maintainer)
	w.expect(p, actionRequired)
	p.Approve(w.lead)
	w.expect(p, success)
}

func TestQueryThatChangesWhileAPullRequestIsOpen(t *testing.T) {
	w := newWorld(t)
	w.team("marketing")
	campaigns := w.reader("campaigns", "marketing", selects("id"))
	p, _ := w.approved()
	for what, change := range map[string]files{
		"another file":  {"README.md": "More\n"},
		"another table": {"reports/leads.sql": "select status from leads\n"},
		"a comment":     {revenuePath: "-- Counts orders.\n" + selects("id")[revenuePath]},
	} {
		if calls := w.callsDuring(func() { campaigns.Push("main", change) }); strings.Contains(fmt.Sprint(calls), "/shop/") {
			t.Errorf("%s led to %v", what, calls)
		}
	}
	campaigns.Push("main", selects("id, status"))
	w.expect(p, actionRequired, "`@acme/marketing`")
	campaigns.Push("main", selects("id"))
	w.expect(p, success)
	campaigns.Push("main", selects("*"))
	w.expect(p, actionRequired, "`@acme/marketing`")
	w.team("growth")
	campaigns.Push("main", files{"CODEOWNERS": "* @acme/marketing\n/reports/ @acme/growth\n"})
	w.expect(p, actionRequired, "`@acme/growth`")
	campaigns.Push("main", files{revenuePath: githubsim.Deleted})
	w.expect(p, success)
}

func TestMacroThatMakesAModelReadAField(t *testing.T) {
	w := newWorld(t)
	w.team("marketing")
	macro := func(column string) string { return "{% macro segment() %}" + column + "{% endmacro %}\n" }
	campaigns := w.reader("campaigns", "marketing", files{
		"dbt_project.yml":     "name: campaigns\n",
		"models/sources.yml":  "sources: [{name: shop, tables: [{name: orders}]}]\n",
		"models/segments.sql": "select {{ segment() }} from {{ source('shop', 'orders') }}\n",
		"macros/segment.sql":  macro("id"),
	})
	p, _ := w.approved()
	campaigns.Push("main", files{"macros/segment.sql": macro("status")})
	w.expect(p, actionRequired, "`@acme/marketing`")
	campaigns.Push("main", files{"dbt_project.yml": "name: campaigns\nmodels: {campaigns: {+enabled: false}}\n"})
	w.expect(p, success)
}

func TestPrivateReaderIsAskedAndNotNamedInPublic(t *testing.T) {
	w := newWorld(t, noPolicy)
	w.repo.SetPublic()
	w.team("marketing")
	secret := w.reader("takeover", "finance", files{"targets/valuation.sql": "select status from orders\n"})
	w.reader("layoffs", "marketing", files{"plans/headcount.sql": "select id from orders\n"})
	p := w.open(oneBreak)
	run := w.expect(p, actionRequired)
	w.asked(p, "@acme/finance")
	w.lacks(fmt.Sprintf("%+v %+v", run, p.Comments()), "takeover", "targets", "valuation", "layoffs", "headcount")
	p.Approve(w.lead)
	w.expect(p, success)
	secret.SetPublic()
	w.expect(p, success, "acme/takeover")
}

func TestWhatATeamToleratesHoldsForItsQueries(t *testing.T) {
	w := newWorld(t, noPolicy)
	content := selects("*")
	maps.Copy(content, declares("finance", "tolerates: [field-removed]"))
	billing := w.reader("billing", "finance", content)
	p := w.open(oneBreak)
	p.Approve(w.maintainer)
	w.expect(p, success)
	billing.Push("main", declares("finance", "fields: [id], tolerates: [field-removed]"))
	w.expect(p, actionRequired, revenuePath)
}

func TestServiceThatCreatesATableOfTheSameNameIsNotAsked(t *testing.T) {
	w := newWorld(t)
	w.team("accounts")
	service := w.reader("service", "accounts", selects("status"))
	p := w.open(oneBreak)
	p.Approve(w.lead)
	w.expect(p, actionRequired, "`@acme/accounts`")
	service.Push("main", files{"migrations/1_orders.sql": "create table orders (id int, status text);\n"})
	w.expect(p, success)
	service.Push("main", files{"migrations/1_orders.sql": githubsim.Deleted})
	w.expect(p, actionRequired, "`@acme/accounts`")
}

func TestReaderLeavesWithItsRepository(t *testing.T) {
	for name, leave := range map[string]func(*world, *githubsim.Repo){
		"deleted":     func(_ *world, r *githubsim.Repo) { r.Delete() },
		"archived":    func(_ *world, r *githubsim.Repo) { r.Archive() },
		"transferred": func(w *world, r *githubsim.Repo) { r.Transfer(w.hub.Org("other")) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.team("marketing")
			p, _ := w.approved()
			campaigns := w.reader("campaigns", "marketing", selects("status"))
			w.expect(p, actionRequired, "acme/campaigns")
			campaigns.Rename("promotions")
			w.expect(p, actionRequired, "acme/promotions")
			leave(w, campaigns)
			w.expect(p, success)
		})
	}
}

func TestQueryThatCannotBeFetchedEndsNoReadAndHoldsBackNoDeclaration(t *testing.T) {
	w := newWorld(t, noPolicy)
	w.team("marketing")
	campaigns := w.reader("campaigns", "marketing", selects("status"))
	p := w.open(oneBreak)
	// The same policy elsewhere puts its blob into the cache, so that only the query needs a call.
	w.consumer("billing", declares("finance", "")).Delete()
	w.settle()
	mend := w.failing("/campaigns/git/blobs/", http.StatusForbidden)
	change := selects("id")
	maps.Copy(change, declares("finance", ""))
	campaigns.Push("main", change)
	w.expect(p, actionRequired, "`@acme/marketing`", "`@acme/finance`")
	mend()
	w.sweepAfter(time.Hour)
	p.Approve(w.lead)
	w.expect(p, success)
}

func TestEmptyRepositoryHidesNoConsumer(t *testing.T) {
	w := newWorld(t)
	w.failing("/planned/git/ref/", http.StatusConflict)
	w.consumer("planned", nil)
	w.lacks(w.expect(w.open(oneBreak), actionRequired).Summary, "planned")
}

func TestIndexTakesAnArchiveAndThenTheChangedFiles(t *testing.T) {
	w := newWorld(t)
	fetches := func(act func()) []string {
		var kinds []string
		for _, call := range w.callsDuring(act) {
			for _, kind := range []string{"git/ref", "git/trees", "git/blobs", "tarball", "contents"} {
				if strings.Contains(call, "/acme/billing/"+kind+"/") {
					kinds = append(kinds, kind)
				}
			}
		}
		return kinds
	}
	expect := func(what string, got []string, want ...string) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Errorf("%s: fetched %v, want %v", what, got, want)
		}
	}
	var billing *githubsim.Repo
	push := func(change files) func() { return func() { billing.Push("main", change) } }
	queries := files{}
	for n := range 40 {
		queries[fmt.Sprintf("reports/%d.sql", n)] = fmt.Sprintf("select status, %d from orders\n", n)
	}
	expect("no SQL", fetches(func() { billing = w.org.Repo("billing", files{"deploy.yaml": "replicas: 1\n"}) }), "git/ref", "git/trees")
	expect("the first SQL", fetches(push(queries)), "git/ref", "git/trees", "tarball")
	w.restart(func() {})
	expect("one query", fetches(push(files{"reports/7.sql": "select id from orders\n"})), "git/ref", "git/trees", "git/blobs")
	expect("no query", fetches(push(files{"deploy.yaml": "replicas: 2\n"})), "git/ref", "git/trees")
}

func TestOwnQueriesCountWhereTheIndexCouldNotReadThem(t *testing.T) {
	w := newWorld(t, noPolicy)
	query := selects("status")
	query["CODEOWNERS"] = "/reports/ @acme/finance\n"
	mend := w.failing("/shop/git/blobs/", http.StatusForbidden)
	w.repo.Push("main", query)
	w.settle()
	mend()
	w.expect(w.open(oneBreak), actionRequired, revenuePath, "`@acme/finance`")
}
