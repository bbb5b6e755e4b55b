package lineage

import (
	"strings"

	"github.com/countersign/countersign/internal/sql/jinja"
)

// A dbtContext gives one file's template the names that dbt defines, and keeps what the template does with them.
type dbtContext struct {
	lookup
	home      *project
	path      string
	warehouse string
	// isPresumed is set if the warehouse is only that of the contracts or the policy.
	isPresumed bool
	// packages are the projects in which a bare name of a macro is looked up.
	packages     []*project
	packageCache map[string][]*project
	macroCache   map[macroName]*jinja.Macro

	// relations are all that the template has named, in that order.
	relations []*relation
	this      *relation
	config    jinja.Dict
	// sideQueries are what the template asks the warehouse while it is rendered.
	sideQueries []sideQuery
	// hooks are those that config() was given.
	hooks []hook
	// isStrict makes an environment variable unknown even if it has a default.
	isStrict bool
}

type sideQuery struct {
	text string
	line int
}

func (l lookup) newContext(p *project, path string) *dbtContext {
	warehouse, isPresumed := l.warehouseOf(p)
	return &dbtContext{
		lookup: l, home: p, path: path, warehouse: warehouse, isPresumed: isPresumed,
		packages: []*project{p}, packageCache: map[string][]*project{}, macroCache: map[macroName]*jinja.Macro{},
	}
}

var (
	isIncremental    = jinja.Unknown{Reason: "the model may be built in full or in part", Key: "is_incremental", IsHarmless: true}
	unknownWarehouse = unknownName("target.type")
	warehouseAnswer  = jinja.Because("the Jinja asks the warehouse")
)

func setAtRunTime(name string) jinja.Unknown {
	return jinja.Because(name + " is set only when dbt runs")
}

func unknownName(name string) jinja.Unknown {
	unknown := setAtRunTime(name)
	unknown.IsName = true
	return unknown
}

func constant(v jinja.Value) jinja.Func { return func(*jinja.Call) jinja.Value { return v } }

// Global implements jinja.Host. A project's own ref, source or config is not used, since such a macro only moves relations.
func (d *dbtContext) Global(name string) jinja.Value {
	if value := d.contextValue(name); value != nil {
		return value
	}
	if name == d.home.name || builtInPackages()[name] != nil {
		return namespace{d, name}
	}
	if macro := d.macroIn(d.packages, name); macro != nil {
		return macro
	}
	if macro := d.builtIn("dbt", name); macro != nil {
		return macro
	}
	if d.packageNamed(name) != nil {
		return namespace{d, name}
	}
	if d.home.root == "" {
		// Outside dbt, whatever runs the file gives it names of its own.
		return jinja.Because("the template's variable " + name + " is not set in the repository")
	}
	return jinja.Undefined{Name: name}
}

// contextValue returns one of the names that dbt itself defines, or nil.
func (d *dbtContext) contextValue(name string) jinja.Value {
	switch name {
	case "ref":
		return jinja.Func(d.ref)
	case "source":
		return jinja.Func(d.source)
	case "var":
		return jinja.Func(d.variable)
	case "env_var":
		return jinja.Func(d.environmentVariable)
	case "this":
		return d.thisRelation()
	case "execute":
		return true
	case "project_name":
		return d.home.name
	case "is_incremental":
		return constant(isIncremental)
	case "log", "print":
		return constant("")
	case "run_query":
		return jinja.Func(func(c *jinja.Call) jinja.Value { return d.ask(c, c.Text(c.Argument(0, "sql", ""))) })
	case "statement":
		return jinja.Func(func(c *jinja.Call) jinja.Value { d.ask(c, c.Body()); return "" })
	case "set_sql_header":
		return jinja.Func(func(c *jinja.Call) jinja.Value { d.noteHooks(c, c.Body()); return "" })
	case "load_result":
		return constant(warehouseAnswer)
	case "load_relation", "load_cached_relation":
		return jinja.Func(func(c *jinja.Call) jinja.Value { return ifExists(c, c.Argument(0, "relation", nil)) })
	case "fromjson", "fromyaml":
		return jinja.Func(d.parseData)
	case "config", "target", "adapter", "exceptions", "api", "builtins", "context", "model", "modules":
		return facility{d, name}
	case "run_started_at", "invocation_id", "dbt_version", "thread_id", "local_md5":
		unknown := setAtRunTime(name)
		unknown.IsHarmless = true
		return unknown
	case "flags", "graph", "invocation_args_dict", "selected_resources", "schema", "database", "toyaml":
		return setAtRunTime(name)
	}
	return nil
}

