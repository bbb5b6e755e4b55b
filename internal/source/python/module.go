package python

// This file fetches modules, and finds the one that an import means.

import (
	"embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
)

// A module is a parsed file.
type module struct {
	// path is empty for the outline of a library.
	path string
	text string
	*syntax.File
}

// load returns the scope of a file, which is empty if there is none or it cannot be had.
func (r *reader) load(name string) *scope {
	if s := r.modules[name]; s != nil {
		return s
	}
	m := r.fetch(name)
	r.steps += stepsPerByte * len(m.text)
	r.modules[name] = r.newScope(m, place{}, m.Body)
	if m.Fault != nil {
		r.doubts = append(r.doubts, schema.Doubt{
			Pos: contract.Position{Path: name, Line: m.Fault.Line, Column: 1}, IsFault: true, Names: schema.NamesIn(m.text),
			Reason: "the file does not parse, since " + m.Fault.Cause, Text: m.line(m.Fault.Line),
		})
	}
	return r.modules[name]
}

func (r *reader) fetch(name string) *module {
	empty := &module{path: name, File: &syntax.File{}}
	file, exists := r.files[name]
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	if !exists || r.err != nil {
		return empty
	}
	m, err := tree.Remember(file.Memo, "python "+name, func() (*module, error) {
		data, err := document.Fetch(name, file)
		text := string(document.Decode(data))
		return &module{name, text, syntax.Parse(text)}, err
	})
	if problem, isFault := contract.AsProblem(err); isFault {
		reason := strings.TrimSuffix(strings.ToLower(problem.Message[:1])+problem.Message[1:], ".")
		r.doubts = append(r.doubts, schema.Doubt{Pos: problem.Pos, Reason: reason, IsFault: true, Text: name, MayChangeAny: true})
		return empty
	}
	if err != nil {
		r.err = err
		return empty
	}
	return m
}

