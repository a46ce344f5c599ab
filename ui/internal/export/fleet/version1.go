package fleet

// Version 1 of the folder knew a trace by its path, and noted nothing of its content. Its files stay as they are
// until their trace is exported again, which is told by their rows: the catalog has one for each event.

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/ui/internal/export/parquet"
)

var olderName = regexp.MustCompile(`-[0-9a-f]{16}\.parquet$`)

// olderFileName is what version 1 called the files of the trace's path.
func (t Trace) olderFileName() string {
	full, _ := filepath.Abs(t.Path) // Without it, the name is that of no file.
	return fmt.Sprintf("%s-%.8x%s", PlainName(t.Title), sha256.Sum256([]byte(full)), ending)
}

// An older part is one of version 1. Its name is read only where it could be the new trace's.
type older struct {
	Part
	isSame bool
}

// examine reads a file of the catalog. One that cannot be read is taken for another trace's, and so is left alone.
func (p *planner) examine(path string, asked Part) older {
	old, known := p.older[path]
	if known {
		return old
	}
	file, err := parquet.Open(path)
	if err != nil {
		return old
	}
	old.From, old.To = file.Bounds("start_ts")
	loaded := p.Trace
	if p.Around != nil {
		if loaded.Trace, err = p.Around(old.From); err != nil {
			return old
		}
		loaded.LacksStart, loaded.LacksEnd = true, true
	}
	old.Events, old.isSame = loaded.compare(file, old.From, old.To)
	// The window that it was cut to is not noted. If it reaches the first or the last event, it reaches as far as any.
	if old.From <= p.Info().Start {
		old.From = min(old.From, asked.From)
	}
	if old.To >= p.Info().End {
		old.To = max(old.To, asked.To)
	}
	if old.isSame || strings.HasPrefix(filepath.Base(path), PlainName(p.Title)+"-") {
		_ = file.Each([]string{TraceColumn}, func(row []parquet.Value) bool {
			old.Trace = row[0].Text
			return false
		})
	}
	p.older[path] = old
	return old
}

// compare reports whether a file of the catalog is of this trace, and lists its events.
// It is if the trace has each of its events that could have been loaded. A later reader may word or find
// events otherwise, so most of their times are enough if the file is the same and has not changed since.
func (t Trace) compare(file *parquet.File, first, last int64) (events []string, isSame bool) {
	info, unchanged := t.Info(), t.isUnchangedSince(file.Path)
	if at, end := t.Rows(first, first); first > info.End || last < info.Start || at == end && !t.isPartial() && !unchanged {
		return nil, false
	}
	loaded, names := t.eventsIn(info.Start, info.End), map[string]bool{}
	now := moment{trace: t}
	var compared, timely, alike int
	err := file.Each([]string{"start_ts", "event", "info", "comm"}, func(row []parquet.Value) bool {
		ts, name := row[0].Number, row[1].Text
		names[name] = true
		if _, isLoaded := slices.BinarySearch(loaded, name); t.LacksStart && ts < info.Start || t.LacksEnd && ts > info.End || t.LacksEvents && !isLoaded {
			return true
		}
		compared++
		if now.moveTo(ts); len(now.events) > 0 {
			timely++
		}
		if now.events[wording{name, row[2].Text, now.comm(row[3].Text)}] {
			alike++
		}
		return unchanged || alike == compared
	})
	isSame = compared > 0 && alike == compared || unchanged && 2*timely > compared
	return slices.Sorted(maps.Keys(names)), isSame && err == nil
}

func (t Trace) isUnchangedSince(exported string) bool {
	source, err := os.Stat(t.Path)
	if err != nil || filepath.Base(exported) != t.olderFileName() {
		return false
	}
	written, err := os.Stat(exported)
	return err == nil && source.ModTime().Before(written.ModTime())
}

type wording struct{ event, info, comm string }

// A moment is the events of one time.
type moment struct {
	trace  Trace
	ts     int64
	events map[wording]bool
}

func (m *moment) moveTo(ts int64) {
	if m.events != nil && ts == m.ts {
		return
	}
	m.ts, m.events = ts, map[wording]bool{}
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	for row := m.trace.Search(ts); row < m.trace.Len() && m.trace.Event(row).Time() == ts; row++ {
		e := m.trace.Event(row)
		name, info := valid(e.Type().Name()), valid(string(e.AppendText(nil)))
		for _, comm := range commsOf(e) {
			m.events[wording{name, info, m.comm(valid(comm))}] = true
		}
	}
}

// commsOf lists what the catalog may have as comm: the thread's name, or the event's own field.
func commsOf(e model.Event) []string {
	own, _ := e.Type().Field("comm").Text(e)
	return []string{e.Comm(), own}
}

// comm leaves names out where only a part was loaded, as other events may have told them.
func (m *moment) comm(name string) string {
	if m.trace.isPartial() {
		return ""
	}
	return name
}
