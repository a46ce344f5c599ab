package kernel

// Perfetto gives a timer a new number several times a second, so an expiry may not have that of its arming.
// A sleeper's timer is found all the same: it is the last that the woken thread armed before it slept.

import "tracetui/model"

// noteSleeper keeps an arming that may be that of a sleep. Those of the tick and the scheduler are pinned, and a sleeper's is not.
func (f *timerFollower) noteSleeper(e model.Event, id int64, armed arming) {
	const pinned = 2
	if mode, _ := f.mode.Int(e); f.id.Of(e).IsFleeting() && armed.timed && armed.owner == e.Thread() && mode&pinned == 0 {
		f.lastArmed[armed.owner] = id
	}
}

// findArming takes a callback whose arming is unknown, and a thread that it woke.
func (f *timerFollower) findArming(woken model.Thread, current firing) {
	id, found := f.lastArmed[woken]
	armed, waiting := f.armed[id]
	if !found || !waiting {
		return
	}
	entry := f.entry(*current.expiry)
	now, readsClock := f.now.Int(entry)
	if readsClock && armed.soft <= now && f.Function(entry) == f.Function(f.schedule.trace.Event(int(armed.row))) {
		delete(f.armed, id)
		f.attach(current.expiry, armed, current.offset)
	}
}
