package dbt

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// EveryName stands for a name that all code may use.
const EveryName = "*"

// Mentions tell, from the words in the code alone, which models may use a model, a seed, a macro or a variable. That costs far
// less than to render them. It finds too many, and never too few.
type Mentions struct {
	users []user
}

// A user is a file of code.
type user struct {
	path string
	text []byte
	// defines are the names of its macros or snapshots.
	defines []string
	isModel bool
	// computesNames is set if it may use a name that does not stand in it.
	computesNames bool
}

var (
	definition = regexp.MustCompile(`\{%[-+]?\s*(?:macro|snapshot)\s+(\w+)`)
	// plainArguments matches the start of a call's arguments if the name in them is written out.
	plainArguments = regexp.MustCompile(`^\s*['"][^'"{]*['"]\s*(?:\)|,\s*(?:\)|v(?:ersion)?\s*=|['"][^'"{]*['"]\s*[,)]))`)
	plainVariable  = regexp.MustCompile(`^\s*['"][^'"{]*['"]\s*[,)]`)
)

// FindMentions reads the code of some projects.
func FindMentions(ctx context.Context, files tree.Tree, layouts Layouts) (*Mentions, error) {
	m := &Mentions{}
	variablesRefer := map[*Layout]bool{}
	for _, l := range layouts {
		variablesRefer[l] = l.variables != nil && strings.Contains(fmt.Sprint(l.variables.Value()), "ref(")
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if layouts.HoldProperties(files, name) {
			if err := m.addSnapshots(files, name); err != nil {
				return nil, err
			}
		}
		if !IsCode(name) {
			continue
		}
		l := layouts.Using(files, name)
		if l == nil {
			continue
		}
		text, err := Text(files, name)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		u := user{path: name, text: text, isModel: l.RoleOf(name) == ModelCode}
		u.computesNames = computes(text, "ref(", plainArguments) || computes(text, "var(", plainVariable) ||
			variablesRefer[l] && bytes.Contains(text, []byte("var("))
		if !u.isModel {
			u.defines = DefinedIn(text)
		}
		m.users = append(m.users, u)
	}
	return m, nil
}

// addSnapshots adds the snapshots that a property file defines.
func (m *Mentions) addSnapshots(files tree.Tree, name string) error {
	text, err := Text(files, name)
	for _, s := range SnapshotsIn(name, text) {
		m.users = append(m.users, user{path: name, text: []byte(s.Relation), defines: []string{s.Name}})
	}
	return err
}

// computes reports whether a text has a call whose arguments are not plain.
func computes(text []byte, call string, plain *regexp.Regexp) bool {
	return slices.ContainsFunc(bytes.Split(text, []byte(call))[1:], func(rest []byte) bool { return !plain.Match(rest) })
}

// Models returns the files of the models that may use any of some names, directly or through macros.
func (m *Mentions) Models(names []string) []string {
	var models []string
	others := slices.Clone(m.users)
	for len(names) > 0 {
		wanted := names
		names = nil
		others = slices.DeleteFunc(others, func(u user) bool {
			isUser := u.computesNames || slices.ContainsFunc(wanted, func(name string) bool {
				return name == EveryName || HasWord(u.text, name)
			})
			if isUser && u.isModel {
				models = append(models, u.path)
			} else if isUser {
				names = append(names, u.defines...)
			}
			return isUser
		})
	}
	return models
}

// DefinedIn returns the names of the macros and the snapshots in a text. One such as default__cents is also called as cents.
func DefinedIn(text []byte) []string {
	var names []string
	for _, m := range definition.FindAllSubmatch(text, -1) {
		names = append(names, string(m[1]))
		if _, dispatched, isDispatched := strings.Cut(string(m[1]), "__"); isDispatched {
			names = append(names, dispatched)
		}
	}
	return names
}

// HasWord reports whether a word stands in a text, other than as a part of a longer one.
func HasWord(text []byte, word string) bool {
	isInWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	for from := 0; word != ""; from++ {
		i := bytes.Index(text[from:], []byte(word))
		if i < 0 {
			break
		}
		from += i
		if !isInWord(from-1) && !isInWord(from+len(word)) {
			return true
		}
	}
	return false
}

// Text returns the contents of a file. It is empty for one that is absent or cannot be a part of a project, such as a huge one.
func Text(files tree.Tree, name string) ([]byte, error) {
	file, exists := files[name]
	if !exists {
		return nil, nil
	}
	data, err := document.Fetch(name, file)
	return document.Decode(data), unlessProblem(err)
}

// unlessProblem returns an error only if something could not be fetched.
func unlessProblem(err error) error {
	if _, isProblem := contract.AsProblem(err); isProblem {
		return nil
	}
	return err
}
