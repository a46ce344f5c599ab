package view

import (
	"strings"

	"tracetui/model"
)

// withCallName puts a raw system call's name in the place of "NR 0", and leaves the text of any other event as it is.
func (s *Session) withCallName(e model.Event, text string) string {
	numbered, isRaw := strings.CutPrefix(text, "NR ")
	if syscalls := s.Schedule.Syscalls; isRaw && syscalls.Named && syscalls.IsRaw(e) && syscalls.Number(e) >= 0 {
		_, rest, _ := strings.Cut(numbered, " ")
		if !syscalls.IsEnter(e) {
			rest = " " + rest
		}
		return syscalls.Name(e) + rest
	}
	return text
}

// EventText is what an event says, as people read it.
func (s *Session) EventText(e model.Event) string {
	return s.withCallName(e, string(e.AppendText(nil)))
}
