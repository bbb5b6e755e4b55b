// Package soda reads SodaCL, Soda's language of data checks.
package soda

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/format/metric"
	"github.com/countersign/countersign/internal/quantity"
)

// A Check is a promise about a dataset.
type Check struct {
	// Dataset is empty for a block that is about no single one.
	Dataset string
	contract.Promise
}

var (
	blockHeader = regexp.MustCompile(`(?i)^checks for\s+(\S+)\s*(.*)$`)
	measurement = regexp.MustCompile(`^(\w+)\s*(?:\((.*?)\))?\s*((?:[<>=!]|between\b|not between\b).*)?$`)
	between     = regexp.MustCompile(`^between\s+(\(?)\[?\s*(\S+)\s+and\s+([^\s)\]]+)\s*\]?(\)?)$`)
)

// Checks reads a SodaCL document. What it cannot take apart becomes a promise
// that compares as text.
func Checks(doc *document.Node) []Check {
	var checks []Check
	for _, block := range doc.Entries() {
		m := blockHeader.FindStringSubmatch(block.Key)
		if m == nil {
			checks = append(checks, Check{Promise: contract.Promise{
				Metric: block.Key, Terms: block.Value.Canonical(document.Unordered), Pos: block.Pos,
			}})
			continue
		}
		for _, item := range block.Value.Items() {
			for _, p := range readItem(item) {
				p.Terms = strings.TrimSpace(p.Terms + " " + m[2]) // a partition, as in [daily]
				checks = append(checks, Check{Dataset: strings.Trim(m[1], `"`), Promise: p})
			}
		}
	}
	return checks
}

func readItem(item *document.Node) []contract.Promise {
	if item.Kind() != document.Map {
		return readCheck(item.Canonical(document.Unordered), nil, item.Pos)
	}
	var promises []contract.Promise
	for _, e := range item.Entries() {
		promises = append(promises, readCheck(e.Key, e.Value, e.Pos)...)
	}
	return promises
}

// readCheck gives one promise, or one for each of the check's warn and fail zones.
func readCheck(text string, options *document.Node, pos contract.Position) []contract.Promise {
	text = strings.Join(strings.Fields(text), " ")
	p := contract.Promise{Metric: text, Pos: pos}
	var label metric.Label
	var terms []string
	if m := measurement.FindStringSubmatch(text); m != nil {
		// Soda's missing values are nulls unless options say otherwise.
		label = metric.Parse(strings.Replace(m[1], "missing_", "null_", 1))
		if p.Metric = label.Name; !label.Known() {
			label, p.Metric = metric.Label{}, m[1]
		}
		if label.Name == metric.Freshness || strings.ContainsAny(m[2], ",(:") {
			terms = append(terms, strings.ReplaceAll(m[2], " ", ""))
		} else {
			p.Field = strings.Trim(m[2], `" `)
		}
		var ok bool
		if p.Range, ok = threshold(label, m[3], false); !ok {
			terms = append(terms, m[3])
		}
	}

	var zones []document.Entry
	for _, e := range options.Entries() {
		values, isList := e.Value.Texts()
		switch {
		case e.Folded == "warn" || e.Folded == "fail":
			zones = append(zones, e)
		case e.Folded == "validvalues" && isList:
			p.Values = &contract.Enum{Pos: e.Pos}
			for i, item := range e.Value.Items() {
				p.Values.Values = append(p.Values.Values, contract.Text{Value: values[i], Pos: item.Pos})
			}
		case slices.Contains([]string{"name", "attributes", "identity", "sampleslimit", "samplescolumns"}, e.Folded):
			p.Traits = append(p.Traits, contract.Trait{Name: e.Key, Value: e.Value.Canonical(document.Unordered), Pos: e.Pos})
		default:
			terms = append(terms, e.Key+": "+e.Value.Canonical(document.Unordered))
		}
	}
	if options.Kind() != document.Map && !options.IsEmpty() {
		terms = append(terms, options.Canonical(document.Unordered))
	}
	slices.Sort(terms)
	p.Name, p.Terms = options.Get("name").Text(), strings.TrimSpace(strings.Join(terms, " "))

	var promises []contract.Promise
	if len(zones) == 0 || !p.Range.IsZero() {
		promises = append(promises, p)
	}
	for _, zone := range zones {
		promises = append(promises, readZone(p, label, zone)...)
	}
	return promises
}

func readZone(p contract.Promise, label metric.Label, zone document.Entry) []contract.Promise {
	if p.Pos = zone.Pos; zone.Folded == "warn" {
		p.Severity = contract.Warning
	}
	with := func(terms string, pos contract.Position) contract.Promise {
		q := p
		q.Terms, q.Pos = strings.TrimSpace(p.Terms+" "+terms), pos
		return q
	}
	if zone.Value.Kind() != document.Map {
		condition := zone.Value.Canonical(document.Unordered)
		var ok bool
		if p.Range, ok = threshold(label, strings.TrimPrefix(condition, "when "), true); !ok {
			p = with(condition, p.Pos)
		}
		return []contract.Promise{p}
	}
	// Each column that a schema check lists is a promise of its own.
	var promises []contract.Promise
	for _, e := range zone.Value.Entries() {
		if e.Folded != "whenrequiredcolumnmissing" {
			promises = append(promises, with(e.Key+": "+e.Value.Canonical(document.Unordered), e.Pos))
			continue
		}
		for _, column := range e.Value.Items() {
			present := with("", column.Pos)
			present.Metric, present.Field = "presence", column.Canonical(document.Unordered)
			promises = append(promises, present)
		}
	}
	return promises
}

// threshold reads a condition such as "< 5%". A warn or fail zone states the
// values that break the promise, so its condition is inverted.
func threshold(label metric.Label, condition string, inverted bool) (contract.Range, bool) {
	if m := between.FindStringSubmatch(condition); m != nil && !inverted {
		low, lowOK := threshold(label, inclusive(">", m[1])+m[2], false)
		high, highOK := threshold(label, inclusive("<", m[4])+m[3], false)
		if lowOK && highOK {
			return contract.Range{Min: low.Min, Max: high.Max, Text: condition}, true
		}
	}
	s, ok := quantity.ParseStatement(condition, label.Unit)
	if ok && inverted {
		s.Operator, ok = s.Operator.Negated()
	}
	if !ok || s.Before != "" || s.After != "" {
		return contract.Range{}, false
	}
	return label.Range(s), true
}

// inclusive completes an operator: a bound counts unless it has a round bracket.
func inclusive(operator, bracket string) string {
	if bracket == "" {
		return operator + "= "
	}
	return operator + " "
}
