// Package catalog finds the contracts in a file tree, and pairs old with new.
package catalog

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"path"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/tree"
)

// A Scope says where contracts are looked for. Content has the last word.
type Scope struct {
	Policy *policy.Policy
	// Anywhere replaces the usual places by all YAML and JSON files.
	Anywhere bool
}

var (
	contractName = regexp.MustCompile(`(?i)(^|[/._-])(odcs|data[_-]?contract)[^/]*$`)
	usualPlace   = regexp.MustCompile(`(?i)(^|/)((data[_-]?)?contracts?|odcs|schemas)/|contract[^/]*$`)
)

// Includes reports whether a file may hold a contract.
func (s Scope) Includes(name string) bool {
	switch {
	case !document.IsDocument(name) || name == policy.Path || s.Policy.Ignore.Match(name):
		return false
	case len(s.Policy.Contracts) > 0:
		return s.Policy.Contracts.Match(name)
	case strings.HasPrefix(name, ".github/") || strings.Contains(name, "node_modules/"):
		return false
	}
	return s.Anywhere || usualPlace.MatchString(name) || contractName.MatchString(name)
}

// Lists reports whether the policy itself names a file as a contract.
func (s Scope) Lists(name string) bool {
	return Relevant(name) && name != policy.Path && s.Policy.Contracts.Match(name) && !s.Policy.Ignore.Match(name)
}

// Relevant reports whether a file of that name can be a contract, the policy, or
// something that a contract refers to. Schemas that are not read count too, so
// that a review can say so.
func Relevant(name string) bool {
	return format.Referable(name) || slices.Contains([]string{".proto", ".avdl"}, strings.ToLower(path.Ext(name)))
}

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
	var unread []string
	for name := range names {
		if _, exists := t[name]; !exists || !scope.Includes(name) {
			continue
		}
		if c.Files[name] = reusable(t, name, known); c.Files[name] == nil {
			unread = append(unread, name)
		}
	}
	files := make([]*File, len(unread))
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
			files[i], err = Read(t, name)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, f := range files {
		f.Plausible = f.Plausible || scope.Lists(f.Path)
		c.Files[f.Path] = f
	}
	return c, nil
}

func reusable(t tree.Tree, name string, known []*Catalog) *File {
	for _, c := range known {
		differs := func(name string) bool { return !tree.Same(c.tree, t, name) }
		if f := c.Files[name]; f != nil && !differs(name) && !slices.ContainsFunc(f.Inputs, differs) {
			return f
		}
	}
	return nil
}

// Sorted returns the files by path.
func (c *Catalog) Sorted() []*File {
	return slices.SortedFunc(maps.Values(c.Files), func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
}

// Contracts returns the contracts of the files.
func Contracts(files []*File) []*contract.Contract {
	var all []*contract.Contract
	for _, f := range files {
		all = append(all, f.Contracts...)
	}
	return all
}
