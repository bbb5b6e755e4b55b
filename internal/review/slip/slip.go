// Package slip finds what a contract says and its author cannot have meant: statements about fields that it does not have, and
// bounds that no value can meet.
package slip

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/internal/contract"
)

// Find returns a warning for each slip in a contract, in the order of their places.
func Find(c *contract.Contract) []contract.Problem {
	slips := slices.Concat(unknownFields(c), emptyRanges(c.Promises))
	all := contract.NewClosure()
	for _, m := range c.Models {
		all.Add(m.Root)
		slips = append(slips, emptyRanges(m.Promises)...)
	}
	for f := range all.Fields {
		slips = append(slips, impossibleBounds(f)...)
		slips = append(slips, emptyRanges(f.Promises)...)
	}
	return InOrder(slips)
}

// InOrder returns slips in the order of their places.
func InOrder(slips []contract.Problem) []contract.Problem {
	return slices.SortedFunc(slices.Values(slips), func(a, b contract.Problem) int {
		return cmp.Or(cmp.Compare(a.Pos.Path, b.Pos.Path), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column,
			cmp.Compare(a.Message, b.Message))
	})
}
