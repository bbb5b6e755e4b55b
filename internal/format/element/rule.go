package element

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/format/metric"
	"github.com/countersign/countersign/internal/quantity"
)

// rule reads a promise that is written as a map. Keys such as max_delay_minutes
// within it are promises of their own, which share the map's other settings.
func (r *Reader) rule(e *contract.Element, kind contract.PromiseKind, path []string, n *document.Node) {
	s := r.Section(n)
	absorbArguments(s)
	p := contract.Promise{Kind: kind, Pos: n.Pos, Name: s.Peek(keyPromiseName, IsScalar).Text()}
	heading := metric.Parse(path...)
	path, statements, isText := ruleName(s, path)
	label := metric.Parse(path...)
	if unit := s.Pick(keyUnit, func(n *document.Node) bool { return quantity.IsUnit(strings.ToLower(n.Text())) }); unit.Value != nil {
		label.Unit = strings.ToLower(unit.Value.Text())
		path = append(path, label.Unit)
	}
	// datacontract-cli exports an availability under this name.
	if q, _ := quantity.Parse(s.Peek(keyAmount, IsScalar).Text(), label.Unit); label.Name == metric.GeneralAvailability && q.Dimension == contract.Percent {
		label = metric.Parse(metric.Availability, label.Unit)
	}
	p.Metric, p.Severity = label.Name, severity(s)
	if column := s.Pick(keyTarget, IsScalar).Value.Text(); kind == contract.Quality && label.Name != metric.Freshness {
		p.Field = column
	} else {
		addTerms(&p, cmp.Or(column, r.DefaultTarget))
	}
	if !label.Negated {
		p.Values, p.Traits = r.enum(s, nil)
		p.Range = comparisons(s, label)
	}
	if unlimited, _ := s.Pick(keyUnlimited, isFlag).Value.Bool(); unlimited {
		p.Range = contract.Range{Text: "unlimited", Min: &contract.Bound{Value: big.NewRat(math.MaxInt64, 1), Dimension: contract.Seconds}}
	}
	parts := subPromises(s, heading.Known() && heading.Kind() == contract.Quality)
	if amount := s.Pick(keyAmount, IsScalar); amount.Value != nil {
		statements = append(statements, amount)
	}
	statements = append(statements, s.TakeAll(keyStatement, IsScalar)...)
	stands := len(statements) > 0 || !p.Range.IsZero() || p.Values != nil || len(parts) == 0
	// Where nothing else is promised, the description is the promise.
	isDescribed := isText || len(statements) == 0 && p.Range.IsZero() && p.Values == nil && len(parts) == 0 && (kind == contract.SLA || p.Metric == "")
	terms := settings(s, label)
	if isDescribed && (isText || terms == "") {
		statements = append(statements, s.Pick(keyDescription, IsScalar))
	}
	p.Traits = append(p.Traits, s.traits(promiseTerms, contract.Metadata)...)
	addTerms(&p, terms)

	for _, part := range parts {
		sub, subLabel := p, label
		sub.Range, sub.Values, sub.Pos = contract.Range{}, nil, part.Pos
		if namesBound(part.Key) {
			subLabel = metric.Parse(append(slices.Clip(path), part.Key)...)
			sub.Metric = subLabel.Name
		} else {
			sub.Field = part.Key
		}
		state(&sub, subLabel, part.Value.Text())
		e.Promises = append(e.Promises, sub)
	}
	if !stands {
		return
	}
	for _, statement := range statements {
		if statement.Value != nil {
			stated := p.Range.IsZero()
			if state(&p, label, statement.Value.Text()); stated {
				p.Range.Pos = statement.Pos
			}
		}
	}
	// A list of values with no threshold allows no other.
	if p.Values != nil && p.Range.IsZero() && p.Metric == metric.Invalid {
		state(&p, label, "= 0")
	}
	e.Promises = append(e.Promises, p)
}

// absorbArguments lifts the settings that tools nest, as a map or as YAML text.
func absorbArguments(s *Section) {
	for {
		e := s.Pick(keyArguments, func(n *document.Node) bool { return IsMap(embedded(n)) })
		if e.Value == nil {
			return
		}
		s.Absorb(contract.Opaque, embedded(e.Value).Entries()...)
	}
}

// embedded returns the document that a text of several lines holds, or else n.
func embedded(n *document.Node) *document.Node {
	if !strings.Contains(n.Raw(), "\n") {
		return n
	}
	file, err := document.ParseEmbedded(n)
	if err != nil || len(file.Documents) != 1 || len(file.Problems) > 0 {
		return n
	}
	return file.Documents[0]
}

