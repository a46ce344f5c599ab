package htdump

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"unsafe"

	"tracetui/internal/store"
)

const (
	blockSize = 1 << 20
	// entryBytes is about what a map takes for a label or a thread.
	entryBytes = 96
)

// A loader holds events until they can be put in order.
type loader struct {
	b       *store.Builder
	types   map[*layout]store.TypeID
	labels  map[int64]string
	threads map[int32]bool
	events  []event
	blocks  [][]byte // of payloads
	seen    int      // events, wanted or not
}

type event struct {
	time      int64
	id        uint64
	block, at uint32
	pid       int32
	size      uint16
	typ       store.TypeID
}

func newLoader(b *store.Builder) *loader {
	return &loader{b: b, types: map[*layout]store.TypeID{}, labels: map[int64]string{}, threads: map[int32]bool{}}
}

func (l *loader) take(r *record) error {
	switch r.layout.name {
	case systemClass:
		l.b.Info.Variant = fmt.Sprintf("HawkTracer %d.%d.%d", r.number("version_major"), r.number("version_minor"), r.number("version_patch"))
		return nil
	case mappingClass:
		id, label := r.number("identifier"), r.text("label")
		if l.labels[id] == label {
			return nil
		}
		l.labels[id] = label
		return l.b.Reserve(int64(entryBytes + len(label)))
	}
	if r.time > math.MaxInt64 {
		l.b.WarnOf("events with damaged times", fmt.Sprintf("skipped event %d, whose time is damaged", r.id))
		return nil
	}
	l.seen++
	typ, err := l.typeOf(r.layout)
	e := event{time: int64(r.time), id: r.id, pid: store.NoPID, typ: typ}
	if from, to := l.b.Window(); err != nil || !l.b.Wants(typ) || e.time < from || e.time > to {
		return err
	}
	// Threads count from 1, and 0 would be the idle thread.
	if thread := r.number("thread_id"); r.layout.isSpan && thread > 0 && thread <= math.MaxInt32 {
		if e.pid = int32(thread); !l.threads[e.pid] {
			l.threads[e.pid] = true
			err = l.b.Reserve(entryBytes)
		}
	}
	return cmp.Or(err, l.hold(e, r.payload))
}

func (l *loader) hold(e event, payload []byte) error {
	if n := len(l.events); n == cap(l.events) {
		// The old slice lives on while the new one is filled.
		more := n/2 + 1024
		if err := l.b.Reserve(2 * int64(more) * int64(unsafe.Sizeof(e))); err != nil {
			return err
		}
		l.events = slices.Grow(l.events, more)
	}
	last := len(l.blocks) - 1
	if last < 0 || len(l.blocks[last])+len(payload) > blockSize {
		if err := l.b.Reserve(blockSize); err != nil {
			return err
		}
		l.blocks, last = append(l.blocks, make([]byte, 0, blockSize)), last+1
	}
	e.block, e.at, e.size = uint32(last), uint32(len(l.blocks[last])), uint16(len(payload))
	l.blocks[last], l.events = append(l.blocks[last], payload...), append(l.events, e)
	return nil
}

func (l *loader) typeOf(described *layout) (store.TypeID, error) {
	if typ, known := l.types[described]; known {
		return typ, nil
	}
	if label := described.field("label"); described.isSpan && label != nil && label.Kind == store.Uint {
		labels := l.labels
		label.Label = func(id int64) string { return labels[id] }
	}
	stored := &store.Type{System: "hawktracer", Name: described.name, Bases: described.bases, Fields: described.fields}
	if described.isSpan {
		stored.Role = store.Slice
		stored.Fields = slices.Concat(stored.Fields, described.forRole("label", "name"), described.forRole("duration", "duration_ns"))
	}
	typ, err := l.b.AddType(stored)
	l.types[described] = typ
	return typ, err
}

// finish stores the events. Classes that had none become types too, so that their names are known.
func (l *loader) finish(layouts []*layout) error {
	for _, described := range layouts {
		if described.isEvent() {
			if _, err := l.typeOf(described); err != nil {
				return err
			}
		}
	}
	stream, err := l.b.Stream("", store.NoCPU)
	if err != nil {
		return err
	}
	for _, pid := range slices.Sorted(maps.Keys(l.threads)) {
		l.b.NoteTask(store.TaskNote{Kind: store.Cached, PID: pid, Name: fmt.Sprint("thread ", pid)})
	}
	// Ids are taken when an event starts, so a span comes before a child that starts with it.
	slices.SortFunc(l.events, func(x, y event) int {
		if x.time != y.time {
			return cmp.Compare(x.time, y.time)
		}
		return cmp.Compare(x.id, y.id)
	})
	w := l.b.NewWriter()
	for events := range slices.Chunk(l.events, store.PageRows) {
		for _, e := range events {
			w.Add(e.time, stream, e.typ, e.pid, l.blocks[e.block][e.at:][:e.size])
		}
		if err := l.b.Advance(0); err != nil {
			return err
		}
	}
	return nil
}
