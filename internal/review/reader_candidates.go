package review

// This file chooses the queries of the repository under review that are worth resolving.

import (
	"bytes"
	"context"
	"slices"

	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/tree"
)

// candidates returns the files of this repository that may read a relation with one of some keys after the merge.
func (rf *readerFinder) candidates(ctx context.Context, keys []string) ([]string, error) {
	paths, err := rf.unknownToIndex(ctx)
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		if read, isResolved := rf.keysRead[name]; isResolved {
			return !intersect(read, keys)
		}
		return !mayName(rf.change.sides.afterFiles[name], keys)
	})
	for _, key := range keys {
		paths = union(paths, rf.indexedPaths[key])
	}
	return paths, nil
}

// noteKeysRead remembers what some queries read after the merge, so that they are no candidates for the contracts that they do not.
func (rf *readerFinder) noteKeysRead(queries []*lineage.Query) {
	for _, q := range queries {
		var keys []string
		for _, read := range q.Reads {
			keys = append(keys, read.Relation.Keys()...)
		}
		rf.keysRead[q.Path] = keys
	}
}

// unknownToIndex returns the queries that may read other relations after the merge than the index says. Without an index, that is all
// of them. With one, to fetch them all would use up the API's budget.
func (rf *readerFinder) unknownToIndex(ctx context.Context) ([]string, error) {
	c := rf.change
	self, isIndexed, err := c.outside.Self(ctx)
	if err != nil {
		return nil, err
	}
	if !isIndexed {
		return rf.afterMerge().Paths(ctx)
	}
	indexed := c.in.governingTree()
	if !c.in.IsDefaultBranch {
		if indexed, err = c.outside.Organisation.Tree(ctx, self); err != nil {
			return nil, err
		}
	}
	return rf.afterMerge().Reached(ctx, tree.Changed(indexed, c.sides.afterFiles))
}

// mayName reports whether a file has one of some names in it, or is a template that could make one. A file that cannot be read is
// left to the resolver, which tells a failed fetch from a fault of the file.
func mayName(file tree.File, names []string) bool {
	text, err := tree.Remember(file.Memo, "lower case", func() ([]byte, error) {
		text, err := file.Read()
		return bytes.ToLower(text), err
	})
	// A zero byte is a sign of UTF-16.
	if err != nil || bytes.ContainsAny(text, "{\x00") {
		return true
	}
	return slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(text, []byte(name)) })
}
