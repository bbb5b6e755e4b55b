package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/contract/metric"
	"github.com/countersign/countersign/internal/contract/quantity"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/format/promise"
	"github.com/countersign/countersign/internal/format/yamlcontract"
	"github.com/countersign/countersign/internal/sql/sqltext"
)

// testMetrics holds the tests that count what another format has a metric for.
var testMetrics = map[string]string{
	"not_null": metric.Nulls, "expect_column_values_to_not_be_null": metric.Nulls,
	"unique": metric.Duplicates, "expect_column_values_to_be_unique": metric.Duplicates,
	"accepted_values": metric.Invalid, "expect_column_values_to_be_in_set": metric.Invalid,
}

// testRemarks are the keys that leave what a test demands as it is.
var testRemarks = strings.Fields("name description tags meta store_failures store_failures_as alias schema database group warn_if quote")

// inheritedKeys are the settings of tests that dbt_project.yml can make.
var inheritedKeys = strings.Fields("enabled severity where error_if warn_if fail_calc")

// readTests reads the data tests of a model, a version or a column, except for those that are switched off.
func (r *reader) readTests(owner *document.Node) []contract.Promise {
	var promises []contract.Promise
	inherited := r.inheritedTestSettings()
	for _, n := range listsOf(owner, testKeys...) {
		t := newTest(n, inherited)
		for key, e := range t.unread {
			r.src.CheckSpelling(testLexicon, e)
			if key == "warn_if" || !slices.Contains(testRemarks, key) {
				t.unread[key] = r.project.inProduction(e)
			}
		}
		if t.readEnabled() {
			promises = append(promises, t.read())
		}
	}
	return promises
}

// inheritedTestSettings returns what dbt_project.yml sets for the tests in this file, from the weakest to the strongest.
func (r *reader) inheritedTestSettings() []document.Entry {
	var inherited []document.Entry
	for _, level := range r.project.levels(r.project.tests, r.folders()) {
		for _, e := range level.Entries() {
			key := strings.TrimPrefix(e.Key, "+")
			if slices.Contains(inheritedKeys, key) && yamlcontract.IsScalar(e.Value) {
				// The project's nodes are shared between goroutines, and reading a test marks its entries. So they are copied.
				inherited = append(inherited, document.NewEntry(key, e.Value.Text(), e.Pos))
			}
		}
	}
	return inherited
}

// A test is a data test that is being read.
type test struct {
	promise.Draft
	// macro is the test's name without that of its package.
	macro string
	// unread holds, by key, the arguments and the configuration that nothing has taken yet.
	unread map[string]document.Entry
}

// newTest takes a name, a map of one key, or a map with test_name.
func newTest(n *document.Node, inherited []document.Entry) *test {
	name, body := n.Text(), n
	if stated := n.Exact("test_name"); stated.Value != nil {
		name = stated.Value.Text()
	} else if entries := n.Entries(); len(entries) > 0 {
		name, body = entries[0].Key, entries[0].Value
		if len(entries) > 1 { // settings that lack a level of indentation
			body = document.MapOf(n.Pos, slices.Concat(body.Entries(), entries[1:]))
		}
	}
	t := &test{
		Draft:  promise.Draft{Metric: name, Pos: n.Pos, Node: n},
		macro:  contract.LastPart(name),
		unread: map[string]document.Entry{},
	}
	settings := slices.Concat(inherited, body.Entries(), body.Exact("arguments").Value.Entries(), body.Exact("config").Value.Entries())
	document.MarkPairs(settings)
	for _, e := range settings {
		isGroup := (e.Key == "arguments" || e.Key == "config") && !yamlcontract.IsScalar(e.Value)
		if !isGroup && e.Key != "test_name" {
			t.unread[e.Key] = e
		}
	}
	return t
}

func (t *test) take(key string) document.Entry {
	e := t.unread[key]
	delete(t.unread, key)
	return e
}

// readEnabled reports whether the test may be on. A template leaves that open, and stays among the settings.
func (t *test) readEnabled() bool {
	enabled, isFlag := t.unread["enabled"].Value.Bool()
	if !isFlag {
		return true
	}
	t.take("enabled")
	return enabled
}

