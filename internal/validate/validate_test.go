package validate_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/catalog"
	"github.com/countersign/countersign/internal/tree"
	"github.com/countersign/countersign/internal/validate"
	"github.com/countersign/countersign/internal/valueset"
)

func TestRecord(t *testing.T) {
	const no, maybe, yes = valueset.No, valueset.Maybe, valueset.Yes
	for field, records := range map[string]map[string]valueset.Truth{
		"{type: smallint}":                 {`{}`: yes, `{"a": 32767}`: yes, `{"a": 32768}`: no, `{"a": 1.5}`: no, `{"a": "1"}`: no},
		"{type: 'decimal(3,1)'}":           {`{"a": 99.9}`: yes, `{"a": 100}`: no, `{"a": 0.01}`: no},
		"{type: varchar(2)}":               {`{"a": "äö"}`: yes, `{"a": "abc"}`: no},
		"{type: date}":                     {`{"a": "2024-02-29"}`: yes, `{"a": "soon"}`: no},
		"{type: int, required: true}":      {`{}`: no, `{"a": null}`: maybe},
		"{type: int, nullable: false}":     {`{"a": null}`: no},
		"{type: int, min: 1, enum: [0,1]}": {`{"a": 1}`: yes, `{"a": 0}`: no, `{"a": 2}`: no},
		"{type: text, pattern: '^a'}":      {`{"a": "ab"}`: yes, `{"a": "b"}`: no},
		"{type: text, pattern: '(?=a)'}":   {`{"a": "a"}`: maybe},
		"{type: 'array<struct<b:int>>'}":   {`{"a": [{"b": 1}]}`: yes, `{"a": [{"b": true}]}`: no},
	} {
		f, err := catalog.Read(tree.Of(map[string]string{"c.yaml": "columns: {a: " + field + "}"}), "c.yaml")
		if err != nil {
			t.Fatal(err)
		}
		for text, want := range records {
			var record valueset.Value
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			if err := decoder.Decode(&record); err != nil {
				t.Fatal(err)
			}
			if got := validate.Record(f.Contracts[0].Models[0], record); got != want {
				t.Errorf("%s against %s: got %d, want %d", text, field, got, want)
			}
		}
	}
}
