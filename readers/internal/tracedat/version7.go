package tracedat

import (
	"errors"
	"fmt"
	"slices"

	"tracetui/internal/units"
	"tracetui/readers/internal/tracefmt"
)

const (
	sectionHeaderSize = 16
	// maxSections bounds the walks over them. A file has some ten, and two more for each instance.
	maxSections = 4 * maxBuffers
)

// A section is a part of a version 7 file. Its id is that of the option which points to it.
type section struct {
	id         option
	compressed bool
	size       uint64
	body       *tracefmt.Cursor
}

func (f *file) readVersion7(c *tracefmt.Cursor) error {
	name, _, firstOptions := c.Name(), c.Name(), c.U64()
	if c.Err() != nil {
		return fmt.Errorf("header: %w", c.Err())
	}
	var err error
	if f.codec, err = codecNamed(name); err != nil {
		return err
	}
	if _, err := f.section(uint64(c.Offset()), sectionSystem); err == nil {
		f.systemAt = uint64(c.Offset())
	}
	f.sectionAt = map[tracefmt.Block]uint64{}
	seen := map[uint64]bool{}
	err = f.followOptions(firstOptions, seen)
	if err != nil {
		f.damaged(fmt.Errorf("options: %w", err), "the file is searched for its parts")
	}
	if err != nil || len(f.buffers) == 0 {
		f.salvage(uint64(c.Offset()), seen)
	}
	if top := slices.IndexFunc(f.buffers, func(buf *buffer) bool { return buf.name == "" }); top > 0 {
		buf := f.buffers[top]
		f.buffers = slices.Insert(slices.Delete(f.buffers, top, top+1), 0, buf)
	}
	for block := tracefmt.Headers; block <= tracefmt.Cmdlines; block++ {
		if offset, found := f.sectionAt[block]; found {
			if err := f.readBlock(block, offset); err != nil {
				f.damaged(err, "what they describe is missing")
			}
		}
	}
	return nil
}

func (f *file) followOptions(offset uint64, seen map[uint64]bool) (err error) {
	for offset != 0 && err == nil {
		if seen[offset] {
			return fmt.Errorf("the section at byte %s leads back to itself", units.Count(int64(offset)))
		}
		if seen[offset] = true; len(seen) > maxSections {
			return fmt.Errorf("more than %s", units.Plural(maxSections, "section"))
		}
		offset, err = f.readOptions(offset)
	}
	return err
}

// readOptions applies one section of options, and returns the offset of the next or 0.
func (f *file) readOptions(offset uint64) (next uint64, err error) {
	s, err := f.section(offset, optionDone)
	if err != nil {
		return 0, err
	}
	c, err := f.contents(s)()
	for err == nil {
		id, data := option(c.U16()), c.Blob32()
		if err = c.Err(); err == nil && id == optionDone {
			last := f.cursor(data)
			return last.U64(), last.Err()
		} else if err == nil {
			f.applyOption(id, data)
		}
	}
	return 0, err
}

func (f *file) readBlock(block tracefmt.Block, offset uint64) error {
	s, err := f.section(offset, option(block))
	if err != nil {
		return fmt.Errorf("%s: %w", block, err)
	}
	contents := f.contents(s)
	if block == tracefmt.Kallsyms && s.compressed {
		f.kallsyms = func() ([]byte, error) {
			c, err := contents()
			if err != nil {
				return nil, err
			}
			return c.Blob32(), c.Err()
		}
		return nil
	}
	c, err := contents()
	if err != nil {
		return fmt.Errorf("%s: %w", block, err)
	}
	return f.kernel.ReadBlock(block, c)
}

func (f *file) anySection(offset uint64) (section, error) {
	c := f.start.At(offset)
	id, flags, _, size := option(c.U16()), c.U16(), c.U32(), c.U64()
	return section{id, flags&1 != 0, size, c}, c.Err()
}

func (f *file) section(offset uint64, want option) (section, error) {
	s, err := f.anySection(offset)
	if err == nil && s.id != want {
		err = fmt.Errorf("the section at byte %s is of the wrong kind", units.Count(int64(offset)))
	}
	return s, err
}

// contents reads a compressed section now, and inflates it when the result is called. The file may be closed by then.
func (f *file) contents(s section) func() (*tracefmt.Cursor, error) {
	if !s.compressed {
		return func() (*tracefmt.Cursor, error) { return s.body, nil }
	}
	at := s.body.Offset()
	storedSize, plainSize := s.body.U32(), s.body.U32()
	stored, codec, order := s.body.Bytes(uint64(storedSize)), f.codec, s.body.Order
	err := s.body.Err()
	if err == nil && plainSize > tracefmt.MaxBlock {
		err = errors.New("a section is beyond the limit of " + units.Bytes(tracefmt.MaxBlock))
	} else if err == nil {
		err = f.b.Reserve(int64(plainSize))
	}
	return func() (*tracefmt.Cursor, error) {
		if err != nil {
			return nil, err
		}
		plain, err := (&inflater{codec: codec}).inflate(stored, int(plainSize))
		if err != nil {
			return nil, fmt.Errorf("the section at byte %s does not inflate: %w", units.Count(at), err)
		}
		return tracefmt.CursorOver(plain, order), nil
	}
}

// readBuffer7 reads a BUFFER or BUFFER_TEXT option.
func (f *file) readBuffer7(id option, c *tracefmt.Cursor) error {
	buf := &buffer{offset: c.U64(), name: c.Name(), clock: c.Name()}
	if c.Err() != nil {
		return c.Err()
	}
	s, err := f.section(buf.offset, id)
	// A buffer's data can be found without its section, and nearly always follows the file's own compression.
	if buf.compressed = s.compressed; err != nil {
		buf.compressed = f.codec != uncompressed
	}
	if id == optionBufferText {
		buf.text = &cpuData{buffer: buf, offset: s.body.Offset(), size: clampSize(s.size)}
		if err == nil {
			err = f.addBuffer(buf)
		}
		return err
	}
	buf.pageSize = int(int32(c.U32()))
	if err := f.addBuffer(buf); err != nil {
		return err
	}
	for n := c.U32(); n > 0; n-- {
		cpu, offset, size := int(int32(c.U32())), c.U64(), c.U64()
		if c.Err() != nil {
			break
		}
		if err := f.addCPU(buf, cpu, offset, size); err != nil {
			f.damaged(err, "its events are missing")
		}
	}
	return c.Err()
}
