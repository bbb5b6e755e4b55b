package discover

// This file tells the files that only look like contracts: the fixtures of tests, and templates.

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/dbt"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/soda"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/tree"
)

// folders returns an expression that matches a folder of a path by its name, in any letter case.
func folders(names ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|/)(` + strings.Join(names, "|") + `)/`)
}

var (
	// fixtureFolder matches the folders whose names can mean nothing but the inputs of tests.
	fixtureFolder = folders(
		`test[_-]?(data|files|fixtures|resources|schemas|protos)`, `__(tests?|fixtures|mocks|snapshots)__`, `src/test`,
		`(tests?|spec)/fixtures?`, `tests?/resources`, `src/(it|[a-z]+[_-]?tests?)/(resources|avro|proto)`,
	)
	// testFolder matches the usual names of folders of tests. A laboratory, a league or a stage may go by the same.
	testFolder = folders(`tests?`, `fixtures?`, `e2e`, `(unit|integration|e2e|functional|acceptance)[_-]?tests?`)
	// contractRoot matches the folders below which the names of folders tell what the data is about.
	contractRoot = folders(
		`(data[_-]?)?contracts?`, `odcs`, `((json|event)[_-]?)?schemas?`, `models`, `protos?`, `protobuf`, `avro`, `src/main`,
	)
	// packageVersion matches the start of a path below a folder that is a package, such as acme/tests/v1.
	packageVersion = regexp.MustCompile(`^v\d+\w*/`)

	templateFolder = folders(`[_.]?templates?`)
	templateName   = regexp.MustCompile(`(?i)(^|[/._-])(templates?|tmpl|tpl|j2|jinja2?)[/._-]|\{\{`)
	// placeholder matches what template engines and build tools replace.
	placeholder = regexp.MustCompile(`\{\{|\{%|<%|\$\{|@[A-Z][A-Z0-9_]*@`)
	// wholePlaceholder matches one from its start to its end.
	wholePlaceholder = regexp.MustCompile(`\$?\{\{\{?[^{}]*\}\}|\{%[^{}]*%\}|<%[^<>]*%>|\$\{[^{}\n]*\}|@[A-Z][A-Z0-9_]*@`)
	anyButNewline    = regexp.MustCompile(`.`)
)

// firstFolder returns a path up to the first folder that an expression matches, or nothing.
func firstFolder(names *regexp.Regexp, name string) string {
	at := names.FindStringIndex(name)
	if at == nil {
		return ""
	}
	return name[:at[1]-1]
}

// outerFolder is firstFolder for a folder whose name tells what its files are for, and not what their data is about.
func outerFolder(names *regexp.Regexp, name string) string {
	folder := firstFolder(names, name)
	if folder == "" || contractRoot.MatchString(folder) || packageVersion.MatchString(name[len(folder)+1:]) {
		return ""
	}
	return folder
}

// folderOfTests returns the folder that makes a file an input of tests, or nothing.
func folderOfTests(name string) string {
	if folder := firstFolder(fixtureFolder, name); folder != "" {
		return folder
	}
	return outerFolder(testFolder, name)
}

// formatsAmongTests returns the formats that a file in a folder of tests is read in all the same.
func formatsAmongTests(files tree.Finder, name, folder string) []format.Format {
	if fixtureFolder.MatchString(name) || path.Base(folder) != "tests" && path.Base(folder) != "test" {
		return nil
	}
	var formats []format.Format
	// dbt takes the properties of models from a project's own folder of tests too.
	if dbt.Format.Usual(files, folder+path.Ext(name)) {
		formats = append(formats, dbt.Format)
	}
	// Soda's checks are tests, of the real data.
	if soda.Format.Usual(files, name) {
		formats = append(formats, soda.Format)
	}
	return formats
}

// mentionedTests returns the patterns of a policy that spell out a folder of tests, and so take the files there for contracts.
func mentionedTests(p *policy.Policy) policy.Globs {
	return slices.DeleteFunc(p.MentionedPaths(), func(glob string) bool { return !spellsOutTests(glob) })
}

// isMentioned reports whether one of the policy's mentionedTests matches a file.
func isMentioned(p *policy.Policy, name string) bool {
	return slices.ContainsFunc(p.MentionedPaths(), func(glob string) bool { return policy.Globs{glob}.Match(name) && spellsOutTests(glob) })
}

func spellsOutTests(glob string) bool { return folderOfTests(glob+"/") != "" }

// faultOfTemplate returns what makes a file invalid because a tool has yet to make something of it, or nil for any other file. Among the
// contracts a name is not enough for that, since a contract about templates can have a slip like any other.
func (f *File) faultOfTemplate(t tree.Tree) (*contract.Problem, error) {
	if !templateName.MatchString(f.Path) {
		return nil, nil
	}
	for _, p := range f.faults() {
		switch {
		case p.Warning || p.Pos.Path != f.Path:
		case p.Code != contract.SyntaxError:
			if placeholder.MatchString(p.Message) {
				return &p, nil
			}
		case outerFolder(templateFolder, f.Path) != "":
			return &p, nil
		default:
			data, err := document.Fetch(f.Path, t[f.Path])
			if err != nil || f.stumblesOverPlaceholder(data, p.Pos) {
				return &p, err
			}
		}
	}
	return nil, nil
}

// stumblesOverPlaceholder reports whether a placeholder is the cause of a syntax error. It is if the parser gets past that place once
// all placeholders are filled in, with a number, a name or nothing.
func (f *File) stumblesOverPlaceholder(data []byte, at contract.Position) bool {
	if !wholePlaceholder.Match(data) {
		return false
	}
	return slices.ContainsFunc([]rune{'1', 'x', ' '}, func(filler rune) bool {
		// Each character is replaced by one, so that all else keeps its place.
		filled := wholePlaceholder.ReplaceAllStringFunc(string(data), func(text string) string {
			return anyButNewline.ReplaceAllString(text, string(filler))
		})
		trial, err := readFile(format.NewWorkspace(tree.Of(map[string]string{f.Path: filled})), f.Path, f.formats)
		return err == nil && !slices.ContainsFunc(trial.faults(), func(p contract.Problem) bool {
			return p.Code == contract.SyntaxError && cmp.Or(cmp.Compare(p.Pos.Line, at.Line), cmp.Compare(p.Pos.Column, at.Column)) <= 0
		})
	})
}

// faults returns the problem that stopped the reading, or else those that did not.
func (f *File) faults() []contract.Problem {
	if f.Fault != nil {
		return []contract.Problem{*f.Fault}
	}
	return f.Problems
}

// setAsideTemplate makes a template a file that is not meant as a contract.
func (f *File) setAsideTemplate(t tree.Tree) error {
	fault, err := f.faultOfTemplate(t)
	if fault != nil {
		f.Contracts, f.Problems, f.Slips, f.Fault, f.Plausible = nil, nil, nil, fault, false
	}
	return err
}
