package perfetto

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/readers/internal/perfetto/proto"
)

// A fault is something that is counted, and reported once.
type fault int

const (
	damagedPacket fault = iota
	damagedCompressed
	damagedEvent
	packetsLost
	stateLost
	otherMachine
	unknownType
	untimed
	untied
	noStack
	tooDeep
	faultCount
)

// wordings has what each fault counts, and a sentence for the count.
var wordings = [faultCount]struct{ noun, format string }{
	damagedPacket:     {"damaged packet", "skipped %s"},
	damagedCompressed: {"compressed packet", "could not inflate all of %s"},
	damagedEvent:      {"damaged kernel event", "skipped %s"},
	packetsLost:       {"place", "the recorder lost packets in %s"},
	stateLost:         {"packet", "skipped %s whose interned names or clocks were lost"},
	otherMachine:      {"packet", "skipped %s of other machines"},
	unknownType:       {"kernel event", "skipped %s of types that are newer than tracetui"},
	untimed:           {"event", "skipped %s with no time"},
	untied:            {"event", "no snapshot ties the clock of %s to the trace's, so their times are taken as they are"},
	noStack:           {"sample", "skipped %s for which the recorder took no stack"},
	tooDeep:           {"value", "left out %s nested more than " + fmt.Sprint(proto.MaxDepth) + " deep in arguments"},
}

// losses is all that a trace does not give.
type losses struct {
	packets int
	faults  [faultCount]int
	unread  map[proto.Kind]int
	// breaks counts the places where packets of any sequence may be missing.
	breaks                      int
	damagedBytes, cutBytes      int64
	damagedPlaces               int
	lostAtStart, lostSinceStart int64
	anyBuffer, kernelBuffer     proto.BufferStats
}

// lose counts a packet that may have been any sequence's.
func (l *loader) lose(f fault) {
	l.faults[f]++
	l.breakAll()
}

func (l *loader) breakAll() {
	l.breaks++
	l.tracks.breakAll()
}

func (l *loader) noteDamage(bytes int64, atEnd bool) {
	if atEnd {
		// No event of a track can follow, so only the CPUs, whose events overlap in time, need gaps of their own.
		l.cutBytes = bytes
		l.breaks++
		return
	}
	l.damagedBytes += bytes
	l.damagedPlaces++
	l.breakAll()
}

func (l *losses) noteBuffer(b proto.BufferStats, hasKernel bool) {
	note := func(all *proto.BufferStats) {
		all.Wrapped, all.Filled = all.Wrapped || b.Wrapped, all.Filled || b.Filled
	}
	note(&l.anyBuffer)
	if hasKernel {
		note(&l.kernelBuffer)
	}
}

// noteKernelLosses takes statistics, which count from before the recording, and which a long one repeats.
func (l *losses) noteKernelLosses(lost int64, atStart bool) {
	if atStart {
		l.lostAtStart = lost
	} else {
		l.lostSinceStart = max(l.lostSinceStart, lost-l.lostAtStart)
	}
}

func (l *loader) report() {
	if l.packets == 0 {
		l.ok(errors.New("no packet of this Perfetto trace can be read: it is cut short or damaged"))
	}
	l.b.Info.Lost += l.lostSinceStart
	if l.kernel.lastCPU == nil && l.added > 0 && (l.cutBytes > 0 || l.anyBuffer.Filled) {
		l.addGap(l.noCPU, l.latest+1)
	}
	if l.cutBytes > 0 {
		l.b.Warn("the file is cut short or damaged: its last " + units.Plural(l.cutBytes, "byte") + " are no whole packet")
	}
	if l.damagedPlaces > 0 {
		l.b.Warn(fmt.Sprintf("skipped %s in %s", units.Plural(l.damagedBytes, "damaged byte"), units.Plural(l.damagedPlaces, "place")))
	}
	if l.anyBuffer.Wrapped {
		l.b.Warn("the recorder's ring buffer wrapped, so its oldest data is lost; raise size_kb")
	}
	if l.anyBuffer.Filled {
		l.b.Warn("the recorder's buffer filled, and what came after that is lost; raise size_kb")
	}
	for f, count := range l.faults {
		if count > 0 {
			l.b.Warn(fmt.Sprintf(wordings[f].format, units.Plural(count, wordings[f].noun)))
		}
	}
	l.b.Info.Unread = l.wordUnread()
}

// wordUnread lists the commonest kinds first.
func (l *losses) wordUnread() string {
	const listed = 12
	kinds := slices.SortedFunc(maps.Keys(l.unread), func(x, y proto.Kind) int { return cmp.Or(l.unread[y]-l.unread[x], int(x-y)) })
	var parts []string
	total := 0
	for i, kind := range kinds {
		if total += l.unread[kind]; i < listed {
			parts = append(parts, units.Count(l.unread[kind])+" "+kind.String())
		}
	}
	if total == 0 {
		return ""
	}
	return units.Plural(total, "packet") + ": " + strings.Join(parts, ", ")
}
