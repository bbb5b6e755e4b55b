package mysql

// This file reads the definition of a column.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/marino/ast"
	"github.com/sqlc-dev/marino/mysql"
	"github.com/sqlc-dev/marino/types"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

// A definition is a column as a statement declares it.
type definition struct {
	column *schema.Column
	// constraints are those that are written with the column.
	constraints []*ast.Constraint
	position    *ast.ColumnPosition
	charset     string
}

// readColumn reads a name, a type and attributes. If that fails, the column has only its name.
func (d *database) readColumn(p phrase.Phrase) (definition, error) {
	column := &schema.Column{Name: phrase.Unquote(p.At(0)), Pos: d.pos(p)}
	plain, ownType := plainColumn(p)
	spec, err := d.parseClause("ADD COLUMN", plain)
	if err != nil {
		return definition{column: column}, err
	}
	if len(spec.NewColumns) != 1 {
		return definition{column: column}, errNear(p)
	}
	def, written := definition{column: column, position: spec.Position, charset: charsetIn(p.From(2))}, spec.NewColumns[0]
	column.Type, column.Nulls = typeName(written.Tp), contract.Allowed
	if ownType != "" {
		column.Type = ownType
	}
	if written.Tp.GetType() == mysql.TypeEnum {
		column.Values = written.Tp.GetElems()
	}
	for _, option := range written.Options {
		def.apply(option, []*ast.IndexPartSpecification{{Column: written.Name}})
	}
	return def, nil
}

func (def *definition) apply(option *ast.ColumnOption, key []*ast.IndexPartSpecification) {
	switch option.Tp {
	case ast.ColumnOptionNotNull, ast.ColumnOptionAutoIncrement:
		def.column.Nulls = contract.Forbidden
	case ast.ColumnOptionNull:
		def.column.Nulls = contract.Allowed
	case ast.ColumnOptionComment:
		if text, isText := option.Expr.(ast.ValueExpr); isText {
			def.column.Comment = text.GetString()
		}
	case ast.ColumnOptionPrimaryKey:
		def.constraints = append(def.constraints, &ast.Constraint{Tp: ast.ConstraintPrimaryKey, Keys: key})
	case ast.ColumnOptionUniqKey:
		def.constraints = append(def.constraints, &ast.Constraint{Tp: ast.ConstraintUniq, Keys: key})
	case ast.ColumnOptionCheck:
		check := &ast.Constraint{Tp: ast.ConstraintCheck, Name: option.ConstraintName, Expr: option.Expr, Enforced: option.Enforced}
		def.constraints = append(def.constraints, check)
	}
}

// plainColumn rewrites a definition into one that the grammar accepts, and that differs in nothing which a schema shows. It also returns
// the type if that is one of MariaDB's own.
func plainColumn(p phrase.Phrase) (plain phrase.Phrase, ownType string) {
	if len(p) < 2 {
		return p, ""
	}
	plain = slices.Clone(p[:2])
	if plain[0].Kind == sql.Word && !hasPlaceholder(plain[0].Text) {
		// The grammar reserves more words than some servers do.
		plain[0].Text = "`" + plain[0].Text + "`"
	}
	if phrase.IsAny(plain[1], "uuid", "inet4", "inet6") {
		ownType, plain[1].Text = strings.ToLower(plain[1].Text), "text"
	}
	for rest := p[2:]; len(rest) > 0; {
		switch {
		case rest.Take("with system versioning", "without system versioning", "persistent", "compressed = zlib", "compressed"):
		case rest.Take("generated always as row start", "generated always as row end", "as row start", "as row end"):
		case rest.Starts("character set binary", "charset binary"):
			plain, rest = append(plain, rest[:2]...), rest[2:]
		case rest.Take("character set", "char set", "charset", "collate"):
			rest = rest.From(1)
		case rest.Starts("after"):
			plain, rest = append(plain, rest...), nil
		case rest.Take("default"):
			skipDefault(&rest)
		default:
			start := rest
			if _, isGroup := rest.TakeGroup(); !isGroup {
				rest = skipUnclosed(rest)
			}
			plain = append(plain, start[:len(start)-len(rest)]...)
		}
	}
	return plain, ownType
}

// skipDefault removes a default value, for which MariaDB takes any call.
func skipDefault(p *phrase.Phrase) {
	if _, isGroup := p.TakeGroup(); isGroup {
		return
	}
	p.Take("-", "+", "next value for")
	p.TakeName()
	p.TakeGroup()
	for p.At(0).Kind == sql.String {
		*p = p.From(1)
	}
}

// typeName spells a type as the catalog of MySQL 8 does.
func typeName(t *types.FieldType) string {
	name, length, scale := types.TypeToStr(t.GetType(), t.GetCharset()), t.GetFlen(), t.GetDecimal()
	isUnsigned := mysql.HasUnsignedFlag(t.GetFlag())
	switch t.GetType() {
	case mysql.TypeTiny:
		if length == 1 && !isUnsigned {
			name += "(1)"
		}
	case mysql.TypeShort, mysql.TypeInt24, mysql.TypeLong, mysql.TypeLonglong, mysql.TypeYear:
	case mysql.TypeNewDecimal:
		if length <= 0 {
			length = 10
		}
		name += fmt.Sprintf("(%d,%d)", length, max(scale, 0))
	case mysql.TypeFloat, mysql.TypeDouble:
		if length > 0 && scale >= 0 {
			name += fmt.Sprintf("(%d,%d)", length, scale)
		}
	case mysql.TypeBlob:
		if name == "text" {
			length *= 4 // TEXT(n) counts characters, and one takes up to four bytes.
		}
		name = schema.MySQLSizePrefix(length) + name
	default:
		name = t.CompactStr()
	}
	if isUnsigned {
		name += " unsigned"
	}
	return name
}

// move puts a column where FIRST or AFTER says.
func move(t *catalog.Table, column *schema.Column, position *ast.ColumnPosition) {
	if position == nil || position.Tp == ast.ColumnPositionNone || !slices.Contains(t.Columns, column) {
		return
	}
	var previous *schema.Column
	if position.Tp == ast.ColumnPositionAfter {
		if previous = t.Column(position.RelativeColumn.Name.O); previous == nil || previous == column {
			return
		}
	}
	t.Columns = slices.DeleteFunc(t.Columns, func(c *schema.Column) bool { return c == column })
	t.Columns = slices.Insert(t.Columns, slices.Index(t.Columns, previous)+1, column)
}
