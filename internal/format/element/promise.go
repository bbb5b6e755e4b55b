package element

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/format/metric"
	"github.com/countersign/countersign/internal/quantity"
)

// Promises reads a list, a map or a single statement of promises into e.
func (r *Reader) Promises(e *contract.Element, kind contract.PromiseKind, n *document.Node) {
	r.promises(e, kind, nil, n)
}

// MixedPromises reads promises whose metrics say of which kind each one is.
func (r *Reader) MixedPromises(e *contract.Element, n *document.Node) {
	first := len(e.Promises)
	r.promises(e, contract.Quality, nil, n)
	for i := first; i < len(e.Promises); i++ {
		e.Promises[i].Kind = metric.Parse(e.Promises[i].Metric).Kind()
	}
}

// LoosePromises takes the keys that name a metric outside any list of promises,
// such as freshness_sla or max_null_pct.
func (r *Reader) LoosePromises(e *contract.Element, s *Section) {
	s.Sift(func(within string, entry document.Entry) bool {
		if _, known := fieldTerms[entry.Folded]; known || !namesMetric(entry.Key) {
			return false
		}
		first := len(e.Promises)
		r.promises(e, metric.Parse(entry.Key).Kind(), []string{entry.Key}, entry.Value)
		for i := first; i < len(e.Promises); i++ {
			e.Promises[i].Name = strings.TrimSpace(within + " " + e.Promises[i].Name)
		}
		return true
	})
}

// MakesPromises reports whether any key of the section holds promises.
func (s *Section) MakesPromises() bool {
	return s.Peek(slices.Concat(KeySLA, KeyQualitySLA, KeyQuality[:4]), IsCollection) != nil ||
		slices.ContainsFunc(s.slots, func(sl slot) bool { return metric.Parse(sl.Key).Name == metric.Freshness })
}

func namesMetric(key string) bool {
	return len(key) > 3 && metric.Parse(key).Known() || strings.HasSuffix(document.Fold(key), "sla")
}

