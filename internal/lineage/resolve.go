package lineage

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"

	"github.com/countersign/countersign/internal/format/document"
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
	return l.once(name, func(l lookup) *resolution { return l.resolveAnew(name) })
}

// once returns the resolution that is kept under a name, and has it made if there is none.
func (l lookup) once(name string, resolveAnew func(lookup) *resolution) *resolution {
	stored, isResolved := l.resolved.Load(name)
	if !isResolved {
		if l.resolving[name] || len(l.resolving) > maxUpstream {
			l.dependOn(name)
			return nil
		}
		l.resolving[name] = true
		found := resolveAnew(l.aside())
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
	if role == yamlFile {
		return l.resolveYAML(p, name)
	}
	found := &resolution{Query: Query{Path: name, Project: p.name}, inputs: l.inputs}
	source := l.text(name)
	u := &union{context: l.newContext(p, name), query: &found.Query}
	var snapshots []string
	switch {
	case source.isTooLarge:
		u.addUnknown(Unknown{"the file is larger than 10 MB", 1})
	case strings.Contains(source.text, "\x00"):
		u.addUnreadable(strings.ReplaceAll(source.text, "\x00", ""), Unknown{"the file is not saved as UTF-8", 1})
	case document.HasEnding(name, lookMLEnding):
		u.addLookML(l, name)
	case role == pythonModel:
		u.addUnreadable(source.text, Unknown{"the model is written in Python", 1})
	default:
		snapshots = u.addTemplate(source.text)
	}
	u.finish(u.context.relations)
	u.addHooks(u.context.hooks)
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

// resolveYAML returns what the snapshots and the hooks in a file of YAML read, or nil if that is nothing.
func (l lookup) resolveYAML(p *project, name string) *resolution {
	found := &resolution{Query: Query{Path: name, Project: p.name}, inputs: l.inputs}
	u, file := &union{context: l.newContext(p, name), query: &found.Query}, l.propertiesIn(name)
	if file == nil {
		return nil
	}
	for _, s := range file.snapshots {
		snapshot := l.resolveSnapshot(p, name, s)
		if snapshot == nil || snapshot.Disabled {
			continue
		}
		u.addAtLine(&snapshot.Query, s.Line)
		if len(file.snapshots) == 1 {
			found.Model, found.Outputs = s.Name, snapshot.Outputs
		}
	}
	u.addHooks(file.hooks)
	if file.mayHideReads {
		u.addUnreadable(l.text(name).text, Unknown{"the file is not valid YAML", 1})
		u.finish(u.context.relations)
	}
	if len(found.Reads) == 0 {
		return nil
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
