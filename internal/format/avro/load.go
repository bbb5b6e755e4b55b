package avro

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/element"
	"github.com/countersign/countersign/internal/valueset"
)

// A file is a schema or a protocol, with the names that it defines and uses.
type file struct {
	path       string
	isProtocol bool
	// main is the file's schema, and messages stands for those of a protocol.
	main, messages *schema
	remarks        []document.Entry
	imports        []contract.Text

	defined    []*schema
	names      map[string]*schema
	references []*schema
	fields     []*field
	problems   []contract.Problem
}

func parseFile(path string, doc *document.Node) *file {
	f := &file{path: path, names: map[string]*schema{}}
	if f.isProtocol = doc.Exact("protocol").Value != nil && doc.Exact("type").Value == nil; !f.isProtocol {
		f.main = f.parse(doc, "")
		return f
	}
	named := &schema{name: qualify(doc.Exact("protocol").Value.Text(), doc.Exact("namespace").Value.Text())}
	namespace := cmp.Or(named.namespace(), doc.Exact("namespace").Value.Text())
	for _, n := range doc.Exact("types").Value.Items() {
		f.parse(n, namespace)
	}
	if main := doc.Exact(mainSchema).Value; main != nil {
		f.main = f.parse(main, namespace)
	}
	for _, n := range doc.Exact(imports).Value.Items() {
		f.imports = append(f.imports, contract.Text{Value: n.Text(), Pos: n.Pos})
	}
	if messages := doc.Exact("messages"); !messages.Value.IsEmpty() {
		f.messages = f.parseMessages(named.name, doc.Pos, messages.Value, namespace)
	}
	f.remarks = without(doc, "protocol", "namespace", "types", "messages", mainSchema, imports)
	return f
}

// parseMessages reads a protocol's messages as a record with a field for each.
func (f *file) parseMessages(name string, pos contract.Position, messages *document.Node, namespace string) *schema {
	all := &schema{kind: record, name: name, pos: pos}
	for _, e := range messages.Entries() {
		call := &schema{kind: record, name: qualify(e.Key, namespace), pos: e.Pos}
		f.parseFields(call, e.Value.Exact("request").Value)
		for _, key := range []string{"response", "errors"} {
			if part := e.Value.Exact(key); part.Value != nil {
				call.fields = append(call.fields, &field{name: "(" + key + ")", pos: part.Pos, schema: f.parse(part.Value, namespace)})
			}
		}
		// A caller needs no default to do without a new message.
		optional := document.NewEntry("default", "", e.Pos)
		all.fields = append(all.fields, &field{name: e.Key, pos: e.Pos, schema: call, preset: optional, remarks: without(e.Value, "request", "response", "errors")})
	}
	return all
}

// roots returns the schemas of a protocol that are each a contract.
func (f *file) roots() []*schema {
	roots := slices.Clone(f.defined)
	if f.main != nil && f.main.target == nil {
		roots = append(roots, f.main)
	}
	if f.messages != nil {
		roots = append(roots, f.messages)
	}
	return roots
}

func (f *file) define(s *schema) {
	if f.names[s.name] != nil {
		f.duplicate("type", s.name, s.pos)
		return
	}
	f.names[s.name], f.defined = s, append(f.defined, s)
}

func (f *file) invalid(pos contract.Position, message, remedy string) {
	f.problems = append(f.problems, contract.Problem{Code: contract.InvalidValue, Pos: pos, Message: message, Remedy: remedy})
}

func (f *file) duplicate(what, name string, pos contract.Position) {
	f.problems = append(f.problems, contract.Problem{
		Code: contract.DuplicateName, Pos: pos,
		Message: fmt.Sprintf("There are two %ss named %s.", what, contract.Quote(name)), Remedy: "Rename or remove one.",
	})
}

// A loader reads a file and those that define the names it uses.
type loader struct {
	src   *format.Source
	files map[string]*file
	queue []*file
	// imported holds the names of the files that were imported.
	imported map[string]*schema
}

func (l *loader) add(path string, doc *document.Node) *file {
	f := parseFile(path, doc)
	l.files[path], l.queue = f, append(l.queue, f)
	return f
}

func (l *loader) open(name string) (*file, error) {
	if f := l.files[name]; f != nil {
		return f, nil
	}
	doc, err := documentOf(l.src, name)
	if err != nil {
		return nil, err
	}
	return l.add(name, doc), nil
}

func documentOf(src *format.Source, name string) (*document.Node, error) {
	if document.HasEnding(name, ".avdl") {
		data, err := src.Fetch(name)
		if err != nil {
			return nil, err
		}
		return parseIDL(name, data)
	}
	parsed, err := src.Parse(name)
	if err != nil || len(parsed.Documents) == 0 {
		return document.ListOf(contract.Start(name), nil), err
	}
	return parsed.Documents[0], nil
}

