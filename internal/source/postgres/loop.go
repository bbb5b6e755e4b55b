package postgres

// This file runs the loops of PL/pgSQL.

func (in *interpreter) loop(s step) outcome {
	targets, rounds := in.roundsOf(s.head)
	if !rounds.isKnown {
		// One round with nothing known of what the loop assigns stands for all of them.
		in.forget(s.body)
		in.assign(targets, result{}, 0)
		in.runUndecided(func() outcome { return in.runSteps(s.body) })
		return goesOn
	}
	for i := range rounds.rows {
		in.assign(targets, rounds, i)
		switch o := in.runSteps(s.body); o {
		case exits:
			return goesOn
		case returns, fails:
			return o
		}
	}
	return goesOn
}

// forget makes the variables unknown that some steps assign with :=.
func (in *interpreter) forget(steps []step) {
	for _, s := range steps {
		if s.kind == simpleStep && isOneOf(s.head.at(1), ":", "=") {
			in.assign(s.head[:1], result{}, 0)
		}
		in.forget(s.body)
		for _, b := range s.branches {
			in.forget(b.body)
		}
	}
}

// roundsOf returns the variables of a loop, and their values in each round.
func (in *interpreter) roundsOf(head words) (targets words, rounds result) {
	i := head.index("in")
	if !isOneOf(head.at(0), "for", "foreach") || i == len(head) {
		return nil, result{}
	}
	targets, source := head[1:i], head[i+1:]
	switch {
	case head[0].Is("foreach"):
		return targets, in.valueOf(source[min(len(source), 1):]).unnested()
	case source.at(0).Is("execute"):
		return targets, in.execute(source)
	case selectStart.MatchString(in.text(source).text):
		return targets, in.resultOf(in.text(source))
	}
	return targets, result{}
}
