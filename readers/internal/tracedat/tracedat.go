// Package tracedat reads the trace.dat files of trace-cmd, versions 6 and 7, and writes version 7.
//
// Reading has three steps. The header and options say where each CPU's data
// lies. That data is then listed as chunks of whole ring-buffer pages, whether
// or not it is compressed. Every page restarts the clock, so runs of chunks are
// decoded on all cores, and the store merges them.
package tracedat

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"tracetui/internal/linux"
	"tracetui/internal/store"
	"tracetui/readers/internal/source"
	"tracetui/readers/internal/tracefmt"
)

// A file is a trace.dat that is being read.
type file struct {
	b      *store.Builder
	source source.File
	start  *tracefmt.Cursor // for moving to offsets
	kernel *tracefmt.Kernel
	codec  codec
	// outline, if set, has the chunks already.
	outline *Outline

	buffers   []*buffer // in the order that breaks ties: the top one, then the instances
	cpuTotal  int       // of them all
	clock     string    // of the buffers that name none
	timing    timing
	stats     []cpuStats
	statsOf   string // the buffer that further CPUSTAT options describe
	maps      processMaps
	kallsyms  func() ([]byte, error)
	standIns  []standIn
	lastBoots map[string]string // the text of last_boot_info, by instance
	modulesAt uint64            // the offset of the section that holds /proc/modules, or 0
	systemAt  uint64            // that of our own section, or 0
	portable  []Option
	sectionAt map[tracefmt.Block]uint64
	// damage is the first fault in the file's structure, which is the error if nothing can be read.
	damage error
}

// A buffer is one ftrace instance.
type buffer struct {
	name, clock string
	offset      uint64 // of its section, or in version 6 of its tag
	pageSize    int
	cpuCount    int // of a version 6 table
	compressed  bool
	kernel      *tracefmt.Kernel // as it lay in memory when these events were written
	cpus        []*cpuData
	text        *cpuData // set instead of cpus by the latency tracers
}

// Sniff reports whether head is the start of a trace.dat.
func Sniff(head []byte) bool { return bytes.HasPrefix(head, []byte(tracefmt.Magic)) }

// Read adds the events of a trace.dat to b.
func Read(b *store.Builder, in *source.Input) error { return newFile(b, in.File).read(in) }

func (f *file) read(in *source.Input) error {
	if err := f.readStructure(); err != nil {
		return err
	}
	if len(f.buffers) == 0 {
		return fmt.Errorf("no events are in the file: %w", cmp.Or(f.damage, errors.New("its recording did not finish")))
	}
	if err := f.describe(); err != nil {
		return err
	}
	f.useSymbols(in.Kallsyms)
	f.assignBoots()
	f.b.Info.CachedNames = f.kernel.CachedNames()
	if top := f.buffers[0]; top.text != nil {
		return f.readText(top)
	}
	f.b.SetSystem(f.readSystem())
	return f.readEvents()
}

func newFile(b *store.Builder, in source.File) *file {
	return &file{b: b, source: in, start: tracefmt.NewCursor(in, in.Size, binary.LittleEndian)}
}

func (f *file) readStructure() (err error) {
	if f.kernel, err = tracefmt.ReadPreamble(f.start); err != nil {
		return err
	}
	switch f.kernel.Version {
	case "6":
		err = f.readVersion6(f.start)
	case "7":
		err = f.readVersion7(f.start)
	default:
		err = fmt.Errorf("trace.dat version %.20q is not supported, only 6 and 7", f.kernel.Version)
	}
	if f.kernel.Prehistoric() {
		return errors.New("the ring buffer of kernels before 2.6.31 is not supported")
	}
	return err
}

// damaged reports a fault in the file's structure, and what follows from it.
func (f *file) damaged(err error, consequence string) {
	f.damage = cmp.Or(f.damage, err)
	f.b.WarnOf("damaged metadata", fmt.Sprintf("%v; %s", err, consequence))
}

func (f *file) describe() error {
	info := &f.b.Info
	info.Format, info.Variant = "trace.dat", "v"+f.kernel.Version
	if f.codec != uncompressed {
		info.Variant += ", " + string(f.codec)
	}
	info.LongSize, info.BigEndian = f.kernel.LongSize, f.kernel.BigEndian
	if f.kernel.UserLongSize < f.kernel.LongSize {
		info.UserArch = linux.Compat(info.Arch)
	}
	return f.keepOneClock()
}
