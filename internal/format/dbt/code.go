package dbt

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/value/plaintext"
)

var (
	jinjaComment = regexp.MustCompile(`(?s)\{#.*?#\}`)
	configCall   = regexp.MustCompile(`(?:\{\{-?\s*|\{%-?\s*do\s+|\bdbt\.)config\s*\(\s*\{?`)
	argument     = regexp.MustCompile(`(?s)^\s*(?:['"]?(\w+)['"]?\s*[=:])?\s*(\S.*?)\s*$`)
	assignment   = regexp.MustCompile(`(?s)\{%-?\s*set\s+(\w+)\s*=(.*?)-?%\}`)
	identifier   = regexp.MustCompile(`\w+`)
	enforcedPart = regexp.MustCompile(`enforced['"]?\s*[=:]\s*((?:[^,(){}]|\([^()]*\))+)`)
	stringValue  = regexp.MustCompile(`^(?:'([^']*)'|"([^"]*)")$`)
)

// A script is the code of a model.
type script struct {
	// assigned holds what each of Jinja's variables is set to.
	assigned map[string][]string
	// own holds the settings that the code makes.
	own settings
}

// applyCode takes the arguments of the config() calls in a model's code. The rest of the code is no part of the contract,
// so a byte that is not UTF-8 is an error only where a setting depends on it.
func (s settings) applyCode(p *project, name string, data []byte) error {
	// A comment leaves its line breaks behind, so that positions stay right.
	code := jinjaComment.ReplaceAllFunc(document.Decode(data), func(comment []byte) []byte {
		return bytes.Repeat([]byte("\n"), bytes.Count(comment, []byte("\n")))
	})
	written := configArguments(name, code)
	hasSetting := slices.ContainsFunc(written, func(a configArgument) bool { return isSetting(a.setting()) })
	if hasSetting && (!format.IsSQL(name) || !s.applyRendered(p, code, written)) {
		s.applyWritten(code, written)
	}
	for _, setting := range s {
		if strings.Contains(setting.Value, string(utf8.RuneError)) {
			return document.CheckText(name, data)
		}
	}
	return nil
}

// applyWritten takes the arguments as they are written, in Python and in Jinja that cannot be rendered.
func (s settings) applyWritten(code []byte, written []configArgument) {
	sc := script{assigned: map[string][]string{}, own: settings{}}
	for _, m := range assignment.FindAllSubmatch(code, -1) {
		sc.assigned[string(m[1])] = append(sc.assigned[string(m[1])], string(m[2]))
	}
	for _, a := range written {
		switch key := a.setting(); key {
		case allGrantsKey:
			if grants := parseLiteral(a.value, a.pos); grants.Kind() == document.Map {
				s.applyGrants(grants)
			} else {
				sc.note(key, a.value, a.pos)
			}
		case pointerKey:
			sc.setPointer(a.value, a.pos)
		default:
			sc.set(key, a.value, a.pos)
		}
	}
	maps.Copy(s, sc.own)
}

// A configArgument is an argument of a config() call, or an entry of the dictionary that the call is given.
type configArgument struct {
	// key is empty for an argument such as **options.
	key, value string
	pos        contract.Position
}

// setting returns the key under which the argument is kept.
func (a configArgument) setting() string { return cmp.Or(adapterKeys[a.key], a.key, unpackedKey) }

// configArguments returns the arguments of all config() calls in the code of the named file.
func configArguments(name string, code []byte) []configArgument {
	var arguments []configArgument
	pos := contract.Start(name)
	// Lines have been counted up to the offset counted, and the last argument has ended at the offset end.
	counted, end := 0, 0
	for _, call := range configCall.FindAllIndex(throughLastConfig(code), -1) {
		start := call[1]
		hasMore := start > end // a call within another's argument is a part of that argument
		for ; hasMore; start = end + 1 {
			end, hasMore = endOfArgument(code, start)
			m := argument.FindSubmatch(code[start:end])
			if m == nil {
				continue
			}
			first := end - len(bytes.TrimLeft(code[start:end], " \t\n"))
			pos.Line += bytes.Count(code[counted:first], []byte("\n"))
			counted = first
			arguments = append(arguments, configArgument{key: string(m[1]), value: string(m[2]), pos: pos})
		}
	}
	return arguments
}

// throughLastConfig cuts off the code in which no config() call can start. That is most of it, and slow to search by a pattern.
func throughLastConfig(code []byte) []byte {
	last := max(0, bytes.LastIndex(code, []byte("config")))
	if closing := bytes.IndexByte(code[last:], ')'); closing >= 0 {
		return code[:last+closing]
	}
	return code
}

// parseLiteral reads a literal of Python, which is also YAML. It returns nil for anything else.
func parseLiteral(value string, pos contract.Position) *document.Node {
	file, err := document.ParseEmbedded(document.NewEntry("", strings.Join(strings.Fields(value), " "), pos).Value)
	if err != nil || len(file.Documents) == 0 {
		return nil
	}
	return file.Documents[0]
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
			depth--
			if depth < 0 {
				return i, false
			}
		case c == ',' && depth == 0:
			return i, true
		}
	}
	return len(code), false
}

// set notes the value of an argument, if its key is that of a setting.
func (sc script) set(key, value string, pos contract.Position) {
	if key != unpackedKey && !slices.Contains(settingKeys, key) {
		return
	}
	if key == "contract" {
		if m := enforcedPart.FindStringSubmatch(value); m != nil {
			value = strings.TrimSpace(m[1])
		} else if strings.HasPrefix(value, "{") {
			return // the dictionary says nothing of enforcement
		}
	}
	sc.note(key, value, pos)
}

// note gives a setting the value of an expression.
func (sc script) note(key, value string, pos contract.Position) {
	value = strings.TrimSpace(value)
	switch m, lower := stringValue.FindStringSubmatch(value), strings.ToLower(value); {
	case m != nil:
		value = m[1] + m[2]
	case lower == "none":
		value = ""
	case lower != "true" && lower != "false":
		value = sc.template(value)
	}
	// Two calls that disagree stand in the branches of a condition.
	if earlier, set := sc.own[key]; set && earlier.Value != value {
		value = plaintext.Abridge("{{ either }} " + earlier.Value + " or " + value)
	}
	sc.own[key] = contract.Text{Value: value, Pos: pos}
}

// template spells an expression with all that its variables are set to.
func (sc script) template(expression string) string {
	parts, seen := []string{expression}, map[string]bool{}
	for i := 0; i < len(parts); i++ {
		for _, name := range identifier.FindAllString(parts[i], -1) {
			if !seen[name] && sc.assigned[name] != nil {
				seen[name] = true
				parts = append(parts, name+" = "+strings.Join(sc.assigned[name], " or "))
			}
		}
	}
	return "{{ " + strings.Join(strings.Fields(strings.Join(parts, " with ")), " ") + " }}"
}
