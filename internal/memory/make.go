package memory

import (
	"sync"
	"unsafe"
)

// largeAllocation is the least that could use up much of the margin between two looks of a Guard.
const largeAllocation = 2 << 20

// allocating is held while room is made. That keeps two large allocations from counting on the same bytes, and lets other work wait.
var allocating sync.Mutex

// Make is make([]T, n) for a slice that grows with the trace. Under a Guard, it panics with
// a *Shortage if that does not fit, which spares its many callers an error of their own.
func Make[T any](n int) (s []T) {
	bytes := int64(n) * int64(unsafe.Sizeof(s[0]))
	if bytes < largeAllocation || !isGuarding() {
		return make([]T, n)
	}
	allocating.Lock()
	defer allocating.Unlock()
	if _, shortage := makeRoom(bytes); shortage != nil {
		panic(shortage)
	}
	return make([]T, n)
}

// Append is append by way of Make.
func Append[T any](s []T, element T) []T {
	if len(s) == cap(s) {
		s = append(Make[T](len(s) + len(s)/4 + 64)[:0], s...)
	}
	return append(s, element)
}

// CheckEvery is called at each step of a long loop that allocates a little at a time, and cannot be cancelled.
// Every so often it does what Make does.
func CheckEvery(step int) {
	const stepsBetweenLooks = 1 << 13
	if step%stepsBetweenLooks != stepsBetweenLooks-1 || !isGuarding() {
		return
	}
	if _, shortage := look(); shortage != nil {
		panic(shortage)
	}
}

// Filled is Make with every element set to a value.
func Filled[T any](n int, value T) []T {
	s := Make[T](n)
	for i := range s {
		s[i] = value
	}
	return s
}

// Concat is slices.Concat by way of Make. Of no elements it makes nil.
func Concat[T any](parts ...[]T) []T {
	n := 0
	for _, part := range parts {
		n += len(part)
	}
	if n == 0 {
		return nil
	}
	joined := Make[T](n)[:0]
	for _, part := range parts {
		joined = append(joined, part...)
	}
	return joined
}
