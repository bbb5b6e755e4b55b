package review

// This file tells apart the columns of a model whose names differ only in quotes and letter case.

import (
	"fmt"

	"github.com/countersign/countersign/internal/lineage"
)

// namesGiven returns the names of the new outputs, without those of old columns that are now spelt so that they are other columns.
func (b build) namesGiven() map[string]bool {
	type spelt struct{ name, spelling string }
	isGiven := make(map[spelt]bool, len(b.next.Outputs))
	for _, c := range b.next.Outputs {
		isGiven[spelt{c.Name, c.Spelling}] = true
	}
	names := namesOfOutputs(b.next)
	for _, c := range b.old.Outputs {
		if c.Spelling != "" && !isGiven[spelt{c.Name, c.Spelling}] && !isGiven[spelt{c.Name, ""}] {
			delete(names, c.Name)
		}
	}
	return names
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
