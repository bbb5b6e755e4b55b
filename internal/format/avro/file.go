package avro

import (
	"fmt"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/value/plaintext"
)

// A file is a parsed schema or protocol, with the names that it defines and uses.
type file struct {
	path       string
	pos        contract.Position
	isProtocol bool
	// main is the schema that the whole file describes. A protocol has one only if it is IDL with a schema declaration.
	main *schema

	// messages, attributes and imports belong to a protocol. See parseMessages for the shape of the first.
	messages   *schema
	attributes []document.Entry
	imports    []contract.Text

	// namedTypes are the file's records, enums and fixeds in the order of its text, and byName indexes them by full name.
	namedTypes []*schema
	byName     map[string]*schema
	// objects are the schemas that are written as objects, and so can have attributes.
	objects []*schema
	// references are the uses of names, which linking resolves.
	references []*schema
	// uncheckedFields are waiting for checkDefaults.
	uncheckedFields []*field
	problems        []contract.Problem
}

// parseFile parses a schema or a protocol. It notes faults in the file's problems, and goes on.
func parseFile(path string, doc *document.Node) *file {
	f := &file{path: path, pos: doc.Pos, byName: map[string]*schema{}}
	f.isProtocol = doc.Exact("protocol").Value != nil && doc.Exact("type").Value == nil
	if f.isProtocol {
		f.parseProtocol(doc)
		return f
	}
	f.main = f.parseSchema(doc, "")
	f.main.isContract = true
	return f
}

// define adds a named type to the file, unless its name is taken.
func (f *file) define(s *schema) {
	if f.byName[s.name] != nil {
		f.reportDuplicate("type", s.name, s.pos)
		return
	}
	s.isContract = f.isProtocol
	f.byName[s.name] = s
	f.namedTypes = append(f.namedTypes, s)
}

// boundedName returns the name or the namespace that a node holds. If that is too long, it is reported and cut short.
func (f *file) boundedName(n *document.Node) string {
	name := n.Text()
	if len(name) > document.MaxNameBytes {
		f.problems = append(f.problems, *document.NameTooLong(n.Pos))
		return plaintext.Abridge(name)
	}
	return name
}

func (f *file) reportInvalid(pos contract.Position, message, remedy string) {
	f.problems = append(f.problems, contract.Problem{Code: contract.InvalidValue, Pos: pos, Message: message, Remedy: remedy})
}

func (f *file) reportDuplicate(noun, name string, pos contract.Position) {
	f.problems = append(f.problems, contract.Problem{
		Code:    contract.DuplicateName,
		Pos:     pos,
		Message: fmt.Sprintf("There are two %ss named %s.", noun, contract.Quote(name)),
		Remedy:  "Rename or remove one.",
	})
}
