package consumers

import (
	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/lineage"
)

// A Reading is what one file on a repository's default branch reads of one relation.
type Reading struct {
	Home contract.Home
	// Branch is the default branch, for a link to the file.
	Branch string
	Path   string
	// Project and Model are those of the file's lineage.Query.
	Project, Model string
	// Owners are the file's code owners.
	Owners []string
	// IsOfOtherTeam is set for a file in the contract's own repository that shares no owner with it, where both have owners.
	IsOfOtherTeam bool
	// IsOfOwnTable is set where the repository of the file creates the relation itself. See lineage.OwnTables.
	IsOfOwnTable bool
	lineage.Read
}

// ReadingsOf returns the readings of a query, without their home and owners. A disabled model never runs, and so has none.
func ReadingsOf(q *lineage.Query) []Reading {
	if q.Disabled {
		return nil
	}
	readings := make([]Reading, len(q.Reads))
	for i, read := range q.Reads {
		readings[i] = ReadingOf(q, read)
	}
	return readings
}

// ReadingOf returns one read of a query as a reading, without its home and owners.
func ReadingOf(q *lineage.Query, read lineage.Read) Reading {
	return Reading{Path: q.Path, Project: q.Project, Model: q.Model, Read: read}
}
