package jinja

// comparingTests are the tests that are an operator by another name.
var comparingTests = map[string]string{
	"eq": "==", "equalto": "==", "sameas": "==", "==": "==", "ne": "!=", "!=": "!=", "in": "in",
	"lt": "<", "lessthan": "<", "<": "<", "le": "<=", "<=": "<=", "gt": ">", "greaterthan": ">", ">": ">", "ge": ">=", ">=": ">=",
}

// test applies what follows the word "is". It returns a bool or an Unknown.
func (r *run) test(name string, v Value, c *Call) Value {
	if operator, isOperator := comparingTests[name]; isOperator {
		return r.operate(operator, v, c.Argument(0, "", nil))
	}
	if unknown, isUnknown := v.(Unknown); isUnknown {
		return unknown.derive("is " + name).harmless()
	}
	switch name {
	case "defined":
		return !is[Undefined](v)
	case "undefined":
		return is[Undefined](v)
	case "none":
		return v == nil
	case "true", "false":
		return hashable(v) == (name == "true")
	case "boolean":
		return is[bool](v)
	case "string":
		return is[string](v)
	case "integer":
		return is[int](v)
	case "float":
		return is[float64](v)
	case "number":
		return is[int](v) || is[float64](v) || is[bool](v)
	case "mapping":
		return is[*Dict](v)
	case "iterable", "sequence":
		return is[string](v) || is[*List](v) || is[*Dict](v)
	case "callable":
		return is[Func](v) || is[*Macro](v) || is[*closure](v)
	case "even":
		return r.equal(calculate("%", v, 2), 0)
	case "odd":
		return r.equal(calculate("%", v, 2), 1)
	case "divisibleby":
		return r.equal(calculate("%", v, c.Argument(0, "num", 1)), 0)
	}
	return unsupported("the test " + name).derive(describe(v))
}
