package worker

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/app/github"
	"github.com/countersign/countersign/internal/app/store"
	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/tree"
)

// A queryUpdate is what the index holds of a repository's queries, and what it should hold.
type queryUpdate struct{ before, after store.QueryFiles }

// readQueries finds out what the SQL, dbt models and LookML of a commit read. It fetches only the units that have changed.
func (ix *indexer) readQueries(ctx context.Context, snapshot github.Snapshot, repository int64) (queryUpdate, error) {
	before, err := ix.store.QueryFiles(ctx, repository)
	if err != nil {
		return queryUpdate{}, err
	}
	after, changed := carryOver(before, lineage.Units(snapshot.Files))
	changed, err = snapshot.Download(ctx, changed)
	if err != nil {
		return queryUpdate{}, err
	}
	if err := resolveQueries(ctx, changed, after); err != nil {
		return queryUpdate{}, err
	}
	markOwnTables(after)
	return queryUpdate{before, after}, assignOwners(snapshot.Files, after)
}

// carryOver returns an entry for each file that may hold a query. Those of unchanged units are as before. The others read nothing
// yet, and the files of their units are returned as changed.
func carryOver(before store.QueryFiles, units []lineage.Unit) (after store.QueryFiles, changed tree.Tree) {
	after, changed = store.QueryFiles{}, tree.Tree{}
	for _, unit := range units {
		digest, isChanged := unit.Digest(), false
		for name := range unit.Files {
			switch {
			// A unit has Python and YAML only for a dbt project, where they may hold models, snapshots and hooks.
			case strings.EqualFold(path.Ext(name), ".csv"):
			case before[name].Unit == digest:
				after[name] = before[name]
			default:
				after[name], isChanged = store.QueryFile{Path: name, Unit: digest}, true
			}
		}
		if isChanged {
			maps.Copy(changed, unit.Files)
		}
	}
	return after, changed
}

// resolveQueries fills in the entries of the queries among some files.
func resolveQueries(ctx context.Context, files tree.Tree, entries store.QueryFiles) error {
	reader := lineage.NewReader(files, lineage.Options{})
	paths, err := reader.Paths(ctx)
	if err != nil {
		return err
	}
	for _, name := range paths {
		query, err := reader.Query(ctx, name)
		if err != nil {
			return err
		}
		if entry, isListed := entries[name]; isListed && query != nil && !query.Disabled {
			entry.Project, entry.Model, entry.Reads, entry.Creates = query.Project, query.Model, query.Reads, query.Creates
			entry.Drops = query.Drops
			entries[name] = entry
		}
	}
	return nil
}

// markOwnTables notes in each entry which of the tables that it reads are created by its repository.
func markOwnTables(entries store.QueryFiles) {
	own := lineage.OwnTables{}
	for _, entry := range entries {
		own.Add(entry.Path, entry.Creates, entry.Drops)
	}
	for name, entry := range entries {
		entry.OwnTables = nil
		for _, read := range entry.Reads {
			if own.Include(read.Relation) {
				entry.OwnTables = append(entry.OwnTables, read.Relation)
			}
		}
		entries[name] = entry
	}
}

// assignOwners gives each entry that reads something its code owners.
func assignOwners(files tree.Tree, entries store.QueryFiles) error {
	readers := slices.DeleteFunc(slices.Collect(maps.Values(entries)), func(entry store.QueryFile) bool { return len(entry.Reads) == 0 })
	if len(readers) == 0 {
		return nil
	}
	owners, err := review.ReadCodeOwners(files)
	if err != nil {
		return err
	}
	for _, entry := range readers {
		entry.Owners = owners.Of(entry.Path)
		entries[entry.Path] = entry
	}
	return nil
}

func (ix *indexer) saveQueries(ctx context.Context, tx store.Tx, listed store.IndexedRepository, update queryUpdate) error {
	affected, err := tx.ReplaceQueryFiles(ctx, listed, update.before, update.after)
	if err != nil {
		return err
	}
	return ix.scheduler.wake(ctx, tx, asConsequence, affected...)
}
