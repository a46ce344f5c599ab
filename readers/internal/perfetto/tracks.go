package perfetto

import (
	"cmp"
	"maps"
	"slices"

	"tracetui/internal/store"
	"tracetui/readers/internal/marks"
	"tracetui/readers/internal/perfetto/proto"
)

// maxAncestors also ends a chain of parents that leads back to itself.
const maxAncestors = 64

// A trackReader stores track events, with which programs mark their work.
type trackReader struct {
	*loader
	types  []*marks.Type // by role
	tracks map[uint64]*track
	// waiting has the events that came before the description of their track, by track.
	waiting map[uint64][]trackEvent
	// active has the sequences that have had events since the last damage.
	active []*sequence
	// counters has the first counter that had each name.
	counters map[string]counterKey

	record                marks.Record
	arguments             proto.Arguments
	name, category, value []byte
}

type track struct {
	proto.Track
	// owner is the thread or process that the track is of, or lies under. It is known once the track is settled.
	owner   proto.Task
	settled bool
}

// A trackEvent is one with what its packet and its sequence add.
type trackEvent struct {
	proto.TrackEvent
	state  *state
	time   int64
	writer proto.Task
}

func newTrackReader(l *loader) *trackReader {
	// Track 0 is the whole trace's, and needs no description.
	r := &trackReader{loader: l, tracks: map[uint64]*track{0: {Track: proto.Track{Unit: 1}}}, counters: map[string]counterKey{}}
	var err error
	r.types, err = marks.NewTypes(l.b, "track_event", marks.Track, marks.RoleTrack)
	l.ok(err)
	return r
}

func (r *trackReader) describe(described proto.Track) {
	t := r.tracks[described.UUID]
	if t == nil {
		t = new(track)
		r.tracks[described.UUID] = t
		r.hold(3 * mapEntryBytes)
	}
	r.hold(max(len(described.Name)+len(described.Task.Name)-len(t.Name)-len(t.Task.Name), 0))
	described.Name = cmp.Or(described.Name, t.Name)
	*t = track{Track: described}
	if described.IsTask {
		r.tasks.describe(described.Task)
	}
}

// track returns one whose ancestors are all described, or nil.
func (r *trackReader) track(uuid uint64) *track {
	t := r.tracks[uuid]
	for above, steps := t, 0; above != nil && !t.settled; above, steps = r.tracks[above.Parent], steps+1 {
		t.owner, t.settled = above.Task, above.IsTask || above.Parent == 0 || steps == maxAncestors
	}
	if t == nil || !t.settled {
		return nil
	}
	return t
}

func (r *trackReader) event(s *sequence, p *proto.Packet, at moment) {
	decoded, whole := p.Data.TrackEvent()
	if !whole {
		r.faults[damagedPacket]++
		r.breakOff(s)
		return
	}
	if micros := decoded.Micros; decoded.IsTimed {
		if decoded.IsDelta {
			s.micros += micros
			micros = s.micros
		}
		at = r.clocks.convert(proto.Monotonic, micros*1000)
		at.known, at.untied = s.hasState || !decoded.IsDelta, at.untied && r.clocks.own != 0
	}
	if !r.isUsable(at) {
		return
	}
	if !s.hasEvents {
		r.active = append(r.active, s)
	}
	s.lastEvent, s.hasEvents = at.time, true
	e := trackEvent{decoded, s.state, at.time, cmp.Or(s.thread, proto.Task{PID: int64(p.PID)})}
	if own := r.tracks[s.defaults.Track]; own != nil && own.IsThread {
		e.writer = own.Task
	}
	if !e.HasTrack {
		e.Track = s.defaults.Track
	}
	if t := r.track(e.Track); t != nil {
		r.storeWaiting(e.Track, t)
		r.store(&e, t)
	} else if r.hold(6*mapEntryBytes + len(p.Data)) {
		kept := e.Keep()
		kept.Track = e.Track
		e.TrackEvent, e.state.isKept = kept, true
		put(&r.waiting, e.Track, append(r.waiting[e.Track], e))
	}
}

// storeWaiting comes before a track's later events, since those of one time nest in the file's order.
func (r *trackReader) storeWaiting(uuid uint64, t *track) {
	waiting := r.waiting[uuid]
	delete(r.waiting, uuid)
	for i := 0; i < len(waiting) && r.err == nil; i++ {
		r.store(&waiting[i], t)
	}
}

// breakOff sees to it that no span is paired across packets that a sequence may have lost.
func (r *trackReader) breakOff(s *sequence) {
	if s.hasEvents {
		r.addGap(r.noCPU, s.lastEvent+1)
		s.hasEvents = false
	}
}

func (r *trackReader) breakAll() {
	for _, s := range r.active {
		r.breakOff(s)
	}
	r.active = r.active[:0]
}

// finish takes a track that was never described for one of its own, with no name.
func (r *trackReader) finish() {
	for _, uuid := range slices.Sorted(maps.Keys(r.waiting)) {
		r.storeWaiting(uuid, cmp.Or(r.track(uuid), r.tracks[uuid], &track{Track: proto.Track{UUID: uuid, Unit: 1}}))
	}
	marks.SettleKinds(r.types)
	r.faults[tooDeep] = r.arguments.TooDeep
}

// threadOf gives the events of a track that is no thread's to the one that wrote them, if that is of the track's process.
func (r *trackReader) threadOf(e *trackEvent, t *track) (task proto.Task, id int32) {
	task = t.owner
	if task.TID == 0 && (task.PID == 0 && !t.IsTask || task.PID == e.writer.PID) {
		task = e.writer
	}
	if legacy := &e.Legacy; legacy.PID != 0 {
		task = proto.Task{PID: legacy.PID, TID: max(legacy.TID, 0)}
	} else if legacy.TID != 0 {
		task.TID = legacy.TID
	}
	if task.PID == 0 && task.TID == 0 && !t.IsTask {
		return task, store.NoPID
	}
	return task, r.tasks.idOf(task)
}
