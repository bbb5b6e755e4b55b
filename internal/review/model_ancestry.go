package review

// This file gathers the dbt models that another one is built from, however indirectly.

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/tree"
)

// An ancestry is a model with all that it is built from.
type ancestry struct {
	all []*ancestor
	// byName has the same models by their names, which the versions of a model share.
	byName map[string][]*ancestor
	// sources has the sourceKey of each relation that is no model. It is true for one of which any column may be read.
	sources map[string]bool
	// These are set if they hold for any model whose columns are not known.
	mayRenameAll, hasUnion bool
}

// An ancestor is one model of an ancestry.
type ancestor struct {
	*lineage.Query
	text []byte
	// aliases are the names that it gives to values.
	aliases map[string]bool
	// omitted are the columns that it tells a macro to leave out of a star. Those are not among its reads.
	omitted []string
}

// namesOf returns the columns that the model names of one relation, without the fields within them. It leaves out a bare name in
// a join, which may belong to another relation.
func (a *ancestor) namesOf(read lineage.Read) (names []string) {
	for _, c := range read.Columns {
		isShared := func(other lineage.Read) bool {
			return other.Relation != read.Relation && slices.Contains(other.Columns, c)
		}
		if column, _, _ := strings.Cut(c.Name, "."); !slices.ContainsFunc(a.Reads, isShared) {
			names = append(names, column)
		}
	}
	if read.All {
		names = append(names, a.omitted...)
	}
	return names
}

// buildersOf returns the models that a relation may stand for.
func (a *ancestry) buildersOf(r lineage.Relation) []*ancestor {
	if r.Kind != lineage.Ref {
		return nil
	}
	return a.byName[r.Name]
}

// ancestors reads each model of one tree once.
type ancestors struct {
	reader *lineage.Reader
	files  tree.Tree
	// known has nil for a file that is no model.
	known map[string]*ancestor
}

func (a *ancestors) of(ctx context.Context, q *lineage.Query) (*ancestry, error) {
	line := &ancestry{byName: map[string][]*ancestor{}, sources: map[string]bool{}}
	for _, name := range slices.Concat([]string{q.Path}, q.Inputs) {
		model, err := a.at(ctx, name)
		if err != nil {
			return nil, err
		}
		if model == nil {
			continue
		}
		line.all, line.byName[model.Model] = append(line.all, model), append(line.byName[model.Model], model)
		if !resolves(model.Query) {
			line.mayRenameAll = line.mayRenameAll || mayRenameAll(model.text)
			line.hasUnion = line.hasUnion || dbt.HasWord(model.text, "union")
		}
	}
	for _, model := range line.all {
		for _, read := range model.Reads {
			if key := sourceKey(read.Relation); len(line.buildersOf(read.Relation)) == 0 {
				line.sources[key] = line.sources[key] || read.All
			}
		}
	}
	return line, nil
}

var (
	aliasInCode   = regexp.MustCompile("\\bas\\s+[\"`]?(\\w+)\\s*([()]?)")
	omittedInCode = regexp.MustCompile(`\b(?:except|exclude)\s*=\s*\[([^\]]*)\]`)
	quotedName    = regexp.MustCompile(`['"](\w+)['"]`)
)

func (a *ancestors) at(ctx context.Context, name string) (*ancestor, error) {
	if model, isKnown := a.known[name]; isKnown {
		return model, nil
	}
	q, err := a.reader.Query(ctx, name)
	if q == nil || q.Model == "" && !dbt.IsCode(name) { // the hooks in YAML build nothing
		a.known[name] = nil
		return nil, err
	}
	text, err := dbt.Text(a.files, name)
	if err != nil {
		return nil, err
	}
	code := strings.ToLower(string(text))
	model := &ancestor{Query: q, text: []byte(code), aliases: map[string]bool{}}
	for _, alias := range aliasInCode.FindAllStringSubmatch(code, -1) {
		// Before a bracket, the word may be the type of a cast.
		if alias[2] == "" {
			model.aliases[alias[1]] = true
		}
	}
	for _, list := range omittedInCode.FindAllStringSubmatch(code, -1) {
		for _, column := range quotedName.FindAllStringSubmatch(list[1], -1) {
			model.omitted = append(model.omitted, column[1])
		}
	}
	a.known[name] = model
	return model, nil
}
