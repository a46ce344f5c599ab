package schedule

import (
	"context"
	"slices"
	"sort"

	"tracetui/model"
)

// noRow marks a span that no event began.
const noRow = -1

// A span is a state that a thread is in until its next span.
type span struct {
	start int64
	row   int32 // the event that began it; for Runnable, the one that names the waker
	cpu   int16 // that it is on, waits for or left; -1 if unknown
	state State
	// placed is set once a waiting thread's CPU is certain: sched_waking gives only its old one.
	placed bool
}

// A turn is a thread's hold on a CPU, until the CPU's next turn.
type turn struct {
	start  int64
	row    int32
	thread model.Thread
}

// timelines holds the spans of every thread and the turns of every CPU.
type timelines struct {
	spans [][]span
	turns [][]turn
}

type builder struct {
	timelines
	*Source
	start int64
	// now never steps back, though a CPU's clock may.
	now        int64
	lastStep   []int64 // by CPU
	lastGapRow int32
	// early holds a sched_waking that found its thread still on a CPU; 0 if none, else the row + 1.
	early        []int32
	hasWakeupToo bool
}

func (s *Source) buildTimelines() *timelines {
	info := s.trace.Info()
	b := builder{
		timelines: timelines{make([][]span, s.trace.Threads()), make([][]turn, info.CPUs)},
		Source:    s, start: info.Start, now: info.Start, lastStep: make([]int64, info.CPUs), lastGapRow: noRow,
		early: make([]int32, s.trace.Threads()), hasWakeupToo: Types(s.trace, "sched_wakeup") != nil,
	}
	if s.Switches != nil {
		s.Replay(context.Background(), Switch|Wakes|Migrate|Exec, b.step, b.lose)
	}
	for thread := range b.spans {
		b.last(model.Thread(thread))
	}
	// Until its first switch is seen, nobody is known to have a CPU.
	for cpu, turns := range b.turns {
		if len(turns) == 0 || turns[0].start > b.start {
			b.turns[cpu] = slices.Insert(turns, 0, turn{b.start, noRow, model.NoThread})
		}
	}
	return &timelines{b.spans, b.turns}
}

func (b *builder) step(s *Step) {
	b.now = max(b.now, s.Event.Time())
	if s.CPU >= 0 {
		b.lastStep[s.CPU] = b.now
	}
	switch s.Kind {
	case Switch:
		b.switchOut(s)
		b.switchIn(s)
	case Waking, Wakeup:
		b.wake(s)
	case Migrate:
		b.migrate(s)
	case Exec:
		if last := b.last(s.Prev); s.Prev != s.Thread && last != nil && last.state == Running {
			b.push(s.Prev, s, Dead, s.CPU)
			b.switchIn(s)
		}
	}
}

// last returns a thread's latest span. A wait that events were lost in may have ended unseen, so it becomes Unknown.
func (b *builder) last(thread model.Thread) *span {
	spans := b.spans[thread]
	if len(spans) == 0 {
		return nil
	}
	last := &spans[len(spans)-1]
	if last.row < b.lastGapRow && last.state != Running && last.state != Dead {
		last.state = Unknown
	}
	return last
}

func (b *builder) push(thread model.Thread, s *Step, state State, cpu int) *span {
	b.spans[thread] = append(b.spans[thread], span{start: b.now, row: int32(s.Event.Row()), cpu: int16(cpu), state: state, placed: true})
	return &b.spans[thread][len(b.spans[thread])-1]
}

func (b *builder) isTask(thread model.Thread) bool {
	return thread != model.NoThread && !b.trace.IsIdle(thread)
}

func (b *builder) switchOut(s *Step) {
	since := b.now
	if s.CPU >= 0 && s.Prev != model.NoThread {
		since = b.confirmHolder(s)
	}
	if !b.isTask(s.Prev) {
		return
	}
	if last := b.last(s.Prev); last == nil || last.state != Running || int(last.cpu) != s.CPU {
		if last != nil {
			// Its switch-in was not seen, so neither was the end of its last state.
			last.state, since = Unknown, b.now
		}
		b.spans[s.Prev] = append(b.spans[s.Prev], span{start: since, row: noRow, cpu: int16(s.CPU), state: Running})
	}
	b.push(s.Prev, s, s.State, s.CPU)
}

