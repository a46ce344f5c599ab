package tables

import (
	"context"

	"tracetui/teval/query"
	"tracetui/teval/scan"
)

// A Nature is what the duration of a table's instances means for their thread.
type Nature uint8

// The natures. Where several instances show one loss, the later nature describes it better.
const (
	NotJudged   Nature = iota
	Call               // a time in the kernel, which may be work or a rest
	Sleep              // a rest, unless something held the thread up. An instance's Item is the index of its stretch
	Work               // something that the thread was to get done
	LockWait           // a loss, all of it
	MemoryStall        // the same. The first key in Alike gives the kind of stall
	Delay              // the same, and somebody else had the CPU
	Transfer           // a device's work for the thread. The first key in Alike names the device
)

// Among says whose instances are compared with each other.
type Among uint8

// The circles of threads.
const (
	SameThread Among = iota
	SamePool         // those whose names differ only in numbers
	SameProcess
	AllThreads
)

// Judging is all that a table declares for its instances to yield findings.
type Judging struct {
	Nature Nature
	// Of names the instances, in the plural.
	Of string
	// Says follows the name of an instance's thread in a sentence. In it, {} stands for the duration, and {key} for a key.
	// {place} is where the thread slept and {app} is whose thread it is, each with the words that lead to it, or else nothing.
	Says string
	// Alike lists the keys that instances must agree in to be compared, Among which threads.
	Alike []string
	Among Among

	// Only is a filter on the instances that are judged.
	Only string
	// Asks is a filter on those in which every sleep is for an answer, and AsksSays their Says.
	Asks, AsksSays string
	// Late, if set, is a filter on those that missed their deadline. No other is then a fault.
	Late string
	// Apart is a filter on those that are no one thread's time.
	Apart string
	// Deadline names the key that says how long an instance may take, and Expected the one that says when it should have begun.
	Deadline, Expected string
	// OverdueSays is Says for one that began later than that. Its duration then counts from when it should have.
	OverdueSays string
	// AreCycles is set if they follow the beat of their thread.
	AreCycles bool

	// Marked is set if a program marked the instances, and Seen if a person sees them end. Those that are only Marked have the key name.
	Marked, Seen bool
	// Patient is set if nothing shows that anybody waits for an instance.
	Patient bool
	// Probes is set if a latency tracer's thread stands in for a real-time one.
	Probes bool
}

// A Judged is a table that can yield findings. It has no Set if the trace lacks its events.
type Judged struct {
	Judging
	query.Scope
	// Events are those to record for it.
	Events []string
}

// Judged builds all such tables in one pass, which meets some other needs too.
func (s *Source) Judged(ctx context.Context, needs ...scan.Need) ([]Judged, error) {
	var all []Judged
	var builders []builder
	var places []int
	for _, d := range definitions {
		if d.judging.Nature == NotJudged {
			continue
		}
		table := s.describe(d)
		if table.Lacks == "" {
			builders, places = append(builders, builder{Source: s, query: query.Query{Table: d.name}}), append(places, len(all))
		}
		all = append(all, Judged{Judging: d.judging, Scope: query.Scope{Table: table}, Events: d.events})
	}
	err := s.build(ctx, builders, needs, func(i int, scope query.Scope) error {
		all[places[i]].Scope = scope
		return nil
	})
	return all, err
}
