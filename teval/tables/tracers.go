package tables

import (
	"context"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var timerlatTable = definition{
	name: "timerlat", measures: "timerlat's samples",
	instance:  "a sample of the timerlat tracer, which lasts its timer_latency",
	lacks:     "the timerlat tracer's samples",
	record:    []string{"trace-cmd record -p timerlat -e osnoise COMMAND"},
	supported: func(s *Source) bool { return s.Delays.Noise.Samples != nil && !s.Clock.Ticks },
	judging:   Judging{Nature: Delay, Of: "timerlat's samples", Says: "woke {} late", Only: `context == "thread"`, Probes: true},
	plan:      planTimerlat,
}

var osnoiseTable = definition{
	name: "osnoise", measures: "sources of noise",
	instance:  "a thread_noise, irq_noise, softirq_noise or nmi_noise event, which lasts its duration",
	lacks:     "the osnoise events",
	awaits:    []string{"thread_noise"},
	record:    []string{"trace-cmd record -p osnoise -e osnoise COMMAND"},
	supported: func(s *Source) bool { return s.Delays.Noise.Sources != nil && !s.Clock.Ticks },
	judging:   Judging{Nature: Delay, Of: "noise", Says: "was kept off its CPU for {}", Among: AllThreads, Probes: true, Patient: true},
	plan:      planOSNoise,
}

func planTimerlat(r *builder) (plan, error) {
	noise := r.Delays.Noise
	set := &query.Set{Keying: query.Keying{
		By:      []string{"cpu", "context"},
		Keys:    []query.Key{r.textOfEvent("context", noise.Context)},
		Details: []string{"seqnum"},
	}}
	return r.measuredEvents(set, noise.Samples, noise.Latency), nil
}

func planOSNoise(r *builder) (plan, error) {
	noise := r.Delays.Noise
	set := &query.Set{
		Keying: query.Keying{
			By:   []string{"cpu", "kind", "name"},
			Keys: []query.Key{r.textOfEvent("kind", noise.Kind), r.textOfEvent("name", noise.Name)},
		},
		Ownership: query.Ownership{OfCPU: everyInstance},
	}
	return r.measuredEvents(set, noise.Sources, noise.Duration), nil
}

func (s *Source) textOfEvent(name string, text func(model.Event) string) query.Key {
	return s.eventKey(name, sheet.Text, func(e model.Event) sheet.Cell { return sheet.TextCell(text(e)) })
}

// measuredEvents plans a table whose events each give the length of what they end.
func (s *Source) measuredEvents(set *query.Set, types []*model.Type, length func(model.Event) (int64, bool)) plan {
	var rows []int32
	unreadable := 0
	keep := func(e model.Event) {
		if _, known := length(e); known {
			rows = append(rows, int32(e.Row()))
		} else {
			unreadable++
		}
	}
	instance := func(i int) query.Instance {
		e := s.Trace.Event(int(rows[i]))
		took, _ := length(e)
		return query.Interval(e.Time()-took, e.Time(), rows[i], rows[i], e.Thread(), 0)
	}
	finish := func(context.Context) (*query.Set, error) {
		set.Whole, set.Ends = query.Generated(len(rows), instance), query.Ends{Starts: types, Stops: types, Instant: true}
		if unreadable > 0 {
			set.Notes = []string{units.Plural(unreadable, "event") + " gave no length, and are left out"}
		}
		return set, nil
	}
	return plan{[]scan.Need{scan.Consumer{Types: types, Step: keep}}, finish}
}
