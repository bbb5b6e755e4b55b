package store

import (
	"context"
	"sync"
)

// A write is one caller's part of a shared transaction.
type write struct {
	do   func(Tx) error
	done chan error
}

// writes are those that wait for a transaction.
type writes struct {
	mu      sync.Mutex
	waiting []write
	// isBusy is set while a goroutine commits them.
	isBusy bool
}

// UpdateTogether is Update for work that may share its transaction with whatever else
// is waiting, so that a burst waits for few commits. It may run do twice.
func (s *Store) UpdateTogether(ctx context.Context, do func(Tx) error) error {
	w := write{do, make(chan error, 1)}
	s.writes.mu.Lock()
	s.writes.waiting = append(s.writes.waiting, w)
	if !s.writes.isBusy {
		s.writes.isBusy = true
		go s.commitWaiting(context.WithoutCancel(ctx))
	}
	s.writes.mu.Unlock()
	return <-w.done
}

func (w *writes) take() []write {
	const most = 100
	w.mu.Lock()
	defer w.mu.Unlock()
	n := min(len(w.waiting), most)
	taken := w.waiting[:n]
	w.waiting, w.isBusy = w.waiting[n:], n > 0
	return taken
}

func (s *Store) commitWaiting(ctx context.Context) {
	for batch := s.writes.take(); len(batch) > 0; batch = s.writes.take() {
		var spoiled bool
		err := s.Update(ctx, func(tx Tx) error {
			for _, w := range batch {
				if err := w.do(tx); err != nil {
					spoiled = len(batch) > 1
					return err
				}
			}
			return nil
		})
		for _, w := range batch {
			// One's failure is not the others'.
			if spoiled {
				err = s.Update(ctx, w.do)
			}
			w.done <- err
		}
	}
}
