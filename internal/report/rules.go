package report

import (
	"io"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/diff"
)

type jsonRule struct {
	ID      string `json:"id"`
	Level   string `json:"level"`
	Summary string `json:"summary"`
	Remedy  string `json:"remedy,omitempty"`
	Example struct {
		Old     string `json:"old"`
		New     string `json:"new"`
		Message string `json:"message"`
	} `json:"example"`
}

// WriteRules writes a list of rules, or explains the rule if there is just one.
func WriteRules(w io.Writer, f Format, rules []*diff.Rule, o Options) error {
	var text string
	switch f {
	case JSON:
		return writeJSON(w, struct {
			SchemaVersion int        `json:"schema_version"`
			Rules         []jsonRule `json:"rules"`
		}{schemaVersion, mapAll(rules, newJSONRule)})
	case SARIF:
		return writeJSON(w, sarifOf(mapAll(rules, func(r *diff.Rule) string { return r.ID }), []sarifResult{}))
	case GitHub:
		for _, r := range rules {
			text += workflowCommand(Annotation{Severity: Notice, Title: r.ID, Message: r.Level.String() + ": " + r.Summary})
		}
	default:
		s, ending := style{color: o.Color}, ".txt"
		if f == Markdown {
			s, ending = style{markdown: true}, ".md"
		}
		if len(rules) == 1 {
			text = s.render("rule"+ending, rules[0])
		} else {
			text = s.render("rules"+ending, rules)
		}
	}
	_, err := io.WriteString(w, text)
	return err
}

func newJSONRule(r *diff.Rule) jsonRule {
	out, example := jsonRule{ID: r.ID, Level: r.Level.String(), Summary: r.Summary, Remedy: r.Remedy}, r.Example()
	out.Example.Old, out.Example.New, out.Example.Message = example.Old, example.New, strings.TrimSpace(example.Finding)
	return out
}

// lineDiff shows two short texts that differ in one run of lines.
func lineDiff(before, after string) string {
	head, removed, added, tail := diff.Divide(slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after)))
	mark := func(prefix string, lines []string) string { return prefixLines(prefix, strings.Join(lines, "")) }
	return mark(" ", head) + mark("-", removed) + mark("+", added) + mark(" ", tail)
}
