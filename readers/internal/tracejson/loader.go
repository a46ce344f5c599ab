package tracejson

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"tracetui/internal/store"
	"tracetui/readers/internal/ftracetext"
	"tracetui/readers/internal/lines"
	"tracetui/readers/internal/marks"
)

const system = "json"

// mapEntryBytes is about what a map takes for a key and a value, beyond their text.
const mapEntryBytes = 96

// A loader turns entries into events.
type loader struct {
	b       *store.Builder
	w       *store.Writer
	stream  store.StreamID
	types   []*marks.Type // those of the roles, and then those of samples
	threads threads
	samples samples
	// counters holds the first process that had each counter.
	counters map[string]string

	record        marks.Record
	compact       jsontext.Value
	name, scratch []byte

	clocks
	kernel      ftracetext.Part
	kernelFault error

	events, eventsAtLoss int
	last                 int64
	// run counts the times that a begin or an end was earlier than the one written before it, which was at lastEnd.
	run, lastEnd int64
	held         int64 // bytes that the budget has yet to hear of

	untimed, endless, valueless, surplus lines.Tally
}

func newLoader(b *store.Builder, assumed timing) (l *loader, err error) {
	l = &loader{b: b, w: b.NewWriter(), threads: newThreads(), samples: newSamples(), counters: map[string]string{}, lastEnd: math.MinInt64}
	l.clocks = clocks{timing: assumed, ownStart: never, kernelStart: never}
	if l.types, err = marks.NewTypes(b, system); err != nil {
		return nil, err
	}
	l.stream, err = b.Stream("", store.NoCPU)
	return l, err
}

func (l *loader) take(e *entry) error {
	switch phase := e.phase(); {
	case e.empty: // it spares a writer the thought of the first or last comma
		return nil
	case phase == 'M':
		l.takeMetadata(e)
		return l.reserve()
	case phase == 0:
		l.untimed.Add(e.number)
		return nil
	case phase == 'C':
		return l.takeTimed(e, l.addCounters)
	case phase == 'P' && (e.values[frameMember] != nil || e.values[stackMember] != nil):
		return l.takeSample(e)
	}
	return l.takeTimed(e, l.addEvent)
}

func (l *loader) takeTimed(e *entry, add func(e *entry, time int64)) error {
	time, timed := nanoseconds(e.values[timeMember])
	if !timed {
		l.untimed.Add(e.number)
		return nil
	}
	time, err := l.ownTime(time)
	if err != nil {
		return err
	}
	add(e, time)
	return l.reserve()
}

func (l *loader) reserve() error {
	held := l.held + l.threads.held
	if held == 0 {
		return nil
	}
	l.held, l.threads.held = 0, 0
	return l.b.Reserve(held)
}

// markLoss keeps a begin from being paired with the end of another slice.
func (l *loader) markLoss() {
	if l.events > l.eventsAtLoss {
		l.b.AddGap(store.Gap{Stream: l.stream, Time: l.last + 1})
		l.eventsAtLoss = l.events
	}
}

func (l *loader) takeMetadata(e *entry) {
	if i := slices.IndexFunc(e.args, func(arg pair) bool { return string(arg.name) == "name" }); i >= 0 {
		l.threads.name(e, string(e.args[i].text))
	}
}

func (l *loader) addEvent(e *entry, time int64) {
	role := marks.RoleOf(e.phase())
	l.record.Begin(e.values[nameMember])
	switch role {
	case store.Slice:
		if duration, ok := nanoseconds(e.values[durationMember]); ok && duration >= 0 {
			l.record.Add(&marks.Duration, l.decimal(duration))
		} else {
			l.endless.Add(e.number)
			role = store.Instant
		}
	case store.AsyncBegin, store.AsyncEnd:
		l.scratch = e.appendCookie(l.scratch[:0])
		l.record.Add(&marks.Cookie, l.scratch)
	case store.NoRole:
		l.record.Add(&marks.Phase, e.values[phaseMember])
	}
	t := l.types[role]
	l.record.Add(&marks.Category, e.values[categoryMember])
	l.addArguments(t, e.args)
	l.record.EndText()
	switch role {
	case store.SliceBegin, store.SliceEnd, store.AsyncBegin, store.AsyncEnd:
		l.addRun(time)
	}
	l.emit(e, time, l.stream, t)
}

