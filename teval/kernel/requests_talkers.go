package kernel

import (
	"tracetui/internal/chunked"
	"tracetui/model"
)

// A talker is a thread, and its place among its calls.
type talker struct {
	thread model.Thread
	calls  *chunked.List[Syscall]
	verbs  []verb
	next   int
	// row orders the next call among those of other threads.
	row int
	// waited adds up the time in calls that only wait, and polls counts the polls among them.
	waited int64
	polls  int32
}

// advance moves to the first call with a verb from next on.
func (t *talker) advance() bool {
	for ; t.next < len(t.verbs); t.next++ {
		switch call := *t.calls.At(t.next); t.verbs[t.next] {
		case noVerb:
			continue
		case writingData, sending, connecting, closing:
			// The answer can reach another thread before the call returns.
			t.row = call.firstRow()
		default:
			t.row = int(max(call.Enter, call.Exit))
		}
		return true
	}
	return false
}

// talkers is a heap by row.
type talkers []*talker

func (h talkers) Len() int           { return len(h) }
func (h talkers) Less(i, j int) bool { return h[i].row < h[j].row }
func (h talkers) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *talkers) Push(t any)        { *h = append(*h, t.(*talker)) }
func (h *talkers) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
