package python

// This file reads enums, and the other lists of the values that a column may hold.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
)

var enumBases = strings.Fields("Enum IntEnum StrEnum Choices TextChoices IntegerChoices")

func (r *reader) isEnum(c *class) bool {
	return r.descendsFrom(c, enumBases...) && !r.isSQLType(c)
}

func (r *reader) isSQLType(c *class) bool {
	return slices.ContainsFunc(r.lineage(c.value()), isOfSQLAlchemy)
}

// members returns the list of an enum's values, each of which knows its member's name.
func (r *reader) members(c *class) value {
	if c.members != nil {
		return *c.members
	}
	c.members = &value{}
	if c.at.statement().IsDamaged {
		return value{}
	}
	list, last := listValue(), 0
	for _, at := range r.declarations(c) {
		s := at.statement()
		if s.Kind != syntax.Assignment || s.Value == nil || strings.HasPrefix(s.Name, "_") {
			continue
		}
		member := r.bound(at.scope, at.index)
		// Django's choices have a label after the value.
		if member.kind == listKind && len(member.items) > 0 {
			member = member.items[0]()
		}
		switch {
		case member.isNamed("nonmember", "property") || member.kind == functionKind:
			continue
		case member.isNamed("auto"):
			member = r.automaticValue(c, s.Name, last)
		}
		last, _ = strconv.Atoi(member.text)
		member.member = s.Name
		list.items = append(list.items, member.given)
	}
	*c.members = list
	return list
}

// makeEnum returns the class that a call such as Enum("State", "open paid") makes. The members may also be a list, pairs or a dict.
func (r *reader) makeEnum(base value, args arguments, pos contract.Position) value {
	in := r.modules[pos.Path]
	if in == nil {
		return value{}
	}
	declaration := &syntax.Statement{Kind: syntax.Class, Position: syntax.Position{Line: pos.Line, Column: pos.Column}}
	at := place{scope: r.newScope(in.module, in.end(), []*syntax.Statement{declaration})}
	c := &class{name: args.at(0, "value").asText(), at: at, scope: r.newScope(in.module, at, nil), members: &value{}}
	c.lineage = []value{c.value(), base}
	names := args.at(1, "names")
	switch names.kind {
	case textKind:
		names = textList(strings.Fields(strings.ReplaceAll(names.text, ",", " ")))
	case dictKind:
		names = r.zip(names, listValue(names.items...))
	}
	if names.kind != listKind || !r.spend(len(names.items)) {
		return c.value()
	}
	*c.members = listValue()
	for i, item := range names.items {
		name := item()
		member := r.automaticValue(c, name.text, i)
		if name.kind == listKind && len(name.items) == 2 {
			name, member = name.items[0](), name.items[1]()
		}
		if name.kind != textKind {
			*c.members = value{}
			break
		}
		member.member = name.text
		c.members.items = append(c.members.items, member.given)
	}
	return c.value()
}

func (r *reader) automaticValue(c *class, name string, last int) value {
	switch generator := r.find(c, "_generate_next_value_"); {
	case generator.isSet():
		return r.call(generator, arguments{positional: []lazy{textValue(name).given}}, c.at.pos())
	case r.descendsFrom(c, "TextChoices"):
		return textValue(name)
	case r.descendsFrom(c, "StrEnum"):
		return textValue(strings.ToLower(name))
	}
	return numberValue(last + 1)
}

// enumAttribute returns a member, or one of the lists that Django's choices offer.
func (r *reader) enumAttribute(c *class, name string) value {
	members := r.members(c)
	r.spend(len(members.items) / scanStep)
	if i := slices.IndexFunc(members.items, func(member lazy) bool { return member().member == name }); i >= 0 {
		return members.items[i]()
	}
	switch {
	case r.find(c, name).isSet():
	case name == "values":
		return members
	case name == "choices":
		choices := r.zip(members, members)
		choices.pos = c.at.pos()
		return choices
	}
	return absent
}

// setValues gives a column the values in a list, or notes that they cannot be told.
func (r *reader) setValues(column *schema.Column, list value) {
	list = r.iterate(list)
	column.Values, column.HasUnknownValues = nil, list.kind != listKind
	seen := map[string]bool{}
	for _, item := range list.items {
		v := item()
		if v.kind == boolKind {
			v.text = strings.ToLower(v.text)
		}
		switch {
		case v.kind == noneKind:
		case !v.isScalar() || !r.spend(1):
			column.Values, column.HasUnknownValues = nil, true
			return
		case !seen[v.text]:
			seen[v.text] = true
			column.Values = append(column.Values, v.text)
		}
	}
}
