package python

// This file describes the rows of pandera's models and schemas.

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
)

func (r *reader) frameModelTable(c *class) *schema.Table {
	t := r.newTable(c)
	for _, at := range r.annotatedFields(c) {
		h := r.hintOf(at, r.eval(at, at.statement().Annotation))
		options := r.assigned(at).args.then(arguments{named: map[string]lazy{"required": boolValue(!h.isOptional).given}})
		if series := h.only(); series.isNamed("Series", "Index") && len(series.items) == 1 {
			h = r.hintOf(at, series.items[0]())
		}
		r.addFrameColumn(t, options.get("alias").or(textValue(at.statement().Name)), at, h, options)
	}
	addFrameKeys(t, r.configOption(c, "unique"))
	return t
}

// addFrameColumn takes its options in the words of pandera's Field. It returns nil for a column whose name is not known.
func (r *reader) addFrameColumn(t *schema.Table, name value, at place, h hint, options arguments) *schema.Column {
	if name.kind != textKind || options.get("regex").isTrue() {
		t.IsOpen = true
		return nil
	}
	column := &schema.Column{Name: name.text, Pos: at.pos(), Comment: options.get("description").asText()}
	measures := arguments{named: map[string]lazy{}}
	if length := options.get("str_length"); length.kind == dictKind {
		measures.named["max_length"] = length.entry("max_value").given
	}
	if decimal := h.only(); decimal.kind == instanceKind && decimal.isNamed("Decimal") {
		measures.named["max_digits"] = decimal.args.at(0, "precision").given
		measures.named["decimal_places"] = decimal.args.at(1, "scale").given
	}
	r.describe(column, at, h, measures)
	// A column that may be missing has no value in any row.
	if column.Nulls = nullsIf(options.get("nullable")); options.get("required").isFalse() {
		column.Nulls = contract.Allowed
	}
	if listed := allowedValues(h.only(), options); listed.isSet() {
		r.setValues(column, listed)
	}
	if options.get("unique").isTrue() {
		addUniqueKey(t, []string{column.Name})
	}
	r.putColumn(t, column)
	return column
}

// allowedValues returns the list to which a column's checks or its categories limit it, or absent. A check that only warns limits nothing.
func allowedValues(dtype value, options arguments) value {
	switch isEnforced := !options.get("raise_warning").isTrue(); {
	case isEnforced && options.get("isin").isSet():
		return options.get("isin")
	case isEnforced && options.get("eq").isSet():
		return listValue(options.get("eq").given)
	case dtype.isNamed("Category", "CategoricalDtype"):
		return dtype.args.at(0, "categories").or(updated(arguments{}, options.get("dtype_kwargs")).get("categories"))
	}
	return absent
}

// dtypeNamed returns the type that pandas means by a text such as "string[pyarrow]" or "datetime64[ns, UTC]".
func dtypeNamed(text string) value {
	name, options, _ := strings.Cut(text, "[")
	if name == "datetime64" && strings.Contains(options, ",") {
		name = "DatetimeTZDtype"
	}
	return symbolValue(name)
}

func addFrameKeys(t *schema.Table, unique value) {
	if unique.kind == textKind {
		unique = listValue(unique.given)
	}
	addUniqueKey(t, unique.texts())
}

var frameMethods = strings.Fields("add_columns remove_columns select_columns rename_columns update_column update_columns set_index")

// changesFrameSchema reports whether a statement assigns a schema that is derived from another.
func changesFrameSchema(s *syntax.Statement) bool {
	return s.Name != "" && slices.Contains(frameMethods, s.Value.LastName())
}

// A frame is a DataFrameSchema.
type frame struct {
	columns []frameColumn
	// dtype, if it is set, overrides those of the columns.
	unique, dtype value
	isOpen        bool
}

// A frameColumn is a name, and a call of Column.
type frameColumn struct{ name, call value }

