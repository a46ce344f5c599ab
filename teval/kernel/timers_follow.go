package kernel

import (
	"math"
	"slices"

	"tracetui/internal/memory"
	"tracetui/model"
	"tracetui/teval/scan"
)

// An arming is what is known of a timer that is yet to fire.
type arming struct {
	soft, hard     int64
	row, originRow int32
	owner          model.Thread
	timed          bool
}

// A firing is a CPU's latest callback, after which the timer may arm itself again.
type firing struct {
	timer       int64
	interrupted model.Thread
	expiry      *Expiry
	// offset is the trace's clock less the timer's.
	offset int64
}

// A timerFollower is the only reader of the timers' events.
type timerFollower struct {
	*Timers
	*expiryIndex
	nested *flattener
	clock  timerClock
	latest []firing // by CPU
	// resumed is when the machine last came back from a suspend.
	resumed int64
	// lastArmed has the timer that each thread armed since its last wakeup, where timers have fleeting numbers.
	lastArmed map[model.Thread]int64
}

func (t *Timers) startFollowing() (*expiryIndex, scan.Consumer) {
	s := t.schedule
	f := &timerFollower{
		Timers: t,
		// With room for all, pointers to expiries stay good.
		expiryIndex: &expiryIndex{all: memory.Make[Expiry](scan.Count(t.callbacks.Entries))[:0], armed: map[int64]arming{}},
		nested:      s.Interrupts.newFlattener(),
		clock:       newTimerClock(s.trace),
		lastArmed:   map[model.Thread]int64{},
		latest:      make([]firing, s.cpus),
		resumed:     math.MinInt64,
	}
	var steps dispatcher
	// A window in which no timer fires must still hand on those that are armed.
	steps.on(t.arms, f.arm)
	if steps.on(t.callbacks.Entries, f.enter) {
		steps.on(t.callbacks.Exits, f.leave)
		steps.on(s.Wakes, f.wake)
		steps.on(scan.Types(s.trace, "suspend_resume"), f.resume)
		steps.on(s.tracedSwitches(), f.handOver)
		steps.on(slices.Concat(s.Interrupts.Handlers[Vector].Exits, s.Interrupts.Handlers[Device].Exits), f.clock.endPasses)
	}
	f.inCallback, f.sure = f.nested.done, f.clock.sure
	return f.expiryIndex, steps.consumer(f.lose, nil)
}

func (f *timerFollower) arm(e model.Event) {
	id, _ := f.id.Int(e)
	next := arming{row: int32(e.Row()), originRow: int32(e.Row())}
	next.soft, next.timed = f.soft.Int(e)
	next.hard, _ = f.hard.Int(e)
	flags, flagged := f.flags.Int(e)
	inInterrupt := flags&(inHardIRQ|inSoftIRQ) != 0
	last := f.latest[e.CPU()]
	justFired := last.expiry != nil && last.timer == id && last.interrupted == e.Thread()
	switch {
	case justFired && (inInterrupt || !flagged && f.Function(e) != sleepTimer):
		// A periodic timer stays with whoever armed it first.
		next.owner = last.expiry.Owner
		if last.expiry.originRow != noRow {
			next.originRow = last.expiry.originRow
		}
	case !inInterrupt && f.schedule.IsTask(e.Thread()):
		next.owner = e.Thread()
	}
	f.armed[id] = next
	f.noteSleeper(e, id, next)
}

func (f *timerFollower) enter(e model.Event) {
	id, _ := f.id.Int(e)
	if f.callbacks.Exits == nil {
		f.nested.forget(e.CPU())
	} else if x := f.open(e.CPU(), id); x != nil {
		x.ExitRow = Reentered
	}
	f.nested.enter(Timer, e)
	x := Expiry{Row: int32(e.Row()), ExitRow: Unfinished, ArmRow: noRow, originRow: noRow, WakeRow: noRow}
	var offset int64
	if now, readsClock := f.now.Int(e); readsClock && f.TellsLateness() {
		offset = f.clock.offset(e, now, f.isHard(e))
	}
	if armed, known := f.armed[id]; known {
		delete(f.armed, id)
		f.attach(&x, armed, offset)
	}
	f.all = append(f.all, x)
	f.latest[e.CPU()] = firing{id, e.Thread(), &f.all[len(f.all)-1], offset}
}