// confirmHolder checks that the thread which leaves a CPU is the one that got it, and returns since when it is known to have had it.
func (b *builder) confirmHolder(s *Step) int64 {
	turns := b.turns[s.CPU]
	if len(turns) == 0 {
		// With nothing lost, whoever leaves first has been there from the start, unless it was seen elsewhere.
		if b.Whole && b.lastGapRow == noRow && b.last(s.Prev) == nil {
			b.turns[s.CPU] = append(turns, turn{b.start, noRow, s.Prev})
			return b.start
		}
		return b.now
	}
	if held := &turns[len(turns)-1]; held.thread != s.Prev {
		if last := b.last(held.thread); last != nil && last.state == Running && int(last.cpu) == s.CPU {
			last.state = Unknown
		}
		held.thread = model.NoThread
	}
	return b.now
}

func (b *builder) switchIn(s *Step) {
	if s.CPU >= 0 {
		b.turns[s.CPU] = append(b.turns[s.CPU], turn{b.now, int32(s.Event.Row()), s.Thread})
	}
	if !b.isTask(s.Thread) {
		return
	}
	switch last := b.last(s.Thread); {
	case last == nil:
	case last.state == Running:
		last.state = Unknown
	case last.state == Runnable && !last.placed:
		last.cpu = int16(s.CPU)
	case last.state.Asleep() && b.early[s.Thread] != 0:
		// It was woken on its way to sleep, and so only ever waited for a CPU.
		b.spans[s.Thread] = append(b.spans[s.Thread], span{last.start, b.early[s.Thread] - 1, int16(s.CPU), Runnable, true})
	}
	b.early[s.Thread] = 0
	b.push(s.Thread, s, Running, s.CPU)
}

func (b *builder) wake(s *Step) {
	if !b.isTask(s.Thread) {
		return
	}
	early := b.early[s.Thread]
	b.early[s.Thread] = 0
	switch last := b.last(s.Thread); {
	case last != nil && last.state == Running:
		if s.Kind == Waking {
			b.early[s.Thread] = int32(s.Event.Row()) + 1
		}
	case last != nil && last.state.WaitsForCPU():
		if s.Kind == Wakeup && !last.placed && s.Target >= 0 {
			last.cpu, last.placed = int16(s.Target), true
		}
	default:
		woken := b.push(s.Thread, s, Runnable, s.Target)
		woken.placed = s.Kind == Wakeup && s.Target >= 0
		if s.Kind == Wakeup && early > b.lastGapRow+1 {
			woken.row = early - 1
		}
	}
}

func (b *builder) migrate(s *Step) {
	last := b.last(s.Thread)
	if last == nil || !last.state.WaitsForCPU() || s.Target < 0 {
		return
	}
	// A move made by the waker, before it does anything else, is the choice of a CPU and not a change of one.
	if !last.placed && (b.hasWakeupToo || b.isWakersChoice(int(last.row), s)) {
		last.cpu, last.placed = int16(s.Target), !b.hasWakeupToo
		return
	}
	last.placed = true
	b.push(s.Thread, s, last.state, s.Target)
}

func (b *builder) isWakersChoice(wakeRow int, s *Step) bool {
	wake := b.trace.Event(wakeRow)
	if wake.CPU() != s.CPU || wake.PID() != s.Event.PID() {
		return false
	}
	return s.CPU < 0 || len(b.turns[s.CPU]) == 0 || int(b.turns[s.CPU][len(b.turns[s.CPU])-1].row) < wakeRow
}

// lose ends what is known of a CPU at its last step before a gap.
func (b *builder) lose(gap model.Gap) {
	b.lastGapRow = int32(gap.Row)
	for cpu, turns := range b.turns {
		if len(turns) == 0 || gap.CPU >= 0 && cpu != gap.CPU {
			continue
		}
		held := turns[len(turns)-1]
		if held.thread == model.NoThread {
			continue
		}
		until := max(b.lastStep[cpu], held.start)
		b.turns[cpu] = append(turns, turn{until, noRow, model.NoThread})
		if last := b.last(held.thread); last != nil && last.state == Running && int(last.cpu) == cpu {
			b.spans[held.thread] = append(b.spans[held.thread], span{start: max(until, last.start), row: noRow, cpu: -1})
		}
	}
}

// search returns the index of the last of some elements that starts at or before ts, or 0.
func search(count int, ts int64, start func(int) int64) int {
	return max(sort.Search(count, func(i int) bool { return start(i) > ts })-1, 0)
}

func turnAt(turns []turn, ts int64) int {
	return search(len(turns), ts, func(i int) int64 { return turns[i].start })
}
