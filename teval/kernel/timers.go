package kernel

// An hrtimer has two times. Its owner asked for the soft one, and allowed the
// kernel to put it off until the hard one: the difference is slack. Both are on
// the timer's own clock, which is seldom the trace's. The expiry event's field
// now reads that clock, and so ties the two together.

import (
	"cmp"
	"slices"

	"tracetui/model"
	"tracetui/teval/scan"
)

// An Expiry is the firing of a timer whose arming was recorded.
type Expiry struct {
	// Asked and Due are the soft and the hard time, on the trace's clock. They mean something only if Timed.
	Asked, Due int64
	// Late is how long after its hard time the kernel took the timer up, by the timer's own clock.
	Late int64
	// Row enters the callback, and ArmRow armed the timer.
	Row, ArmRow int32
	// Owner is the thread that the timer woke, or else the one that armed it. A timer that only interrupts arm has none.
	Owner model.Thread
	// WakeRow is the event with which it woke its owner, or -1.
	WakeRow int32
	// Timed is false for wheel timers: they count jiffies, whose length a trace does not tell.
	Timed bool
}

// Timers follows timers from their arming to their expiry.
type Timers struct {
	// Expiries is in the order of rows.
	Expiries *scan.Index[[]Expiry]

	trace                         *model.Trace
	schedule                      *Schedule
	arms, entries, exits          []*model.Type
	id, function, soft, hard, now scan.Field
	woken, flags                  scan.Field
}

func newTimers(trace *model.Trace, s *Schedule) *Timers {
	t := &Timers{
		trace:    trace,
		schedule: s,
		arms:     scan.Types(trace, "hrtimer_start", "timer_start"),
		entries:  scan.Types(trace, "hrtimer_expire_entry", "timer_expire_entry"),
		exits:    scan.Types(trace, "hrtimer_expire_exit", "timer_expire_exit"),
	}
	both := slices.Concat(t.arms, t.entries)
	t.id = scan.FieldOf(both, "hrtimer", "timer")
	t.function = scan.FieldOf(both, "function")
	t.flags = scan.FieldOf(both, "common_flags")
	t.soft = scan.FieldOf(scan.Types(trace, "hrtimer_start"), "softexpires", "expires")
	t.hard = scan.FieldOf(scan.Types(trace, "hrtimer_start"), "expires", "softexpires")
	t.now = scan.FieldOf(scan.Types(trace, "hrtimer_expire_entry"), "now")
	t.woken = scan.FieldOf(s.Wakes, "pid")
	t.Expiries = scan.NewIndex(trace, t.startFollowing)
	return t
}

// At returns the expiry whose callback an event enters.
func (t *Timers) At(row int) (Expiry, bool) {
	all := *t.Expiries.Get()
	i, found := slices.BinarySearchFunc(all, row, func(x Expiry, row int) int { return cmp.Compare(int(x.Row), row) })
	if !found {
		return Expiry{}, false
	}
	return all[i], true
}

// InSoftIRQ reports whether a callback ran in the timers' softirq, which on PREEMPT_RT is a thread that can be kept waiting.
func (t *Timers) InSoftIRQ(x Expiry) bool {
	flags, _ := t.flags.Int(t.trace.Event(int(x.Row)))
	return flags&(inHardIRQ|inSoftIRQ) == inSoftIRQ
}

// Slack is the part of the time until its callback that a timer's owner allowed.
func (t *Timers) Slack(x Expiry) int64 {
	return max(min(x.Due, t.trace.Event(int(x.Row)).Time())-x.Asked, 0)
}

// Arrival returns the switch that gave a CPU to the sleeper that a timer woke, or false if that was not seen.
func (t *Timers) Arrival(x Expiry) (ts int64, row int32, seen bool) {
	if x.WakeRow == noRow || !x.Timed {
		return 0, noRow, false
	}
	history := t.schedule.History(x.Owner)
	i := t.schedule.StretchIndex(x.Owner, t.trace.Event(int(x.WakeRow)).Time())
	// Events may share a time, so the wait is told by the row that began it.
	for i > 0 && startRow(history, i) > x.WakeRow {
		i--
	}
	if i >= history.Len() || startRow(history, i) != x.WakeRow {
		return 0, noRow, false
	}
	for ; i < history.Len(); i++ {
		state, _ := history.State(i)
		if !state.WaitsForCPU() {
			ts, row = history.Start(i)
			return ts, row, state == Running && row != noRow
		}
	}
	return 0, noRow, false
}

func startRow(history History, i int) int32 {
	_, row := history.Start(i)
	return row
}

// An arming is what is known of a timer since it was last started.
type arming struct {
	soft, hard int64
	row        int32 // or -1, once it has fired
	owner      model.Thread
	timed      bool
}

// A firing is what is known of one CPU's latest expiry.
type firing struct {
	timer int64
	// open is the index of the expiry whose callback is running, plus 1.
	open int
	// A timer interrupt reads its clock once, for all its timers. That reading is now, and offset is the trace's clock less it.
	now, offset int64
}

