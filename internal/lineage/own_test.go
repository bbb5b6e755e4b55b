package lineage_test

import (
	"testing"

	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/tree"
)

func TestTableThatIsDroppedIsNotOwn(t *testing.T) {
	for _, c := range []struct {
		file, sql string
		isOwn     bool
	}{
		{"db/0.sql", "drop table if exists other, app.orders cascade", false},
		{"db/2.sql", "drop materialized view app.orders", false},
		{"db/2.sql", "alter table if exists only app.orders rename to archive", false},
		{"db/2.sql", "rename table a to b, app.orders to c", false},
		{"db/2.sql", "alter table app.orders rename column a to b; alter table app.orders drop c; drop index app.orders", true},
		{"db/2.sql", "drop table app.orders; create table app.orders (id int)", true},
		{"db/2.sql", "drop table app.orders; alter table app.next rename to orders", true},
		{"db/1.down.sql", "drop table app.orders", true},
		{"tests/reset.sql", "drop table app.orders", true},
	} {
		r := lineage.NewReader(tree.Of(files{
			"db/1.sql": "create table app.orders (id int)", "q.sql": "select id from app.orders", c.file: c.sql,
		}), lineage.Options{})
		paths, err := r.Paths(t.Context())
		own := lineage.OwnTables{}
		for _, path := range paths {
			q := queryOf(t, r, path)
			own.Add(path, q.Creates, q.Drops)
		}
		if got := own.Include(queryOf(t, r, "q.sql").Reads[0].Relation); got != c.isOwn || err != nil {
			t.Errorf("%s: got %t and %v", c.sql, got, err)
		}
	}
}