func (m *module) line(number int) string {
	for line := range strings.Lines(m.text) {
		if number--; number == 0 {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// A layout is the names of a tree's Python files.
type layout struct {
	files tree.Tree
	// stems has the paths of modules, without their ending, and of the folders above them.
	stems map[string]bool
	// byName has the same paths by their last part.
	byName map[string][]string
}

func layoutOf(files tree.Tree) layout {
	l := layout{files, map[string]bool{}, map[string][]string{}}
	for name := range files {
		stem, isPython := strings.CutSuffix(name, ".py")
		for ; isPython && stem != "." && !l.stems[stem]; stem = path.Dir(stem) {
			l.stems[stem] = true
			l.byName[path.Base(stem)] = append(l.byName[path.Base(stem)], stem)
		}
	}
	return l
}

func (l layout) has(name string) bool {
	_, exists := l.files[name]
	return exists
}

func (l layout) isPackage(folder string) bool { return l.has(path.Join(folder, "__init__.py")) }

// fileOf returns the file that holds the names of a module or a package.
func (l layout) fileOf(stem string) string {
	if !l.isPackage(stem) && l.has(stem+".py") {
		return stem + ".py"
	}
	return path.Join(stem, "__init__.py")
}

// nearestFirst sorts paths by how many folders they share with a file, and then the shorter first.
func nearestFirst(paths []string, file string) []string {
	return slices.SortedFunc(slices.Values(paths), func(a, b string) int {
		if nearer := sharedFolders(b, file) - sharedFolders(a, file); nearer != 0 {
			return nearer
		}
		if shorter := strings.Count(a, "/") - strings.Count(b, "/"); shorter != 0 {
			return shorter
		}
		return strings.Compare(a, b)
	})
}

func sharedFolders(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return strings.Count(a[:n], "/")
}

// wellKnown are the modules that no file of a repository is taken for, whatever it is called.
var wellKnown = strings.Fields(`abc collections dataclasses datetime decimal django enum flask_sqlalchemy functools numpy pandas pandera
	pydantic re sqlalchemy sqlmodel typing typing_extensions uuid`)

// importModule returns the module that a file means by a dotted name.
func (r *reader) importModule(from, dotted string) value {
	name := strings.TrimLeft(dotted, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	if dots := len(dotted) - len(name); dots > 0 {
		if stem := path.Join(from, strings.Repeat("../", dots), relative); stem == "." || r.stems[stem] {
			return value{kind: moduleKind, text: stem}
		}
		return symbolValue(dotted)
	}
	top, _, _ := strings.Cut(name, ".")
	if from == "" || slices.Contains(wellKnown, top) {
		return symbolValue(name)
	}
	// Python looks in the folders that are no packages. Many projects also put one that is on their path, such as apps.
	var fallback string
	for _, stem := range r.nearestNamed(top, from) {
		root := path.Dir(stem)
		switch candidate := path.Join(root, relative); {
		case !r.stems[candidate] || isForeign(stem) && !tree.IsBelow(from, root):
		case root == "." || !r.isPackage(root):
			return value{kind: moduleKind, text: candidate}
		case fallback == "" && tree.IsBelow(from, root) && r.fileOf(candidate) != from:
			fallback = candidate
		}
	}
	if fallback != "" {
		return value{kind: moduleKind, text: fallback}
	}
	return symbolValue(name)
}

// nearestNamed returns the modules and folders of a name, those first that lie beside a folder above a file.
func (r *reader) nearestNamed(name, file string) []string {
	if !r.spend(len(r.byName[name])) {
		return nil
	}
	var beside, elsewhere []string
	for _, stem := range nearestFirst(r.byName[name], file) {
		switch root := path.Dir(stem); {
		case root == "." || tree.IsBelow(file, root):
			beside = append(beside, stem)
		case !r.has(stem+".py") || path.Base(root) == "src":
			elsewhere = append(elsewhere, stem)
		}
	}
	// The innermost root comes first, as in a repository that has several services.
	slices.SortStableFunc(beside, func(a, b string) int { return len(b) - len(a) })
	return append(beside, elsewhere...)
}

// moduleMember returns what a module or a package has under a name.
func (r *reader) moduleMember(stem, name string) value {
	s := r.load(r.fileOf(stem))
	own := absent
	if index, isBound := s.lastBinding(name, len(s.body)); isBound && !s.isPending[index] {
		own = r.bound(s, index)
	}
	switch below := path.Join(stem, name); {
	case own.kind != absentKind:
		return own
	case r.stems[below]:
		return value{kind: moduleKind, text: below}
	}
	return r.starred(s, name, map[*scope]bool{})
}

// starred looks for a name in the modules that a scope imports all of. A library is taken to have it only if no module does.
func (r *reader) starred(s *scope, name string, seen map[*scope]bool) value {
	seen[s] = true
	guess := absent
	for _, from := range r.starSources(s, name) {
		if from.kind != moduleKind {
			guess = guess.or(r.attribute(from, name))
			continue
		}
		other := r.load(r.fileOf(from.text))
		if index, isBound := other.lastBinding(name, len(other.body)); isBound && !other.isPending[index] {
			return r.bound(other, index)
		}
		if seen[other] || !r.spend(1) {
			continue
		}
		if found := r.starred(other, name, seen); found.kind == symbolKind {
			guess = found
		} else if found.kind != absentKind {
			return found
		}
	}
	return guess
}

// starSources returns the modules that a scope imports all of, the last first. To save fetches, one that is called
// like the name goes ahead.
func (r *reader) starSources(s *scope, name string) []value {
	if !r.spend(len(s.bindings["*"])) {
		return nil
	}
	var alike, others []value
	for _, index := range slices.Backward(s.bindings["*"]) {
		if from := r.bound(s, index); from.kind == moduleKind && isCalledLike(from.text, name) {
			alike = append(alike, from)
		} else {
			others = append(others, from)
		}
	}
	return append(alike, others...)
}

// isCalledLike reports whether a file's name suggests that it declares a class or a table, as order_lines.py does OrderLine.
func isCalledLike(file, name string) bool {
	plain := func(s string) string { return strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(s, "_", "")), "s") }
	return plain(strings.TrimSuffix(path.Base(file), ".py")) == plain(name)
}

// outlineFiles say, for each of the commonest libraries, which columns its bases and its fields make.
//
//go:embed outlines/*.pyi
var outlineFiles embed.FS

var outlines = sync.OnceValue(func() map[string]*module {
	all := map[string]*module{}
	entries, _ := outlineFiles.ReadDir("outlines")
	for _, entry := range entries {
		text, _ := outlineFiles.ReadFile("outlines/" + entry.Name())
		all[strings.TrimSuffix(entry.Name(), ".pyi")] = &module{File: syntax.Parse(string(text))}
	}
	return all
})

// libraryMember returns the class that a library's outline has under a name, or else a symbol.
func (r *reader) libraryMember(of value, name string) value {
	if m := outlines()[of.library()]; m != nil {
		if r.outlines[m] == nil {
			r.outlines[m] = r.newScope(m, place{}, m.Body)
		}
		if index, isBound := r.outlines[m].lastBinding(name, len(m.Body)); isBound && m.Body[index].Kind == syntax.Class {
			return r.bound(r.outlines[m], index)
		}
	}
	return symbolValue(of.text + "." + name)
}
