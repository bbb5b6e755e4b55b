package github

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime/debug"
	"strings"

	"github.com/google/go-github/v60/github"
	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/internal/app/cache"
	"github.com/countersign/countersign/internal/tree"
)

// A FileFilter says which files of a commit matter. An App has one filter for its lifetime, since it caches filtered trees.
type FileFilter struct {
	// Keeps reports whether a tree lists a file. It must go by the base name alone, since a cached folder can lie at
	// any path. Links and submodules are always listed.
	Keeps func(name string) bool
	// Prefetches reports whether a listed file is likely to be read, and so worth taking from a commit's archive.
	Prefetches func(path string) bool
	// Follows, if set, reports whether a file is of a sort that is read through the imports of others. There can be very many, so they
	// are taken from the archive only once several have had to be fetched.
	Follows func(path string) bool
}

// A folder is a git tree, less the files that the filter leaves out. It never changes, and commits share it.
type folder struct {
	id      string
	files   []entry
	folders []subfolder
	// unkept holds the subfolders in which the filter keeps no file.
	unkept []unkeptFolder
	// entries and bytes count all that is below it, whether it is kept or not.
	entries, bytes int
	// kept counts the files below it that the filter keeps.
	kept int
}

type subfolder struct {
	name string
	*folder
}

type unkeptFolder struct{ name, id string }

// An entry is a file, a symbolic link or a submodule.
type entry struct {
	name, id        string
	size            int
	link, submodule bool
}

func entryOf(e *github.TreeEntry) entry {
	// The name is copied, so that it does not keep the whole path in memory.
	name := strings.Clone(path.Base(e.GetPath()))
	return entry{name: name, id: e.GetSHA(), size: e.GetSize(), link: e.GetMode() == "120000", submodule: e.GetType() == "commit"}
}

func (e entry) file(read func() ([]byte, error)) tree.File {
	return tree.File{ID: e.id, Size: int64(e.size), Link: e.link, Submodule: e.submodule, Read: read}
}

// Tree returns every file of a commit that the filter keeps, or fails. The contents are fetched under ctx when they
// are read.
func (r *Repo) Tree(ctx context.Context, commit string) (tree.Tree, error) {
	root, err := r.folder(ctx, commit, "")
	if err != nil {
		return nil, err
	}
	c := &contents{repo: r, commit: commit, bytes: root.bytes, files: make(tree.Tree, root.kept)}
	r.addFiles(c.files, root, "", func(name string, e entry) ([]byte, error) { return c.read(ctx, name, e) })
	return c.files, nil
}

// addFiles adds the files of a folder and its subfolders to a tree. Their contents come from read.
func (r *Repo) addFiles(files tree.Tree, f *folder, prefix string, read func(name string, e entry) ([]byte, error)) {
	r.cacheFolder(f)
	for _, e := range f.files {
		files[prefix+e.name] = e.file(func() ([]byte, error) { return read(prefix+e.name, e) })
	}
	for _, sub := range f.folders {
		r.addFiles(files, sub.folder, prefix+sub.name+"/", read)
	}
}

// Prefetch lists a commit's files for a later call of Tree.
func (r *Repo) Prefetch(ctx context.Context, commit string) error {
	_, err := r.folder(ctx, commit, "")
	return err
}

// manyEntries is the size above which a folder is listed level by level, since an edit changes few of its subfolders.
const manyEntries = 2000

// errAbandoned ends a shared listing whose caller has given up. It says nothing about the folder, so the others list it anew.
var errAbandoned = errors.New("the listing was abandoned")

// folder returns the folder of a commit or of a tree that lies at dir. Callers who ask at the same time share one
// listing, since the reviews that a push wakes all ask for its commit.
func (r *Repo) folder(ctx context.Context, id, dir string) (*folder, error) {
	for {
		if f, known := r.app.folders.Get(r.key(id)); known {
			return f, nil
		}
		shared := r.app.fetching.DoChan(fmt.Sprint(r.key(id)), func() (any, error) { return r.listShared(ctx, id, dir) })
		select {
		case result := <-shared:
			if !errors.Is(result.Err, errAbandoned) {
				listed, _ := result.Val.(*folder)
				return listed, result.Err
			}
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return nil, r.wrapError("listing the files", ctx.Err())
		}
	}
}

