package perfscript

import (
	"bytes"
	"encoding/binary"
	"math"
	"regexp"
	"strconv"

	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
	"tracetui/readers/internal/perfname"
)

// recordPrefix starts the lines of the --show-*-events options.
const recordPrefix = "PERF_RECORD_"

var (
	commRecord = regexp.MustCompile(`^COMM(?: exec)?: (.*):(\d+/\d+)$`)
	taskRecord = regexp.MustCompile(`^(FORK|EXIT)\((\d+):(\d+)\):\(-?\d+:(-?\d+)\)`)
	lostRecord = regexp.MustCompile(`^LOST lost (\d+)`)
)

// takeRecord reads a line that is no sample. Mappings and the like are passed over: perf has used them already.
func (r *reader) takeRecord(h *head) error {
	text := lines.TrimRight(h.body[len(recordPrefix):])
	switch {
	case hasPrefix(text, "SWITCH"):
		return r.addSwitch(h, text)
	case r.ahead != nil && !hasPrefix(text, "LOST "): // these have the numbers of the heads
	case hasPrefix(text, "COMM"):
		if m := commRecord.FindSubmatch(text); m != nil {
			pid, tid, _ := taskIDs(m[2])
			r.tasks.rename(h.time, pid, tid, m[1])
		}
	case hasPrefix(text, "FORK"), hasPrefix(text, "EXIT"):
		if m := taskRecord.FindSubmatch(text); m != nil {
			r.takeTaskRecord(h, m)
		}
	case hasPrefix(text, "LOST "):
		m, s := lostRecord.FindSubmatch(text), r.stream(h.cpu)
		if m == nil || s == nil {
			r.in.Skip()
			break
		}
		count, _ := decimal(m[1], math.MaxInt32)
		r.addGap(s, h.time, max(count, 0))
	}
	return nil
}

func (r *reader) takeTaskRecord(h *head, match [][]byte) {
	pid, _ := taskID(match[2])
	tid, _ := taskID(match[3])
	parent, _ := taskID(match[4])
	if string(match[1]) == "FORK" {
		r.tasks.fork(h.time, pid, tid, parent)
	} else if h.cpu < store.MaxCPUs {
		r.tasks.exit(store.Exit{Time: h.time, PID: tid, CPU: int32(h.cpu)})
	}
}

// addSwitch reads "SWITCH OUT preempt" or "SWITCH_CPU_WIDE IN  prev pid/tid: 59/59".
func (r *reader) addSwitch(h *head, text []byte) error {
	record, rest := firstWord(text)
	direction, rest := firstWord(rest)
	_, ids := lastWord(rest)
	_, other, hasOther := taskIDs(ids)
	wide := string(record) == "SWITCH_CPU_WIDE"
	at, err := r.locate(h)
	if err != nil || at.stream == nil {
		return err
	}
	if string(direction) != "IN" && string(direction) != "OUT" || wide && !(hasOther && bytes.Contains(ids, []byte("/"))) {
		r.in.Skip()
		at.stream.broken = !r.in.Unfinished
		return nil
	}
	typ, err := r.switchType(wide)
	if err != nil {
		return err
	}
	r.endGroup()
	payload := append(r.scratch[:0], flag(string(direction) == "OUT"), flag(hasPrefix(rest, "preempt")))
	if wide {
		payload = binary.LittleEndian.AppendUint32(payload, uint32(other))
	}
	r.w.Add(at.time, at.stream.id, typ, at.pid, payload)
	r.events++
	return nil
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func (r *reader) switchType(wide bool) (store.TypeID, error) {
	known := &r.switches[flag(wide)]
	if *known != nil {
		return **known, nil
	}
	id, err := r.b.AddType(perfname.SwitchType(wide))
	*known = &id
	return id, err
}

var (
	headerFact = regexp.MustCompile(`^#\s*(hostname|os release|arch|nrcpus avail|cmdline)\s*: (.*\S)`)
	complaint  = regexp.MustCompile(`^(Processed \d+ (events and lost \d+ chunks|samples and lost [\d.]+%)|Warning:$|Check IO/CPU overload!)`)
)

// headerLine reports whether a line is one of --header's facts.
func (r *reader) headerLine(text []byte) bool {
	m := headerFact.FindSubmatch(text)
	if m == nil {
		return hasPrefix(text, "# ")
	}
	info, value := &r.b.Info, string(m[2])
	switch string(m[1]) {
	case "hostname":
		info.Host = value
	case "os release":
		info.Kernel = value
	case "arch":
		info.Arch = value
	case "nrcpus avail":
		info.CPUs, _ = strconv.Atoi(value)
	case "cmdline":
		info.Command = value
		info.SomeThreads = perfname.HasOption(value, "-p", "--pid", "-t", "--tid", "--per-thread", "-G", "--cgroup", "-u", "--uid")
	}
	return true
}

// noteComplaint reports whether a line is part of what perf tells the terminal about lost events.
func (r *reader) noteComplaint(text []byte) bool {
	said := complaint.Find(text)
	if hasPrefix(said, "Processed") {
		r.b.Warn("perf says \"" + string(said) + "\": print the text with --show-lost-events, so that nothing is paired across a loss")
	}
	return said != nil
}
