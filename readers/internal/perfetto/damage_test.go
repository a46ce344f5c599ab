package perfetto

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/internal/store"
	"tracetui/readers/internal/readtest"
	"tracetui/teval/tracetest"
)

// turn is a bundle in which a thread gets CPU 0 and leaves it 10 ns later for the next, 100 more than it.
func turn(time, pid int64, more ...[]byte) []byte {
	return bundleOf(0, compactSched([]compactEvent{{time, pid, 1}, {time + 10, pid + 100, 1}}, nil), slices.Concat(more...))
}

func TestNothingIsPairedAcrossALoss(t *testing.T) {
	broken := packet(turn(200, 8))
	broken[1] = 3
	badChecksum := deflated(packet(turn(200, 8)))
	clear(badChecksum[6:])
	for name, c := range map[string]struct {
		between, third []byte
		warning        string
	}{
		"overrun":      {nil, packet(turn(300, 9, num(3, 1))), "1 gap"},
		"lost packets": {nil, packet(afterLoss, turn(300, 9, num(10, 210))), "the recorder lost packets in 1 place"},
		"damage":       {broken, packet(turn(300, 9)), "damaged bytes in 1 place"},
		"bad columns":  {packet(bundleOf(0, msg(4, packed(1, 200)))), packet(turn(300, 9)), "skipped 1 damaged packet"},
		"bad zlib":     {badChecksum, packet(turn(300, 9)), "could not inflate all of 1 compressed packet"},
	} {
		t.Run(name, func(t *testing.T) {
			trace := open(t, packet(turn(100, 7)), c.between, c.third)
			wantGaps(t, trace, "0@300")
			wantTable(t, trace, "runtime", "pid", "7 1 10; 9 1 10")
			wantWarning(t, trace, c.warning)
		})
	}
}

func TestLostPacketsOfAnotherCPUAreNoGap(t *testing.T) {
	trace := open(t, packet(turn(100, 7)), packet(afterLoss, turn(300, 9, num(10, 110))))
	wantTable(t, trace, "runtime", "pid", "7 1 10; 9 1 10; 107 1 190")
}

func TestSpansAreNotPairedAcrossLostPackets(t *testing.T) {
	trace := open(t, packet(threadTrack(1, 7, 7, "a")),
		packet(begin(10, 1, "cut")), packet(afterLoss, end(50, 1)), packet(begin(60, 1, "whole")), packet(end(65, 1)))
	wantTable(t, trace, "spans", "name", "whole 1 5")
}

func TestTheEndsOfARecordingMayBeGaps(t *testing.T) {
	const overwritten, discarded = 3, 18
	stats := func(field int) []byte { return packetOf(2, msg(35, msg(1, num(field, 1)))) }
	kernelStats := func(phase, lost int64) []byte { return packetOf(2, msg(34, num(1, phase), msg(2, num(3, lost)))) }
	first, second := packet(turn(100, 7)), packet(turn(200, 8))

	whole := open(t, packet(afterLoss, num(87, 1), turn(100, 7)), second)
	wantWarning(t, whole, "")

	wrapped := open(t, packet(afterLoss, turn(100, 7, num(10, 80))), stats(overwritten))
	wantGaps(t, wrapped, "0@81")
	wantWarning(t, wrapped, "ring buffer wrapped")

	filled := open(t, first, stats(discarded))
	wantGaps(t, filled, "0@111")
	wantWarning(t, filled, "buffer filled")

	cut := open(t, first, second[:20])
	wantGaps(t, cut, "0@111")
	wantWarning(t, cut, "its last 20 bytes")

	tracetest.Equal(t, "lost", open(t, kernelStats(1, 5), first, kernelStats(2, 12)).Info().Lost, 7)
}

func TestCompressedPacketsAndUnreadKinds(t *testing.T) {
	const androidLog = 39
	trace := open(t, deflated(packet(turn(100, 7)), packet(msg(androidLog))), zstdPacket(packet(turn(200, 8)), packet(msg(androidLog)), packet(msg(999))))
	wantTable(t, trace, "runtime", "pid", "7 1 10; 8 1 10; 107 1 90")
	tracetest.Equal(t, "unread", trace.Info().Unread, "3 packets: 2 android_log, 1 kind 999")
}

func TestACutFileGivesTheStartOfTheWhole(t *testing.T) {
	data := corpus.Read(t, corpus.Shipped("hog.pftrace"))
	before := 0
	for _, size := range []int{len(data) / 4, len(data) / 2, len(data) * 3 / 4} {
		trace := readtest.MustLoad(t, Read, data[:size])
		wantWarning(t, trace, "cut short")
		if trace.Len() <= before {
			t.Errorf("%d bytes give %d events, and fewer gave %d", size, trace.Len(), before)
		}
		before = trace.Len()
	}
}

