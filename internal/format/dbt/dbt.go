// Package dbt reads the models of dbt's property files, from the repository's
// files alone. Each model, and each version of one, is a contract.
package dbt

import (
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

// Format reads property files, and the code of the models that have none.
var Format = format.Format{Read: read, Usual: isUsual, Words: regexp.MustCompile(`(?m)^(models|exposures|groups)\s*:`)}

const (
	// ProjectFile makes its folder a project.
	ProjectFile = "dbt_project.yml"
	// VariablesFile lies beside the ProjectFile, and can hold its vars.
	VariablesFile = "vars.yml"
)

func isUsual(files tree.Finder, name string) bool {
	return document.HasEnding(name, ".yml", ".yaml") && slices.ContainsFunc(tree.Above(files, name), func(folder string) bool {
		_, isProject := files.Find(path.Join(folder, ProjectFile))
		return isProject || path.Base(folder) == "models"
	})
}

func read(src *format.Source) ([]*contract.Contract, error) {
	if IsCode(src.Path) {
		return readCode(src)
	}
	return src.ReadSeveral(func(doc *document.Node) ([]*contract.Contract, bool, error) {
		if name := path.Base(src.Path); name == ProjectFile || name == VariablesFile && rootOf(src) == path.Dir(src.Path) {
			return nil, true, nil
		}
		if !isPropertyFile(src, doc) {
			return nil, false, nil
		}
		contracts, err := readModels(src, doc)
		return contracts, err == nil, err
	})
}

func readModels(src *format.Source, doc *document.Node) ([]*contract.Contract, error) {
	models := doc.Exact("models").Value
	if models.IsEmpty() {
		return nil, nil
	}
	p, err := projectOf(src, doc)
	if err != nil {
		return nil, err
	}
	var contracts []*contract.Contract
	for _, n := range models.Items() {
		r := &reader{src: src, project: p, model: n, elements: yamlcontract.NewReader(src, doc, yamlcontract.Style{})}
		versions, err := r.contracts()
		if err != nil {
			return nil, err
		}
		contracts = append(contracts, versions...)
	}
	return contracts, applyWarehouse(src, contracts)
}

// isPropertyFile tells dbt's files from the home-grown contracts that also have a list of models. Where a document looks
// like both, its place in a project decides.
func isPropertyFile(src *format.Source, doc *document.Node) bool {
	switch {
	case !hasSections(doc):
		return false
	case rootOf(src) == "" && isHomeGrown(doc):
		return false
	}
	return !hasHeading(doc) || isAmongModels(src)
}

var (
	// sections are the keys at the top of a property file.
	sections = strings.Fields("models sources exposures groups seeds snapshots macros analyses metrics semantic_models unit_tests")
	// nameKeys are the keys by which a home-grown contract names itself.
	nameKeys = slices.Concat(yamlcontract.KeyID, yamlcontract.KeyEntity, yamlcontract.KeyTable,
		yamlcontract.KeyDataset, yamlcontract.KeyName)
)

func hasSections(doc *document.Node) bool {
	return slices.ContainsFunc(sections, func(key string) bool { return yamlcontract.IsList(doc.Exact(key).Value) })
}

// hasHeading reports whether a document has a name or a version of its own, as a
// home-grown contract does.
func hasHeading(doc *document.Node) bool {
	version := doc.Exact("version").Value
	return version != nil && version.Text() != "2" ||
		slices.ContainsFunc(doc.Entries(), func(e document.Entry) bool { return slices.Contains(nameKeys, e.Folded) })
}

func isAmongModels(src *format.Source) bool {
	root := rootOf(src)
	return root != "" && tree.IsBelow(src.Path, path.Join(root, "models"))
}

// isHomeGrown reports whether a document lists its models as dbt does, and
// describes them in words that dbt would pass over.
func isHomeGrown(doc *document.Node) bool {
	return yamlcontract.ListsFields(doc) || slices.ContainsFunc(doc.Exact("models").Value.Items(), isHomeGrownModel)
}

func isHomeGrownModel(m *document.Node) bool {
	columns := m.Exact("columns").Value
	hasOtherFields := yamlcontract.ListsFields(m) && !yamlcontract.IsList(columns)
	return hasOtherFields || yamlcontract.IsCollection(m.Get("schema")) || slices.ContainsFunc(columns.Items(), isHomeGrownColumn)
}

func isHomeGrownColumn(column *document.Node) bool {
	hasOtherType := column.Get("type") != nil && column.Get("data_type") == nil
	return hasOtherType || column.Get("nullable") != nil || column.Get("required") != nil
}
