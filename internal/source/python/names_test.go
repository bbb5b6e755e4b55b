package python_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/source/python"
	"github.com/countersign/countersign/internal/tree"
)

func TestFind(t *testing.T) {
	files := tree.Tree{}
	for name := range strings.FieldsSeq(`shop/models.py shop/apps.py shop/tables.py shop/views.py shop/migrations/models.py
		crm/models/__init__.py crm/models/old/models.py api/db/model.py api/tables.py api/orm.py ml/model.py tests/models.py
		dbt/dbt_project.yml dbt/models/marts/orders.py env/pyvenv.cfg env/src/x/models.py lib/site-packages/x/models.py`) {
		files[name] = tree.File{}
	}
	want := []string{"api/db/model.py", "api/orm.py", "api/tables.py", "crm/models", "shop/models.py"}
	if got := python.Find(files); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMayDependOn(t *testing.T) {
	for names, want := range map[string]bool{
		`services/shop/models/views.py services/shop/utils.py services/shop/apps.py services/shop/__init__.py site/settings/prod.py
			tasks/models.py forms/constants.py crm/models/tasks.py services/shop/services.py services/shop/tasks.py admin/roles.py`: true,
		`services/shop/views.py services/shop/views/cart.py services/shop/cart_views.py services/shop/tests/models.py README.md
			services/shop/models/test_order.py services/shop/migrations/0001_initial.py
			crm/management/commands/base.py scripts/db.py`: false,
	} {
		for name := range strings.FieldsSeq(names) {
			if python.MayDependOn("services/shop/models", name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestIsLikelyRead(t *testing.T) {
	for name, want := range map[string]bool{
		"shop/models/order.py": true, "shop/apps.py": true, "site/settings/base.py": true, "core/model_mixins.py": true,
		"shop/views.py": false, "tests/models.py": false, "shop/models/order.sql": false,
	} {
		if python.IsLikelyRead(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
