package edit

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/testkit/corpus"
	"github.com/countersign/countersign/internal/tree"
)

var sunset = contract.Day{Time: time.Date(2099, 3, 1, 0, 0, 0, 0, time.UTC)}

func deprecate(name string, data []byte, field string) (Marked, error) {
	files := tree.Tree{name: tree.Holding(data)}
	file, err := discover.Read(files, name)
	if err != nil {
		return Marked{}, err
	}
	target, err := Find(file.Contracts, field)
	if err != nil {
		return Marked{}, err
	}
	return Deprecation{Target: target, Sunset: sunset}.Write(files, file)
}

func TestEncodingAndLineEndsStay(t *testing.T) {
	const (
		before = "# größe 😀\nname: orders\nversion: '1.9.0' # was 1.9.0\ncolumns:\n  größe: int\n  id: int"
		after  = "# größe 😀\nname: orders\nversion: '1.10.0' # was 1.9.0\ncolumns:\n  größe:\n    type: int\n" +
			"    deprecated: true\n    sunset: \"2099-03-01\"\n  id: int"
	)
	for _, codec := range []encoding.Encoding{
		encoding.Nop, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			encode := func(s string) []byte {
				data, _ := codec.NewEncoder().Bytes([]byte(strings.ReplaceAll(s, "\n", lineEnd)))
				return data
			}
			bumped, err := Version(encode(before), contract.Position{Line: 3, Column: 10}, "1.9.0", "1.10.0")
			if err != nil {
				t.Fatal(err)
			}
			marked, err := deprecate("contracts/orders.yaml", bumped, "größe")
			if err != nil || !bytes.Equal(marked.Data, encode(after)) {
				t.Errorf("%v with %q: got %q, %v", codec, lineEnd, marked.Data, err)
			}
		}
	}
}

// isSubsequence reports whether whole is part with some insertions.
func isSubsequence(part, whole []byte) bool {
	for _, c := range whole {
		if len(part) > 0 && part[0] == c {
			part = part[1:]
		}
	}
	return len(part) == 0
}

func FuzzDeprecateOnlyInserts(f *testing.F) {
	f.Add("name: a\nversion: 1.0.0\ncolumns: {id: int, b: {type: 'x,}'}} # }\n", ".yaml")
	f.Add("name: a\nversion: 1.0.0\ncolumns:\n- name: id\n  description: |\n    # a\n", ".yaml")
	f.Add(`{"type": "record", "name": "A", "fields": [{"name": "id", /* } */ "type": "int"}]}`, ".avsc")
	f.Add("message A { optional int32 id = 1 [json_name = ';']; }", ".proto")
	f.Add("protocol P { record A { int id; } }", ".avdl")
	f.Fuzz(func(t *testing.T, source, ending string) {
		marked, err := deprecate("contracts/a"+ending, []byte(source), "id")
		// A mark that is switched off and a date in a comment are replaced.
		if err == nil && !strings.Contains(source, "deprecated") && !strings.Contains(source, "Sunset") &&
			!isSubsequence([]byte(source), marked.Data) {
			t.Errorf("got %q", marked.Data)
		}
	})
}

// TestSamples marks up to twelve fields of each real contract, spread evenly, and logs how many of them take the mark.
func TestSamples(t *testing.T) {
	for _, dir := range corpus.FilesOrSkip(t, "samples/*") {
		files, err := tree.Dir(dir)
		if err != nil {
			continue
		}
		var tried, marked, filesTried, filesMarked int
		for name := range files {
			file, err := discover.Read(files, name)
			if err != nil {
				t.Fatal(err)
			}
			all := targetsIn(file.Contracts)
			count, failed := min(len(all), 12), 0
			for i := range count {
				target := all[i*len(all)/count]
				result, err := Deprecation{Target: target, Sunset: sunset, Successor: []string{"", "other"}[i%2]}.Write(files, file)
				source, _ := os.ReadFile(filepath.Join(dir, target.Field.Pos.Path))
				if err != nil {
					failed++
				} else if !isSubsequence(source, result.Data) {
					t.Errorf("%s: the mark on %s is more than an insertion", name, target.Name)
				}
			}
			tried, marked, filesTried = tried+count, marked+count-failed, filesTried+min(count, 1)
			if count > 0 && failed == 0 {
				filesMarked++
			}
		}
		t.Logf("%s: %d of %d fields, and all in %d of %d files", filepath.Base(dir), marked, tried, filesMarked, filesTried)
	}
}
