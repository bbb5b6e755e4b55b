package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/review/consumers"
)

// A QueryFile is a file of SQL or LookML on a repository's default branch, with what it reads. It is stored as JSON.
type QueryFile struct {
	Path string `json:"path"`
	// Unit is the digest of the [lineage.Unit] that the file was read in.
	Unit    string         `json:"unit"`
	Project string         `json:"project,omitempty"`
	Model   string         `json:"model,omitempty"`
	Owners  []string       `json:"owners,omitempty"`
	Reads   []lineage.Read `json:"reads,omitempty"`
	// Creates has the tables that the file creates, and OwnTables those that it reads and that a file of its repository creates.
	Creates   []lineage.Relation `json:"creates,omitempty"`
	OwnTables []lineage.Relation `json:"own_tables,omitempty"`
	// Drops has the tables that the file drops or renames.
	Drops []lineage.Relation `json:"drops,omitempty"`
}

// QueryFiles are the query files of one repository, by path.
type QueryFiles map[string]QueryFile

// keys returns the names under which the relations that a file reads are looked up.
func (f QueryFile) keys() []string {
	var keys []string
	for _, read := range f.Reads {
		keys = append(keys, read.Relation.Keys()...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// readsOf returns the file's reads of the relations that have one of some keys.
func (f QueryFile) readsOf(isWanted func(key string) bool) []lineage.Read {
	return slices.DeleteFunc(slices.Clone(f.Reads), func(read lineage.Read) bool {
		return !slices.ContainsFunc(read.Relation.Keys(), isWanted)
	})
}

// meaningFor returns the file as far as it bears on the verdicts about the relations of one key. Lines do not.
func (f QueryFile) meaningFor(key string) QueryFile {
	f.Unit, f.Creates, f.Drops = "", nil, nil
	f.Reads = f.readsOf(func(other string) bool { return other == key })
	for i, read := range f.Reads {
		f.Reads[i] = lineage.Read{Relation: read.Relation, All: read.All}
		for _, column := range read.Columns {
			f.Reads[i].Columns = append(f.Reads[i].Columns, lineage.Column{Name: column.Name})
		}
		slices.SortFunc(f.Reads[i].Columns, func(a, b lineage.Column) int { return cmp.Compare(a.Name, b.Name) })
	}
	return f
}

// indexKey stands for a user's text in an indexed column, where PostgreSQL takes neither a long text nor a zero byte.
func indexKey(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// QueryFiles returns the query files of a repository.
func (q Queries) QueryFiles(ctx context.Context, repository int64) (QueryFiles, error) {
	rows, err := list(ctx, q, func(f *QueryFile) []any { return []any{asJSON(f)} },
		`SELECT body FROM query_files WHERE repository_id = $1`, repository)
	files := make(QueryFiles, len(rows))
	for _, f := range rows {
		files[f.Path] = f
	}
	return files, err
}

// ReplaceQueryFiles replaces the query files of a repository, which were those before. It returns the open pull requests that the
// difference affects.
func (q Queries) ReplaceQueryFiles(ctx context.Context, repository IndexedRepository, before, after QueryFiles) ([]Key, error) {
	either := maps.Clone(after)
	maps.Copy(either, before)
	isChanged := map[string]bool{}
	for path := range either {
		old, current := before[path], after[path]
		if reflect.DeepEqual(old, current) {
			continue
		}
		if err := q.replaceQueryFile(ctx, repository.ID, old, current); err != nil {
			return nil, err
		}
		for _, key := range slices.Concat(old.keys(), current.keys()) {
			if !reflect.DeepEqual(old.meaningFor(key), current.meaningFor(key)) {
				isChanged[indexKey(key)] = true
			}
		}
	}
	return q.pullsDependingOnReaders(ctx, repository.Installation, isChanged)
}

// replaceQueryFile stores one file. The zero value stands for a file that does not exist.
func (q Queries) replaceQueryFile(ctx context.Context, repository int64, old, current QueryFile) error {
	path := indexKey(cmp.Or(old.Path, current.Path))
	if !slices.Equal(old.keys(), current.keys()) {
		if err := q.replaceRelations(ctx, repository, path, current.keys()); err != nil {
			return err
		}
	}
	if current.Path == "" {
		return q.exec(ctx, `DELETE FROM query_files WHERE repository_id = $1 AND path_key = $2`, repository, path)
	}
	return q.exec(ctx, `
		INSERT INTO query_files (repository_id, path_key, body) VALUES ($1, $2, $3)
		ON CONFLICT (repository_id, path_key) DO UPDATE SET body = $3`, repository, path, asJSON(&current))
}

func (q Queries) replaceRelations(ctx context.Context, repository int64, path string, keys []string) error {
	if err := q.exec(ctx, `DELETE FROM query_relations WHERE repository_id = $1 AND path_key = $2`, repository, path); err != nil {
		return err
	}
	for _, key := range keys {
		err := q.exec(ctx, `INSERT INTO query_relations (repository_id, path_key, relation_key) VALUES ($1, $2, $3)`,
			repository, path, indexKey(key))
		if err != nil {
			return err
		}
	}
	return nil
}

func (q Queries) deleteQueryFiles(ctx context.Context, repository int64) error {
	return errors.Join(
		q.exec(ctx, `DELETE FROM query_relations WHERE repository_id = $1`, repository),
		q.exec(ctx, `DELETE FROM query_files WHERE repository_id = $1`, repository),
	)
}

// A reader is a query file with the repository that it lies in.
type reader struct {
	IndexedRepository
	file QueryFile
}

// Readings returns what the repositories of an installation read of the relations that have one of some keys. They are in the
// order of their repositories' ids, and then of their paths.
func (q Queries) Readings(ctx context.Context, installation int64, keys []string) ([]consumers.Reading, error) {
	const keysPerStatement = 200
	var readers []reader
	for some := range slices.Chunk(keys, keysPerStatement) {
		found, err := q.readersOf(ctx, installation, some)
		if err != nil {
			return nil, err
		}
		readers = append(readers, found...)
	}
	isWanted := map[string]bool{}
	for _, key := range keys {
		isWanted[key] = true
	}
	compare := func(a, b reader) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.file.Path, b.file.Path)) }
	slices.SortFunc(readers, compare)
	var readings []consumers.Reading
	for _, r := range slices.CompactFunc(readers, func(a, b reader) bool { return compare(a, b) == 0 }) {
		for _, read := range r.file.readsOf(func(key string) bool { return isWanted[key] }) {
			readings = append(readings, consumers.Reading{
				Home: r.Home(), Branch: r.DefaultBranch,
				Path: r.file.Path, Project: r.file.Project, Model: r.file.Model, Owners: r.file.Owners, Read: read,
				IsOfOwnTable: slices.Contains(r.file.OwnTables, read.Relation),
			})
		}
	}
	return readings, nil
}

func (q Queries) readersOf(ctx context.Context, installation int64, keys []string) ([]reader, error) {
	args, placeholders := []any{installation}, make([]string, len(keys))
	for i, key := range keys {
		args = append(args, indexKey(key))
		placeholders[i] = fmt.Sprint("$", len(args))
	}
	columns := func(r *reader) []any {
		return []any{&r.ID, &r.Owner, &r.Name, &r.Private, &r.DefaultBranch, asJSON(&r.file)}
	}
	return list(ctx, q, columns, `
		SELECT r.id, r.owner, r.name, r.is_private, r.default_branch, f.body
		FROM (
			SELECT DISTINCT repository_id, path_key FROM query_relations WHERE relation_key IN (`+strings.Join(placeholders, ", ")+`)
		) k CROSS JOIN repositories r CROSS JOIN query_files f
		WHERE r.id = k.repository_id AND r.installation_id = $1 AND NOT r.is_dormant
			AND f.repository_id = k.repository_id AND f.path_key = k.path_key`, args...)
}
