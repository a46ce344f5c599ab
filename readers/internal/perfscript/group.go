package perfscript

import (
	"bytes"
	"math"
	"slices"
)

// One sample of a group, as in -e '{sched:sched_switch,cycles}:S', is printed as a line for each counter that
// gained, and nothing marks those lines. Two events can also fall on the same microsecond by chance. So an
// event counts as a member while it has only ever followed another with the same head. Its first lines are
// kept, to become events after all if it is then seen alone.
const (
	provingLines = 64
	maxMembers   = 32
)

// A gain is what a member's counter rose by.
type gain struct {
	member *kind
	amount int64
}

// A heldEvent is a member's line, as the event that it would be by itself.
type heldEvent struct {
	place
	payload []byte
}

func (s *sample) gainOf(member *kind) int64 {
	if i := slices.IndexFunc(s.gains, func(g gain) bool { return g.member == member }); i >= 0 {
		return s.gains[i].amount
	}
	return 0
}

// joinGroup makes a sample a counter of the one before it, if it is one.
func (r *reader) joinGroup(s *sample) bool {
	k, leader := s.kind, r.leader
	if k.tracepoint != nil || k.standsAlone {
		return false
	}
	amount, _ := decimal(s.period, math.MaxInt64)
	if amount == 0 || !r.follows(s, leader) {
		r.seenAlone(k)
		return false
	}
	if !slices.Contains(leader.kind.members, k) {
		leader.kind.members = append(leader.kind.members, k)
	}
	leader.gains = append(leader.gains, gain{k, amount})
	if len(k.held) < provingLines {
		k.held = append(k.held, heldEvent{s.place, bytes.Clone(r.payload(s))})
		r.in.Hold(len(k.held[len(k.held)-1].payload))
	}
	return true
}

func (r *reader) follows(s, leader *sample) bool {
	switch {
	case leader.kind == nil || leader.kind == s.kind || leader.place != s.place || leader.gainOf(s.kind) != 0:
		return false
	case len(leader.kind.members) == maxMembers && !slices.Contains(leader.kind.members, s.kind):
		return false
	}
	return leader.ip.place == nil || leader.ip.address == s.ip.address
}

// seenAlone settles that an event is no member, unless it has proved to be one.
func (r *reader) seenAlone(k *kind) {
	if len(k.held) == provingLines {
		return
	}
	for _, e := range k.held {
		r.w.Add(e.time, e.stream.id, k.id, e.pid, e.payload)
	}
	k.standsAlone, k.held = true, nil
}
