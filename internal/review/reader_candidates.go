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
	if rf.unindexed == nil {
		names, err := rf.unknownToIndex(ctx)
		if err != nil {
			return nil, err
		}
		rf.unindexed = make([]queryText, len(names))
		for i, name := range names {
			rf.unindexed[i] = textOfQuery(name, rf.change.sides.afterFiles[name])
		}
	}
	var paths []string
	for _, q := range rf.unindexed {
		if read, isResolved := rf.keysRead[q.path]; isResolved && intersect(read, keys) || !isResolved && q.mayName(keys) {
			paths = append(paths, q.path)
		}
	}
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

// A queryText is a file of queries in lower case, which is read once however many contracts break.
type queryText struct {
	path string
	text []byte
	// mayNameAny is set for a template, and for a file that cannot be read. The resolver tells a failed fetch from a fault of the file.
	mayNameAny bool
}

func textOfQuery(path string, file tree.File) queryText {
	text, err := tree.Remember(file.Memo, "lower case", func() ([]byte, error) {
		text, err := file.Read()
		return bytes.ToLower(text), err
	})
	// A zero byte is a sign of UTF-16.
	return queryText{path: path, text: text, mayNameAny: err != nil || bytes.ContainsAny(text, "{\x00")}
}

func (q queryText) mayName(names []string) bool {
	return q.mayNameAny || slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(q.text, []byte(name)) })
}
