package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/quantity"
	"github.com/countersign/countersign/internal/validate"
	"github.com/countersign/countersign/internal/valueset"
)

// runMetric knows the metrics under the names that package metric gives them, and the tests of dbt's usual packages.
func (d *draft) runMetric(kind contract.PromiseKind) error {
	name, isRate := d.metric, false
	for _, word := range []string{" rate", " ratio", " fraction"} {
		if rest, found := strings.CutSuffix(name, word); found {
			name, isRate = rest, true
		}
	}
	if d.values != nil {
		name = "invalid values"
	}
	switch name {
	case "nulls", "nulls not", "nulls no", "nulls non":
		return cmp.Or(d.missing(), d.countFaults(isRate))
	case "missing values", "missing values no":
		return cmp.Or(d.missing(""), d.countFaults(isRate))
	case "completeness", "not_null_proportion":
		return cmp.Or(d.missing(), d.countSound())
	case "duplicates", "duplicates no", "unique", "unique_combination_of_columns", "expect_compound_columns_to_be_unique":
		return cmp.Or(d.distinct(d.named(), false), d.countFaults(isRate))
	case "uniqueness":
		return cmp.Or(d.distinct(d.named(), false), d.countSound())
	case "invalid values", "expect_column_values_to_match_regex", "regex", "pattern":
		return cmp.Or(d.invalid("invalid values"), d.countFaults(isRate))
	case "not_accepted_values", "expect_column_values_to_not_be_in_set":
		return cmp.Or(d.invalid("values", "value_set"), d.countFaults(isRate))
	case "value", "range", "numeric range", "accepted_range", "expect_column_values_to_be_between":
		return d.bounded()
	case "length", "expect_column_value_lengths_to_be_between", "expect_column_value_lengths_to_equal":
		return d.sized()
	case "expression_is_true":
		return cmp.Or(d.condition(d.quotedField()+" "+d.text("expression"), true), d.countFaults(false))
	case "failed rows", "failed_rows":
		return cmp.Or(d.condition(d.text("fail condition", "expression"), false), d.countFaults(false))
	case "row count", "expect_table_row_count_to_be_between":
		return d.rowCount()
	case "freshness":
		return d.freshness()
	case "min", "max", "sum", "avg", "min_length", "max_length", "avg_length":
		function, ofLength := strings.CutSuffix(name, "_length")
		return d.aggregate(function, ofLength)
	case "presence", "absence":
		return d.occurs(name == "presence")
	case "relationships", "referential integrity":
		return errOtherData
	}
	switch {
	case strings.Contains(name, "must exist in"):
		return errOtherData
	case kind == contract.SLA:
		return errors.New("rows do not show it")
	}
	return fmt.Errorf("the check %s is not known", contract.Quote(d.metric))
}

// each has a test judge the target's values.
func (d *draft) each(c *column, holds func(valueset.Value) valueset.Truth) {
	d.take = func(record valueset.Value) sample {
		if v := c.get(record); v != nil {
			return judged(holds(v))
		}
		return sample{state: blank}
	}
}

// missing makes a null faulty, and the values that the rule lists or else those given.
func (d *draft) missing(usual ...string) error {
	c, err := d.target()
	if listed := d.texts("missing values"); listed != nil {
		usual = listed
	}
	isListed := validate.Among(usual)
	d.take = func(record valueset.Value) sample {
		v := c.get(record)
		return judged(valueset.TruthOf(v != nil && (len(usual) == 0 || !isListed(v))))
	}
	return err
}

// keeping returns the test of a made-up field's rules, and fails if one of them cannot be run.
func keeping(f contract.Field) (func(valueset.Value) valueset.Truth, error) {
	checker := validate.ForField(&f, "")
	for _, r := range checker.Rules {
		if r.Obstacle != "" {
			return nil, errors.New(r.Obstacle)
		}
	}
	return checker.Admits, nil
}

