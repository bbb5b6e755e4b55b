package report

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
)

// schemaVersion is stated in every JSON output. That output is a public interface: fields may be added, never changed.
const schemaVersion = 1

type jsonReport struct {
	SchemaVersion int            `json:"schema_version"`
	Result        string         `json:"result"`
	ReportedOnly  bool           `json:"reported_only"`
	Summary       string         `json:"summary"`
	Contracts     []jsonContract `json:"contracts"`
	Approvals     []jsonApproval `json:"approvals"`
	Problems      []jsonProblem  `json:"problems"`
	Waits         []jsonWait     `json:"waits,omitempty"`
	Notices       []jsonNotice   `json:"notices,omitempty"`
	// Notes say what could not be seen.
	Notes []string `json:"notes,omitempty"`
}

type jsonContract struct {
	ID            string           `json:"id"`
	Path          string           `json:"path"`
	Format        string           `json:"format"`
	Fields        int              `json:"fields"`
	OldVersion    string           `json:"old_version"`
	NewVersion    string           `json:"new_version"`
	RequiredBump  string           `json:"required_bump"`
	NextVersion   string           `json:"next_version"`
	Enforced      bool             `json:"enforced"`
	Compatibility map[string]*bool `json:"compatibility"`
	Changes       []jsonChange     `json:"changes"`
	Consumers     []jsonConsumer   `json:"consumers"`
	Sources       []string         `json:"sources,omitempty"`
	Downstream    []jsonLink       `json:"downstream,omitempty"`
}

type jsonChange struct {
	Rule    string    `json:"rule"`
	Level   string    `json:"level"`
	Subject string    `json:"subject"`
	Also    []string  `json:"also,omitempty"`
	Path    string    `json:"path"`
	Side    diff.Side `json:"side"`
	Line    int       `json:"line"`
	Message string    `json:"message"`
	Remedy  string    `json:"remedy,omitempty"`
	// Example is a record that only one version accepts, and ReverseExample one
	// that only the other does. A record may be null.
	Example        json.RawMessage `json:"example,omitempty"`
	ExampleValidIn diff.Side       `json:"example_valid_in,omitempty"`
	ReverseExample json.RawMessage `json:"reverse_example,omitempty"`
}

type jsonConsumer struct {
	Name   string          `json:"name"`
	Owners []policy.Handle `json:"owners"`
	State  approval.State  `json:"state"`
	// Subjects are the elements that break for the consumer.
	Subjects []string       `json:"subjects,omitempty"`
	Inferred bool           `json:"inferred,omitempty"`
	Evidence []jsonEvidence `json:"evidence,omitempty"`
}

type jsonNotice struct {
	// Of is "deprecation" or "break".
	Of       string          `json:"of"`
	Name     string          `json:"name"`
	Owners   []policy.Handle `json:"owners"`
	Subjects []string        `json:"subjects"`
	Evidence []jsonEvidence  `json:"evidence,omitempty"`
}

type jsonLink struct {
	From string `json:"from"`
	To   string `json:"to"`
}

type jsonWait struct {
	For     approval.Awaited `json:"for"`
	Seconds int64            `json:"seconds"`
}

type jsonApproval struct {
	For      approval.Party `json:"for"`
	Contract string         `json:"contract"`
	jsonConsumer
	Role     approval.Role `json:"role"`
	Enforced bool          `json:"enforced"`
}

type jsonProblem struct {
	Code     contract.Code `json:"code"`
	Severity string        `json:"severity"`
	Path     string        `json:"path"`
	Line     int           `json:"line"`
	Message  string        `json:"message"`
	Draft    string        `json:"draft,omitempty"`
	// Contract and Consumers are set for a drift.
	Contract  string        `json:"contract,omitempty"`
	Consumers []jsonReliant `json:"consumers,omitempty"`
}

