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
		setting := func(key string) string {
			return cmp.Or(at(s.Config, key), p.snapshotSetting(file, s.Name, key, document.Scalar)).Text()
		}
		found.table, found.Disabled = d.setting(setting("alias"), false), strings.EqualFold(setting("enabled"), "false")
		u := &union{context: d, query: &found.Query}
		u.addTemplate("select * from {{ " + strings.Trim(s.Relation, "{} \n") + " }}")
		u.finish(d.relations)
		d.config.Set(dbt.HardDeletesKey, at(s.Config, dbt.HardDeletesKey).Text())
		d.config.Set(dbt.MetaColumnsKey, textsByKey(at(s.Config, dbt.MetaColumnsKey)))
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

// addSnapshotColumns adds the columns that dbt keeps in a snapshot beside those of its query. Its own settings go before the project's.
func (d *dbtContext) addSnapshotColumns(found *resolution) {
	if found.Outputs == nil {
		return
	}
	names := []string{"dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"}
	inherited := func(key string, kind document.Kind) *document.Node {
		return d.home.snapshotSetting(d.path, found.Model, key, kind)
	}
	if cmp.Or(d.configured(dbt.HardDeletesKey), inherited(dbt.HardDeletesKey, document.Scalar).Text()) == "new_record" {
		names = append(names, "dbt_is_deleted")
	}
	setting, _ := d.config.Get(dbt.MetaColumnsKey)
	for _, name := range names {
		var own string
		if renamed, isDict := setting.(*jinja.Dict); isDict {
			stated, _ := renamed.Get(name)
			own, _ = stated.(string)
		}
		name = strings.ToLower(cmp.Or(own, at(inherited(dbt.MetaColumnsKey, document.Map), name).Text(), name))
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
