package records

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// lines reads a file line by line.
type lines struct {
	*source
	// number is that of the last line given.
	number int
	// again holds the lines that were put back, the next one last.
	again []string
}

func newLines(s *source) *lines {
	if i := bytes.IndexAny(s.head, "\r\n"); i >= 0 && s.head[i] == '\r' && !bytes.HasPrefix(bytes.TrimLeft(s.head[i:], "\r"), []byte("\n")) {
		s.in = bufio.NewReader(&oldLineEnds{Reader: s.in})
	}
	return &lines{source: s}
}

// oldLineEnds makes a line feed of each carriage return, and of the two together.
type oldLineEnds struct {
	io.Reader
	last byte
}

func (r *oldLineEnds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	kept := p[:0]
	for _, c := range p[:n] {
		if c == '\r' {
			kept = append(kept, '\n')
		} else if c != '\n' || r.last != '\r' {
			kept = append(kept, c)
		}
		r.last = c
	}
	return len(kept), err
}

// next returns a line without its end.
func (l *lines) next() (string, error) {
	l.number++
	if last := len(l.again) - 1; last >= 0 {
		line := l.again[last]
		l.again = l.again[:last]
		return line, nil
	}
	line, err := l.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		long := bytes.Clone(line)
		for errors.Is(err, bufio.ErrBufferFull) && len(long) <= MaxBytes+len("\r") {
			line, err = l.in.ReadSlice('\n')
			long = append(long, line...)
		}
		line = long
	}
	isLast := errors.Is(err, io.EOF)
	switch text := bytes.TrimRight(line, "\r\n"); {
	case len(text) > MaxBytes || errors.Is(err, bufio.ErrBufferFull):
		return "", l.tooLarge(l.number)
	case isLast && len(line) == 0:
		l.number--
		return "", io.EOF
	case err != nil && !isLast:
		return "", l.failure(l.number, err)
	default:
		// Files that are joined keep their marks.
		return strings.TrimPrefix(string(text), bom), nil
	}
}

// putBack has the last lines given again.
func (l *lines) putBack(last []string) {
	for i := range last {
		l.again = append(l.again, last[len(last)-1-i])
	}
	l.number -= len(last)
}
