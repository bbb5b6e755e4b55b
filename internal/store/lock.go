package store

import (
	"context"
	"fmt"
	"sync"
)

// A Lock is held against all other jobs, in every replica. It ends with its process.
type Lock struct {
	check   func(context.Context) error
	release func()
}

// Lock waits for the lock with a name, which must not be asked for within a transaction.
func (s *Store) Lock(ctx context.Context, name string) (*Lock, error) {
	// Those who wait within one process need no connection each.
	unlock := s.locks.lock(name)
	shared, err := s.engine.lock(ctx, name)
	if err != nil {
		unlock()
		return nil, err
	}
	return &Lock{check: shared.check, release: func() {
		shared.Release()
		unlock()
	}}, nil
}

// Held fails if the lock may have gone to another, as it does with a lost connection.
func (l *Lock) Held(ctx context.Context) error {
	if l.check == nil {
		return nil
	}
	if err := l.check(ctx); err != nil {
		return fmt.Errorf("a lock was lost: %w", err)
	}
	return nil
}

// Release ends the lock.
func (l *Lock) Release() {
	if l.release != nil {
		l.release()
	}
}

// locks is a mutex for each name that is in use. Its zero value is ready.
type locks struct {
	mu   sync.Mutex
	held map[string]*countedMutex
}

type countedMutex struct {
	sync.Mutex
	users int
}

func (l *locks) lock(name string) (unlock func()) {
	l.mu.Lock()
	if l.held == nil {
		l.held = map[string]*countedMutex{}
	}
	m := l.held[name]
	if m == nil {
		m = &countedMutex{}
		l.held[name] = m
	}
	m.users++
	l.mu.Unlock()

	m.Lock()
	return func() {
		m.Unlock()
		l.mu.Lock()
		defer l.mu.Unlock()
		m.users--
		if m.users == 0 {
			delete(l.held, name)
		}
	}
}
