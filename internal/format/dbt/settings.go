package dbt

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/format/element"
)

// settings are those of a model's configuration that consumers depend on. The
// places that set them are applied from the weakest to the strongest.
type settings map[string]contract.Text

// The key contract stands for its part, enforced.
var settingKeys = strings.Fields("contract access enabled group materialized alias schema database")

// apply takes the settings in a map, whose keys may start with a plus.
func (s settings) apply(n *document.Node) {
	for _, e := range n.Entries() {
		key, value := strings.TrimPrefix(e.Key, "+"), e.Value
		if key == "contract" {
			value = value.Exact("enforced").Value
		}
		if slices.Contains(settingKeys, key) && element.IsScalar(value) {
			s[key] = contract.Text{Value: value.Text(), Pos: value.Pos}
		}
	}
}

// applyProject takes what dbt_project.yml sets for a model, where deeper wins.
func (s settings) applyProject(p *project, steps []string) {
	s.apply(p.models)
	n := p.models.Exact(p.name).Value
	s.apply(n)
	for _, step := range steps {
		n = n.Exact(step).Value
		s.apply(n)
	}
}

var (
	jinjaComment = regexp.MustCompile(`(?s)\{#.*?#\}`)
	configCall   = regexp.MustCompile(`(?:\{\{-?\s*|\{%-?\s*do\s+|\bdbt\.)config\s*\(\s*\{?`)
	argument     = regexp.MustCompile(`(?s)^\s*['"]?(\w+)['"]?\s*[=:]\s*(.*?)\s*$`)
	enforcedPart = regexp.MustCompile(`enforced['"]?\s*[=:]\s*((?:[^,(){}]|\([^()]*\))+)`)
	stringValue  = regexp.MustCompile(`^(?:'([^']*)'|"([^"]*)")$`)
)

// applyCode takes the arguments of the config() calls in a model's code.
func (s settings) applyCode(name string, data []byte) {
	code := jinjaComment.ReplaceAllFunc(document.Decode(data), func(comment []byte) []byte {
		return bytes.Repeat([]byte("\n"), bytes.Count(comment, []byte("\n")))
	})
	line, counted, done := 1, 0, 0
	for _, call := range configCall.FindAllIndex(code, -1) {
		for start, more := call[1], call[1] > done; more; start = done + 1 {
			done, more = endOfArgument(code, start)
			m := argument.FindSubmatchIndex(code[start:done])
			if m == nil {
				continue
			}
			line, counted = line+bytes.Count(code[counted:start+m[2]], []byte("\n")), start+m[2]
			s.applyArgument(string(code[start+m[2]:start+m[3]]), string(code[start+m[4]:start+m[5]]), contract.Position{Path: name, Line: line, Column: 1})
		}
	}
}

// endOfArgument finds the next comma or closing bracket outside quotes and
// brackets, and reports whether it is a comma.
func endOfArgument(code []byte, start int) (end int, more bool) {
	depth, quote := 0, byte(0)
	for i := start; i < len(code); i++ {
		switch c := code[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			if depth--; depth < 0 {
				return i, false
			}
		case c == ',' && depth == 0:
			return i, true
		}
	}
	return len(code), false
}

func (s settings) applyArgument(key, value string, pos contract.Position) {
	if m := enforcedPart.FindStringSubmatch(value); key == "contract" && m != nil {
		value = strings.TrimSpace(m[1])
	} else if key == "contract" && strings.HasPrefix(value, "{") || !slices.Contains(settingKeys, key) {
		return
	}
	if m := stringValue.FindStringSubmatch(value); m != nil {
		value = m[1] + m[2]
	} else if lower := strings.ToLower(value); lower != "true" && lower != "false" {
		value = "{{ " + strings.Join(strings.Fields(value), " ") + " }}"
	}
	s[key] = contract.Text{Value: value, Pos: pos}
}

// isTemplate reports whether a value is only known once dbt runs.
func isTemplate(value string) bool {
	return strings.Contains(value, "{{") || strings.Contains(value, "{%")
}

// flag returns a setting as true, false or a template.
func (s settings) flag(key string, unset bool) contract.Text {
	t := s[key]
	on, isFlag := document.NewEntry(key, t.Value, t.Pos).Value.Bool()
	switch {
	case t.Value == "":
		on = unset
	case !isFlag:
		return t
	}
	t.Value = map[bool]string{true: "true", false: "false"}[on]
	return t
}
