package lineage

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
)

// modelFile returns the file of a model, or "". Without a version it is the latest.
func (l lookup) modelFile(p *project, name, version string) string {
	var near string
	for _, stem := range []string{name, name + "_v" + cmp.Or(version, "1")} {
		if files := p.models[stem]; len(files) > 0 {
			near = files[0]
		}
	}
	if near == "" && len(p.seeds[name]) > 0 {
		return ""
	}
	files := p.models[name]
	if version != "" {
		files = p.models[name+"_v"+version]
	}
	described := l.findProperties(wanted{p, "model", name}, near, func(file *properties) bool { return file.models[name] != nil })
	for _, entry := range described.models[name] {
		if entry.version == version || version == "" && entry.isLatest {
			if files = p.models[entry.file]; len(files) == 0 && entry.isLatest {
				files = p.models[name]
			}
		}
	}
	return l.enabledOf(files)
}

// enabledOf returns that of the files of one name which is not disabled.
func (l lookup) enabledOf(files []string) string {
	for i, file := range files {
		if i == len(files)-1 {
			return file
		}
		if found := l.resolve(file); found != nil && !found.isOff {
			return file
		}
	}
	return ""
}

// An upstream is what a ref leads to.
type upstream struct {
	// path is empty if nothing in the tree builds it.
	path    string
	table   string
	columns []Column
}

func (l lookup) upstream(p *project, name, version string) upstream {
	found := upstream{table: name}
	if version != "" {
		found.table += "_v" + version
	}
	if p == nil {
		return found
	}
	found.path = l.modelFile(p, name, version)
	if seeds := p.seeds[name]; found.path == "" && len(seeds) > 0 {
		found.path, found.columns = seeds[0], l.seeds.of(l, seeds[0], seedColumns)
		return found
	}
	built := l.resolve(found.path)
	if found.path == "" {
		built = l.snapshotNamed(p, name)
	}
	if built != nil {
		found.path = built.Path
		found.columns = l.withEarlierColumns(built.Outputs, p, name, version)
		found.table = cmp.Or(built.table, found.table)
	}
	return found
}

// withEarlierColumns adds to a model's columns those that it has in Options.Earlier. If either are unknown, so is the result.
func (l lookup) withEarlierColumns(columns []Column, p *project, model, version string) []Column {
	if l.options.Earlier == nil || columns == nil {
		return columns
	}
	earlier := l.options.Earlier.newLookup(l.ctx)
	before := earlier.resolve(earlier.modelFile(earlier.project(p.root), model, version))
	l.err = cmp.Or(l.err, earlier.err)
	if before == nil {
		return columns
	}
	if before.Outputs == nil {
		return nil
	}
	has := map[string]bool{}
	for _, c := range columns {
		has[c.Name] = true
	}
	lost := slices.DeleteFunc(slices.Clone(before.Outputs), func(c Column) bool { return has[c.Name] })
	return slices.Concat(columns, lost)
}

// seedColumns reads the header of a seed. Its delimiter is the first of the usual ones that the line has.
func seedColumns(c content) (columns []Column) {
	firstLine, _, _ := strings.Cut(c.text, "\n")
	reader := csv.NewReader(strings.NewReader(c.text))
	reader.LazyQuotes = true
	for _, delimiter := range ",;|\t" {
		if strings.ContainsRune(firstLine, delimiter) {
			reader.Comma = delimiter
			break
		}
	}
	header, err := reader.Read()
	if err != nil {
		return nil
	}
	for i, name := range header {
		// A column without a name, as after a spreadsheet's trailing comma, is called by its position, like one in a query.
		name = cmp.Or(strings.TrimSpace(name), "_col"+strconv.Itoa(i))
		columns = append(columns, Column{Name: strings.Clone(strings.ToLower(name)), Line: 1})
	}
	return columns
}