type jsonReliant struct {
	Name     string         `json:"name"`
	Inferred bool           `json:"inferred,omitempty"`
	Evidence []jsonEvidence `json:"evidence,omitempty"`
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// mapAll converts a list, and never returns the nil that JSON spells null.
func mapAll[From, To any](list []From, convert func(From) To) []To {
	out := make([]To, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}

var jsonResults = [...]string{review.Pass: "pass", review.Reported: "pass", review.NeedsApproval: "needs_approval", review.Fail: "fail"}

func newJSONReport(a *review.Assessment) jsonReport {
	verdict := a.Verdict()
	out := jsonReport{
		SchemaVersion: schemaVersion,
		Result:        jsonResults[verdict],
		ReportedOnly:  verdict == review.Reported,
		Summary:       Headline(a),
		Contracts:     mapAll(a.Findings, newJSONContract),
		Approvals:     mapAll(a.Requirements, newJSONApproval),
		Problems:      mapAll(a.Problems, newJSONProblem),
		Notices:       mapAll(a.Notices, newJSONNotice),
		Waits:         mapAll(a.Waits, func(w *approval.Wait) jsonWait { return jsonWait{w.For, int64(w.Period.Seconds())} }),
	}
	if a.NoCrossRepoIndex {
		out.Notes = []string{style{}.render("noCrossRepoIndex", nil)}
	}
	return out
}

func newJSONContract(f *review.Finding) jsonContract {
	c := f.Contract()
	out := jsonContract{
		ID: c.ID, Path: c.Path(), Format: c.Format, Fields: c.FieldCount(),
		OldVersion: f.BaseVersion, RequiredBump: f.Bump.String(), NextVersion: f.NextVersion,
		Enforced:      f.Exemption == approval.Enforced,
		Compatibility: map[string]*bool{},
		Sources:       f.Sources,
		Changes:       mapAll(f.Changes, newJSONChange),
		Consumers:     mapAll(f.Consumers, newJSONConsumer),
		Downstream:    mapAll(f.Downstream, func(l consumers.Link) jsonLink { return jsonLink{l.From.Name, l.To.Name} }),
	}
	if f.New != nil {
		out.NewVersion = f.New.Version.Value
	}
	for d := range c.Directions().Each {
		out.Compatibility[d.String()] = nil
		if compatible, decided := f.Compatible[d]; decided {
			out.Compatibility[d.String()] = &compatible
		}
	}
	return out
}

func newJSONChange(c diff.Change) jsonChange {
	out := jsonChange{
		Rule: c.Rule.ID, Level: c.Level.String(), Subject: c.Subject(),
		Also: mapAll(c.Targets[1:], func(t diff.Target) string { return t.Subject }),
		Path: c.Pos.Path, Side: c.Side, Line: c.Pos.Line, Message: c.Sentence(),
	}
	if c.IsBreak() {
		out.Remedy = c.Remedy
	}
	if len(c.Examples) > 0 {
		out.Example, out.ExampleValidIn = json.RawMessage(spell(c.Examples[0].Record)), c.Examples[0].ValidIn
	}
	if len(c.Examples) > 1 {
		out.ReverseExample = json.RawMessage(spell(c.Examples[1].Record))
	}
	return out
}

func newJSONApproval(r *approval.Requirement) jsonApproval {
	return jsonApproval{
		For: r.Party, Contract: r.Contract, jsonConsumer: newJSONConsumer(r), Role: r.Approvers.Role,
		Enforced: r.Exemption == approval.Enforced,
	}
}

func newJSONProblem(p approval.Problem) jsonProblem {
	out := jsonProblem{
		Code: p.Code, Severity: "error", Path: p.Pos.Path, Line: p.Pos.Line,
		Message: p.Message + " " + p.Remedy, Draft: strings.Join(p.Draft, "\n"), Contract: p.Contract,
	}
	for _, r := range p.Reliants {
		out.Consumers = append(out.Consumers, jsonReliant{r.Name, len(r.Evidence) > 0, mapAll(r.Evidence, newJSONEvidence)})
	}
	if p.Warning {
		out.Severity = "warning"
	}
	return out
}

func newJSONConsumer(r *approval.Requirement) jsonConsumer {
	return jsonConsumer{
		Name: r.Name, Owners: append([]policy.Handle{}, r.Approvers.Handles...), State: r.State, Subjects: r.Subjects(),
		Inferred: r.IsInferred, Evidence: mapAll(r.Evidence, newJSONEvidence),
	}
}

func newJSONNotice(n *review.Notice) jsonNotice {
	out := jsonNotice{
		Of: "deprecation", Name: n.Name, Owners: append([]policy.Handle{}, n.Handles...), Subjects: n.Subjects,
		Evidence: mapAll(n.Evidence, newJSONEvidence),
	}
	if n.IsOfBreak {
		out.Of = "break"
	}
	return out
}
