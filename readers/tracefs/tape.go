package tracefs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"tracetui/internal/units"
)

// A tape holds the pages that have been read: all of them in a file, or the latest in memory.
type tape struct {
	spool *os.File
	// size counts the bytes that are held. In memory, they stay below limit.
	size, limit int64
	rounds      []round
	// floor is the time from which every CPU's events are held.
	floor int64
}

// A round is one reading of all CPUs. It completes the events up to its time, and has a few later ones.
type round struct {
	time int64
	runs []run
}

// A run is consecutive pages of one CPU. They never change.
type run struct {
	cpu     int
	markers bool // they come from the top buffer
	pages   []byte
	// offset and size place them in the spool.
	offset int64
	size   int
}

func (t *tape) add(cpu int, markers bool, pages []byte) (err error) {
	r := run{cpu: cpu, markers: markers, offset: t.size, size: len(pages)}
	if t.spool == nil {
		r.pages = slices.Clone(pages)
	} else {
		_, err = t.spool.WriteAt(pages, t.size)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("after %s of events: %w", units.Bytes(t.size), pathErr.Err)
		}
	}
	last := &t.rounds[len(t.rounds)-1]
	last.runs, t.size = append(last.runs, r), t.size+int64(len(pages))
	return err
}

// forget drops the rounds that have no event from a time on, and more if memory is short, which it reports.
func (t *tape) forget(before int64) (short bool) {
	for t.spool == nil && len(t.rounds) > 1 && (t.rounds[1].time < before || t.size > t.limit) {
		short = t.rounds[1].time >= before
		for _, r := range t.rounds[0].runs {
			t.size -= int64(r.size)
		}
		t.floor = t.rounds[1].time
		t.rounds = slices.Delete(t.rounds, 0, 1)
	}
	return short
}

// read returns a run's pages, in the buffer if they are in the spool.
func (t *tape) read(r run, buffer *[]byte) ([]byte, error) {
	if t.spool == nil {
		return r.pages, nil
	}
	*buffer = slices.Grow((*buffer)[:0], r.size)[:r.size]
	_, err := t.spool.ReadAt(*buffer, r.offset)
	return *buffer, err
}
