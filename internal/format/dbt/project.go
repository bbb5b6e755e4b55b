package dbt

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/yamlcontract"
	"github.com/countersign/countersign/internal/tree"
)

// A project is what the other files of a dbt project say about its models.
type project struct {
	name string
	// targets are those of the profile that consumers read. There are none without a profile.
	targets []string
	// models, tests, flags and variables are blocks of dbt_project.yml. The variables may come from vars.yml instead.
	models, tests, flags, variables *document.Node
	// described holds the names of the files of code that some property file describes, without their endings.
	described map[string]bool
	// code holds the SQL and Python files by the names of their models.
	code map[string][]codeFile
	// owners holds the owner of each group.
	owners map[string]string
	// exposures holds, by a model's name, the exposures that depend on it.
	exposures map[string][]exposure
}

// A codeFile is the SQL or the Python of a model.
type codeFile struct {
	path string
	// folders lead to the file from the model path that holds it.
	folders []string
}

// An exposure is a consumer that a project declares, such as a dashboard.
type exposure struct {
	contract.Consumer
	// version is empty where the exposure takes the model's latest.
	version string
}

// rootOf returns the folder of the source's dbt_project.yml, or "".
func rootOf(src *format.Source) string {
	for _, folder := range src.Above(src.Path) {
		if src.Exists(path.Join(folder, ProjectFile)) {
			return folder
		}
	}
	return ""
}

// projectOf reads the project that a property file is in. Without a
// dbt_project.yml, that is the folder called models, or else the file's own.
func projectOf(src *format.Source, doc *document.Node) (*project, error) {
	if root := rootOf(src); root != "" {
		return format.Shared(src, root, func(src *format.Source) (*project, error) { return readProject(src, root) })
	}
	folders := src.Above(src.Path)
	if i := slices.IndexFunc(folders, func(folder string) bool { return path.Base(folder) == "models" }); i >= 0 {
		return format.Shared(src, "models in "+folders[i], func(src *format.Source) (*project, error) {
			p := newProject()
			return p, p.scan(src, folders[i], func(string) bool { return true })
		})
	}
	p, folder := newProject(), path.Dir(src.Path)
	p.addProperties(doc)
	if len(folders) == 0 {
		return p, nil
	}
	return p, p.scan(src, folder, func(name string) bool { return name != src.Path && path.Dir(name) == folder })
}

func newProject() *project {
	return &project{
		described: map[string]bool{}, code: map[string][]codeFile{}, owners: map[string]string{}, exposures: map[string][]exposure{},
	}
}

