package perfetto

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"tracetui/internal/linux"
	"tracetui/internal/store"
	"tracetui/readers/internal/perfetto/proto"
)

// A layout says how the messages of one type of event are stored: as the kernel would, with each
// number at a fixed place and the texts after them. Scans then read a field without decoding a varint.
type layout struct {
	id     store.TypeID
	stored *store.Type
	// columns is by the fields' numbers.
	columns []column
	blank   []byte
	// seen has a bit for each field that some event had. The schema has those of all kernels, and the others are dropped at the end.
	seen atomic.Uint64
	// isMarker is set for a driver's own form of trace_marker.
	isMarker bool
}

type column struct {
	form   form
	index  int // in the type's fields
	offset int
}

// A form is what is done to a value as it is stored.
type form uint8

const (
	absent form = iota
	half        // 32 bits
	word
	text
	arguments // the six of a system call
	device    // from userspace's dev_t to the kernel's
	code      // from an index to the id of a symbol
	object    // from an index to one that no other object has
)

const (
	syscallArguments = 6
	// maxIndex tells the recorder's indexes from the addresses that it leaves alone.
	maxIndex = 1 << 24
	// nowhere is a place beyond any payload, for a text that the event lacks.
	nowhere = math.MaxUint32
)

// The recorder turns each void pointer into an index, and its schema does not say which fields those are.
var forms = map[string]form{
	"dev": device, "old_dev": device, "s_dev": device,
	"function": code, "func": code, "caller": code, "callback": code, "callsite": code, "location": code, "shrink": code,
	"hrtimer": object, "timer": object, "work": object, "lock_addr": object, "csd": object, "skbaddr": object, "skaddr": object, "ptr": object, "shr": object,
}

// labels names the numbers of some fields, by event or by its first word.
var labels = map[[2]string]func(int64) string{
	{"softirq", "vec"}:         linux.Softirq,
	{"contention", "flags"}:    linux.LockFlags,
	{"actual", "jank_type"}:    jankNames,
	{"actual", "present_type"}: presentName,
}

func (l *loader) newLayout(d proto.Description) *layout {
	t := &layout{stored: &store.Type{System: d.Group, Name: d.Name}}
	family, _, _ := strings.Cut(d.Name, "_")
	for _, described := range d.Fields {
		f := store.Field{Name: described.Name, Kind: store.Uint, Size: 8, Label: labels[[2]string{family, described.Name}]}
		form := word
		switch described.Value {
		case proto.Int32:
			f.Kind, f.Size, form = store.Int, 4, half
		case proto.Uint32:
			f.Size, form = 4, half
		case proto.Int64:
			f.Kind = store.Int
		case proto.String:
			f.Kind, f.Place, f.Size, form = store.Text, store.DataLoc, 4, text
		case proto.Bytes:
			f.Kind, f.Place, f.Size, f.Elem, form = store.Array, store.DataLoc, 4, 1, text
		case proto.Uint64:
			form = l.kernel.refine(&f, d.Name)
		}
		t.addField(described.Number, f, form)
	}
	var err error
	t.id, err = l.b.AddType(t.stored)
	l.ok(err)
	l.hold(4*mapEntryBytes*(1+len(d.Fields)) + 32*len(t.columns))
	return t
}

// refine finds the fields of 64 bits that are more than a number.
func (k *kernelReader) refine(f *store.Field, event string) form {
	form, known := forms[f.Name]
	switch {
	case event == "sys_enter" && f.Name == "args":
		f.Kind, f.Size, f.Elem = store.Array, 8*syscallArguments, 8
		return arguments
	case form == code:
		f.Kind, f.Label = store.Pointer, k.symbols.name
	case form == object:
		f.Kind, f.Fleeting = store.Pointer, true
	case !known:
		return word
	}
	return form
}

func (t *layout) addField(number int, f store.Field, form form) {
	f.Offset = len(t.blank)
	t.columns = append(t.columns, make([]column, max(number+1-len(t.columns), 0))...)
	t.columns[number] = column{form, len(t.stored.Fields), f.Offset}
	t.stored.Fields = append(t.stored.Fields, f)
	if form == text {
		t.blank = binary.LittleEndian.AppendUint32(t.blank, nowhere)
	} else {
		t.blank = append(t.blank, make([]byte, f.Size)...)
	}
}

func seenBit(index int) uint64 { return 1 << min(index, 63) }

func (t *layout) dropUnseen() {
	if seen, index := t.seen.Load(), -1; seen != 0 {
		t.stored.Fields = slices.DeleteFunc(t.stored.Fields, func(store.Field) bool {
			index++
			return seen&seenBit(index) == 0
		})
	}
}

// A record is the payload being made for one event.
type record struct {
	layout  *layout
	payload []byte
	seen    uint64
	// arguments counts those that have been set.
	arguments int

	// symbols and drain give the indexes in a bundle their meaning.
	symbols map[uint64]uint32
	drain   uint32
	// unnamed counts the functions that have no symbol.
	unnamed int
}

func (r *record) begin(t *layout) {
	r.layout, r.payload, r.seen, r.arguments = t, append(r.payload[:0], t.blank...), 0, 0
}

// decode reports false for a damaged message.
func (r *record) decode(m proto.Message) bool {
	f := m.Fields()
	for f.Next() {
		if f.Bytes == nil {
			r.setNumber(f.Number, f.Value)
		} else {
			r.setText(f.Number, f.Bytes)
		}
	}
	return !f.Damaged()
}

func (r *record) setNumber(number int, value uint64) {
	if number >= len(r.layout.columns) {
		return
	}
	c := &r.layout.columns[number]
	at := r.payload[c.offset:]
	switch c.form {
	case absent, text:
		return
	case half:
		binary.LittleEndian.PutUint32(at, uint32(value))
	case word:
		binary.LittleEndian.PutUint64(at, value)
	case arguments:
		if r.arguments < syscallArguments {
			binary.LittleEndian.PutUint64(at[8*r.arguments:], value)
			r.arguments++
		}
	default:
		binary.LittleEndian.PutUint64(at, r.convert(c.form, value))
	}
	r.seen |= seenBit(c.index)
}

func (r *record) convert(form form, value uint64) uint64 {
	switch {
	case form == device:
		const minorBits = 20
		major, minor := value>>8&0xfff|value>>32&^0xfff, value&0xff|value>>12&0xffffff00
		return major<<minorBits | minor
	case value == 0 || value >= maxIndex:
		return value
	case form == object:
		return uint64(r.drain)<<32 | value
	}
	// An index means another function each time that the recorder drains the kernel, so all that have no symbol are one.
	id, named := r.symbols[value]
	if !named {
		r.unnamed++
		return unknownSymbol
	}
	return uint64(id)
}

func (r *record) setText(number int, value []byte) {
	if number >= len(r.layout.columns) || r.layout.columns[number].form != text {
		return
	}
	c, at := &r.layout.columns[number], len(r.payload)
	if at < store.MaxPayload {
		binary.LittleEndian.PutUint32(r.payload[c.offset:], uint32(at|min(len(value), store.MaxPayload-at)<<16))
		r.payload = append(r.payload, value[:min(len(value), store.MaxPayload)]...)
	}
	r.seen |= seenBit(c.index)
}

func (r *record) end() []byte {
	if r.seen&^r.layout.seen.Load() != 0 {
		r.layout.seen.Or(r.seen)
	}
	return r.payload
}
