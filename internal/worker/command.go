package worker

import (
	"context"
	"slices"

	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/report"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/store"
)

// The verbs of commands.
const (
	recheck = "recheck"
	waive   = "waive"
)

// hear decides, once, on each new command. The assessment is nil for a pull
// request that is closed.
func (r *run) hear(ctx context.Context, a *review.Assessment) error {
	commands, err := r.Store.Commands(ctx, r.known.Key)
	if err != nil {
		return err
	}
	for _, c := range commands {
		if c.Outcome != store.Unheard {
			continue
		}
		why, admins, err := r.objection(ctx, a, c)
		switch {
		case err != nil:
		case why != "":
			err = r.Store.SetOutcome(ctx, c.ID, store.Refused, report.Refuse(why, c.By.Login, admins))
		default:
			err = r.grant(ctx, a, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// objection returns why a command is refused, if it is.
func (r *run) objection(ctx context.Context, a *review.Assessment, c store.Command) (report.Refusal, []policy.Handle, error) {
	isAuthor := c.By.ID == r.pull.Author.ID
	switch {
	case c.Verb != recheck && c.Verb != waive:
		return report.UnknownCommand, nil, nil
	case a == nil:
		return report.PullClosed, nil, nil
	case c.Verb == recheck:
		// Anyone can read a public repository, and so comment.
		if isAuthor || !r.pull.Public {
			return "", nil, nil
		}
		if access, err := r.repo.Directory().Access(ctx, c.By); err != nil || access >= review.Write {
			return "", nil, err
		}
		return report.Stranger, nil, nil
	case isAuthor:
		return report.OwnPull, nil, nil
	}
	panel, admins, err := a.Admins(ctx, r.repo.Directory(), r.pull.Author)
	switch {
	case !slices.ContainsFunc(admins, func(p review.Person) bool { return p.ID == c.By.ID }):
		return report.NoAdmin, panel.Handles, err
	case c.Argument == "":
		return report.NoReason, nil, nil
	case len(c.Covers) == 0:
		return report.NothingToWaive, nil, nil
	}
	return "", nil, nil
}

func (r *run) grant(ctx context.Context, a *review.Assessment, c store.Command) error {
	r.log.Info("command granted", "command", c.Verb, "by", c.By.Login)
	r.known.Forced = r.known.Forced || c.Verb == recheck
	return r.Store.Update(ctx, func(tx store.Tx) error {
		if c.Verb == waive {
			if err := tx.Audit(ctx, r.entry(store.Waiver, contractsOf(a), c.By.Login, c.Argument)); err != nil {
				return err
			}
		}
		return tx.SetOutcome(ctx, c.ID, store.Granted, "")
	})
}

// waivers returns those that have been granted on a pull request.
func (r *run) waivers(ctx context.Context, key store.Key) (waivers []review.Waiver, err error) {
	commands, err := r.Store.Commands(ctx, key)
	for _, c := range commands {
		if c.Verb == waive && c.Outcome == store.Granted {
			waivers = append(waivers, review.Waiver{By: c.By, Reason: c.Argument, Covers: c.Covers})
		}
	}
	return waivers, err
}

// mostAnswers keeps strangers from spending the app's quota on one pull request.
const mostAnswers = 20

// answer posts the answers to the commands that were refused.
func (r *run) answer(ctx context.Context) error {
	commands, err := r.Store.Commands(ctx, r.known.Key)
	if err != nil {
		return err
	}
	refused := slices.DeleteFunc(commands, func(c store.Command) bool { return c.Outcome != store.Refused })
	for _, c := range refused[:min(len(refused), mostAnswers)] {
		if c.Answer == "" {
			continue
		}
		if err := r.repo.Reply(ctx, r.pull.Number, c.Answer); err != nil {
			return err
		}
		if err := r.Store.SetOutcome(ctx, c.ID, store.Refused, ""); err != nil {
			return err
		}
	}
	return nil
}
