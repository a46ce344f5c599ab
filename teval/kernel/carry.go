package kernel

// A file that does not fit in memory is gone through in windows. Each is given the few earlier
// events from which the indexes learn again what state everything was in when it began.

import (
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval/scan"
)

// CarryNeeds lists the indexes that RowsToCarry reads.
func (d *Delays) CarryNeeds() []scan.Need {
	return []scan.Need{d.Timers.schedule.Timelines, d.Timers.schedule.Syscalls.Calls, d.Timers.Expiries}
}

// RowsToCarry adds to some rows those that put the threads, the CPUs and the timers in the state that they have at a time.
// It may add some that are not before that time, and -1.
func (d *Delays) RowsToCarry(rows []int32, ts int64) []int32 {
	s := d.Timers.schedule
	for _, history := range s.AllHistories() {
		if history.Len() == 0 || history.diedBefore(ts) {
			continue
		}
		rows = history.appendLatest(rows, ts)
		if _, first := history.Start(0); s.isForked(history) {
			rows = append(rows, first)
		}
	}
	ends := s.threadEnds()
	for _, fork := range s.trace.Forks() {
		if end := ends[fork.Child]; !end.isTold || end.ts >= ts {
			rows = s.Syscalls.appendCallAround(append(rows, int32(fork.Row)), fork.Parent, fork.Row)
		}
	}
	for cpu := range s.cpus {
		history := s.CPUHistory(cpu)
		if i := search(history.Len(), ts-1, history.Start); history.Len() > 0 {
			// Its thread may have been renamed since it got the CPU.
			_, since := history.Start(i)
			if named := s.trace.NamedAt(history.Holder(i), s.trace.Search(ts)-1); named > since {
				rows = append(rows, named)
			}
		}
		// A loss begins a stretch that has no event.
		for i, row := search(history.Len(), ts-1, history.Start), int32(noRow); i > 0 && row == noRow; i-- {
			_, row = history.Start(i)
			rows = append(rows, row)
		}
	}
	return d.Timers.appendPending(s.appendDeaths(rows, ts), int32(s.trace.Search(ts)))
}

// appendCallAround adds the call that a thread was in at a row. That of a fork tells a thread from a process.
func (s *Syscalls) appendCallAround(rows []int32, thread model.Thread, row int) []int32 {
	if index, inside := s.latest(thread, row); inside {
		call := s.Of(thread).At(index)
		return append(rows, call.Enter, max(call.Exit, noRow))
	}
	return rows
}

// appendLatest adds the events that began a living thread's state at a time, and the state before it.
func (h History) appendLatest(rows []int32, ts int64) []int32 {
	const wholeStretches = 2
	at := search(h.Len(), ts-1, h.Start)
	// The waking that begins one of its next waits may have found it still running.
	for i, wholes := min(at+wholeStretches, h.Len()-1), 0; i >= 0 && wholes < wholeStretches; i-- {
		s := h.stretches.At(i)
		rows = append(rows, int32(s.start.row()), int32(h.timelines.startRow(s)))
		if i <= at && s.flags&moved == 0 {
			wholes++
		}
	}
	return rows
}

func (h History) diedBefore(ts int64) bool {
	last := h.stretches.Last()
	return last != nil && last.begun == Dead && h.timelines.startOf(last.stamp) < ts
}

// appendDeaths adds the exit of each dead thread that the rows name, which would otherwise seem to live on.
func (s *Schedule) appendDeaths(rows []int32, ts int64) []int32 {
	d, named, buried := s.newDecoder(), new(step), map[model.Thread]bool{}
	isStep := scan.SetOf(s.types)
	for i := 0; i < len(rows); i++ {
		if rows[i] == noRow || !isStep.Has(s.trace.Event(int(rows[i]))) || !d.decode(s.trace.Event(int(rows[i])), named) {
			continue
		}
		for _, thread := range [...]model.Thread{named.prev, named.thread} {
			if history := s.History(thread); history.diedBefore(ts) && !buried[thread] {
				buried[thread] = true
				rows = append(rows, int32(history.stretches.Last().start.row()))
			}
		}
	}
	return rows
}

// appendPending adds the arming of each timer that is yet to fire at a row, and all of each expiry whose entry or wakeup is among the rows.
// It also adds those that tie the timers' clocks to the trace's.
func (t *Timers) appendPending(rows []int32, cut int32) []int32 {
	slices.Sort(rows)
	known, index := rows, t.Expiries.Get()
	for i := range index.all {
		x := &index.all[i]
		if x.Row >= cut || x.ExitRow >= cut || holds(known, x.Row) || x.WakeRow != noRow && holds(known, x.WakeRow) {
			rows = append(rows, x.Row, max(x.ExitRow, noRow))
			if x.ArmRow != noRow && x.ArmRow < cut {
				rows = t.appendArming(rows, x.ArmRow, x.originRow)
			}
		}
	}
	for _, sure := range index.sure {
		rows = append(rows, sure.row, max(index.at(int(sure.row)).ExitRow, noRow))
	}
	for _, armed := range index.armed {
		rows = t.appendArming(rows, armed.row, armed.originRow)
	}
	return rows
}

// appendArming adds an arming. A timer that armed itself again has its owner from the first arming, by way of the callback that did so.
func (t *Timers) appendArming(rows []int32, row, origin int32) []int32 {
	if origin == row {
		return append(rows, row)
	}
	all, cpu := t.All(), t.schedule.trace.Event(int(row)).CPU()
	later := sort.Search(len(all), func(i int) bool { return all[i].Row > row })
	for _, x := range slices.Backward(all[:later]) {
		if t.entry(x).CPU() == cpu {
			return append(rows, origin, x.Row, max(x.ExitRow, noRow), row)
		}
	}
	return append(rows, row)
}

func holds(sorted []int32, row int32) bool {
	_, found := slices.BinarySearch(sorted, row)
	return found
}

// excuseCarried forgets the switches that seem to be missing among carried events, as all the others between those are.
func (m *machine) excuseCarried() {
	m.inCarried, m.switches, m.contradictions = false, 0, 0
	for i := range m.threads {
		m.threads[i].unseenIns, m.threads[i].unseenOuts = 0, 0
	}
}

// FollowsSomeTasks reports whether the switches show that only some tasks were recorded. Which ones is then inferred from the trace.
func (s *Schedule) FollowsSomeTasks() bool { return s.Timelines.Get().partial }
