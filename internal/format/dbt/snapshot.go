package dbt

import (
	"bytes"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
)

// The settings that decide which columns dbt adds to a snapshot.
const (
	HardDeletesKey = "hard_deletes"
	MetaColumnsKey = "snapshot_meta_column_names"
)

// A Snapshot is one that a property file defines. It keeps all columns of one relation.
type Snapshot struct {
	Name string
	// Relation is a call of ref or source, which stands on the Line.
	Relation string
	Line     int
	Config   *document.Node
}

// SnapshotsOf returns the snapshots that a property file defines, and not those that it only describes.
func SnapshotsOf(doc *document.Node) []Snapshot {
	var snapshots []Snapshot
	for _, n := range doc.Exact("snapshots").Value.Items() {
		if relation := n.Exact("relation").Value; relation.Text() != "" {
			snapshots = append(snapshots, Snapshot{
				Name: n.Exact("name").Value.Text(), Relation: relation.Text(), Line: relation.Pos.Line, Config: n.Exact("config").Value,
			})
		}
	}
	return snapshots
}

// SnapshotsIn is SnapshotsOf for the text of a file. One that cannot be parsed defines none.
func SnapshotsIn(name string, text []byte) []Snapshot {
	if !bytes.Contains(text, []byte("snapshots")) {
		return nil
	}
	file, err := document.Parse(name, text)
	if err != nil || len(file.Documents) == 0 {
		return nil
	}
	return SnapshotsOf(file.Documents[0])
}

// ChangedSnapshots returns the names of the snapshots that two versions of a property file define differently.
func ChangedSnapshots(name string, old, proposed []byte) []string {
	definitions := func(text []byte) *document.Node {
		var entries []document.Entry
		for _, s := range SnapshotsIn(name, text) {
			entries = append(entries, document.NewEntry(s.Name, s.Relation+spell(s.Config), contract.Start(name)))
		}
		return document.MapOf(contract.Start(name), entries)
	}
	return differingKeys(definitions(old), definitions(proposed))
}
