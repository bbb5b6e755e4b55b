// Package lookml turns the views and explores of LookML into SQL that reads the same columns.
package lookml

import "strings"

// A File is a parsed file of LookML.
type File struct {
	root block
	// views has the first definition of each view, other than refinements, and constants the value of each constant.
	views     map[string]*block
	constants map[string]*block
	// aliases has the views that explores join under each other name, and unnested those that they fill from an array.
	aliases  map[string][]string
	unnested map[string]bool
	// queried has the views that explores take from their tables.
	queried map[string]bool
	size    int
	// Fault is the first place that is no LookML, or nil. What follows it is read as well as it can be.
	Fault *Fault
}

// A Fault is a clause that says what is wrong at a line.
type Fault struct {
	Reason string
	Line   int
}

// A block is one parameter: "key: value", "key: [items]" or "key: value { children }".
type block struct {
	file       *File
	key, value string
	// line is where the value starts.
	line     int
	items    []string
	children []*block
	// first has the first child of each key, and named the first with children of each value.
	first, named map[string]*block
}

// child returns the first child with a key, or nil. The block may be nil.
func (b *block) child(key string) *block {
	if b == nil {
		return nil
	}
	return b.first[key]
}

// text returns the value of a child, or "".
func (b *block) text(key string) string {
	if c := b.child(key); c != nil {
		return c.value
	}
	return ""
}

func (b *block) add(c *block) {
	if b.first == nil {
		b.first, b.named = map[string]*block{}, map[string]*block{}
	}
	b.children = append(b.children, c)
	if b.first[c.key] == nil {
		b.first[c.key] = c
	}
	if fieldKeys[c.key] && b.named[c.value] == nil {
		b.named[c.value] = c
	}
}

var fieldKeys = map[string]bool{"dimension": true, "dimension_group": true, "measure": true, "filter": true, "parameter": true}

// maxDepth bounds the nesting of blocks.
const maxDepth = 32

type parser struct {
	file *File
	rest string
	line int
}

// Parse reads any text, in time that is in proportion to its length.
func Parse(text string) *File {
	file := &File{views: map[string]*block{}, constants: map[string]*block{}, size: len(text)}
	file.aliases, file.unnested, file.queried = map[string][]string{}, map[string]bool{}, map[string]bool{}
	p := parser{file: file, rest: text, line: 1}
	p.children(&file.root, 0)
	for _, b := range file.root.children {
		switch {
		case b.key == "view" && file.views[b.value] == nil:
			file.views[b.value] = b
		case b.key == "explore":
			file.noteMembers(b)
		case b.key == "constant":
			file.constants[b.value] = b.child("value")
		}
	}
	return file
}

// HasView reports whether the file defines a view, and does not only refine it.
func (f *File) HasView(name string) bool { return f != nil && f.views[name] != nil }

func (p *parser) fail(reason string, line int) {
	if p.file.Fault == nil {
		p.file.Fault = &Fault{reason, line}
	}
}

func (p *parser) take(length int) string {
	taken := p.rest[:length]
	p.rest = p.rest[length:]
	p.line += strings.Count(taken, "\n")
	return taken
}

// takeUntil takes all before the first of some characters.
func (p *parser) takeUntil(characters string) string {
	if end := strings.IndexAny(p.rest, characters); end >= 0 {
		return p.take(end)
	}
	return p.take(len(p.rest))
}

const spaces = " \t\r\n"

// next passes over white space and comments, and returns the byte after them, or 0 at the end.
func (p *parser) next() byte {
	for {
		p.take(len(p.rest) - len(strings.TrimLeft(p.rest, spaces+"\x00")))
		if p.rest == "" {
			return 0
		}
		if p.rest[0] != '#' {
			return p.rest[0]
		}
		p.takeUntil("\n")
	}
}

// children reads parameters up to the brace that closes a block.
func (p *parser) children(parent *block, depth int) {
	for {
		switch next := p.next(); {
		case next == 0:
			if depth > 0 {
				p.fail("a block is never closed", parent.line)
			}
			return
		case next == '}' && depth > 0:
			p.take(1)
			return
		case next == ',':
			p.take(1)
		default:
			p.parameter(parent, depth)
		}
	}
}

func (p *parser) parameter(parent *block, depth int) {
	line, key := p.line, p.scalar()
	if p.next() != ':' {
		p.fail("a parameter has no colon", line)
		if key == "" && p.rest != "" {
			p.take(1)
		}
		return
	}
	p.take(1)
	b := &block{file: p.file, key: key, line: p.line}
	switch {
	case isSQL(key) || key == "html" || strings.HasPrefix(key, "expression"):
		b.value = p.code()
	case p.next() == '[':
		b.items = p.list()
	default:
		b.line, b.value = p.line, p.scalar()
	}
	parent.add(b)
	if p.next() != '{' {
		return
	}
	if depth == maxDepth {
		p.fail("the blocks are nested too deeply", p.line)
		return
	}
	p.take(1)
	p.children(b, depth+1)
}

func isSQL(key string) bool { return key == "sql" || strings.HasPrefix(key, "sql_") }

// code reads SQL or HTML, which ends with two semicolons.
func (p *parser) code() string {
	end := strings.Index(p.rest, ";;")
	if end < 0 {
		p.fail("SQL does not end with `;;`", p.line)
		return p.take(len(p.rest))
	}
	code := p.take(end)
	p.take(len(p.rest) - len(strings.TrimLeft(p.rest, ";")))
	return code
}

// scalar reads a word or a string.
func (p *parser) scalar() string {
	if p.next() != '"' {
		return p.takeUntil(spaces + `:,{}[]#"`)
	}
	for i := 1; i < len(p.rest); i++ {
		switch p.rest[i] {
		case '\\':
			i++
		case '"':
			return strings.ReplaceAll(p.take(i + 1)[1:i], `\"`, `"`)
		}
	}
	p.fail("a string is never closed", p.line)
	return p.take(len(p.rest))
}

func (p *parser) list() (items []string) {
	line := p.line
	p.take(1)
	for {
		switch p.next() {
		case 0:
			p.fail("a list is never closed", line)
			return items
		case ']':
			p.take(1)
			return items
		case ',', ':', '{', '}', '[':
			p.take(1)
		default:
			items = append(items, p.scalar())
		}
	}
}
