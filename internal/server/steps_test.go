package server_test

// What people do in the simulation, both on GitHub and in the statement of the rules.

import (
	"fmt"
	"slices"

	"github.com/countersign/countersign/internal/githubsim"
)

type simulatedPull struct {
	*githubsim.Pull
	proposal
	author           string
	isOpen, isMerged bool
	opinions         []*opinion
	reviews          []*githubsim.Review
	// lagging is the head that the API still shows, if any.
	lagging proposal
	endLag  func()
}

func (p *simulatedPull) catchUp() {
	if p.endLag != nil {
		p.endLag()
	}
	p.lagging, p.endLag = proposal{}, nil
}

// step is told whether its webhooks will ever be sent.
func (s *simulation) step(announced bool) {
	open := slices.DeleteFunc(slices.Clone(s.pulls), func(p *simulatedPull) bool { return !p.isOpen })
	if len(open) == 0 || len(open) < 3 && s.oneIn(5) {
		s.openPull()
		return
	}
	switch p, n := pick(s, open), s.random.IntN(100); {
	case n < 22:
		s.push(p)
	case n < 30:
		s.note("rebase", p.Number)
		p.Rebase()
		p.commit, p.fork, p.head = p.Head(), s.tip, s.merged(p)
	case n < 68:
		s.review(p, announced)
	case n < 76:
		s.dismiss(p)
	case n < 84:
		s.mergeOrClose(p)
	case n < 87:
		s.reopen()
	case n < 94:
		s.pushToBase()
	default:
		s.changeTeam()
	}
}

// edit changes one contract, most often with the bump that this needs.
func (s *simulation) edit(in *snapshot) files {
	i, column := s.random.IntN(len(in)), pick(s, columnNames)
	t, base := &in[i], s.tip[i]
	s.edits++
	t.edit, t.garbled = s.edits, in != &s.tip && s.oneIn(20)
	isRemoval := slices.Contains(t.columns, column)
	switch {
	case s.oneIn(6):
	case isRemoval:
		t.columns = without(t.columns, []string{column})
	default:
		t.columns = append(slices.Clone(t.columns), column)
	}
	switch {
	case s.oneIn(8):
	case isRemoval != s.oneIn(10) || len(without(base.columns, t.columns)) > 0:
		t.major, t.minor = base.major+1, 0
	default:
		t.major, t.minor = base.major, base.minor+1
	}
	return in.file(i)
}

func (s *simulation) unrelated() files {
	s.edits++
	return files{pick(s, []string{"README.md", "deploy.yaml"}): fmt.Sprintln("edit:", s.edits)}
}

func (s *simulation) openPull() {
	p := &simulatedPull{author: pick(s, []string{"producer", "producer", "finance-lead"}), isOpen: true, proposal: proposal{fork: s.tip, head: s.tip}}
	p.Pull = s.repo.OpenPull(githubsim.PullOptions{Author: s.hub.User(p.author), Head: s.branch(s.edit(&p.head))})
	p.commit, s.pulls = p.Head(), append(s.pulls, p)
	s.note("open", p.Number, p.author, p.proposal)
}

func (s *simulation) push(p *simulatedPull) {
	if p.endLag == nil && s.oneIn(6) {
		s.note("API lags", p.Number)
		p.lagging, p.endLag = p.proposal, p.LagHead()
	}
	change := s.unrelated()
	if !s.oneIn(4) {
		change = s.edit(&p.head)
	}
	if s.oneIn(3) {
		p.ForcePush(change)
	} else {
		p.Push(change)
	}
	p.commit = p.Head()
	s.note("push", p.Number, p.proposal)
}

// merged is the base with the files that the pull request has changed.
func (s *simulation) merged(p *simulatedPull) snapshot {
	result := s.tip
	for i := range result {
		if p.head[i].edit != p.fork[i].edit {
			result[i] = p.head[i]
		}
	}
	return result
}

func (s *simulation) review(p *simulatedPull, announced bool) {
	o := &opinion{by: pick(s, []string{"finance-lead", "controller", "scientist", "scientist", "analyst", "maintainer", "producer"}), approves: !s.oneIn(7)}
	submit := p.RequestChanges
	if o.approves {
		submit = p.Approve
	}
	if announced {
		o.saw, _ = p.breaks(s.tip)
	}
	p.opinions, p.reviews = append(p.opinions, o), append(p.reviews, submit(s.hub.User(o.by)))
	s.note("review", p.Number, fmt.Sprintf("%+v", *o))
}

func (s *simulation) dismiss(p *simulatedPull) {
	if len(p.opinions) == 0 {
		return
	}
	if i := s.random.IntN(len(p.opinions)); !p.opinions[i].dismissed {
		s.note("dismissal", p.Number, p.opinions[i].by)
		p.opinions[i].dismissed = true
		p.reviews[i].Dismiss()
	}
}

func (s *simulation) mergeOrClose(p *simulatedPull) {
	if s.conclusion(p, p.proposal) == failure || s.oneIn(5) {
		s.note("close", p.Number)
		p.Close()
	} else {
		s.note("merge", p.Number)
		p.Merge()
		s.tip, p.isMerged = s.merged(p), true
	}
	p.isOpen = false
}

func (s *simulation) reopen() {
	if p := pick(s, s.pulls); !p.isOpen && !p.isMerged {
		s.note("reopening", p.Number)
		p.Reopen()
		p.isOpen = true
	}
}

func (s *simulation) pushToBase() {
	change := s.unrelated()
	if !s.oneIn(3) {
		change = s.edit(&s.tip)
	}
	s.note("push to the base", s.tip)
	s.repo.Push("main", change)
}

func (s *simulation) changeTeam() {
	login := pick(s, []string{"controller", "analyst"})
	if slices.Contains(s.members, login) {
		s.finance.Remove(s.hub.User(login))
		s.members = without(s.members, []string{login})
	} else {
		s.finance.Add(s.hub.User(login))
		s.members = append(s.members, login)
	}
	s.note("change of team", s.members)
}
