package jinja

func (e *literal) evaluate(*run) Value { return e.value }

func (e *variable) evaluate(r *run) Value {
	for s := r.scope; s != nil; s = s.outer {
		if value, isSet := s.variables[e.name]; isSet {
			return value
		}
	}
	if function, isBuiltIn := functions[e.name]; isBuiltIn {
		return function
	}
	return r.host.Global(e.name)
}

func (e *listExpression) evaluate(r *run) Value {
	r.spend(itemBytes * len(e.items))
	list := &List{Items: make([]Value, len(e.items))}
	for i, item := range e.items {
		list.Items[i] = r.evaluate(item)
	}
	return list
}

func (e *dictExpression) evaluate(r *run) Value {
	r.spend(4 * itemBytes * len(e.keys))
	dict := &Dict{}
	for i, key := range e.keys {
		dict.Set(r.evaluate(key), r.evaluate(e.values[i]))
	}
	return dict
}

func (e *captureExpression) evaluate(r *run) Value { return r.capture(&scope{outer: r.scope}, e.body) }

func (e *notExpression) evaluate(r *run) Value { return !r.truth(r.evaluate(e.operand)) }

func (e *conditionalExpression) evaluate(r *run) Value {
	if r.truth(r.evaluate(e.condition)) {
		return r.evaluate(e.then)
	}
	return r.evaluate(e.otherwise)
}

func (e *binaryExpression) evaluate(r *run) Value {
	left := r.evaluate(e.left)
	if e.operator != "and" && e.operator != "or" {
		return r.operate(e.operator, left, r.evaluate(e.right))
	}
	if r.truth(left) == (e.operator == "or") {
		return left
	}
	return r.evaluate(e.right)
}

func (e *attributeExpression) evaluate(r *run) Value { return r.attribute(r.evaluate(e.of), e.name) }

func (r *run) attribute(of Value, name string) Value {
	if method := methodOf(of, name); method != nil {
		return method
	}
	return r.index(of, name)
}

func (e *indexExpression) evaluate(r *run) Value {
	return r.index(r.evaluate(e.of), r.evaluate(e.index))
}

func (r *run) index(of, key Value) Value {
	name, isName := key.(string)
	switch of := of.(type) {
	case *Dict:
		if value, isThere := of.lookup(key); isThere {
			return value
		}
		return Undefined{name}
	case Unknown:
		return of.followedBy("." + describe(key))
	case Undefined:
		// This is how the macro of a package that is not in the tree is named.
		return notInTree(of.Name + "." + name)
	}
	if unknown, isUnknown := firstUnknown("[]", of, key); isUnknown {
		return unknown
	}
	if object, isObject := of.(Object); isObject && isName {
		return object.Attribute(name)
	}
	i, isNumber := key.(int)
	if !isNumber {
		return Undefined{name}
	}
	items := r.view(of)
	if i < 0 {
		i += len(items)
	}
	item := itemAt(items, i)
	if last := itemAt(items, len(items)-1); is[Undefined](item) && is[Unknown](last) {
		// An unknown item may stand for several, as where a loop over an unknown list has added it.
		return last
	}
	return item
}

func notInTree(name string) Unknown {
	return Because("the macro " + name + " is not in the repository")
}

func (e *sliceExpression) evaluate(r *run) Value {
	of, from, to, stride := r.evaluate(e.of), r.evaluate(e.from), r.evaluate(e.to), r.evaluate(e.step)
	if unknown, isUnknown := firstUnknown("[:]", of, from, to, stride); isUnknown {
		return unknown
	}
	items := r.items(of)
	step, _ := stride.(int)
	if step = max(-len(items), min(step, len(items))); step == 0 {
		step = 1
	}
	first, end := sliceBound(from, 0, 0, len(items)), sliceBound(to, len(items), 0, len(items))
	if step < 0 {
		first, end = sliceBound(from, len(items)-1, -1, len(items)), sliceBound(to, -1, -1, len(items))
	}
	part := &List{}
	for i := first; (end-i)*step > 0; i += step {
		part.Items = append(part.Items, items[i])
	}
	if is[string](of) {
		return r.join(part.Items, "")
	}
	return part
}

// sliceBound returns an index from lowest to lowest+length, as Python takes it.
func sliceBound(bound Value, fallback, lowest, length int) int {
	i, isGiven := bound.(int)
	if !isGiven {
		return fallback
	}
	if i < 0 {
		i += length
	}
	return max(lowest, min(i, lowest+length))
}

func (e *callExpression) evaluate(r *run) Value {
	return r.call(r.evaluate(e.callee), r.arguments(e.arguments))
}

func (e *filterExpression) evaluate(r *run) Value {
	input, c := r.evaluate(e.input), r.arguments(e.arguments)
	if e.isTest {
		return r.test(e.name, input, c)
	}
	return r.filter(e.name, input, c)
}
