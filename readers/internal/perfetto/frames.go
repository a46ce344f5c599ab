package perfetto

import (
	"strings"

	"tracetui/internal/linux"
	"tracetui/internal/store"
	"tracetui/readers/internal/perfetto/proto"
)

// A frameReader stores Android's frame timeline as events. Those that start a frame are of its process's main thread.
type frameReader struct {
	*loader
	types  map[int]*layout
	record record
}

func newFrameReader(l *loader) *frameReader {
	r := &frameReader{loader: l, types: map[int]*layout{}}
	for _, d := range proto.FrameEvents() {
		r.types[d.Number] = l.newLayout(d)
	}
	return r
}

func (r *frameReader) take(e proto.FrameEvent, at moment) {
	t := r.types[e.Type]
	if t == nil {
		r.unread[proto.FrameTimeline]++
		return
	}
	if !r.isUsable(at) {
		return
	}
	if r.record.begin(t); !r.record.decode(e.Body) {
		r.faults[damagedPacket]++
		return
	}
	pid := int32(store.NoPID)
	if e.PID > 0 {
		pid = e.PID
		r.tasks.noteApp(pid, appOf(e.Layer))
	}
	r.add(at.time, r.noCPU, t.id, pid, r.record.end())
}

func (r *frameReader) finish() {
	for _, t := range r.types {
		t.dropUnseen()
	}
}

// appOf finds the package in the name of an activity's layer: "TX - PACKAGE/ACTIVITY#1".
func appOf(layer string) string {
	app, _, isActivity := strings.Cut(strings.TrimPrefix(layer, "TX - "), "/")
	if !isActivity || strings.ContainsAny(app, " ([") {
		return ""
	}
	return app
}

// jankNames words why a frame was late. SF is SurfaceFlinger.
func jankNames(bits int64) string {
	return linux.BitNames(bits, "none", "sf scheduling", "prediction error", "display hal", "sf cpu deadline missed", "sf gpu deadline missed",
		"app deadline missed", "buffer stuffing", "unknown", "sf stuffing", "dropped", "non-animating", "app resynced jitter",
		"display not on", "display mode change", "display power mode change")
}

func presentName(present int64) string {
	return map[int64]string{1: "on time", 2: "late", 3: "early", 4: "dropped", 5: "unknown"}[present]
}
