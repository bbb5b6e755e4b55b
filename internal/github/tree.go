package github

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/google/go-github/v60/github"

	"github.com/countersign/countersign/internal/tree"
)

// An entry is a file of a commit.
type entry struct {
	path, id string
	size     int
	link     bool
}

// Tip returns the commit that a branch points to now. A pull request's own record
// of its base is a stale snapshot.
func (r *Repo) Tip(ctx context.Context, branch string) (string, error) {
	ref, _, err := r.api.Git.GetRef(ctx, r.owner, r.name, "heads/"+branch)
	if err == nil && ref.GetObject().GetSHA() == "" {
		err = errors.New("the answer names no commit")
	}
	return ref.GetObject().GetSHA(), r.fail("looking up the base branch", err)
}

// MergeBase returns the commit at which head left base.
func (r *Repo) MergeBase(ctx context.Context, base, head string) (string, error) {
	comparison, _, err := r.api.Repositories.CompareCommits(ctx, r.owner, r.name, base, head, &github.ListOptions{PerPage: 1})
	if err == nil && comparison.GetMergeBaseCommit().GetSHA() == "" {
		err = errors.New("the answer names no merge base")
	}
	return comparison.GetMergeBaseCommit().GetSHA(), r.fail("looking for the merge base", err)
}

// Tree returns all the files of a commit, or fails. They are fetched under ctx
// when they are read.
func (r *Repo) Tree(ctx context.Context, commit string) (tree.Tree, error) {
	key := r.FullName() + "@" + commit
	entries, ok := r.app.trees.get(key)
	if !ok {
		var err error
		if entries, err = r.listTree(ctx, commit, ""); err != nil {
			return nil, r.fail("listing the files", err)
		}
		const bytesPerEntry = 160
		r.app.trees.add(key, entries, len(entries)*bytesPerEntry)
	}
	t := make(tree.Tree, len(entries))
	for _, e := range entries {
		t[e.path] = r.file(ctx, e)
	}
	return t, nil
}

// listTree takes a tree in one call where it can, and folder by folder where
// GitHub cuts the listing short.
func (r *Repo) listTree(ctx context.Context, id, dir string) ([]entry, error) {
	listing, _, err := r.api.Git.GetTree(ctx, r.owner, r.name, id, true)
	descend := listing.GetTruncated()
	if err == nil && descend {
		listing, _, err = r.api.Git.GetTree(ctx, r.owner, r.name, id, false)
	}
	switch {
	case err != nil:
		return nil, err
	case listing.GetSHA() == "":
		return nil, errors.New("the answer is no tree")
	case listing.GetTruncated():
		return nil, fmt.Errorf("the folder %q has too many entries to be listed", dir)
	}
	var entries []entry
	for _, e := range listing.Entries {
		name := path.Join(dir, e.GetPath())
		if e.GetType() == "blob" {
			entries = append(entries, entry{path: name, id: e.GetSHA(), size: e.GetSize(), link: e.GetMode() == "120000"})
		} else if e.GetType() == "tree" && descend {
			below, err := r.listTree(ctx, e.GetSHA(), name)
			if err != nil {
				return nil, err
			}
			entries = append(entries, below...)
		}
	}
	return entries, nil
}

func (r *Repo) file(ctx context.Context, e entry) tree.File {
	return tree.File{ID: e.id, Size: int64(e.size), Link: e.link, Read: func() ([]byte, error) {
		if data, ok := r.app.blobs.get(e.id); ok {
			return data, nil
		}
		data, _, err := r.api.Git.GetBlobRaw(ctx, r.owner, r.name, e.id)
		if err == nil && len(data) != e.size {
			err = fmt.Errorf("got %d of the %d bytes of blob %s", len(data), e.size, e.id)
		}
		if err != nil {
			return nil, r.fail("fetching a file", err)
		}
		r.app.blobs.add(e.id, data, len(data))
		return data, nil
	}}
}
