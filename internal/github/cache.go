package github

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// A cache keeps the most recently used values within a budget of bytes.
type cache[V any] struct {
	mu   sync.Mutex
	lru  *simplelru.LRU[string, sized[V]]
	free int
}

type sized[V any] struct {
	value V
	bytes int
}

func newCache[V any](budget int) *cache[V] {
	c := &cache[V]{free: budget}
	// Only a size below one is an error.
	c.lru, _ = simplelru.NewLRU(math.MaxInt, func(_ string, s sized[V]) { c.free += s.bytes })
	return c
}

func (c *cache[V]) get(key string) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s, ok := c.lru.Get(key)
	return s.value, ok
}

func (c *cache[V]) add(key string, value V, bytes int) {
	const overhead = 200
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lru.Remove(key)
	c.lru.Add(key, sized[V]{value, bytes + overhead})
	for c.free -= bytes + overhead; c.free < 0; {
		c.lru.RemoveOldest()
	}
}
