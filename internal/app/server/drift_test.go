package server_test

// Migrations and models that break a contract which nobody has edited.

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/app/githubsim"
	"github.com/countersign/countersign/internal/policy"
)

const secondMigration = "db/migrations/0002_change.sql"

var withMigrations = files{
	"db/migrations/0001_orders.sql": "CREATE TABLE orders (id int, status int, total int, note int);\nCREATE TABLE carts (status int);\n",
}

func migrating(sql string) files { return files{secondMigration: sql + "\n"} }

func joined(all ...files) files {
	whole := files{}
	for _, part := range all {
		maps.Copy(whole, part)
	}
	return whole
}

func TestRenamingMigrationFailsUntilTheContractFollowsAndItsReaderAgrees(t *testing.T) {
	w := newWorld(t, noPolicy, withMigrations)
	w.reader("billing", "finance", selects("status"))
	branch := w.branch(migrating("CREATE INDEX ON orders (id);\nALTER TABLE orders RENAME status TO state;"))
	p := w.repo.OpenPull(githubsim.PullOptions{Author: w.author, Title: "Rename", Head: branch})
	check := w.expect(p, failure, "is renamed to `state`", "set the version to 2.0.0", "/acme/billing/blob/main/"+revenuePath+"#L2")
	if len(check.Annotations) != 1 || check.Annotations[0].Path != secondMigration || check.Annotations[0].StartLine != 2 {
		t.Errorf("got the annotations %+v", check.Annotations)
	}
	w.asked(p)
	w.repo.Push(branch, files{ordersPath: orders("2.0.0", "id", "state", "total")})
	w.expect(p, actionRequired)
	w.asked(p, "@acme/finance")
	p.Approve(w.lead)
	w.expect(p, success)
}

func TestHarmlessMigrationsGetNoComment(t *testing.T) {
	w := newWorld(t, withMigrations)
	for _, sql := range []string{
		"CREATE INDEX ON orders (total);", "UPDATE orders SET total = 0;", "ALTER TABLE carts DROP status;",
		"ALTER TABLE orders DROP note;", "ALTER TABLE orders ALTER total SET NOT NULL;", "ALTER TABLE carts DROP DROP DROP;",
	} {
		p := w.open(migrating(sql))
		if w.expect(p, success); len(p.Comments()) > 0 {
			t.Errorf("%s got %s", sql, p.Comments()[0].Body)
		}
	}
}

func TestApprovalOfDynamicSQLCoversThatStatementAlone(t *testing.T) {
	w := newWorld(t, withMigrations)
	dynamic := func(action string) files {
		return migrating("DO $$ BEGIN EXECUTE 'ALTER TABLE orders " + action + " ' || current_setting('app.column'); END $$;")
	}
	branch := w.branch(dynamic("DROP"))
	p := w.repo.OpenPull(githubsim.PullOptions{Author: w.author, Title: "Tidy", Head: branch})
	w.expect(p, actionRequired, secondMigration)
	p.Approve(w.lead)
	w.expect(p, success)
	w.repo.Push(branch, files{"db/migrations/0003_index.sql": "CREATE INDEX ON orders (id);\n"})
	w.expect(p, success)
	w.repo.Push(branch, dynamic("DROP IF EXISTS"))
	w.expect(p, actionRequired)
}

func TestContractThatChangesOnTheBaseWakesAMigration(t *testing.T) {
	w := newWorld(t, withMigrations)
	p := w.open(migrating("ALTER TABLE orders DROP note;"))
	w.expect(p, success)
	w.repo.Push("main", compatible)
	w.expect(p, failure, "`orders.note`")
	w.repo.Push("main", oneBreak)
	w.expect(p, success)
}

func TestFirstContractWakesAnEditOfAModel(t *testing.T) {
	schema := func(column string) files {
		return files{"db/schema.rb": "ActiveRecord::Schema.define do\n  create_table \"orders\", id: :integer do |t|\n" +
			"    t.integer \"total\"\n    t.integer \"" + column + "\"\n  end\nend\n"}
	}
	w := newWorld(t, noPolicy, files{ordersPath: githubsim.Deleted}, schema("status"))
	p := w.open(schema("state"))
	w.expect(p, success)
	w.repo.Push("main", files{ordersPath: original})
	w.expect(p, failure, "db/schema.rb")
}

