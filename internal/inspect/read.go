package inspect

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/records"
	"github.com/countersign/countersign/internal/validate"
	"github.com/countersign/countersign/internal/valueset"
)

// A batch is some rows on their way. One goroutine reads it, any checks it, and the
// caller's counts it, in the order of the file.
type batch struct {
	rows []records.Row
	// faults are those of all rows, and ends has the end of each one's.
	faults []validate.Fault
	ends   []int
	// samples has one for each row and measure.
	samples []sample
	// err follows the rows. It is io.EOF after the last.
	err     error
	checked chan struct{}
}

// Read checks the rows of a file. After an error the result is void.
func (in *Inspection) Read(ctx context.Context, name string, file io.Reader, o records.Options) error {
	reader, err := records.Open(name, file, in.shape, o)
	if err != nil {
		return err
	}
	defer reader.Close()
	in.files = append(in.files, name)
	c := &counter{Inspection: in, reader: reader, decode: reader.NewDecoder(), place: Place{File: name}}
	if in.Workers == 0 {
		err = c.alone()
	} else {
		err = c.withWorkers(ctx)
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	for _, note := range reader.Notes() {
		in.notes = append(in.notes, contract.Printable(name)+": "+note)
	}
	return nil
}

func (c *counter) alone() (err error) {
	for b := new(batch); err == nil; err = c.count(b) {
		b.fill(c.reader)
		c.examine(b, c.decode)
	}
	return err
}

func (c *counter) withWorkers(ctx context.Context) error {
	// The batches go round, which bounds the memory.
	size := 2*c.Workers + 2
	idle, unchecked, ordered := make(chan *batch, size), make(chan *batch, size), make(chan *batch, size)
	for range size {
		idle <- &batch{checked: make(chan struct{}, 1)}
	}
	var running sync.WaitGroup
	running.Go(func() {
		defer close(unchecked)
		for b := range idle {
			b.fill(c.reader)
			isLast := b.err != nil
			unchecked <- b
			ordered <- b
			if isLast {
				return
			}
		}
	})
	for range c.Workers {
		running.Go(func() {
			decode := c.reader.NewDecoder()
			for b := range unchecked {
				c.examine(b, decode)
				b.checked <- struct{}{}
			}
		})
	}
	for {
		select {
		case <-ctx.Done():
			// The reader may be waiting for input, and is left behind.
			close(idle)
			return ctx.Err()
		case b := <-ordered:
			<-b.checked
			if err := c.count(b); err != nil {
				close(idle)
				running.Wait()
				return err
			}
			idle <- b
		}
	}
}

func (b *batch) fill(r records.Reader) {
	const mostRows, mostBytes = 2048, 256 << 10
	clear(b.rows)
	b.rows, b.err = b.rows[:0], nil
	for size := 0; len(b.rows) < mostRows && size < mostBytes; {
		var row records.Row
		if row, b.err = r.Next(); b.err != nil {
			return
		}
		b.rows, size = append(b.rows, row), size+row.Size
	}
}

// examine does all that needs no other row.
func (p *plan) examine(b *batch, decode records.Decoder) {
	clear(b.faults)
	b.faults, b.ends, b.samples = b.faults[:0], b.ends[:0], b.samples[:0]
	for i, row := range b.rows {
		record, err := decode(row)
		if err != nil {
			broken, isBroken := errors.AsType[records.Broken](err)
			if !isBroken {
				b.rows, b.err = b.rows[:i], err
				return
			}
			b.faults = append(b.faults, validate.Fault{Rule: p.readable, Value: validate.Remark(broken)})
		} else {
			b.faults = p.check(b.faults, record)
		}
		b.ends = append(b.ends, len(b.faults))
		_, isObject := record.(map[string]valueset.Value)
		for _, m := range p.measures {
			b.samples = append(b.samples, m.sample(record, isObject))
		}
	}
}

// check keeps only the faults that tell something, and no value that the decoder will use again.
func (p *plan) check(faults []validate.Fault, record valueset.Value) []validate.Fault {
	kept := len(faults)
	faults = p.checker.Check(faults, record)
	for _, f := range faults[kept:] {
		if _, isObject := f.Value.(map[string]valueset.Value); isObject {
			f.Value = validate.Remark("an object")
		}
		if !f.Undecided || f.Rule.Obstacle == "" {
			faults[kept] = f
			kept++
		}
	}
	return faults[:kept]
}
