package python

// This file works out strings, as far as the names of tables and of fields are computed from those of classes and attributes.

import (
	"regexp"
	"slices"
	"strings"
)

func textList(texts []string) value {
	list := listValue()
	for _, text := range texts {
		list.items = append(list.items, textValue(text).given)
	}
	return list
}

func (r *reader) join(parts []lazy, separator string) value {
	var texts []string
	for _, part := range parts {
		part := part()
		if !part.isScalar() || !r.spend(len(part.text)+len(separator)) {
			return value{}
		}
		texts = append(texts, part.text)
	}
	return textValue(strings.Join(texts, separator))
}

// fill puts values in the places of a template's marks.
func (r *reader) fill(template, mark string, fillers []lazy) value {
	pieces := strings.Split(template, mark)
	if len(pieces) != len(fillers)+1 {
		return value{}
	}
	parts := []lazy{textValue(pieces[0]).given}
	for i, filler := range fillers {
		parts = append(parts, filler, textValue(pieces[i+1]).given)
	}
	return r.join(parts, "")
}

func (r *reader) callTextMethod(text, name string, args arguments) value {
	switch first := args.at(0, ""); {
	case name == "lower":
		return textValue(strings.ToLower(text))
	case name == "upper":
		return textValue(strings.ToUpper(text))
	case name == "isupper":
		return boolValue(text != strings.ToLower(text) && text == strings.ToUpper(text))
	case (name == "strip" || name == "lstrip") && first.kind == textKind:
		trim := map[string]func(string, string) string{"strip": strings.Trim, "lstrip": strings.TrimLeft}[name]
		return textValue(trim(text, first.text))
	case name == "format" && len(args.named) == 0:
		return r.fill(text, "{}", args.positional)
	case name == "removesuffix" && first.kind == textKind:
		return textValue(strings.TrimSuffix(text, first.text))
	case name == "replace" && first.asText() != "" && len(args.positional) == 2:
		return r.fill(text, first.text, slices.Repeat(args.positional[1:], strings.Count(text, first.text)))
	case name == "join" && first.kind == listKind:
		return r.join(first.items, text)
	}
	return value{}
}

// The usual patterns for the places before capitals look ahead, which package regexp cannot. So these places get a mark instead.
const mark = "\x00"

var (
	capital        = regexp.MustCompile(`[A-Z]`)
	groupReference = regexp.MustCompile(`\\(\d)`)
)

// callRegexp gives the result of re.sub, re.split or re.findall.
func (r *reader) callRegexp(name string, args arguments) value {
	const longest = 100
	var texts []string
	for _, argument := range args.positional {
		v := argument()
		if v.kind != textKind || len(v.text) > longest || !r.spend(longest) {
			return value{}
		}
		texts = append(texts, v.text)
	}
	if len(texts) < 2 || len(args.named) > 0 {
		return value{}
	}
	pattern, text := texts[0], texts[len(texts)-1]
	switch marked := capital.ReplaceAllString(text, mark+"$0"); pattern {
	case `(?=[A-Z])`:
		pattern, text = mark, marked
	case `(?<!^)(?=[A-Z])`, `(?!^)(?=[A-Z])`:
		pattern, text = mark, strings.TrimPrefix(marked, mark)
	}
	switch compiled, err := regexp.Compile(pattern); {
	case err != nil:
	case name == "sub" && len(texts) == 3:
		return textValue(compiled.ReplaceAllString(text, groupReference.ReplaceAllString(texts[1], "$${$1}")))
	case name == "split" && len(texts) == 2 && compiled.NumSubexp() == 0:
		return textList(compiled.Split(text, -1))
	case name == "findall" && len(texts) == 2 && compiled.NumSubexp() == 0:
		return textList(compiled.FindAllString(text, -1))
	}
	return value{}
}

var (
	wordEnd  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	acronym  = regexp.MustCompile(`([^_])([A-Z][a-z])`)
	toSnake  = regexp.MustCompile(`^_?(underscore|decamelize|snake_?case|\w*(to_?|2)snake(_?case)?)$`)
	toCamel  = regexp.MustCompile(`^_?(camelize|camel_?case|\w*(to_?|2)(lower_)?camel(_?case)?)$`)
	nextWord = regexp.MustCompile(`_+[a-z0-9]`)
)

func snakeCase(name string) string {
	return strings.ToLower(wordEnd.ReplaceAllString(acronym.ReplaceAllString(name, "${1}_$2"), "${1}_$2"))
}

// convertCase gives the result of a function whose name says that it changes the case of a name, and absent for any other.
func (r *reader) convertCase(function string, args arguments) value {
	isSnake := toSnake.MatchString(function)
	if !isSnake && !toCamel.MatchString(function) && function != "to_pascal" {
		return absent
	}
	name := args.at(0, "")
	switch {
	case name.kind != textKind || !r.spend(len(name.text)):
		return value{}
	case isSnake:
		return textValue(snakeCase(name.text))
	case function == "to_pascal":
		name.text = "_" + name.text
	}
	return textValue(nextWord.ReplaceAllStringFunc(name.text, func(start string) string { return strings.ToUpper(start[len(start)-1:]) }))
}
