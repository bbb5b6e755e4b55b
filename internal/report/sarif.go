package report

import (
	"net/url"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/review"
)

// The part of SARIF 2.1.0 that code scanning needs.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID               string     `json:"id"`
		ShortDescription *sarifText `json:"shortDescription,omitempty"`
		Help             *sarifText `json:"help,omitempty"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// SARIF gives a meaning to brackets (links) and braces (placeholders) in a message.
var escapeSARIF = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func newSARIF(a *review.Assessment) sarifLog {
	var ids []string
	results := mapAll(Annotations(a), func(one Annotation) sarifResult {
		ids = append(ids, one.Title)
		var where sarifLocation
		where.Physical.Artifact.URI = (&url.URL{Path: one.Pos.Path}).String()
		where.Physical.Region.StartLine = max(one.Pos.Line, 1)
		return sarifResult{
			RuleID:    one.Title,
			Level:     [...]string{Failure: "error", Warning: "warning", Notice: "note"}[one.Severity],
			Message:   sarifText{escapeSARIF.Replace(one.Message)},
			Locations: []sarifLocation{where},
		}
	})
	slices.Sort(ids)
	return sarifOf(slices.Compact(ids), results)
}

func sarifOf(ruleIDs []string, results []sarifResult) sarifLog {
	run := sarifRun{Results: results}
	run.Tool.Driver.Name = "countersign"
	run.Tool.Driver.Rules = mapAll(ruleIDs, func(id string) sarifRule {
		out := sarifRule{ID: id}
		if rule := diff.Lookup(id); rule != nil {
			out.ShortDescription = &sarifText{rule.Summary}
			out.Help = &sarifText{strings.TrimSpace(rule.Summary + " " + rule.Remedy)}
		}
		return out
	})
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}
