package github

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/tree"
)

// contents fetches the files of a commit as they are read. Once several have had to be fetched, the rest come from the
// commit's archive, which costs one call.
type contents struct {
	repo   *Repo
	commit string
	files  tree.Tree
	// bytes is the size of the whole commit.
	bytes   int
	misses  atomic.Int32
	archive sync.Once
	// followedMisses and followedArchive are the same for the files that the filter Follows.
	followedMisses  atomic.Int32
	followedArchive sync.Once
}

// These decide whether an archive is worth its download.
const (
	// singleFetches is how many files are fetched one by one before the archive is considered.
	singleFetches = 2
	// fewestMissing is how many files the archive must supply, and fewestWhenCold how many in a small commit of which nothing is cached.
	fewestMissing    = 5
	fewestWhenCold   = 2
	smallCommitBytes = 8 << 20
	mostMissingBytes = blobBytes / 2
	mostArchiveBytes = 128 << 20
)

func (c *contents) read(ctx context.Context, name string, e entry) ([]byte, error) {
	if _, known := c.repo.app.blobs.Get(c.repo.key(e.id)); !known {
		c.noteMiss(ctx, name)
	}
	return c.repo.blob(ctx, e.id, e.size)
}

// noteMiss counts a file that was not cached, and fetches the archive when that pays. It ignores a failure, since a
// file that the archive does not supply is fetched by itself.
func (c *contents) noteMiss(ctx context.Context, name string) {
	filter := c.repo.app.filter
	switch misses := c.misses.Add(1); {
	case filter.Follows != nil && filter.Follows(name) && c.followedMisses.Add(1) > singleFetches:
		isWanted := func(name string) bool { return filter.Prefetches(name) || filter.Follows(name) }
		c.followedArchive.Do(func() { _ = c.fetchArchive(ctx, isWanted, fewestMissing) })
	case name == policy.Path && c.bytes <= smallCommitBytes:
		// Where even the policy is not at hand, the contracts will be missed next.
		c.archive.Do(func() { _ = c.fetchArchive(ctx, filter.Prefetches, fewestWhenCold) })
	case misses > singleFetches:
		c.archive.Do(func() { _ = c.fetchArchive(ctx, filter.Prefetches, fewestMissing) })
	}
}

func (r *Repo) blob(ctx context.Context, id string, size int) ([]byte, error) {
	if data, known := r.app.blobs.Get(r.key(id)); known {
		return data, nil
	}
	data, _, err := r.api.Git.GetBlobRaw(ctx, r.owner, r.name, id)
	if err == nil && len(data) != size {
		err = fmt.Errorf("got %d of the %d bytes of blob %s", len(data), size, id)
	}
	if err != nil {
		return nil, r.wrapError("fetching a file", err)
	}
	r.app.blobs.Add(r.key(id), data, len(data))
	return data, nil
}

// missing returns the files that are worth taking from the archive, and their total size.
func (c *contents) missing(isLikelyRead func(path string) bool) (files tree.Tree, bytes int64) {
	const largest = 1 << 20
	files = tree.Tree{}
	for name, f := range c.files {
		isWanted := f.Link || (!f.Submodule && isLikelyRead(name))
		if !isWanted || f.Size > largest {
			continue
		}
		if _, known := c.repo.app.blobs.Get(c.repo.key(f.ID)); !known {
			files[name] = f
			bytes += f.Size
		}
	}
	return files, bytes
}

// fetchArchive downloads the commit's archive into the cache, unless it is too large or supplies fewer than fewest
// files.
func (c *contents) fetchArchive(ctx context.Context, isLikelyRead func(path string) bool, fewest int) error {
	missing, bytes := c.missing(isLikelyRead)
	if len(missing) < fewest || bytes > mostMissingBytes || c.bytes > mostArchiveBytes {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*callTimeout)
	defer cancel()
	return c.repo.readArchive(ctx, c.commit, 4*mostArchiveBytes, missing, func(string, []byte) {})
}
