package lineage

import (
	"context"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/lineage/lookml"
	"github.com/countersign/countersign/internal/tree"
)

// Options say what a Reader cannot tell from the files.
type Options struct {
	// Warehouse names the dialect where no dbt profile does. It may be empty.
	Warehouse string
	// ColumnsOf returns the columns of a relation that no model or seed builds, or nil if they are not known. It may be nil.
	ColumnsOf func(Relation) []string
	// Earlier reads an earlier state of the tree, and may be nil. With it, a ref also has the columns that its model has lost since,
	// so that a star or a bare name is still seen to read those.
	Earlier *Reader
}

// A Reader resolves the queries of one tree. It reads a file only when a result needs it, and each once. It is safe for concurrent use.
type Reader struct {
	files   tree.Tree
	options Options
	// names returns, sorted, the paths of the files that may be needed.
	// lookMLNames returns those of them that are LookML.
	names, lookMLNames func() []string

	// Each of these holds, by a file's path, what has been made of that file.
	texts       cache[content]
	projects    cache[*project]
	profiles    cache[map[string]string]
	variables   cache[*document.Node]
	properties  cache[*properties]
	macros      cache[*macroFile]
	seeds       cache[[]Column]
	lookMLFiles cache[*lookml.File]
	// lookMLIndex finds what the files of LookML define.
	lookMLIndex lookMLIndex
	// data holds what fromyaml() has made of each text, since a macro gives it the same one for every model.
	data tree.Memo
	// resolved holds a *resolution for each path.
	resolved sync.Map
	// searches holds a searchResult for each wanted.
	searches sync.Map
	// catalogues holds a catalogue for each project and sort of file.
	catalogues sync.Map
	// queries holds each Query that was returned, and paths the Paths, since a review asks for them once for each broken contract.
	queries sync.Map
	paths   atomic.Pointer[[]string]
}

// NewReader returns a reader that has read nothing yet.
func NewReader(files tree.Tree, options Options) *Reader {
	r := &Reader{files: files, options: options, names: sync.OnceValue(func() (names []string) {
		for name, file := range files {
			if !file.Link && !file.Submodule && MayNeed(path.Base(name)) {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		return names
	})}
	r.lookMLNames = sync.OnceValue(func() []string {
		return slices.DeleteFunc(slices.Clone(r.names()), func(name string) bool { return !document.HasEnding(name, lookMLEnding) })
	})
	return r
}

// Paths returns, sorted, the files that hold queries. It reads the YAML of dbt projects, and what their hooks and snapshots need.
func (r *Reader) Paths(ctx context.Context) ([]string, error) {
	l := r.newLookup(ctx)
	if known := r.paths.Load(); known != nil && l.err == nil {
		return slices.Clone(*known), nil
	}
	var paths []string
	for _, name := range r.names() {
		if _, role := l.roleOf(name); role != noQuery && (role != yamlFile || l.resolve(name) != nil) {
			paths = append(paths, name)
		}
	}
	if l.err != nil {
		return nil, l.err
	}
	r.paths.Store(&paths)
	return slices.Clone(paths), nil
}

// Query resolves one of the Paths, and returns nil for any other. A fault in a file is an Unknown, so an error is a failed fetch
// or the end of the context. The slices of the result are shared, and must not be changed.
func (r *Reader) Query(ctx context.Context, name string) (*Query, error) {
	if known, isKnown := r.queries.Load(name); isKnown && ctx.Err() == nil {
		q := known.(Query)
		return &q, nil
	}
	l := r.newLookup(ctx)
	found := l.resolve(name)
	if l.err != nil || found == nil {
		return nil, l.err
	}
	q := found.Query
	q.Inputs = slices.DeleteFunc(l.inputPaths(), func(input string) bool { return input == name })
	r.queries.Store(name, q)
	return &q, nil
}

// ModelPath returns the file that builds a model of the dbt project in a folder, or "" if there is none. Of a model with versions it
// is the latest, and NAME_vN asks for another.
func (r *Reader) ModelPath(ctx context.Context, project, model string) (string, error) {
	l := r.newLookup(ctx)
	name := l.modelFile(l.project(path.Clean(project)), model, "")
	if l.err != nil {
		return "", l.err
	}
	return name, nil
}

// MayNeed reports whether a Reader may look at a file of that base name.
func MayNeed(base string) bool {
	return MayHoldQuery(base) || document.HasEnding(base, ".yml", ".yaml", ".csv", ".py")
}

// MayHoldQuery reports whether a file of that base name can be among the Paths wherever it lies. Beyond those, the Paths have only the
// Python and the YAML of dbt projects, which it leaves out so that a repository with no such project need not be read.
func MayHoldQuery(base string) bool {
	return format.IsSQL(base) || document.HasEnding(base, lookMLEnding)
}
