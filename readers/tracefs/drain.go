package tracefs

import (
	"encoding/binary"
	"math"
	"slices"
	"time"
	"tracetui/internal/units"
)

const (
	// The buffers are emptied this often, and more often while they fill quickly.
	drainPeriod = 100 * time.Millisecond
	hurryPeriod = 10 * time.Millisecond
	hurryBytes  = leastBuffer << 10 / 2
	// readSize is how much one system call takes.
	readSize = 128 << 10
	// mostHeld bounds a tape in memory. Loading it takes some three times as much again.
	mostHeld = 512 << 20
)

func (r *Recorder) drainAndRest() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.drain() > hurryBytes {
		return hurryPeriod
	}
	return drainPeriod
}

// drain adds a round to the tape, and returns the most bytes that one CPU had. A failure ends the recording.
func (r *Recorder) drain() (most int) {
	if r.closed || r.stats != nil {
		return 0
	}
	now, err := r.readClock()
	r.tape.rounds = append(r.tape.rounds, round{time: now})
	if r.loan != nil && !r.loan.isUnused() {
		r.options.Warn("markers are left out from here on: " + errTopInUse.Error())
		r.loan.held.Close()
		r.loan = nil
	}
	for i := 0; i < len(r.cpus) && err == nil; i++ {
		var size int
		size, err = r.drainPipe(r.pipes[i], r.cpus[i], false, now)
		most = max(most, size)
		if err == nil && r.loan != nil {
			err = r.drainMarkers(r.cpus[i], now)
		}
	}
	if err != nil {
		r.end(err)
	}
	if r.tape.forget(math.MinInt64) && !r.wasShort {
		r.wasShort = true
		r.options.Warn("only the last " + units.Bytes(r.tape.limit) + " of events are held, and older ones were still needed: record fewer, as with -e '!raw_syscalls'")
	}
	return most
}

// drainMarkers does not keep the pipe, as nobody can choose a tracer while that is open.
func (r *Recorder) drainMarkers(cpu int, now int64) error {
	p, err := openPipe(cpuFolder(r.loan.top, cpu).path("trace_pipe_raw"))
	if err == nil {
		defer p.close()
		_, err = r.drainPipe(p, cpu, true, now)
	}
	return err
}

// drainPipe stops at a page that begins after a time. It would otherwise chase a busy CPU, for a page with each event.
func (r *Recorder) drainPipe(p pipe, cpu int, markers bool, until int64) (total int, err error) {
	pages := slices.Collect(slices.Chunk(r.buffer, r.pageSize))
	for {
		n, err := p.read(pages)
		if n == 0 {
			return total, err
		}
		total += n
		if err := r.tape.add(cpu, markers, r.buffer[:n]); err != nil {
			return total, err
		}
		if int64(binary.NativeEndian.Uint64(pages[(n-1)/r.pageSize])) > until {
			return total, nil
		}
	}
}
