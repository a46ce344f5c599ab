package tracejson

import (
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"tracetui/internal/store"
	"tracetui/internal/units"
)

// mapEntryBytes is about what a map takes for a key and a value, beyond their text.
const mapEntryBytes = 96

// A loader turns entries into events.
type loader struct {
	b       *store.Builder
	w       *store.Writer
	stream  store.StreamID
	types   [len(roles)]*eventType
	threads threads
	// counters holds the first process that had each counter.
	counters map[string]string
	// open holds the names of the async slices that have begun, by cookie.
	open map[string][]string
	// mostOpen is the size of open for which memory has been reserved.
	mostOpen, nowOpen int

	record        record
	objects       objectReader
	name, scratch []byte

	events                 int
	origin, earliest, last int64
	held                   int64 // bytes that the budget has yet to hear of

	untimed, endless, valueless tally
}

func newLoader(b *store.Builder) (l *loader, err error) {
	l = &loader{b: b, w: b.NewWriter(), threads: newThreads(), counters: map[string]string{}, open: map[string][]string{}}
	for role := range l.types {
		if l.types[role], err = newEventType(b, store.Role(role)); err != nil {
			return nil, err
		}
	}
	l.stream, err = b.Stream("", store.NoCPU)
	return l, err
}

func (l *loader) take(e *entry) error {
	if e.afterDamage {
		l.markLoss()
	}
	time, timed := nanoseconds(e.values[timeMember])
	switch {
	case e.empty: // it spares a writer the thought of the first or last comma
	case e.phase() == 'M':
		l.takeMetadata(e)
	case e.phase() == 0 || !timed:
		l.untimed.add(e.number)
	default:
		if err := l.noteTime(time); err != nil {
			return err
		}
		if e.phase() == 'C' {
			l.addCounters(e, time)
		} else {
			l.addEvent(e, time)
		}
	}
	if held := l.held + l.threads.held; held > 0 {
		l.held, l.threads.held = 0, 0
		return l.b.Reserve(held)
	}
	return nil
}

// noteTime makes the first time in the file the origin: a stream cannot be searched for the earliest.
func (l *loader) noteTime(time int64) error {
	if l.events > 0 {
		l.earliest = min(l.earliest, time)
		return nil
	}
	l.origin, l.earliest = time, time
	return l.b.SetOrigin(time)
}

// originMisled reports whether the part to load would have been another, had it counted from the earliest event.
func (l *loader) originMisled() bool {
	from, to := l.b.Window()
	if err := l.b.SetOrigin(l.earliest); err != nil {
		return true
	}
	trueFrom, trueTo := l.b.Window()
	return from != trueFrom || to != trueTo
}

// markLoss keeps a begin from being paired with the end of another slice.
func (l *loader) markLoss() {
	if l.events > 0 {
		l.b.AddGap(store.Gap{Stream: l.stream, Time: l.last + 1})
	}
}

func (l *loader) takeMetadata(e *entry) {
	l.objects.each(e.values[argsMember], func(argument []byte, value jsontext.Value) {
		if string(argument) == "name" {
			l.threads.name(e, string(appendPlain(nil, value)))
		}
	})
}

func (l *loader) addEvent(e *entry, time int64) {
	role := roleOf(e.phase())
	l.record.begin(e.values[nameMember])
	switch role {
	case store.Slice:
		if duration, ok := nanoseconds(e.values[durationMember]); ok && duration >= 0 {
			l.scratch = strconv.AppendInt(l.scratch[:0], duration, 10)
			l.record.add(&durationField, l.scratch)
		} else {
			l.endless.add(e.number)
			role = store.Instant
		}
	case store.AsyncBegin:
		cookie := l.cookie(e)
		l.beginAsync(cookie, e.values[nameMember])
		l.record.add(&cookieField, cookie)
	case store.AsyncEnd:
		cookie := l.cookie(e)
		l.record.begin(l.endAsync(cookie, e.values[nameMember]))
		l.record.add(&cookieField, cookie)
	case store.NoRole:
		l.record.add(&phaseField, e.values[phaseMember])
	}
	l.record.add(&categoryField, e.values[categoryMember])
	t := l.types[role]
	l.objects.each(e.values[argsMember], func(name []byte, value jsontext.Value) { l.addArgument(t, name, value) })
	l.emit(e, time, t)
}

func (l *loader) addArgument(t *eventType, name []byte, value jsontext.Value) {
	l.scratch = appendPlain(l.scratch[:0], value)
	switch value.Kind() {
	case 'n':
		return
	case '{', '[':
		// It has been read once, so it is valid.
		_ = (*jsontext.Value)(&l.scratch).Compact(lenient...)
	}
	if field := t.argument(name, value); field != nil {
		l.record.add(field, l.scratch)
	} else {
		l.record.show(string(name), l.scratch)
	}
}

func (l *loader) emit(e *entry, time int64, t *eventType) {
	l.w.Add(time, l.stream, t.id, l.threads.of(e), l.record.payload())
	l.events++
	l.last = time
}

// addCounters adds an event for each series that an entry has a value for.
func (l *loader) addCounters(e *entry, time int64) {
	before := l.events
	l.objects.each(e.values[argsMember], func(series []byte, value jsontext.Value) {
		l.scratch = appendPlain(l.scratch[:0], value)
		if number := jsontext.Value(l.scratch); number.Kind() != '0' || !number.IsValid() {
			return
		}
		l.record.begin(l.counterName(e, series))
		l.record.add(&valueField, l.scratch)
		l.record.add(&categoryField, e.values[categoryMember])
		l.emit(e, time, l.types[store.Counter])
	})
	if l.events == before {
		l.valueless.add(e.number)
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

func (l *loader) finish(afterDamage bool) {
	if afterDamage {
		l.markLoss()
	}
	l.threads.note(l.b)
}

func (l *loader) faults() (faults []string) {
	if l.events > 0 && l.originMisled() {
		clock := units.Clock{}
		faults = append(faults, fmt.Sprintf("the part to load counts from %s, the event that is written first; the earliest is at %s", clock.Time(l.origin), clock.Time(l.earliest)))
	}
	faults = l.untimed.appendTo(faults, "skipped", "with no phase or no time")
	faults = l.valueless.appendTo(faults, "skipped", "of a counter with no number")
	return l.endless.appendTo(faults, "made instants of", "of phase X with no duration")
}
