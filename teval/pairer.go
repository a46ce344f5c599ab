package teval

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// A Delta is the interval from a start to a stop, with the value the start carried.
type Delta[V any] struct {
	Start, Stop int64
	Value       V
}

// Duration returns Stop - Start, or the nearest int64 if that does not fit.
func (d Delta[V]) Duration() int64 {
	duration := d.Stop - d.Start
	switch {
	case duration < 0 && d.Stop > d.Start:
		return math.MaxInt64
	case duration > 0 && d.Stop < d.Start:
		return math.MinInt64
	}
	return duration
}

// Counts says what became of the starts and stops a [Pairer] was given. Each
// start is in exactly one field other than NeverStarted.
type Counts struct {
	Matched      int // starts closed by a stop, yielding a delta
	Replaced     int // starts overwritten by a later one, under Last
	Ignored      int // starts passed over, under First or by Continue
	NeverStarted int // stops for a key that was not open
	NeverStopped int // starts open now
	Dropped      int // starts forgotten by Drop
	Cancelled    int // starts forgotten by Cancel
	Backwards    int // starts closed by an earlier stop, yielding no delta
}

// A Pairer matches starts with stops that have the same key, and carries a value
// from one to the other. Its memory is set by the most pairs ever open at once,
// not by the number of keys seen; below that mark it does not allocate.
//
// The zero value is ready to use, with the policy [Last]. [NewPairer] takes another.
type Pairer[K comparable, V any] struct {
	policy Policy
	index  openIndex[K, V]
	pairs  []*pair[K, V] // pairs[:open] are open, in no order; the rest are spare
	open   int
	serial uint64 // of the latest start
	counts Counts
}

// pair is a start that awaits its stop.
type pair[K comparable, V any] struct {
	key   K
	value V
	start int64
	// serial orders starts with equal timestamps, and tells an iterator when the
	// pair has been closed or reused. It is zero in a spare pair.
	serial   uint64
	position int // in Pairer.pairs

	// The open pairs of a key form a ring, in the order stops will close them.
	// Only the first of them is in the index.
	next, previous *pair[K, V]

	hash  uint
	chain *pair[K, V] // the next key in the index's bucket
}

// NewPairer returns a Pairer with nothing open. It panics if policy is not one of
// the declared constants.
func NewPairer[K comparable, V any](policy Policy) *Pairer[K, V] {
	if policy > FIFO {
		panic("teval: unknown " + policy.String())
	}
	return &Pairer[K, V]{policy: policy}
}

// Start opens key at time ts. If the key is already open, the policy decides.
func (p *Pairer[K, V]) Start(key K, ts int64, value V) { p.start(p.policy, key, ts, value) }

// Continue opens key at time ts only if it is not open, whatever the policy.
func (p *Pairer[K, V]) Continue(key K, ts int64, value V) { p.start(First, key, ts, value) }

func (p *Pairer[K, V]) start(policy Policy, key K, ts int64, value V) {
	if p.index.buckets == nil {
		p.index = newOpenIndex[K, V]()
	}
	head, hash := p.index.find(key)
	if head != nil && policy == First {
		p.counts.Ignored++
		return
	}
	p.serial++
	if head != nil && policy == Last {
		p.counts.Replaced++
		head.value, head.start, head.serial = value, ts, p.serial
		return
	}

	if p.open == len(p.pairs) {
		p.pairs = append(p.pairs, &pair[K, V]{position: p.open})
	}
	fresh := p.pairs[p.open]
	p.open++
	fresh.key, fresh.hash, fresh.value, fresh.start, fresh.serial = key, hash, value, ts, p.serial
	if head == nil {
		fresh.next, fresh.previous = fresh, fresh
		p.index.add(fresh)
		return
	}
	fresh.next, fresh.previous = head, head.previous
	fresh.previous.next, head.previous = fresh, fresh
	if policy == Nested {
		p.index.remove(head)
		p.index.add(fresh)
	}
}

