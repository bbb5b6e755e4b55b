package lineage

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// A task is one call of a Reader's method.
type task struct {
	*Reader
	ctx context.Context
	// err is the first failed fetch. From then on nothing is fetched or kept, and all results are void.
	err error
	// resolving has the files whose resolution is under way.
	resolving map[string]bool
}

// A lookup reads files for one result, and notes which of them that result depends on.
type lookup struct {
	*task
	// inputs has a bit for each of the Reader's names.
	inputs *big.Int
}

func (r *Reader) newLookup(ctx context.Context) lookup {
	return lookup{&task{Reader: r, ctx: ctx, err: ctx.Err(), resolving: map[string]bool{}}, new(big.Int)}
}

func (r *Reader) has(name string) bool {
	_, isThere := slices.BinarySearch(r.names(), name)
	return isThere
}

// below returns, sorted, the files in a folder and its subfolders.
func (r *Reader) below(folder string) []string {
	names := r.names()
	if folder == "." {
		return names
	}
	from, _ := slices.BinarySearch(names, folder+"/")
	to, _ := slices.BinarySearch(names, folder+string(rune('/'+1)))
	return names[from:to]
}

// dependOn notes a file as an input, and reports whether it exists.
func (l lookup) dependOn(name string) bool {
	i, isThere := slices.BinarySearch(l.names(), name)
	if isThere {
		l.inputs.SetBit(l.inputs, i, 1)
	}
	return isThere
}

// aside returns a lookup whose inputs do not count. It is for a search, whose result depends only on the file where it succeeds.
func (l lookup) aside() lookup { return lookup{l.task, new(big.Int)} }

func (l lookup) dependOnAll(inputs *big.Int) { l.inputs.Or(l.inputs, inputs) }

func (l lookup) inputPaths() []string {
	count := 0
	for _, word := range l.inputs.Bits() {
		count += bits.OnesCount(uint(word))
	}
	paths := slices.Grow([]string(nil), count)
	for i, name := range l.names()[:l.inputs.BitLen()] {
		if l.inputs.Bit(i) == 1 {
			paths = append(paths, name)
		}
	}
	return paths
}

// A content is a file's text. A file that is absent or too large has none.
type content struct {
	text       string
	isTooLarge bool
}

func (l lookup) fetch(name string) content {
	if l.err == nil {
		l.err = l.ctx.Err()
	}
	file := l.files[name]
	if l.err != nil || file.Size > tree.MaxBytes {
		return content{isTooLarge: true}
	}
	data, err := file.Read()
	if errors.Is(err, tree.ErrTooLarge) || len(data) > tree.MaxBytes {
		return content{isTooLarge: true}
	}
	if err != nil {
		l.err = fmt.Errorf("reading %s: %w", name, err)
	}
	return content{text: strings.TrimPrefix(string(document.Decode(data)), "\ufeff")}
}

// A cache keeps what has been made of files. The zero value is empty.
type cache[T any] struct{ entries sync.Map }

type cacheEntry[T any] struct {
	sync.Mutex
	isMade bool
	value  T
}

// of returns what build makes of a file, and notes the file as an input. For an absent file it returns the zero value.
// Other callers wait while build runs, so build must not ask for anything that waits for them.
func (c *cache[T]) of(l lookup, name string, build func(content) T) (value T) {
	if !l.dependOn(name) {
		return value
	}
	stored, isThere := c.entries.Load(name)
	if !isThere {
		stored, _ = c.entries.LoadOrStore(name, &cacheEntry[T]{})
	}
	entry := stored.(*cacheEntry[T])
	entry.Lock()
	defer entry.Unlock()
	if !entry.isMade {
		entry.value = build(l.fetch(name))
		entry.isMade = l.err == nil
	}
	return entry.value
}

func (l lookup) text(name string) content {
	return l.texts.of(l, name, func(c content) content { return c })
}

// parseYAML returns a file's first document. It returns nil for a faulty file, which is reported where it is read as a contract.
func parseYAML(name string, c content) *document.Node {
	file, err := document.Parse(name, []byte(c.text))
	if err != nil || len(file.Documents) == 0 {
		return nil
	}
	return file.Documents[0]
}

// at returns the node at a path of keys, or nil.
func at(n *document.Node, keys ...string) *document.Node {
	for _, key := range keys {
		n = n.Exact(key).Value
	}
	return n
}
