package review

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/consumers"
	"github.com/countersign/countersign/internal/tree"
)

// A readerFinder finds the queries that read the contracts of a change. It reads nothing until it is asked, and remembers what it has.
// Other repositories count as the index has them, and this one as the merge would leave it.
type readerFinder struct {
	change     *change
	binder     func() *consumers.Binder
	codeOwners func() (CodeOwners, error)
	// isMigration tells the files that are no readers, whatever they read.
	isMigration func() func(name string) bool
	// onBase and afterMerge resolve this repository's queries. They know no columns of contracts, so a star stays one.
	onBase, afterMerge func() *lineage.Reader

	// elsewhere has an entry for each key that was looked up: the readings in the other repositories that the policy admits.
	elsewhere map[string][]consumers.Reading
	// indexedPaths has, by key, the files of this repository that the index lists.
	indexedPaths map[string][]string
	// unindexed has the queries of this repository for which the index does not speak. It is nil until they are needed.
	unindexed []queryText
	known     map[*contract.Contract][]consumers.Reader
	// keysRead has, by path, the keys of all that a query which was resolved reads after the merge.
	keysRead map[string][]string
}

func newReaderFinder(c *change) *readerFinder {
	readerOf := func(files tree.Tree, earlier *lineage.Reader) *lineage.Reader {
		return lineage.NewReader(files, lineage.Options{Warehouse: warehouseOf(c.oldContracts, c.policy), Earlier: earlier})
	}
	onBase := sync.OnceValue(func() *lineage.Reader { return readerOf(c.sides.baseFiles, nil) })
	return &readerFinder{
		change:      c,
		binder:      sync.OnceValue(func() *consumers.Binder { return consumers.NewBinder(c.oldContracts) }),
		codeOwners:  sync.OnceValues(func() (CodeOwners, error) { return ReadCodeOwners(c.in.governingTree()) }),
		isMigration: sync.OnceValue(func() func(string) bool { return migrationsIn(c.sides.afterFiles) }),
		onBase:      onBase,
		afterMerge:  sync.OnceValue(func() *lineage.Reader { return readerOf(c.sides.afterFiles, onBase()) }),
		elsewhere:   map[string][]consumers.Reading{}, indexedPaths: map[string][]string{},
		known: map[*contract.Contract][]consumers.Reader{}, keysRead: map[string][]string{},
	}
}

// keys returns, sorted, all that have been looked up.
func (rf *readerFinder) keys() []string { return slices.Sorted(maps.Keys(rf.elsewhere)) }

// lookUp asks the index, at once, for those keys that it has not been asked for.
func (rf *readerFinder) lookUp(ctx context.Context, keys []string) error {
	c := rf.change
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, isKnown := rf.elsewhere[key]
		return isKnown
	})
	for _, key := range keys {
		rf.elsewhere[key] = nil
	}
	if len(keys) == 0 || c.outside.Organisation == nil {
		return nil
	}
	own, others, err := c.outside.Readings(ctx, c.policy, keys)
	if err != nil {
		return err
	}
	for _, r := range own {
		for _, key := range r.Relation.Keys() {
			rf.indexedPaths[key] = append(rf.indexedPaths[key], r.Path)
		}
	}
	for _, r := range others {
		r.Owners = withAddressesMapped(r.Owners, c.policy)
		for _, key := range r.Relation.Keys() {
			if isInSorted(keys, key) {
				rf.elsewhere[key] = append(rf.elsewhere[key], r)
			}
		}
	}
	return nil
}

// withAddressesMapped has a policy map the code owners that are e-mail addresses. It leaves handles as they are, or a producer could
// put its own people in their place.
func withAddressesMapped(owners []string, p *policy.Policy) []string {
	var mapped []string
	for _, name := range owners {
		if _, isHandle := policy.ParseHandle(name); isHandle {
			mapped = append(mapped, name)
			continue
		}
		handles, _ := p.Handles(name)
		for _, h := range handles {
			mapped = append(mapped, string(h))
		}
	}
	return mapped
}

// inOtherRepositories returns the readers of an old contract whose keys have been looked up. Nothing in them is concealed yet.
func (rf *readerFinder) inOtherRepositories(old *contract.Contract) []consumers.Reader {
	keys := consumers.KeysOf(old)
	var readings []consumers.Reading
	for i, key := range keys {
		for _, r := range rf.elsewhere[key] {
			if isRepeat := intersect(r.Relation.Keys(), keys[:i]); !isRepeat {
				readings = append(readings, r)
			}
		}
	}
	if len(readings) == 0 {
		return nil
	}
	return rf.binder().Readers(old, readings)
}

// of returns all readers of an old contract, fit to be shown.
func (rf *readerFinder) of(ctx context.Context, old *contract.Contract) ([]consumers.Reader, error) {
	c := rf.change
	if readers, isKnown := rf.known[old]; isKnown {
		return readers, nil
	}
	keys := consumers.KeysOf(old)
	if len(keys) == 0 || c.filesAreNamed || c.policy.For(c.tip(old).Path()).Infer == policy.InferOff {
		return nil, nil
	}
	if err := rf.lookUp(ctx, keys); err != nil {
		return nil, err
	}
	paths, err := rf.candidates(ctx, keys)
	if err != nil {
		return nil, err
	}
	readers, err := rf.inFiles(ctx, rf.afterMerge(), paths, old)
	if err != nil {
		return nil, err
	}
	for _, r := range rf.inOtherRepositories(old) {
		shown, err := c.outside.ConcealReader(ctx, r)
		if err != nil {
			return nil, err
		}
		readers = append(readers, shown)
	}
	rf.known[old] = readers
	return readers, nil
}

