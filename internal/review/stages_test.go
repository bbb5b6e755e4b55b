package review_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
	"github.com/countersign/countersign/internal/tree"
)

// An interruptingHistory is empty, and cancels a review when that first asks it about a contract.
type interruptingHistory struct {
	tree.History
	cancel func()
	asked  int
}

func (h *interruptingHistory) Changes(string, string) iter.Seq2[tree.Commit, error] {
	h.asked++
	h.cancel()
	return func(func(tree.Commit, error) bool) {}
}

func TestACancelledContextStopsAReviewThatIsComputing(t *testing.T) {
	const transitive = "compatibility: backward_transitive"
	before, after := map[string]string{policy.Path: transitive}, map[string]string{policy.Path: transitive}
	for i := range 10 {
		name := fmt.Sprintf("contracts/c%d.yaml", i)
		before[name], after[name] = "columns: {a: int}", "columns: {a: int, b: int}"
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// All files have been read by the time that the history is asked, once for each contract that is compared.
	history := &interruptingHistory{cancel: cancel}
	base := tree.Of(before)
	_, err := review.Assess(ctx, review.Input{Base: base, MergeBase: base, Head: tree.Of(after), History: history})
	if !errors.Is(err, context.Canceled) || history.asked != 1 {
		t.Errorf("got %v after comparing %d contracts", err, history.asked)
	}
}

// reword gives every problem and break of an assessment other words, as a later release may.
func reword(a *review.Assessment) {
	for i := range a.Problems {
		p := &a.Problems[i]
		p.Key = p.Identity()
		p.Message, p.Remedy = "Something is wrong.", "Mend it."
	}
	for _, r := range a.Requirements {
		for i := range r.Breaks {
			r.Breaks[i].Message = "Something breaks."
		}
	}
}

func TestRewordingVoidsNoApprovalAndNoWaiver(t *testing.T) {
	edit := func() *review.Assessment {
		return assessEdit(t, "version: 1.0.0\nconsumers: ['@a']\ncolumns: {a: int, b: int}", "version: 1.0.0\ncolumns: {a: int, a: int}")
	}
	earlier, later := edit(), edit()
	reword(later)
	if earlier.Verdict() != review.Fail || len(earlier.Requirements) == 0 {
		t.Fatal("the edit needs both a problem and a requirement")
	}
	if !slices.Equal(earlier.Shown(), later.Shown()) {
		t.Error("an approval would lapse")
	}
	waiver := approval.Waiver{By: approval.Person{ID: 1}, Covers: earlier.Outstanding()}
	if err := later.Decide(t.Context(), approval.Facts{Waivers: []approval.Waiver{waiver}}); err != nil || later.Verdict() != review.Pass {
		t.Errorf("the waiver has left %+v: %v", later.Problems, err)
	}
}

// A fixedJudge finds one conflict that no change accounts for.
type fixedJudge struct{ conflict contract.Conflict }

func (fixedJudge) Directions() contract.Direction { return contract.Full }

func (j fixedJudge) Conflicts(contract.Judge) ([]contract.Conflict, bool) {
	return []contract.Conflict{j.conflict}, true
}

func TestRewordingAConflictVoidsNoApproval(t *testing.T) {
	fingerprintsOf := func(conflict contract.Conflict) []approval.Fingerprint {
		old, next := read(t, contractPath, "columns: {a: int}"), read(t, contractPath, "columns: {a: int}")
		old.Models[0].Judge, next.Models[0].Judge = fixedJudge{conflict}, fixedJudge{conflict}
		change := diff.Compare(old, next).Changes[0]
		return approval.ContractKey{ID: old.ID}.OfChange(change, change.Targets[0])
	}
	original := fingerprintsOf(contract.Conflict{Reason: "Old readers fail."})
	if !slices.Equal(original, fingerprintsOf(contract.Conflict{Key: "Old readers fail.", Reason: "Old readers reject it."})) {
		t.Error("other words have other fingerprints")
	}
	if slices.Equal(original, fingerprintsOf(contract.Conflict{Reason: "New readers fail."})) {
		t.Error("another conflict has the same fingerprints")
	}
}

func TestASparedConsumerHasItsOwnersThoughNobodyIsAsked(t *testing.T) {
	a := assessEdit(t, "consumers: ['@a']\ncolumns: {a: int}", "consumers: ['@a']\ncolumns: {a: int, b: int}")
	spared := a.Findings[0].Consumers[0]
	if len(a.Requirements) > 0 || spared.State != approval.Spared || !slices.Equal(spared.Approvers.Handles, []policy.Handle{"@a"}) {
		t.Errorf("got %+v", spared)
	}
}

// An index has one declaration about orders, in the repository acme/billing, which lists a field that orders lacks.
type index struct{ consumers.Organisation }

func (index) Indexed(context.Context) (bool, error) { return true, nil }

func (index) Readings(context.Context, []string) ([]consumers.Reading, error) { return nil, nil }

func (index) Repositories(context.Context) ([]consumers.Repository, error) { return nil, nil }

func (index) Unread(context.Context) ([]contract.Home, error) {
	return []contract.Home{{ID: 3, Name: "acme/unread"}}, nil
}

func (index) Declarations(_ context.Context, repository string) ([]policy.Consumer, error) {
	d := policy.Consumer{Contract: "orders", Repository: repository}
	d.Name, d.Fields, d.Home = "@billing", []string{"misspelled"}, contract.Home{ID: 2, Name: "acme/billing"}
	return []policy.Consumer{d}, nil
}

func TestProblemsInOtherRepositoriesAreMarked(t *testing.T) {
	const defaults = "consumers: [{name: '@finance', contract: orders, fields: [misspelled]}]"
	base := tree.Of(map[string]string{contractPath: "id: orders\nversion: 1.0.0\ncolumns: {a: int, b: int}"})
	a, err := review.Assess(t.Context(), review.Input{
		Base: base, MergeBase: base, Head: tree.Of(map[string]string{contractPath: "id: orders\nversion: 1.0.0\ncolumns: {a: int}"}),
		Repository: "acme/shop", Organisation: index{},
		DefaultPolicy: func(context.Context) (*review.PolicyFile, error) {
			return &review.PolicyFile{Path: "the defaults", File: tree.Holding([]byte(defaults))}, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]bool{}
	for _, p := range a.Problems {
		got[p.Pos.Path] = p.IsElsewhere
	}
	want := map[string]bool{
		contractPath: false, "the defaults": true, "acme/billing:" + policy.Path: true, "acme/unread:" + policy.Path: true,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachContractThatASharedEditReachesGetsItsVerdict(t *testing.T) {
	const frame = `{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {%s}}`
	base := texts{"schemas/zone.json": fmt.Sprintf(frame, `"name": {"type": "string", "maxLength": 9}`)}
	for i := range 15 {
		base[fmt.Sprintf("schemas/event%02d.json", i)] = fmt.Sprintf(frame, `"zone": {"$ref": "zone.json"}`)
	}
	a, err := review.Assess(t.Context(), writing(base, texts{"schemas/zone.json": strings.Replace(base["schemas/zone.json"], "9", "5", 1)}))
	if err != nil || len(a.Findings) != len(base) {
		t.Fatalf("got %+v, with the error %v", a, err)
	}
	var withExamples []string
	for _, f := range a.Findings {
		if len(f.Changes) != 1 || !f.Changes[0].IsBreak() || f.Changes[0].Breaks != contract.Backward {
			t.Fatalf("%s has the changes %+v", f.New.ID, f.Changes)
		}
		if len(f.Changes[0].Examples) > 0 {
			withExamples = append(withExamples, f.New.ID)
		}
	}
	if len(withExamples) != 11 || !slices.Contains(withExamples, "zone") {
		t.Errorf("these have examples: %v", withExamples)
	}
}
