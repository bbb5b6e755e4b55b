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

func deprecate(name string, data []byte, field, successor string) (Marked, error) {
	files := tree.Tree{name: tree.Holding(data)}
	file, err := discover.Read(files, name)
	if err != nil {
		return Marked{}, err
	}
	target, err := Find(file.Contracts, field)
	if err != nil {
		return Marked{}, err
	}
	return Deprecation{Target: target, Sunset: sunset, Successor: successor}.Write(files, file)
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
			marked, err := deprecate("contracts/orders.yaml", bumped, "größe", "")
			if err != nil || !bytes.Equal(marked.Data, encode(after)) {
				t.Errorf("%v with %q: got %q, %v", codec, lineEnd, marked.Data, err)
			}
		}
	}
}

func TestDeprecateKeepsWhatIsWritten(t *testing.T) {
	const (
		table   = "name: o\nversion: 1.0.0\ncolumns:\n  a:\n"
		mark    = "    deprecated: true\n    sunset: \"2099-03-01\"\n"
		message = "syntax = 'proto3';\nmessage M {\n  string a = 1"
		record  = `protocol P { record R { int @deprecated(true) @sunset("2099-03-01") `
		odcs    = `{"apiVersion": "v3.0.2", "kind": "DataContract", "id": "o", "version": "1.0.0", "schema": [{"name": "o", "properties": [
			{"name": "a", "customProperties": [{"property": "deprecated", "value": true}, {"property": "sunset", "value": "2099-03-01"},
			{"property": "replacedBy", "value": "b"}]}]}]}`
		refused = ""
	)
	for _, c := range []struct{ name, ending, use, source, want string }{
		{"kept blank lines", ".yaml", "", table + "    type: int\n    note: |+\n      x\n\n", table +
			"    type: int\n" + mark + "    note: |+\n      x\n\n"},
		{"no last line end", ".yaml", "", table + "    type: int\n    note: |\n      x", table +
			"    type: int\n" + mark + "    note: |\n      x"},
		{"only a block", ".yaml", "b", table + "    description: |+\n      x\n\n", refused},
		{"ampersand", ".yaml", "r&d", table + mark, table + mark + "    replaced_by: \"r&d\"\n"},
		{"another successor", ".yaml", "b", table + "    replaced_by: c\n", refused},
		{"another successor in a list", ".json", "c", odcs, refused},
		{"second run on a list", ".json", "b", odcs, odcs},
		{"switched off", ".proto", "", message + " [deprecated = false];\n}", message + " [deprecated = true]; // Sunset: 2099-03-01.\n}"},
		{"comment in options", ".proto", "", message + " [lazy = false // x\n];}", message +
			" [lazy = false, deprecated = true // x\n]; /* Sunset: 2099-03-01. */}"},
		{"another date", ".proto", "", message + "; // Use f() Sunset: 2098-01-01.\n}", refused},
		{"same date", ".proto", "b", message + "; // Use f() Sunset: 2099-03-01.\n}", message +
			" [deprecated = true]; // Use f() Sunset: 2099-03-01. // Use b.\n}"},
		{"after non-ASCII text", ".avdl", "", "/* größe */ protocol P { record R { int a; } }", "/* größe */ " + record + "a; } }"},
		{"after tabs", ".proto", "", "syntax = 'proto3'; message M {\n\t\t\tbool a = 1;\n}",
			"syntax = 'proto3'; message M {\n\t\t\tbool a = 1 [deprecated = true]; // Sunset: 2099-03-01.\n}"},
		{"second run", ".avdl", "", record + "a; } }", record + "a; } }"},
		{"second run with a successor", ".avdl", "b", record + `@replacedBy("b") a; } }`, record + `@replacedBy("b") a; } }`},
		{"another annotation", ".avdl", "c", record + `@replacedBy("b") a; } }`, refused},
	} {
		marked, err := deprecate("contracts/o"+c.ending, []byte(c.source), "a", c.use)
		if string(marked.Data) != c.want || err != nil && !strings.Contains(err.Error(), "nothing is written") {
			t.Errorf("%s: got %q, %v", c.name, marked.Data, err)
		}
	}
}

func TestVersionLeavesComments(t *testing.T) {
	for source, want := range map[string]string{
		">- # was 1.0.0\n  1.0.0\n":                    ">- # was 1.0.0\n  2.0.0\n",
		`option (acme.version) = /* 1.0.0 */ "1.0.0";`: `option (acme.version) = /* 1.0.0 */ "2.0.0";`,
		"// version: 1.0.0":                            "// version: 2.0.0",
	} {
		if got, err := Version([]byte(source), contract.Start("a"), "1.0.0", "2.0.0"); string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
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
		marked, err := deprecate("contracts/a"+ending, []byte(source), "id", "")
		// A mark that is switched off is replaced.
		if err == nil && !strings.Contains(source, "deprecated") && !isSubsequence([]byte(source), marked.Data) {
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
