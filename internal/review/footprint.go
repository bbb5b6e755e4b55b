package review

import (
	"context"
	"maps"
	"slices"

	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review/consumers"
)

// A Footprint is what a change touches and depends on. Of two changes whose footprints do not overlap,
// one can merge and leave the other's review as it is. It is stored as JSON.
type Footprint struct {
	Changed []string `json:"changed,omitempty"`
	// Read are the files of the changed contracts and the files that those refer to. Searched says where else they look.
	Read     []string        `json:"read,omitempty"`
	Searched []format.Search `json:"searched,omitempty"`
	// Families are the families of the changed contracts, in lower case.
	Families []string `json:"families,omitempty"`
	// Lines are the lines of releases that the changed contracts are in. A release is compared with those, whatever their ids.
	Lines []string `json:"lines,omitempty"`
	// Relations are the sorted lineage.Relation.Keys of the tables whose readers the review has looked for. It may come out
	// otherwise when a query starts or stops reading one.
	Relations []string `json:"relations,omitempty"`
	// EditsSource is set where the change edits what may be the source of a table, and EditsTables where it edits a contract that can
	// have one. Which source belongs to which contract is itself subject to change, so any may bear on any.
	EditsSource bool `json:"edits_source,omitempty"`
	EditsTables bool `json:"edits_tables,omitempty"`
	// Everything is set where the change may bear on any contract.
	Everything bool `json:"everything,omitempty"`
	// Relinks is set where it changes what symbolic links lead to. Then it bears even on a change whose footprint is empty.
	Relinks bool `json:"relinks,omitempty"`
}

// IsEmpty reports whether the change has no file that a review reads.
func (f Footprint) IsEmpty() bool { return len(f.Changed) == 0 && !f.Everything && !f.EditsSource }

// Overlaps reports whether one of two changes may bear on the other.
func (f Footprint) Overlaps(other Footprint) bool {
	if f.IsEmpty() || other.IsEmpty() {
		return f.Relinks || other.Relinks
	}
	areRelated := intersect(f.Families, other.Families) || intersect(f.Lines, other.Lines)
	return f.Everything || other.Everything || f.reaches(other) || other.reaches(f) || areRelated
}

// reaches reports whether f changes a file that other changes, reads or would find, or a source that other's tables may have.
func (f Footprint) reaches(other Footprint) bool {
	findsChanged := func(s format.Search) bool { return slices.ContainsFunc(f.Changed, s.Finds) }
	mayDrift := f.EditsSource && (other.EditsSource || other.EditsTables)
	return mayDrift || intersect(f.Changed, other.Changed) || intersect(f.Changed, other.Read) ||
		slices.ContainsFunc(other.Searched, findsChanged)
}

// intersect reports whether two sorted lists have a name in common.
func intersect(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return isInSorted(b, name) })
}

func isInSorted(sorted []string, name string) bool {
	_, isFound := slices.BinarySearch(sorted, name)
	return isFound
}

// FootprintOfPush returns the footprint of a push, without judging it. It leaves out the programs and submodules that no contract
// uses now. The footprint of a pull request has those, since it may lie open until a contract comes to use them.
func FootprintOfPush(ctx context.Context, in Input) (Footprint, error) {
	s, err := readSides(ctx, in, newMerger())
	if err != nil {
		return Footprint{}, err
	}
	s.touched = slices.DeleteFunc(s.touched, func(path string) bool {
		countsOnlyIfUsed := discover.IsProgram(path) || in.MergeBase[path].Submodule
		return countsOnlyIfUsed && !isInSorted(s.changed, path)
	})
	if s.old == nil || !haveSources(s.old.Contracts()) && !haveSources(s.proposed.Contracts()) {
		s.sourceEdits = nil
	}
	return s.footprint(), nil
}

func (s *sides) footprint() Footprint {
	f := s.footprintOfContracts()
	f.EditsSource = len(s.sourceEdits) > 0
	if s.old != nil {
		f.EditsTables = haveSources(discover.Contracts(differing(s.proposed, s.old)))
	}
	return f
}

func (s *sides) footprintOfContracts() Footprint {
	switch {
	case s.old == nil:
		return footprintOf(s.touched, nil, format.Inputs{})
	case !s.old.HasSameLinks(s.proposed):
		return Footprint{Everything: true, Relinks: true}
	case slices.ContainsFunc(s.touched, s.old.IsScopeMarker) || slices.ContainsFunc(s.touched, s.proposed.IsScopeMarker):
		return Footprint{Everything: true}
	}
	files := slices.Concat(differing(s.old, s.proposed), differing(s.proposed, s.old), s.sampledFiles())
	return footprintOf(s.touched, files, s.models.dependencies)
}

// sampledFiles returns the files of the contracts whose samples the change edits.
func (s *sides) sampledFiles() []*discover.File {
	var files []*discover.File
	for _, sample := range s.policies.samples() {
		if !slices.ContainsFunc(s.touched, sample.MatchesFile) {
			continue
		}
		for _, c := range sample.ContractsAmong(s.proposed.Contracts()) {
			files = append(files, s.proposed.Files[c.Path()])
		}
	}
	return files
}

// mostInFootprint bounds the names that are stored for one pull request. A larger footprint is taken to be everything.
const mostInFootprint = 2000

// footprintOf takes the paths that a change edits, the files that read differently for it or whose samples it edits, and what else
// its review has depended on.
func footprintOf(changed []string, files []*discover.File, further format.Inputs) Footprint {
	isEverything := slices.Contains(changed, policy.Path)
	inputs, families, lines := format.Inputs{Paths: map[string]bool{}}, map[string]bool{}, map[string]bool{}
	inputs.Add(further)
	for _, file := range files {
		inputs.Add(file.Inputs)
		inputs.Paths[file.Path] = true
		// A product can consume any contract.
		isEverything = isEverything || len(file.Products) > 0
		for _, c := range file.Contracts {
			families[consumers.FamilyOf(c)], lines[c.Release.Line] = true, true
		}
	}
	if isEverything || len(changed)+len(inputs.Paths)+len(inputs.Searches)+len(families)+len(lines) > mostInFootprint {
		return Footprint{Everything: true}
	}
	return Footprint{
		Changed:  slices.Sorted(slices.Values(changed)),
		Read:     slices.Sorted(maps.Keys(inputs.Paths)),
		Searched: slices.Collect(maps.Keys(inputs.Searches)),
		Families: slices.Sorted(maps.Keys(families)),
		Lines:    slices.Sorted(maps.Keys(lines)),
	}
}
