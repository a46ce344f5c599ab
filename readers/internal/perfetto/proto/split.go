package proto

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protowire"
)

const (
	// maxPacket is the most that Perfetto's own encoder can write. A greater length is damage.
	maxPacket = 256 << 20
	// maxInflated bounds what one compressed packet holds. Perfetto's hold a megabyte or a few.
	maxInflated = 128 << 20
	// maxSought bounds the packet at which reading goes on after damage, and so how far a false one makes us read ahead.
	maxSought = 1 << 20

	packetTag = 0x0a
)

// frame reads the tag and the length that stand before a packet. The size of the two is 0 if there are none.
func frame(data []byte) (header int, length uint64) {
	length, size := protowire.ConsumeVarint(data[1:])
	switch {
	case data[0] != packetTag:
		return 0, 0
	case size < 0 && len(data) <= protowire.SizeVarint(maxPacket):
		return len(data), 1 // the length itself is cut
	case size < 0 || length > maxPacket:
		return 0, 0
	}
	return 1 + size, length
}

// StartsTrace reports whether the start of a file is packets, up to one that holds something or that goes on beyond it.
func StartsTrace(head []byte) bool {
	for p := new(Packet); len(head) > 0; {
		header, length := frame(head)
		end := header + int(length)
		if header == 0 {
			return false
		}
		if end > len(head) {
			_, wireType, size := protowire.ConsumeTag(head[header:])
			return size > 0 && (wireType == protowire.BytesType || wireType == protowire.VarintType)
		}
		if !p.decode(head[header:end]) {
			return false
		}
		if head = head[end:]; p.Kind != 0 {
			return len(head) == 0 || head[0] == packetTag
		}
	}
	return false
}

// HasPackets reports whether a file starts with so many whole packets that hold something.
func HasPackets(head []byte, count int) bool {
	s := Splitter{Damage: func(int64, bool) error { return io.EOF }}
	s.Packet = func(p *Packet) error {
		if p.Kind != 0 {
			count--
		}
		return nil
	}
	_, _ = s.Split(head, true) // damage only ends the count
	return count <= 0
}

// A Splitter cuts bytes into packets.
type Splitter struct {
	// Packet is given each one, and keeps none of its memory beyond that of the bytes.
	Packet func(*Packet) error
	// Damage is told of the bytes that were passed over before the next packet, or before the end.
	Damage func(bytes int64, atEnd bool) error

	packet  Packet
	skipped int64
}

// Split takes the next bytes, and returns those at their end that must come again with more.
func (s *Splitter) Split(data []byte, atEnd bool) (rest []byte, err error) {
	for len(data) > 0 && err == nil {
		header, length := frame(data)
		end, seeking := header+int(length), s.skipped > 0
		likely := header > 0 && (!seeking || length <= maxSought)
		switch {
		case likely && end >= len(data) && !atEnd:
			return data, nil
		case likely && end <= len(data) && s.packet.decode(data[header:end]) && (!seeking || s.resumesAt(data[end:])):
			if err = s.reportDamage(false); err == nil {
				err = s.Packet(&s.packet)
			}
			data = data[end:]
		default:
			if likely && end > len(data) && !seeking {
				err = s.salvage(data[header:])
			}
			next := bytes.IndexByte(data[1:], packetTag) + 1
			if next == 0 {
				next = len(data)
			}
			data, s.skipped = data[next:], s.skipped+int64(next)
		}
	}
	if atEnd && err == nil {
		err = s.reportDamage(true)
	}
	return nil, err
}

// resumesAt tells a packet from the many messages inside packets that are also a field 1.
func (s *Splitter) resumesAt(after []byte) bool {
	p := &s.packet
	return (p.Kind != 0 && p.Sequence != 0 || p.Kind == Deflated || p.Kind == Zstd) && (len(after) == 0 || after[0] == packetTag)
}

func (s *Splitter) reportDamage(atEnd bool) error {
	skipped := s.skipped
	if s.skipped = 0; skipped == 0 {
		return nil
	}
	return s.Damage(skipped, atEnd)
}

// salvage passes on the start of a compressed packet that is cut short, as it holds whole packets.
func (s *Splitter) salvage(cut []byte) error {
	number, _, tagSize := protowire.ConsumeTag(cut)
	if kind := Kind(number); kind == Deflated || kind == Zstd {
		if length, size := protowire.ConsumeVarint(cut[tagSize:]); size > 0 && length > uint64(len(cut)-tagSize-size) {
			return s.Packet(&Packet{Kind: kind, Data: cut[tagSize+size:]})
		}
	}
	return nil
}

// A Buffer is memory that is used again, and that asks before it grows.
type Buffer struct {
	Bytes   []byte
	Reserve func(bytes int64) error
}

// Grow doubles the room, or makes the least that is asked for.
func (b *Buffer) Grow(least int) error {
	size := max(2*cap(b.Bytes), least)
	// The old bytes are not free at once.
	if err := b.Reserve(int64(size)); err != nil {
		return err
	}
	b.Bytes = append(make([]byte, 0, size), b.Bytes...)
	return nil
}

// Fill reads until there is no more room, or up to an error, which may be io.EOF.
func (b *Buffer) Fill(r io.Reader) (err error) {
	for n := 0; len(b.Bytes) < cap(b.Bytes) && err == nil; b.Bytes = b.Bytes[:len(b.Bytes)+n] {
		n, err = r.Read(b.Bytes[len(b.Bytes):cap(b.Bytes)])
	}
	return err
}

// Inflate replaces the bytes with what a compressed packet holds. If that is damaged, they are what came before the damage.
func (b *Buffer) Inflate(p *Packet) (whole bool, err error) {
	b.Bytes = b.Bytes[:0]
	plain, err := inflater(p)
	if err != nil {
		return false, nil
	}
	defer plain.Close()
	for {
		if err := b.Fill(plain); err != nil {
			return errors.Is(err, io.EOF), nil
		}
		if len(b.Bytes) >= maxInflated {
			return false, fmt.Errorf("a compressed packet holds %d MiB or more, which is the limit", maxInflated>>20)
		}
		if err := b.Grow(64 << 10); err != nil {
			return false, err
		}
	}
}

func inflater(p *Packet) (io.ReadCloser, error) {
	packed := bytes.NewReader(p.Data)
	if p.Kind == Deflated {
		return zlib.NewReader(packed)
	}
	// This is the window of zstd's highest ordinary level.
	const maxWindow = 8 << 20
	decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}