// Stop closes one start of key at time ts. It reports false if the key is not
// open, or if ts is earlier than the start, which is closed all the same.
func (p *Pairer[K, V]) Stop(key K, ts int64) (Delta[V], bool) {
	head, _ := p.index.find(key)
	if head == nil {
		p.counts.NeverStarted++
		return Delta[V]{}, false
	}
	return p.stop(head, ts)
}

func (p *Pairer[K, V]) stop(open *pair[K, V], ts int64) (Delta[V], bool) {
	delta := Delta[V]{open.start, ts, open.value}
	p.release(open)
	if ts < delta.Start {
		p.counts.Backwards++
		return Delta[V]{}, false
	}
	p.counts.Matched++
	return delta, true
}

// release makes an open pair spare, moving the last open pair to its position.
func (p *Pairer[K, V]) release(closed *pair[K, V]) {
	wasHead := p.index.remove(closed)
	if closed.next != closed {
		closed.previous.next, closed.next.previous = closed.next, closed.previous
		if wasHead {
			p.index.add(closed.next)
		}
	}
	p.open--
	last := p.pairs[p.open]
	last.position = closed.position
	p.pairs[last.position], p.pairs[p.open] = last, closed
	*closed = pair[K, V]{position: p.open} // let go of what the key and value point to
}

// Peek returns the start that [Pairer.Stop] would close.
func (p *Pairer[K, V]) Peek(key K) (start int64, value V, ok bool) {
	head, _ := p.index.find(key)
	if head == nil {
		return 0, value, false
	}
	return head.start, head.value, true
}

// Cancel forgets the start that [Pairer.Stop] would close, and reports whether
// there was one.
func (p *Pairer[K, V]) Cancel(key K) bool {
	head, _ := p.index.find(key)
	if head == nil {
		return false
	}
	p.release(head)
	p.counts.Cancelled++
	return true
}

// Drop forgets the open starts for which lost reports true, or all of them if
// lost is nil. Call it at a gap in the events, so that nothing pairs across it.
// The cost is in proportion to what is open now. lost must not change p.
func (p *Pairer[K, V]) Drop(lost func(key K, value V) bool) {
	// Backwards, because release fills the hole from the end.
	for _, open := range slices.Backward(p.pairs[:p.open]) {
		if lost == nil || lost(open.key, open.value) {
			p.release(open)
			p.counts.Dropped++
		}
	}
}

// Unfinished lists the open starts as deltas that stop at until, without closing
// them; one that starts later has a negative duration. They come by start time,
// then in the order of the calls. The loop may change p: starts closed or opened
// since it began are left out.
func (p *Pairer[K, V]) Unfinished(until int64) iter.Seq2[K, Delta[V]] {
	return func(yield func(K, Delta[V]) bool) {
		pairs, latest := p.inStartOrder(), p.serial
		for _, open := range pairs {
			if open.serial == 0 || open.serial > latest {
				continue
			}
			if !yield(open.key, Delta[V]{open.start, until, open.value}) {
				return
			}
		}
	}
}

// StopAll closes every open start at time ts, counting each as [Pairer.Stop]
// would, and lists the deltas in the order of [Pairer.Unfinished]. The starts are
// closed whether or not the result is used.
func (p *Pairer[K, V]) StopAll(ts int64) iter.Seq2[K, Delta[V]] {
	keys, deltas := make([]K, 0, p.open), make([]Delta[V], 0, p.open)
	for _, open := range p.inStartOrder() {
		key := open.key
		if delta, ok := p.stop(open, ts); ok {
			keys, deltas = append(keys, key), append(deltas, delta)
		}
	}
	return func(yield func(K, Delta[V]) bool) {
		for i, key := range keys {
			if !yield(key, deltas[i]) {
				return
			}
		}
	}
}

func (p *Pairer[K, V]) inStartOrder() []*pair[K, V] {
	pairs := slices.Clone(p.pairs[:p.open])
	slices.SortFunc(pairs, func(a, b *pair[K, V]) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.serial, b.serial))
	})
	return pairs
}

// Counts returns what has become of the starts and stops so far.
func (p *Pairer[K, V]) Counts() Counts {
	counts := p.counts
	counts.NeverStopped = p.open
	return counts
}
