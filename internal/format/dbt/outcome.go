package dbt

// This file finds what a template may give in the target that consumers read.

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format/yamlcontract"
	"github.com/countersign/countersign/internal/sql/jinja"
)

var targetName = jinja.Unknown{Reason: "the target is not known", Key: "target.name", IsName: true}

// isProduction reports whether a name is one of those that the target which consumers read usually has.
func isProduction(target string) bool {
	return target == "prod" || target == "production" || target == "prd"
}

// IsDevelopment reports whether a target of that name is one on which no consumer relies.
func IsDevelopment(target string) bool {
	return target != "" && (yamlcontract.IsDevelopment(target) || strings.EqualFold(target, "ci"))
}

// reliedOn returns those of some targets that are called as production is, or else all that are not for development.
func reliedOn(targets []string) []string {
	namesProduction := slices.ContainsFunc(targets, isProduction)
	return slices.DeleteFunc(slices.Clone(targets), func(target string) bool {
		return IsDevelopment(target) || namesProduction && !isProduction(target)
	})
}

// An outcome is one way through a template that production may take.
type outcome struct {
	pass  *jinja.Pass
	holes *jinja.Holes
	// conditions has what the pass takes for the truth of each condition that the files do not decide, by its text.
	conditions map[string]bool
}

// outcomesOf renders a template for the profile's targets on which consumers rely. Without those, the template's own conditions tell
// which targets there are. It reports whether the outcomes are all that there can be.
func (p *project) outcomesOf(template *jinja.Template, global func(name string) jinja.Value) (outcomes []outcome, isExhaustive bool) {
	var chosen []string
	add := func(target jinja.Value) bool {
		rendering := template.Trace(targetHost{target, global})
		for _, pass := range rendering.Passes {
			o := outcome{pass, &rendering.Holes, map[string]bool{}}
			for condition, isTrue := range pass.Assumed {
				o.conditions[rendering.Holes.Spell(condition)] = isTrue
			}
			if name, isNamed := target.(string); isNamed {
				for _, other := range p.targets {
					o.conditions[targetName.Key+" == '"+other+"'"] = other == name
				}
			}
			outcomes, chosen = append(outcomes, o), append(chosen, pass.Chosen[targetName.Key])
		}
		return rendering.IsExhaustive
	}
	if len(p.targets) > 0 {
		isExhaustive = !slices.ContainsFunc(p.targets, func(target string) bool { return !add(target) })
		return outcomes, isExhaustive
	}
	isExhaustive = add(targetName)
	relied := reliedOn(chosen)
	isElsewhere := func(o outcome) bool { return !slices.Contains(relied, o.pass.Chosen[targetName.Key]) }
	return slices.DeleteFunc(outcomes, isElsewhere), isExhaustive
}

// A targetHost gives a template its target, and leaves all other names to a function.
type targetHost struct {
	name   jinja.Value
	global func(name string) jinja.Value
}

func (h targetHost) Global(name string) jinja.Value {
	if name == "target" {
		return &target{h.name}
	}
	return h.global(name)
}

type target struct{ name jinja.Value }

func (*target) Printed() jinja.Value { return jinja.Because("target") }

func (t *target) Attribute(name string) jinja.Value {
	if name == "name" {
		return t.name
	}
	return jinja.Because("target." + name)
}

// spellOutcomes returns the value that all outcomes have. If they differ, it returns a template with the conditions that matter to it.
func spellOutcomes(outcomes []outcome, valueOf func(outcome) string) string {
	values := make([]string, len(outcomes))
	for i, o := range outcomes {
		values[i] = valueOf(o)
	}
	if distinct := slices.Compact(slices.Clone(values)); len(distinct) == 1 {
		return distinct[0]
	}
	matters := decisiveConditions(outcomes, values)
	var branches []string
	for i, o := range outcomes {
		var terms []string
		for _, condition := range slices.Sorted(maps.Keys(o.conditions)) {
			switch {
			case !matters[condition]:
			case o.conditions[condition]:
				terms = append(terms, condition)
			default:
				terms = append(terms, "not "+condition)
			}
		}
		if values[i] != "" {
			branches = append(branches, "if "+strings.Join(terms, " and ")+" %}"+values[i])
		}
	}
	slices.Sort(branches)
	return "{% " + strings.Join(slices.Compact(branches), "{% el") + "{% endif %}"
}

// decisiveConditions returns the conditions that are all that stands between two different values. The names of the target count as
// one condition, since they exclude each other.
func decisiveConditions(outcomes []outcome, values []string) map[string]bool {
	isOnTarget := func(condition string) bool { return strings.HasPrefix(condition, targetName.Key+" == ") }
	decisive := map[string]bool{}
	for i, one := range outcomes {
		for j, other := range outcomes[:i] {
			var differing []string
			for condition, isTrue := range one.conditions {
				if isTrueThere, isThere := other.conditions[condition]; isThere && isTrue != isTrueThere {
					differing = append(differing, condition)
				}
			}
			isOne := len(differing) == 1 || !slices.ContainsFunc(differing, func(condition string) bool { return !isOnTarget(condition) })
			for _, condition := range differing {
				decisive[condition] = decisive[condition] || isOne && values[i] != values[j]
			}
		}
	}
	return decisive
}
