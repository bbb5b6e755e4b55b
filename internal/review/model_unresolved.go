package review

// This file is about the dbt models whose SQL does not tell all their columns.

import (
	"context"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/lineage"
)

// adoptUnresolved leaves a model to its YAML, except for the columns of which even such SQL shows whether they are lost.
func (a *adoption) adoptUnresolved(ctx context.Context, p modelPair, b build) (modelPair, error) {
	is, next := fieldsByColumn(p.New), slices.Clone(p.New.Models[0].Fields())
	var lost []string
	for _, f := range p.Old.Models[0].Fields() {
		if is[columnOf(f)] != nil {
			continue
		}
		isPassedOn, err := a.passesOn(ctx, b.next, columnOf(f))
		if err != nil {
			return p, err
		}
		if isPassedOn {
			next = append(next, a.noLongerListed(f, b.next))
		} else {
			lost = append(lost, columnOf(f))
		}
	}
	neverGiven, err := a.leftOutBefore(ctx, b.old, lost)
	if err != nil {
		return p, err
	}
	dropped, err := a.supposed.dropped(ctx, p.New.Code, b)
	if err != nil {
		return p, err
	}
	if b.isAffected || len(lost) > len(neverGiven) {
		model := unresolvedModel{old: p.Old, code: p.New.Code, losesNamed: len(dropped) > 0, build: b}
		a.models.unresolved = append(a.models.unresolved, model)
	}
	if len(dropped) == 0 && len(neverGiven) == 0 && len(next) == len(p.New.Models[0].Fields()) {
		return p, nil
	}
	old := slices.DeleteFunc(slices.Clone(p.Old.Models[0].Fields()), func(f *contract.Field) bool {
		return slices.Contains(neverGiven, columnOf(f))
	})
	was := fieldsByColumn(p.Old)
	for _, column := range dropped {
		if was[column.Name] == nil {
			was[column.Name] = beforeItWasListed(nil, column, b.old)
			old = append(old, was[column.Name])
		}
		next = slices.DeleteFunc(next, func(f *contract.Field) bool { return columnOf(f) == column.Name })
		if a.models.culprits[was[column.Name]], err = a.blamer.find(column, b); err != nil {
			return p, err
		}
	}
	return modelPair{Old: withFields(p.Old, old), New: withFields(p.New, next)}, nil
}

// leftOutBefore returns those of some columns that an old, unresolved query names only to leave them out, as in EXCEPT.
// It does not give them even if every source is taken to have them.
func (a *adoption) leftOutBefore(ctx context.Context, q *lineage.Query, columns []string) ([]string, error) {
	if q == nil || resolves(q) || len(columns) == 0 {
		return nil, nil
	}
	text, err := dbt.Text(a.beforeFiles, q.Path)
	named := slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return !hasWord(string(text), column) })
	if err != nil || len(named) == 0 {
		return nil, err
	}
	options := a.options
	options.ColumnsOf = func(lineage.Relation) []string { return append(slices.Clip(named), anyOther) }
	supposed, err := lineage.NewReader(a.beforeFiles, options).Query(ctx, q.Path)
	if err != nil || !resolves(supposed) {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(named), func(column string) bool {
		return slices.ContainsFunc(supposed.Outputs, func(output lineage.Column) bool { return isSameOrAffixed(output.Name, column, text) })
	}), nil
}

func isSameOrAffixed(output, column string, code []byte) bool {
	return output == column || mayRenameAll(code) && strings.Contains(output, column)
}

// mayRenameAll reports whether code may have the macro of a star rename its columns.
func mayRenameAll(code []byte) bool {
	return dbt.HasWord(code, "prefix") || dbt.HasWord(code, "suffix")
}

// passesOn reports whether a query has a star that hands on a column which the YAML of an upstream model lists.
func (a *adoption) passesOn(ctx context.Context, q *lineage.Query, column string) (bool, error) {
	for isSeen := map[string]bool{}; q != nil && !isSeen[q.Path] && len(q.Reads) == 1; {
		isSeen[q.Path] = true
		read := q.Reads[0]
		text, err := dbt.Text(a.afterFiles, q.Path)
		// SQL that names the column may leave it out.
		mayLoseIt := hasWord(string(text), column) || mayRenameAll(text)
		if err != nil || mayLoseIt || read.Relation.Kind != lineage.Ref || !read.All || read.Reason != "" {
			return false, err
		}
		code, err := a.after.ModelPath(ctx, dbt.RootOf(a.afterFiles, q.Path), read.Relation.Name)
		if err != nil {
			return false, err
		}
		if upstream := a.described[code]; upstream != nil && fieldsByColumn(upstream)[column] != nil {
			return true, nil
		}
		if q, err = a.after.Query(ctx, code); err != nil {
			return false, err
		}
	}
	return false, nil
}
