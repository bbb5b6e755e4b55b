package jinja

import "strings"

// A halt is a reason why statements are skipped.
type halt uint8

const (
	running halt = iota
	continuing
	breaking
	returning
)

// itemBytes is what an item of a list or a dict counts against maxBytes.
const itemBytes = 32

// A run is one pass over a template.
type run struct {
	*search
	pass      *Pass
	planned   map[string]bool
	decisions []branch

	scope *scope
	// output is top, unless a macro or a block is being captured.
	output *strings.Builder
	top    strings.Builder
	// line is that of the template's present statement. It stays as it is within macros, of which calls are under way.
	line, calls int
	// place is a hash of the lines of the statements that are under way.
	place    uint64
	depth    int
	halt     halt
	returned Value
}

type scope struct {
	variables map[string]Value
	outer     *scope
}

func (s *scope) set(name string, value Value) {
	if s.variables == nil {
		s.variables = map[string]Value{}
	}
	s.variables[name] = value
}

func (r *run) hasFailed() bool { return r.result.Failure != nil }

func (r *run) fail(reason string) {
	if !r.hasFailed() {
		r.result.Failure = &Error{reason, max(r.line, 1)}
	}
}

// work counts some steps, and reports whether the run may go on.
func (r *run) work(steps int) bool {
	if r.steps += steps; r.steps > maxSteps {
		r.fail("the Jinja takes too many steps")
	}
	return !r.hasFailed()
}

// spend counts bytes before they are allocated, and reports whether they may be.
func (r *run) spend(bytes int) bool {
	if r.bytes += bytes; bytes < 0 || bytes > maxBytes || r.bytes > maxBytes {
		r.fail("the Jinja builds too much text")
	}
	return !r.hasFailed()
}

// scan counts the work of an operation that passes over a value once.
func (r *run) scan(v Value) {
	switch v := v.(type) {
	case string:
		r.work(len(v) / 64)
	case *List:
		r.work(len(v.Items) / 4)
	case *Dict:
		r.work(len(v.keys) / 4)
	}
}

// enter counts a step and a level of recursion. Where it reports that the run may go on, leave must follow.
func (r *run) enter() bool {
	if r.depth >= maxDepth {
		r.fail("the Jinja is nested too deeply")
	}
	if !r.work(1) {
		return false
	}
	r.depth++
	return true
}

func (r *run) leave() { r.depth-- }

func (r *run) execute(body block) {
	place, line := r.place, r.line
	for i, s := range body {
		if r.halt != running || !r.enter() {
			break
		}
		const prime = 1099511628211
		r.place = ((place*prime)^uint64(s.line))*prime ^ uint64(i)
		if r.calls == 0 {
			r.line = s.line
		}
		s.execute(r)
		r.leave()
	}
	r.place, r.line = place, line
}

func (r *run) executeIn(inner *scope, body block) {
	outer := r.scope
	r.scope = inner
	r.execute(body)
	r.scope = outer
}

// capture returns the output of a block in place of writing it.
func (r *run) capture(inner *scope, body block) string {
	var captured strings.Builder
	outer := r.output
	r.output = &captured
	r.executeIn(inner, body)
	r.output = outer
	return captured.String()
}

// write adds output that stems from one line of the template.
func (r *run) write(text string, line int) {
	if r.output.Len()+len(text) > maxOutputBytes {
		r.fail("the Jinja builds too much text")
	}
	if text == "" || r.halt != running || !r.spend(len(text)) {
		return
	}
	if spans := r.pass.spans; r.output == &r.top && (len(spans) == 0 || spans[len(spans)-1].line != line) && r.spend(itemBytes) {
		r.pass.spans = append(r.pass.spans, span{r.top.Len(), line})
	}
	r.output.WriteString(text)
}

func (r *run) evaluate(e expression) Value {
	if !r.enter() {
		return Undefined{}
	}
	value := e.evaluate(r)
	r.leave()
	r.scanText(value)
	return value
}

// scanText charges for a long string wherever it is used, since nearly each use searches it for holes.
func (r *run) scanText(v Value) {
	if text, isText := v.(string); isText {
		r.steps += len(text) / 256
	}
}
