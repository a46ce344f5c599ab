// Package kernel holds every fact about Linux: what its events mean, and how they follow from each other.
// It is not promised to other programs.
//
// The packages above it ask it questions, such as who woke a thread, and name no event, field or
// kernel function for that. The one exception is a table that pairs events which nothing else reads.
//
// A new fact goes in the file of its subject, or in a new file named for it:
//
//	states of threads and CPUs    source.go reads the events, machine.go follows them, schedule.go and history.go answer
//	priorities                    priority.go, inheritance.go
//	interrupts and softirqs       handlers.go, nesting.go, interrupts.go
//	timers                        timers.go, timers_follow.go, timers_clock.go
//	who woke a thread             waker.go
//	who asked for what ran        origin.go answers from origin_index.go, ipis.go, workitems.go and the timers
//	system calls                  syscalls.go and the files named after it
//	what /proc said               system.go
//	what a sleep is for           sleepcall.go, futex.go, polling.go, signals.go, network.go, exchanges.go
//	limits on a share of the CPUs throttle.go
//	the rest                      cgroups.go, memory.go, noise.go, stacks.go, threadnames.go and so on
//
// A fact that follows from one event or one name is a function. One that needs the events before it is a
// [scan.Index], which is a field of [Schedule] or [Delays] and is read through their methods. Whoever
// calls those methods names the index among the needs of its scan, so that building it can be cancelled.
//
// A stretch is a time in one state, and a row is the number of an event, or -1 for none.
package kernel
