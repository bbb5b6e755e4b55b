package lineage

import (
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// warehouseOf returns the name of the adapter that a project is built with, or "" if that is not known.
// It is presumed unless a profile names it.
func (l lookup) warehouseOf(p *project) (warehouse string, isPresumed bool) {
	if adapter := l.adapterOf(p); adapter != "" {
		return adapter, false
	}
	return strings.Replace(strings.ToLower(l.options.Warehouse), "postgresql", "postgres", 1), l.options.Warehouse != ""
}

// adapterOf returns the adapter that a project's profile names, or "".
func (l lookup) adapterOf(p *project) string {
	profile := at(p.settings, "profile").Text()
	if profile == "" {
		return ""
	}
	for _, above := range tree.Above(l.files, path.Join(p.root, dbt.ProjectFile)) {
		for _, place := range dbt.ProfilePaths {
			name := path.Join(above, place)
			adapters := l.profiles.of(l, name, func(c content) map[string]string { return adaptersOf(parseYAML(name, c)) })
			if adapter, isThere := adapters[profile]; isThere {
				return adapter
			}
		}
	}
	return ""
}

// adaptersOf returns, for each profile, the adapter that its outputs agree on, or "". Those for development count only if there are no
// others. Nothing else is kept of the file, which may hold secrets.
func adaptersOf(profiles *document.Node) map[string]string {
	adapters := map[string]string{}
	for _, profile := range profiles.Entries() {
		var all, relied []string
		for _, output := range at(profile.Value, "outputs").Entries() {
			adapter := strings.ToLower(at(output.Value, "type").Text())
			if all = append(all, adapter); !dbt.IsDevelopment(output.Key) {
				relied = append(relied, adapter)
			}
		}
		if len(relied) == 0 {
			relied = all
		}
		adapters[profile.Key] = ""
		if relied = slices.Compact(relied); len(relied) == 1 && !strings.Contains(relied[0], "{") {
			adapters[profile.Key] = relied[0]
		}
	}
	return adapters
}
