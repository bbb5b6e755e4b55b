package lineage

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/sql/jinja"
)

// A resolution is a Query without its Inputs, with what other queries need to know of it.
type resolution struct {
	Query
	inputs *big.Int
	// table is the name of the model in the warehouse.
	table string
	// isOff is set if the model is disabled with the variables that the tree has.
	isOff bool
}

// maxUpstream bounds the length of a chain of models.
const maxUpstream = 2000

// resolve returns a file's query, and adds its inputs to the lookup's. It returns nil for a file that holds none, and for a model that
// depends on itself. Two callers may resolve one file at the same time, because to wait for each other could be to wait forever.
func (l lookup) resolve(name string) *resolution {
	stored, isResolved := l.resolved.Load(name)
	if !isResolved {
		if l.resolving[name] || len(l.resolving) > maxUpstream {
			l.dependOn(name)
			return nil
		}
		l.resolving[name] = true
		found := l.aside().resolveAnew(name)
		delete(l.resolving, name)
		if found == nil || l.err != nil {
			return nil
		}
		stored, _ = l.resolved.LoadOrStore(name, found)
	}
	found := stored.(*resolution)
	l.dependOnAll(found.inputs)
	return found
}

func (l lookup) resolveAnew(name string) *resolution {
	p, role := l.roleOf(name)
	if role == noQuery {
		return nil
	}
	found := &resolution{Query: Query{Path: name, Project: p.name}, inputs: l.inputs}
	source := l.text(name)
	u := &union{context: l.newContext(p, name), query: &found.Query}
	var snapshots []string
	switch {
	case source.isTooLarge:
		u.addUnknown(Unknown{"the file is larger than 10 MB", 1})
	case hasEnding(name, lookMLEnding):
		u.addLookML(l, name)
	case role == pythonModel:
		u.addUnreadable(source.text, Unknown{"the model is written in Python", 1})
	default:
		snapshots = u.addTemplate(source.text)
	}
	u.finish()
	switch {
	case role == sqlModel || role == pythonModel:
		u.context.describeModel(found, source.text)
	case len(snapshots) == 1:
		found.Model, found.table = snapshots[0], u.context.configured("alias")
		u.context.addSnapshotColumns(found)
	case len(snapshots) > 1:
		found.Outputs = nil
	}
	return found
}

// configured returns a setting that config() was given as a known string, or "".
func (d *dbtContext) configured(key string) string {
	value, _ := d.config.Get(key)
	if text, _ := value.(string); jinja.IsKnown(text) {
		return text
	}
	return ""
}

var plainlyDisabled = regexp.MustCompile(`\benabled['"]?\s*[=:]\s*[Ff]alse\s*[,)}]`)

// describeModel fills in what the settings say of a model. Those in its file go before its YAML's, and those before the project's.
func (d *dbtContext) describeModel(found *resolution, source string) {
	entry := d.entryOf(d.home, d.path)
	found.Model, found.Version, found.table = entry.name, entry.version, entry.name
	if entry.version != "" {
		found.table += "_v" + entry.version
	}
	alias := d.setting(cmp.Or(entry.alias, d.home.folderSetting(d.path, "alias").Text()), false)
	found.table = cmp.Or(d.configured("alias"), alias, found.table)
	if enabled, isSet := d.config.Get("enabled"); isSet {
		isEnabled, isBool := enabled.(bool)
		found.isOff = isBool && !isEnabled
		found.Disabled = found.isOff && plainlyDisabled.MatchString(source)
		return
	}
	enabled := cmp.Or(entry.enabled, d.home.folderSetting(d.path, "enabled").Text())
	found.Disabled = strings.EqualFold(enabled, "false")
	// Only a model that shares its name needs to know more.
	found.isOff = found.Disabled || len(d.home.models[entry.file]) > 1 && strings.EqualFold(d.setting(enabled, false), "false")
}

// addSnapshotColumns adds the columns that dbt keeps in a snapshot beside those of its query.
func (d *dbtContext) addSnapshotColumns(found *resolution) {
	if found.Outputs == nil {
		return
	}
	names := []string{"dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"}
	if d.configured("hard_deletes") == "new_record" {
		names = append(names, "dbt_is_deleted")
	}
	setting, _ := d.config.Get("snapshot_meta_column_names")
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
