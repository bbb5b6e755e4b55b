package review

// This file tells apart the columns of a model whose names differ only in quotes and letter case.

import (
	"fmt"
	"slices"

	"github.com/countersign/countersign/internal/lineage"
)

// namesGiven returns the names of the new outputs, without those of old columns that are now spelt so that they are other columns.
func (b build) namesGiven() map[string]bool {
	given := make(map[string][]lineage.Column, len(b.next.Outputs))
	for _, c := range b.next.Outputs {
		given[c.Name] = append(given[c.Name], c)
	}
	names := namesOfOutputs(b.next)
	for _, old := range b.old.Outputs {
		if !slices.ContainsFunc(given[old.Name], func(c lineage.Column) bool { return mayBeSameColumn(old, c) }) {
			delete(names, old.Name)
		}
	}
	return names
}

// mayBeSameColumn compares the spellings of two columns of one name.
func mayBeSameColumn(a, b lineage.Column) bool {
	return a.Spelling == b.Spelling || a.Spelling == "" || b.Spelling == "" ||
		a.MayBeBare && b.Spelling == b.Name || b.MayBeBare && a.Spelling == a.Name
}

// remarkOnSpelling returns a sentence, after a space, if a dropped column has only been spelt otherwise. It returns "" if not.
func (b build) remarkOnSpelling(dropped lineage.Column) string {
	for _, c := range b.next.Outputs {
		if c.Name == dropped.Name && c.Spelling != dropped.Spelling {
			return fmt.Sprintf(" To the warehouse, %s is another name than %s.", quote(c.Spelling), quote(dropped.Spelling))
		}
	}
	return ""
}
