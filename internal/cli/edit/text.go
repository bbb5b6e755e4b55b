// Package edit changes a few bytes of a contract's file, and leaves all others as their author wrote them.
package edit

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
)

// A text is a file as its reader sees it: UTF-8, with Unix line ends and no byte order mark.
type text string

// A splice puts a string in place of the bytes of a text from start up to end.
type splice struct {
	start, end int
	with       string
}

func insert(offset int, s string) splice { return splice{offset, offset, s} }

// offset returns where a position lies, or the end of the text for one that lies beyond it.
func (t text) offset(pos contract.Position) (offset int) {
	for range pos.Line - 1 {
		offset = min(t.lineEnd(offset)+1, len(t))
	}
	for range pos.Column - 1 {
		_, size := utf8.DecodeRuneInString(t.from(offset))
		offset += size
	}
	return offset
}

func (t text) from(offset int) string { return string(t[offset:]) }

// restOfLine returns what stands between an offset and the end of its line.
func (t text) restOfLine(offset int) string {
	rest, _, _ := strings.Cut(t.from(offset), "\n")
	return rest
}

func (t text) lineEnd(offset int) int { return offset + len(t.restOfLine(offset)) }

// startOfLine returns what stands between the start of an offset's line and the offset.
func (t text) startOfLine(offset int) string {
	before := string(t[:offset])
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// apply makes splices of a file's text in the file's own bytes, with its encoding and line ends. They must not overlap.
func apply(name string, data []byte, splices []splice) ([]byte, error) {
	if err := document.CheckText(name, data); err != nil {
		return nil, err
	}
	codec := encodingOf(data)
	decoded, err := codec.NewDecoder().Bytes(data)
	if err != nil {
		return nil, err
	}
	// To go backwards keeps the offsets that are still to come where they are.
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	for _, s := range slices.Backward(splices) {
		start, end := withCarriageReturns(decoded, s.start), withCarriageReturns(decoded, s.end)
		with := strings.ReplaceAll(s.with, "\n", lineEndNear(decoded, start))
		decoded = slices.Concat(decoded[:start], []byte(with), decoded[end:])
	}
	return codec.NewEncoder().Bytes(decoded)
}

func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	}
	return encoding.Nop
}

// withCarriageReturns turns an offset in a text into one in the same text with its own line ends.
func withCarriageReturns(decoded []byte, offset int) (i int) {
	for range offset {
		if bytes.HasPrefix(decoded[i:], []byte("\r\n")) {
			i++
		}
		i++
	}
	return i
}

// lineEndNear returns the line end before an offset or, on the first line, the one after it.
func lineEndNear(decoded []byte, offset int) string {
	i := bytes.LastIndexAny(decoded[:offset], "\r\n")
	if i < 0 {
		i = bytes.IndexAny(decoded, "\r\n")
	}
	switch {
	case i < 0:
		return "\n"
	case bytes.Contains(decoded[max(i-1, 0):min(i+2, len(decoded))], []byte("\r\n")):
		return "\r\n"
	}
	return string(decoded[i])
}
