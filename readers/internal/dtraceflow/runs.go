package dtraceflow

import (
	"errors"
	"fmt"
	"math"

	"tracetui/internal/store"
	"tracetui/internal/units"
)

const (
	// runSpacing parts a run from the one before it, when it has to be moved.
	runSpacing = 1_000_000
	// rowBytes allows for the growth of the slice of rows, and payloadBytes for a map's entry.
	rowBytes     = 96
	payloadBytes = 64
)

var errTimeRange = errors.New("the listing's times add up to more than 292 years")

// runs stores the calls of one run, from header to header, at a time. Lines
// are shuffled between CPUs, so only a run's end tells when it began.
type runs struct {
	b        *store.Builder
	w        *store.Writer
	types    [len(typeNames)]*store.Type
	typeIDs  [len(typeNames)]store.TypeID
	hasField [len(fieldNames)]bool
	threads  threads
	slots    store.Slots
	payloads map[string]string

	number, headerLine int
	rows               []row
	clocks             int // threads that keep their own time in this run

	losses int
	loss   loss // since the last row

	stored     bool
	end        int64 // of what is stored
	lastStream store.StreamID
}

type row struct {
	time    int64
	payload string
	loss    loss // before it
	pid     int32
	cpu     uint16
	marker  marker
}

type loss struct {
	happened bool
	count    int64
}

func (l *loss) add(count int64) { *l = loss{true, l.count + min(count, math.MaxInt64-l.count)} }

func newRuns(b *store.Builder) *runs {
	return &runs{
		b: b, w: b.NewWriter(), payloads: map[string]string{},
		threads: threads{byKey: map[threadKey]*thread{}, taken: map[int32]bool{}},
	}
}

// begin starts a run. Nothing that was open carries over to it.
func (r *runs) begin(headerLine int) error {
	err := r.flush()
	r.losses++
	r.number, r.headerLine, r.clocks = r.number+1, headerLine, 0
	return err
}

func (r *runs) lose(count int64) {
	r.losses++
	r.loss.add(count)
}

func (r *runs) add(c call) error {
	if c.cpu >= store.MaxCPUs {
		return fmt.Errorf("CPU number %d is beyond the limit of %s", c.cpu, units.Plural(store.MaxCPUs, "CPU"))
	}
	t, err := r.threads.of(r.b, &c)
	if err != nil {
		return err
	}
	if !c.hasTime {
		if t.run != r.number {
			t.run, t.clock = r.number, 0
			r.clocks++
		}
		if t.clock += c.delta; t.clock < 0 {
			return errTimeRange
		}
		c.time = t.clock
	}
	t.nameSubshell(&c, r.losses)
	r.slots.Reset(nil)
	for slot, value := range c.values {
		if value != "" || slot == nameField {
			r.hasField[slot] = true
			r.slots.Set(slot, []byte(value))
		}
	}
	made, held := r.slots.Payload(), rowBytes
	payload, known := r.payloads[string(made)]
	if !known {
		payload, held = string(made), held+payloadBytes+len(made)
		r.payloads[payload] = payload
	}
	r.rows, r.loss = append(r.rows, row{c.time, payload, r.loss, t.id, uint16(c.cpu), c.marker}), loss{}
	return r.b.Reserve(int64(held))
}

func (r *runs) flush() error {
	if len(r.rows) == 0 {
		return nil
	}
	follows := r.stored
	first, shift, err := r.place()
	if err != nil {
		return err
	}
	if follows {
		r.b.AddGap(store.Gap{Stream: r.lastStream, Time: first + shift})
	}
	if r.clocks > 1 {
		r.b.Warn(fmt.Sprintf("the listing at line %d has no TIME column, so its %d threads share no clock: each starts at 0, and only durations can be compared", r.headerLine, r.clocks))
	}
	for i, row := range r.rows {
		if r.lastStream, err = r.b.Stream("", int(row.cpu)); err != nil {
			return err
		}
		time := row.time + shift
		if row.loss.happened {
			r.b.AddGap(store.Gap{Stream: r.lastStream, Time: time, Lost: row.loss.count})
		}
		r.w.Add(time, r.lastStream, r.typeIDs[row.marker], row.pid, []byte(row.payload))
		if r.end = max(r.end, time); i%store.PageRows == 0 {
			if err := r.b.Advance(0); err != nil {
				return err
			}
		}
	}
	r.rows = r.rows[:0]
	return nil
}

// place returns the run's first time, and what to add to its times so that it follows the one before.
func (r *runs) place() (first, shift int64, err error) {
	first, last := int64(math.MaxInt64), int64(0)
	for _, row := range r.rows {
		first, last = min(first, row.time), max(last, row.time)
	}
	switch {
	case !r.stored:
		return first, 0, r.open(first)
	case first > r.end:
		return first, 0, nil
	case last-first > math.MaxInt64-runSpacing-r.end:
		return first, 0, errTimeRange
	}
	shift = r.end + runSpacing - first
	r.b.WarnOf("runs moved", fmt.Sprintf("the clock starts again at line %d; that run is moved by %s to follow the one before", r.headerLine, units.Clock{}.Duration(shift)))
	return first, shift, nil
}

func (r *runs) open(origin int64) (err error) {
	r.stored = true
	for m, name := range typeNames {
		r.types[m] = &store.Type{System: "dtrace", Name: name, Role: typeRoles[m]}
		if r.typeIDs[m], err = r.b.AddType(r.types[m]); err != nil {
			return err
		}
	}
	return r.b.SetOrigin(origin)
}

func (r *runs) finish() error {
	if err := r.flush(); err != nil {
		return err
	}
	if !r.stored {
		return errors.New("no events: the listing has only its header")
	}
	if r.loss.happened {
		r.b.AddGap(store.Gap{Stream: r.lastStream, Time: min(r.end, math.MaxInt64-1) + 1, Lost: r.loss.count})
	}
	var fields []store.Field
	for slot, name := range fieldNames {
		f := store.Field{Name: name, Kind: store.Text, Place: store.Slot, Offset: slot}
		if slot == lineField {
			f.Kind = store.Int
		}
		if r.hasField[slot] {
			fields = append(fields, f)
		}
	}
	for _, t := range r.types {
		t.Fields = fields
	}
	return nil
}