func TestLimits(t *testing.T) {
	const memoryLimit = 8 << 20
	large := packet(msg(39, make([]byte, 1<<20)))
	var entries []byte
	for id := range int64(200_000) {
		entries = append(entries, interned(2, id, "")...)
	}
	for name, data := range map[string][]byte{"inflated": zstdPacket(bytes.Repeat(large, 20)), "interned": packet(msg(12, entries))} {
		if _, err := readtest.Load(Read, readtest.Input(data), store.Options{MemoryLimit: memoryLimit}); !errors.Is(err, store.ErrTooBig) {
			t.Errorf("%s: %v", name, err)
		}
	}
	_, err := readtest.Load(Read, readtest.Input(deflated(deflated(packet(turn(100, 7))))), store.Options{})
	if err == nil || !strings.Contains(err.Error(), "the limit is one level") {
		t.Errorf("nested: %v", err)
	}

	deep := num(3, 1)
	for range 100 {
		deep = msg(12, deep)
	}
	wantWarning(t, open(t, packet(begin(10, 0, "a", msg(4, str(10, "deep"), deep)))), "nested more than 32 deep")
	circle := open(t, packet(msg(60, num(1, 1), num(5, 2))), packet(msg(60, num(1, 2), num(5, 1))), packet(begin(10, 1, "a")), packet(end(15, 1)))
	wantTable(t, circle, "spans", "name", "a 1 5")
}

func TestTextThatStartsWithANewlineIsNoTrace(t *testing.T) {
	for _, text := range []string{"\n\n# tracer: nop\n", "\n[{\"ph\":\"B\"}]\n", "\n" + strings.Repeat(" bash-1 [000] 1.0: print: x\n", 9)} {
		tracetest.Equal(t, text, Sniff([]byte(text)), false)
	}
	tracetest.Equal(t, "a trace", Sniff(packet(turn(100, 7))), true)
	tracetest.Equal(t, "a wordy trace", Sniff(bytes.Repeat(packet(begin(100, 0, strings.Repeat("word ", 500))), 3)), true)
}

func FuzzRead(f *testing.F) {
	f.Add(corpus.Read(f, corpus.Shipped("hog.pftrace"))[:2048])
	f.Add(slices.Concat(
		packet(clearsState, msg(12, interned(26, 1, "f")), turn(100, 7, marker(105, 7, "B|7|a"), plainWaking(106, 7, 8),
			kernelEvent(107, 7, 551, num(1, 1), num(2, 1), num(3, 150), num(4, 150)), kernelEvent(108, 7, 350, str(1, "a"), num(3, 'B')))),
		packet(afterLoss, bundleOf(1, plainSwitch(120, 0, 0, 8), num(3, 1), kernelEvent(150, 8, 553, num(1, 1), num(2, 150)),
			kernelEvent(160, 8, 327, str(1, "older"), msg(2, str(1, "ret"), num(4, -5))), kernelEvent(170, 8, 65536, num(1, 1)),
			msg(11, num(1, 65536), msg(2, str(1, "newer"), msg(2, str(1, "dev"), num(3, 1), num(5, 4)))))),
		packet(msg(2, msg(1, num(1, 7), str(3, "/a")), msg(2, num(1, 8), num(3, 7)))), packet(msg(35, msg(1, num(3, 1)))),
	))
	f.Add(slices.Concat(
		packet(clearsState, msg(6, msg(1, num(1, 6), num(2, 9)), msg(1, num(1, 64), num(3, 1))), msg(59, num(58, 64), msg(11, num(11, 1), num(31, 2)))),
		packet(threadTrack(1, 7, 8, "a")), packet(msg(60, num(1, 2), num(5, 1), msg(8, num(5, 1)))),
		packet(begin(1, 1, "a", num(12, 3), msg(4, str(10, "b"), msg(11, str(10, "c"), num(3, 1))))), packet(end(1, 1)),
		packet(msg(44, num(1, 7), num(2, 9))), packet(msg(11, num(1, 1), msg(6, num(2, 'X'), num(3, 5)))),
	))
	f.Add(slices.Concat(
		packet(msg(12, msg(6, num(1, 1), num(4, 9)), msg(7, num(1, 1), num(2, 1))), num(8, 5), msg(66, num(2, 7), num(3, 7), num(4, 1))),
		packet(num(8, 5), msg(76, msg(4, num(1, 1), num(2, 3), num(4, 7), str(5, "a/b"), num(9, 64)))), packet(num(8, 9), msg(76, msg(5, num(1, 1)))),
		zstdPacket(packet(turn(100, 7))),
	))
	f.Fuzz(func(t *testing.T, data []byte) {
		Sniff(data)
		readtest.Fuzz(t, Read, data)
	})
}
