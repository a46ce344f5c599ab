package kernel

import (
	"cmp"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/scan"
)

// An Expiry is one firing of a timer.
//
// An hrtimer has two times. Its owner asked for the soft one, and allowed the
// kernel to put it off until the hard one: the difference is slack.
type Expiry struct {
	// Asked and Due are the soft and the hard time on the trace's clock, and Late is from Due to the callback.
	// They mean something only if Timed.
	Asked, Due, Late int64
	// Row enters the callback. ExitRow leaves it, or is one of the reasons why a Syscall has no exit.
	Row, ExitRow int32
	// ArmRow armed the timer, or is -1. originRow differs from it for a timer that arms itself again: it is the first arming.
	ArmRow, originRow int32
	// Owner is the thread that the timer woke, or else the one that armed it. A timer that only interrupts arm has none.
	Owner model.Thread
	// WakeRow is the event with which it woke its owner, or -1.
	WakeRow int32
	// Timed is false if the arming was not recorded, if it fell due in a suspend, and for wheel timers: they count jiffies, whose length a trace does not tell.
	Timed bool
}

// Timers knows every timer from its arming to the end of its callback.
type Timers struct {
	Expiries *scan.Index[expiryIndex]

	schedule                  *Schedule
	callbacks                 *Handler
	arms                      []*model.Type
	id, function, flags, mode scan.Field
	soft, hard, now, pid      scan.Field
}

type expiryIndex struct {
	all []Expiry // by Row
	// strayExits are the rows that leave a callback whose entry was not seen.
	strayExits []int32
	inCallback stretchesByCPU
	// armed has the timers that are yet to fire, by their address.
	armed map[int64]arming
	// sure is that of the timerClock.
	sure map[int64]sureOffset
}

func newTimerHandler(trace *model.Trace) *Handler {
	entries := scan.Types(trace, "hrtimer_expire_entry", "timer_expire_entry")
	exits := scan.Types(trace, "hrtimer_expire_exit", "timer_expire_exit")
	return newHandler(entries, exits, []string{"hrtimer", "timer"}, []string{"function"})
}

func newTimers(s *Schedule) *Timers {
	t := &Timers{schedule: s, callbacks: s.Interrupts.Handlers[Timer], arms: scan.Types(s.trace, "hrtimer_start", "timer_start")}
	all := slices.Concat(t.arms, t.callbacks.Entries, t.callbacks.Exits)
	t.id = scan.FieldOf(all, "hrtimer", "timer")
	t.function = scan.FieldOf(all, "function")
	t.flags = scan.FieldOf(all, "common_flags")
	t.mode = scan.FieldOf(t.arms, "mode")
	t.soft = scan.FieldOf(scan.Types(s.trace, "hrtimer_start"), "softexpires", "expires")
	t.hard = scan.FieldOf(scan.Types(s.trace, "hrtimer_start"), "expires", "softexpires")
	t.now = scan.FieldOf(t.TimedEntries(), "now")
	t.pid = scan.FieldOf(s.Wakes, "pid")
	t.Expiries = scan.NewIndex(s.trace, t.startFollowing)
	return t
}

// TimedEntries lists the events that enter the callbacks of hrtimers.
func (t *Timers) TimedEntries() []*model.Type {
	return scan.Types(t.schedule.trace, "hrtimer_expire_entry")
}

// TellsLateness reports whether any expiry can be Timed.
func (t *Timers) TellsLateness() bool {
	return t.hard != nil && t.now != nil && !t.schedule.trace.Info().Ticks
}

// All lists the expiries in the order of their rows. The caller must not change them.
func (t *Timers) All() []Expiry { return t.Expiries.Get().all }

// StrayExits lists the events that leave a callback whose entry was not recorded.
func (t *Timers) StrayExits() []int32 { return t.Expiries.Get().strayExits }

// At returns the expiry whose callback an event enters.
func (t *Timers) At(row int) (Expiry, bool) {
	if x := t.Expiries.Get().at(row); x != nil {
		return *x, true
	}
	return Expiry{}, false
}

func (index *expiryIndex) at(row int) *Expiry {
	i, found := slices.BinarySearchFunc(index.all, row, func(x Expiry, row int) int { return cmp.Compare(int(x.Row), row) })
	if !found {
		return nil
	}
	return &index.all[i]
}

// Function names the callback of the timer that an event arms or fires.
func (t *Timers) Function(e model.Event) string { return t.function.Text(e) }

// sleepTimer is the callback of nanosleep, poll and every other call with a timeout.
const sleepTimer = "hrtimer_wakeup"

// sharedTimers are the callbacks of the timers that one thread may arm for another.
var sharedTimers = []string{"timerfd_tmrproc", "posix_timer_fn", "it_real_fn", "alarmtimer_fired", "timerlat_irq"}

func isTickTimer(function string) bool { return strings.HasPrefix(function, "tick_") }

func (t *Timers) entry(x Expiry) model.Event { return t.schedule.trace.Event(int(x.Row)) }

// InSoftIRQ reports whether a callback ran in the timers' softirq, which on PREEMPT_RT is a thread that can be kept waiting.
func (t *Timers) InSoftIRQ(x Expiry) bool {
	flags, _ := t.flags.Int(t.entry(x))
	return flags&(inHardIRQ|inSoftIRQ) == inSoftIRQ
}

// Slack is the part of the time until its callback that a timer's owner allowed.
func (t *Timers) Slack(x Expiry) int64 { return max(min(x.Due, t.entry(x).Time())-x.Asked, 0) }

// Arrival returns the switch that gave a CPU to the sleeper that a timer woke, or false if that was not seen.
func (t *Timers) Arrival(x Expiry) (ts int64, row int32, seen bool) {
	if x.WakeRow == noRow || !x.Timed {
		return 0, noRow, false
	}
	history := t.schedule.History(x.Owner)
	i := t.schedule.StretchIndex(x.Owner, t.schedule.trace.Event(int(x.WakeRow)).Time())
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