// ruleName extends path by the keys that name a rule's metric. A key that holds a
// condition in place of a name is returned as a statement.
func ruleName(s *Section, path []string) (_ []string, statements []document.Entry, isText bool) {
	path = slices.Clone(path)
	if len(path) > 0 && metric.Parse(path...).Known() {
		return path, nil, false
	}
	for _, e := range s.TakeAll(keyMetric, IsScalar) {
		switch name := e.Value.Text(); {
		case strings.EqualFold(name, "text"):
			isText = true
		case strings.ContainsAny(name, `<>=()'`) || strings.Count(name, " ") > 2 || notNull.MatchString(name):
			statements = append(statements, e)
		case !slices.Contains([]string{"sql", "custom"}, strings.ToLower(name)):
			path = append(path, name)
		}
	}
	return path, statements, isText
}

var severities = map[string]contract.Severity{
	"info": contract.Informing, "low": contract.Informing,
	"warn": contract.Warning, "warning": contract.Warning, "medium": contract.Warning,
	"error": contract.Failing, "fail": contract.Failing, "high": contract.Failing,
	"critical": contract.Critical, "fatal": contract.Critical, "blocker": contract.Critical,
}

func severity(s *Section) contract.Severity {
	e := s.Pick(keySeverity, func(n *document.Node) bool {
		_, known := severities[strings.ToLower(n.Text())]
		return known
	})
	return severities[strings.ToLower(e.Value.Text())]
}

// comparisons takes the keys that bound the metric. One that would bound an end
// twice is left, and so becomes part of the terms.
func comparisons(s *Section, label metric.Label) contract.Range {
	var all contract.Range
	narrow := func(op quantity.Operator, n *document.Node) bool {
		q, ok := quantity.Parse(n.Text(), label.Unit)
		if !ok {
			return false
		}
		one := label.Range(quantity.Statement{Operator: op, Quantity: q, Text: withUnit(n.Text(), label.Unit)})
		if one.Min != nil && all.Min != nil || one.Max != nil && all.Max != nil {
			return false
		}
		if one.Min != nil {
			all.Min = one.Min
		}
		if one.Max != nil {
			all.Max = one.Max
		}
		all.Text, all.Pos = strings.TrimPrefix(all.Text+" and "+one.Text, " and "), all.Pos.Or(n.Pos)
		return true
	}
	// The standards define between as exclusive.
	s.Pick(keyBetween, func(n *document.Node) bool {
		ends := n.Items()
		return len(ends) == 2 && narrow(quantity.Above, ends[0]) && narrow(quantity.Below, ends[1])
	})
	for _, c := range []struct {
		key Key
		op  quantity.Operator
	}{{keyEqual, quantity.Equal}, {keyAbove, quantity.Above}, {keyAtLeast, quantity.AtLeast}, {keyBelow, quantity.Below}, {keyAtMost, quantity.AtMost}} {
		s.Pick(c.key, func(n *document.Node) bool { return narrow(c.op, n) })
	}
	return all
}

// withUnit spells out the unit of a bare number.
func withUnit(amount, unit string) string {
	if q, ok := quantity.Parse(amount, ""); ok && q.Dimension == contract.Count && unit != "" {
		return amount + " " + unit
	}
	return amount
}

func namesBound(key string) bool {
	l := metric.Parse(key)
	return l.Known() || l.Operator != quantity.Unstated || l.Unit != ""
}

// subPromises takes the amounts whose keys name a bound or, with byField, a field.
func subPromises(s *Section, byField bool) (parts []document.Entry) {
	s.Sift(func(_ string, e document.Entry) bool {
		_, isAmount := quantity.ParseStatement(e.Value.Text(), "")
		isSetting := promiseTerms[e.Folded].kind == contract.Prose || strings.HasPrefix(e.Folded, "must") ||
			slices.Contains(slices.Concat(keyAmount, keyAtLeast, keyAtMost, keyWindow), e.Folded)
		if isSetting || !isAmount || !byField && !namesBound(e.Key) {
			return false
		}
		parts = append(parts, e)
		return true
	})
	return parts
}

// settings takes all keys that are no mere remarks, and returns them as terms.
func settings(s *Section, label metric.Label) string {
	order := document.Unordered
	if strings.Contains(label.Name, "order") {
		order = document.Ordered
	}
	var terms []string
	for i := range s.slots {
		sl := &s.slots[i]
		t, known := promiseTerms[sl.Folded]
		// Custom properties hold the parameters of a tool's own check.
		if sl.taken || sl.Value.IsEmpty() || known && t.kind < contract.Meaning || sl.custom && label.Known() {
			continue
		}
		sl.taken = true
		if value := sl.Value.Canonical(order); !known || value != t.silence {
			terms = append(terms, sl.Folded+": "+value)
		}
	}
	slices.Sort(terms)
	return strings.Join(terms, "; ")
}
