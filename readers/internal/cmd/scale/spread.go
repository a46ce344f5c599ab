package main

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/store"
	"tracetui/readers/internal/tracefmt"
)

var le = binary.LittleEndian

// A shape is where the records of one event have pids and CPU numbers, as offsets.
type shape struct {
	pids, cpus []int
	// woken is set for a wakeup, and prev, state and next for a switch.
	woken, prev, state, next *store.Field
}

func shapeOf(format *tracefmt.Format) (s shape) {
	offsets := func(names ...string) (found []int) {
		for _, name := range names {
			if field := format.Field(name); field != nil && field.Size == 4 {
				found = append(found, field.Offset)
			}
		}
		return found
	}
	s.pids = offsets("common_pid", "pid", "prev_pid", "next_pid", "parent_pid", "child_pid", "old_pid")
	s.cpus = offsets("cpu", "target_cpu", "orig_cpu", "dest_cpu")
	switch {
	case strings.HasPrefix(format.Name, "sched_wak"):
		s.woken = format.Field("pid")
	case format.Name == "sched_switch":
		s.prev, s.state, s.next = format.Field("prev_pid"), format.Field("prev_state"), format.Field("next_pid")
	}
	return s
}

// A renamer gives the threads of each slice pids of their own.
type renamer struct {
	names   map[int32]string  // by recorded pid
	pids    map[uint32]uint32 // of this slice
	asleep  map[uint32]bool
	given   uint32
	renamed map[int32]string
}

func (r *renamer) pid(recorded uint32) uint32 {
	if int32(recorded) <= 0 {
		return recorded
	}
	if r.pids[recorded] == 0 {
		r.given++
		if r.pids[recorded] = r.given; r.names[int32(recorded)] != "" {
			r.renamed[int32(r.given)] = r.names[int32(recorded)]
		}
	}
	return r.pids[recorded]
}

// follow notes who sleeps. If more threads are wanted, a wakeup goes to a new
// one: the old one then sleeps for good, and no interval of the scheduler is cut.
func (r *renamer) follow(s *shape, payload []byte, wantMore bool) {
	// The low bits of a state are the ways to sleep, and the others mark a preemption.
	const sleeping = 0xff
	value := func(f *store.Field) uint32 { return le.Uint32(payload[f.Offset:]) }
	switch {
	case s.prev != nil:
		r.asleep[value(s.prev)], r.asleep[value(s.next)] = value(s.state)&sleeping != 0, false
	case s.woken != nil:
		if r.asleep[value(s.woken)] && wantMore {
			delete(r.pids, value(s.woken))
		}
		r.asleep[value(s.woken)] = false
	}
}

// spread cuts a recording into slices of equal time, and plays them all at once, each on CPUs of its own.
func spread(raw *recording, cpus, threads int) error {
	width := raw.CPUs
	if cpus%width != 0 {
		return fmt.Errorf("%d CPUs are not a multiple of the recording's %d", cpus, width)
	}
	shapes := make([]shape, 1<<16)
	for _, format := range raw.Kernel.Formats {
		shapes[format.ID] = shapeOf(format)
	}
	r := renamer{names: raw.Names, renamed: map[int32]string{}}
	slices.SortStableFunc(raw.records, byTime)
	start, length := span(raw.records)
	step, current := length/uint64(cpus/width)+1, -1
	for i := range raw.records {
		record := &raw.records[i]
		if slice := int((record.Time - start) / step); slice != current {
			current, r.pids, r.asleep = slice, map[uint32]uint32{}, map[uint32]bool{}
		}
		record.Time -= uint64(current) * step
		record.cpu += current * width
		s, payload := &shapes[le.Uint16(record.Payload)], record.Payload
		r.follow(s, payload, int64(r.given)*int64(len(raw.records)) < int64(threads)*int64(i))
		for _, at := range s.pids {
			le.PutUint32(payload[at:], r.pid(le.Uint32(payload[at:])))
		}
		for _, at := range s.cpus {
			le.PutUint32(payload[at:], le.Uint32(payload[at:])+uint32(current*width))
		}
	}
	raw.CPUs = cpus
	raw.Names = r.renamed
	return nil
}
