package kernel

import (
	"slices"

	"tracetui/model"
)

// RestsAt reports whether the system call that a thread was in at a row waits for work, and not for a lock or for an answer.
// Where calls were not recorded, any sleep may. Requests must have been found.
func (s *Syscalls) RestsAt(thread model.Thread, row int) bool {
	index, _ := s.latest(thread, row+1)
	if s.nameAt(thread, index) == "" || s.Of(thread).At(index).Exit >= 0 && int(s.Of(thread).At(index).Exit) < row {
		return true
	}
	switch PurposeOf(s.nameAt(thread, index)) {
	case ForEvents, ForTime, ForChild:
		return true
	case ForData:
		_, isAnswer := slices.BinarySearch(s.requests.Get().answers(), s.Of(thread).At(index).Exit)
		return !isAnswer && !s.locksMutex(thread, index)
	}
	return false
}

// findAnswers lists in order the rows at which clients had their answers.
func (l *WorkList) findAnswers() (rows []int32) {
	for i := range l.Whole.Len() {
		if w := l.Whole.At(i); w.Side == Client {
			rows = append(rows, w.StopRow)
		}
	}
	slices.Sort(rows)
	return rows
}