// inFiles returns the readers of an old contract among some files of this repository. Their owners are those on the base.
func (rf *readerFinder) inFiles(
	ctx context.Context, resolver *lineage.Reader, paths []string, old *contract.Contract,
) ([]consumers.Reader, error) {
	p := rf.change.policy
	queries, err := resolve(ctx, resolver, slices.DeleteFunc(paths, func(name string) bool {
		return p.Ignore.Match(name) || rf.isMigration()(name)
	}))
	if err != nil || len(queries) == 0 {
		return nil, err
	}
	if resolver == rf.afterMerge() {
		rf.noteKeysRead(queries)
	}
	rules, err := rf.codeOwners()
	if err != nil {
		return nil, err
	}
	readings, producers := ownedReadings(queries, consumers.KeysOf(old), rules, p), rf.change.producersOf(old, rules)
	isProducer := func(owner string) bool { return slices.Contains(producers, policy.Handle(owner)) }
	for i, r := range readings {
		readings[i].IsOfOtherTeam = len(producers) > 0 && len(r.Owners) > 0 && !slices.ContainsFunc(r.Owners, isProducer)
	}
	return rf.binder().Readers(old, readings), nil
}

// producersOf returns the owners of an old contract, and the code owners of its file.
func (c *change) producersOf(old *contract.Contract, rules CodeOwners) []policy.Handle {
	tip := c.tip(old)
	return slices.Concat(ownersOf(tip, c.policy), rules.handlesOf(tip.Path(), c.policy))
}

// ownedReadings returns the readings of this repository's queries under some sorted keys, with their code owners.
func ownedReadings(queries []*lineage.Query, keys []string, rules CodeOwners, p *policy.Policy) []consumers.Reading {
	var readings []consumers.Reading
	for _, q := range queries {
		for _, r := range consumers.ReadingsOf(q) {
			if !intersect(r.Relation.Keys(), keys) {
				continue
			}
			for _, h := range rules.handlesOf(q.Path, p) {
				r.Owners = append(r.Owners, string(h))
			}
			readings = append(readings, r)
		}
	}
	return readings
}

// link returns the address of a line, or "" where it has none, as in a file that the change edits.
func (rf *readerFinder) link(r consumers.Reading, line int) string {
	in, sides := rf.change.in, rf.change.sides
	repository, branch := r.Home.Name, r.Branch
	if r.Home.ID == 0 && in.Trunk == nil && tree.Same(sides.baseFiles, sides.afterFiles, r.Path) {
		repository, branch = in.Repository, in.Branch
	}
	if in.WebURL == "" || repository == "" || branch == "" {
		return ""
	}
	steps := strings.Split(repository+"/blob/"+branch+"/"+r.Path, "/")
	for i, step := range steps {
		steps[i] = url.PathEscape(step)
	}
	return fmt.Sprintf("%s/%s#L%d", strings.TrimSuffix(in.WebURL, "/"), strings.Join(steps, "/"), line)
}

// A modelName identifies a dbt model in every state of a repository.
type modelName struct{ project, id string }

// informalReadElsewhere returns the informal contracts that a query in another repository reads. Queries in this one do not count:
// nearly every dbt model has another downstream, and to make contracts of them all would hold up ordinary refactoring. Neither does a bare
// name, since many a service has a table of its own that is called users or orders.
func (rf *readerFinder) informalReadElsewhere(ctx context.Context) (map[modelName]bool, error) {
	c := rf.change
	if c.outside.Organisation == nil || !c.mayAlterModels() {
		return nil, nil
	}
	informal := slices.DeleteFunc(slices.Clone(c.oldContracts), func(one *contract.Contract) bool {
		return !one.Informal || c.policy.For(one.Path()).Infer != policy.InferAsk
	})
	if err := rf.lookUp(ctx, consumers.KeysOf(informal...)); err != nil {
		return nil, err
	}
	isRead := map[modelName]bool{}
	for _, one := range informal {
		if slices.ContainsFunc(rf.inOtherRepositories(one), consumers.Reader.QualifiesATable) {
			isRead[modelName{one.Project, one.ID}] = true
		}
	}
	return isRead, nil
}

// mayAlterModels reports whether the change can alter an informal contract, or what protects one.
func (c *change) mayAlterModels() bool {
	isInformal := func(one *contract.Contract) bool { return one.Informal }
	isUsedByQueries := func(name string) bool { return lineage.MayNeed(path.Base(name)) }
	return c.policies.isEdited || slices.ContainsFunc(c.sides.changed, isUsedByQueries) ||
		slices.ContainsFunc(without(c.oldContracts, c.newContracts), isInformal)
}
