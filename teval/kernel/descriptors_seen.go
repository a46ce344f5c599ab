package kernel

// A descriptor's number is reused, so what /proc said of it holds only as far as the events show that it stayed open.

import (
	"sort"
	"strings"
)

// IsNameless reports whether /proc's name for a file gives only its kind, as for an eventfd or a socket with no address.
func IsNameless(name string) bool {
	return strings.HasPrefix(name, "anon_inode:") || strings.HasPrefix(name, "socket:[")
}

type processFD struct{ tgid, fd int32 }

// A sighting is a reading of a descriptor, which was made between two rows.
type sighting struct {
	first, last int32
	name        string
}

func (u *Uses) listSightings() {
	// Of several readings that agreed, only the start of the first and the end of the last are stored.
	const longestReading = 1_000_000
	trace := u.syscalls.trace
	start, end := trace.Info().Start, trace.Info().End
	u.sightings = map[processFD][]sighting{}
	for _, file := range trace.System().Files {
		key := processFD{file.TGID, file.FD}
		add := func(from, to int64) {
			if from >= start && to <= end {
				// Events give a TCP socket's addresses alone.
				seen := sighting{int32(max(trace.Search(from)-1, 0)), int32(trace.Search(to)), strings.TrimPrefix(file.Name, "tcp ")}
				u.sightings[key] = append(u.sightings[key], seen)
			}
		}
		if file.From < start && file.To > end {
			add(start, end)
		}
		add(file.From, min(file.To, file.From+longestReading))
		add(max(file.From, file.To-longestReading), file.To)
	}
}

// seenName returns what /proc said of the file that a descriptor stood for at a row, or "".
func (t *descriptorTable) seenName(fd, row int32) string {
	if len(t.uses.sightings) == 0 || len(t.threads) == 0 {
		return ""
	}
	trace := t.uses.syscalls.trace
	tgid, _ := trace.TGID(t.threads[0])
	all := t.uses.sightings[processFD{int32(tgid), fd}]
	next := sort.Search(len(all), func(i int) bool { return all[i].first >= row })
	before, after := t.around(fd, row)
	for _, seen := range all[max(next-1, 0):min(next+1, len(all))] {
		first, last := min(seen.first, row), max(seen.last, row)
		changed := before.verb != noVerb && before.row > first || after.verb != noVerb && after.row <= last
		// The pid may have been another process's when it was read.
		isOwn := trace.ThreadAt(tgid, trace.Event(int(first))) == trace.ThreadAt(tgid, trace.Event(int(last)))
		if isOwn && !changed && !t.swept(fd, first+1, last) && !lostBetween(trace, first, last) {
			return seen.name
		}
	}
	return ""
}
