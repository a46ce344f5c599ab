package ftracetext

import (
	"bytes"
	"math"

	"tracetui/readers/internal/lines"
)

const sectorSize = 512

// A blkAction is a kind of line of the blk tracer or of blkparse, and the tracepoint that it stands for.
type blkAction struct {
	letter, word string // the second is printed with the verbose option
	event        string
	tails        []*layout // what follows the rwbs column
}

var (
	requestTails = layouts(
		"{sector:d} + {nr_sector:d} [{comm}]",
		"{sector:d} + {nr_sector:d} ({_:d}) [{comm}]",
		"{sector:d} + {nr_sector:d} <- ({old_dev:w}) {old_sector:d}",
		"{sector:d} / {new_sector:d} [{comm}]",
		"{bytes:d} [{comm}]",
		"{bytes:d} ({cmd}) [{comm}]",
		"[{comm}] {nr_rq:d}",
		"[{comm}]",
	)
	resultTails = layouts(
		"{sector:d} + {nr_sector:d} [{error:d}]",
		"{sector:d} + {nr_sector:d} ({_:d}) [{error:d}]",
		"{sector:d} [{error:d}]",
		"({cmd}) [{error:d}]",
		"[{error:d}]",
	)
	blkActions = []blkAction{
		{"Q", "queue", "block_bio_queue", requestTails},
		{"M", "backmerge", "block_bio_backmerge", requestTails},
		{"F", "frontmerge", "block_bio_frontmerge", requestTails},
		{"G", "getrq", "block_getrq", requestTails},
		{"S", "sleeprq", "block_sleeprq", requestTails},
		{"I", "insert", "block_rq_insert", requestTails},
		{"D", "issue", "block_rq_issue", requestTails},
		{"R", "requeue", "block_rq_requeue", resultTails},
		{"C", "complete", "block_rq_complete", resultTails},
		{"P", "plug", "block_plug", requestTails},
		{"U", "unplug_io", "block_unplug", requestTails},
		{"UT", "unplug_timer", "block_unplug", requestTails},
		{"X", "split", "block_split", requestTails},
		{"B", "bounce", "block_bio_bounce", requestTails},
		{"A", "remap", "block_bio_remap", requestTails},
		{"m", "message", "block_message", layouts("{buf}")},
	}
)

// A blkLine is "8,16 [CGROUP] ACTION RWBS TAIL". With blk_classic, and from blkparse, a head stands after the device.
type blkLine struct {
	text      []byte
	dev, rwbs span
	action    *blkAction
	tail      int
}

func (l *blkLine) parseDevice(text []byte) (c cursor, ok bool) {
	c = cursor{text: text}
	ok = len(c.while(lines.IsDigit)) > 0 && c.accept(",") && len(c.while(lines.IsDigit)) > 0
	l.text, l.dev = text, span{0, c.at}
	return c, ok && c.blanks() > 0
}

func (l *blkLine) parseAction(c cursor) bool {
	const columnsToTry = 2 // a cgroup may come first
	for range columnsToTry {
		word := c.word()
		for i := range blkActions {
			if action := &blkActions[i]; string(word) == action.letter || string(word) == action.word {
				from := c.at
				l.action, l.rwbs = action, span{from, from + len(c.word())}
				l.tail = c.at
				return l.rwbs.to > from
			}
		}
	}
	return false
}

// parse reads what follows an ordinary head.
func (l *blkLine) parse(text []byte) bool {
	c, ok := l.parseDevice(text)
	return ok && l.parseAction(c)
}

