package jinja

// functions are the global functions of Jinja, and those of dbt that need nothing but values.
var functions map[string]Func

// The table is filled here because its functions evaluate expressions, which look names up in it.
func init() {
	functions = map[string]Func{
		"range": numbers, "dict": newDict, "namespace": newDict, "zip": zip, "zip_strict": zip, "return": returnValue,
		"set": newSet, "set_strict": newSet,
		"tojson": func(c *Call) Value { return c.run.source(c.Argument(0, "value", nil), `"`) },
	}
}

func returnValue(c *Call) Value {
	if r := c.run; r.halt == running {
		r.halt, r.returned = returning, c.Argument(0, "data", nil)
	}
	return ""
}

func newDict(c *Call) Value {
	dict := &Dict{}
	c.run.update(dict, c.Argument(0, "", nil))
	c.run.update(dict, &c.Named)
	return dict
}

func newSet(c *Call) Value { return &List{c.run.unique(c.Items(c.Argument(0, "value", nil)), nil)} }

func numbers(c *Call) Value {
	if unknown, isUnknown := firstUnknown("range", c.Positional...); isUnknown {
		return unknown.harmless()
	}
	from, to, step := 0, intOr(c.Argument(0, "", nil), 0), intOr(c.Argument(2, "", nil), 1)
	if len(c.Positional) > 1 {
		from, to = to, intOr(c.Positional[1], 0)
	}
	list := &List{}
	for n := from; (step > 0 && n < to || step < 0 && n > to) && c.Spend(2*itemBytes); n += step {
		list.Items = append(list.Items, n)
	}
	return list
}

func zip(c *Call) Value {
	if unknown, isUnknown := firstUnknown("zip", c.Positional...); isUnknown {
		return unknown
	}
	lists := make([][]Value, len(c.Positional))
	for i, list := range c.Positional {
		lists[i] = c.Items(list)
	}
	rows := &List{}
	for i := 0; len(lists) > 0 && c.Spend(itemBytes*len(lists)); i++ {
		row := &List{}
		for _, list := range lists {
			if i >= len(list) {
				return rows
			}
			row.Items = append(row.Items, list[i])
		}
		rows.Items = append(rows.Items, row)
	}
	return rows
}