func (l *loader) addArguments(t *marks.Type, args []pair) {
	for _, arg := range args {
		text := arg.text
		if arg.isSpaced {
			l.compact = append(l.compact[:0], text...)
			// What is not quite JSON stays as it was written.
			_ = l.compact.Compact(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
			text = l.compact
		}
		l.record.AddArgument(t, arg.name, text, arg.first != '-' && arg.first-'0' > 9)
	}
}

// addRun keeps what sorting by time would lose: which of several begins at one time was written together with an end.
func (l *loader) addRun(time int64) {
	if time < l.lastEnd {
		l.run++
	}
	if l.lastEnd = time; l.run > 0 {
		l.record.Hide(&marks.Run, l.decimal(l.run))
	}
}

// decimal writes a number that is valid until the next.
func (l *loader) decimal(n int64) []byte {
	l.scratch = strconv.AppendInt(l.scratch[:0], n, 10)
	return l.scratch
}

func (l *loader) emit(e *entry, time int64, stream store.StreamID, t *marks.Type) {
	l.w.Add(time, stream, t.ID, l.threads.of(e), l.record.Payload())
	l.events++
	l.last = time
}

// addCounters adds an event for each series that an entry has a value for.
func (l *loader) addCounters(e *entry, time int64) {
	before := l.events
	for _, series := range e.args {
		if !marks.IsNumber(series.text) {
			continue
		}
		l.record.Begin(l.counterName(e, series.name))
		l.record.Add(&marks.Value, series.text)
		l.record.Add(&marks.Category, e.values[categoryMember])
		l.record.EndText()
		l.emit(e, time, l.stream, l.types[store.Counter])
	}
	if l.events == before {
		l.valueless.Add(e.number)
	}
}

// counterName has all that tells one counter from another: its name, id, series and, where two have it, process.
func (l *loader) counterName(e *entry, series []byte) []byte {
	name := append(l.name[:0], e.values[nameMember]...)
	if id := e.values[idMember]; len(id) > 0 && string(id) != "0x0" && string(id) != "0" {
		name = fmt.Appendf(name, "[%s]", id)
	}
	if len(series) > 0 && string(series) != "value" && string(series) != string(e.values[nameMember]) {
		name = append(append(name, ' '), series...)
	}
	pid := e.values[pidMember]
	if first, known := l.counters[string(name)]; !known {
		l.counters[string(name)] = string(pid)
		l.held += int64(mapEntryBytes + len(name) + len(pid))
	} else if first != string(pid) {
		name = fmt.Appendf(name, " (pid %s)", pid)
	}
	l.name = name
	return name
}

// describe tells the store what only the whole file shows.
func (l *loader) describe(form string) {
	l.threads.note(l.b)
	marks.SettleKinds(l.types)
	switch info := &l.b.Info; {
	case l.kernel.Events == 0:
		info.Format, info.Variant = "trace event JSON", form
	case l.events == 0:
		info.Format, info.Variant = "ftrace text", "systrace JSON"
	default:
		info.Format, info.Variant = "trace event JSON", "with ftrace text"
	}
}

func (l *loader) faults() []string {
	faults := l.clockFaults()
	if l.kernelFault != nil {
		faults = append(faults, "systemTraceEvents is not read: "+l.kernelFault.Error())
	}
	faults = appendFault(faults, l.untimed, "skipped", "with no phase or no time")
	faults = appendFault(faults, l.valueless, "skipped", "of a counter with no number")
	faults = appendFault(faults, l.surplus, "skipped", fmt.Sprintf("beyond %d kinds of sample", maxSampleTypes))
	return appendFault(faults, l.endless, "made instants of", "of phase X with no duration")
}