func readProject(src *format.Source, root string) (*project, error) {
	name := path.Join(root, ProjectFile)
	file, err := src.Parse(name)
	if err != nil {
		return nil, err
	}
	p, doc := newProject(), document.MapOf(contract.Start(name), nil)
	if len(file.Documents) > 0 {
		doc = file.Documents[0]
	}
	p.name, p.models = doc.Exact("name").Value.Text(), doc.Exact("models").Value
	p.tests = cmp.Or(doc.Exact("data_tests").Value, doc.Exact("tests").Value)
	p.flags = doc.Exact("flags").Value
	p.variables, err = readVariables(src, root, doc)
	if err != nil {
		return nil, err
	}
	profile, err := readAdapter(src, root)
	if err != nil {
		return nil, err
	}
	p.targets = profile.targets
	folders := FoldersOf(doc, root)
	for i, folder := range append(folders.Resources(), folders.Tests...) {
		if !src.Covers(folder) {
			continue
		}
		hasModels := i < len(folders.Models)
		err := p.scan(src, folder, func(name string) bool {
			return !strings.Contains(name, "dbt_packages/") && (hasModels || document.IsDocument(name))
		})
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// readVariables returns the vars of vars.yml, or else those of the project's document. dbt refuses a project that has both.
func readVariables(src *format.Source, root string, project *document.Node) (*document.Node, error) {
	if name := path.Join(root, VariablesFile); src.Exists(name) {
		file, err := src.Parse(name)
		if err != nil {
			return nil, err
		}
		if len(file.Documents) > 0 && !file.Documents[0].Exact("vars").Value.IsEmpty() {
			return file.Documents[0].Exact("vars").Value, nil
		}
	}
	return project.Exact("vars").Value, nil
}

// scan notes the code, the groups and the exposures in those files below a folder
// that are wanted.
func (p *project) scan(src *format.Source, folder string, wanted func(string) bool) error {
	code := src.Search(folder, ".py")
	for _, ending := range format.SQLEndings() {
		code = append(code, src.Search(folder, ending)...)
	}
	for _, name := range code {
		if wanted(name) {
			steps := strings.Split(strings.TrimPrefix(name, folder+"/"), "/")
			model := NameOf(name)
			p.code[model] = append(p.code[model], codeFile{path: name, folders: steps[:len(steps)-1]})
		}
	}
	for _, name := range slices.Concat(src.Search(folder, ".yml"), src.Search(folder, ".yaml")) {
		if !wanted(name) {
			continue
		}
		// What is wrong with another file is reported when that one is read.
		if err := unlessProblem(p.scanProperties(src, name)); err != nil {
			return err
		}
	}
	return nil
}

// A summary is what a property file says that bears on the models of other files.
type summary struct {
	described []string
	// withPeople are the documents that have groups or exposures.
	withPeople []*document.Node
}

// scanProperties notes the groups and the exposures of a property file, and which models it describes.
func (p *project) scanProperties(src *format.Source, name string) error {
	s, err := tree.Remember(src.MemoOf(name), "dbt summary of "+name, func() (summary, error) {
		data, err := src.Peek(name)
		// A stray byte in another encoding must not hide a consumer.
		return summarise(name, document.Decode(data)), err
	})
	for _, model := range s.described {
		p.described[model] = true
	}
	p.addProperties(s.withPeople...)
	return err
}

func summarise(name string, text []byte) summary {
	file, err := document.Parse(name, text)
	if err != nil {
		return summary{described: perhapsDescribedIn(text)}
	}
	var s summary
	for _, doc := range file.Documents {
		s.described = append(s.described, describedIn(doc.Exact("models").Value)...)
		if doc.Exact("exposures").Value != nil || doc.Exact("groups").Value != nil {
			s.withPeople = append(s.withPeople, doc)
		}
	}
	return s
}

// modelRef matches ref('model'), and captures the project before the name and the version after it, if they are given.
var modelRef = regexp.MustCompile(`\bref\(\s*(?:['"]([^'"]+)['"]\s*,\s*)??['"]([^'"]+)['"]\s*` +
	`(?:,\s*v(?:ersion)?\s*=\s*['"]?([^'")\s]+)['"]?\s*)?,?\s*\)`)

func (p *project) addProperties(docs ...*document.Node) {
	for _, doc := range docs {
		for _, group := range doc.Exact("groups").Value.Items() {
			if names := ownersOf(group); len(names) > 0 {
				p.owners[group.Exact("name").Value.Text()] = names[0]
			}
		}
		for _, n := range doc.Exact("exposures").Value.Items() {
			p.addExposure(n)
		}
	}
}

func (p *project) addExposure(n *document.Node) {
	enabled, isStated := cmp.Or(n.Exact("config").Value.Exact("enabled").Value, n.Exact("enabled").Value).Bool()
	if isStated && !enabled {
		return
	}
	c := contract.Consumer{Name: n.Exact("name").Value.Text(), Pos: n.Pos, Owners: ownersOf(n), OneOwner: true}
	for _, dependency := range n.Exact("depends_on").Value.Items() {
		m := modelRef.FindStringSubmatch(dependency.Text())
		if m == nil {
			continue
		}
		project, model, version := m[1], m[2], m[3]
		if project != "" && p.name != "" && project != p.name {
			continue
		}
		e := exposure{Consumer: c, version: version}
		if version != "" {
			e.Version = "*" // only that version's contract gets this consumer, so it needs no range
		}
		p.exposures[model] = append(p.exposures[model], e)
	}
}

// ownersOf returns what the owner of an exposure or a group is called, the most telling first.
func ownersOf(n *document.Node) []string {
	var names []string
	owner := n.Exact("owner").Value
	for _, place := range []*document.Node{n.Exact("config").Value.Exact("meta").Value, n.Exact("meta").Value, owner} {
		handles, _ := place.Exact("github").Value.Texts()
		for _, handle := range handles {
			// Under meta, the same key often holds a link to a repository.
			if place == owner || plainHandle.MatchString(handle) {
				names = append(names, "@"+strings.TrimPrefix(handle, "@"))
			}
		}
	}
	if yamlcontract.IsScalar(owner) {
		return append(names, owner.Text())
	}
	for _, key := range []string{"email", "name"} {
		stated, _ := owner.Exact(key).Value.Texts()
		names = append(names, stated...)
	}
	return names
}

var plainHandle = regexp.MustCompile(`^@?[\w-]+(/[\w.-]+)?$`)
