package postgres

// This file has the types of columns: the built-in ones, enums, domains and composites.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

// A dataType is the type of a column. Its zero value is one that is not known.
type dataType struct {
	// spelling is that of a type which no statement has made. It has its modifiers, as in varchar(20).
	spelling string
	user     *userType
	isArray  bool
}

// A typeKind has the value of pg_type.typtype.
type typeKind string

const (
	enum      typeKind = "e"
	domain    typeKind = "d"
	composite typeKind = "c"
)

type userType struct {
	qualified
	kind typeKind
	// labels are the values of an enum.
	labels valueList
	// body has the attributes of a composite. For a domain it has the checks, and one column that is named value.
	body *relation
}

// value returns the column that stands for a domain's value, and nil for any other type.
func (t dataType) value() *column {
	if t.user == nil || t.user.kind != domain {
		return nil
	}
	return t.user.body.columns[0]
}

// String resolves domains.
func (t dataType) String() string {
	isArray := t.isArray
	for t.value() != nil {
		t = t.value().dataType
		isArray = isArray || t.isArray
	}
	name := t.spelling
	if t.user != nil {
		name = t.user.name
	}
	if isArray && name != "" {
		return name + "[]"
	}
	return name
}

var (
	serialTypes = map[string]string{
		"smallserial": "smallint", "serial2": "smallint", "serial": "integer", "serial4": "integer",
		"bigserial": "bigint", "serial8": "bigint",
	}
	usualSpellings = map[string]string{
		"int2": "smallint", "int4": "integer", "int8": "bigint", "float4": "real", "float8": "double precision", "bool": "boolean",
		"char": `"char"`,
	}
)

func (d *database) typeOf(name *ast.TypeName) dataType {
	q := dotted(name.GetNames())
	t := dataType{user: lookUp(d, d.types, q), isArray: len(name.GetArrayBounds()) > 0}
	if t.user != nil {
		return t
	}
	var modifiers []string
	for _, node := range name.GetTypmods() {
		text, _ := literal(node)
		modifiers = append(modifiers, cmp.Or(text, labelOf(node)))
	}
	t.spelling = cmp.Or(serialTypes[q.name], usualSpellings[q.name], q.name)
	switch {
	case q.name == "interval":
		modifiers = nil
	case q.name == "numeric" && len(modifiers) == 1:
		modifiers = append(modifiers, "0")
	case q.name == "bpchar" && modifiers != nil:
		t.spelling = "char"
	}
	if modifiers != nil {
		t.spelling += "(" + strings.Join(modifiers, ",") + ")"
	}
	if hasHole(t.spelling) {
		return dataType{}
	}
	return t
}

func (d *database) enterType(name qualified, kind typeKind) *userType {
	t := &userType{qualified: d.placeFor(name), kind: kind}
	t.body = &relation{qualified: t.qualified}
	if hasHole(t.name) {
		return t
	}
	if old := d.types[t.qualified]; old != nil {
		d.raise(duplicateObject)
	}
	put(d, d.types, t.qualified, t)
	add(d, &d.madeTypes, t)
	return t
}

// existingType returns a type that a statement is about to change, and has a doubt if there is none.
func (d *database) existingType(name qualified, isOptional bool) *userType {
	t := lookUp(d, d.types, name)
	if t == nil {
		d.lacks(undefinedObject, name.name, isOptional && !hasHole(name.namespace), name.name)
	}
	return t
}

func (d *database) attributesOf(name qualified) *relation {
	if t := lookUp(d, d.types, name); t != nil && t.kind == composite {
		return t.body
	}
	return nil
}

func (d *database) createComposite(s *ast.CompositeTypeStmt) {
	d.addElements(d.enterType(relationName(s.Typevar), composite).body, s.Coldeflist)
}

func (d *database) createEnum(s *ast.CreateEnumStmt) {
	values := texts(s.Vals)
	t := d.enterType(dotted(s.TypeName), enum)
	t.labels = valueList{values: values, isUnknown: slices.ContainsFunc(values, hasHole), pos: d.current.pos}
}