func (t *test) read() contract.Promise {
	t.Name = t.unread["name"].Value.Text()
	t.Field = t.take("column_name").Value.Text()
	t.Where = promise.SQL(t.take("where").Value.Text())
	t.readSeverity()
	t.describe()
	if inclusive, _ := t.unread["inclusive"].Value.Bool(); inclusive {
		t.take("inclusive") // the default
	}
	t.Metric = cmp.Or(testMetrics[t.macro], t.Metric)
	if t.Metric == metric.Invalid {
		t.readValues()
	}
	t.readBounds()
	if t.Range.IsZero() {
		t.readTolerance()
	}
	t.readRest()
	return t.PromiseFor("dbt")
}

func (t *test) readSeverity() {
	switch strings.ToLower(t.unread["severity"].Value.Text()) {
	case "warn":
		t.Severity = contract.Warning
		t.take("severity")
	case "error":
		t.take("severity")
	}
}

// describe notes what the test's check needs beyond its arguments. It takes no key, since a review compares them all.
func (t *test) describe() {
	quotes, isStated := t.unread["quote"].Value.Bool()
	t.Test = &promise.Test{
		Package: strings.TrimSuffix(strings.TrimSuffix(t.Metric, t.macro), "."), Macro: t.macro,
		ErrorIf: t.unread["error_if"].Value.Text(), WarnIf: t.unread["warn_if"].Value.Text(),
		OnlyWarns: t.Severity == contract.Warning, ListsSQL: isStated && !quotes,
	}
}

func (t *test) readValues() {
	for _, key := range []string{"values", "value_set"} {
		if !yamlcontract.IsList(t.unread[key].Value) {
			continue
		}
		e := t.take(key)
		t.Values = &contract.Enum{Pos: e.Pos}
		for _, item := range e.Value.Items() {
			t.Values.Values = append(t.Values.Values, contract.EnumValue{Value: item.Canonical(document.Ordered), Pos: item.Pos})
		}
	}
}

// readBounds reads the range of a test such as accepted_range, if it has one.
func (t *test) readBounds() {
	var texts []string
	for _, bound := range []struct {
		key string
		op  quantity.Operator
	}{{"min_value", quantity.AtLeast}, {"at_least", quantity.AtLeast}, {"max_value", quantity.AtMost}, {"at_most", quantity.AtMost}} {
		amount, ok := quantity.Parse(t.unread[bound.key].Value.Text(), "")
		if !ok || strings.Contains(t.Metric, "not_be") {
			continue
		}
		e := t.take(bound.key)
		half := amount.Range(bound.op)
		t.Range = contract.Range{Min: cmp.Or(half.Min, t.Range.Min), Max: cmp.Or(half.Max, t.Range.Max), Pos: e.Pos}
		texts = append(texts, string(bound.op)+" "+e.Value.Text())
	}
	t.Range.Text = strings.Join(texts, " and ")
}

// readTolerance reads how many rows may fail, from a condition such as ">10".
func (t *test) readTolerance() {
	key := "error_if"
	if t.Severity == contract.Warning {
		key = "warn_if"
	}
	allowed, _ := quantity.ParseStatement("<= 0", "")
	condition := t.unread[key].Value.Text()
	failing, ok := quantity.ParseStatement(condition, "")
	switch {
	case ok && (failing.Operator == quantity.Above || failing.Operator == quantity.AtLeast):
		allowed = failing
		allowed.Operator, _ = failing.Operator.Negated()
		t.take(key)
	case strings.ReplaceAll(condition, " ", "") == "!=0":
		t.take(key)
	}
	t.Range, t.HasDerivedRange = metric.Parse(metric.Invalid).Range(allowed), true
	if testMetrics[t.macro] == "" && condition == "" {
		// After the name of a test that counts nothing, "<= 0" would mislead.
		t.Range.Text = ""
	}
}

// readRest takes each key that is left as a trait or, if it bears on what the test demands, as a setting.
func (t *test) readRest() {
	var terms []string
	for _, key := range slices.Sorted(maps.Keys(t.unread)) {
		e := t.unread[key]
		if slices.Contains(testRemarks, key) || key == "error_if" && t.Severity == contract.Warning {
			t.Traits = append(t.Traits, yamlcontract.TraitOf(remarkKinds[key], key, e))
			continue
		}
		value := promise.SpellSetting(t.macro, e)
		switch key {
		case "to":
			value = normalRef(value)
		case "expression":
			value = sqltext.Normalize(e.Value.Text())
		}
		terms = append(terms, key+": "+value)
		t.AddSetting(key, e.Value.Value())
	}
	slices.Sort(terms)
	t.Terms = strings.Join(terms, "; ")
}
