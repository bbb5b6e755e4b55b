package drift_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/drift"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
)

func modelOf(t *testing.T, text string) *contract.Model {
	t.Helper()
	files := tree.Of(map[string]string{"contracts/t.yaml": text})
	catalog, err := discover.Scope{Policy: &policy.Policy{}}.Load(t.Context(), files, nil)
	if err != nil || len(catalog.Contracts()) != 1 {
		t.Fatalf("%s is not read: %v", text, err)
	}
	return catalog.Contracts()[0].Models[0]
}

var contractsByStyle = map[string]string{
	"own":       "id: t\nwarehouse: %[1]s\ncolumns: {c: {type: %[2]q}}",
	"general":   "id: t\ncolumns: {c: {type: %[2]q}}",
	"snowflake": "id: t\nwarehouse: snowflake\ncolumns: {c: {type: %[2]q}}",
	"logical":   "apiVersion: v3.1.0\nkind: DataContract\nid: t\nschema: [{name: t, properties: [{name: c, logicalType: %[2]q}]}]",
	"dcs":       "dataContractSpecification: 1.1.0\nid: t\nmodels: {t: {fields: {c: {type: %[2]q}}}}",
}

// Each line has the database, the style of the contract, its type, the column's type, and what that comes to.
const typeVerdicts = `
	postgres | own | bigint | integer | fits
	postgres | own | integer | bigint | contradicted
	postgres | own | varchar(20) | varchar(10) | fits
	postgres | own | varchar(20) | text | contradicted
	postgres | own | char(3) | varchar(3) | fits
	postgres | own | numeric(10,2) | numeric(10,3) | contradicted
	postgres | own | numeric(10,2) | double precision | contradicted
	postgres | own | numeric | integer | fits
	postgres | own | string | citext | fits
	postgres | own | string | uuid | fits
	postgres | own | string | integer | contradicted
	postgres | own | string | inet | unenforced
	postgres | own | uuid | text | contradicted
	postgres | own | json | jsonb | fits
	postgres | own | jsonb | text | contradicted
	postgres | own | timestamp | timestamp(3) | fits
	postgres | own | timestamp(0) | timestamp(3) | contradicted
	postgres | own | timestamptz | timestamp | contradicted
	postgres | own | timestamp | timestamptz | contradicted
	postgres | own | date | timestamp | contradicted
	postgres | own | text[] | varchar(5)[] | fits
	postgres | own | integer[] | text[] | contradicted
	postgres | own | integer[] | integer | contradicted
	postgres | own | inet | inet | fits
	postgres | own | inet | text | unenforced
	postgres | general | timestamp | timestamptz | fits
	postgres | general | integer | bigint | unenforced
	postgres | general | varchar(5) | text | contradicted
	postgres | general | object | jsonb | fits
	postgres | logical | integer | bigint | fits
	postgres | logical | integer | numeric(10,2) | contradicted
	postgres | logical | number | integer | fits
	postgres | logical | string | uuid | fits
	postgres | logical | string | boolean | contradicted
	postgres | logical | timestamp | timestamptz | fits
	postgres | logical | array | text[] | fits
	postgres | dcs | timestamp | timestamptz | fits
	postgres | dcs | timestamp | timestamp | unenforced
	postgres | dcs | number | numeric(10,2) | fits
	postgres | dcs | decimal | numeric(10,2) | fits
	postgres | snowflake | variant | jsonb | fits
	postgres | snowflake | number | bigint | fits
	mysql | own | boolean | tinyint(1) | fits
	mysql | own | boolean | int | contradicted
	mysql | own | int | int unsigned | contradicted
	mysql | own | string | enum('a','b') | fits
	mysql | own | text | longtext | contradicted
	mysql | own | datetime | datetime(6) | fits
	mysql | general | uuid | char(36) | unenforced
	mysql | logical | boolean | tinyint(1) | fits
	sqlite | general | boolean | integer | unenforced
	sqlite | general | integer | text | contradicted`

func TestWhetherATypeFits(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(typeVerdicts)) {
		cells := strings.Split(strings.TrimSpace(line), " | ")
		dialect, style, promised, actual, want := cells[0], cells[1], cells[2], cells[3], cells[4]
		model := modelOf(t, fmt.Sprintf(contractsByStyle[style], dialect, promised))
		table := &schema.Table{Name: "t", Columns: []*schema.Column{{Name: "c", Type: actual, Nulls: contract.Forbidden}}}
		got := "fits"
		for _, b := range drift.Check(model, table, schema.Dialect(dialect)) {
			got = map[drift.Proof]string{drift.Contradicted: "contradicted", drift.Unenforced: "unenforced"}[b.Proof]
		}
		if got != want {
			t.Errorf("%s: got %s", strings.TrimSpace(line), got)
		}
	}
}
