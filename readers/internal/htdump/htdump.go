// Package htdump reads the dumps of the HawkTracer profiler, version 0.7 and later.
//
// A dump is records back to back, with no lengths: each class of record is
// described by earlier ones. Threads flush their own buffers, so events are
// held and sorted before they are stored.
package htdump

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/source"
)

// Sniff reports whether a file starts with HawkTracer's byte order record, and then describes that record's class.
func Sniff(head []byte) bool {
	const nameAt = headerSize + 1 + headerSize + 4
	if len(head) < nameAt || !bytes.Equal(head[:headerSize], make([]byte, headerSize)) {
		return false
	}
	order, ok := byteOrder(head[headerSize])
	return ok && order.Uint32(head[headerSize+1:]) == classInfoID && bytes.HasPrefix(head[nameAt:], []byte("HT_EndiannessInfoEvent\x00"))
}

// Read loads a dump.
func Read(b *store.Builder, in *source.Input) error {
	b.Info.Format = "htdump"
	if err := b.SetOrigin(origin(b, in)); err != nil {
		return err
	}
	d, l := newDecoder(b, in), newLoader(b)
	var fault error
	for fault == nil {
		var r *record
		if r, fault = d.next(); fault == nil {
			if err := l.take(r); err != nil {
				return err
			}
		}
	}
	if err := b.Advance(0); err != nil {
		return err
	}
	switch {
	case errors.Is(fault, store.ErrTooBig):
		return fault
	case errors.Is(fault, io.EOF):
	case l.seen == 0:
		return fmt.Errorf("no events: at byte %s, %w", units.Count(d.start), fault)
	default:
		b.Warn(fmt.Sprintf("lost the last %s, from byte %s: %v", units.Plural(in.Size-d.start, "byte"), units.Count(d.start), fault))
	}
	if d.cutStrings > 0 {
		b.Warn(fmt.Sprintf("%s cut to fit an event of %s bytes", units.Plural(d.cutStrings, "long string"), units.Count(store.MaxPayload)))
	}
	b.Info.BigEndian = d.classes.bigEndian
	return l.finish(d.classes.layouts())
}

// origin finds the earliest event, which may be stored last. That takes a pass, so it is only done when it matters.
func origin(b *store.Builder, in *source.Input) int64 {
	if !b.Partial() {
		return 0
	}
	first := uint64(math.MaxInt64)
	for d := newDecoder(b, in); ; {
		r, err := d.next()
		if err != nil { // the pass that loads will meet it too
			return int64(first)
		}
		if r.layout.isEvent() {
			first = min(first, r.time)
		}
	}
}
