package postgres

// This file keeps functions and procedures, and runs them when they are called.

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

// maxNesting bounds blocks, calls and EXECUTE within each other.
const maxNesting = 50

type function struct {
	qualified
	parameters []*ast.FunctionParameter
	// signature has the types of the parameters.
	signature  []string
	language   string
	body       statement
	returnsSet bool
	// settings are its SET clauses.
	settings []*ast.VariableSetStmt
}

func (d *database) createFunction(s *ast.CreateFunctionStmt) {
	f := d.routineFrom(s.Options, "sql")
	f.qualified, f.returnsSet = d.placeFor(dotted(s.Funcname)), s.ReturnType.GetSetof()
	if s.SqlBody != nil {
		f.body = atomicBody(d.current)
	}
	for _, node := range s.Parameters {
		p := node.GetFunctionParameter()
		if p.Mode != ast.FunctionParameterMode_FUNC_PARAM_TABLE && (s.IsProcedure || p.Mode != ast.FunctionParameterMode_FUNC_PARAM_OUT) {
			f.parameters, f.signature = append(f.parameters, p), append(f.signature, d.typeOf(p.ArgType).unmodified().String())
		}
	}
	if old := find(d.functions[f.qualified], func(old *function) bool { return slices.Equal(old.signature, f.signature) }); old != nil {
		set(d, old, *f)
	} else {
		d.listFunction(f)
	}
}

// routineFrom reads the options of a function or of a DO block.
func (d *database) routineFrom(options []*ast.Node, defaultLanguage string) *function {
	f := &function{language: strings.ToLower(cmp.Or(option(options, "language").GetArg().GetString_().GetSval(), defaultLanguage))}
	if as := option(options, "as"); as != nil {
		f.body = statement{objectName(as.Arg).name, d.current.pos}
		rest := d.current.from(min(max(int(as.Location), 0), len(d.current.text)))
		for t := range code(rest.text) {
			if t.Kind == sql.String {
				f.body.pos = rest.at(t.Offset + max(strings.Index(t.Text, f.body.text), 1))
				break
			}
		}
	}
	for _, o := range options {
		if setting := o.GetDefElem().GetArg().GetVariableSetStmt(); setting != nil {
			f.settings = append(f.settings, setting)
		}
	}
	return f
}

// atomicBody returns the statements of a function that has them after BEGIN ATOMIC or RETURN, and in no string.
func atomicBody(s statement) statement {
	for t := range code(s.text) {
		if t.Is("atomic") {
			body := s.from(t.End())
			return statement{body.text[:max(len(body.text)-len("END"), 0)], body.pos}
		}
		if t.Is("return") {
			return statement{"SELECT" + s.text[t.End():], s.at(t.Offset)}
		}
	}
	return statement{}
}

func (d *database) listFunction(f *function) {
	put(d, d.functions, f.qualified, append(slices.Clip(d.functions[f.qualified]), f))
	put(d, d.functionNames, f.name, true)
}

func (d *database) unlistFunction(f *function) {
	others := slices.DeleteFunc(slices.Clone(d.functions[f.qualified]), func(other *function) bool { return other == f })
	put(d, d.functions, f.qualified, others)
}

func (d *database) overloads(name qualified, fits func(*function) bool) (functions []*function) {
	for _, namespace := range d.namespacesFor(name) {
		for _, f := range d.functions[qualified{namespace, name.name}] {
			if fits(f) {
				functions = append(functions, f)
			}
		}
		if functions != nil {
			break
		}
	}
	return functions
}

// functionsMeant returns those that DROP or ALTER names.
func (d *database) functionsMeant(o *ast.ObjectWithArgs) []*function {
	var signature []string
	for _, node := range o.GetObjargs() {
		signature = append(signature, d.typeOf(node.GetTypeName()).unmodified().String())
	}
	return d.overloads(dotted(o.GetObjname()), func(f *function) bool { return o.ArgsUnspecified || slices.Equal(f.signature, signature) })
}

// candidates returns the functions that take as many arguments as a call has.
func (d *database) candidates(call *ast.FuncCall) []*function {
	return d.overloads(dotted(call.Funcname), func(f *function) bool {
		if len(call.Args) < len(f.parameters) {
			return f.parameters[len(call.Args)].Defexpr != nil
		}
		return len(call.Args) == len(f.parameters) || slices.ContainsFunc(f.parameters, isVariadic)
	})
}

