package python

// This file works out the value of an expression.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/source/python/syntax"
)

func (r *reader) later(at place, e *syntax.Expr) lazy {
	return func() value { return r.eval(at, e) }
}

// eval returns absent for no expression.
func (r *reader) eval(at place, e *syntax.Expr) value {
	if e == nil {
		return absent
	}
	if !r.enter() {
		return value{}
	}
	defer r.leave()
	switch e.Kind {
	case syntax.Name:
		return r.evalName(at, e.Text)
	case syntax.Number:
		if n, err := strconv.ParseInt(e.Text, 0, 0); err == nil {
			return numberValue(int(n))
		}
		return value{kind: numberKind, text: e.Text}
	case syntax.String:
		return textValue(e.Text)
	case syntax.Field:
		return r.evalText(at, e.Text)
	case syntax.Format:
		return r.join(r.evalList(at, e.Items).items, "")
	case syntax.Attribute:
		if found := r.attribute(r.eval(at, e.X), e.Text); found.kind != absentKind {
			return found
		}
	case syntax.Call:
		return r.call(r.eval(at, e.X), r.evalArguments(at, e.Items), at.position(e.Position))
	case syntax.Subscript:
		return r.subscript(r.eval(at, e.X), r.evalList(at, e.Items).items)
	case syntax.List:
		return r.evalList(at, e.Items)
	case syntax.Dict:
		return r.evalDict(at, e.Items)
	case syntax.Operation:
		return r.operate(e.Text, r.evalList(at, e.Items).items)
	case syntax.Lambda:
		body := []*syntax.Statement{{Kind: syntax.Return, Value: e.X}}
		return value{kind: functionKind, function: &function{&syntax.Statement{Arguments: e.Items, Body: body}, at}}
	case syntax.Comprehension:
		return r.evalComprehension(at, e)
	case syntax.Choice:
		if holds, isKnown := r.eval(at, e.X).truth(); isKnown && holds {
			return r.eval(at, e.Items[0])
		} else if isKnown {
			return r.eval(at, e.Items[1])
		}
	}
	return value{}
}

// evalText evaluates the code in a string, such as a quoted annotation.
func (r *reader) evalText(at place, code string) value {
	if !r.spend(len(code)) {
		return value{}
	}
	return r.eval(at, syntax.ParseExpr(code))
}

func (r *reader) evalName(at place, name string) value {
	switch name {
	case "None":
		return value{kind: noneKind}
	case "True", "False":
		return value{kind: boolKind, text: name}
	}
	return r.lookup(at, name)
}

func (r *reader) evalList(at place, items []*syntax.Expr) value {
	list := listValue()
	for _, item := range items {
		more := listValue(r.later(at, item))
		if item.Kind == syntax.Star {
			more = r.iterate(r.eval(at, item.X))
		}
		if more.kind != listKind || !r.spend(len(more.items)) {
			return value{}
		}
		list.items = append(list.items, more.items...)
	}
	return list
}

func (r *reader) evalDict(at place, entries []*syntax.Expr) value {
	dict := value{kind: dictKind}
	for _, entry := range entries {
		var more value
		switch entry.Kind {
		case syntax.Pair:
			more = value{kind: dictKind, keys: []lazy{r.later(at, entry.Items[0])}, items: []lazy{r.later(at, entry.Items[1])}}
		case syntax.DoubleStar:
			more = r.eval(at, entry.X)
		}
		if more.kind != dictKind || !r.spend(len(more.items)) {
			return value{}
		}
		dict.keys, dict.items = append(dict.keys, more.keys...), append(dict.items, more.items...)
	}
	return dict
}

func (r *reader) evalComprehension(at place, e *syntax.Expr) value {
	source, result := r.iterate(r.eval(at, e.Items[1])), listValue()
	if source.kind != listKind || !r.spend(len(source.items)*(1+len(e.Items[0].Items))) {
		return value{}
	}
	for _, item := range source.items {
		turn := place{scope: &scope{module: at.module, outer: at, parameters: map[string]lazy{e.Items[0].Text: item}}}
		for i, target := range e.Items[0].Items {
			turn.parameters[target.Text] = func() value { return r.subscript(item(), []lazy{numberValue(i).given}) }
		}
		if len(e.Items) > 2 {
			if holds, isKnown := r.eval(turn, e.Items[2]).truth(); !isKnown {
				return value{}
			} else if !holds {
				continue
			}
		}
		element := e.X
		if element.Kind == syntax.Pair {
			result.kind, result.keys, element = dictKind, append(result.keys, r.later(turn, element.Items[0])), element.Items[1]
		}
		result.items = append(result.items, r.later(turn, element))
	}
	return result
}

