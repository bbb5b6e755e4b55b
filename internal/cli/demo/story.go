package demo

import (
	"strings"

	"github.com/countersign/countersign/internal/app/githubsim"
	"github.com/countersign/countersign/internal/policy"
)

const introduction = `This is the real Countersign server, with its queue and database. GitHub is simulated,
on this machine, and so are the people. Reports are shown in Markdown, without links.

The repository acme/shop has migrations and a contract for their table orders. It does
not know who reads that. Finance has declared nothing: it has a query in acme/billing
that reads status and total. Marketing has declared, in acme/campaigns, that it relies
on order_id.
`

const ending = `
That was a simulated GitHub. To review your own repository's changes, run
"countersign check" in it; to set up the app, see docs/admins.md.
`

const (
	contractPath = "contracts/orders.odcs.yaml"
	branch       = "rename-status"
)

const orders = `apiVersion: v3.1.0
kind: DataContract
id: orders
status: active
schema:
  - name: orders
    properties:
      - {name: order_id, physicalType: bigint, primaryKey: true}
      - {name: total, physicalType: "decimal(12,2)", required: true}
      - {name: status, physicalType: varchar(20)}
version: 1.4.0
`

const firstMigration = `CREATE TABLE orders (
    order_id bigint PRIMARY KEY,
    total    numeric(12,2) NOT NULL,
    status   varchar(20)
);
`

const revenue = `select sum(total) as revenue
from orders
where status = 'paid'
`

const marketing = `consumers:
  - name: marketing
    repository: acme/shop
    contract: orders
    owners: ["@acme/marketing"]
    fields: [order_id]
`

type story struct {
	repo                  *githubsim.Repo
	producer, financeLead *githubsim.User
	pull                  *githubsim.Pull
	// contract is the text on the producer's branch.
	contract string
}

func newStory(hub *githubsim.GitHub) *story {
	org := hub.Org("acme")
	s := &story{
		repo:     org.Repo("shop", githubsim.Files{contractPath: orders, "migrations/1_create_orders.sql": firstMigration}),
		producer: hub.User("orders-dev"), financeLead: hub.User("finance-lead"), contract: orders,
	}
	org.Repo("billing", githubsim.Files{"reports/revenue.sql": revenue, "CODEOWNERS": "* @acme/finance\n"})
	org.Repo("campaigns", githubsim.Files{policy.Path: marketing})
	s.repo.Grant(s.producer, "write")
	s.repo.GrantTeam(org.Team("finance", s.financeLead), "read")
	s.repo.GrantTeam(org.Team("marketing", hub.User("marketing-lead")), "read")
	s.repo.Branch(branch, "main")
	return s
}

type step struct {
	caption    string
	act        func()
	conclusion string
}

func (s *story) steps() []step {
	return []step{
		{"An engineer who has never heard of the contract renames a column in a migration.", func() {
			s.repo.Push(branch, githubsim.Files{"migrations/2_rename_status.sql": "ALTER TABLE orders RENAME COLUMN status TO state;\n"})
			s.pull = s.repo.OpenPull(githubsim.PullOptions{Author: s.producer, Title: "Rename status", Head: branch})
		}, "failure"},
		{"They change the contract as the report says.", func() { s.edit("status,", "state,", "1.4.0", "2.0.0") }, "action_required"},
		{"Someone in finance approves.", func() { s.pull.Approve(s.financeLead) }, "success"},
		{"Main moves on, and the engineer rebases. The approval holds.", func() {
			s.repo.Push("main", githubsim.Files{"README.md": "# Shop\n"})
			s.pull.Rebase()
		}, "success"},
		{"The engineer also lets total be null in the contract. Finance has not seen that, so the approval lapses.", func() {
			s.edit(", required: true", "")
		}, "action_required"},
	}
}

// edit takes pairs of an old and a new text.
func (s *story) edit(replacements ...string) {
	s.contract = strings.NewReplacer(replacements...).Replace(s.contract)
	s.repo.Push(branch, githubsim.Files{contractPath: s.contract})
}