// listShared lists a folder for all callers that wait for it, under the context of the first.
func (r *Repo) listShared(ctx context.Context, id, dir string) (_ *folder, err error) {
	// DoChan raises a panic again in a goroutine of its own, where it would end the process.
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic while listing the files: %v\n%s", p, debug.Stack())
		}
	}()
	f, err := r.list(ctx, id, dir)
	if err != nil && ctx.Err() != nil {
		return nil, errAbandoned
	}
	return f, r.wrapError("listing the files", err)
}

func (r *Repo) pathKey(dir string) cache.Key { return r.key(r.FullName() + path.Join("/", dir)) }

// cacheFolder must be called for each folder in use. A folder that has left the cache would otherwise still be held by
// its parent, and count towards no budget.
func (r *Repo) cacheFolder(f *folder) {
	const bytesPerEntry = 130
	if _, known := r.app.folders.Get(r.key(f.id)); !known {
		r.app.folders.Add(r.key(f.id), f, bytesPerEntry*(len(f.files)+len(f.folders)+len(f.unkept)))
	}
}

func (r *Repo) list(ctx context.Context, id, dir string) (*folder, error) {
	_, isLarge := r.app.large.Get(r.pathKey(dir))
	listing, _, err := r.api.Git.GetTree(ctx, r.owner, r.name, id, !isLarge)
	if err == nil && listing.GetTruncated() && !isLarge {
		isLarge = true
		listing, _, err = r.api.Git.GetTree(ctx, r.owner, r.name, id, false)
	}
	switch {
	case IsNotFound(err) && dir == "" && r.isEmptyCommit(ctx, id):
		// GitHub finds no tree for a commit without files.
		empty := &folder{id: id}
		r.cacheFolder(empty)
		return empty, nil
	case err != nil:
		return nil, err
	case listing.GetSHA() == "":
		return nil, errors.New("the answer is no tree")
	case listing.GetTruncated():
		return nil, fmt.Errorf("the folder %q has too many entries to be listed", dir)
	}
	l := lister{repo: r, top: dir, byFolder: map[string][]*github.TreeEntry{}, fetched: map[string]*folder{}}
	for _, e := range listing.Entries {
		l.byFolder[path.Dir(e.GetPath())] = append(l.byFolder[path.Dir(e.GetPath())], e)
	}
	if isLarge {
		if err := l.fetchFolders(ctx); err != nil {
			return nil, err
		}
	}
	return l.build(id, "."), nil
}

// A lister makes folders of one listing.
type lister struct {
	repo     *Repo
	top      string
	byFolder map[string][]*github.TreeEntry
	// fetched holds the folders that the listing does not go into.
	fetched map[string]*folder
}

func (l lister) fetchFolders(ctx context.Context) error {
	const concurrency = 4
	entries := l.byFolder["."]
	folders := make([]*folder, len(entries))
	var group errgroup.Group
	group.SetLimit(concurrency)
	for i, e := range entries {
		if e.GetType() == "tree" {
			group.Go(func() (err error) {
				folders[i], err = l.repo.folder(ctx, e.GetSHA(), path.Join(l.top, e.GetPath()))
				return err
			})
		}
	}
	err := group.Wait()
	for i, e := range entries {
		l.fetched[e.GetPath()] = folders[i]
	}
	return err
}

func (l lister) build(id, dir string) *folder {
	r := l.repo
	if f := l.fetched[dir]; f != nil {
		return f
	}
	f, known := r.app.folders.Get(r.key(id))
	if !known {
		f = l.assemble(id, dir)
		r.cacheFolder(f)
	}
	if f.entries > manyEntries {
		r.app.large.Add(r.pathKey(path.Join(l.top, dir)), struct{}{}, 0)
	}
	return f
}

func (l lister) assemble(id, dir string) *folder {
	f := &folder{id: id, entries: len(l.byFolder[dir])}
	for _, e := range l.byFolder[dir] {
		one := entryOf(e)
		f.bytes += one.size
		if e.GetType() != "tree" {
			if one.link || one.submodule || l.repo.app.filter.Keeps(one.name) {
				f.files = append(f.files, one)
				f.kept++
			}
			continue
		}
		below := l.build(one.id, e.GetPath())
		f.entries += below.entries
		f.bytes += below.bytes
		f.kept += below.kept
		if below.kept > 0 {
			f.folders = append(f.folders, subfolder{one.name, below})
		} else {
			f.unkept = append(f.unkept, unkeptFolder{one.name, one.id})
		}
	}
	return f
}