// link follows all imports, and then resolves all names.
func (l *loader) link() error {
	l.imported = map[string]*schema{}
	for i := 0; i < len(l.queue); i++ {
		for _, ref := range l.queue[i].imports {
			if name, ok := l.locate(ref); ok {
				if _, err := l.open(name); err != nil {
					return err
				}
			}
		}
		for name, s := range l.queue[i].names {
			l.imported[name] = cmp.Or(l.imported[name], s)
		}
	}
	for i := 0; i < len(l.queue); i++ {
		for _, ref := range l.queue[i].references {
			if err := l.resolve(ref, l.queue[i]); err != nil {
				return err
			}
		}
	}
	for _, f := range l.queue {
		f.checkDefaults()
		l.src.Report(f.problems...)
	}
	return nil
}

// locate finds an import beside its file or, as on a class path, below a folder above it.
func (l *loader) locate(ref contract.Text) (string, bool) {
	for _, folder := range l.src.Above(ref.Pos.Path) {
		if name := path.Join(folder, ref.Value); format.Referable(name) && l.src.Exists(name) {
			return name, true
		}
	}
	return l.src.Locate(ref, ref.Value)
}

func (l *loader) resolve(ref *schema, from *file) error {
	// A name without a dot may also mean a type without a namespace.
	if ref.target = cmp.Or(from.names[ref.name], l.imported[ref.name], from.names[ref.simpleName()]); ref.target != nil {
		return nil
	}
	for _, folder := range l.src.Above(from.path) {
		index, err := indexOf(l.src, folder)
		if err != nil {
			return err
		}
		if name := index[ref.name]; name != "" && l.src.Exists(name) {
			f, err := l.open(name)
			if err == nil {
				ref.target = f.names[ref.name]
			}
			return err
		}
	}
	l.src.Report(format.Dangling(contract.Text{Value: ref.name, Pos: ref.pos}, "names a type that no schema defines"))
	return nil
}

// indexOf returns, by name, the file below a folder that defines each type. One
// that is all that type comes before one that only holds it.
func indexOf(src *format.Source, folder string) (map[string]string, error) {
	return format.Shared(src, "avro types in "+folder, func(src *format.Source) (map[string]string, error) {
		index, isMain := map[string]string{}, map[string]bool{}
		for _, name := range src.Search(folder, ".avsc") {
			doc, err := documentOf(src, name)
			if _, isProblem := format.AsProblem(err); isProblem {
				continue
			} else if err != nil {
				return nil, err
			}
			f := parseFile(name, doc)
			for _, s := range f.defined {
				if index[s.name] == "" || s == f.main && !isMain[s.name] {
					index[s.name], isMain[s.name] = name, s == f.main
				}
			}
		}
		return index, nil
	})
}

// checkDefaults drops those that do not fit their types, since no reader could use them.
func (f *file) checkDefaults() {
	for _, one := range f.fields {
		if one.preset.Value == nil || one.schema.holds(one.preset.Value) {
			continue
		}
		f.problems = append(f.problems, contract.Problem{
			Code: contract.InvalidValue, Warning: true, Pos: one.preset.Pos,
			Message: fmt.Sprintf("The default of %s is no %s, so it counts as none.", contract.Quote(one.name), contract.Quote(one.schema.String())),
			Remedy:  "Give it a default of its type. For null, that is a union with `null`.",
		})
		one.remarks = append(one.remarks, document.NewEntry("unusable default", one.preset.Value.Canonical(document.Ordered), one.preset.Pos))
		one.preset.Value = nil
	}
}

// holds reports whether a default is of the schema's kind.
func (s *schema) holds(n *document.Node) bool {
	switch s = s.resolved(); s.kind {
	case union:
		return slices.ContainsFunc(s.inner, func(branch *schema) bool { return branch.holds(n) })
	case "null":
		return n.Kind() == document.Null
	case record, mapping:
		return element.IsMap(n)
	case array:
		return element.IsList(n)
	case enum:
		return s.hasSymbol(n.Text())
	case "boolean":
		return element.IsScalar(n) && valueset.KindOf(n.Value()) == valueset.Boolean
	case "int", "long", "float", "double":
		return element.IsScalar(n) && (valueset.KindOf(n.Value()) == valueset.Number || slices.Contains([]string{"NaN", "Infinity", "-Infinity"}, n.Text()))
	case reference:
		return true
	}
	return element.IsScalar(n) && valueset.KindOf(n.Value()) == valueset.String
}
