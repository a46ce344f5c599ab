package tracefs

// Programs write their markers to the top buffer. A recent kernel copies them to an instance that
// asks. On others they must be taken out of the top buffer, which is done only while nobody else uses it.

import (
	"bufio"
	"errors"
	"os"
	"strings"

	"tracetui/readers/internal/tracedat"
)

const copyMarkers = "options/copy_trace_marker"

// A loan is the top buffer, while markers are taken from it.
type loan struct {
	top      folder
	held     *os.File
	clock    string
	pageSize int
}

var errTopInUse = errors.New("someone else is using the top buffer")

func borrow(top folder, pageSize int) (l *loan, err error) {
	l = &loan{top: top, clock: tracedat.NanosecondClock(top.text("trace_clock")), pageSize: pageSize}
	if top.text("tracing_on") != "1" {
		return nil, errors.New("tracing_on is 0 in " + string(top))
	}
	if !l.isUnused() || !holdsOnlyMarkers(top) {
		return nil, errTopInUse
	}
	if l.held, err = lock(top.path("tracing_on"), false); err != nil {
		return nil, errTopInUse
	}
	// Until its first use the buffer has a few KiB. It then grows to the size in "7 (expanded: 1408)".
	if _, size, unused := strings.Cut(top.text("buffer_size_kb"), "expanded: "); unused {
		_ = top.set("buffer_size_kb", strings.TrimSuffix(size, ")"))
	}
	return l, nil
}

func (l *loan) isUnused() bool {
	return l.top.text("events/enable") == "0" && l.top.text("current_tracer") == "nop" && l.top.text("tracing_on") == "1" &&
		l.clock != "" && l.clock == tracedat.NanosecondClock(l.top.text("trace_clock")) && pageSize(l.top) == l.pageSize
}

// holdsOnlyMarkers keeps the recorder from consuming a trace that someone has yet to read.
func holdsOnlyMarkers(top folder) bool {
	file, err := os.Open(top.path("trace"))
	if err != nil {
		return false
	}
	defer file.Close()
	// A reading of a full buffer takes long, and may never catch up with the writers.
	const enough = 10_000
	lines := bufio.NewScanner(file)
	for n := 0; n < enough && lines.Scan(); n++ {
		line := lines.Text()
		if !strings.HasPrefix(line, "#") && strings.Contains(line, "] ") && !strings.Contains(line, "tracing_mark_write") {
			return false
		}
	}
	return lines.Err() == nil
}
