package tables

import (
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// descriptorKeys makes the keys fd and file, given an instance's descriptor and a row at which that was open.
func (s *Source) descriptorKeys(descriptor func(*query.Instance) (fd, row int32, ok bool)) []query.Key {
	syscalls := s.Schedule.Syscalls
	number := query.Key{Name: "fd", Unit: sheet.ID, Cell: func(in *query.Instance) sheet.Cell {
		fd, _, ok := descriptor(in)
		return sheet.Maybe(int64(fd), ok)
	}}
	file := query.TextKey("file", func(in *query.Instance) string {
		if fd, row, ok := descriptor(in); ok {
			return syscalls.UsesIndex.Get().FileName(in.Thread, fd, row)
		}
		return ""
	})
	file.Needs = []scan.Need{syscalls.UsesIndex}
	file.IfEmpty = "the trace does not name every file: tracetui record names those that stay open, and the syscalls events of Linux 6.19 or later those that are opened"
	return []query.Key{number, file}
}

func (s *Source) descriptorDetails() []string {
	if s.Schedule.Syscalls.TellsFiles() {
		return []string{"fd", "file"}
	}
	return []string{"fd"}
}
