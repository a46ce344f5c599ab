package kernel

import (
	"context"
	"math"

	"tracetui/internal/chunked"
	"tracetui/internal/memory"
	"tracetui/internal/parallel"
	"tracetui/model"
	"tracetui/teval/scan"
)

// A machine follows the state of every thread and CPU. No other code does: tables and lanes read its timelines.
type machine struct {
	*timelines
	source *Source
	// now never steps back, though a CPU's clock may.
	now        int64
	stamp      stamp   // of the step that it is taking
	lastStep   []int64 // by CPU
	lastGapRow moment
	// lastIdle is the greatest thread that is no task.
	lastIdle     model.Thread
	hasWakeupToo bool
	exits        []model.Exit // those still to come
	// inCarried is set until the events that were carried into a window are behind it.
	inCarried bool
}

func (s *Source) startMachine() (*timelines, scan.Consumer) {
	info := s.trace.Info()
	t := &timelines{
		trace:   s.trace,
		threads: memory.Make[threadTimeline](s.trace.Threads()),
		cpus:    make([]chunked.List[cpuStretch], info.CPUs),
		bases:   make([]int64, parallel.Pieces(s.trace.Len(), 1<<baseBits)),
		times:   []int64{s.start},
		retimed: map[moment]int64{},
		wakings: map[int32]int32{},
	}
	m := &machine{
		timelines: t, source: s,
		now: s.start, lastStep: make([]int64, info.CPUs), lastGapRow: noRow,
		hasWakeupToo: scan.Types(s.trace, "sched_wakeup") != nil,
		exits:        s.exits(),
		inCarried:    s.trace.CarriedRows() > 0,
	}
	for i := range t.bases {
		t.bases[i] = s.trace.Event(i << baseBits).Time()
	}
	for s.trace.IsIdle(m.lastIdle + 1) {
		m.lastIdle++
	}
	for cpu := range t.cpus {
		// Until its first switch is seen, nobody is known to have a CPU.
		m.cpus[cpu].Append(cpuStretch{stamp: rowless(traceStart)})
	}
	d, next := s.newDecoder(), new(step)
	follow := func(e model.Event) {
		if d.decode(e, next) {
			m.step(next)
		}
	}
	consumer := scan.Consumer{Step: follow, Gap: m.lose, Finish: m.finish}
	if s.Switches != nil {
		consumer.Types = s.types
	}
	return t, consumer
}

func (m *machine) step(s *step) {
	if m.inCarried && int(s.row) >= m.trace.CarriedRows() {
		m.excuseCarried()
	}
	if len(m.exits) > 0 {
		m.exitBefore(s.ts)
	}
	if s.ts < m.now || s.announced {
		m.retimed[moment(s.row)] = max(m.now, s.ts)
	}
	m.now = max(m.now, s.ts)
	m.stamp = stamp{moment(s.row), uint32(min(uint64(m.now-m.bases[s.row>>baseBits]), farOffset))}
	if s.cpu >= 0 {
		m.lastStep[s.cpu] = m.now
	}
	switch s.kind {
	case switchStep:
		m.switchOut(s)
		m.switchIn(s)
	case wakingStep, wakeupStep:
		m.wake(s)
	case migrateStep:
		m.migrate(s)
	case execStep:
		m.exec(s)
	}
}

func (m *machine) isTask(thread model.Thread) bool { return thread > m.lastIdle }

// last returns a thread's latest stretch, or nil.
func (m *machine) last(t *threadTimeline) *threadStretch {
	last := t.stretches.Last()
	if m.lastGapRow != noRow && last != nil && last.start < m.lastGapRow {
		m.doubtAcrossGap(t, last)
	}
	return last
}

// doubtAcrossGap gives up a state that an event on any CPU could have ended. Running is ended by a loss on its own CPU only.
func (m *machine) doubtAcrossGap(t *threadTimeline, last *threadStretch) {
	if last.flags&doubted == 0 && last.begun != Dead && (last.begun != Running || last.cpu < 0) {
		t.doubt(lost)
	}
}

// doubt marks the latest state as unknown, with all its parts.
func (t *threadTimeline) doubt(why stretchFlags) {
	for i := t.stretches.Len() - 1; i >= 0; i-- {
		s := t.stretches.At(i)
		s.flags |= why
		if s.flags&moved == 0 {
			return
		}
	}
}

func (m *machine) begin(t *threadTimeline, state State, cpu int16, flags stretchFlags) {
	t.stretches.Append(threadStretch{stamp: m.stamp, cpu: cpu, begun: state, flags: flags})
}

