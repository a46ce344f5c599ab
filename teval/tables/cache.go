package tables

import (
	"fmt"
	"slices"
	"sync"

	"tracetui/teval/query"
)

// keptVariants lets a user go back and forth between a few pairs or windows without building them again.
const keptVariants = 3

// A cache keeps sets. A built-in table with no options is small beside its trace, and stays; of the others only the latest few do.
type cache struct {
	mu   sync.Mutex
	sets []cachedSet // the newest last
}

type cachedSet struct {
	key cacheKey
	set *query.Set
}

type cacheKey struct {
	table string
	// variant spells out the options that it was built with.
	variant string
}

func cacheKeyOf(d *definition, q query.Query) cacheKey {
	key := cacheKey{table: d.name}
	if q.Event+q.If+q.Value != "" || q.Pair != nil {
		key.variant = fmt.Sprintf("%q %q %q %#v", q.Event, q.If, q.Value, q.Pair)
	}
	if d.takesEvent && q.Inline {
		key.variant += "inline"
	}
	if d.windowed && q.Window != nil {
		key.variant += fmt.Sprint(*q.Window)
	}
	return key
}

func (c *cache) recall(key cacheKey) *query.Set {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.sets, func(kept cachedSet) bool { return kept.key == key })
	if i < 0 {
		return nil
	}
	found := c.sets[i]
	c.sets = append(slices.Delete(c.sets, i, i+1), found)
	return found.set
}

func (c *cache) keep(key cacheKey, set *query.Set) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sets = slices.DeleteFunc(c.sets, func(kept cachedSet) bool { return kept.key == key })
	c.sets = append(c.sets, cachedSet{key, set})
	variants := 0
	for i := len(c.sets) - 1; i >= 0; i-- {
		if c.sets[i].key.variant == "" {
			continue
		}
		variants++
		if variants > keptVariants {
			c.sets = slices.Delete(c.sets, i, i+1)
		}
	}
}

// Forget drops the tables that were built, to free their memory.
func (s *Source) Forget() {
	s.built.mu.Lock()
	defer s.built.mu.Unlock()
	s.built.sets = nil
}
