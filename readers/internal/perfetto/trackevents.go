package perfetto

import (
	"cmp"
	"fmt"
	"strconv"

	"tracetui/internal/store"
	"tracetui/readers/internal/marks"
	"tracetui/readers/internal/perfetto/proto"
)

// lostName stands for one that was interned in a packet that is lost.
const lostName = "[unknown]"

func roleOf(e *trackEvent, t *track) store.Role {
	// The oldest writers have no tracks, and their events are their thread's.
	ofThread := t.IsThread || t.UUID == 0 && e.state.thread.TID != 0
	switch {
	case e.Type == proto.Begin && ofThread:
		return store.SliceBegin
	case e.Type == proto.Begin:
		return store.AsyncBegin
	case e.Type == proto.End && ofThread:
		return store.SliceEnd
	case e.Type == proto.End:
		return store.AsyncEnd
	case e.Type == proto.Instant:
		return store.Instant
	case e.Type == proto.Count:
		return store.Counter
	}
	return marks.RoleOf(e.Legacy.Phase)
}

func (r *trackReader) store(e *trackEvent, t *track) {
	task, thread := r.threadOf(e, t)
	role, interned := roleOf(e, t), e.state.lookup
	name := e.Name(interned)
	r.category = e.AppendCategories(r.category[:0], interned)
	switch {
	case e.Type == proto.Count:
		r.addCount(e, t, e.Value, thread)
	case role == store.Counter:
		r.addSeries(e, name, task.PID, thread)
	default:
		r.beginRecord(e, t, role, name, task.PID)
		r.arguments.Each(&e.TrackEvent, interned, func(name, value []byte, isNumber bool) bool {
			r.record.AddArgument(r.types[role], name, value, !isNumber)
			return !r.record.IsFull()
		})
		r.endRecord(e, role, thread)
	}
	if !e.HasCounters {
		return
	}
	for uuid, value := range e.Counters(e.state.defaults.Counters) {
		if counter := r.track(uuid); counter != nil && !counter.IsBuiltIn {
			r.addCount(e, counter, value, thread)
		}
	}
}

func (r *trackReader) beginRecord(e *trackEvent, t *track, role store.Role, name []byte, pid int64) {
	isLegacy, legacy := e.Type == 0, &e.Legacy
	switch {
	case e.Type == proto.End:
		// It closes the innermost span of its track, whatever it calls it.
		name = nil
	case len(name) == 0 && (role == store.SliceBegin || role == store.AsyncBegin):
		name = []byte(lostName)
	}
	r.record.Begin(clip(name))
	switch value := r.value[:0]; {
	case role == store.Slice:
		r.value = strconv.AppendInt(value, legacy.Duration*1000, 10)
		r.record.Add(&marks.Duration, r.value)
	case role == store.NoRole && legacy.Phase != 0:
		r.record.Add(&marks.Phase, []byte{legacy.Phase})
	case role != store.AsyncBegin && role != store.AsyncEnd:
	case isLegacy:
		r.value = appendCookie(value, legacy, pid, r.category)
		r.record.Add(&marks.Cookie, r.value)
	default:
		r.value = strconv.AppendUint(value, t.UUID, 10)
		r.record.Add(&marks.Cookie, r.value)
	}
	if !t.IsThread {
		r.value = append(r.value[:0], clip(t.Name)...)
		r.record.Add(&marks.Track, r.value)
	}
	r.record.Add(&marks.Category, r.category)
}

// clip keeps a long text, which may be interned once and used often, from taking longer than it can be stored.
func clip[T string | []byte](text T) T { return text[:min(len(text), proto.MaxText)] }

// appendCookie gives what a legacy span's two ends share, as Trace Event JSON has it.
func appendCookie(cookie []byte, legacy *proto.Legacy, pid int64, category []byte) []byte {
	cookie = strconv.AppendUint(append(cookie, "0x"...), legacy.ID, 16)
	if legacy.IsLocal {
		cookie = strconv.AppendInt(append(cookie, '@'), pid, 10)
	}
	for _, part := range [...][]byte{legacy.Scope, category} {
		if len(part) > 0 {
			cookie = append(append(cookie, '/'), part...)
		}
	}
	return cookie
}

func (r *trackReader) endRecord(e *trackEvent, role store.Role, thread int32) {
	r.record.EndText()
	r.add(e.time, r.noCPU, r.types[role].ID, thread, r.record.Payload())
}

func (r *trackReader) addCount(e *trackEvent, t *track, n proto.Number, thread int32) {
	if t.IsIncremental {
		total, known := e.state.totals[t.UUID]
		n = proto.Number{Whole: total.Whole + n.Whole, Float: total.Float + n.Float, IsFloat: total.IsFloat || n.IsFloat}
		if known || r.hold(mapEntryBytes) {
			put(&e.state.totals, t.UUID, n)
		}
	}
	if n.IsFloat {
		r.value = strconv.AppendFloat(r.value[:0], (n.Float+float64(n.Whole))*float64(t.Unit), 'g', -1, 64)
	} else {
		r.value = strconv.AppendInt(r.value[:0], n.Whole*t.Unit, 10)
	}
	if r.name = append(r.name[:0], clip(t.Name)...); t.Name == "" {
		r.name = fmt.Appendf(r.name, "track %d", t.UUID)
	}
	r.addCounter(e, counterKey{t.UUID, cmp.Or(t.owner.TID, t.owner.PID)}, r.value, thread)
}

// addSeries adds a legacy counter, which has a series for each argument.
func (r *trackReader) addSeries(e *trackEvent, name []byte, pid int64, thread int32) {
	r.arguments.Each(&e.TrackEvent, e.state.lookup, func(series, value []byte, isNumber bool) bool {
		if r.name = append(r.name[:0], clip(name)...); e.Legacy.ID != 0 {
			r.name = fmt.Appendf(r.name, "[%#x]", e.Legacy.ID)
		}
		if string(series) != "value" && string(series) != string(name) {
			r.name = append(append(r.name, ' '), clip(series)...)
		}
		if isNumber {
			r.addCounter(e, counterKey{pid: pid}, value, thread)
		}
		return r.err == nil
	})
}

// A counterKey tells apart the counters of one name.
type counterKey struct {
	track uint64
	pid   int64
}

// addCounter takes the name in r.name. Where two counters have it, the later one's says whose it is.
func (r *trackReader) addCounter(e *trackEvent, key counterKey, value []byte, thread int32) {
	for _, suffix := range [...]string{" (pid %[1]d)", " (track %[2]d)"} {
		first, known := r.counters[string(r.name)]
		if !known && r.hold(mapEntryBytes+len(r.name)) {
			r.counters[string(r.name)] = key
		}
		if !known || first == key {
			break
		}
		r.name = fmt.Appendf(r.name, suffix, key.pid, key.track)
	}
	r.record.Begin(r.name)
	r.record.Add(&marks.Value, value)
	r.endRecord(e, store.Counter, thread)
}
