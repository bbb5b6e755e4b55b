package lookml

import (
	"strings"

	"github.com/countersign/countersign/internal/sql/query"
)

// A template is SQL with Liquid and references in it.
type template []piece

// A piece is one of text, a reference, or a choice between branches.
type piece struct {
	kind pieceKind
	// text is the SQL, or the name that is referred to.
	text string
	// value is the SQL that an assignment gives to its variable.
	value    string
	line     int
	branches []template
}

type pieceKind int

const (
	plain pieceKind = iota
	// substitution is ${name}, constant is @{name}, and parameter is the value that a user picks.
	substitution
	constant
	parameter
	// variable is {{ name }}, and assignment gives it a value.
	variable
	assignment
	// number is a number or a truth value that is not known.
	number
	choice
	unknown
)

var closingMarks = map[string]string{"${": "}", "@{": "}", "{{": "}}", "{%": "%}"}

type liquidParser struct {
	rest string
	line int
}

func parseTemplate(text string, line int) template {
	p := liquidParser{rest: text, line: line}
	var all template
	for p.rest != "" {
		some, _ := p.sequence(0)
		all = append(all, some...)
	}
	return all
}

func (p *liquidParser) take(length int) string {
	taken := p.rest[:length]
	p.rest = p.rest[length:]
	p.line += strings.Count(taken, "\n")
	return taken
}

// nextMark returns the offset of the next opening mark, or the length.
func (p *liquidParser) nextMark() int {
	for i := 0; i+1 < len(p.rest); i++ {
		if (p.rest[i] == '{' || p.rest[i+1] == '{') && closingMarks[p.rest[i:i+2]] != "" {
			return i
		}
	}
	return len(p.rest)
}

// sequence reads up to a tag that ends a branch, and returns that tag's name. At the end of the text, the name is empty.
func (p *liquidParser) sequence(depth int) (t template, ending string) {
	for p.rest != "" {
		line := p.line
		if end := p.nextMark(); end > 0 {
			t = append(t, piece{kind: plain, text: p.take(end), line: line})
			continue
		}
		opening := p.take(2)
		end := strings.Index(p.rest, closingMarks[opening])
		if end < 0 {
			return append(t, piece{kind: unknown, line: line}, piece{kind: plain, text: " " + p.take(len(p.rest)), line: line}), ""
		}
		content := strings.Trim(p.take(end), spaces+"-")
		p.take(len(closingMarks[opening]))
		next := reference(opening, content)
		if opening == "{%" {
			if next, ending = p.tag(content, depth); ending != "" {
				return t, ending
			}
		}
		next.line = line
		t = append(t, next)
	}
	return t, ""
}

func reference(opening, content string) piece {
	name, isParameter := strings.CutSuffix(content, "._parameter_value")
	switch {
	case opening == "${":
		return piece{kind: substitution, text: content}
	case opening == "@{":
		return piece{kind: constant, text: content}
	case isParameter:
		return piece{kind: parameter, text: name}
	case opening == "{{" && variableName.MatchString(content):
		return piece{kind: variable, text: content}
	case opening == "{{" && noName.MatchString(content):
		return piece{kind: number}
	}
	return piece{kind: unknown}
}

// tag returns the piece that a tag starts, or else the tag's name if it ends a branch.
func (p *liquidParser) tag(content string, depth int) (_ piece, ending string) {
	words := append(strings.Fields(content), "", "")
	switch name := words[0]; name {
	case "if", "unless", "case", "for", "comment":
		if depth == maxDepth {
			return piece{kind: unknown}, ""
		}
		branches := p.branches(depth + 1)
		if name == "comment" {
			return piece{}, ""
		}
		if name == "for" {
			branches[0] = append(branches[0], piece{kind: assignment, text: words[1], value: query.Hole, line: p.line})
		}
		if name == "case" {
			branches = branches[min(1, len(branches)-1):]
		}
		return piece{kind: choice, branches: branches}, ""
	case "elsif", "else", "when", "endif", "endunless", "endcase", "endfor", "endcomment":
		return piece{}, name
	case "condition", "incrementcondition":
		return piece{text: " ("}, ""
	case "endcondition", "endincrementcondition":
		return piece{text: ") "}, ""
	case "date_start", "date_end":
		return piece{text: noColumn}, ""
	case "parameter":
		return piece{kind: parameter, text: words[1]}, ""
	case "assign":
		return assignmentOf(strings.TrimPrefix(content, name)), ""
	case "raw", "endraw", "break", "continue":
		return piece{}, ""
	}
	return piece{kind: unknown}, ""
}

func (p *liquidParser) branches(depth int) (branches []template) {
	for {
		branch, ending := p.sequence(depth)
		branches = append(branches, branch)
		if ending == "" || strings.HasPrefix(ending, "end") {
			return branches
		}
	}
}
