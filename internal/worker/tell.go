package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/report"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/store"
)

// tell writes the comment, the review requests and the suggestions. They come
// after the check, and none holds up another.
func (r *run) tell(ctx context.Context, a *review.Assessment) error {
	made, err := r.Store.Asks(ctx, r.known.Key)
	if err != nil {
		return err
	}
	var due []store.Ask
	if r.isRipe(a) {
		due = slices.DeleteFunc(asksOf(a), func(ask store.Ask) bool { return slices.Contains(made, ask) })
	}
	pull := &report.Pull{Draft: r.pull.Draft}
	for _, ask := range slices.Concat(made, due) {
		if ask.Round == store.Notification {
			pull.Notified = append(pull.Notified, ask.Handle)
		} else {
			pull.Mentions = append(pull.Mentions, ask.Handle)
		}
	}
	slices.Sort(pull.Notified)
	slices.Sort(pull.Mentions)
	pull.Mentions = slices.Compact(pull.Mentions)
	return errors.Join(r.comment(ctx, a, pull), r.ask(ctx, due), r.suggest(ctx, a), r.answer(ctx))
}

// isRipe reports whether people may be disturbed: the author has nothing left to
// do, and it is known who is concerned.
func (r *run) isRipe(a *review.Assessment) bool {
	return !r.pull.Draft && a.Verdict() != review.Fail && !a.Awaits(review.FirstIndex)
}

func asksOf(a *review.Assessment) []store.Ask {
	var asks []store.Ask
	add := func(handles []policy.Handle, round int64) {
		for _, h := range handles {
			if ask := (store.Ask{Handle: h, Round: round}); !slices.Contains(asks, ask) {
				asks = append(asks, ask)
			}
		}
	}
	for _, r := range a.Requirements {
		if r.Exemption == review.Enforced && (r.State == review.Waiting || r.State == review.Lapsed) {
			add(r.Approvers.Handles, r.Round)
		}
	}
	for _, n := range a.Notices {
		if n.Exemption == review.Enforced {
			add(n.Handles, store.Notification)
		}
	}
	return asks
}

func (r *run) comment(ctx context.Context, a *review.Assessment, pull *report.Pull) error {
	k := r.known
	if !k.Commented && !a.Noteworthy() {
		return nil
	}
	text := r.preface + report.Summary(a, pull)
	if digest(text) == k.CommentDigest && !k.Forced {
		return nil
	}
	// From here until GitHub's answer is stored, either text may stand.
	if err := r.Store.SetComment(ctx, k.Key, k.CommentID, ""); err != nil {
		return err
	}
	id, err := r.repo.Comment(ctx, k.Key.Number, k.CommentID, text)
	if err != nil {
		return err
	}
	return r.Store.SetComment(ctx, k.Key, id, digest(text))
}

func (r *run) ask(ctx context.Context, asks []store.Ask) error {
	for _, ask := range asks {
		if ask.Round != store.Notification {
			taken, err := r.repo.RequestReview(ctx, r.pull.Number, ask.Handle)
			if err != nil {
				return err
			}
			if !taken {
				r.log.Info("review request refused; the mention has to do", "owner", ask.Handle)
			}
		}
		if err := r.Store.AddAsk(ctx, r.known.Key, ask); err != nil {
			return err
		}
	}
	return nil
}

// maxSuggestions keeps a sweeping change from filling the conversation.
const maxSuggestions = 10

// suggest offers each missing version as a one-click edit. A suggestion that is
// no longer needed is deleted, since an open conversation can block a merge.
func (r *run) suggest(ctx context.Context, a *review.Assessment) error {
	standing, err := r.Store.Suggestions(ctx, r.known.Key)
	if err != nil {
		return err
	}
	fixable := slices.DeleteFunc(slices.Clone(a.Problems), func(p review.Problem) bool {
		return p.Fix == nil || p.Warning || p.Exemption != review.Enforced
	})
	diff := sync.OnceValues(func() (github.Diff, error) { return r.repo.Diff(ctx, r.pull.Number) })
	for _, p := range fixable[:min(len(fixable), maxSuggestions)] {
		id := digest(fmt.Sprintf("%q %d %q", p.Pos.Path, p.Pos.Line, *p.Fix))
		if i := slices.IndexFunc(standing, func(s store.Suggestion) bool { return s.Digest == id }); i >= 0 {
			standing = slices.Delete(standing, i, i+1)
		} else if err := r.offer(ctx, diff, p, id); err != nil {
			return err
		}
	}
	for _, obsolete := range standing {
		if err := r.repo.Withdraw(ctx, obsolete.CommentID); err != nil {
			return err
		}
		if err := r.Store.RemoveSuggestion(ctx, r.known.Key, obsolete); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) offer(ctx context.Context, diff func() (github.Diff, error), p review.Problem, id string) error {
	d, err := diff()
	if err != nil {
		return err
	}
	line, _ := d.Line(p.Pos.Path, p.Pos.Line)
	text, ok := report.Suggestion(p, line)
	if !ok {
		return nil
	}
	comment, err := r.repo.Suggest(ctx, r.pull, p.Pos.Path, p.Pos.Line, text)
	if err != nil || comment == 0 {
		return err
	}
	return r.Store.AddSuggestion(ctx, r.known.Key, store.Suggestion{Digest: id, CommentID: comment})
}