type timerFollower struct {
	*Timers
	expiries        []Expiry
	armed           map[int64]arming
	cpus            []firing
	isArm, isEntry  scan.TypeSet
	isExit          scan.TypeSet
	sharesTheClock  bool
	countsTicksOnly bool
}

func (t *Timers) startFollowing() (*[]Expiry, scan.Consumer) {
	info := t.trace.Info()
	f := &timerFollower{
		Timers:          t,
		armed:           map[int64]arming{},
		cpus:            make([]firing, info.CPUs),
		isArm:           scan.SetOf(t.arms),
		isEntry:         scan.SetOf(t.entries),
		isExit:          scan.SetOf(t.exits),
		sharesTheClock:  info.Clock == "mono",
		countsTicksOnly: info.Ticks,
	}
	consumer := scan.Consumer{Step: f.step, Gap: f.lose}
	if t.arms != nil && t.entries != nil {
		consumer.Types = slices.Concat(t.arms, t.entries, t.exits, t.schedule.Wakes)
	}
	return &f.expiries, consumer
}

func (f *timerFollower) step(e model.Event) {
	if e.CPU() < 0 {
		return
	}
	cpu := &f.cpus[e.CPU()]
	switch {
	case f.isArm.Has(e):
		f.arm(e, cpu)
	case f.isEntry.Has(e):
		f.fire(e, cpu)
	case f.isExit.Has(e):
		cpu.open = 0
	case cpu.open > 0:
		f.wake(e, &f.expiries[cpu.open-1])
	}
}

func (f *timerFollower) lose(model.Gap) {
	clear(f.armed)
	clear(f.cpus)
}

func (f *timerFollower) arm(e model.Event, cpu *firing) {
	id, _ := f.id.Int(e)
	next := arming{row: int32(e.Row())}
	next.soft, next.timed = f.soft.Int(e)
	next.hard, _ = f.hard.Int(e)
	flags, flagged := f.flags.Int(e)
	inInterrupt := flags&(inHardIRQ|inSoftIRQ) != 0
	switch {
	case id == cpu.timer && (inInterrupt || !flagged && f.Function(e) != sleepTimer):
		// It arms itself again.
		next.owner = f.armed[id].owner
	case !inInterrupt && f.schedule.IsTask(e.Thread()):
		next.owner = e.Thread()
	}
	f.armed[id] = next
}

// sleepTimer is the callback of nanosleep, poll and every other call with a timeout.
const sleepTimer = "hrtimer_wakeup"

// Function names the callback of the timer that an event arms or fires.
func (t *Timers) Function(e model.Event) string { return t.function.Text(e) }

func (f *timerFollower) fire(e model.Event, cpu *firing) {
	id, _ := f.id.Int(e)
	cpu.timer, cpu.open = id, 0
	now, readsClock := f.now.Int(e)
	if readsClock && now != cpu.now {
		cpu.now, cpu.offset = now, f.offset(e, now)
	}
	armed, known := f.armed[id]
	if !known || armed.row == noRow {
		return
	}
	x := Expiry{Row: int32(e.Row()), ArmRow: armed.row, Owner: armed.owner, WakeRow: noRow}
	if armed.timed && readsClock && !f.countsTicksOnly {
		// A sleep until a time gone by is not delayed by what passed before it began.
		set := f.trace.Event(int(armed.row)).Time()
		x.Timed = true
		x.Asked = min(max(armed.soft+cpu.offset, set), e.Time())
		x.Due = max(armed.hard+cpu.offset, x.Asked)
		x.Late = max(now-armed.hard, 0)
	}
	armed.row = noRow
	f.armed[id] = armed
	f.expiries = append(f.expiries, x)
	cpu.open = len(f.expiries)
}

// offset ties a timer's clock to the trace's. Unless they are the same, it is too large by the
// fraction of a microsecond between the kernel's reading and its first event.
func (f *timerFollower) offset(e model.Event, now int64) int64 {
	const otherClock = 1e9
	gap := e.Time() - now
	if f.sharesTheClock && gap >= 0 && gap < otherClock {
		return 0
	}
	return gap
}

// wake notes a sleeper. The tick and the kernel's other timers wake threads too, but none that asked for a time.
func (f *timerFollower) wake(e model.Event, x *Expiry) {
	if x.WakeRow != noRow {
		return
	}
	pid, _ := f.woken.Int(e)
	woken := f.trace.ThreadAt(int(pid), e)
	if f.schedule.IsTask(woken) && (woken == x.Owner || isUserTimer(f.Function(f.trace.Event(int(x.Row))))) {
		x.Owner, x.WakeRow = woken, int32(e.Row())
	}
}

// isUserTimer tells the timers that one thread may arm for another.
func isUserTimer(function string) bool {
	return slices.Contains([]string{"timerfd_tmrproc", "posix_timer_fn", "it_real_fn", "timerlat_irq"}, function)
}