func isVariadic(p *ast.FunctionParameter) bool {
	return p.Mode == ast.FunctionParameterMode_FUNC_PARAM_VARIADIC
}

func (d *database) do(s *ast.DoStmt) { d.invoke(d.routineFrom(s.Args, "plpgsql"), variables{}) }

func (d *database) callProcedure(call *ast.FuncCall) {
	if d.candidates(call) == nil {
		d.lacksProcedure(dotted(call.Funcname).name)
	}
	d.call(call, nil)
}

func (d *database) lacksProcedure(name string) {
	if !d.raise(undefinedFunction) {
		d.doubt(lackingReason(name), schema.NamesIn(d.current.text)...)
	}
}

// call runs a function of the catalog. Where the types of the arguments would have to choose among several, any of them may run.
func (d *database) call(call *ast.FuncCall, r row) value {
	result := unknown
	candidates := d.candidates(call)
	for _, f := range candidates {
		arguments := d.bind(f, call, r)
		d.calls++
		d.undecidedIf(len(candidates) > 1, func() { result = d.invoke(f, arguments) })
		d.calls--
	}
	if len(candidates) != 1 || candidates[0].returnsSet {
		return unknown
	}
	return result
}

func (d *database) bind(f *function, call *ast.FuncCall, r row) variables {
	bound := variables{}
	for i, p := range f.parameters {
		argument := p.Defexpr
		if i < len(call.Args) && call.Args[i].GetNamedArgExpr() == nil {
			argument = call.Args[i]
		}
		named := find(call.Args, func(n *ast.Node) bool { return p.Name != "" && n.GetNamedArgExpr().GetName() == p.Name })
		if named != nil {
			argument = named.GetNamedArgExpr().Arg
		}
		var v value
		if isVariadic(p) && !call.FuncVariadic && i < len(call.Args) {
			v = d.array(call.Args[i:], r)
		} else {
			v = d.evaluate(argument, r)
		}
		bound[qualified{name: p.Name}], bound[qualified{f.name, p.Name}], bound[positional(i+1)] = v, v, v
	}
	return bound
}

func positional(number int) qualified { return qualified{name: "$" + strconv.Itoa(number)} }

// invoke runs the body of a function or of a DO block, and returns its result.
func (d *database) invoke(f *function, arguments variables) value {
	if d.nesting >= maxNesting || !d.spend(stepsPerStatement+len(f.body.text)) {
		d.doubtForeign(tooLongReason, f.body.text, hole)
		return unknown
	}
	outer, path, wasUndecided := d.variables, d.searchPath, d.isUndecided
	d.variables = arguments
	d.nesting++
	for _, setting := range f.settings {
		d.setVariable(setting)
	}
	result := unknown
	switch f.language {
	case "sql":
		result = d.runAll(f.body).first()
	case "plpgsql":
		result = d.interpret(f.body)
	default:
		d.doubtForeign("the code is written in "+contract.Quote(f.language), f.body.text)
	}
	if f.settings != nil {
		set(d, &d.searchPath, path)
	}
	d.nesting--
	d.variables, d.isUndecided = outer, wasUndecided
	return result
}

// runAll runs the statements of a text, and returns the result of the last.
func (d *database) runAll(script statement) (last result) {
	d.spend(len(script.text))
	for s := range split(script) {
		last = d.resultOf(s)
	}
	return last
}

// resultOf runs a statement whose result is wanted.
func (d *database) resultOf(s statement) result {
	if !selectStart.MatchString(s.text) {
		d.run(s)
		return result{}
	}
	node, _ := parse(s.text)
	if query := node.GetSelectStmt(); query != nil && query.IntoClause == nil {
		outer := d.current
		d.current = s
		defer func() { d.current = outer }()
		return d.query(query, nil)
	}
	d.run(s)
	return result{}
}

var selectStart = regexp.MustCompile(`(?i)^[\s(]*(select|values|with)\b`)

// supposeCalls runs the catalog's functions that are called below a node which is not evaluated.
func (d *database) supposeCalls(node proto.Message) {
	if len(d.functionNames) == 0 {
		return
	}
	walk(node, func(n *ast.Node) bool {
		call := n.GetFuncCall()
		if call == nil || d.candidates(call) == nil {
			return true
		}
		d.undecidedIf(true, func() { d.call(call, nil) })
		return false
	})
}

func (d *database) undecidedIf(isUndecided bool, run func()) {
	if !isUndecided || d.isUndecided {
		run()
		return
	}
	d.isUndecided = true
	run()
	d.isUndecided = false
}
