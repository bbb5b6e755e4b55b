// Package catalog finds the contracts in a file tree, and pairs old with new.
package catalog

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/tree"
)

// A Catalog is the files of a tree that lie in a scope, read.
type Catalog struct {
	Files map[string]*File
	tree  tree.Tree
}

// concurrency bounds the files being fetched at once.
const concurrency = 8

// Load reads the files of t that lie in scope. What one of the known catalogs
// has read from the same inputs is not read again, and so is the same *File.
func Load(t tree.Tree, scope Scope, known ...*Catalog) (*Catalog, error) {
	return LoadOnly(maps.Keys(t), t, scope, known...)
}

// LoadOnly is Load for some of the paths.
func LoadOnly(names iter.Seq[string], t tree.Tree, scope Scope, known ...*Catalog) (*Catalog, error) {
	c := &Catalog{Files: map[string]*File{}, tree: t}
	changed := make([][]string, len(known))
	for i, k := range known {
		changed[i] = slices.DeleteFunc(tree.Changed(k.tree, t), func(name string) bool { return !Relevant(name) })
	}
	var unread []string
	for name := range names {
		if _, exists := t[name]; !exists || !scope.Includes(t, name) {
			continue
		}
		for i, k := range known {
			if f := k.Files[name]; f != nil && tree.Same(k.tree, t, name) && !slices.ContainsFunc(changed[i], f.Inputs.Include) {
				c.Files[name] = f
				break
			}
		}
		if c.Files[name] == nil {
			unread = append(unread, name)
		}
	}
	files, workspace := make([]*File, len(unread)), format.NewWorkspace(t)
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(concurrency)
	for i, name := range unread {
		if failed.Err() != nil {
			break
		}
		group.Go(func() (err error) {
			// In this goroutine a reader's bug would end the process, out of any caller's reach.
			defer func() {
				if p := recover(); p != nil {
					err = fmt.Errorf("panic while reading %s: %v\n%s", contract.Quote(name), p, debug.Stack())
				}
			}()
			files[i], err = read(workspace, name, scope.formats(t, name))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, f := range files {
		f.Plausible = f.Plausible || !f.recognised && scope.Lists(f.Path)
		c.Files[f.Path] = f
	}
	return c, nil
}

// Sorted returns the files by path.
func (c *Catalog) Sorted() []*File {
	return slices.SortedFunc(maps.Values(c.Files), func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
}

// Bytes estimates the memory that the catalog takes.
func (c *Catalog) Bytes() int {
	const perPath, perByteRead = 200, 12
	bytes := perPath * len(c.tree)
	for name, f := range c.Files {
		if len(f.Contracts) > 0 {
			bytes += perByteRead*int(c.tree[name].Size) + perPath*len(f.Inputs.Paths)
		}
	}
	return bytes
}

// Inputs returns the paths that were looked at in reading some other file.
func (c *Catalog) Inputs() map[string]bool {
	inputs := map[string]bool{}
	for _, f := range c.Files {
		for name := range f.Inputs.Paths {
			inputs[name] = inputs[name] || name != f.Path
		}
	}
	return inputs
}

// Contracts returns the contracts of the files.
func Contracts(files []*File) []*contract.Contract {
	var all []*contract.Contract
	for _, f := range files {
		all = append(all, f.Contracts...)
	}
	return all
}
