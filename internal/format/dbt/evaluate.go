package dbt

// This file takes a model's settings from what config() is given when the model's Jinja is rendered for production.

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/sql/jinja"
)

// isSetting reports whether consumers depend on an argument of config() that is kept under that key.
func isSetting(key string) bool {
	return key == allGrantsKey || key == pointerKey || key == unpackedKey || slices.Contains(settingKeys, key)
}

var conditionTag = regexp.MustCompile(`(?s)\{%[-+]?\s*(?:el)?if\b.*?%\}`)

// applyRendered takes the settings that a model's SQL makes in production, and reports whether rendering could tell them.
// The written arguments say where the calls of config() are.
func (s settings) applyRendered(p *project, code []byte, written []configArgument) bool {
	template, fault := jinja.Parse(string(code))
	if fault != nil {
		return false
	}
	record := configRecord{}
	outcomes, isExhaustive := p.outcomesOf(template.Through(written[len(written)-1].pos.Line), record.global)
	if !isExhaustive {
		// The arguments then compare as they are written, and so must the conditions that may pick between them.
		if conditions := conditionTag.FindAllString(string(throughLastConfig(code)), -1); len(conditions) > 0 {
			s[conditionsKey] = contract.Text{Value: strings.Join(strings.Fields(strings.Join(conditions, " ")), " "), Pos: written[0].pos}
		}
		return false
	}
	made := map[string]bool{}
	for _, o := range outcomes {
		for key := range record[o.pass] {
			made[key] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(made)) {
		pos := placeOf(key, written)
		value := spellOutcomes(outcomes, func(o outcome) string {
			if given, isMade := record[o.pass][key]; isMade {
				return o.holes.Spell(given)
			}
			return s[key].Value
		})
		switch privilege, isGrant := strings.CutPrefix(key, grantsKey); {
		case !isGrant:
			s[key] = contract.Text{Value: value, Pos: pos}
		case isTemplate(value):
			s[allGrantsKey] = contract.Text{Value: strings.TrimSpace(s[allGrantsKey].Value + " " + privilege + ": " + value), Pos: pos}
		default:
			s.applyGrants(parseLiteral("{'"+privilege+"': "+value+"}", pos))
		}
	}
	return true
}

// placeOf returns the place of the argument that makes a setting, or else of one such as **options.
func placeOf(key string, written []configArgument) contract.Position {
	whole, _, _ := strings.Cut(key, " ")
	for _, wanted := range []string{whole, unpackedKey} {
		if i := slices.IndexFunc(written, func(a configArgument) bool { return a.setting() == wanted }); i >= 0 {
			return written[i].pos
		}
	}
	return written[0].pos
}

// A configRecord has the settings that each pass gives to config(), as text with holes.
type configRecord map[*jinja.Pass]map[string]string

// global leaves all but config unknown, also a variable, since the command line can give it another value.
func (r configRecord) global(name string) jinja.Value {
	if name == "config" {
		return jinja.Func(r.config)
	}
	return jinja.Because(name)
}

func (r configRecord) config(c *jinja.Call) jinja.Value {
	if r[c.Pass()] == nil {
		r[c.Pass()] = map[string]string{}
	}
	made, argument := r[c.Pass()], c.Argument(0, "", &c.Named)
	given, isDict := argument.(*jinja.Dict)
	if !isDict {
		made[unpackedKey] += c.Text(argument)
		return ""
	}
	for _, item := range c.Items(given) {
		value, _ := given.Get(item)
		switch key := c.Text(item); {
		case !jinja.IsKnown(key):
			made[unpackedKey] += strings.Join(slices.Compact([]string{key, c.Text(value)}), ": ")
		case isSetting(cmp.Or(adapterKeys[key], key)):
			noteSetting(c, made, cmp.Or(adapterKeys[key], key), value)
		}
	}
	return ""
}

// noteSetting notes an argument of config(). Each part of a dictionary that consumers depend on is a setting of its own.
func noteSetting(c *jinja.Call, made map[string]string, key string, value jinja.Value) {
	parts, isDict := value.(*jinja.Dict)
	if !isDict {
		if key == pointerKey {
			key += " enabled"
		}
		made[key] = settingText(c, value)
		return
	}
	for _, item := range c.Items(parts) {
		part, _ := parts.Get(item)
		switch name := c.Text(item); {
		case !jinja.IsKnown(name):
			noteSetting(c, made, key, c.Text(parts))
		case key == allGrantsKey:
			made[grantsKey+name] = c.Source(part)
		case key == pointerKey:
			made[key+" "+name] = settingText(c, part)
		case key == "contract" && name == "enforced":
			made[key] = settingText(c, part)
		}
	}
}

// settingText returns a value as a setting holds it, which is empty for none.
func settingText(c *jinja.Call, value jinja.Value) string {
	if value == nil {
		return ""
	}
	return c.Text(value)
}
