package perfetto

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protowire"

	"tracetui/model"
	"tracetui/readers/internal/readtest"
	"tracetui/teval/tables"
	"tracetui/teval/tracetest"
)

// The tests spell out the numbers of Perfetto's schema, so that they do not share a mistake with package proto.

func num(field int, value int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, protowire.Number(field), protowire.VarintType), uint64(value))
}

func msg(field int, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, protowire.Number(field), protowire.BytesType), slices.Concat(parts...))
}

func str(field int, text string) []byte { return msg(field, []byte(text)) }

func packed(field int, values ...int64) []byte {
	var column []byte
	for _, value := range values {
		column = protowire.AppendVarint(column, uint64(value))
	}
	return msg(field, column)
}

// packet is one of sequence 1.
func packet(parts ...[]byte) []byte { return packetOf(1, parts...) }

func packetOf(sequence int64, parts ...[]byte) []byte {
	return msg(1, slices.Concat(parts...), num(10, sequence))
}

var clearsState, needsState, afterLoss = num(13, 1), num(13, 2), num(42, 1)

func interned(table int, id int64, text string) []byte { return msg(table, num(1, id), str(2, text)) }

func deflated(packets ...[]byte) []byte {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	w.Write(slices.Concat(packets...))
	w.Close()
	return msg(1, msg(50, out.Bytes()))
}

func zstdPacket(packets ...[]byte) []byte {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	return msg(1, msg(133, w.EncodeAll(slices.Concat(packets...), nil)))
}

func bundleOf(cpu int64, parts ...[]byte) []byte { return msg(1, num(1, cpu), slices.Concat(parts...)) }

func kernelEvent(time, pid int64, typ int, fields ...[]byte) []byte {
	return msg(2, num(1, time), num(2, pid), msg(typ, fields...))
}

func marker(time, pid int64, text string) []byte { return kernelEvent(time, pid, 3, str(2, text+"\n")) }

// Thread 7 is called t7.
func comm(pid int64) string { return fmt.Sprint("t", pid) }

func plainSwitch(time, prev, state, next int64) []byte {
	return kernelEvent(time, prev, 4, str(1, comm(prev)), num(2, prev), num(3, 120), num(4, state), str(5, comm(next)), num(6, next), num(7, 120))
}

func plainWaking(time, waker, woken int64) []byte {
	return kernelEvent(time, waker, 20, str(1, comm(woken)), num(2, woken), num(3, 120), num(5, 0))
}

// A compactEvent has, beside its thread, a switch's prev_state or a waking's flags.
type compactEvent struct{ time, pid, other int64 }

func compactSched(switches, wakings []compactEvent) []byte {
	var names []byte
	var count int64
	columns := func(events []compactEvent, timeField, pidField, otherField, priorityField, nameField int) []byte {
		var deltas, pids, others, priorities, indexes []int64
		var last int64
		for _, e := range events {
			deltas, pids, others = append(deltas, e.time-last), append(pids, e.pid), append(others, e.other)
			priorities, indexes = append(priorities, 120), append(indexes, count)
			names = append(names, str(5, comm(e.pid))...)
			last, count = e.time, count+1
		}
		return slices.Concat(packed(timeField, deltas...), packed(pidField, pids...), packed(otherField, others...),
			packed(priorityField, priorities...), packed(nameField, indexes...))
	}
	both := slices.Concat(columns(switches, 1, 3, 2, 4, 6), columns(wakings, 7, 8, 12, 10, 11))
	return msg(4, names, both, packed(9, make([]int64, len(wakings))...))
}

func threadTrack(uuid, pid, tid int64, name string) []byte {
	return msg(60, num(1, uuid), msg(4, num(1, pid), num(2, tid), str(5, name)))
}

func trackEventAt(time int64, parts ...[]byte) []byte {
	return slices.Concat(num(8, time), msg(11, parts...))
}

func begin(time, track int64, name string, more ...[]byte) []byte {
	return trackEventAt(time, num(9, 1), num(11, track), str(23, name), slices.Concat(more...))
}

func end(time, track int64) []byte { return trackEventAt(time, num(9, 2), num(11, track)) }

func open(t *testing.T, packets ...[]byte) *model.Trace {
	t.Helper()
	trace := readtest.MustLoad(t, Read, slices.Concat(packets...))
	readtest.Exercise(t, trace)
	return trace
}

// wantEvents compares lines of "TIME PID EVENT TEXT".
func wantEvents(t *testing.T, trace *model.Trace, want ...string) {
	t.Helper()
	var got []string
	for e := range trace.Events() {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%d %d %s %s", e.Time(), e.PID(), e.Type().Name(), e.AppendText(nil))))
	}
	tracetest.Equal(t, "events", got, want)
}

// wantTable groups by some keys, and compares them, the count and the total.
func wantTable(t *testing.T, trace *model.Trace, table, keys, want string) {
	t.Helper()
	result := tracetest.Run(t, tables.New(trace), tracetest.Query{Table: table, By: strings.Fields(keys)})
	tracetest.Equal(t, table, tracetest.Sorted(t, result.Stats(), keys+" count total"), want)
}

func wantWarning(t *testing.T, trace *model.Trace, want string) {
	t.Helper()
	if got := strings.Join(trace.Warnings(), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("warnings are %q, want %q", got, want)
	}
}

// wantGaps compares "CPU@TIME ...".
func wantGaps(t *testing.T, trace *model.Trace, want string) {
	t.Helper()
	var got []string
	for _, gap := range trace.Gaps() {
		got = append(got, fmt.Sprintf("%d@%d", gap.CPU, gap.Time))
	}
	tracetest.Equal(t, "gaps", strings.Join(got, " "), want)
}
