package perfetto

import (
	"cmp"
	"slices"

	"tracetui/internal/linux"
	"tracetui/internal/store"
	"tracetui/readers/internal/perfetto/proto"
)

// The numbers of the fields that compact events stand for.
const (
	prevComm, prevPID, prevPriority, prevState, nextComm, nextPID, nextPriority = 1, 2, 3, 4, 5, 6, 7
	wokenComm, wokenPID, wokenPriority, wakingCPU, wakingFlags                  = 1, 2, 3, 5, 0
)

// A bundleDecoder is one worker's. It only reads its kernelReader.
type bundleDecoder struct {
	*kernelReader
	w *store.Writer
	record
	states           linux.States
	damaged, unknown int
	marker           []byte
}

func (d *bundleDecoder) decode(b *bundle, section int64) error {
	if b.first == 0 {
		return nil
	}
	d.w.Section(section)
	d.record.symbols, d.drain = b.symbols, b.drain
	holder, waker, afterDamage := b.holder, b.holder.pid, false
	for c, count := b.Events(), 1; c.Next(); count++ {
		pid, time := c.Current, cmp.Or(c.Time, b.first)+b.Offset
		var kept, whole bool
		switch {
		case !c.IsCompact:
			if kept, whole = d.plain(&c.Event, b.sequence.source); whole && holder.pid == store.NoPID {
				waker = pid
			}
		case c.Type == proto.SchedSwitch:
			pid, kept, whole = holder.pid, true, true
			d.compactSwitch(&c.Event, holder)
			holder, waker = holderFrom(&c.Event), c.PID
		default:
			pid, kept, whole = waker, true, true
			d.compactWaking(&c.Event)
		}
		if kept {
			d.w.Add(time, b.stream, d.layout.id, pid, d.end())
		}
		if !whole && !afterDamage {
			d.b.AddGap(store.Gap{Stream: b.stream, Time: time + 1})
			if err := d.b.Reserve(mapEntryBytes); err != nil {
				return err
			}
		}
		const checkedEvery = 4096
		if afterDamage = !whole; count%checkedEvery == 0 {
			if err := d.b.Advance(0); err != nil {
				return err
			}
		}
	}
	return d.b.Advance(0)
}

// plain makes the record of an event that is not compact, unless it is unwanted or of no known type.
func (d *bundleDecoder) plain(e *proto.Event, source *kernelSource) (kept, whole bool) {
	var t *layout
	switch {
	case e.Type == 0:
		d.damaged++
		return false, false
	case e.Type == proto.NamedGeneric:
		t = d.generic[[2]string{"", string(proto.Generic(e.Body).Name())}]
	case e.Type < len(d.known):
		t = d.known[e.Type]
	default:
		t = source.types[e.Type]
	}
	if t == nil {
		d.unknown++
	}
	if t == nil || !d.b.Wants(t.id) {
		return false, true
	}
	d.begin(t)
	switch {
	case e.Type == proto.NamedGeneric:
		d.setByName(proto.Generic(e.Body))
	case !d.record.decode(e.Body):
		d.damaged++
		return false, false
	case e.Type == proto.SchedSwitch:
		state, _ := t.stored.Fields[t.columns[prevState].index].Int(d.payload)
		d.states.See(state, e.Current == 0)
	case t.isMarker:
		d.addMarker()
	}
	return true, true
}

// setByName relies on the numbers of such a type's fields being their indexes.
func (d *bundleDecoder) setByName(g proto.Generic) {
	for name, value := range g.Fields() {
		switch number := slices.IndexFunc(d.layout.stored.Fields, func(f store.Field) bool { return f.Name == string(name) }); {
		case number < 0:
		case value.Bytes == nil:
			d.setNumber(number, value.Value)
		default:
			d.setText(number, value.Bytes)
		}
	}
}

func (d *bundleDecoder) compactSwitch(e *proto.Event, prev holder) {
	changes := d.changes[prev.pid]
	for i := firstAfter(changes, prev.since); i < len(changes) && changes[i].time <= e.Time; i++ {
		if changes[i].name != nil {
			prev.name = changes[i].name
		} else {
			prev.priority = changes[i].priority
		}
	}
	d.begin(d.known[proto.SchedSwitch])
	if prev.name != nil {
		d.setText(prevComm, prev.name)
	}
	d.setNumber(prevPID, uint64(prev.pid))
	d.setNumber(prevPriority, uint64(prev.priority))
	d.setNumber(prevState, e.Other)
	d.setText(nextComm, e.Name)
	d.setNumber(nextPID, uint64(e.PID))
	d.setNumber(nextPriority, uint64(e.Priority))
	d.states.See(int64(e.Other), prev.pid == 0)
}

func (d *bundleDecoder) compactWaking(e *proto.Event) {
	d.begin(d.known[proto.SchedWaking])
	d.setText(wokenComm, e.Name)
	d.setNumber(wokenPID, uint64(e.PID))
	d.setNumber(wokenPriority, uint64(e.Priority))
	d.setNumber(wakingCPU, e.Other)
	if e.HasFlags {
		d.setNumber(wakingFlags, e.Flags)
	}
}