// invalid makes a value faulty that is not as the rule's arguments ask, or that is listed under one of some keys.
func (d *draft) invalid(forbiddenKeys ...string) error {
	c, err := d.target()
	if err != nil {
		return err
	}
	// Patterns and lengths are those of a value's text, as they would be in SQL.
	value, text := contract.Field{Enum: d.values}, contract.Field{}
	for _, k := range []struct {
		name string
		keys []string
	}{{"pattern", []string{"pattern", "regex", "valid regex"}}, {"format", []string{"valid format"}}} {
		if stated := d.text(k.keys...); stated != "" {
			text.Constraints = append(text.Constraints, contract.Constraint{Name: k.name, Value: stated})
		}
	}
	exact := d.text("valid length")
	text.Type.MinLength, _ = strconv.Atoi(cmp.Or(exact, d.text("valid min length")))
	text.Type.Length, _ = strconv.Atoi(cmp.Or(exact, d.text("valid max length")))
	for _, op := range []quantity.Operator{quantity.AtLeast, quantity.AtMost} {
		stated := d.text(map[quantity.Operator]string{quantity.AtLeast: "valid min", quantity.AtMost: "valid max"}[op])
		if q, ok := quantity.Parse(stated, ""); ok {
			value.Constraints = append(value.Constraints, d.bound(c, q.Range(op)))
		} else if stated != "" {
			return fmt.Errorf("its bound %s is neither a number nor a date", contract.Quote(stated))
		}
	}
	forbidden := d.texts(forbiddenKeys...)
	ofText := len(text.Constraints)+text.Type.MinLength+text.Type.Length > 0
	if value.Enum == nil && !ofText && len(value.Constraints)+len(forbidden) == 0 {
		if value.Enum = c.field.Enum; value.Enum == nil {
			return errors.New("it does not say which values are valid")
		}
	}
	valueHolds, errValue := keeping(value)
	textHolds, errText := keeping(text)
	isForbidden := validate.Among(forbidden)
	d.each(c, func(v valueset.Value) valueset.Truth {
		switch {
		case len(forbidden) > 0 && isForbidden(v):
			return valueset.No
		case ofText:
			return min(valueHolds(v), textHolds(asText(v)))
		}
		return valueHolds(v)
	})
	return cmp.Or(errValue, errText)
}

// bound returns a range as a constraint, which says what kind of value the column has.
func (d *draft) bound(c *column, r contract.Range) contract.Constraint {
	d.expect(c, contract.Number)
	if cmp.Or(r.Min, r.Max).Dimension == contract.Instant {
		d.expect(c, contract.Timestamp)
	}
	return contract.Constraint{Name: "range", Limit: &r}
}

// valueRange returns the promise's range where that bounds each value, and not a count of rows.
func (d *draft) valueRange() (contract.Range, error) {
	r := d.limit
	// A test of dbt's that has no bound gets the range of failing rows that it tolerates.
	if r.IsZero() || r.Text == "" {
		return r, errors.New("it has no bound that is understood")
	}
	if d.text("inclusive") == "false" || d.text("strictly") == "true" {
		for _, b := range []**contract.Bound{&r.Min, &r.Max} {
			if *b != nil {
				*b = &contract.Bound{Value: (*b).Value, Dimension: (*b).Dimension, Open: true}
			}
		}
	}
	return r, nil
}

func (d *draft) bounded() error {
	c, errTarget := d.target()
	r, errRange := d.valueRange()
	if err := cmp.Or(errTarget, errRange); err != nil {
		return err
	}
	holds, err := keeping(contract.Field{Constraints: []contract.Constraint{d.bound(c, r)}})
	d.each(c, holds)
	return err
}

func (d *draft) sized() error {
	if q, ok := quantity.Parse(d.text("value"), ""); ok && d.limit.Text == "" {
		d.limit = q.Range(quantity.Equal)
		d.limit.Text = "exactly"
	}
	c, errTarget := d.target()
	r, errRange := d.valueRange()
	d.each(c, func(v valueset.Value) valueset.Truth {
		size := &contract.Bound{Value: big.NewRat(int64(valueset.Size(asText(v))), 1)}
		return valueset.TruthOf(contract.Range{Min: size, Max: size}.Within(r))
	})
	return cmp.Or(errTarget, errRange)
}

func (d *draft) rowCount() error {
	d.take = func(valueset.Value) sample { return sample{state: blank} }
	d.observe = func(t tally) observation { return d.compared(big.NewRat(t.rows, 1), "") }
	if d.limit.Text == "" {
		return errors.New("it has no threshold")
	}
	return d.needs(contract.Count)
}

// occurs checks that a field is in some row, or in none.
func (d *draft) occurs(wanted bool) error {
	c, err := d.target()
	if err == nil && strings.ContainsAny(c.path, "*%") {
		err = errors.New("it has a wildcard")
	}
	// That no row has it is what is measured.
	d.columns = nil
	seen := false
	d.take = func(record valueset.Value) sample {
		if _, present := c.find(record); present {
			return sample{state: taken}
		}
		return sample{state: blank}
	}
	d.add = func(sample) bool {
		seen = true
		return true
	}
	d.observe = func(t tally) observation {
		if t.rows == 0 {
			return observation{obstacle: "there are no rows"}
		}
		return observation{holds: seen == wanted, text: map[bool]string{true: "the field", false: "the field in no row"}[seen]}
	}
	return err
}
