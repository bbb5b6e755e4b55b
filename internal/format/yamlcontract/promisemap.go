package yamlcontract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/contract/metric"
	"github.com/countersign/countersign/internal/contract/quantity"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/promise"
	"github.com/countersign/countersign/internal/sql/sqltext"
	"github.com/countersign/countersign/internal/value/jsonvalue"
)

// A promiseReader reads a promise that is written as a map.
type promiseReader struct {
	promise.Draft
	section *Section
	label   metric.Label
	// path holds the words that make up the label.
	path []string
	// statements are the texts that say what is promised.
	statements []document.Entry
	// isText is set where the promise says that its description is all there is to it.
	isText   bool
	hasQuery bool
}

// promiseMap reads a promise that is written as a map. Keys such as max_delay_minutes within it are its parts, and
// promises of their own.
func (r *Reader) promiseMap(kind contract.PromiseKind, path []string, n *document.Node) []promise.Draft {
	s := r.Section(n)
	absorbArguments(s)
	d := &promiseReader{Draft: promise.Draft{Kind: kind, Pos: n.Pos}, section: s, path: slices.Clone(path)}
	heading := metric.Parse(path...)
	d.readLabel(heading)
	d.Unit, d.IsCount = d.label.Unit, r.Standard
	fields := d.readTarget(r.DefaultTarget)
	d.Severity = readSeverity(s)
	if !d.label.Negated {
		d.Values, d.Traits = r.enum(s, nil)
		d.Range = readComparisons(s, d.label)
	}
	parts := takeParts(s, heading.Known() && heading.Kind() == contract.Quality)
	d.readStatements()
	// A map of nothing but parts promises nothing itself, and its settings are theirs.
	onlyParts := len(parts) > 0 && d.isVacant()
	if len(parts) == 0 {
		d.fallBackOnProse()
	}
	r.checkSpelling(s, promiseLexicon)
	d.readSettings()
	d.Traits = append(d.Traits, s.traits(promiseTerms, contract.Metadata)...)

	var drafts []promise.Draft
	for _, part := range parts {
		drafts = append(drafts, d.part(part, onlyParts))
	}
	if !onlyParts {
		drafts = append(drafts, d.whole())
	}
	if !r.affordsCopies(len(drafts)*len(fields)-1, d.Draft) {
		return nil
	}
	return forEachField(drafts, fields)
}

// affordsCopies counts the work of further promises that share one map's settings, and reports whether that is within the limit.
// Each of them is parsed by itself, so a small map with many parts and many settings would otherwise take quadratic time.
func (r *Reader) affordsCopies(copies int, shared promise.Draft) bool {
	const nodesPerValue = 10
	values := len(shared.Values.Texts()) + len(shared.Traits)
	for _, s := range shared.Settings {
		values += countValues(s.Value)
	}
	r.spent += max(copies, 0) * values * nodesPerValue
	if r.spent > document.MaxNodes {
		r.fail(&contract.Problem{
			Code: contract.LimitExceeded, Pos: shared.Pos,
			Message: "This rule repeats too many settings for too many fields.",
			Remedy:  "Give it fewer fields, or shorter lists.",
		})
		return false
	}
	return true
}

// countValues counts a value and all that it holds.
func countValues(v jsonvalue.Value) int {
	count := 1
	switch v := v.(type) {
	case []jsonvalue.Value:
		for _, item := range v {
			count += countValues(item)
		}
	case map[string]jsonvalue.Value:
		for _, member := range v {
			count += countValues(member)
		}
	}
	return count
}

// forEachField returns a copy of each draft for each field. An empty name leaves the draft's own.
func forEachField(drafts []promise.Draft, fields []string) []promise.Draft {
	var copies []promise.Draft
	for _, d := range drafts {
		for _, field := range fields {
			d.Field = cmp.Or(field, d.Field)
			copies = append(copies, d)
		}
	}
	return copies
}

// readLabel reads what is measured. A key that holds a condition in place of a
// name is a statement.
func (d *promiseReader) readLabel(heading metric.Label) {
	d.Name = d.section.Peek(keyPromiseName, IsScalar).Text()
	var names []document.Entry
	if !heading.Known() {
		names = d.section.TakeAll(keyMetric, IsScalar)
	}
	for _, e := range names {
		switch name := e.Value.Text(); {
		case strings.EqualFold(name, "text"):
			d.isText = true
		case strings.ContainsAny(name, `<>=()'`) || strings.Count(name, " ") > 2:
			d.statements = append(d.statements, e)
		case !strings.EqualFold(name, "sql") && !strings.EqualFold(name, "custom"):
			d.path = append(d.path, name)
		}
	}
	d.label = metric.Parse(d.path...)
	unit := d.section.Pick(keyUnit, func(n *document.Node) bool { return quantity.IsUnit(strings.ToLower(n.Text())) })
	if unit.Value != nil {
		d.label.Unit = strings.ToLower(unit.Value.Text())
		d.path = append(d.path, d.label.Unit)
	}
	// datacontract-cli exports an availability under the name of the day on which a product is released.
	amount, _ := quantity.Parse(d.section.Peek(keyAmount, IsScalar).Text(), d.label.Unit)
	if d.label.Name == metric.GeneralAvailability && amount.Dimension == contract.Percent {
		d.label = metric.Parse(metric.Availability, d.label.Unit)
	}
	d.Metric = d.label.Name
}

