package lineage

import (
	"cmp"
	"embed"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/countersign/countersign/internal/sql/jinja"
)

// A macroFile knows the names of its macros, and is parsed only when one of them is called.
type macroFile struct {
	// names are sorted.
	names    []string
	template func() *jinja.Template
}

var (
	macroTag = regexp.MustCompile(`\{%[-+]?\s*macro\s+(\w+)`)
	// commentOrMacro matches a comment too, so that a macro within one is passed over.
	commentOrMacro = regexp.MustCompile(`(?s)\{#.*?#\}|\{%[-+]?\s*macro\s.*?\{%[-+]?\s*endmacro\s*[-+]?%\}`)
)

// parseMacros reads the macros of a file. dbt takes each out by itself, so a fault between them, or in one of them, hides no other.
// A faulty macro is unknown where it is called.
func parseMacros(text string) *jinja.Template {
	template, fault := jinja.Parse(text)
	if fault == nil {
		return template
	}
	sound := slices.DeleteFunc(commentOrMacro.FindAllString(text, -1), func(block string) bool {
		_, fault := jinja.Parse(block)
		return fault != nil
	})
	template, _ = jinja.Parse(strings.Join(sound, ""))
	return template
}

func newMacroFile(c content) *macroFile {
	file := &macroFile{template: sync.OnceValue(func() *jinja.Template { return parseMacros(c.text) })}
	for _, match := range macroTag.FindAllStringSubmatch(c.text, -1) {
		file.names = append(file.names, match[1])
	}
	slices.Sort(file.names)
	return file
}

func (f *macroFile) has(name string) bool {
	if f == nil {
		return false
	}
	_, isThere := slices.BinarySearch(f.names, name)
	return isThere
}

func (l lookup) macrosIn(file string) []string {
	return cmp.Or(l.macros.of(l, file, newMacroFile), &macroFile{}).names
}

// macroOf returns one of a project's macros, or nil.
func (l lookup) macroOf(p *project, name string) *jinja.Macro {
	likelyFile := "/" + name + ".sql"
	if _, dispatched, hasAdapter := strings.Cut(name, "__"); hasAdapter {
		likelyFile = "/" + dispatched + ".sql"
	}
	defined := func(l lookup, file string) *jinja.Macro {
		if macros := l.macros.of(l, file, newMacroFile); macros.has(name) {
			return macros.template().Macro(name)
		}
		return nil
	}
	return defined(l, l.searchShelf(wanted{p, "macro", name}, shelf{"macros", p.macroFiles, lookup.macrosIn},
		func(file string) bool { return strings.HasSuffix(file, likelyFile) },
		func(l lookup, file string) bool { return defined(l, file) != nil }))
}

// builtInFiles has a file for dbt and for each package that is built in. Their macros give SQL with the same columns as the real ones.
//
//go:embed builtin/*.sql
var builtInFiles embed.FS

var builtInPackages = sync.OnceValue(func() map[string]*macroFile {
	packages := map[string]*macroFile{}
	entries, _ := builtInFiles.ReadDir("builtin")
	for _, entry := range entries {
		data, _ := builtInFiles.ReadFile(path.Join("builtin", entry.Name()))
		packages[strings.TrimSuffix(entry.Name(), ".sql")] = newMacroFile(content{text: string(data)})
	}
	return packages
})

// builtIn returns a macro of dbt or of a package that is built in, or nil.
func (d *dbtContext) builtIn(namespace, name string) jinja.Value {
	if file := builtInPackages()[namespace]; file.has(name) {
		return file.template().Macro(name)
	}
	switch {
	case namespace == "dbt" && name == "get_columns_in_relation":
		return jinja.Func(d.columnsInRelation)
	case namespace == "dbt":
		return d.contextValue(name)
	case namespace == "dbt_utils" && name == "star":
		return jinja.Func(d.star)
	case namespace == "dbt_utils":
		// Before its version 1, dbt_utils had the macros that are now dbt's own.
		return d.builtIn("dbt", name)
	}
	return nil
}

// A macroName is a macro of one project.
type macroName struct {
	project *project
	name    string
}

// macroIn returns the first macro of that name in some projects, or nil.
func (d *dbtContext) macroIn(projects []*project, name string) jinja.Value {
	for _, p := range projects {
		macro, isKnown := d.macroCache[macroName{p, name}]
		if !isKnown {
			macro = d.macroOf(p, name)
			d.macroCache[macroName{p, name}] = macro
		}
		if macro != nil {
			return macro
		}
	}
	return nil
}

// A namespace is a package, or a project's own name, before the name of a macro.
type namespace struct {
	context *dbtContext
	name    string
}

func (n namespace) Printed() jinja.Value { return "" }

func (n namespace) Attribute(name string) jinja.Value {
	d := n.context
	if n.name != d.home.name {
		if macro := d.builtIn(n.name, name); macro != nil {
			return macro
		}
	}
	if macro := d.macroIn(d.packageNamed(n.name), name); macro != nil {
		return macro
	}
	return jinja.Undefined{Name: n.name + "." + name}
}

// packageNamed returns the project of that name, if the tree has one. From then on its macros can call each other by their bare names.
func (d *dbtContext) packageNamed(name string) []*project {
	if name == d.home.name {
		return []*project{d.home}
	}
	found, isKnown := d.packageCache[name]
	if !isKnown {
		if p := d.projectNamed(name); p != nil {
			found, d.packages = []*project{p}, append(d.packages, p)
		}
		d.packageCache[name] = found
	}
	return found
}

// adapters are those that a macro is looked up for where the warehouse is not known.
var adapters = []string{"snowflake", "bigquery", "databricks", "spark", "redshift", "postgres", "duckdb", "trino", "athena"}

// parentAdapters are the adapters whose macros others inherit.
var parentAdapters = map[string]string{"redshift": "postgres", "databricks": "spark"}

// dispatch is adapter.dispatch. Where the warehouse is not known, each adapter's macro is a branch.
func (d *dbtContext) dispatch(c *jinja.Call) jinja.Value {
	name := c.Text(c.Argument(0, "macro_name", ""))
	packageName, _ := c.Argument(1, "macro_namespace", nil).(string)
	if packageName != "" {
		d.packageNamed(packageName)
	}
	candidates := []string{d.warehouse, parentAdapters[d.warehouse]}
	if d.warehouse == "" {
		candidates = adapters
	}
	var last jinja.Value
	for _, adapter := range append(slices.Clip(candidates), "default") {
		if adapter == "" {
			continue
		}
		macro := d.macroIn(d.packages, adapter+"__"+name)
		if macro == nil {
			continue
		}
		if last = macro; d.warehouse != "" || adapter == "default" || c.Truth(c.Equal(unknownWarehouse, adapter)) {
			break
		}
	}
	if last != nil {
		return last
	}
	if packageName == "" {
		packageName = "dbt"
	}
	if macro := d.builtIn(packageName, name); macro != nil {
		return macro
	}
	return jinja.Undefined{Name: name}
}
