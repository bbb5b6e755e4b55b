package dbt

import (
	"cmp"
	"path"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/sql/sqltype"
)

// ProfilePaths are where projects keep their profiles, from the project's folder or from one above it.
var ProfilePaths = []string{"profiles.yml", "profiles/profiles.yml", ".dbt/profiles.yml"}

// An adapter is the warehouse that a project's profile builds it in.
// With the names of the targets, it is all that is kept of a profile, which may hold secrets.
type adapter struct {
	dialect sqltype.Dialect
	pos     contract.Position
	// isForDevelopment is set if the profile has no output on which consumers rely.
	isForDevelopment bool
	// targets are the names of the outputs that consumers read.
	targets []string
}

// applyWarehouse gives the columns of a file's models the types that their names have in the project's warehouse.
func applyWarehouse(src *format.Source, contracts []*contract.Contract) error {
	var a adapter
	if root := rootOf(src); root != "" {
		var err error
		if a, err = format.Shared(src, root, func(src *format.Source) (adapter, error) { return readAdapter(src, root) }); err != nil {
			return err
		}
	}
	for _, c := range contracts {
		dialect := cmp.Or(sqltype.Warehouse(c.Trait("warehouse")), a.dialect)
		c.Warehouse = string(dialect)
		if a.dialect.Title() != "" && !a.isForDevelopment {
			// As a default, the trait makes no change of a profile that is added or removed, but only of a move to another warehouse.
			c.Traits = append(c.Traits, contract.Trait{
				Kind: contract.Location, Name: "adapter", Value: string(a.dialect), Pos: a.pos, Default: true,
			})
		}
		columns := contract.NewClosure()
		columns.Add(c.Models[0].Root)
		for f := range columns.Fields {
			f.Type = sqltype.Reread(f.Type, sqltype.Generic, dialect)
			sqltype.AdoptEnum(f)
		}
	}
	return nil
}

// readAdapter reads the nearest file of profiles that has the project's.
func readAdapter(src *format.Source, root string) (adapter, error) {
	project, err := firstDocument(src, path.Join(root, ProjectFile))
	name := project.Exact("profile").Value.Text()
	if err != nil || name == "" {
		return adapter{}, err
	}
	for _, folder := range src.Above(path.Join(root, ProjectFile)) {
		for _, place := range ProfilePaths {
			profiles, err := firstDocument(src, path.Join(folder, place))
			if err != nil {
				return adapter{}, err
			}
			if outputs := profiles.Exact(name).Value.Exact("outputs").Value; outputs != nil {
				a := adapterOf(outputs.Entries())
				for _, output := range outputs.Entries() {
					a.targets = append(a.targets, output.Key)
				}
				a.targets = reliedOn(a.targets)
				return a, nil
			}
		}
	}
	return adapter{}, nil
}

// firstDocument returns nil for a file that is absent or cannot be parsed, which then names no warehouse.
func firstDocument(src *format.Source, name string) (*document.Node, error) {
	if !src.Exists(name) {
		return nil, nil
	}
	file, err := src.Parse(name)
	if _, isProblem := contract.AsProblem(err); isProblem || err == nil && len(file.Documents) == 0 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return file.Documents[0], nil
}

// adapterOf returns the adapter that a profile's outputs agree on. Those for development count only if there are no others.
func adapterOf(outputs []document.Entry) adapter {
	relied := slices.DeleteFunc(slices.Clone(outputs), func(output document.Entry) bool { return IsDevelopment(output.Key) })
	a := adapter{isForDevelopment: len(relied) == 0}
	if a.isForDevelopment {
		relied = outputs
	}
	for i, output := range relied {
		kind := output.Value.Exact("type")
		dialect := sqltype.Warehouse(kind.Value.Text())
		if i > 0 && dialect != a.dialect {
			return adapter{dialect: sqltype.Several}
		}
		a.dialect, a.pos = dialect, kind.Pos
	}
	return a
}
