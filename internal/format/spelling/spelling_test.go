package spelling_test

import (
	"testing"

	"github.com/countersign/countersign/internal/format/spelling"
	"github.com/countersign/countersign/internal/value/plaintext"
)

var keys = []string{"required", "maxLength", "type", "format", "enum", "min", "contract", "status", "$schema"}

func TestCorrect(t *testing.T) {
	for _, tt := range []struct{ written, folded, exact string }{
		{"requird", "required", "required"},
		{"reqiured", "required", "required"},
		{"requiered", "required", "required"},
		{"requored", "required", "required"},
		{"equired", "required", "required"},
		{"tpye", "type", "type"},
		{"typee", "type", "type"},
		{"maxLenght", "maxLength", "maxLength"},
		{"max_lenght", "max_length", "maxLength"},
		{"max_length", "", "maxLength"},
		{"$shema", "$schema", "$schema"},
		{written: "required"},
		{written: "requires"},
		{written: "formats"},
		{written: "states"},
		{written: "contact"},
		{written: "stats"},
		{written: "tape"},
		{written: "num"},
		{written: "main"},
		{written: "schema"},
		{written: "x-requird"},
		{written: "_type"},
		{written: "@type"},
		{written: "type2"},
		{written: "requiréd"},
		{written: ""},
	} {
		folded := plaintext.Fold(tt.written)
		if got := spelling.Folded(keys...).Correct(tt.written, folded); got != tt.folded {
			t.Errorf("folded lexicon corrects %q to %q, want %q", tt.written, got, tt.folded)
		}
		if got := spelling.Exact(keys...).Correct(tt.written, folded); got != tt.exact {
			t.Errorf("exact lexicon corrects %q to %q, want %q", tt.written, got, tt.exact)
		}
	}
}

func FuzzCorrectionIsKnown(f *testing.F) {
	for _, seed := range []string{"max_lenght", "Re-quird", "formatt", "contrac", "\u212Aontract", "max__ength"} {
		f.Add(seed)
	}
	lexicon, known := spelling.Folded(keys...), map[string]bool{"": true}
	for _, key := range keys {
		known[plaintext.Fold(key)] = true
	}
	f.Fuzz(func(t *testing.T, written string) {
		if got := lexicon.Correct(written, plaintext.Fold(written)); !known[plaintext.Fold(got)] {
			t.Errorf("%q is corrected to %q, which is no key", written, got)
		}
	})
}
