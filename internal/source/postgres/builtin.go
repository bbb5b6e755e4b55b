package postgres

// This file has those of the server's functions that guards and dynamic statements use.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

func (d *database) function(call *ast.FuncCall, r row) value {
	if d.candidates(call) != nil {
		return d.call(call, r)
	}
	name, args := dotted(call.Funcname).name, d.evaluateAll(call.Args, r)
	first := unknown
	if len(args) > 0 {
		first = args[0]
	}
	switch {
	case name == "current_schema":
		return textValue(d.currentNamespace())
	case name == "current_database":
		return currentDatabase
	case name == "count" && (call.AggStar || first.isKnown() && !first.isNull) && !call.AggDistinct && call.AggFilter == nil:
		return d.valueNamed(qualified{name: rowCount}, r)
	case name == "concat":
		return format(strings.Repeat("%s", len(args)), args)
	case first.isNull:
	case name == "format" && len(args) > 0:
		return format(first.text, args[1:])
	case name == "lower":
		return textValue(strings.ToLower(first.text))
	case name == "upper":
		return textValue(strings.ToUpper(first.text))
	case name == "replace" && len(args) == 3:
		return replace(args[0], args[1], args[2])
	case name == "quote_ident":
		return format("%I", args)
	case name == "quote_literal":
		return format("%L", args)
	case name == "to_regclass", name == "to_regtype", name == "to_regnamespace":
		return d.identify(first, strings.TrimPrefix(name, "to_"))
	case name == "set_config" && first.text == "search_path" && len(args) == 3:
		d.setSearchPath(namesInList(args[1].text), args[2].isTrue())
	}
	return unknown
}

func replace(text, from, to value) value {
	if hasHole(text.text+from.text) || from.text == "" || strings.Count(text.text, from.text)*len(to.text) > maxValueBytes {
		return unknown
	}
	return textValue(strings.ReplaceAll(text.text, from.text, to.text))
}

func namesInList(text string) (names []string) {
	for _, item := range words(slices.Collect(code(text))).items() {
		name, _ := item.name()
		names = append(names, name)
	}
	return names
}

var (
	formatSpecifier = regexp.MustCompile(`%(?:(\d+)\$)?([sIL%])`)
	plainName       = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
)

func format(pattern string, args []value) value {
	next, length := 0, 0
	return textValue(formatSpecifier.ReplaceAllStringFunc(pattern, func(specifier string) string {
		parts := formatSpecifier.FindStringSubmatch(specifier)
		if parts[2] == "%" {
			return "%"
		}
		if position, err := strconv.Atoi(parts[1]); err == nil {
			next = position - 1
		}
		if next < 0 || next >= len(args) || length > maxValueBytes {
			return hole
		}
		text := args[next].text
		next, length = next+1, length+len(text)
		switch parts[2] {
		case "I":
			return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		case "L":
			return "'" + strings.ReplaceAll(text, "'", "''") + "'"
		}
		return text
	}))
}
