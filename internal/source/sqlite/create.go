package sqlite

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
)

// newTable returns an empty table to be added, or nil if the statement leaves the one that has its name.
func (d *database) newTable(name *ast.QualifiedName, isTemporary, ifNotExists bool) *catalog.Table {
	t := &catalog.Table{IsTemporary: isTemporary || isInTemp(name)}
	t.Namespace, t.Name, t.Pos = namespaceOf(name), name.Name.Name, d.statement.Pos
	if old := d.findIn(name, t.IsTemporary); old != nil {
		if ifNotExists {
			return nil
		}
		// The statement could only run if something unseen had dropped the table, as the end of a connection does a temporary one.
		d.Drop(old)
	}
	return t
}

func (d *database) createTable(s *ast.CreateTableStmt) {
	t := d.newTable(s.Name, s.Temp, s.IfNotExists)
	if t == nil {
		return
	}
	if s.Select != nil {
		d.addSelected(t, s.Select)
	}
	if len(s.Columns) > catalog.MaxColumns {
		s.Columns, t.IsOpen = s.Columns[:catalog.MaxColumns], true
	}
	for _, def := range s.Columns {
		d.addColumn(t, def)
	}
	// A check may name a column that comes after its own.
	for i, def := range s.Columns {
		d.addConstraintsOf(t, t.Columns[i], def)
	}
	for _, c := range s.Constraints {
		switch c.Kind {
		case ast.TablePrimaryKey:
			addKey(t, catalog.PrimaryKey, c.Name, columnsIn(t, c.Columns))
		case ast.TableUnique:
			addKey(t, catalog.Unique, c.Name, columnsIn(t, c.Columns))
		case ast.TableCheck:
			d.addCheck(t, c.Name, c.Expr)
		}
	}
	requirePrimaryKey(t, s)
	d.Add(t)
}

func (d *database) addColumn(t *catalog.Table, def *ast.ColumnDef) *schema.Column {
	column := &schema.Column{Name: def.Name.Name, Nulls: contract.Allowed, Pos: d.pos(def.Pos())}
	if def.Type != nil {
		column.Type = strings.ToLower(def.Type.Name)
		if len(def.Type.Args) > 0 {
			column.Type += "(" + strings.Join(def.Type.Args, ",") + ")"
		}
	}
	t.Columns = append(t.Columns, column)
	return column
}

func (d *database) addConstraintsOf(t *catalog.Table, column *schema.Column, def *ast.ColumnDef) {
	for _, c := range def.Constraints {
		switch c.Kind {
		case ast.ColumnNotNull:
			column.Nulls = contract.Forbidden
		case ast.ColumnPrimaryKey:
			addKey(t, catalog.PrimaryKey, c.Name, []*schema.Column{column})
		case ast.ColumnUnique:
			addKey(t, catalog.Unique, c.Name, []*schema.Column{column})
		case ast.ColumnCheck:
			d.addCheck(t, c.Name, c.Expr)
		}
	}
}

func nameOf(name *ast.Ident) string {
	if name == nil {
		return ""
	}
	return name.Name
}

// addKey adds a key of the table's definition. No statement can drop it by its name, so that counts as generated.
func addKey(t *catalog.Table, kind catalog.Kind, name *ast.Ident, columns []*schema.Column) {
	t.Constraints = append(t.Constraints, &catalog.Constraint{Kind: kind, Name: nameOf(name), HasGeneratedName: true, Columns: columns})
}

func (d *database) addCheck(t *catalog.Table, name *ast.Ident, condition ast.Expr) {
	check := t.NewCheck(nameOf(name), phrase.Of(d.statement.Text[condition.Pos():condition.End()], dialect))
	check.Pos = d.pos(condition.Pos())
	t.Constraints = append(t.Constraints, check)
}

// columnsIn returns the columns of a key, with nil for each expression.
func columnsIn(t *catalog.Table, terms []*ast.OrderingTerm) []*schema.Column {
	columns := make([]*schema.Column, len(terms))
	for i, term := range terms {
		if literal, isLiteral := term.Expr.(*ast.Literal); isLiteral {
			columns[i] = t.Column(literal.Value)
		} else if ref := referenceIn(term.Expr); ref.Column != "" {
			columns[i] = t.Column(ref.Column)
		}
	}
	return columns
}

// requirePrimaryKey forbids nulls in the primary key where SQLite does: in a STRICT table, in one WITHOUT ROWID, and in the one
// INTEGER column that is the row's id. Any other primary key takes nulls.
func requirePrimaryKey(t *catalog.Table, s *ast.CreateTableStmt) {
	i := slices.IndexFunc(t.Constraints, func(c *catalog.Constraint) bool { return c.Kind == catalog.PrimaryKey && c.IsKey() })
	if i < 0 {
		return
	}
	key := t.Constraints[i]
	isRowID := len(key.Columns) == 1 && key.Columns[0].Type == "integer" && !slices.ContainsFunc(s.Columns, isDescendingKey)
	if isRowID || len(s.Options) > 0 {
		key.ForbidNulls()
	}
}

func isDescendingKey(def *ast.ColumnDef) bool {
	return slices.ContainsFunc(def.Constraints, func(c *ast.ColumnConstraint) bool {
		return c.Kind == ast.ColumnPrimaryKey && c.Order == ast.SortDesc
	})
}

// addSelected adds the columns of a query. They keep nothing but the affinity of their types.
func (d *database) addSelected(t *catalog.Table, s *ast.SelectStmt) {
	result := d.Result(queryReader{text: d.statement.Text}.query(s))
	t.IsOpen = result.IsOpen
	for _, column := range result.Columns {
		t.Columns = append(t.Columns, &schema.Column{Name: column.Name, Type: affinity(column.Type), Nulls: contract.Allowed, Pos: t.Pos})
	}
}

func affinity(declared string) string {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(declared, part) })
	}
	switch {
	case has("int"):
		return "int"
	case has("char", "clob", "text"):
		return "text"
	case has("blob"), declared == "":
		return ""
	case has("real", "floa", "doub"):
		return "real"
	}
	return "num"
}

// createVirtualTable adds a table whose columns only its module knows.
func (d *database) createVirtualTable(s *ast.CreateVirtualTableStmt) {
	if t := d.newTable(s.Name, false, s.IfNotExists); t != nil {
		t.IsOpen = true
		d.Add(t)
	}
}

func (d *database) createIndex(s *ast.CreateIndexStmt) {
	t := d.find(&ast.QualifiedName{Schema: s.Name.Schema, Name: s.Table})
	if _, old := d.findIndex(s.Name); t == nil || old != nil {
		return
	}
	index := &catalog.Constraint{Name: s.Name.Name.Name, Columns: columnsIn(t, s.Columns)}
	if s.Unique && s.Where == nil {
		index.Kind = catalog.Unique
	}
	t.Constraints = append(t.Constraints, index)
	d.indexed[strings.ToLower(index.Name)] = t
}

// findIndex returns an index that CREATE INDEX has made and its table, or nil.
func (d *database) findIndex(name *ast.QualifiedName) (*catalog.Table, *catalog.Constraint) {
	t := d.indexed[strings.ToLower(name.Name.Name)]
	if t == nil || !slices.Contains(d.Named(t.Name), t) {
		return nil, nil
	}
	for _, c := range t.Constraints {
		if c.Kind != catalog.Check && !c.HasGeneratedName && strings.EqualFold(c.Name, name.Name.Name) {
			return t, c
		}
	}
	return nil, nil
}
