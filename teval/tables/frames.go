package tables

import (
	"context"

	"tracetui/teval"
	"tracetui/teval/calls"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

var framesTable = definition{
	name: "frames", measures: "Android frames",
	instance:  "an app's frame, from its Choreographer#doFrame until it is drawn",
	lacks:     "Android's frame timeline, or its spans of frames",
	record:    []string{"atrace -t 10 gfx view sched"},
	supported: func(s *Source) bool { return s.Calls.HasFrames() },
	judging: Judging{
		Nature: Work, Of: "frames", Says: "took {} for a frame{app}",
		Among: SameProcess, Deadline: "deadline", Late: "late == 1", Marked: true, Seen: true,
		Expected: "expected_ts", OverdueSays: "ended a frame{app} {} after it was due to begin",
	},
	plan: planFrames,
}

func planFrames(r *builder) (plan, error) {
	finish := func(context.Context) (*query.Set, error) {
		set := frameSet(r.Calls.Frames())
		if set.Starts, set.Stops = r.Calls.TimelineEvents(); set.Starts != nil {
			set.Details = append(set.Details, "delay", "jank_type")
		}
		return set, nil
	}
	return plan{r.Calls.FrameNeeds(), finish}, nil
}

// frameSet gives each instance its index as its Item.
func frameSet(frames *calls.Frames) *query.Set {
	list := func(frames []calls.Frame) query.List {
		return query.Generated(len(frames), func(i int) query.Instance {
			f := &frames[i]
			return query.Interval(f.Start, f.Stop, f.StartRow, f.StopRow, f.Thread, int32(i))
		})
	}
	frameOf := func(in *query.Instance) *calls.Frame {
		if in.StopRow == query.NoRow {
			return &frames.Unfinished[in.Item]
		}
		return &frames.Whole[in.Item]
	}
	deadline := func(in *query.Instance) sheet.Cell {
		return sheet.Maybe(frameOf(in).Deadline, frameOf(in).Deadline > 0)
	}
	due := func(in *query.Instance) sheet.Cell { return sheet.NumberCell(frameOf(in).Due) }
	delay := func(in *query.Instance) sheet.Cell {
		return sheet.NumberCell(max(frameOf(in).Start-frameOf(in).Due, 0))
	}
	late := func(in *query.Instance) sheet.Cell { return sheet.CountIf(frameOf(in).Late) }
	set := &query.Set{
		Whole: list(frames.Whole), Unpaired: list(frames.Unfinished), ByOwner: true,
		Pairing: &teval.Counts{Matched: len(frames.Whole), NeverStopped: len(frames.Unfinished), Dropped: frames.Dropped},
		Keying: query.Keying{
			By: []string{"process"},
			Keys: []query.Key{
				{Name: "deadline", Unit: sheet.Duration, Cell: deadline},
				{Name: "expected_ts", Unit: sheet.Timestamp, Cell: due, Unlisted: true},
				{Name: "delay", Unit: sheet.Duration, Cell: delay},
			},
			Details: []string{"deadline", "late"},
		},
		Figures: query.Figures{Measures: []query.Measure{{Name: "late", Unit: sheet.Count, Of: late}}},
	}
	if frames.RateIsAssumed {
		set.Notes = []string{"the trace has no VSYNC counter, so late assumes a display of 60 Hz"}
	}
	return set
}
