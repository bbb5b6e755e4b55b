package worker

import "sync"

// locks is a mutex for each key that is in use. Its zero value is ready.
type locks[K comparable] struct {
	mu   sync.Mutex
	held map[K]*countedMutex
}

type countedMutex struct {
	sync.Mutex
	users int
}

func (l *locks[K]) lock(key K) (unlock func()) {
	l.mu.Lock()
	if l.held == nil {
		l.held = map[K]*countedMutex{}
	}
	m := l.held[key]
	if m == nil {
		m = &countedMutex{}
		l.held[key] = m
	}
	m.users++
	l.mu.Unlock()

	m.Lock()
	return func() {
		m.Unlock()
		l.mu.Lock()
		defer l.mu.Unlock()
		if m.users--; m.users == 0 {
			delete(l.held, key)
		}
	}
}