// readTarget returns the fields that the promise is made of, each on its own, or
// one empty name. A service level concerns everyone, whichever field measures it.
func (d *promiseReader) readTarget(defaultTarget string) []string {
	column := d.section.Pick(keyTarget, IsScalar).Value.Text()
	if d.Kind == contract.SLA || d.Metric == metric.Freshness {
		d.AddTerms(cmp.Or(column, defaultTarget))
		d.AddSetting(promise.KeyColumn, cmp.Or(column, defaultTarget))
		return []string{""}
	}
	// Unlike uniqueness, a promise on nulls holds of each field that it lists.
	if column == "" && strings.HasPrefix(d.Metric, metric.Nulls) {
		names, _ := d.section.Pick(keyTargets, isTexts).Value.Texts()
		if len(names) > 0 {
			return names
		}
	}
	return []string{column}
}

func (d *promiseReader) readStatements() {
	unlimited := d.section.Pick(keyUnlimited, isFlag)
	if on, _ := unlimited.Value.Bool(); on {
		d.addStatement(document.NewEntry(unlimited.Key, "unlimited", unlimited.Pos))
	}
	d.addStatement(d.section.Pick(keyAmount, IsScalar))
	if d.Kind == contract.SLA {
		d.addStatement(d.section.Pick(keySchedule, IsScalar))
	}
	d.statements = append(d.statements, d.section.TakeAll(keyStatement, IsScalar)...)
	// A condition that triggers an action describes bad data.
	if d.section.Peek(keyAction, Anything) == nil {
		d.addStatement(d.section.Pick(keyCondition, func(n *document.Node) bool { return readSQLAsMetric(new(promise.Draft), n.Text()) }))
	}
	for _, query := range d.section.TakeAll(slices.Concat(keyQuery, keyCondition), IsScalar) {
		d.AddTerms(sqltext.Normalize(query.Value.Text()))
		d.AddSetting(query.Key, query.Value.Text())
		d.hasQuery = true
	}
}

func (d *promiseReader) addStatement(e document.Entry) {
	if e.Value != nil {
		d.statements = append(d.statements, e)
	}
}

// isVacant reports whether nothing so far says what is promised.
func (d *promiseReader) isVacant() bool {
	return len(d.statements) == 0 && d.Range.IsZero() && d.Values == nil && !d.hasQuery
}

// fallBackOnProse takes the description, or else the name, as the promise where
// nothing else is.
func (d *promiseReader) fallBackOnProse() {
	// The metric of a quality rule says enough by itself, as "unique" does.
	isSaid := !d.isVacant() || d.Kind == contract.Quality && d.Metric != ""
	if isSaid && !d.isText {
		return
	}
	prose := d.section.Pick(keyDescription, IsScalar)
	if prose.Value == nil && d.Metric == "" {
		prose = d.section.Pick(KeyOwnName, IsScalar)
	}
	d.addStatement(prose)
}

// part returns the promise of one key within the map, which names a bound or a field.
func (d *promiseReader) part(e document.Entry, inheritsSettings bool) promise.Draft {
	part := promise.Draft{Kind: d.Kind, Name: d.Name, Metric: d.Metric, Severity: d.Severity, Pos: e.Pos}
	if inheritsSettings {
		part.Terms, part.Settings, part.Traits = d.Terms, d.Settings, d.Traits
	}
	label := d.label
	if namesBound(e.Key) {
		label = metric.Parse(append(slices.Clip(d.path), e.Key)...)
		part.Metric = label.Name
	} else {
		part.Field = e.Key
	}
	readStatement(&part, label, e.Value.Text())
	return part
}

// whole returns the promise that the map makes apart from its parts.
func (d *promiseReader) whole() promise.Draft {
	whole := d.Draft
	for _, statement := range d.statements {
		wasUnbounded := whole.Range.IsZero()
		readStatement(&whole, d.label, statement.Value.Text())
		if wasUnbounded {
			whole.Range.Pos = statement.Pos
		}
	}
	// A list of values with no threshold allows no other.
	if whole.Values != nil && whole.Range.IsZero() && whole.Metric == metric.Invalid {
		readStatement(&whole, d.label, "= 0")
		whole.HasDerivedRange = true
	}
	return whole
}
