package dbt

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/sql/jinja"
)

// isSetting reports whether consumers depend on an argument of config() with that key.
func isSetting(key string) bool {
	return key == "grants" || key == pointerKey || slices.Contains(settingKeys, cmp.Or(adapterKeys[key], key))
}

var plainLiteral = regexp.MustCompile(`^(?:'[^']*'|"[^"]*"|(?i:true|false|none))$`)

// isComputed reports whether Jinja may have to work out what the argument means to consumers.
func (a configArgument) isComputed() bool {
	return a.key == "" || isSetting(a.key) && !plainLiteral.MatchString(a.value)
}

// evaluateArguments returns the arguments of config() as they would stand in the code if each were written out: with literals for the
// values that the file alone decides, and with the entries of a dictionary in place of **options. What it cannot work out stays as it is.
func evaluateArguments(written []configArgument, code []byte) []configArgument {
	if !slices.ContainsFunc(written, configArgument.isComputed) || !format.IsSQL(written[0].pos.Path) {
		return written
	}
	given := renderConfig(code, written[len(written)-1].pos.Line)
	if given == nil {
		return written
	}
	arguments := slices.Clone(written)
	unpacked := slices.IndexFunc(written, func(a configArgument) bool { return a.key == "" })
	isUnderstood := !given.hasUnknownKey
	for _, key := range slices.Sorted(maps.Keys(given.values)) {
		hasKey := func(a configArgument) bool { return a.key == key }
		places := slices.DeleteFunc(slices.Clone(written), func(a configArgument) bool { return !hasKey(a) })
		if unpacked >= 0 {
			places = entriesCalled(key, code, written[unpacked].pos.Path)
		}
		value, isAlways := given.valueOf(key)
		switch {
		case value != "" && isAlways:
			pos := written[max(unpacked, 0)].pos
			if len(places) > 0 {
				pos = places[0].pos
			}
			places = []configArgument{{key, value, pos}}
		case len(places) == 0:
			isUnderstood = false
		case !isAlways && !slices.ContainsFunc(written, hasKey):
			places = append(places, configArgument{key, "unset", places[0].pos})
		}
		arguments = append(slices.DeleteFunc(arguments, hasKey), places...)
	}
	if isUnderstood {
		arguments = slices.DeleteFunc(arguments, func(a configArgument) bool { return a.key == "" })
	}
	return arguments
}

var (
	jinjaTag        = regexp.MustCompile(`(?s)\{%.*?%\}|\{\{.*?\}\}`)
	dictionaryEntry = regexp.MustCompile(`['"](\w+)['"]\s*:|[(,]\s*(\w+)\s*=[^=]`)
)

// entriesCalled returns the places at which the Jinja in a file gives a value to a key, in a dictionary or in a call.
func entriesCalled(key string, code []byte, name string) []configArgument {
	var entries []configArgument
	pos, counted := contract.Start(name), 0
	for _, tag := range jinjaTag.FindAllIndex(code, -1) {
		text := code[tag[0]:tag[1]]
		for _, m := range dictionaryEntry.FindAllSubmatchIndex(text, -1) {
			from, to := max(m[2], m[4]), max(m[3], m[5])
			if string(text[from:to]) != key || tag[0]+from < counted {
				continue
			}
			start := tag[0] + to + bytes.IndexAny(text[to:], ":=") + 1
			end, _ := endOfArgument(code, start)
			pos.Line += bytes.Count(code[counted:start], []byte("\n"))
			entries = append(entries, configArgument{key, string(bytes.TrimSpace(code[start:end])), pos})
			pos.Line, counted = pos.Line+bytes.Count(code[start:end], []byte("\n")), end
		}
	}
	return entries
}

// A configRecord notes what config() is given while a model's code is rendered.
type configRecord struct {
	// values has, for each setting, its values as Python writes them.
	values map[string]map[string]bool
	// passes has, for each setting, the passes that make it. all are the passes of the rendering.
	passes map[string]map[*jinja.Pass]bool
	all    []*jinja.Pass
	// hasUnknownKey is set if a dictionary may hold any setting.
	hasUnknownKey bool
}

// renderConfig renders code up to a line. It returns nil unless that has tried all that the code can do.
func renderConfig(code []byte, lastLine int) *configRecord {
	template, fault := jinja.Parse(string(code))
	if fault != nil {
		return nil
	}
	record := &configRecord{values: map[string]map[string]bool{}, passes: map[string]map[*jinja.Pass]bool{}}
	rendering := template.Through(lastLine).Render(record)
	if !rendering.IsExhaustive {
		return nil
	}
	record.all = rendering.Passes
	return record
}

// Global implements jinja.Host. All but config is unknown, also a variable, since the command line can give it another value.
func (r *configRecord) Global(name string) jinja.Value {
	if name == "config" {
		return jinja.Func(r.config)
	}
	return jinja.Because(name)
}

func (r *configRecord) config(c *jinja.Call) jinja.Value {
	given, isDict := c.Argument(0, "", &c.Named).(*jinja.Dict)
	if !isDict {
		r.hasUnknownKey = true
		return ""
	}
	for _, item := range c.Items(given) {
		key := c.Text(item)
		r.hasUnknownKey = r.hasUnknownKey || !jinja.IsKnown(key)
		if !isSetting(key) {
			continue
		}
		if r.values[key] == nil {
			r.values[key], r.passes[key] = map[string]bool{}, map[*jinja.Pass]bool{}
		}
		value, _ := given.Get(item)
		r.values[key][c.Source(value)], r.passes[key][c.Pass()] = true, true
	}
	return ""
}

// valueOf returns the one value that a setting is given, or "" if that is not known, and whether each pass makes the setting.
func (r *configRecord) valueOf(key string) (value string, isAlways bool) {
	isAlways = !slices.ContainsFunc(r.all, func(pass *jinja.Pass) bool { return !r.passes[key][pass] })
	if values := slices.Collect(maps.Keys(r.values[key])); len(values) == 1 && jinja.IsKnown(values[0]) {
		return values[0], isAlways
	}
	return "", isAlways
}
