package records_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/countersign/countersign/internal/data/records"
)

func TestDescribeRequiresAColumnOfCSVOnlyOnManyRows(t *testing.T) {
	for rows, want := range map[int]string{
		98: "[{id bigint false} {code text false}]",
		99: "[{id bigint true} {code text false}]",
	} {
		text := "id,code\n1,\n" + strings.Repeat("2,12345678901234567890\n", rows)
		if got, err := records.Describe("a.csv", strings.NewReader(text)); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%d rows give %v, %v", rows+1, got, err)
		}
	}
	if _, err := records.Describe("a.csv", strings.NewReader("a,b\n1,2\n3\n")); err == nil || !strings.Contains(err.Error(), "a.csv:3") {
		t.Errorf("a short row gives %v", err)
	}
}

func TestDescribeTakesWhatParquetDeclares(t *testing.T) {
	type row struct {
		ID    int64             `parquet:"id"`
		Note  *string           `parquet:"note"`
		Total int64             `parquet:"total,decimal(2:10)"`
		At    time.Time         `parquet:"at"`
		Tags  []string          `parquet:"tags,list"`
		Sizes map[string]uint32 `parquet:"sizes"`
		Place struct {
			City string `parquet:"city"`
		} `parquet:"place"`
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, []row{{}}); err != nil {
		t.Fatal(err)
	}
	const want = "[{id bigint true} {note text false} {total decimal(10,2) true} {at timestamptz true} {tags array<text> true} " +
		"{sizes map<text,uint32> true} {place struct<city:text> true}]"
	if got, err := records.Describe("a.parquet", &file); err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v", got, err)
	}
}
