// Package perfetto reads Perfetto's protobuf traces. Package proto decodes the messages, and this one gives them their meaning.
//
// The file is read once, a chunk at a time. What packets tell each other (clocks, interned texts, tracks) is followed in the
// file's order by one goroutine. Inflating and the kernel's events, which are the bulk of a trace, are spread over all cores.
package perfetto

import (
	"context"
	"errors"
	"io"
	"math"

	"tracetui/internal/parallel"
	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
	"tracetui/readers/internal/perfetto/proto"
	"tracetui/readers/internal/source"
)

const (
	chunkSize = 4 << 20
	// inflatedAtOnce keeps many cores busy. It is fixed so that the result cannot depend on their number.
	inflatedAtOnce = 16
)

// Sniff reports whether a file starts with packets. There is no magic number, and their tag is a newline.
// A trace with long arguments is mostly text too, and then needs more packets than text has by chance.
func Sniff(head []byte) bool {
	const beyondChance = 3
	return proto.StartsTrace(head) && (!lines.IsText(head) || proto.HasPackets(head, beyondChance))
}

// Read loads a file that Sniff accepted.
func Read(b *store.Builder, in *source.Input) error {
	if b.Partial() {
		if err := setOrigin(b, in); err != nil {
			return err
		}
	}
	_, err := load(b, in)
	return err
}

// setOrigin reads the file an extra time and keeps no event, since the earliest may be anywhere in it.
func setOrigin(b *store.Builder, in *source.Input) error {
	if err := in.Hold(); err != nil {
		return err
	}
	origin, err := load(store.NewBuilder(b.Context(), store.Options{Events: []string{""}}), in)
	if err != nil {
		return err
	}
	return b.SetOrigin(origin)
}

// load returns the time of the earliest event.
func load(b *store.Builder, in *source.Input) (earliest int64, err error) {
	b.Info.Format = "perfetto"
	l, err := newLoader(b)
	if err != nil {
		return 0, err
	}
	f := &file{loader: l, chunk: proto.Buffer{Reserve: b.Reserve}}
	f.splitter = proto.Splitter{Packet: f.take, Damage: f.skip}
	if err := f.read(in.Stream(b)); err != nil {
		return 0, err
	}
	if err := l.finish(); err != nil {
		return 0, err
	}
	if l.earliest == math.MaxInt64 {
		return 0, nil
	}
	return l.earliest, nil
}

// A file hands a loader its packets, in order and inflated.
type file struct {
	*loader
	splitter proto.Splitter
	chunk    proto.Buffer
	// compressed has the packets that wait to be inflated, each into the buffer of its index.
	compressed []proto.Packet
	inflated   [inflatedAtOnce]proto.Buffer
}

func (f *file) read(in io.Reader) error {
	for atEnd := false; !atEnd; {
		if len(f.chunk.Bytes) == cap(f.chunk.Bytes) {
			if err := f.chunk.Grow(chunkSize); err != nil {
				return err
			}
		}
		err := f.chunk.Fill(in)
		if atEnd = errors.Is(err, io.EOF) || errors.Is(err, source.ErrShrunk); err != nil && !atEnd {
			return err
		}
		if errors.Is(err, source.ErrShrunk) {
			f.b.Warn(err.Error())
		}
		rest, err := f.splitter.Split(f.chunk.Bytes, atEnd)
		if err == nil {
			err = f.inflate()
		}
		if err == nil {
			err = f.kernel.flush()
		}
		if err != nil {
			return err
		}
		f.chunk.Bytes = append(f.chunk.Bytes[:0], rest...)
	}
	return nil
}

func isCompressed(p *proto.Packet) bool { return p.Kind == proto.Deflated || p.Kind == proto.Zstd }

func (f *file) take(p *proto.Packet) error {
	if isCompressed(p) {
		if f.compressed = append(f.compressed, *p); len(f.compressed) < inflatedAtOnce {
			return nil
		}
		return f.inflate()
	}
	if err := f.inflate(); err != nil {
		return err
	}
	return f.packet(p)
}

func (f *file) skip(bytes int64, atEnd bool) error {
	err := f.inflate()
	f.noteDamage(bytes, atEnd)
	return err
}

// inflate reads the compressed packets that are waiting.
func (f *file) inflate() error {
	waiting := f.compressed
	if len(waiting) == 0 {
		return nil
	}
	f.compressed = waiting[:0]
	whole := make([]bool, len(waiting))
	err := parallel.For(f.b.Context(), len(waiting), func(_, i int) (err error) {
		f.inflated[i].Reserve = f.b.Reserve
		whole[i], err = f.inflated[i].Inflate(&waiting[i])
		return err
	})
	inner := proto.Splitter{Packet: f.takeInner, Damage: func(bytes int64, _ bool) error {
		f.noteDamage(bytes, false)
		return context.Cause(f.b.Context())
	}}
	for i := 0; i < len(waiting) && err == nil; i++ {
		if _, err = inner.Split(f.inflated[i].Bytes, true); !whole[i] {
			f.lose(damagedCompressed)
		}
		if err == nil {
			err = f.b.Advance(0)
		}
	}
	if err != nil {
		return err
	}
	return f.kernel.flush()
}

func (f *file) takeInner(p *proto.Packet) error {
	if isCompressed(p) {
		return errors.New("a compressed packet holds another, and the limit is one level")
	}
	return f.packet(p)
}
