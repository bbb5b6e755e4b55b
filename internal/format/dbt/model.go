package dbt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/dotted"
	"github.com/countersign/countersign/internal/format/yamlcontract"
	"github.com/countersign/countersign/internal/value/jsonvalue"
)

// A reader reads one entry of a list of models.
type reader struct {
	src      *format.Source
	project  *project
	elements *yamlcontract.Reader
	model    *document.Node

	// columns holds, by name, the columns of the version that is being read.
	columns map[string]*contract.Field
	// hasConstraints is set where that version or any of its columns has a constraint.
	hasConstraints bool
}

func (r *reader) name() string { return r.model.Exact("name").Value.Text() }

func (r *reader) reportInvalid(pos contract.Position, message, remedy string) {
	r.src.Report(contract.Problem{Code: contract.InvalidValue, Pos: pos, Message: message, Remedy: remedy})
}

// contracts returns a contract for each version of the model.
func (r *reader) contracts() ([]*contract.Contract, error) {
	if r.name() == "" {
		r.reportInvalid(r.model.Pos, "A model has no name.", "Give it a `name`.")
		return nil, nil
	}
	versions := r.model.Exact("versions").Value.Items()
	r.checkSpelling(r.model)
	for _, version := range versions {
		r.checkSpelling(version)
	}
	if len(versions) == 0 {
		versions = []*document.Node{nil}
	}
	// Each version gets its own copy of the columns.
	if columns := r.model.Exact("columns").Value; columns != nil && columns.Size()*len(versions) > document.MaxNodes {
		return nil, document.TooManyNodes(r.model.Pos)
	}
	var contracts []*contract.Contract
	latest := LatestVersion(r.model)
	for _, version := range versions {
		if version != nil && version.Exact("v").Value.Text() == "" {
			message := fmt.Sprintf("A version of %s has no `v`.", contract.Quote(r.name()))
			r.reportInvalid(version.Pos, message, "Give it one, such as `v: 1`.")
			continue
		}
		c, err := r.contract(version, latest)
		if err != nil {
			return nil, err
		}
		contracts = append(contracts, c)
	}
	return contracts, r.elements.Err()
}

// LatestVersion returns the latest_version of an entry in a list of models, which unless stated is the highest.
func LatestVersion(model *document.Node) contract.Text {
	if stated := model.Exact("latest_version"); !stated.Value.IsEmpty() {
		return yamlcontract.TextOf(stated)
	}
	versions := model.Exact("versions").Value.Items()
	if len(versions) == 0 {
		return contract.Text{}
	}
	return yamlcontract.TextOf(slices.MaxFunc(versions, compareVersions).Exact("v"))
}

// compareVersions orders two entries of versions as dbt does: as numbers if both are numbers, and else as text.
func compareVersions(a, b *document.Node) int {
	x, y := a.Exact("v").Value.Text(), b.Exact("v").Value.Text()
	m, isNumberX := jsonvalue.ParseNumber(x)
	n, isNumberY := jsonvalue.ParseNumber(y)
	if isNumberX && isNumberY {
		return m.Cmp(n)
	}
	return strings.Compare(x, y)
}

// contract reads one version, which is nil for a model that has none.
func (r *reader) contract(version *document.Node, latest contract.Text) (*contract.Contract, error) {
	v, pos := version.Exact("v").Value.Text(), cmp.Or(version, r.model).Pos
	s, code, err := r.settings(version, v, latest.Value)
	if err != nil {
		return nil, err
	}
	meta, traits := remarksOf(modelKeys, r.model, version)
	remarks := yamlcontract.Remarks(pos, meta)
	c := r.elements.Heading("dbt", remarks)
	c.ID, c.Names, c.Code, c.Unbuilt = r.name(), []string{r.name()}, code, code == ""

	element := contract.Element{Name: r.name(), Pos: pos, Physical: s["alias"], Traits: append(remarks.RestAsTraits(), traits...)}
	if version != nil {
		c.ID = r.name() + ".v" + v
		element.Physical.Value = cmp.Or(element.Physical.Value, r.name()+"_v"+v)
		c.Traits = append(c.Traits, contract.Trait{
			Kind: contract.Redirect, Name: "latest_version", Value: latest.Value, Pos: latest.Pos, Default: v != latest.Value,
		})
		if v == latest.Value {
			c.Traits = append(c.Traits, r.pointerTraits(s)...)
		}
	}
	c.Local, c.Project = c.ID, r.project.name
	c.Models = []*contract.Model{r.readTable(element, version)}

	for _, e := range r.project.exposures[r.name()] {
		if version == nil || cmp.Or(e.version, latest.Value) == v {
			c.Consumers = append(c.Consumers, e.Consumer)
		}
	}
	r.applySettings(c, s)
	isView := s["materialized"].Value == "view" || s["materialized"].Value == "ephemeral"
	if c.Enforced && !isView { // dbt applies the constraints of no other model
		markImpliedTests(c.Models[0])
	}
	if date := cmp.Or(version, r.model).Exact("deprecation_date"); date.Value != nil {
		deprecation, notes := r.elements.Deprecation(yamlcontract.Remarks(pos, []document.Entry{date}))
		yamlcontract.Deprecate(c, deprecation)
		c.Traits = append(c.Traits, notes...)
	}
	return c, nil
}

// readTable reads the columns, constraints and tests of a version.
func (r *reader) readTable(e contract.Element, version *document.Node) *contract.Model {
	m := contract.NewTable(e, &contract.Record{Derived: true, MayBeUpperCase: true})
	r.columns, r.hasConstraints = map[string]*contract.Field{}, false
	for _, n := range r.columnsOf(version) {
		r.readColumn(m, n)
	}
	// A version's constraints replace the model's. So do its tests, even if their list is empty.
	constraints := listsOf(version, "constraints")
	if len(constraints) == 0 {
		constraints = listsOf(r.model, "constraints")
	}
	r.readConstraints(m, nil, constraints)
	tested := r.model
	if slices.ContainsFunc(testKeys, func(key string) bool { return yamlcontract.IsList(version.Exact(key).Value) }) {
		tested = version
	}
	m.Promises = r.readTests(tested)
	dotted.Nest(m)
	return m
}

// listsOf returns the items of the lists under some keys.
func listsOf(n *document.Node, keys ...string) (items []*document.Node) {
	for _, key := range keys {
		items = append(items, n.Exact(key).Value.Items()...)
	}
	return items
}
