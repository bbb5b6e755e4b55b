//go:build linux

package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func build(b *testing.B) (binary string) {
	binary = filepath.Join(b.TempDir(), "countersign")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "../../cmd/countersign").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return binary
}

// writeProtos writes 1,000 files of 50 fields, each of which imports one of ten
// others. Where edited, every tenth has a field of another type.
func writeProtos(b *testing.B, dir string, edited bool) {
	write := func(name, text string) {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	write("buf.yaml", "version: v2\nbreaking: {use: [WIRE_JSON]}\n")
	for i := range 1000 {
		var text strings.Builder
		fmt.Fprintf(&text, "syntax = \"proto3\";\npackage shop.p%d;\n", i/100)
		types := []string{"string", "int64", "bool", "double", "repeated string"}
		if first := i/100*100 + 1; i != first {
			fmt.Fprintf(&text, "import \"p%d/m%d.proto\";\n", i/100, first)
			types[3] = fmt.Sprint("M", first)
		}
		fmt.Fprintf(&text, "message M%d {\n", i)
		for n := range 50 {
			kind := types[n%len(types)]
			if edited && i%10 == 0 && n == 0 {
				kind = "int32"
			}
			fmt.Fprintf(&text, "  // Field %d of the message.\n  %s field_%[1]d = %[1]d;\n", n+1, kind)
		}
		write(fmt.Sprintf("p%d/m%d.proto", i/100, i), text.String()+"}\n")
	}
}

// BenchmarkProtobuf times whole processes: countersign, and buf if it is on the path.
func BenchmarkProtobuf(b *testing.B) {
	dir := b.TempDir()
	before, after, binary := filepath.Join(dir, "old"), filepath.Join(dir, "new"), build(b)
	writeProtos(b, before, false)
	writeProtos(b, after, true)
	for _, tool := range []struct {
		command []string
		finding string
	}{
		{[]string{binary, "diff", before, after}, "[type-changed]"},
		{[]string{"buf", "breaking", after, "--against", before}, "changed type"},
	} {
		b.Run(filepath.Base(tool.command[0]), func(b *testing.B) {
			if _, err := exec.LookPath(tool.command[0]); err != nil {
				b.Skip(err)
			}
			var peak int64
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), tool.command[0], tool.command[1:]...)
				out, err := cmd.CombinedOutput()
				if found := bytes.Count(out, []byte(tool.finding)); found != 100 {
					b.Fatalf("%d findings, and %v", found, err)
				}
				peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
			b.ReportMetric(float64(peak)/1024, "peak-MB")
		})
	}
}
