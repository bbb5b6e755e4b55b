package review

import (
	"context"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/consumers"
)

// FindQueries fills in the Queries of each entry for which the policy has consumers inferred.
func (i *Inventory) FindQueries(ctx context.Context, p *policy.Policy) error {
	entries := map[*contract.Contract]*Entry{}
	for _, e := range i.Entries {
		if e.HasTables() && p.For(e.Path()).Infer != policy.InferOff {
			entries[e.Contract] = e
		}
	}
	if len(entries) == 0 {
		return nil
	}
	queries, err := i.Lineage(ctx, p)
	if err != nil {
		return err
	}
	rules, err := ReadCodeOwners(i.Files.Tree())
	if err != nil {
		return err
	}
	binder, isMigration := consumers.NewBinder(i.contracts()), migrationsIn(i.Files.Tree())
	for _, q := range queries {
		if p.Ignore.Match(q.Path) || isMigration(q.Path) {
			continue
		}
		for _, c := range q.contracts() {
			if entries[c] == nil {
				continue
			}
			for _, reader := range binder.Readers(c, ownedReadings([]*lineage.Query{q.Query}, consumers.KeysOf(c), rules, p)) {
				entries[c].Queries = append(entries[c].Queries, &Use{Name: q.Path, Owners: reader.Owners, coverages: reader.Coverages()})
			}
		}
	}
	return nil
}

func (i *Inventory) contracts() []*contract.Contract {
	contracts := make([]*contract.Contract, len(i.Entries))
	for n, e := range i.Entries {
		contracts[n] = e.Contract
	}
	return contracts
}

// contracts returns each contract that the query reads.
func (q BoundQuery) contracts() []*contract.Contract {
	var contracts []*contract.Contract
	for _, read := range q.Bound {
		if read.Contract != nil && !slices.Contains(contracts, read.Contract) {
			contracts = append(contracts, read.Contract)
		}
	}
	return contracts
}
