package webhooks

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v60/github"
)

// errIrrelevant is the answer to an event that can change no verdict.
var errIrrelevant = errors.New("irrelevant event")

// A payload has the parts of every event that is handled.
type payload struct {
	Action       string
	Installation struct{ ID int64 }
	Repository   *github.Repository
	Sender       *github.User

	PullRequest *github.PullRequest `json:"pull_request"`
	Changes     struct{ Base json.RawMessage }
	Review      *github.PullRequestReview
	CheckRun    *github.CheckRun   `json:"check_run"`
	CheckSuite  *github.CheckSuite `json:"check_suite"`
	Issue       *github.Issue
	Comment     *github.IssueComment

	Ref, Before, After string
	Deleted            bool
}

func (p *payload) is(actions ...string) bool { return slices.Contains(actions, p.Action) }

// readers fill in an event by its name, and report whether it is relevant.
var readers = map[string]func(*payload, *Event) bool{
	"pull_request": func(p *payload, e *Event) bool {
		e.Pull = p.pull()
		return p.is("opened", "reopened", "synchronize", "ready_for_review", "converted_to_draft", "closed") ||
			p.is("edited") && p.Changes.Base != nil
	},
	"pull_request_review": func(p *payload, e *Event) bool {
		r := p.Review
		e.Pull, e.Review = p.pull(), &Review{
			ID: r.GetID(), State: strings.ToLower(r.GetState()), Commit: r.GetCommitID(), SubmittedAt: r.GetSubmittedAt().Time,
			UserID: r.GetUser().GetID(), Login: r.GetUser().GetLogin(), Bot: r.GetUser().GetType() == "Bot",
		}
		if p.is("dismissed") {
			e.Review.State = "dismissed"
		}
		return p.is("dismissed") || p.is("submitted") && (e.Review.State == "approved" || e.Review.State == "changes_requested")
	},
	"check_run": func(p *payload, e *Event) bool {
		// For a fork, the external id is the only trace of the pull request.
		number, _ := strconv.Atoi(p.CheckRun.GetExternalID())
		e.Rerun = &Rerun{Head: p.CheckRun.GetHeadSHA(), Number: number}
		return p.is("rerequested")
	},
	"check_suite": func(p *payload, e *Event) bool {
		e.Rerun = &Rerun{Head: p.CheckSuite.GetHeadSHA()}
		return p.is("rerequested")
	},
	"push": func(p *payload, e *Event) bool {
		branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
		e.Push = &Push{Branch: branch, Before: p.Before, After: p.After}
		return isBranch && !p.Deleted
	},
	"issue_comment": func(p *payload, e *Event) bool {
		e.Comment = &Comment{ID: p.Comment.GetID(), Number: p.Issue.GetNumber()}
		author := p.Comment.GetUser()
		return p.is("edited", "deleted") && author.GetType() == "Bot" && author.GetID() != p.Sender.GetID()
	},
	"membership": func(_ *payload, e *Event) bool {
		e.PeopleChanged = true
		return true
	},
	"team": func(_ *payload, e *Event) bool {
		e.PeopleChanged = true
		return true
	},
}

func (p *payload) pull() *Pull {
	pr := p.PullRequest
	return &Pull{Number: pr.GetNumber(), Head: pr.GetHead().GetSHA(), Base: pr.GetBase().GetRef(), UpdatedAt: pr.GetUpdatedAt().Time}
}

func decode(name, delivery string, data []byte) (Event, error) {
	read := readers[name]
	if read == nil {
		return Event{}, errIrrelevant
	}
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return Event{}, fmt.Errorf("the payload is no %s event: %w", name, err)
	}
	e := Event{
		Delivery: delivery, Name: name, Installation: p.Installation.ID,
		Repository: Repository{ID: p.Repository.GetID(), Owner: p.Repository.GetOwner().GetLogin(), Name: p.Repository.GetName()},
	}
	switch {
	case !read(&p, &e) || e.Installation == 0:
		return Event{}, errIrrelevant
	case delivery == "":
		return Event{}, fmt.Errorf("the header %s is missing", github.DeliveryIDHeader)
	case e.Repository.ID == 0 && !e.PeopleChanged, e.Pull != nil && e.Pull.Number == 0:
		return Event{}, fmt.Errorf("the %s event names no repository or pull request", name)
	}
	return e, nil
}
