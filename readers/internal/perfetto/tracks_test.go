package perfetto

import (
	"math"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"tracetui/teval/tracetest"
)

func TestSpansLieOnThreadProcessAndAsyncTracks(t *testing.T) {
	trace := open(t,
		packet(begin(5, 3, "before its track")),
		packet(msg(60, num(1, 1), msg(3, num(1, 7), str(6, "game")))),
		packet(threadTrack(2, 7, 8, "render")),
		packet(msg(60, num(1, 3), num(5, 1), str(2, "loads"))),
		packet(begin(10, 2, "frame")), packet(begin(12, 2, "layout")), packet(begin(13, 1, "level")),
		packet(end(15, 2)), packet(end(30, 2)), packet(end(40, 3)), packet(end(50, 1)),
	)
	wantTable(t, trace, "spans", "name pid process", "before its track 7 game 1 35; frame 8 game 1 20; layout 8 game 1 3; level 7 game 1 37")
	wantEvents(t, open(t, packet(msg(60, num(1, 3), str(2, "loads"))), packet(begin(5, 3, "a"))), "5 -1 async_begin a cookie=3 track=loads")
}

func TestInternedNamesAndDefaultsBelongToTheirSequence(t *testing.T) {
	named := func(time int64) []byte { return trackEventAt(time, num(9, 3), num(10, 1)) }
	start := func(track int64, name string) []byte {
		return slices.Concat(clearsState, msg(12, interned(2, 1, name)), msg(59, msg(11, num(11, track))))
	}
	trace := open(t,
		packet(threadTrack(1, 7, 7, "a")), packet(threadTrack(2, 7, 8, "b")),
		packetOf(1, start(1, "first")), packetOf(2, start(2, "other")),
		packetOf(1, needsState, named(10)), packetOf(2, needsState, named(20)),
		packetOf(1, start(1, "second"), named(30)),
		packetOf(1, afterLoss, needsState, named(40)),
	)
	wantEvents(t, trace, "10 7 instant first", "20 8 instant other", "30 7 instant second")
	wantWarning(t, trace, "skipped 1 packet whose interned names or clocks were lost")
}

func TestClocksAreTiedByTheirSnapshots(t *testing.T) {
	const monotonic, boot, private = 3, 6, 64
	clock := func(id, value int64, more ...[]byte) []byte {
		return msg(1, num(1, id), num(2, value), slices.Concat(more...))
	}
	instant := func(id, time int64, name string) []byte {
		return packet(num(58, id), trackEventAt(time, num(9, 3), str(23, name)))
	}
	trace := open(t,
		packet(msg(6, clock(boot, 10_000), clock(monotonic, 1000))),
		packet(msg(6, clock(monotonic, 2000), clock(private, 2, num(3, 1), num(4, 1000)))),
		packet(msg(6, clock(boot, 90_000), clock(monotonic, 50_000))),
		instant(monotonic, 1500, "early"), instant(monotonic, 50_001, "resumed"),
		instant(private, 3, "step"), instant(private, 4, "next"),
	)
	wantEvents(t, trace, "10500 -1 instant early", "14000 -1 instant step", "18000 -1 instant next", "90001 -1 instant resumed")
}

func TestArgumentsBecomeFields(t *testing.T) {
	argument := func(field int, name string, value ...[]byte) []byte {
		return msg(field, str(10, name), slices.Concat(value...))
	}
	trace := open(t, packet(threadTrack(1, 7, 7, "a")), packet(clearsState, msg(12, interned(29, 1, "shared")), begin(10, 1, "load",
		str(22, "net"),
		argument(4, "bytes", num(4, -3)),
		argument(4, "url", num(17, 1)),
		argument(4, "headers", argument(11, "cached", num(2, 1)), argument(11, "hops", msg(12, num(3, 1)), msg(12, str(6, `"x`)))),
	)))
	wantEvents(t, trace, `10 7 begin load category=net bytes=-3 url=shared headers={"cached":true,"hops":[1,"\"x"]}`)
	bytes, _ := trace.Event(0).Type().Field("bytes").Int(trace.Event(0))
	tracetest.Equal(t, "bytes", bytes, -3)
}

func TestCounters(t *testing.T) {
	count := func(time, track int64, value []byte) []byte {
		return packet(trackEventAt(time, num(9, 4), num(11, track), value))
	}
	half := protowire.AppendFixed64(protowire.AppendTag(nil, 44, protowire.Fixed64Type), math.Float64bits(0.5))
	trace := open(t,
		packet(msg(60, num(1, 1), str(2, "heap"), msg(8, num(4, 1024), num(5, 1)))),
		packet(msg(60, num(1, 2), str(10, "load"), msg(8))),
		count(10, 1, num(30, 2)), count(20, 1, num(30, 1)), count(30, 2, half),
		// scxtop gives the time here, and a wrong one in the packet.
		count(1, 2, slices.Concat(num(30, 4), num(16, 7))),
	)
	wantEvents(t, trace, "10 -1 counter heap value=2048", "20 -1 counter heap value=3072", "30 -1 counter load value=0.5", "7000 -1 counter load value=4")
}

func TestLegacyEvents(t *testing.T) {
	legacy := func(delta int64, name string, phase byte, more ...[]byte) []byte {
		return packet(msg(11, num(1, delta), str(23, name), msg(6, num(2, int64(phase)), slices.Concat(more...))))
	}
	trace := open(t,
		packet(clearsState, msg(44, num(1, 7), num(2, 8), str(5, "main"), num(6, 100))),
		legacy(1, "task", 'B'), legacy(1, "paint", 'X', num(3, 2)),
		legacy(1, "fetch", 'b', num(6, 1)), legacy(1, "fetch", 'b', num(6, 2)),
		legacy(1, "task", 'E'), legacy(1, "fetch", 'e', num(6, 1)), legacy(4, "fetch", 'e', num(6, 2)),
	)
	wantTable(t, trace, "spans", "name comm", "fetch main 2 9000; paint main 1 2000; task main 1 4000")
}

func TestSamplesHaveTheirStacks(t *testing.T) {
	sample := func(time, stack int64) []byte {
		return packet(needsState, num(8, time), msg(66, num(1, 1), num(2, 7), num(3, 8), num(4, stack)))
	}
	trace := open(t,
		packet(clearsState, msg(59, msg(12, msg(1, num(2, 100), num(4, 1)))), msg(12,
			interned(5, 1, "main"), interned(5, 2, "_ZN4game4drawEv"), interned(17, 1, "bin"), interned(17, 2, "game"),
			msg(19, num(1, 1), num(7, 1), num(7, 2)),
			msg(6, num(1, 1), num(2, 1), num(3, 1)), msg(6, num(1, 2), num(2, 2), num(3, 1)), msg(6, num(1, 3), num(3, 1), num(4, 0x40)),
			msg(7, num(1, 1), num(2, 1), num(2, 2), num(2, 3)))),
		sample(10, 1), sample(20, 0),
		packet(num(8, 30), msg(66, num(1, 1), num(17, 5))),
	)
	wantEvents(t, trace, "10 8 cpu-clock period=10000000")
	var names []string
	for _, frame := range trace.Frames(trace.Event(0).Stack()) {
		names = append(names, frame.Symbol)
	}
	tracetest.Equal(t, "stack", names, []string{"game+0x40", "game::draw", "main"})
	tracetest.Equal(t, "lost", trace.Info().Lost, 5)
	wantWarning(t, trace, "skipped 1 sample for which the recorder took no stack")
}
