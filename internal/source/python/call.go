package python

// This file works out what a call gives. It follows the repository's functions that have one plain result, and a few of Python's own.

import (
	"maps"
	"slices"
	"strconv"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/python/syntax"
)

// A function is a def or a lambda, and the place where it stands.
type function struct {
	*syntax.Statement
	at place
}

func isDecorated(s *syntax.Statement, names ...string) bool {
	return slices.ContainsFunc(s.Decorators, func(d *syntax.Expr) bool { return slices.Contains(names, d.LastName()) })
}

func (r *reader) evalArguments(at place, items []*syntax.Expr) arguments {
	args := arguments{named: map[string]lazy{}}
	for _, item := range items {
		switch item.Kind {
		case syntax.Keyword:
			args.named[item.Text] = r.later(at, item.X)
		case syntax.DoubleStar:
			dict := r.eval(at, item.X)
			args.isOpen = args.isOpen || dict.kind != dictKind
			for i, key := range dict.keys {
				args.named[key().text] = dict.items[i]
			}
		default:
			list := r.evalList(at, []*syntax.Expr{item})
			args.positional, args.isOpen = append(args.positional, list.items...), args.isOpen || list.kind != listKind
		}
	}
	return args
}

// then returns the arguments followed by others, which win where both have a name.
func (a arguments) then(others arguments) arguments {
	named := map[string]lazy{}
	maps.Copy(named, a.named)
	maps.Copy(named, others.named)
	return arguments{slices.Concat(a.positional, others.positional), named, a.isOpen || others.isOpen}
}

// asDict returns the named arguments.
func (a arguments) asDict() value {
	if a.isOpen {
		return value{}
	}
	dict := value{kind: dictKind}
	for _, name := range slices.Sorted(maps.Keys(a.named)) {
		dict.keys, dict.items = append(dict.keys, textValue(name).given), append(dict.items, a.named[name])
	}
	return dict
}

func (r *reader) call(callee value, args arguments, pos contract.Position) value {
	switch {
	case callee.kind == unknownKind:
		return callee
	case callee.kind == functionKind:
		return r.callFunction(callee, args)
	case callee.kind == methodKind && callee.of.kind != instanceKind:
		return r.callMethod(*callee.of, callee.text, args)
	case callee.kind == instanceKind && callee.isNamed("partial") && len(callee.args.positional) > 0:
		all := callee.args.then(args)
		first := all.positional[0]
		all.positional = all.positional[1:]
		if !r.enter() {
			return value{}
		}
		defer r.leave()
		return r.call(first(), all, pos)
	case callee.kind == instanceKind:
		return value{}
	case callee.kind == methodKind && callee.of.isNamed("compile") && callee.of.library() == "re":
		return r.callRegexp(callee.text, callee.of.args.then(args))
	case callee.kind == symbolKind && callee.library() == "re" && !callee.isNamed("compile"):
		return r.callRegexp(callee.name(), args)
	case callee.kind == symbolKind && callee.isNamed(enumBases...) && (callee.library() == "enum" || callee.library() == "django"):
		return r.makeEnum(callee, args, pos)
	case callee.kind == symbolKind:
		if result := r.callSymbol(callee, args); result.kind != absentKind {
			return result
		}
	}
	return value{kind: instanceKind, of: &callee, args: args, pos: pos}
}

func (r *reader) callFunction(callee value, args arguments) value {
	if callee.of != nil {
		args = arguments{positional: []lazy{callee.of.given}}.then(args)
	}
	s := r.scopeOfCall(callee.function, args)
	if returns := s.returns(); len(returns) == 1 && !callee.function.IsDamaged {
		if result := r.eval(returns[0], returns[0].statement().Value); result.kind != unknownKind {
			return result
		}
	}
	return r.convertCase(callee.function.Name, args).or(value{})
}

func (s *scope) returns() (all []place) {
	for i, statement := range s.body {
		if statement.Kind == syntax.Return {
			all = append(all, place{s, i})
		}
	}
	return all
}

