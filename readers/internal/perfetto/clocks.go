package perfetto

import (
	"cmp"
	"sort"

	"tracetui/readers/internal/perfetto/proto"
)

// clocks turns times into those of the trace's own clock.
type clocks struct {
	own proto.ClockID
	// ties has each snapshot of each other clock, in order.
	ties map[proto.ClockID][]tie
}

// A tie is what a clock needs added, in nanoseconds, from one of its values on.
type tie struct{ from, offset, unit int64 }

// A privateClock is one that a sequence has defined for itself.
type privateClock struct {
	proto.Reading
	offset int64
}

// A moment is the time of a packet.
type moment struct {
	time  int64
	known bool
	// untied is set if no snapshot ties its clock to the trace's, so that it is taken as it is.
	untied bool
}

func newClocks() clocks { return clocks{ties: map[proto.ClockID][]tie{}} }

func (c *clocks) id() proto.ClockID { return cmp.Or(c.own, proto.Boot) }

// name uses ftrace's names.
func (c *clocks) name() string {
	return map[proto.ClockID]string{proto.Realtime: "realtime", proto.Monotonic: "mono", proto.Raw: "mono_raw", proto.Boot: "boot"}[c.id()]
}

// convert goes by the latest snapshot before a time, or else by the first.
func (c *clocks) convert(clock proto.ClockID, value int64) moment {
	ties := c.ties[clock]
	if clock == c.id() || len(ties) == 0 {
		return moment{time: value, known: true, untied: clock != c.id()}
	}
	t := ties[sort.Search(len(ties)-1, func(i int) bool { return ties[i+1].from > value })]
	return moment{time: value*t.unit + t.offset, known: true}
}

func (l *loader) snapshot(s *sequence, m proto.Message) {
	c := &l.clocks
	primary, readings := m.Snapshot()
	c.own = cmp.Or(c.own, primary)
	// The snapshot need not have the trace's clock, if it has one that another has tied to that.
	var now moment
	for r := range readings {
		if at := c.convert(r.Clock, r.Value); r.Clock == c.id() || !r.Clock.IsPrivate() && (!now.known || now.untied) {
			now = at
		}
	}
	for r := range readings {
		offset := now.time - r.Value*r.Unit
		switch {
		case !now.known:
		case r.Clock.IsPrivate():
			if s.clocks[r.Clock] != nil || l.hold(mapEntryBytes) {
				put(&s.clocks, r.Clock, &privateClock{r, offset})
			}
		case !now.untied && r.Clock != c.id() && l.hold(mapEntryBytes):
			c.ties[r.Clock] = append(c.ties[r.Clock], tie{r.Value, offset, r.Unit})
		}
	}
}

func (l *loader) timeOf(s *sequence, p *proto.Packet) moment {
	clock, value := cmp.Or(p.Clock, s.defaults.Clock, l.clocks.id()), int64(p.Time)
	switch private := s.clocks[clock]; {
	case !p.Timed || clock.IsPrivate() && private == nil:
		return moment{}
	case private == nil:
		return l.clocks.convert(clock, value)
	case private.Incremental:
		private.Value += value
		return moment{time: private.Value*private.Unit + private.offset, known: true}
	default:
		return moment{time: value*private.Unit + private.offset, known: true}
	}
}

// isUsable reports whether an event has a time, and counts those whose time is missing or doubtful.
func (l *loader) isUsable(at moment) bool {
	if !at.known {
		l.faults[untimed]++
	} else if at.untied {
		l.faults[untied]++
	}
	return at.known
}
