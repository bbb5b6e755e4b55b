package jinja

import (
	"slices"
	"strings"
	"unicode"
)

// methodOf returns a method of Python's strings, lists or dicts, bound to a value, or nil.
func methodOf(of Value, name string) Func {
	switch of := of.(type) {
	case string:
		return func(c *Call) Value { return c.run.textMethod(of, name, c) }
	case *List:
		if slices.Contains([]string{"append", "extend", "insert", "pop", "remove", "index", "count", "copy", "sort", "reverse"}, name) {
			return func(c *Call) Value { return c.run.listMethod(of, name, c) }
		}
	case *Dict:
		if slices.Contains([]string{"get", "items", "keys", "values", "update", "pop", "setdefault", "copy"}, name) {
			return func(c *Call) Value { return c.run.dictMethod(of, name, c) }
		}
	}
	return nil
}

// textMethod applies those methods that keep the holes of a string as they are, and leaves the others to knownTextMethod.
func (r *run) textMethod(text, name string, c *Call) Value {
	if !r.spend(len(text)) {
		return ""
	}
	first := c.Argument(0, "", nil)
	var result string
	switch name {
	case "join":
		return r.join(r.view(first), text)
	case "format":
		return r.braceFormat(text, c)
	case "lower", "casefold":
		return strings.ToLower(text)
	case "upper":
		return strings.ToUpper(text)
	case "strip", "lstrip", "rstrip":
		result = strip(text, name, first)
	case "replace":
		if !IsKnown(first) {
			return unsupported("replace")
		}
		result = r.replace(text, r.text(first), r.text(c.Argument(1, "new", "")), c.Argument(2, "count", nil))
	default:
		if unknown, isUnknown := firstUnknown(name, append([]Value{text}, c.Positional...)...); isUnknown {
			return unknown
		}
		return r.knownTextMethod(text, name, c)
	}
	if unknown, _ := asUnknown(text); countUnknownParts(result) < countUnknownParts(text) {
		return unknown.derive(name)
	}
	return result
}

func strip(text, method string, characters Value) string {
	cut, isGiven := characters.(string)
	if !isGiven {
		cut = spaces
	}
	if cut = cut[:min(len(cut), maxKeyBytes)]; method != "rstrip" {
		text = strings.TrimLeft(text, cut)
	}
	if method != "lstrip" {
		text = strings.TrimRight(text, cut)
	}
	return text
}

func (r *run) replace(text, old, replacement string, count Value) string {
	if !r.spend(strings.Count(text, old) * len(replacement)) {
		return ""
	}
	return strings.Replace(text, old, replacement, intOr(count, -1))
}

func intOr(v Value, fallback int) int {
	if n, isWhole := v.(int); isWhole {
		return n
	}
	return fallback
}

func (r *run) knownTextMethod(text, name string, c *Call) Value {
	first := c.Argument(0, "sep", nil)
	switch name {
	case "startswith", "endswith":
		has := map[bool]func(string, string) bool{true: strings.HasPrefix, false: strings.HasSuffix}[name == "startswith"]
		if is[*List](first) {
			return slices.ContainsFunc(r.items(first), func(part Value) bool { return has(text, r.text(part)) })
		}
		return has(text, r.text(first))
	case "removeprefix":
		return strings.TrimPrefix(text, r.text(first))
	case "removesuffix":
		return strings.TrimSuffix(text, r.text(first))
	case "split", "rsplit":
		return r.split(text, first, intOr(c.Argument(1, "maxsplit", nil), -1), name == "rsplit")
	case "splitlines":
		return r.split(strings.TrimSuffix(text, "\n"), "\n", -1, false)
	case "find", "index":
		return strings.Index(text, r.text(first))
	case "count":
		return strings.Count(text, r.text(first))
	case "zfill":
		return zeroFill(text, min(intOr(first, 0), maxKeyBytes))
	case "title", "capitalize":
		return capitalize(text, name == "title")
	case "isdigit", "isnumeric":
		return text != "" && strings.TrimFunc(text, unicode.IsDigit) == ""
	case "isalpha":
		return text != "" && strings.TrimFunc(text, unicode.IsLetter) == ""
	}
	return unsupported("the method " + name)
}

func (r *run) split(text string, separator Value, limit int, isFromRight bool) Value {
	between := " "
	if separator != nil {
		between = r.text(separator)
	} else if r.spend(itemBytes * len(text) / 2) {
		text = strings.Join(strings.Fields(text), between)
	}
	if separator == nil && text == "" || !r.spend(itemBytes*strings.Count(text, between)) {
		return &List{}
	}
	parts := strings.Split(text, between)
	switch whole := len(parts) - limit; {
	case limit < 0 || whole <= 1:
	case isFromRight:
		parts = append([]string{strings.Join(parts[:whole], between)}, parts[whole:]...)
	default:
		parts = append(parts[:limit], strings.Join(parts[limit:], between))
	}
	return ListOf(parts...)
}

func capitalize(text string, isEachWord bool) string {
	isStart := true
	return strings.Map(func(letter rune) rune {
		convert := unicode.ToLower
		if isStart {
			convert = unicode.ToUpper
		}
		isStart = isEachWord && !unicode.IsLetter(letter)
		return convert(letter)
	}, text)
}

func (r *run) listMethod(list *List, name string, c *Call) Value {
	first := c.Argument(0, "", nil)
	r.spend(itemBytes)
	if name == "append" {
		list.Items = append(list.Items, first)
		return nil
	}
	r.scan(list)
	isFirst := func(item Value) bool { return r.equal(item, first) == true }
	switch name {
	case "extend":
		list.Items = append(list.Items, r.items(first)...)
	case "insert":
		list.Items = slices.Insert(list.Items, sliceBound(first, 0, 0, len(list.Items)), c.Argument(1, "", nil))
	case "pop":
		at := sliceBound(first, len(list.Items)-1, 0, len(list.Items))
		item := itemAt(list.Items, at)
		list.removeAt(at)
		return item
	case "remove":
		list.removeAt(slices.IndexFunc(list.Items, isFirst))
	case "index":
		return slices.IndexFunc(list.Items, isFirst)
	case "count":
		return len(list.Items) - len(slices.DeleteFunc(r.items(list), isFirst))
	case "copy":
		return &List{r.items(list)}
	case "sort":
		list.Items = r.sorted(r.items(list), nil, r.truth(c.Argument(-1, "reverse", false)))
	case "reverse":
		slices.Reverse(list.Items)
	}
	return nil
}

func (l *List) removeAt(i int) {
	if i >= 0 && i < len(l.Items) {
		l.Items = slices.Delete(l.Items, i, i+1)
	}
}

func (r *run) dictMethod(dict *Dict, name string, c *Call) Value {
	key := c.Argument(0, "", nil)
	switch name {
	case "items":
		return r.pairs(dict)
	case "keys":
		return &List{r.items(dict)}
	case "values":
		return &List{r.values(dict)}
	case "update":
		r.update(dict, key)
		r.update(dict, &c.Named)
		return nil
	case "copy":
		copied := &Dict{}
		r.update(copied, dict)
		return copied
	}
	value, isThere := dict.lookup(key)
	if !isThere {
		value = c.Argument(1, "default", nil)
	}
	if name == "pop" {
		r.scan(dict)
		dict.remove(key)
	} else if name == "setdefault" && r.spend(4*itemBytes) {
		dict.Set(key, value)
	}
	return value
}
