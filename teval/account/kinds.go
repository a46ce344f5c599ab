package account

import (
	"tracetui/model"
	"tracetui/teval/kernel"
)

// A Stretch is a thread's or a CPU's time in one state, with what caused it.
type Stretch struct {
	kernel.Stretch
	Kind Kind
	// Cause is, by state: the thread itself or what it was in, the interrupt, whoever
	// held the CPU, or the waker. For an unknown state it says what would have told.
	Cause string
	// By is the thread that Cause names, if it names one. For Spinning it is the thread that was spun for, if that is known.
	By model.Thread
	// Timer is the function of the timer that ended a sleep, if one did, and Disk the device that did.
	Timer, Disk string
	// Throttling is set for Throttled.
	kernel.Throttling
	// Behind is set in a path: what a thread did that led to the cause.
	Behind kernel.Origin
	// Wait is set in a path: the index of the wait that the stretch is a part of, or NoWait.
	Wait int
}

// A Kind is a sort of cause.
type Kind uint8

// The kinds, by the state that they are causes of.
const (
	Unrecorded Kind = iota

	OwnWork
	InCallee  // a span or a call inside the instance
	InSampled // a function, as samples estimate it
	InStall   // reclaim or compaction
	InFaults  // a burst of page faults
	Spinning  // it only waited for another thread

	ByInterrupt // it had the CPU, or waited for it

	BehindThread
	IdleCPU
	Throttled

	ForThread
	ForInterrupt
	OwnTimer
	Paused      // by the kernel, for using memory or dirtying pages too fast
	Polling     // a nap between two tries
	BeforeIssue // the disk did not have its request yet
	ForDisk
	ForTCPTimer
	ForQueuedPacket
	Stopped // by a signal, a debugger or the freezer
	NotWoken

	// These make up the time from when a timer was asked for.
	TimerSlack
	LateInterrupt
	LateSoftirq
	TimerHandler
	ClockSet // a thread set the clock of its timer back
)

// isInside reports whether a kind of running says what the thread was in.
func (k Kind) isInside() bool {
	return k == InCallee || k == InSampled || k == InStall || k == InFaults || k == Spinning
}

// isForPacket reports whether a kind of sleep was for a packet that the network had held back.
func (k Kind) isForPacket() bool { return k == ForTCPTimer || k == ForQueuedPacket }

// What a stretch gives as its cause when that is no thread or interrupt.
const (
	lacksSwitches  = "not recorded: add sched_switch"
	lacksWakeups   = "asleep or waiting for a CPU: add sched_waking"
	lacksThread    = "no thread: name one with --thread"
	lacksScheduler = "this format has no scheduler events"
	lacksNoise     = "not recorded: add the osnoise events"
	lostEvents     = "events were lost"
	notSeen        = "no switch of this thread was recorded"
	notYetSeen     = "before the thread first appears"
	noLongerSeen   = "after the thread's exit"
	notYetWoken    = "not woken by the end"
	unknownCause   = "unknown"
	pageFaults     = "page faults"
	spinning       = "spinning"
	beforeIssue    = "before the disk had its request"
	timerSlack     = "slack that it allowed"
	timerDelay     = "the interrupt's delay: "
	softDelay      = "the softirq's delay: "
	timerHandler   = "the timer's handler"
	betweenRuns    = "the switch, and the tracer's own work"
)