func (d *dbtContext) ask(c *jinja.Call, sql string) jinja.Value {
	if c.Spend(len(sql) + askingBytes) {
		d.sideQueries = append(d.sideQueries, sideQuery{sql, c.Line()})
	}
	answer := warehouseAnswer
	answer.Key += sql[:min(len(sql), 200)]
	return answer
}

// askingBytes is what a query or a new relation counts against the evaluator's bound, which thereby limits their number.
const askingBytes = 16 << 10

// A facility is one of the objects that dbt defines, by its name with dots.
type facility struct {
	context *dbtContext
	name    string
}

func (f facility) Printed() jinja.Value { return setAtRunTime(f.name) }

// Call implements jinja.Callable, for config().
func (f facility) Call(c *jinja.Call) jinja.Value {
	if f.name != "config" {
		return f.Printed()
	}
	settings := &c.Named
	if dict, isDict := c.Argument(0, "", nil).(*jinja.Dict); isDict {
		settings = dict
	}
	for _, key := range c.Items(settings) {
		value, _ := settings.Get(key)
		f.context.config.Set(key, value)
		if isHookKey(c.Text(key)) {
			f.context.noteHooks(c, value)
		}
	}
	return ""
}

func (f facility) Attribute(name string) jinja.Value {
	d, whole := f.context, f.name+"."+name
	switch f.name {
	case "builtins", "context":
		if name == "get" {
			return jinja.Func(func(c *jinja.Call) jinja.Value { return d.Global(c.Text(c.Argument(0, "", ""))) })
		}
		return d.Global(name)
	case "adapter":
		return d.adapterMethod(name)
	case "exceptions":
		return jinja.Func(func(c *jinja.Call) jinja.Value {
			// A warning counts too, since it is how a macro says that it does not support the warehouse.
			c.Refuse()
			return ""
		})
	case "target":
		if name == "type" && d.warehouse != "" {
			return d.warehouse
		}
		return unknownName(whole)
	}
	return d.member(whole)
}

func (d *dbtContext) member(name string) jinja.Value {
	switch name {
	case "api.Relation", "api.Column":
		return facility{d, name}
	case "api.Relation.create":
		return jinja.Func(d.relationByParts)
	case "api.Column.translate_type":
		return jinja.Func(func(c *jinja.Call) jinja.Value { return c.Argument(0, "dtype", "") })
	case "config.get", "config.require":
		return jinja.Func(func(c *jinja.Call) jinja.Value {
			key := c.Text(c.Argument(0, "name", ""))
			if value, isSet := d.config.Get(key); isSet {
				return value
			}
			return setAtRunTime("the setting " + key)
		})
	case "model.name", "model.alias":
		return d.thisRelation().Name
	case "modules.re":
		return regularExpressions{}
	}
	unknown := setAtRunTime(name)
	unknown.IsHarmless = strings.HasPrefix(name, "modules.datetime") || strings.HasPrefix(name, "modules.pytz")
	return unknown
}

func (d *dbtContext) adapterMethod(name string) jinja.Value {
	switch name {
	case "dispatch":
		return jinja.Func(d.dispatch)
	case "get_columns_in_relation":
		return jinja.Func(d.columnsInRelation)
	case "get_relation":
		return jinja.Func(func(c *jinja.Call) jinja.Value { return ifExists(c, d.relationByParts(c)) })
	case "quote":
		return jinja.Func(func(c *jinja.Call) jinja.Value { return d.quote(c.Text(c.Argument(0, "identifier", ""))) })
	case "type":
		return constant(facility{d, "target"}.Attribute("type"))
	}
	return warehouseAnswer
}

func (d *dbtContext) quote(name string) string {
	switch d.warehouse {
	case "", "bigquery", "databricks", "spark", "mysql":
		return "`" + name + "`"
	}
	return `"` + name + `"`
}