// scopeOfCall returns a function's body with its parameters filled in.
func (r *reader) scopeOfCall(f *function, args arguments) *scope {
	// A function sees the module as it is once loaded, and nothing of the class around it.
	outer := f.at
	for f.Name != "" && outer.parameters == nil && outer.outer.scope != nil {
		outer = outer.outer
	}
	if outer.outer.scope == nil {
		outer = outer.end()
	}
	s := r.newScope(f.at.module, outer, f.Body)
	s.parameters = map[string]lazy{}
	rest := args.then(arguments{})
	r.spend(len(f.Arguments) + len(rest.positional) + len(rest.named))
	for _, p := range f.Arguments {
		argument := value{}.given
		switch {
		case p.Kind == syntax.Star:
			argument, rest.positional = listValue(rest.positional...).given, nil
		case p.Kind == syntax.DoubleStar:
			argument = rest.asDict().given
		case len(rest.positional) > 0:
			argument, rest.positional = rest.positional[0], rest.positional[1:]
		case rest.named[p.Text] != nil:
			argument = rest.named[p.Text]
			delete(rest.named, p.Text)
		case p.Kind == syntax.Keyword && !rest.isOpen:
			argument = r.later(f.at, p.X)
		}
		s.parameters[p.Text] = argument
	}
	return s
}

// callSymbol returns absent for a function whose result is just an instance.
func (r *reader) callSymbol(callee value, args arguments) value {
	switch callee.name() {
	case "_", "gettext", "gettext_lazy", "gettext_noop", "ugettext", "ugettext_lazy", "str", "deferred", "quoted_name":
		return args.at(0, "").or(value{})
	case "cast", "NewType":
		return args.at(1, "").or(value{})
	case "list", "tuple", "set", "frozenset", "sorted":
		return r.iterate(args.at(0, "").or(listValue()))
	case "dict", "OrderedDict", "ConfigDict":
		return r.makeDict(args)
	case "len":
		if list := r.iterate(args.at(0, "")); list.kind == listKind {
			return numberValue(len(list.items))
		}
		return value{}
	case "range":
		return r.makeRange(args)
	case "zip":
		return r.zip(args.at(0, ""), args.at(1, ""))
	case "getattr":
		return r.attribute(args.at(0, ""), args.at(1, "").text).or(args.at(2, "")).or(value{})
	case "get_user_model":
		return r.setting("AUTH_USER_MODEL")
	}
	return r.convertCase(callee.name(), args)
}

func (r *reader) makeDict(args arguments) value {
	dict, first := args.asDict(), args.at(0, "")
	if first.kind == listKind {
		pairs := first.items
		first = value{kind: dictKind}
		for _, pair := range pairs {
			part := func(i int) lazy { return func() value { return r.subscript(pair(), []lazy{numberValue(i).given}) } }
			first.keys, first.items = append(first.keys, part(0)), append(first.items, part(1))
		}
	}
	if first.isSet() && first.kind != dictKind || dict.kind != dictKind || !r.spend(len(first.items)) {
		return value{}
	}
	dict.keys, dict.items = slices.Concat(first.keys, dict.keys), slices.Concat(first.items, dict.items)
	return dict
}

func (r *reader) makeRange(args arguments) value {
	const longest = 1000
	first, end := args.at(0, ""), args.at(1, "")
	if !end.isSet() {
		first, end = numberValue(0), first
	}
	from, fromErr := strconv.ParseInt(first.text, 10, 32)
	to, toErr := strconv.ParseInt(end.text, 10, 32)
	if fromErr != nil || toErr != nil || len(args.positional) > 2 || to-from > longest || !r.spend(int(max(to-from, 0))) {
		return value{}
	}
	list := listValue()
	for n := from; n < to; n++ {
		list.items = append(list.items, numberValue(int(n)).given)
	}
	return list
}

func (r *reader) zip(a, b value) value {
	a, b = r.iterate(a), r.iterate(b)
	if a.kind != listKind || b.kind != listKind || !r.spend(len(a.items)) {
		return value{}
	}
	pairs := listValue()
	for i := range min(len(a.items), len(b.items)) {
		pairs.items = append(pairs.items, listValue(a.items[i], b.items[i]).given)
	}
	return pairs
}

func (r *reader) callMethod(of value, name string, args arguments) value {
	switch {
	case name == "copy":
		return of
	case of.kind == textKind && r.spend(len(of.text)):
		return r.callTextMethod(of.text, name, args)
	case of.kind != dictKind:
	case name == "keys":
		return listValue(of.keys...)
	case name == "values":
		return listValue(of.items...)
	case name == "items":
		return r.zip(of, listValue(of.items...))
	case (name == "get" || name == "pop") && args.at(0, "").isScalar():
		return of.entry(args.at(0, "").text).or(args.at(1, "")).or(value{kind: noneKind})
	}
	return value{}
}
