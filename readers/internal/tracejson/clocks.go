package tracejson

import (
	"errors"
	"io"
	"math"

	"tracetui/internal/store"
	"tracetui/readers/internal/ftracetext"
)

// A timing is what must be known of a file's times before its first event is stored.
type timing struct {
	// shift is added to the times of the program's own events, to put them on the kernel's clock.
	shift int64
	// origin is the earliest time, from which a part to load counts. Until it is known, it is the one that is written first.
	origin    int64
	hasOrigin bool
}

const never = math.MaxInt64

// clocks is the timing that a file is read with, and what the file has shown of it so far.
type clocks struct {
	timing
	begun                 bool
	ownStart, kernelStart int64 // as written
}

func (l *loader) begin(time int64) error {
	if l.begun {
		return nil
	}
	if !l.hasOrigin {
		l.origin = time
	}
	l.begun = true
	return l.b.SetOrigin(l.origin)
}

// ownTime takes the time of one of the program's events.
func (l *loader) ownTime(written int64) (int64, error) {
	l.ownStart = min(l.ownStart, written)
	return written + l.shift, l.begin(written + l.shift)
}

// takeKernelText reads systemTraceEvents. Text that is no trace does not keep the other events from loading.
func (l *loader) takeKernelText(text io.Reader) error {
	part, err := ftracetext.ReadPart(l.b, text, func(first int64) error {
		l.kernelStart = min(l.kernelStart, first)
		return l.begin(first)
	})
	l.kernel.Events += part.Events
	l.kernel.ClockAhead = part.ClockAhead
	if err != nil && part.Events == 0 && !errors.Is(err, store.ErrOption) && !errors.Is(err, store.ErrTooBig) {
		l.kernelFault = err
		return nil
	}
	return err
}

// learntTiming returns the right timing, and whether the events would have been others with it.
func (l *loader) learntTiming() (learnt timing, matters bool) {
	if l.events == 0 {
		return l.timing, false
	}
	shift := l.kernel.ClockAhead
	learnt = timing{shift: shift, origin: min(l.ownStart+shift, l.kernelStart), hasOrigin: true}
	return learnt, shift != l.shift || l.movesWindow(learnt.origin)
}

// movesWindow reports whether the part to load is another when it counts from some other time.
func (l *loader) movesWindow(origin int64) bool {
	from, to := l.b.Window()
	err := l.b.SetOrigin(origin)
	otherFrom, otherTo := l.b.Window()
	_ = l.b.SetOrigin(l.origin) // it did not fail before
	return err != nil || from != otherFrom || to != otherTo
}

func (l *loader) clockFaults() []string {
	if l.events > 0 && l.b.Info.Ticks {
		return []string{"the kernel's times are ticks, and cannot be compared with those of traceEvents"}
	}
	return nil
}
