package teval

import "hash/maphash"

// openIndex finds, by key, the pair that a stop would close.
//
// It is a chained hash table threaded through the pairs themselves. A built-in
// map would hash each key four times between start and stop (look up, store,
// look up, delete) and collect tombstones as keys come and go; this hashes it
// twice and leaves nothing behind.
type openIndex[K comparable, V any] struct {
	seed    maphash.Seed
	buckets []*pair[K, V] // the length is a power of two
	keys    int
}

const (
	initialBuckets = 16
	// bucketsPerKey keeps nearly all chains to one pair, so branches predict well.
	bucketsPerKey = 4
)

func newOpenIndex[K comparable, V any]() openIndex[K, V] {
	return openIndex[K, V]{seed: maphash.MakeSeed(), buckets: make([]*pair[K, V], initialBuckets)}
}

// find returns the key's pair, or nil, and the hash that a new pair needs.
func (x *openIndex[K, V]) find(key K) (found *pair[K, V], hash uint) {
	if x.buckets == nil {
		return nil, 0
	}
	hash = uint(maphash.Comparable(x.seed, key))
	found = *x.bucket(hash)
	for found != nil && found.key != key {
		found = found.chain
	}
	return found, hash
}

func (x *openIndex[K, V]) bucket(hash uint) **pair[K, V] {
	return &x.buckets[hash&uint(len(x.buckets)-1)]
}

// add indexes a pair whose key is absent.
func (x *openIndex[K, V]) add(p *pair[K, V]) {
	x.keys++
	if x.keys*bucketsPerKey > len(x.buckets) {
		x.grow()
	}
	x.push(p)
}

func (x *openIndex[K, V]) push(p *pair[K, V]) {
	bucket := x.bucket(p.hash)
	p.chain, *bucket = *bucket, p
}

func (x *openIndex[K, V]) grow() {
	old := x.buckets
	x.buckets = make([]*pair[K, V], 2*len(old))
	for _, p := range old {
		for p != nil {
			next := p.chain
			x.push(p)
			p = next
		}
	}
}

// remove takes p out of the index and reports whether it was there.
func (x *openIndex[K, V]) remove(p *pair[K, V]) bool {
	for link := x.bucket(p.hash); *link != nil; link = &(*link).chain {
		if *link == p {
			*link = p.chain
			x.keys--
			return true
		}
	}
	return false
}
