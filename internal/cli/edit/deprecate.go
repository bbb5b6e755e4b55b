package edit

import (
	"fmt"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// A Deprecation is a mark that a field is to get.
type Deprecation struct {
	Target
	Sunset contract.Day
	// Successor is the name of the field to use instead, if there is one.
	Successor string
}

// Marked is the file that holds a field, with the field's mark.
type Marked struct {
	Data []byte
	// IsUnchanged is set where the field had the mark already.
	IsUnchanged bool
	// HasSunsetInComment is set where the date is only a comment, and so holds up no removal.
	HasSunsetInComment bool
	// Sharers are the other fields of the contracts that have the same definition, and so the mark too.
	Sharers []string
}

// Write returns the file in which the field stands, with the mark. The field is one of before, which was read from files. It fails
// unless the edited text reads as the same contracts with that one mark more.
func (d Deprecation) Write(files tree.Finder, before *discover.File) (Marked, error) {
	pos := d.Field.Pos
	if old := d.Field.Deprecated.Sunset; !old.IsZero() && !old.Equal(d.Sunset.Time) {
		return Marked{}, fmt.Errorf("%s:%d: %s has its sunset on %s already; to move it, edit that date",
			old.Pos.Path, old.Pos.Line, contract.Quote(d.Name), old)
	}
	entry, _ := files.Find(pos.Path)
	data, err := document.Fetch(pos.Path, entry)
	if err != nil {
		return Marked{}, err
	}
	drafts, byHand := d.drafts(text(document.Decode(data)))
	for _, candidate := range drafts {
		edited, err := apply(pos.Path, data, candidate.splices)
		if err != nil {
			return Marked{}, err
		}
		after, err := discover.Read(overlay{files, pos.Path, edited}, before.Path)
		if err != nil {
			return Marked{}, err
		}
		if d.isOnlyChange(before, after, candidate) {
			return Marked{edited, len(candidate.splices) == 0, candidate.hasSunsetInComment, d.sharers(before)}, nil
		}
	}
	return Marked{}, fmt.Errorf("%s:%d: nothing is written, since no edit there would mark %s and change nothing else\n"+
		"Add this by hand, to a definition that is its alone: %s", pos.Path, pos.Line, contract.Quote(d.Name), byHand)
}

// isOnlyChange reports whether a file differs from its earlier self in the mark alone.
func (d Deprecation) isOnlyChange(before, after *discover.File, written draft) bool {
	if len(after.Contracts) != len(before.Contracts) || len(after.Problems) > len(before.Problems) {
		return false
	}
	old, next := targetsIn(before.Contracts), targetsIn(after.Contracts)
	// A comparison reports a shared definition once, so each field is asked for its own mark.
	hasRightMarks := slices.EqualFunc(old, next, func(a, b Target) bool {
		want, got := a.Field.Deprecated, b.Field.Deprecated
		if d.isMeant(a) {
			want.On = true
			if !written.hasSunsetInComment {
				want.Sunset = d.Sunset
			}
		}
		return a.Name == b.Name && got.On == want.On && got.Sunset.Equal(want.Sunset.Time)
	})
	return hasRightMarks && slices.EqualFunc(before.Contracts, after.Contracts, func(a, b *contract.Contract) bool {
		return !slices.ContainsFunc(diff.Compare(a, b).Changes, d.isSideEffect)
	})
}

// isField reports whether f is the field, or a copy of it in another place that uses the same definition.
func (d Deprecation) isField(f *contract.Field) bool {
	return f != nil && f.Pos == d.Field.Pos && f.Name == d.Field.Name
}

// isMeant reports whether the mark may reach a field. A type's field is one field wherever the type is used, but a column that
// another table borrows through a YAML alias is not that table's to give up.
func (d Deprecation) isMeant(t Target) bool {
	return d.isField(t.Field) && (t.Name == d.Name || !t.model.IsTable())
}

// sharers returns the other names under which the field gets the mark.
func (d Deprecation) sharers(file *discover.File) (names []string) {
	for _, t := range targetsIn(file.Contracts) {
		if d.isMeant(t) && t.Name != d.Name && !t.contract.Part && !slices.Contains(names, t.Name) {
			names = append(names, t.Name)
		}
	}
	return names
}

// isSideEffect reports whether a change is more than the mark, or a remark that goes with it.
func (d Deprecation) isSideEffect(c diff.Change) bool {
	isRemark := c.Level == contract.Patch && c.Facet.Aspect == contract.OfTrait && (d.Successor != "" || d.Format == "protobuf")
	return c.Step == nil || !d.isField(c.Step.Old) || c.Rule != diff.Deprecated && !isRemark
}

// An overlay is some files, of which one has other contents.
type overlay struct {
	tree.Finder
	path string
	data []byte
}

// Find implements tree.Finder.
func (o overlay) Find(path string) (tree.File, bool) {
	if path == o.path {
		return tree.Holding(o.data), true
	}
	return o.Finder.Find(path)
}
