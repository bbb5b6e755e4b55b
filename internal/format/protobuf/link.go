package protobuf

import (
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
)

// wellKnown is the folder of the types that come with every compiler.
const wellKnown = "google/protobuf/"

// load returns the source's file, and then all that it imports, however indirectly.
func load(src *format.Source) ([]*file, error) {
	own, err := open(src, src.Path)
	if err != nil {
		return nil, err
	}
	files, byPath := []*file{own}, map[string]*file{src.Path: own}
	for i := 0; i < len(files); i++ {
		for _, dep := range files[i].imports {
			if dep.path == "" || byPath[dep.path] != nil {
				continue
			}
			f, err := open(src, dep.path)
			if err != nil {
				return nil, err
			}
			files, byPath[dep.path] = append(files, f), f
		}
	}
	return files, nil
}

// open parses a file once for all that import it.
func open(src *format.Source, name string) (*file, error) {
	return format.Shared(src, name, func(src *format.Source) (*file, error) {
		data, err := src.Peek(name)
		if err != nil {
			return nil, err
		}
		f, err := parse(name, data)
		if err != nil {
			return nil, err
		}
		for _, dep := range f.imports {
			dep.path = locate(src, name, dep.Value)
		}
		return f, nil
	})
}

// locate finds an import below a folder above the file or else, as in a workspace
// of several modules, the nearest file whose path ends like it.
func locate(src *format.Source, from, imported string) string {
	if strings.HasPrefix(imported, wellKnown) || !format.Referable(imported) {
		return ""
	}
	folders := src.Above(from)
	for _, folder := range folders {
		if name := path.Join(folder, imported); name != from && src.Exists(name) {
			return name
		}
	}
	for _, folder := range folders {
		found := slices.DeleteFunc(src.Search(folder, "/"+imported), func(name string) bool { return name == from })
		if len(found) > 0 && src.Exists(found[0]) {
			return found[0]
		}
	}
	return ""
}

// link resolves the names in each of the files that load has returned.
func link(files []*file) {
	byPath := map[string]*file{}
	for _, f := range files {
		byPath[f.path] = f
	}
	for _, f := range files {
		if f.linked {
			continue
		}
		f.linked = true
		v := visibleFrom(f, byPath)
		for _, d := range f.definitions {
			for _, one := range d.fields {
				v.resolve(one, d)
			}
			for _, m := range d.methods {
				v.resolve(m.request, d)
				v.resolve(m.response, d)
			}
		}
	}
}

// A visibility is the files whose definitions one file can name.
type visibility struct {
	files []*file
	// incomplete is set where an import from outside may define any name.
	incomplete bool
}

func visibleFrom(f *file, byPath map[string]*file) visibility {
	v := visibility{files: []*file{f}}
	for i := 0; i < len(v.files); i++ {
		for _, dep := range v.files[i].imports {
			switch imported := byPath[dep.path]; {
			case i > 0 && !dep.public || slices.Contains(v.files, imported):
			case imported != nil:
				v.files = append(v.files, imported)
			case !strings.HasPrefix(dep.Value, wellKnown):
				v.incomplete = true
			}
		}
	}
	return v
}

// resolve looks for a field's type from the innermost scope outwards.
func (v visibility) resolve(f *field, in *definition) {
	if f.typeName == "" {
		return
	}
	written, isFull := strings.CutPrefix(f.typeName, ".")
	scope := f.scope
	if isFull {
		scope = ""
	}
	for f.typeName = written; ; scope = scope[:max(0, strings.LastIndex(scope, "."))] {
		if f.target = v.find(join(scope, written)); f.target != nil || scope == "" {
			break
		}
	}
	switch {
	case f.target != nil && f.target.sort == enum:
		f.typeName, f.kind = f.target.fullName, enumKind
		return
	case f.target != nil:
		f.typeName = f.target.fullName
	case !v.incomplete && !strings.Contains(written, "protobuf."):
		in.file.problems = append(in.file.problems, format.Dangling(contract.Text{Value: written, Pos: f.pos}, "names a type that is neither defined nor imported"))
	}
	// What an outside import defines is most likely in the same package.
	if f.target == nil && !isFull && !strings.Contains(written, ".") {
		f.typeName = join(in.file.pkg, written)
	}
	if f.isDelimited && !f.isMap() && !in.isMapEntry {
		f.kind = groupKind
	}
}

func (v visibility) find(fullName string) *definition {
	for _, f := range v.files {
		if d := f.byName[fullName]; d != nil && d.sort <= enum {
			return d
		}
	}
	return nil
}