// iterate returns the list of what a loop over a value would see.
func (r *reader) iterate(v value) value {
	switch {
	case v.kind == listKind:
		return v
	case v.kind == dictKind:
		return listValue(v.keys...)
	case v.kind == textKind && r.spend(len(v.text)):
		return textList(strings.Split(v.text, ""))
	case v.kind == classKind && r.isEnum(v.class):
		return r.members(v.class)
	}
	return value{}
}

func (r *reader) subscript(of value, indexes []lazy) value {
	switch of.kind {
	case symbolKind, classKind:
		if of.isNamed("Literal") {
			return r.literal(of, indexes)
		}
		return value{kind: genericKind, of: &of, items: indexes}
	case listKind, dictKind:
		if len(indexes) != 1 || !indexes[0]().isScalar() {
			break
		}
		index := indexes[0]().text
		if i, err := strconv.Atoi(index); err == nil && of.kind == listKind && 0 <= i && i < len(of.items) {
			return of.items[i]()
		}
		if entry := of.entry(index); entry.kind != absentKind {
			return entry
		}
	}
	return value{}
}

// literal returns a Literal with the values of those within it in their place.
func (r *reader) literal(symbol value, items []lazy) value {
	flat := value{kind: genericKind, of: &symbol}
	for _, item := range items {
		if v := item(); v.kind == genericKind && v.isNamed("Literal") && r.spend(len(v.items)) {
			flat.items = append(flat.items, v.items...)
		} else {
			flat.items = append(flat.items, v.given)
		}
	}
	return flat
}

func (r *reader) operate(operator string, operands []lazy) value {
	if len(operands) < 2 {
		return value{}
	}
	if operator == "|" {
		return r.subscript(symbolValue("typing.Union"), operands)
	}
	switch first := operands[0](); {
	case operator == "+" && first.kind == textKind:
		return r.join(operands, "")
	case operator == "%" && first.kind == textKind && len(operands) == 2:
		fillers := operands[1]()
		if fillers.kind != listKind {
			fillers = listValue(fillers.given)
		}
		return r.fill(first.text, "%s", fillers.items)
	case operator == "+" && first.kind == listKind:
		return r.concatenate(operands)
	case operator == "+" || operator == "*":
		return calculate(operator, operands)
	}
	return value{}
}

func (r *reader) concatenate(lists []lazy) value {
	whole := listValue()
	for _, list := range lists {
		list := list()
		if list.kind != listKind || !r.spend(len(list.items)) {
			return value{}
		}
		whole.items = append(whole.items, list.items...)
	}
	return whole
}

func calculate(operator string, operands []lazy) value {
	sum, product := 0, 1
	for _, operand := range operands {
		v := operand()
		n, err := strconv.Atoi(v.text)
		if v.kind != numberKind || err != nil {
			return value{}
		}
		sum, product = sum+n, product*n
	}
	if operator == "*" {
		return numberValue(product)
	}
	return numberValue(sum)
}

// attribute returns absent where it is known that there is none.
func (r *reader) attribute(of value, name string) value {
	switch {
	case of.member != "" && name == "value":
		return of
	case of.member != "" && name == "name":
		return textValue(of.member)
	case of.kind == symbolKind && of.text == "django.conf.settings":
		return r.setting(name)
	case of.kind == symbolKind:
		return r.libraryMember(of, name)
	case of.kind == moduleKind:
		return r.moduleMember(of.text, name)
	case of.kind == classKind:
		return r.classAttribute(of.class, name)
	case of.kind == instanceKind && r.isFlaskExtension(of):
		// The extension has all of SQLAlchemy's names, and the base of the models.
		if base := of.args.get("model_class"); name == "Model" && base.kind == classKind {
			return r.call(symbolValue("flask_sqlalchemy.Model"), of.args, of.pos)
		}
		return symbolValue("flask_sqlalchemy." + name)
	case of.kind == instanceKind && of.isNamed("registry") && name == "generate_base":
		return symbolValue("sqlalchemy.declarative_base")
	case of.kind == unknownKind || of.kind == absentKind:
		return value{}
	}
	return value{kind: methodKind, of: &of, text: name}
}

func (r *reader) isFlaskExtension(v value) bool {
	return slices.ContainsFunc(r.lineage(*v.of), func(base value) bool { return base.isNamed("SQLAlchemy") })
}