func TestMigrationOnTheBaseWakesAContractThatPromisesItsColumn(t *testing.T) {
	w := newWorld(t, withMigrations)
	p := w.open(compatible)
	w.expect(p, success)
	w.repo.Push("main", migrating("ALTER TABLE orders DROP note;"))
	w.expect(p, failure, "The contract promises `orders.note`")
}

func TestTakingABindingAwayNeedsTheConsumer(t *testing.T) {
	w := newWorld(t, withMigrations)
	w.onlyFinanceClears(w.open(files{policy.Path: financePolicy + "sources: [{contract: orders, path: none}]\n"}))
}

// coldCalls returns the quota that a pull request takes from a server which has nothing cached.
func coldCalls(t *testing.T, base, change files) int {
	w := newScene(t, base)
	w.begin()
	defer w.failing("GET /installation/repositories", 404)()
	w.config.MaxAttempts = 1
	w.restart(func() {})
	return w.quotaDuring(func() { w.open(change) })
}

func TestManyMigrationsCostFewCalls(t *testing.T) {
	t.Parallel()
	base := joined(withMigrations)
	for i := 3; i <= 500; i++ {
		base[fmt.Sprintf("db/migrations/%04d_more.sql", i)] = fmt.Sprintf("CREATE TABLE t%d (id int);\n", i)
	}
	spent := coldCalls(t, base, files{"db/migrations/0501_drop.sql": "ALTER TABLE orders DROP status;\n"})
	if t.Logf("%d calls", spent); spent > 25 {
		t.Errorf("a review of 500 migrations took %d calls", spent)
	}
}

func TestSourcesCostNothingWhereTheyCannotMatter(t *testing.T) {
	t.Parallel()
	models := "from django.db import models\n\nclass Cart(models.Model):\n    total = models.IntegerField()\n"
	app := joined(withMigrations, noPolicy, files{"shop/models.py": models})
	for name, c := range map[string]struct{ base, change files }{
		"a view": {app, files{"shop/views.py": "PAGE = 10\n"}},
		"no contracts": {
			joined(app, files{ordersPath: githubsim.Deleted}), files{"shop/models.py": strings.Replace(models, "total", "sum", 1)},
		},
	} {
		if spent, usual := coldCalls(t, c.base, c.change), coldCalls(t, c.base, files{"README.md": "More\n"}); spent > usual {
			t.Errorf("%s took %d calls, and an edit of the README %d", name, spent, usual)
		}
	}
}

func TestQueueJudgesAMigrationBehindAContract(t *testing.T) {
	w := newWorld(t, withMigrations)
	promising, dropping := w.open(compatible), w.open(migrating("ALTER TABLE orders DROP note;"))
	w.expect(dropping, success)
	first := promising.Enqueue(nil)
	second := dropping.Enqueue(first)
	w.expectGroup(first, success)
	w.expectGroup(second, failure, "`orders.note`")
}

// The policy could name any file as a source. The index has fetched it already.
func TestPolicyAddsNoCallToAnEditOfOtherCode(t *testing.T) {
	w := newWorld(t, withMigrations)
	opened := func(change files) int { return w.quotaDuring(func() { w.open(change) }) }
	opened(files{"NOTES.md": "The first review has more to fetch.\n"})
	if spent, usual := opened(files{"views.py": "PAGE = 10\n"}), opened(files{"README.md": "More\n"}); spent > usual {
		t.Errorf("an edit of a view took %d calls, and one of the README %d", spent, usual)
	}
}

func TestModelsWithManyImportsCostFewCalls(t *testing.T) {
	t.Parallel()
	base := files{}
	var imports, bases []string
	for i := range 60 {
		base[fmt.Sprintf("shop/part%d.py", i)] = fmt.Sprintf("class Part%d:\n    note%d = None\n", i, i)
		imports, bases = append(imports, fmt.Sprintf("from shop.part%d import Part%[1]d\n", i)), append(bases, fmt.Sprint("Part", i))
	}
	base["shop/models.py"] = strings.Join(imports, "") + "from django.db import models\n\nclass Order(" + strings.Join(bases, ", ") +
		", models.Model):\n    total = models.IntegerField()\n\n    class Meta:\n        db_table = 'orders'\n"
	spent := coldCalls(t, base, files{"shop/models.py": strings.Replace(base["shop/models.py"], "total", "sum", 1)})
	if t.Logf("%d calls", spent); spent > 25 {
		t.Errorf("a review of a model with 60 bases took %d calls", spent)
	}
}