// promises reads n, to which the keys in path have led.
func (r *Reader) promises(e *contract.Element, kind contract.PromiseKind, path []string, n *document.Node) {
	switch {
	case n.IsEmpty():
	case IsScalar(n):
		p := contract.Promise{Kind: kind, Pos: n.Pos}
		label := metric.Parse(path...)
		p.Metric = label.Name
		state(&p, label, n.Text())
		e.Promises = append(e.Promises, p)
	case IsList(n):
		for _, item := range n.Items() {
			r.listedPromise(e, kind, path, item)
		}
	case isSodaCL(n):
		for _, check := range r.sodaCL(e, n) {
			e.Promises = append(e.Promises, elsewhere(check, e.Name))
		}
	case len(path) > 0 || hasScalar(n, keyMetric) || hasScalar(n, keyStatement) || has(n, keyRef):
		r.rule(e, kind, path, n)
	default:
		for _, entry := range n.Entries() {
			r.headedPromise(e, kind, path, entry)
		}
	}
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (r *Reader) listedPromise(e *contract.Element, kind contract.PromiseKind, path []string, item *document.Node) {
	switch entries := item.Entries(); {
	case len(path) > 0 && identifier.MatchString(item.Text()): // not_null: [id, total]
		e.Promises = append(e.Promises, contract.Promise{Kind: kind, Metric: metric.Parse(path...).Name, Field: item.Text(), Pos: item.Pos})
	case len(entries) == 1 && !has(item, slices.Concat(keyMetric, keyStatement, keyDescription, keyRef)):
		r.headedPromise(e, kind, path, entries[0])
	case len(entries) > 0 && !isSodaCL(item):
		r.rule(e, kind, path, item)
	default:
		r.promises(e, kind, path, item)
	}
}

// headedPromise reads an entry whose key says what is promised.
func (r *Reader) headedPromise(e *contract.Element, kind contract.PromiseKind, path []string, entry document.Entry) {
	t, known := promiseTerms[entry.Folded]
	switch {
	case known && (t.kind == contract.Prose || t.kind == contract.Owner):
		t.name = [...]string{contract.Quality: "quality ", contract.SLA: "SLA "}[kind] + t.name
		e.Traits = append(e.Traits, t.trait(entry))
	case entry.Value.IsEmpty():
		e.Promises = append(e.Promises, contract.Promise{Kind: kind, Terms: entry.Key, Pos: entry.Pos})
	case strings.ContainsAny(entry.Key, "<>=()"):
		e.Promises = append(e.Promises, contract.Promise{Kind: kind, Terms: entry.Key + " " + entry.Value.Canonical(document.Unordered), Pos: entry.Pos})
	case slices.Contains(KeyQuality, entry.Folded):
		r.promises(e, kind, path, entry.Value)
	default:
		r.promises(e, kind, append(slices.Clip(path), entry.Key), entry.Value)
	}
}

func hasScalar(n *document.Node, k Key) bool {
	return slices.ContainsFunc(n.Entries(), func(e document.Entry) bool { return slices.Contains(k, e.Folded) && IsScalar(e.Value) })
}

var (
	notNull   = regexp.MustCompile(`(?i)^(\w+)\s+is\s+not\s+null$`)
	inList    = regexp.MustCompile(`(?i)^(\w+)\s+in\s*\(((?:\s*(?:'[^']*'|[-\d.]+)\s*,?)+)\)$`)
	listValue = regexp.MustCompile(`'([^']*)'|([-\d.]+)`)
	youngest  = regexp.MustCompile(`(?i)^max\((\w+)\)\s*>=?\s*(?:now\(\)|current_timestamp(?:\(\))?)\s*-\s*interval\s+'([^']+)'$`)
)

// state reads a promise written as an amount, a sentence or a condition.
func state(p *contract.Promise, label metric.Label, text string) {
	if p.Field == "" && p.Range.IsZero() && p.Values == nil && expectation(p, text) {
		return
	}
	// Quoted text is left whole, as its letter case matters.
	if s, ok := quantity.ParseStatement(text, label.Unit); ok && !label.Negated && p.Range.IsZero() && !strings.ContainsAny(text, `'"`) {
		s.Text = withUnit(s.Text, label.Unit)
		p.Range = label.Range(s)
		p.Range.Pos = p.Pos
		if s.Before != "" || s.After != "" {
			addTerms(p, strings.TrimSpace(s.Before+" … "+s.After))
		}
		return
	}
	addTerms(p, strings.TrimSpace(string(label.Operator)+" "+normalizeSQL(text)+" "+label.Unit))
}

// expectation reads the SQL conditions that say what a metric would.
func expectation(p *contract.Promise, text string) bool {
	none := func(name, field string) {
		zero, _ := quantity.ParseStatement("= 0", "")
		p.Metric, p.Field, p.Range = name, field, metric.Parse(name).Range(zero)
	}
	if m := notNull.FindStringSubmatch(text); m != nil {
		none(metric.Nulls, m[1])
		return true
	}
	if m := inList.FindStringSubmatch(text); m != nil {
		none(metric.Invalid, m[1])
		p.Values = &contract.Enum{Pos: p.Pos}
		for _, value := range listValue.FindAllStringSubmatch(m[2], -1) {
			p.Values.Values = append(p.Values.Values, contract.Text{Value: value[1] + value[2], Pos: p.Pos})
		}
		return true
	}
	if m := youngest.FindStringSubmatch(text); m != nil {
		if s, ok := quantity.ParseStatement("<= "+m[2], ""); ok {
			p.Metric, p.Range = metric.Freshness, metric.Parse(metric.Freshness).Range(s)
			addTerms(p, m[1])
			return true
		}
	}
	return false
}

func addTerms(p *contract.Promise, terms string) {
	if p.Terms != "" && terms != "" {
		p.Terms += "; "
	}
	p.Terms += terms
}

// A comment keeps its line end, since what follows it would otherwise join it.
var sqlToken = regexp.MustCompile(`--[^\n]*\n?|'[^']*'|"[^"]*"|[\pL\pN_.]+(?:[-:][\pL\pN]+)*%?|[<>=!|:]+|\S`)

// normalizeSQL evens out spacing and letter case outside quotes. It serves for
// prose as well.
func normalizeSQL(text string) string {
	var b strings.Builder
	last := "("
	for _, token := range sqlToken.FindAllString(strings.TrimRight(text, "; \n"), -1) {
		if token[0] != '\'' && token[0] != '"' {
			token = strings.ToLower(token)
		}
		if last != "(" && strings.Trim(token, "(),") != "" {
			b.WriteByte(' ')
		}
		b.WriteString(token)
		last = token
	}
	return b.String()
}
