package perfetto

import (
	"slices"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/readers/internal/readtest"
	"tracetui/teval/tables"
	"tracetui/teval/tracetest"
)

func TestFramesComeFromTheTimeline(t *testing.T) {
	const expected, actual, none, stuffing, missed = 3, 4, 1, 128, 64
	starts := func(kind int, token, time, jank int64) []byte {
		return packet(num(8, time), msg(76, msg(kind, num(1, 10*token+int64(kind)), num(2, token), num(4, 7), str(5, "TX - game/Main#1"), num(9, jank))))
	}
	ends := func(kind int, token, time int64) []byte {
		return packet(num(8, time), msg(76, msg(5, num(1, 10*token+int64(kind)))))
	}
	frame := func(token, due, start, stop, jank int64) []byte {
		return slices.Concat(starts(expected, token, due, 0), ends(expected, token, due+16), starts(actual, token, start, jank), ends(actual, token, stop))
	}
	trace := open(t,
		frame(1, 100, 101, 110, none), frame(2, 200, 230, 238, missed), frame(3, 300, 300, 320, stuffing), frame(4, 400, 401, 450, missed|stuffing),
		starts(actual, 5, 500, none),
		packet(bundleOf(0, marker(103, 8, "B|7|DrawFrames 1"), marker(104, 8, "E|7"), marker(405, 8, "B|7|DrawFrames 4"), marker(448, 8, "E|7"))),
	)
	result := tracetest.Run(t, tables.New(trace), tracetest.Query{Table: "frames", By: []string{"token", "process", "pid", "deadline", "delay"}})
	tracetest.Equal(t, "frames", tracetest.Sorted(t, result.Stats(), "token process pid deadline delay total late"),
		"1 game 7 16 1 9 0; 2 game 7 16 30 8 1; 3 game 7 16 0 20 0; 4 game 8 16 1 49 1")
	tracetest.Equal(t, "frames with no end", result.Set.Pairing.Dropped, 1)
}

// The trace processor has one more row, with a duration of -1: the file lacks the end of the last frame.
func TestFramesEqualTheTraceProcessors(t *testing.T) {
	trace := readtest.MustLoad(t, Read, corpus.Read(t, corpus.Path(t, "public/perfetto/android-frames.pftrace")))
	result := tracetest.Run(t, tables.New(trace), tracetest.Query{Table: "frames", Filter: "tgid == 9305"})
	tracetest.Equal(t, "frames", tracetest.Listed(t, result.Stats(), "count total max late"), "738 4834366822 75374308 16")
}
