package tracedat

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/units"
	"tracetui/readers/internal/tracefmt"
)

// An option is the id of one entry in a file's list of options.
type option uint16

// The options that matter here. Others are skipped, as are those whose size shows that a fork has borrowed the id.
const (
	optionDone       option = 0
	optionDate       option = 1
	optionCPUStat    option = 2
	optionBuffer     option = 3
	optionTraceClock option = 4
	optionUname      option = 5
	optionOffset     option = 7
	optionCPUCount   option = 8
	optionProcMaps   option = 10
	optionTimeShift  option = 12
	optionTSC2Nsec   option = 14
	optionBufferText option = 22
	optionLastBoot   option = 24
	optionModules    option = 25
)

// Options that say nothing of the file's layout or of all its events, so that a part of the file can have them as they are.
const (
	optionVersion option = 9
	optionTraceID option = 11
	optionGuest   option = 13
)

var portableOptions = []option{
	optionDate, optionTraceClock, optionUname, optionOffset, optionVersion, optionProcMaps,
	optionTraceID, optionTimeShift, optionGuest, optionTSC2Nsec, optionLastBoot,
}

// maxBuffers bounds the ftrace instances of one file.
const maxBuffers = 1 << 10

func (f *file) cursor(data []byte) *tracefmt.Cursor { return tracefmt.CursorOver(data, f.start.Order) }

func (f *file) applyOption(id option, data []byte) {
	c, version7 := f.cursor(data), f.kernel.Version == "7"
	text, _, _ := bytes.Cut(data, []byte{0})
	if slices.Contains(portableOptions, id) {
		f.portable = append(f.portable, Option{id, data})
	}
	switch block := tracefmt.Block(id); {
	case id == optionDate:
		f.addTimeOffset(string(text), 1000)
	case id == optionOffset:
		f.addTimeOffset(string(text), 1)
	case id == optionTSC2Nsec && len(data) >= 8:
		f.timing.mult, f.timing.shift = uint64(c.U32()), uint(c.U32())
	case id == optionTimeShift:
		if err := f.timing.readGuestClocks(c); err != nil {
			f.damaged(fmt.Errorf("clock corrections: %w", err), "times are the guest's own")
		}
	case id == optionTraceClock:
		f.clock = chosenClock(string(text))
	case id == optionCPUStat:
		f.readStats(string(text))
	case id == optionProcMaps:
		f.maps.read(string(text))
	case id == optionLastBoot:
		f.noteLastBoot(string(text))
	case id == optionModules && len(data) == 8 && version7:
		f.modulesAt = c.U64()
	case id == optionUname:
		if words := strings.Fields(string(text)); len(words) >= 4 {
			f.b.Info.Host, f.b.Info.Kernel, f.b.Info.Arch = words[1], words[len(words)-2], words[len(words)-1]
		}
	case id == optionCPUCount && len(data) == 4 && version7:
		f.b.Info.CPUs = int(int32(c.U32()))
	case id == optionCPUCount && len(data) == 4 && len(f.buffers) > 1:
		f.buffers[len(f.buffers)-1].cpuCount = int(int32(c.U32()))
	case version7 && (id == optionBuffer || id == optionBufferText):
		if err := f.readBuffer7(id, c); err != nil {
			f.damaged(fmt.Errorf("list of CPUs: %w", err), "events may be missing")
		}
	case id == optionBuffer:
		if offset, name := c.U64(), c.Name(); c.Err() == nil {
			if err := f.addBuffer(f.newBuffer6(name, offset)); err != nil {
				f.damaged(err, "the rest are left out")
			}
		}
	case version7 && block >= tracefmt.Headers && block <= tracefmt.Cmdlines && len(data) == 8:
		f.sectionAt[block] = c.U64()
	}
}

func (f *file) addTimeOffset(text string, unit int64) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 0, 64)
	if err != nil || n > math.MaxInt64/unit || n < math.MinInt64/unit {
		f.b.WarnOf("time offsets", fmt.Sprintf("the time offset %.40q is not a usable number, and is not applied", text))
		return
	}
	f.timing.offset += n * unit
}

func (f *file) addBuffer(buf *buffer) error {
	if len(f.buffers) == maxBuffers {
		return fmt.Errorf("more than %s", units.Plural(maxBuffers, "instance"))
	}
	f.buffers = append(f.buffers, buf)
	return nil
}

func (buf *buffer) String() string {
	if buf.name == "" {
		return "the top buffer"
	}
	return fmt.Sprintf("instance %q", buf.name)
}
