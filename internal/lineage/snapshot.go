package lineage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/sql/jinja"
)

// snapshotNamed returns a project's snapshot, which SQL or YAML may define, or nil.
func (l lookup) snapshotNamed(p *project, name string) *resolution {
	if file := l.snapshotFile(p, name); file != "" {
		return l.resolve(file)
	}
	hasName := func(s dbt.Snapshot) bool { return s.Name == name }
	defines := func(file *properties) bool { return slices.ContainsFunc(file.snapshots, hasName) }
	if file := l.findProperties(wanted{p, "snapshot in YAML", name}, "", defines); defines(file) {
		return l.resolveSnapshot(p, file.path, file.snapshots[slices.IndexFunc(file.snapshots, hasName)])
	}
	return nil
}

// resolveSnapshot resolves a snapshot of a property file by itself, since it may be built from another of that file.
func (l lookup) resolveSnapshot(p *project, file string, s dbt.Snapshot) *resolution {
	return l.once(file+"\x00"+s.Name, func(l lookup) *resolution {
		l.dependOn(file)
		d := l.newContext(p, file)
		found := &resolution{Query: Query{Path: file, Project: p.name, Model: s.Name}, inputs: l.inputs}
		found.table = d.setting(at(s.Config, "alias").Text(), false)
		found.Disabled = strings.EqualFold(at(s.Config, "enabled").Text(), "false")
		u := &union{context: d, query: &found.Query}
		u.addTemplate("select * from {{ " + strings.Trim(s.Relation, "{} \n") + " }}")
		u.finish(d.relations)
		d.config.Set(hardDeletesKey, at(s.Config, hardDeletesKey).Text())
		d.config.Set(metaColumnsKey, textsByKey(at(s.Config, metaColumnsKey)))
		d.addSnapshotColumns(found)
		return found
	})
}

func textsByKey(n *document.Node) *jinja.Dict {
	dict := &jinja.Dict{}
	for _, e := range n.Entries() {
		dict.Set(e.Key, e.Value.Text())
	}
	return dict
}

// The settings that decide which columns dbt adds to a snapshot.
const (
	hardDeletesKey = "hard_deletes"
	metaColumnsKey = "snapshot_meta_column_names"
)

// addSnapshotColumns adds the columns that dbt keeps in a snapshot beside those of its query.
func (d *dbtContext) addSnapshotColumns(found *resolution) {
	if found.Outputs == nil {
		return
	}
	names := []string{"dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"}
	if d.configured(hardDeletesKey) == "new_record" {
		names = append(names, "dbt_is_deleted")
	}
	setting, _ := d.config.Get(metaColumnsKey)
	for _, name := range names {
		if renamed, isDict := setting.(*jinja.Dict); isDict {
			stated, _ := renamed.Get(name)
			other, _ := stated.(string)
			name = cmp.Or(strings.ToLower(other), name)
		}
		if !slices.ContainsFunc(found.Outputs, func(c Column) bool { return c.Name == name }) {
			found.Outputs = append(found.Outputs, Column{Name: name, Line: 1})
		}
	}
}

var snapshotTag = regexp.MustCompile(`\{%-?\s*snapshot\s+(\w+)`)

func (l lookup) snapshotFile(p *project, name string) string {
	return l.search(wanted{p, "snapshot", name}, p.snapshotFiles,
		func(file string) bool { return strings.Contains(file, name) },
		func(l lookup, file string) bool {
			for _, match := range snapshotTag.FindAllStringSubmatch(l.text(file).text, -1) {
				if match[1] == name {
					return true
				}
			}
			return false
		})
}
