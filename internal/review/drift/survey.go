package drift

// This file finds the tables that a contract's models stand for.

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql/sqltype"
	"github.com/countersign/countersign/internal/tree"
)

// A Survey is the sources of one tree under one policy. It reads each of them once, when it is first needed.
type Survey struct {
	files  tree.Tree
	policy *policy.Policy
	// dialect is taken for the sources that do not tell theirs.
	dialect schema.Dialect
	// usual are the sources that are found without a word in the policy.
	usual   []source.Source
	schemas map[source.Source]*madeSchema
	// earlier, if set, has the schemas of the sources that none of the changed paths bears on.
	earlier *Survey
	changed []string
}

// A madeSchema is a source's schema, with its tables by their names in lower case.
type madeSchema struct {
	*schema.Schema
	byName map[string][]*schema.Table
}

// NewSurvey returns the survey of a tree. The contracts tell the dialect of the sources that do not.
func NewSurvey(files tree.Tree, p *policy.Policy, contracts []*contract.Contract) *Survey {
	return newSurvey(files, p, dialectOf(contracts, p))
}

func newSurvey(files tree.Tree, p *policy.Policy, dialect schema.Dialect) *Survey {
	usual := slices.DeleteFunc(source.Find(files), func(s source.Source) bool { return isIgnored(s, p) })
	return &Survey{files: files, policy: p, dialect: dialect, usual: usual, schemas: map[source.Source]*madeSchema{}}
}

// isIgnored also tries a file within the source, since a pattern such as legacy/** need not match its folder.
func isIgnored(s source.Source, p *policy.Policy) bool {
	return p.Ignore.Match(s.Path) || p.Ignore.Match(path.Join(s.Path, "any"))
}

// After returns the survey of the tree and the policy that a change leaves.
func (s *Survey) After(files tree.Tree, p *policy.Policy) *Survey {
	after := newSurvey(files, p, s.dialect)
	after.earlier, after.changed = s, tree.Changed(s.files, files)
	return after
}

// dialectOf returns the database that contracts name, if they agree on one for which sources are read.
func dialectOf(contracts []*contract.Contract, p *policy.Policy) schema.Dialect {
	var named []schema.Dialect
	for _, c := range contracts {
		if d := databaseOf(c, p); d != schema.Portable && !slices.Contains(named, d) {
			named = append(named, d)
		}
	}
	if len(named) != 1 {
		return schema.Portable
	}
	return named[0]
}

func databaseOf(c *contract.Contract, p *policy.Policy) schema.Dialect {
	warehouse := c.Warehouse
	if warehouse == "" {
		warehouse = p.For(c.Path()).Warehouse
	}
	if strings.EqualFold(warehouse, string(schema.SQLite)) {
		return schema.SQLite
	}
	if d := schema.Dialect(sqltype.Warehouse(warehouse)); d == schema.PostgreSQL || d == schema.MySQL {
		return d
	}
	return schema.Portable
}

// Sources returns those that are found by their names, and then those that only the policy names.
func (s *Survey) Sources() []source.Source {
	all := slices.Clone(s.usual)
	for _, entry := range s.policy.Sources {
		if named, exists := s.namedBy(entry); exists && !slices.Contains(all, named) {
			all = append(all, named)
		}
	}
	return all
}

func (s *Survey) namedBy(entry policy.Source) (_ source.Source, exists bool) {
	if entry.IsNone() {
		return source.Source{}, false
	}
	return source.At(s.files, entry.Path)
}

// has reports whether a source of another tree is still there.
func (s *Survey) has(src source.Source) bool {
	found, exists := source.At(s.files, src.Path)
	return exists && found == src || slices.Contains(s.usual, src)
}

// isEdited reports whether the change that led to this survey may bear on a source.
func (s *Survey) isEdited(src source.Source) bool {
	return slices.ContainsFunc(s.changed, src.MayDependOn)
}

// Read returns what one of the Sources makes.
func (s *Survey) Read(ctx context.Context, src source.Source) (*schema.Schema, error) {
	made, err := s.read(ctx, src)
	if err != nil {
		return nil, err
	}
	return made.Schema, nil
}

func (s *Survey) read(ctx context.Context, src source.Source) (*madeSchema, error) {
	if s.earlier != nil && !s.isEdited(src) {
		return s.earlier.read(ctx, src)
	}
	if made := s.schemas[src]; made != nil {
		return made, nil
	}
	return s.readAs(ctx, src, s.dialect)
}

func (s *Survey) readAs(ctx context.Context, src source.Source, dialect schema.Dialect) (*madeSchema, error) {
	read, err := src.Read(ctx, s.files, dialect)
	if err != nil {
		return nil, err
	}
	made := &madeSchema{Schema: read, byName: map[string][]*schema.Table{}}
	for _, t := range read.Tables {
		made.byName[strings.ToLower(t.Name)] = append(made.byName[strings.ToLower(t.Name)], t)
	}
	s.schemas[src] = made
	return made, nil
}

