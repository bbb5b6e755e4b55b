package format

import (
	"regexp"

	"github.com/countersign/countersign/internal/document"
)

// A Language is the syntax of a file.
type Language int

// The languages.
const (
	// Documents are YAML or JSON.
	Documents Language = iota
	Protobuf
	AvroIDL
)

var (
	protobufWords = regexp.MustCompile(`(?m)^\s*((syntax|edition)\s*=\s*["']|message\s+\w+\s*\{)`)
	avroIDLWords  = regexp.MustCompile(`(?m)^\s*(@\w+\(.*\)\s*)?((protocol|record)\s+\S+\s*\{|schema\s[^:]+;$)`)
)

// languageOf goes by a file's ending or, where that says nothing, as that of a
// pipe does, by its text.
func languageOf(name string, data []byte) Language {
	switch {
	case document.IsDocument(name) || document.HasEnding(name, ".avsc", ".avpr"):
		return Documents
	case document.HasEnding(name, ".proto"):
		return Protobuf
	case document.HasEnding(name, ".avdl"), avroIDLWords.Match(document.Decode(data)):
		return AvroIDL
	case protobufWords.Match(document.Decode(data)):
		return Protobuf
	}
	return Documents
}