func (d *database) alterEnum(s *ast.AlterEnumStmt) {
	t := d.existingType(dotted(s.TypeName), false)
	if t == nil {
		return
	}
	labels := t.labels
	switch {
	case hasHole(s.OldVal + s.NewVal):
		d.doubt(computedReason, t.name)
		return
	case slices.Contains(labels.values, s.NewVal):
		if !s.SkipIfNewValExists {
			d.raise(duplicateObject)
		}
		return
	case s.OldVal != "" && !slices.Contains(labels.values, s.OldVal):
		d.lacks(invalidParameterValue, s.OldVal, false, t.name)
		return
	case s.OldVal != "":
		labels.values = replaced(labels.values, s.OldVal, s.NewVal)
		d.renameInChecks(t, s.OldVal, s.NewVal)
	default:
		i := slices.Index(labels.values, s.NewValNeighbor)
		if i < 0 || s.NewValNeighbor == "" {
			i = len(labels.values)
		} else if s.NewValIsAfter {
			i++
		}
		labels.values = slices.Insert(slices.Clone(labels.values), i, s.NewVal)
	}
	d.weakens(t.qualified)
	set(d, &t.labels, labels)
}

func replaced(values []string, from, to string) []string {
	values = slices.Clone(values)
	if i := slices.Index(values, from); i >= 0 {
		values[i] = to
	}
	return values
}

// renameInChecks follows the new name of an enum's value in the checks that list it.
func (d *database) renameInChecks(t *userType, from, to string) {
	for r := range d.allRelations() {
		for _, c := range r.constraints {
			for i, list := range c.lists {
				if list.column.dataType.user == t {
					set(d, &c.lists[i].values, replaced(list.values, from, to))
				}
			}
		}
	}
}

func (d *database) createDomain(s *ast.CreateDomainStmt) {
	value := &column{name: "value", dataType: d.typeOf(s.TypeName)}
	t := d.enterType(dotted(s.Domainname), domain)
	t.body.columns = []*column{value}
	for _, node := range s.Constraints {
		d.constrainDomain(t, node.GetConstraint())
	}
}

func (d *database) constrainDomain(t *userType, decl *ast.Constraint) {
	switch value := t.body.columns[0]; decl.GetContype() {
	case ast.ConstrType_CONSTR_NOTNULL:
		set(d, &value.isNotNull, true)
		set(d, &value.notNullName, cmp.Or(decl.Conname, objectNameFrom(t.name, "", "not_null")))
	case ast.ConstrType_CONSTR_CHECK:
		decl.IsEnforced = true
		d.addConstraint(t.body, declaration{Constraint: decl}, false)
	}
}

func (d *database) alterDomain(s *ast.AlterDomainStmt) {
	const addConstraint, setNotNull, dropConstraint, dropNotNull = "C", "O", "X", "N"
	t := lookUp(d, d.types, dotted(s.TypeName))
	if s.Subtype == dropConstraint || s.Subtype == dropNotNull {
		t = d.existingType(dotted(s.TypeName), false)
	}
	if t == nil || t.kind != domain {
		return
	}
	switch {
	case s.Subtype == addConstraint:
		d.constrainDomain(t, s.Def.GetConstraint())
	case s.Subtype == setNotNull:
		d.constrainDomain(t, &ast.Constraint{Contype: ast.ConstrType_CONSTR_NOTNULL})
	case s.Subtype == dropConstraint && t.body.constraint(s.Name) != nil:
		d.dropConstraint(t.body.constraint(s.Name), false, false)
	case s.Subtype == dropNotNull, s.Subtype == dropConstraint && t.body.columnWithNotNull(s.Name) != nil:
		d.weakens(t.qualified)
		set(d, &t.body.columns[0].isNotNull, false)
	case s.Subtype == dropConstraint:
		d.lacks(undefinedObject, s.Name, s.MissingOk, t.name)
	}
}