// agreeOnDialects reads both sides of edited SQL as MySQL or SQLite where one shows signs of that, and the other has only been taken for
// PostgreSQL. Otherwise all in which the two databases differ would count as the change's doing.
func (s *Survey) agreeOnDialects(ctx context.Context) error {
	for _, src := range s.Sources() {
		if src.Kind != source.Migrations && src.Kind != source.Dump || !s.isEdited(src) || !s.earlier.has(src) {
			continue
		}
		was, wasErr := s.earlier.read(ctx, src)
		is, err := s.read(ctx, src)
		switch err = cmp.Or(wasErr, err); {
		case err != nil, was.Dialect == is.Dialect:
		case was.Dialect == schema.PostgreSQL:
			_, err = s.earlier.readAs(ctx, src, cmp.Or(s.dialect, is.Dialect))
		case is.Dialect == schema.PostgreSQL:
			_, err = s.readAs(ctx, src, cmp.Or(s.dialect, was.Dialect))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A Binding is a table that a model stands for.
type Binding struct {
	Source source.Source
	Schema *schema.Schema
	Table  *schema.Table
}

// CanHaveSource reports whether a model is bound to tables at all. That of a dbt project is not, since its own SQL makes it.
func CanHaveSource(c *contract.Contract, m *contract.Model) bool {
	return c.Project == "" && c.Code == "" && !c.Informal && c.Status.Stage != contract.Retired && !m.IsShared && len(m.Fields()) > 0
}

// Bind returns the tables that a model stands for. There is more than one where several sources could be meant.
func (s *Survey) Bind(ctx context.Context, c *contract.Contract, m *contract.Model) ([]Binding, error) {
	if !CanHaveSource(c, m) {
		return nil, nil
	}
	if entries := s.policy.SourcesOf(c, m); len(entries) > 0 {
		return s.bindAsTold(ctx, entries, c, m)
	}
	place, isTable := c.PlaceOf(m)
	if !isTable {
		return nil, nil
	}
	var all []Binding
	for _, src := range s.usual {
		made, err := s.read(ctx, src)
		if err != nil {
			return nil, err
		}
		for _, t := range made.tablesAt(place) {
			all = append(all, Binding{src, made.Schema, t})
		}
	}
	// Of an application that runs on several databases, the contract means the one that it names.
	database := databaseOf(c, s.policy)
	if slices.ContainsFunc(all, func(b Binding) bool { return database != schema.Portable && b.Schema.Dialect == database }) {
		all = slices.DeleteFunc(all, func(b Binding) bool { return b.Schema.Dialect != database && b.Schema.Dialect != schema.Portable })
	}
	return all, nil
}

func (s *Survey) bindAsTold(ctx context.Context, entries []policy.Source, c *contract.Contract, m *contract.Model) ([]Binding, error) {
	var all []Binding
	for _, entry := range entries {
		src, exists := s.namedBy(entry)
		if !exists {
			continue
		}
		made, err := s.read(ctx, src)
		if err != nil {
			return nil, err
		}
		for _, t := range made.tablesNamed(entry.Name, c, m) {
			all = append(all, Binding{src, made.Schema, t})
		}
	}
	return all, nil
}

// tablesNamed returns the tables that an entry of the policy means by a name, which is that of a class or of a table. Without a name it
// means the model's own.
func (made *madeSchema) tablesNamed(name string, c *contract.Contract, m *contract.Model) []*schema.Table {
	place, _ := c.PlaceOf(m)
	if name == "" {
		if tables := made.tablesAt(place); len(tables) > 0 {
			return tables
		}
		name = m.Name
	}
	if i := slices.IndexFunc(made.Tables, func(t *schema.Table) bool { return t.Class == name }); i >= 0 {
		return made.Tables[i : i+1]
	}
	place = contract.Place{Table: strings.ToLower(name)}
	if namespace, table, isQualified := strings.Cut(place.Table, "."); isQualified {
		place = contract.Place{Table: table, Schemas: []string{namespace}}
	}
	return made.tablesAt(place)
}

// tablesAt returns the tables that a place means. One in the default schema may be deployed into any, so it is meant unless another lies
// in the very schema. A place without a schema means the default one, if that has the table.
func (made *madeSchema) tablesAt(place contract.Place) []*schema.Table {
	if place.Table == "" {
		return nil
	}
	within := func(namespaces ...string) []*schema.Table {
		return slices.DeleteFunc(slices.Clone(made.byName[place.Table]), func(t *schema.Table) bool {
			return !slices.Contains(namespaces, strings.ToLower(t.Namespace))
		})
	}
	if exact := within(place.Schemas...); len(exact) > 0 {
		return exact
	}
	if inDefault := within(""); len(inDefault) > 0 || len(place.Schemas) > 0 {
		return inDefault
	}
	return made.byName[place.Table]
}
