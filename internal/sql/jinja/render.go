// Package jinja renders the Jinja of dbt from files alone.
//
// What the files do not tell is an Unknown. Printed, it leaves a hole in the output. As a condition, it makes the template render once
// for each branch. The evaluator is tolerant: an operation that Jinja would refuse gives an Unknown too. It reaches nothing but what its
// Host gives it, and is bounded in steps, depth and bytes.
package jinja

import (
	"maps"
	"slices"
	"sort"
)

// The bounds. Steps and bytes are counted over all passes of one rendering.
const (
	maxSteps = 3_000_000
	maxBytes = 64 << 20
	// maxOutputBytes bounds the output of one pass.
	maxOutputBytes = 10 << 20
	maxDepth       = 400
	// maxKeyBytes keeps the key of an unknown value from growing with each operation.
	maxKeyBytes = 200
	// freePasses may be spent on new combinations of branches that have each been taken. The rest of maxPasses must take a new branch.
	freePasses = 8
	maxPasses  = 48
)

// A Host gives the values of the names that a template does not set.
type Host interface {
	// Global returns Undefined for a name that it does not know.
	Global(name string) Value
}

// A Rendering is all that a template may give.
type Rendering struct {
	// Passes has one output for each way of deciding the unknown conditions that was tried. The first takes them all as false.
	Passes []*Pass
	Holes  Holes
	// Handed has, as text, the arguments of the calls of unknown macros.
	Handed []string
	// Failure is set if a bound was reached, so that some output is missing.
	Failure *Error
	// IsExhaustive is set if the passes have tried each combination of the unknown conditions, and not only each branch.
	IsExhaustive bool
}

// A Pass is one output of a template.
type Pass struct {
	Text string
	// Blocks has the names of the snapshots that the template defines.
	Blocks []string
	// Assumed has what was taken for the truth of unknown values, by their keys.
	Assumed map[string]bool
	// Chosen has, by their keys, the unknown values that were taken to equal a certain string, and so no other.
	Chosen map[string]string
	// IsRefused is set if the template raised an error. It was rendered to its end all the same.
	IsRefused bool
	spans     []span
}

// A span says which line of the template gave the output from an offset on.
type span struct{ offset, line int }

// Line returns the line of the template that gave the byte at an offset of Text. A macro's output has the line of its call.
func (p *Pass) Line(offset int) int {
	after := sort.Search(len(p.spans), func(i int) bool { return p.spans[i].offset > offset })
	if after == 0 {
		return 1
	}
	return p.spans[after-1].line
}

// A branch is one outcome of an unknown condition at one place, reached through one chain of calls.
type branch struct {
	place   uint64
	key     string
	outcome bool
}

// A plan is a pass that is still to be run. It repeats some decisions of an earlier one, and then takes the other branch.
type plan struct {
	repeated []branch
	turn     branch
}

// A search renders a template until each branch has been taken.
type search struct {
	host         Host
	result       *Rendering
	steps, bytes int
	passes       int
	taken        map[branch]bool
	plans        []plan
}

// Render renders the template in each way that its unknown conditions allow, as far as the bounds let it.
func (t *Template) Render(host Host) *Rendering { return t.render(host, &Rendering{}, freePasses) }

// Trace is Render for a template that is to be compared with another. It tries each combination of the conditions that the bounds allow,
// and each unknown value leaves a hole that Holes.Spell can name.
func (t *Template) Trace(host Host) *Rendering {
	return t.render(host, &Rendering{Holes: Holes{isForAll: true}}, maxPasses)
}

func (t *Template) render(host Host, result *Rendering, free int) *Rendering {
	s := &search{host: host, result: result, taken: map[branch]bool{}}
	s.pass(t, map[string]bool{})
	for s.result.Failure == nil && len(s.plans) > 0 {
		next := slices.IndexFunc(s.plans, func(p plan) bool { return !s.taken[p.turn] })
		if next < 0 && s.passes >= free {
			break
		}
		if s.passes >= maxPasses {
			s.result.Failure = &Error{"the Jinja has too many conditions that cannot be decided", 1}
			break
		}
		next = max(next, 0)
		chosen := s.plans[next]
		s.plans = slices.Delete(s.plans, next, next+1)
		assumed := map[string]bool{}
		for _, b := range chosen.repeated {
			assumed[b.key] = b.outcome
		}
		assumed[chosen.turn.key] = chosen.turn.outcome
		s.pass(t, assumed)
		// A branch that its own plan does not reach contradicts the conditions around it.
		s.taken[chosen.turn] = true
	}
	s.result.IsExhaustive = s.result.Failure == nil && len(s.plans) == 0
	return s.result
}

func (s *search) pass(t *Template, planned map[string]bool) {
	s.passes++
	r := &run{search: s, planned: planned, pass: &Pass{Assumed: map[string]bool{}, Chosen: map[string]string{}}, scope: &scope{}}
	r.output = &r.top
	r.execute(t.body)
	if s.result.Failure != nil {
		return
	}
	r.pass.Text = r.top.String()
	if !slices.ContainsFunc(s.result.Passes, func(p *Pass) bool { return maps.Equal(p.Assumed, r.pass.Assumed) }) {
		s.result.Passes = append(s.result.Passes, r.pass)
	}
	for _, b := range r.decisions {
		s.taken[b] = true
	}
}

// decide returns what this pass takes for the truth of an unknown value. A new decision prefers a branch that no pass has taken, and
// leaves a plan for the other one.
func (r *run) decide(u Unknown) bool {
	r.spend(8 * itemBytes)
	if outcome, isDecided := r.pass.Assumed[u.Key]; isDecided {
		r.repeat(branch{r.place, u.Key, outcome})
		return outcome
	}
	if chosen, isChosen := r.pass.Chosen[u.subject]; isChosen {
		return chosen == u.candidate
	}
	no, yes := branch{r.place, u.Key, false}, branch{r.place, u.Key, true}
	outcome, isPlanned := r.planned[u.Key]
	if !isPlanned {
		outcome = r.taken[no] && !r.taken[yes]
		r.plans = append(r.plans, plan{r.decisions, branch{r.place, u.Key, !outcome}})
	}
	if r.pass.Assumed[u.Key] = outcome; outcome && u.subject != "" {
		r.pass.Chosen[u.subject] = u.candidate
	}
	r.decisions = append(r.decisions, branch{r.place, u.Key, outcome})
	return outcome
}

// repeat notes that an earlier decision applies at a further place. The other branch there may need the decisions since then as they are.
func (r *run) repeat(b branch) {
	other := branch{b.place, b.key, !b.outcome}
	if !r.taken[b] && !r.taken[other] {
		r.plans = append(r.plans, plan{r.decisions, other})
	}
	r.taken[b] = true
}
