// Package prefetch asks the processor for memory that will soon be read.
//
// With many CPUs and threads, nearly every new record and every thread's history is out of the
// processor's cache when its turn comes. Reading it early in plain Go was turned down: the
// processor waits for such a read, and only its own instruction lets other work go on meanwhile.
package prefetch

import "unsafe"

// lineSize is the bytes that the processor fetches at once.
const lineSize = 64

// batchSize is a power of two.
const batchSize = 256

// A Batch gathers addresses, as a call for each would cost more than it saves. Its caller numbers them from 0.
// They are only hints: one that is nil or stale is harmless, and so is a number beyond the Batch's size.
type Batch struct{ addresses [batchSize]uintptr }

func (b *Batch) set(n int, address uintptr) { b.addresses[n&(batchSize-1)] = address }

// Set takes the cache line in which a value begins.
func Set[T any](b *Batch, n int, value *T) { b.set(n, uintptr(unsafe.Pointer(value))) }

// SetWithin takes the line of an element of a slice, with no check of its bounds.
func SetWithin[T any](b *Batch, n int, s []T, index int) {
	b.set(n, uintptr(unsafe.Pointer(unsafe.SliceData(s)))+uintptr(index)*unsafe.Sizeof(s[0]))
}

// Fetch asks for the first few lines that were set, without waiting for them.
func (b *Batch) Fetch(count int) { b.fetch(count, 1) }

// FetchPairs asks for the line after each too.
func (b *Batch) FetchPairs(count int) { b.fetch(count, 2) }

func (b *Batch) fetch(count, lines int) {
	if count > 0 {
		fetch(&b.addresses[0], min(count, batchSize), lines)
	}
}

// Slice asks for the start of a slice, up to some bytes.
func Slice[T any](s []T, mostBytes int) {
	if bytes := min(len(s)*int(unsafe.Sizeof(s[0])), mostBytes); bytes > 0 {
		start := uintptr(unsafe.Pointer(unsafe.SliceData(s)))
		fetch(&start, 1, (int(start%lineSize)+bytes+lineSize-1)/lineSize)
	}
}
