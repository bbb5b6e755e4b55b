package worker

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/webhooks"
)

// A recoverJob has the deliveries that failed sent again, which GitHub never does by itself.
type recoverJob struct{}

func (recoverJob) Kind() string { return "recover" }

// The next one comes soon enough.
func (recoverJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: upkeepQueue, MaxAttempts: 3}
}

const (
	// redeliveryWindow is GitHub Enterprise Server's. That of github.com is three days.
	redeliveryWindow = 7 * 24 * time.Hour
	// listingLag allows for a delivery that is listed after later ones.
	listingLag = 10 * time.Minute
)

func (q *Queue) workOnRecover(ctx context.Context, _ *river.Job[recoverJob]) error {
	recovered, err := q.Store.Recovered(ctx)
	if err != nil {
		return err
	}
	since := recovered.Add(-listingLag)
	if earliest := q.Now().Add(-redeliveryWindow); since.Before(earliest) {
		since = earliest
	}
	deliveries, err := q.App.Deliveries(ctx, since)
	if err == nil && len(deliveries) > 0 {
		if err = q.redeliver(ctx, deliveries); err == nil {
			err = q.Store.SetRecovered(ctx, deliveries[0].At)
		}
	}
	if err != nil {
		q.Log.Warn("failed deliveries not recovered", "error", err)
	}
	return retry(err)
}

// redeliver takes deliveries newest first, and asks for the oldest first. One that
// fails again is listed anew.
func (q *Queue) redeliver(ctx context.Context, deliveries []github.Delivery) error {
	settled := map[string]bool{}
	for _, d := range deliveries {
		// What was refused for its content would be refused again.
		isFinal := d.Status/100 == 2 || d.Status == http.StatusBadRequest || d.Status == http.StatusRequestEntityTooLarge
		settled[d.GUID] = settled[d.GUID] || isFinal || !webhooks.Handles(d.Event)
	}
	for _, d := range slices.Backward(deliveries) {
		if settled[d.GUID] {
			continue
		}
		settled[d.GUID] = true
		accepted, err := q.Store.Accepted(ctx, d.GUID)
		if err == nil && !accepted {
			q.Log.Info("delivery asked for again", "delivery", d.GUID, "event", d.Event)
			err = q.App.Redeliver(ctx, d.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
