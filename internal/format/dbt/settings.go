package dbt

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/yamlcontract"
)

// settings hold the parts of a model's configuration that consumers depend on. The
// places that set them are applied from the weakest to the strongest.
type settings map[string]contract.Text

var (
	// settingKeys are the keys of the settings. The key contract stands for its part, enforced.
	settingKeys = strings.Fields("contract access enabled group materialized alias schema database")
	// adapterKeys has the setting for each name that BigQuery or Databricks gives it.
	adapterKeys = map[string]string{"project": "database", "catalog": "database", "dataset": "schema"}
)

const (
	// grantsKey is followed by a privilege, and holds the roles that have it.
	grantsKey = "grants "
	// unpackedKey holds an argument such as **options, which may set anything.
	unpackedKey = "**"
	// allGrantsKey holds, as text, the grants that are only known once dbt runs.
	allGrantsKey = "grants"
	// conditionsKey holds the conditions of code that has too many of them to be rendered in each way.
	conditionsKey = "if"
)

// settings gathers a version's configuration, and returns the path of its code, if it has any.
func (r *reader) settings(version *document.Node, v, latest string) (s settings, codePath string, err error) {
	// Of several files with one name, all but one are disabled.
	files := r.codeOf(version, v, latest)
	for _, code := range files {
		data, err := r.src.Fetch(code.path)
		if err != nil {
			return nil, "", err
		}
		s, codePath = r.declared(version, code.folders), code.path
		if err := s.applyCode(r.project, code.path, data); err != nil {
			return nil, "", err
		}
		if s.flag("enabled", true).Value != "false" {
			break
		}
	}
	if len(files) == 0 {
		// Without code, the property file's own place is the best guess at the model's.
		s = r.declared(version, r.folders())
	}
	for key, t := range s {
		if !strings.HasPrefix(key, grantsKey) {
			s[key] = contract.Text{Value: r.project.withVariables(t.Value), Pos: t.Pos}
		}
	}
	return s, codePath, nil
}

// codeOf returns the files that have the name under which dbt looks for a version's code.
func (r *reader) codeOf(version *document.Node, v, latest string) []codeFile {
	if stated := definedIn(version); stated != "" {
		return r.project.code[stated]
	}
	if version == nil {
		return r.project.code[r.name()]
	}
	files := r.project.code[r.name()+"_v"+v]
	if len(files) == 0 && v == latest {
		return r.project.code[r.name()]
	}
	return files
}

func definedIn(version *document.Node) string {
	return strings.TrimSuffix(version.Exact("defined_in").Value.Text(), ".sql")
}

// folders returns the names that lead from the folder of models to the property file.
func (r *reader) folders() []string {
	_, below, _ := strings.Cut("/"+path.Dir(r.src.Path)+"/", "/models/")
	return strings.FieldsFunc(below, func(c rune) bool { return c == '/' })
}

// declared returns the settings that are made in YAML.
func (r *reader) declared(version *document.Node, folders []string) settings {
	s := settings{}
	for _, level := range r.project.levels(r.project.models, append(slices.Clip(folders), r.name())) {
		s.apply(level)
	}
	for _, level := range []*document.Node{r.model, version} {
		s.apply(level)
		s.apply(level.Exact("config").Value)
	}
	return s
}

// levels returns the maps of a block of dbt_project.yml on the way to a resource.
func (p *project) levels(block *document.Node, steps []string) []*document.Node {
	levels := []*document.Node{block}
	for _, step := range append([]string{p.name}, steps...) {
		block = block.Exact(step).Value
		levels = append(levels, block)
	}
	return levels
}

// apply takes the settings in a map, whose keys may start with a plus.
func (s settings) apply(n *document.Node) {
	for _, e := range n.Entries() {
		key, value := strings.TrimPrefix(e.Key, "+"), e.Value
		key = cmp.Or(adapterKeys[key], key)
		if key == "contract" {
			value = value.Exact("enforced").Value
		}
		switch {
		case key == allGrantsKey && isTemplate(value.Text()):
			s[key] = contract.Text{Value: value.Text(), Pos: value.Pos}
		case key == allGrantsKey:
			s.applyGrants(value)
		case key == pointerKey:
			s.applyPointer(value)
		case !slices.Contains(settingKeys, key) || value == nil:
		case value.Kind() == document.Null || yamlcontract.IsScalar(value):
			s[key] = contract.Text{Value: value.Text(), Pos: value.Pos}
		}
	}
}

// applyGrants replaces the roles of each privilege or, after a plus, adds to them.
func (s settings) applyGrants(grants *document.Node) {
	for _, e := range grants.Entries() {
		privilege, adds := strings.CutPrefix(e.Key, "+")
		roles, _ := e.Value.Texts()
		for i, role := range roles {
			roles[i] = strings.Join(strings.Fields(role), "")
		}
		if adds {
			roles = append(roles, s[grantsKey+privilege].Value)
		}
		s[grantsKey+privilege] = contract.Text{Value: strings.Join(roles, " "), Pos: e.Pos}
	}
}

// variable returns the value of one of the project's vars, or nil. A value under the project's name wins.
func (p *project) variable(name string) *document.Node {
	return cmp.Or(p.variables.Exact(p.name).Value.Exact(name).Value, p.variables.Exact(name).Value)
}

// isTemplate reports whether a value is only known once dbt runs.
func isTemplate(value string) bool {
	return strings.Contains(value, "{{") || strings.Contains(value, "{%")
}

// or returns a setting, or else the value that dbt assumes.
func (s settings) or(key, unset string) contract.Text {
	return contract.Text{Value: cmp.Or(s[key].Value, unset), Pos: s[key].Pos}
}

// flag returns a setting as true, false or a template.
func (s settings) flag(key string, unset bool) contract.Text {
	t := s[key]
	on, isFlag := document.NewEntry(key, t.Value, t.Pos).Value.Bool()
	switch {
	case t.Value == "":
		on = unset
	case !isFlag:
		return t
	}
	t.Value = strconv.FormatBool(on)
	return t
}
