// Package prefetch asks the processor for memory that will soon be read.
//
// With many CPUs and threads, nearly every record and every thread's state is out of the
// processor's cache when its turn comes. Reading it early in plain Go was turned down: the
// processor waits for such a read, and only its own instruction lets other work go on meanwhile.
package prefetch

import "unsafe"

// lineSize is the bytes that the processor fetches at once.
const lineSize = 64

// batchSize is a power of two.
const batchSize = 256

// A Batch gathers addresses, as a call for each would cost more than it saves.
// They are only hints: one that is nil or stale is harmless, and a full Batch forgets its oldest.
type Batch struct {
	count     uint
	addresses [batchSize]uintptr
}

func (b *Batch) add(address uintptr) {
	b.addresses[b.count%batchSize] = address
	b.count++
}

// Add adds the cache line in which a value begins.
func Add[T any](b *Batch, value *T) { b.add(uintptr(unsafe.Pointer(value))) }

// AddTwoLines adds the next line too.
func AddTwoLines[T any](b *Batch, value *T) {
	b.add(uintptr(unsafe.Pointer(value)))
	b.add(uintptr(unsafe.Pointer(value)) + lineSize)
}

// AddEnd adds the place after a slice's last element.
func AddEnd[T any](b *Batch, s []T) {
	b.add(uintptr(unsafe.Pointer(unsafe.SliceData(s))) + uintptr(len(s))*unsafe.Sizeof(s[0]))
}

// AddSlice adds the start of a slice. The processor follows a longer one by itself.
func AddSlice[T any](b *Batch, s []T) {
	const mostBytes = 16 * lineSize
	start := uintptr(unsafe.Pointer(unsafe.SliceData(s)))
	end := start + min(uintptr(len(s))*unsafe.Sizeof(s[0]), mostBytes)
	for line := start &^ (lineSize - 1); line < end; line += lineSize {
		b.add(line)
	}
}

// Fetch asks for all that was added, without waiting for it, and empties the Batch.
func (b *Batch) Fetch() {
	if b.count > 0 {
		fetch(&b.addresses[0], min(b.count, batchSize))
		b.count = 0
	}
}
