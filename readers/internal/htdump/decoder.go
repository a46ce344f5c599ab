package htdump

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"tracetui/internal/store"
	"tracetui/readers/internal/source"
)

// Every record starts with u32 class, u64 timestamp, u64 event id.
const headerSize = 20

// The classes that describe the rest. Their own descriptions are not to be trusted.
const (
	byteOrderID = iota
	baseEventID
	classInfoID
	fieldInfoID
)

var errCut = errors.New("the file ends inside a record")

// A record is valid until the next is read.
type record struct {
	layout   *layout
	time, id uint64
	payload  []byte
}

// A decoder reads records, and keeps the descriptions among them to itself.
type decoder struct {
	b          *store.Builder
	in         *bufio.Reader
	order      binary.ByteOrder
	classes    registry
	record     record
	start, at  int64 // where the latest record starts, and where reading is
	cutStrings int
}

func newDecoder(b *store.Builder, in *source.Input) *decoder {
	return &decoder{b: b, in: in.Stream(b), order: binary.LittleEndian, classes: newRegistry()}
}

func byteOrder(code byte) (binary.ByteOrder, bool) {
	if code == 1 {
		return binary.BigEndian, true
	}
	return binary.LittleEndian, code == 0
}

// next returns io.EOF at a clean end. No other fault can be passed, as nothing marks where a record starts.
func (d *decoder) next() (*record, error) {
	for {
		d.start = d.at
		if _, err := d.in.Peek(1); err != nil {
			return nil, err
		}
		var header [headerSize]byte
		if err := d.fill(header[:]); err != nil {
			return nil, err
		}
		id, r := d.order.Uint32(header[:]), &d.record
		r.time, r.id = d.order.Uint64(header[4:]), d.order.Uint64(header[12:])
		var err error
		switch id {
		case byteOrderID:
			err = d.readByteOrder()
		case classInfoID, fieldInfoID:
			err = d.readDescription(id)
		default:
			return r, d.readEvent(id)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (d *decoder) readByteOrder() error {
	var code [1]byte
	if err := d.fill(code[:]); err != nil {
		return err
	}
	order, ok := byteOrder(code[0])
	if next, err := d.in.Peek(4); !ok || err == nil && order.Uint32(next) != classInfoID {
		return errors.New("zeros stand where a record should start")
	}
	d.order, d.classes.bigEndian = order, order == binary.BigEndian
	return nil
}

func (d *decoder) readDescription(id uint32) error {
	// The registry's maps and slices take about this much for each.
	const overhead = 256
	l := d.classes.builtIn(id)
	if err := d.readFields(l); err != nil {
		return err
	}
	if err := d.b.Reserve(int64(overhead + len(d.record.payload))); err != nil {
		return err
	}
	return d.classes.learn(id, &d.record)
}

func (d *decoder) readEvent(id uint32) error {
	l, err := d.classes.layout(id)
	if err != nil {
		return err
	}
	if err := d.readFields(l); err != nil {
		return err
	}
	// A NULL string is written as no bytes at all. The record then reads as if whole, and only the next one shows it.
	if next, _ := d.in.Peek(headerSize); l.hasStrings && len(next) >= 4 && !d.startsRecord(next) {
		return fmt.Errorf("an event of class %q is followed by no known class; it probably had a NULL string, or a class was registered after the file was opened", l.name)
	}
	return nil
}

func (d *decoder) startsRecord(header []byte) bool {
	id := d.order.Uint32(header)
	if id == byteOrderID {
		return string(header) == string(make([]byte, len(header)))
	}
	return id <= fieldInfoID || d.classes.byID[id] != nil
}

// readFields makes a payload: numbers and string locators at fixed places, then the strings.
func (d *decoder) readFields(l *layout) error {
	r := &d.record
	r.layout, r.payload = l, append(r.payload[:0], make([]byte, l.fixedSize)...)
	for i := range l.fields {
		f := &l.fields[i]
		if f.Place == store.Fixed {
			if err := d.fill(r.payload[f.Offset:][:f.Size]); err != nil {
				return err
			}
			continue
		}
		from := len(r.payload)
		if err := d.readString(); err != nil {
			return err
		}
		d.order.PutUint32(r.payload[f.Offset:], uint32(len(r.payload)-from)<<16|uint32(from))
	}
	return nil
}

// readString appends as much of a string as the payload has room for.
func (d *decoder) readString() error {
	payload, cut := &d.record.payload, false
	for {
		part, err := d.in.ReadSlice(0)
		d.at += int64(len(part))
		if err == nil {
			part = part[:len(part)-1]
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return insideRecord(err)
		}
		room := store.MaxPayload - len(*payload)
		*payload, cut = append(*payload, part[:min(len(part), room)]...), cut || len(part) > room
		if err == nil {
			break
		}
	}
	if cut {
		d.cutStrings++
	}
	return nil
}

func (d *decoder) fill(dst []byte) error {
	next, err := d.in.Peek(len(dst))
	if err != nil {
		return insideRecord(err)
	}
	n, err := d.in.Discard(copy(dst, next))
	d.at += int64(n)
	return err
}

func insideRecord(err error) error {
	if errors.Is(err, io.EOF) {
		return errCut
	}
	return err
}