// attach gives an expiry what its arming tells.
func (f *timerFollower) attach(x *Expiry, armed arming, offset int64) {
	x.ArmRow, x.originRow, x.Owner = armed.row, armed.originRow, armed.owner
	if _, readsClock := f.now.Int(f.entry(*x)); readsClock && f.TellsLateness() && armed.timed {
		f.time(x, armed, offset)
	}
}

// time leaves out a timer that fell due while the machine was suspended. Nothing held that one up, and the trace's clock may have stood still.
func (f *timerFollower) time(x *Expiry, armed arming, offset int64) {
	set, fired := f.schedule.trace.Event(int(armed.row)).Time(), f.entry(*x).Time()
	// A sleep until a time gone by is not delayed by what passed before it began.
	asked := min(max(armed.soft+offset, set), fired)
	if asked >= f.resumed {
		x.Asked, x.Due = asked, max(armed.hard+offset, asked)
		x.Late, x.Timed = max(fired-x.Due, 0), true
	}
}

func (f *timerFollower) resume(e model.Event) {
	if phaseOf(e).restartsClocks() {
		f.resumed = e.Time()
	}
}

// isHard reports whether a callback that is open runs in a hard interrupt. Only one that does can land on another.
func (f *timerFollower) isHard(e model.Event) bool {
	flags, _ := f.flags.Int(e)
	return flags&inHardIRQ != 0 || len(f.nested.open[e.CPU()]) > 1
}

// open returns the expiry of a timer whose callback a CPU is in, or nil.
func (f *timerFollower) open(cpu int, id int64) *Expiry {
	for _, a := range f.nested.open[cpu] {
		if a.id != id {
			continue
		}
		if latest := f.latest[cpu].expiry; latest != nil && latest.Row == a.entry {
			return latest
		}
		return f.at(int(a.entry))
	}
	return nil
}

func (f *timerFollower) leave(e model.Event) {
	id, _ := f.id.Int(e)
	var x *Expiry
	if depth := f.nested.left(Timer, e); depth >= 0 {
		x = f.open(e.CPU(), f.nested.open[e.CPU()][depth].id)
	}
	if x == nil {
		f.strayExits = append(f.strayExits, int32(e.Row()))
		return
	}
	entry := f.entry(*x)
	x.ExitRow = int32(e.Row())
	if e.Time() < entry.Time() {
		x.ExitRow = Reversed
	}
	if f.now.Of(entry) != nil {
		f.clock.leaveCallback(e, f.isHard(e))
	}
	f.latest[e.CPU()] = firing{timer: id, interrupted: e.Thread(), expiry: x}
	f.nested.leave(Timer, e)
}

// wake notes a sleeper. The tick and the kernel's other timers wake threads too, but none that asked for a time.
func (f *timerFollower) wake(e model.Event) {
	open := f.nested.open[e.CPU()]
	if len(open) == 0 && len(f.lastArmed) == 0 {
		return
	}
	pid, _ := f.pid.Int(e)
	woken := f.schedule.trace.ThreadAt(int(pid), e)
	// A timer that was armed before a wakeup is not that of the next sleep.
	defer delete(f.lastArmed, woken)
	if len(open) == 0 {
		return
	}
	x := f.open(e.CPU(), open[len(open)-1].id)
	if latest := f.latest[e.CPU()]; latest.expiry == x && x.ArmRow == noRow {
		f.findArming(woken, latest)
	}
	if x.WakeRow != noRow || !f.schedule.IsTask(woken) {
		return
	}
	if woken != x.Owner {
		function := f.Function(f.entry(*x))
		if !slices.Contains(sharedTimers, function) && (function != sleepTimer || x.Owner != model.NoThread) {
			return
		}
	}
	x.Owner, x.WakeRow = woken, int32(e.Row())
}

func (f *timerFollower) handOver(e model.Event) {
	f.clock.endPasses(e)
	if f.callbacks.Exits == nil {
		f.nested.forget(e.CPU())
	}
	f.nested.handOver(e)
}

func (f *timerFollower) lose(gap model.Gap) {
	for _, a := range f.nested.lose(gap) {
		f.at(int(a.entry)).ExitRow = Forgotten
	}
	clear(f.armed)
	clear(f.lastArmed)
	clear(f.latest)
	clear(f.clock.cpus)
}