func (m *machine) switchOut(s *step) {
	m.switches++
	fromStart := false
	if s.cpu >= 0 && s.prev != model.NoThread {
		fromStart = m.confirmHolder(s)
	}
	if !m.isTask(s.prev) {
		m.idleLeaves = m.idleLeaves || s.prev != model.NoThread
		return
	}
	t := &m.threads[s.prev]
	if last := m.last(t); last == nil || last.state() != Running || last.cpu != s.cpu {
		// Its switch-in was not seen, so neither was the end of its last state.
		m.contradict(s.prev, last)
		since := rowless(traceStart)
		if !fromStart {
			since = m.stampAt(m.now)
		}
		t.early = 0
		t.stretches.Append(threadStretch{stamp: since, cpu: s.cpu, begun: Running})
	}
	m.begin(t, s.state, s.cpu, placed|switchedOut)
}

// contradict ends the belief in a thread's latest state, and in its having a CPU.
func (m *machine) contradict(thread model.Thread, last *threadStretch) {
	if last == nil || last.state() == Unknown || last.begun == Dead {
		return
	}
	t := &m.threads[thread]
	t.doubt(contradicted)
	if last.begun != Running {
		return
	}
	t.unseenOuts++
	if last.cpu < 0 {
		return
	}
	if current := m.cpus[last.cpu].Last(); current.given == thread {
		current.contradict()
	}
}

// confirmHolder checks that the thread which leaves a CPU is the one that got it. It reports whether it has had it from the start.
func (m *machine) confirmHolder(s *step) (fromStart bool) {
	cpus := &m.cpus[s.cpu]
	current := cpus.Last()
	switch {
	case current.given == s.prev:
		return false
	case cpus.Len() == 1 && m.source.Whole && m.lastGapRow == noRow && m.threads[s.prev].stretches.Len() == 0:
		// With nothing lost, whoever leaves first has been there from the start, unless it was seen elsewhere.
		current.given = s.prev
		return true
	case current.given == model.NoThread:
		return false
	}
	m.contradictions++
	m.threads[s.prev].unseenIns++
	believed := current.holder()
	current.contradict()
	if last := m.last(&m.threads[believed]); last != nil && last.state() == Running && last.cpu == s.cpu {
		m.contradict(believed, last)
	}
	return false
}

func (m *machine) switchIn(s *step) {
	if m.isTask(s.thread) {
		m.resume(s)
	}
	if s.cpu >= 0 {
		m.cpus[s.cpu].Append(cpuStretch{m.stamp, s.thread})
	}
}

func (m *machine) resume(s *step) {
	t := &m.threads[s.thread]
	switch last := m.last(t); {
	case last == nil:
	case last.state() == Running:
		m.contradict(s.thread, last)
	case last.begun == Runnable && last.flags&placed == 0:
		last.cpu = s.cpu
	case last.state().Asleep() && m.wasWokenEarly(t):
		// It was woken on its way to sleep, and so only ever waited for a CPU.
		m.wakings[int32(last.start)] = t.early - 1
		t.stretches.Append(threadStretch{stamp: last.stamp, cpu: s.cpu, begun: Runnable, flags: placed | wokenEarly})
	}
	t.early = 0
	m.begin(t, Running, s.cpu, placed)
}

// exec hands the CPU of a thread that is not its process's first to the pid that it takes over.
func (m *machine) exec(s *step) {
	t := &m.threads[s.prev]
	if last := m.last(t); s.prev != s.thread && last != nil && last.state() == Running {
		m.begin(t, Dead, s.cpu, placed)
		m.switchIn(s)
	}
}

// lose ends what is known of a CPU at its last step before a gap.
func (m *machine) lose(gap model.Gap) {
	for cpu := range m.cpus {
		current := *m.cpus[cpu].Last()
		if gap.CPU >= 0 && cpu != gap.CPU || current.given == model.NoThread {
			continue
		}
		until := m.stampAt(max(m.lastStep[cpu], m.time(current.start)))
		m.cpus[cpu].Append(cpuStretch{stamp: until})
		t := &m.threads[current.holder()]
		if last := t.stretches.Last(); last != nil && last.state() == Running && int(last.cpu) == cpu {
			t.stretches.Append(threadStretch{stamp: until, cpu: -1, flags: lost})
		}
	}
	m.lastGapRow = moment(gap.Row)
}

func (m *machine) finish(ctx context.Context) error {
	if m.inCarried {
		m.excuseCarried()
	}
	m.exitBefore(math.MaxInt64)
	if m.lastGapRow != noRow {
		for thread := range m.threads {
			m.last(&m.threads[thread])
		}
	}
	if m.source.Switches == nil {
		return nil
	}
	m.judgeCoverage()
	return m.adoptSoleThreads(ctx)
}