// parseClassic reads "8,16 CPU [SEQUENCE] TIME PID ACTION RWBS TAIL".
func (l *blkLine) parseClassic(text []byte, h *head) bool {
	c, ok := l.parseDevice(text)
	if !ok {
		return false
	}
	cpu, hasCPU := c.number(math.MaxInt32)
	c.blanks()
	seconds, hasTime := c.number(math.MaxInt64)
	if c.blanks() > 0 {
		seconds, hasTime = c.number(math.MaxInt64)
	}
	if !hasCPU || !hasTime || !c.accept(".") {
		return false
	}
	time, hasTime := c.fraction(seconds, second)
	c.blanks()
	pid, hasPID := c.number(math.MaxInt32)
	c.blanks()
	*h = head{pid: int32(pid), cpu: int(cpu), time: time, flags: noFlags}
	if !hasTime || !hasPID || !l.parseAction(c) {
		return false
	}
	if _, comm, found := bytes.Cut(text[l.tail:], []byte("[")); found && l.action.tails[0] == requestTails[0] {
		h.comm = comm[:max(bytes.LastIndexByte(comm, ']'), 0)]
	}
	return true
}

// blkEvent adds a line as the block event that it stands for.
func (r *reader) blkEvent(at place, l *blkLine) bool {
	t := r.typeOf([]byte(l.action.event))
	if t == nil {
		return false
	}
	rec := r.begin(t, l.text)
	rec.mark(t.field([]byte("dev"), 0), l.dev)
	rwbs := t.field([]byte("rwbs"), 0)
	tail := rec.markTail(l.action.tails, l.tail)
	if tail == nil {
		return false
	}
	// These letters are not the tracepoint's for a passthrough command, nor for a flush.
	switch first := tail.names[0]; {
	case first == "bytes" || first == "cmd" || first == "error":
		rec.set(rwbs, []byte("N"))
	case string(l.text[l.rwbs.from:l.rwbs.to]) == "FN":
		rec.set(rwbs, []byte("FF"))
	default:
		rec.mark(rwbs, l.rwbs)
	}
	if t.family.key == "sector" {
		// A flush and a passthrough command are printed with neither.
		rec.Set("sector", []byte("0"))
		rec.Set("nr_sector", []byte("0"))
	}
	if payload := rec.payload(at.flags); !r.isBlockCopy(at.stream, t, payload, true) {
		r.emit(at, t, payload)
	}
	return true
}

// A blockLine is the latest of one kind of block event on a CPU.
type blockLine struct {
	byTracer    bool
	dev, sector []byte
}

// isBlockCopy reports whether a line only repeats the last of its kind. With both
// the blk tracer and the block events on, one call of a tracepoint prints both.
func (r *reader) isBlockCopy(s *stream, t *BodyType, payload []byte, byTracer bool) bool {
	dev, sector := t.Value("dev", payload), t.Value("sector", payload)
	last := s.blockLines[t]
	if last == nil {
		last = &blockLine{byTracer: byTracer}
		if s.blockLines == nil {
			s.blockLines = map[*BodyType]*blockLine{}
		}
		s.blockLines[t] = last
	}
	// A plug has no device in its event's text.
	isCopy := last.byTracer != byTracer && (len(dev) == 0 || len(last.dev) == 0 || bytes.Equal(dev, last.dev)) && bytes.Equal(sector, last.sector)
	if isCopy {
		r.blockCopies.Add(r.in.Number)
		delete(s.blockLines, t)
		return true
	}
	last.byTracer, last.dev, last.sector = byTracer, append(last.dev[:0], dev...), append(last.sector[:0], sector...)
	return false
}

// markTail returns the layout that fits the body from some place on, or nil.
func (rec *Record) markTail(tails []*layout, from int) *layout {
	for _, tail := range tails {
		var ok bool
		if rec.spans, _, ok = tail.match(rec.body[from:], rec.spans[:0]); !ok {
			continue
		}
		for i, name := range tail.names {
			value := span{from + rec.spans[i].from, from + rec.spans[i].to}
			rec.mark(rec.t.field([]byte(name), rec.next), value)
			if name == "nr_sector" && tail.names[len(tail.names)-1] == "comm" {
				sectors, _ := parseInt(rec.body[value.from:value.to], false)
				rec.Set("bytes", rec.decimal(sectors*sectorSize))
			}
		}
		return tail
	}
	return nil
}
