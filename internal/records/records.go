// Package records reads the rows of a data file: JSON Lines, JSON, CSV or Parquet.
//
// A Reader only finds where rows begin and end. To decode them is the greater part of
// the work, and is left to decoders that can run side by side.
package records

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/valueset"
)

// MaxBytes bounds a record.
const MaxBytes = 16 << 20

// A Format is a way of storing rows.
type Format string

// The formats. JSON is an array of records, or records that span lines.
const (
	JSONLines Format = "jsonl"
	JSON      Format = "json"
	CSV       Format = "csv"
	Parquet   Format = "parquet"
)

var endings = map[string]Format{
	".jsonl": JSONLines, ".ndjson": JSONLines, ".json": JSON, ".csv": CSV, ".tsv": CSV, ".parquet": Parquet,
}

// FormatOf returns the format that a file's name claims, if any.
func FormatOf(name string) Format {
	return endings[path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))]
}

// A Shape is what is expected of the records.
type Shape struct {
	Whole *contract.Field
	// Further are the fields that only a rule names, and Kinds what rules take fields without a type for.
	Further []string
	Kinds   map[string]contract.Kind
}

// A Reader yields the rows of one file.
type Reader interface {
	// Next returns io.EOF after the last. After any other error the rest is unread.
	Next() (Row, error)
	// NewDecoder returns one for a single goroutine.
	NewDecoder() Decoder
	// Original returns a row as JSON, the way it was written.
	Original(Row) []byte
	// Notes say, after the last row, how the file was understood where that does not go without saying.
	Notes() []string
	io.Closer
}

// A Decoder gives a row's record, which is good until its next call. The error is
// Broken for a row that is none, or the *contract.Problem of a cell that is ambiguous.
type Decoder func(Row) (valueset.Value, error)

// A Row is a record that is not decoded yet.
type Row struct {
	// Line is where it starts. Parquet has none.
	Line int
	// Size is about the bytes that it takes.
	Size int

	text   string
	cells  []string
	value  valueset.Value
	broken Broken
}

// Broken says why a row is no record.
type Broken string

func (b Broken) Error() string { return string(b) }

// Open starts to read a file, which may be compressed with gzip. What is wrong
// with the file as a whole comes as a *contract.Problem.
func Open(name string, file io.Reader, shape Shape, o Options) (Reader, error) {
	s := &source{name: name, Shape: shape, Options: o}
	if err := s.start(file); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(s.head, []byte{0x1f, 0x8b}) {
		plain, err := gzip.NewReader(s.in)
		if err != nil {
			return nil, s.failure(1, err)
		}
		if file = o.limited(name, plain); s.start(file) != nil {
			return nil, s.err
		}
	}
	if bytes.HasPrefix(s.head, []byte("PAR1")) || cmp.Or(o.Format, FormatOf(name)) == Parquet && len(s.head) > 0 {
		return openParquet(s, file)
	}
	if bytes.HasPrefix(s.head, []byte{0xff, 0xfe}) || bytes.HasPrefix(s.head, []byte{0xfe, 0xff}) {
		if err := s.start(transform.NewReader(s.in, unicode.BOMOverride(transform.Nop))); err != nil {
			return nil, err
		}
	}
	if bytes.HasPrefix(s.head, []byte(bom)) {
		s.head = s.head[len(bom):]
		_, _ = s.in.Discard(len(bom)) // they are in the buffer
	}
	if firstLine, _, _ := bytes.Cut(s.head, []byte("\n")); bytes.IndexByte(firstLine, 0) >= 0 || bytes.HasPrefix(firstLine, []byte(zipMark)) {
		return nil, s.problem(contract.Unsupported, 1, "This is neither Parquet nor text in UTF-8 or in UTF-16 with a byte order mark.",
			"Save it as CSV or JSON Lines in UTF-8.")
	}
	switch s.format() {
	case CSV:
		return openCSV(s)
	case JSON:
		return openJSON(s), nil
	}
	return jsonLines{lines: newLines(s)}, nil
}

// A workbook of Excel's starts with zipMark.
const bom, zipMark = "\ufeff", "PK\x03\x04"

// A source is a file that is being read.
type source struct {
	name string
	Shape
	Options
	in *bufio.Reader
	// head is the start of what is unread, until the first read.
	head []byte
	err  error
}

func (s *source) start(file io.Reader) error {
	const buffered = 256 << 10
	s.in = bufio.NewReaderSize(file, buffered)
	if s.head, s.err = s.in.Peek(buffered / 4); s.err != nil && !errors.Is(s.err, io.EOF) {
		s.err = s.failure(1, s.err)
		return s.err
	}
	return nil
}

// format goes by the flag, then by the name, and then by the first two lines. Files
// that are called JSON hold lines as often as not, and the other way round.
func (s *source) format() Format {
	text := bytes.TrimSpace(s.head)
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	first, second := bytes.TrimSpace(first), bytes.TrimLeft(rest, "\r\n")
	opens := func(line []byte, bracket byte) bool { return len(line) > 0 && line[0] == bracket }
	switch claimed := cmp.Or(s.Format, FormatOf(s.name)); {
	case s.Format == JSONLines || claimed == CSV:
		return claimed
	case opens(first, '[') && (claimed != JSONLines || len(first) == 1 || len(rest) == 0 && !s.holdsArrays()):
		return JSON
	case opens(first, '{') && first[len(first)-1] != '}' && len(rest) > 0 && !opens(second, '{') && (claimed != JSONLines || len(first) == 1):
		return JSON
	case claimed != "" || len(text) == 0 || opens(first, '{') || opens(second, '{'):
		return JSONLines
	}
	return CSV
}

func (s *source) holdsArrays() bool { return s.Whole.Type.Kind == contract.Array }

func (s *source) problem(code contract.Code, line int, message, remedy string) error {
	return &contract.Problem{Code: code, Pos: contract.Position{Path: s.name, Line: line, Column: 1}, Message: message, Remedy: remedy}
}

func (s *source) tooLarge(line int) error {
	return s.problem(contract.LimitExceeded, line, fmt.Sprintf("The record is larger than the limit of %d MB.", MaxBytes>>20),
		"Split it, or take it out of the file.")
}

func (s *source) twoColumns(line int, name string) error {
	return s.problem(contract.DuplicateName, line, fmt.Sprintf("Two columns stand for %s.", contract.Quote(name)), "Rename or remove one.")
}

func (s *source) failure(line int, err error) error {
	if problem := new(contract.Problem); errors.As(err, &problem) {
		return problem
	}
	return s.problem(contract.UnreadableFile, line, "The file cannot be read from here on: "+contract.Quote(err.Error())+".", "Check that it is whole.")
}
