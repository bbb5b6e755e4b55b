package prisma

// This file reads lines into blocks, fields and attributes.

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// A block is a model, a view, an enum, a composite type, a datasource or a generator.
type block struct {
	head          line
	keyword, name string
	// fields are also the members of an enum, and the settings of a datasource with their values as types.
	fields     []field
	attributes attributes
	// hasFault is set where one of its lines cannot be read.
	hasFault bool
}

type field struct {
	line
	name, typeName     string
	isOptional, isList bool
	attributes         attributes
}

// An attribute is such as @map("id") or @@unique([a, b], map: "key").
type attribute struct {
	name string
	// arguments has those without a name under the empty one. A list is its items, and a call is the name of its function.
	arguments map[string][]string
}

type attributes []attribute

func (as attributes) find(name string) (attribute, bool) {
	if i := slices.IndexFunc(as, func(a attribute) bool { return a.name == name }); i >= 0 {
		return as[i], true
	}
	return attribute{}, false
}

func (as attributes) has(name string) bool {
	_, isFound := as.find(name)
	return isFound
}

// text returns the argument of an attribute such as @map, which may be written with `name:` or without, or "".
func (as attributes) text(name string) string {
	a, _ := as.find(name)
	return strings.Join(slices.Concat(a.arguments[""], a.arguments["name"]), "")
}

type parser struct {
	blocks []*block
	doubts []schema.Doubt
}

var keywords = []string{"model", "view", "enum", "type", "datasource", "generator"}

func (p *parser) parse(file schema.Script) {
	var open *block
	for _, l := range linesOf(file) {
		switch {
		case slices.Contains(keywords, l.at(0)) && l.at(2) == "{":
			p.requireClosed(open)
			open = &block{head: l, keyword: l.at(0), name: l.at(1)}
			p.blocks = append(p.blocks, open)
		case open == nil:
			p.fault(l, errAt(l.at(0)), schema.NamesIn(l.String())...)
			if l.at(len(l.tokens)-1) == "{" {
				// The lines of a block that cannot be told are no further faults.
				open = &block{keyword: "generator", head: l}
			}
		case l.at(0) == "}":
			open = nil
		default:
			if err := open.add(l); err != nil {
				open.hasFault = true
				p.fault(l, err, strings.ToLower(open.name))
			}
		}
	}
	p.requireClosed(open)
}

func (p *parser) requireClosed(b *block) {
	if b != nil {
		b.hasFault = true
		p.fault(b.head, errors.New("the block is never closed"), strings.ToLower(b.name))
	}
}

func (p *parser) fault(l line, err error, names ...string) {
	p.doubts = append(p.doubts, schema.Doubt{Pos: l.pos(), Reason: err.Error(), IsFault: true, Text: l.String(), Names: names})
}

func errAt(text string) error {
	if text == "" {
		return errors.New("the line ends too early")
	}
	return errors.New("there is a syntax error at " + contract.Quote(text))
}

func isName(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(first) || first == '_'
}

func (b *block) add(l line) error {
	r, f := lineReader{line: l}, field{line: l, name: l.at(0)}
	switch {
	case b.keyword == "generator":
		return nil
	case b.keyword == "datasource":
		b.fields = append(b.fields, field{name: l.at(0), typeName: unquote(l.at(2))})
		return nil
	case l.at(0) == "@" && l.at(1) == "@":
		r.next()
		read, err := r.attributes()
		b.attributes = append(b.attributes, read...)
		return err
	case !isName(r.next()):
		return errAt(f.name)
	case b.keyword != "enum":
		if err := r.typeOf(&f); err != nil {
			return err
		}
	}
	var err error
	if f.attributes, err = r.attributes(); err == nil {
		b.fields = append(b.fields, f)
	}
	return err
}

type lineReader struct {
	line
	index int
}

func (r *lineReader) next() string {
	r.index++
	return r.at(r.index - 1)
}

func (r *lineReader) take(text string) bool {
	isNext := r.at(r.index) == text
	if isNext {
		r.index++
	}
	return isNext
}

// typeOf reads a field's type. That of Unsupported("circle") is its string, with the quotes.
func (r *lineReader) typeOf(f *field) error {
	if f.typeName = r.next(); !isName(f.typeName) {
		return errAt(f.typeName)
	}
	if f.typeName == "Unsupported" && r.take("(") {
		if f.typeName = r.next(); !r.take(")") {
			return errAt(r.next())
		}
	}
	f.isList = r.take("[") && r.take("]")
	f.isOptional = r.take("?")
	return nil
}

func (r *lineReader) attributes() (attributes, error) {
	var read attributes
	for r.take("@") {
		a := attribute{name: r.next(), arguments: map[string][]string{}}
		if r.take(".") {
			// What stands before a native type is the name of the datasource.
			a.name = nativePrefix + r.next()
		}
		if r.take("(") && !r.arguments(a) {
			return read, errors.New("a parenthesis is never closed")
		}
		read = append(read, a)
	}
	if rest := r.next(); rest != "" {
		return read, errAt(rest)
	}
	return read, nil
}

const nativePrefix = "db."

// arguments reads up to the closing parenthesis, and reports whether there is one. It passes over what is within further parentheses.
func (r *lineReader) arguments(a attribute) bool {
	name, parentheses, brackets := "", 0, 0
	for text := r.next(); text != ""; text = r.next() {
		switch {
		case text == ")" && parentheses == 0:
			return true
		case text == "(":
			parentheses++
		case text == ")":
			parentheses--
		case parentheses > 0:
		case text == "[":
			brackets++
		case text == "]":
			brackets--
		case text == ",":
			if brackets == 0 {
				name = ""
			}
		case r.take(":"):
			name = text
		default:
			a.arguments[name] = append(a.arguments[name], unquote(text))
		}
	}
	return false
}
