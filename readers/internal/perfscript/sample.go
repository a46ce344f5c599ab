package perfscript

import (
	"bytes"
	"fmt"
	"strconv"

	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
)

// A sample is an event whose lines are still being read. Its memory is used again.
type sample struct {
	kind *kind // nil if there is none
	place
	line int
	// body is a tracepoint's text, or the columns of another event that get no field.
	body, period, cgroup []byte
	ip                   site
	chain                []site
	inTracingData        bool
	room                 []byte // for the places of its sites
	gains                []gain
}

// startSample reports whether a line is usable.
func (r *reader) startSample(h *head, at place) bool {
	if h.event == nil && (r.named || len(h.body) > 0 && !isSite(h.body)) {
		return false
	}
	k := r.kindOf(h)
	if k == nil {
		return false
	}
	body, ip := r.cutIP(k, lines.TrimRight(h.body))
	body, cgroup := r.cutCgroup(k, body)
	if k.tracepoint != nil && r.in.Unfinished && r.bodies.Parse(k.tracepoint, body).LacksKey() {
		return false
	}
	s := r.current
	s.kind, s.place, s.line, s.ip = k, at, r.in.Number, site{}
	s.body = append(s.body[:0], body...)
	s.period = append(s.period[:0], h.period...)
	s.cgroup = append(s.cgroup[:0], cgroup...)
	s.chain, s.room, s.gains = s.chain[:0], s.room[:0], s.gains[:0]
	if ip != nil {
		s.ip = r.places.site(withoutColumns(ip), &s.room)
	}
	r.inChain, r.isTabbed, r.named = ip == nil, false, h.event != nil
	s.inTracingData = false
	if k.isSwitch() {
		r.passSwitch(h.cpu)
	}
	r.events++
	return true
}

// cutIP splits off the place in the code that ends a line with no call chain.
func (r *reader) cutIP(k *kind, body []byte) (rest, ip []byte) {
	if k.tracepoint == nil {
		rest, ip = cutSite(body)
		if ip == nil && isSite(body) && !k.hasChain {
			return nil, body // with no symbol
		}
		return rest, ip
	}
	// A tracepoint's text may hold addresses too, so the sign must be clear: an object, or a kernel address and a name.
	if !bytes.HasSuffix(body, []byte(")")) && !bytes.Contains(body, []byte(" ffff")) {
		return body, nil
	}
	rest, ip = cutSite(body)
	_, afterAddress := firstWord(ip)
	symbol, afterSymbol := firstWord(afterAddress)
	_, end, namesObject := findObject(ip)
	if namesObject && end == len(ip) || hasPrefix(ip, "ffff") && len(afterSymbol) == 0 && !bytes.ContainsAny(symbol, "=:(") {
		return rest, ip
	}
	return body, nil
}

// cutCgroup splits off the path of -F cgroup, once an event that cannot end in a path of its own has shown one.
func (r *reader) cutCgroup(k *kind, body []byte) (rest, cgroup []byte) {
	if !r.hasCgroups && !k.hasNoPaths {
		return body, nil
	}
	rest, word := lastWord(body)
	switch {
	case hasPrefix(word, "/") && !bytes.ContainsAny(word, "=["):
		r.hasCgroups = true
		return rest, word
	case r.hasCgroups && string(word) == "unknown":
		return rest, nil
	}
	return body, nil
}

func (r *reader) addFrame(text []byte) {
	// The kernel's own limit is 127 frames unless raised.
	const maxFrames = 4096
	if r.in.Unfinished && r.places.hasObjects && !bytes.HasSuffix(lines.TrimRight(text), []byte(")")) {
		r.in.Skip()
		return
	}
	s := r.current
	s.kind.hasChain = true
	if len(s.chain) == maxFrames {
		r.in.Skip()
		return
	}
	// A walk of frame pointers ends at address 0.
	if frame := r.places.site(lines.TrimRight(text), &s.room); frame.address != 0 || frame.isNamed() {
		s.chain = append(s.chain, frame)
	}
	if r.in.Unfinished {
		r.in.WarnUnfinished(r.b)
	}
}

// addTracingData takes a line of the list in which simpleperf prints a tracepoint's fields, as "name : value".
func (r *reader) addTracingData(text []byte) bool {
	s := r.current
	if string(text) == "tracing data:" {
		s.inTracingData = true
		return true
	}
	if !s.inTracingData || !lines.IsBlank(r.in.Text[0]) {
		return false
	}
	name, value, isField := bytes.Cut(text, []byte(" : "))
	if isField && !hasPrefix(name, "common_") && len(s.body) < store.MaxPayload {
		s.body = lines.TrimLeft(fmt.Appendf(s.body, " %s=%s", name, value))
	}
	return isField
}

func (r *reader) addSourceLine(text []byte) {
	switch s := r.current; {
	case s.kind == nil:
	case len(s.chain) > 0:
		r.places.addSource(s.chain[len(s.chain)-1], text)
	case s.ip.place != nil:
		r.places.addSource(s.ip, text)
	}
}

// endSample is called when the current sample has all its frames.
func (r *reader) endSample() {
	s := r.current
	r.inChain = false
	if s.kind == nil {
		return
	}
	if s.ip.place == nil && len(s.chain) > 0 {
		s.ip = s.chain[0]
	} else if s.ip.place != nil && s.kind.tracepoint == nil {
		// A tracepoint's bare ip is no stack: it is the same in all its samples.
		s.chain = append(s.chain, s.ip)
	}
	if !r.joinGroup(s) {
		r.endGroup()
		r.current, r.leader = r.leader, s
	}
	r.current.kind = nil
}

// endGroup adds the event of the sample that waits.
func (r *reader) endGroup() {
	s := r.leader
	if s.kind == nil {
		return
	}
	payload := r.payload(s)
	r.w.Add(s.time, s.stream.id, s.kind.id, s.pid, payload)
	if s.kind.isSwitch() {
		r.takeSwitch(s, payload)
	}
	s.kind = nil
}

// A fieldSetter makes a payload.
type fieldSetter interface {
	Set(name string, value []byte)
	Payload() []byte
}

func (r *reader) payload(s *sample) []byte {
	var fields fieldSetter
	if s.kind.tracepoint != nil {
		record := r.bodies.Parse(s.kind.tracepoint, s.body)
		if record.LacksKey() {
			r.misshapen.Add(s.line)
		}
		fields = record
	} else {
		r.slots.Reset(s.body)
		r.slots.Mark(columnsSlot, 0, len(s.body))
		fields = sampleFields{s.kind, &r.slots}
	}
	if len(s.period) > 0 {
		s.kind.hasPeriod = true
		fields.Set(periodField, s.period)
	} else {
		fields.Set(periodField, []byte("1"))
	}
	if s.ip.place != nil {
		r.scratch = strconv.AppendUint(r.scratch[:0], s.ip.address, 16)
		fields.Set(ipField, r.scratch)
	}
	if len(s.chain) > 0 {
		r.scratch = strconv.AppendInt(r.scratch[:0], int64(r.stacks.number(s.chain, r.places)), 10)
		fields.Set(stackField, r.scratch)
	}
	if len(s.cgroup) > 0 {
		fields.Set(cgroupField, s.cgroup)
	}
	for _, member := range s.kind.members {
		r.scratch = strconv.AppendInt(r.scratch[:0], s.gainOf(member), 10)
		fields.Set(member.counterField, r.scratch)
	}
	return fields.Payload()
}