func (r *reader) frameSchemaTables(at place) []*schema.Table {
	if last, _ := at.lastBinding(at.statement().Name, len(at.body)); last != at.index {
		return nil
	}
	f := r.frameOf(r.bound(at.scope, at.index))
	t := &schema.Table{Class: at.statement().Name, Pos: at.pos(), IsOpen: f.isOpen}
	for _, c := range f.columns {
		options := c.call.args.then(r.checksAsOptions(c.call.args.at(1, "checks")))
		options.isOpen = options.isOpen || c.call.kind != instanceKind
		dtype := f.dtype.or(options.at(0, "dtype"))
		if dtype.kind == textKind {
			dtype = dtypeNamed(dtype.text)
		}
		if column := r.addFrameColumn(t, c.name, at, r.hintOf(at, dtype), options); column != nil {
			column.Pos = c.call.pos.Or(column.Pos)
		}
	}
	addFrameKeys(t, f.unique)
	return []*schema.Table{t}
}

func (r *reader) checksAsOptions(checks value) arguments {
	if checks.kind != listKind {
		checks = listValue(checks.given)
	}
	options := arguments{named: map[string]lazy{}}
	for _, check := range checks.items {
		switch check := check(); {
		case check.args.get("raise_warning").isTrue():
		case check.isNamed("isin"):
			options.named["isin"] = check.args.at(0, "allowed_values").given
		case check.isNamed("eq", "equal_to"):
			options.named["eq"] = check.args.at(0, "value").given
		case check.isNamed("str_length"):
			options.named["str_length"] = arguments{named: map[string]lazy{"max_value": check.args.at(1, "max_value").given}}.asDict().given
		}
	}
	return options
}

func (r *reader) frameOf(v value) frame {
	if v.kind != instanceKind || !r.enter() {
		return frame{isOpen: true}
	}
	defer r.leave()
	if v.of.kind == methodKind {
		return r.changedFrame(r.frameOf(*v.of.of), v.of.text, v.args)
	}
	f := frame{unique: v.args.get("unique"), dtype: absent, isOpen: !v.isNamed("DataFrameSchema")}
	if dtype := v.args.named["dtype"]; dtype != nil {
		f.dtype = dtype()
	}
	f.add(v.args.at(0, "columns").or(value{kind: dictKind}))
	if index := v.args.get("index"); index.args.get("name").kind == textKind {
		f.columns = append(f.columns, frameColumn{index.args.get("name"), index})
	}
	return f
}

func (f *frame) add(columns value) {
	f.isOpen = f.isOpen || columns.kind != dictKind
	for i, name := range columns.keys {
		f.columns = append(f.columns, frameColumn{name(), columns.items[i]()})
	}
}

func (r *reader) changedFrame(f frame, method string, args arguments) frame {
	first := args.at(0, "")
	if method == "update_column" {
		options := arguments{named: maps.Clone(args.named)}.asDict()
		method, first = "update_columns", value{kind: dictKind, keys: []lazy{first.given}, items: []lazy{options.given}}
	}
	if first.kind != dictKind && first.texts() == nil || !r.spend(len(f.columns)*len(first.items)) {
		return frame{isOpen: true}
	}
	switch method {
	case "set_index":
		// An index counts as a column.
	case "add_columns":
		f.add(first)
	case "remove_columns", "select_columns":
		names := first.texts()
		f.columns = slices.DeleteFunc(f.columns, func(c frameColumn) bool {
			return slices.Contains(names, c.name.text) == (method == "remove_columns")
		})
	case "rename_columns":
		for i, c := range f.columns {
			f.columns[i].name = first.entry(c.name.text).or(c.name)
		}
	case "update_columns":
		for i, c := range f.columns {
			f.columns[i].call.args = updated(c.call.args, first.entry(c.name.text))
		}
	default:
		return frame{isOpen: true}
	}
	return f
}

// updated returns the arguments of a Column with those in a dict put over them.
func updated(args arguments, changes value) arguments {
	result := arguments{named: map[string]lazy{"dtype": args.at(0, "dtype").given, "checks": args.at(1, "checks").given}}.then(args)
	result.positional, result.isOpen = nil, args.isOpen || changes.kind == unknownKind
	for i, key := range changes.keys {
		result.named[key().text] = changes.items[i]
	}
	return result
}
