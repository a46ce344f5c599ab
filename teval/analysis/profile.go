package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tracetui/internal/schedule"
	"tracetui/internal/suggest"
	"tracetui/model"
)

var profileTable = definition{
	name: "profile", measures: "where samples fell",
	instance: "a perf sample, weighted by its period",
	needs:    "perf samples", record: []string{"perf record -g -- COMMAND"},
	supported: func(a *Analyzer) bool { return a.sampled() != nil }, windowed: true,
	build: func(b *build) (*set, error) {
		types, note, err := b.profiledEvent()
		if err != nil {
			return nil, err
		}
		p := &profile{frames: map[model.Stack][]model.Frame{}}
		window := b.query.window()
		var total int64
		schedule.Scan(b.ctx, b.trace, types, func(e model.Event) {
			if e.Time() >= window.From && e.Time() <= window.To {
				weight, _ := e.Type().Period().Int(e)
				total += weight
				p.add(b.trace, e, weight)
			}
		}, func(model.Gap) {})
		if len(p.owners) == math.MaxInt32 {
			return nil, fmt.Errorf("the samples have more than %d frames in all: choose a shorter window", math.MaxInt32)
		}
		s := p.set(b.trace, max(total, 1))
		s.starts, s.stops, s.notes = types, types, slices.Concat(note, b.trace.SymbolWarnings())
		return s, nil
	},
}

// sampled lists the types that perf sampled with a place in the code, the one with most samples first.
func (a *Analyzer) sampled() []*model.Type {
	var types []*model.Type
	for _, typ := range a.trace.Types() {
		if typ.Period() != nil && typ.HasStack() {
			types = append(types, typ)
		}
	}
	isTracepoint := func(t *model.Type) int64 { return countIf(t.System() != "perf").Number }
	slices.SortStableFunc(types, func(x, y *model.Type) int {
		return cmp.Or(cmp.Compare(isTracepoint(x), isTracepoint(y)), y.Count()-x.Count())
	})
	return types
}

// profiledEvent picks one event: periods of different ones cannot be added.
func (b *build) profiledEvent() (types []*model.Type, note []string, err error) {
	var names []string
	for _, typ := range b.sampled() {
		if !slices.Contains(names, typ.Name()) {
			names = append(names, typ.Name())
		}
	}
	name := cmp.Or(b.query.Event, names[0])
	types = slices.DeleteFunc(b.types(name), func(t *model.Type) bool { return !slices.Contains(b.sampled(), t) })
	if len(types) == 0 {
		return nil, nil, suggest.Unknown("sampled event", name, names)
	}
	if len(names) > 1 && b.query.Event == "" {
		note = []string{fmt.Sprintf("this is the profile of %s; --event picks another of %v", name, names)}
	}
	return types, note, nil
}

// A profile has an instance for each frame of each sample, the leaf first. Its tag is the frame's number among all.
type profile struct {
	samples []sample
	ends    []int   // by sample: the frames up to and including its own
	owners  []int32 // by frame: its sample
	frames  map[model.Stack][]model.Frame
}

type sample struct {
	row    int32
	thread model.Thread
	stack  model.Stack
	period int64
	frames []model.Frame
}

func (p *profile) add(trace *model.Trace, e model.Event, period int64) {
	stack := e.Stack()
	frames, known := p.frames[stack]
	if !known {
		if frames = trace.Frames(stack); frames == nil {
			frames = []model.Frame{{Symbol: "[unknown]", Object: "[unknown]"}}
		}
		p.frames[stack] = frames
	}
	for range min(len(frames), math.MaxInt32-len(p.owners)) {
		p.owners = append(p.owners, int32(len(p.samples)))
	}
	p.samples, p.ends = append(p.samples, sample{int32(e.Row()), e.Thread(), stack, period, frames}), append(p.ends, len(p.owners))
}

// locate returns a frame's sample, and how far from the leaf the frame is.
func (p *profile) locate(frame int32) (*sample, int) {
	i := p.owners[frame]
	return &p.samples[i], len(p.samples[i].frames) - (p.ends[i] - int(frame))
}

func (p *profile) set(trace *model.Trace, total int64) *set {
	frame := func(in *instance) model.Frame {
		s, depth := p.locate(in.tag)
		return s.frames[depth]
	}
	period := func(in *instance) int64 { return p.samples[p.owners[in.tag]].period }
	inclusive := func(in *instance) Cell { return NumberCell(period(in)) }
	isLeaf := func(in *instance) Cell {
		_, depth := p.locate(in.tag)
		return countIf(depth == 0)
	}
	self := func(in *instance) Cell { return NumberCell(period(in) * isLeaf(in).Number) }
	return &set{
		whole: generated(len(p.owners), func(i int) instance {
			s := &p.samples[p.owners[i]]
			ts := trace.Event(int(s.row)).Time()
			return instance{ts, ts, s.row, s.row, s.thread, int32(i)}
		}),
		by: []string{"symbol"}, instant: true, clipped: true, repeated: true, details: []string{"dso"},
		keys: []key{
			textKey("symbol", func(in *instance) string { return frame(in).Symbol }),
			textKey("dso", func(in *instance) string { return frame(in).Object }),
		},
		value: period, valueName: "period", valueUnit: Count, plain: true, main: "self",
		measures: []measure{
			{name: "samples", unit: Count, of: isLeaf},
			{name: "self", unit: Count, of: self},
			{name: "inclusive", unit: Count, of: inclusive, once: true},
			{name: "self_percent", unit: Percent, of: self, shareOf: total},
			{name: "inclusive_percent", unit: Percent, of: inclusive, once: true, shareOf: total},
		},
		// The frame further in stands for the sample, so that a row's leaf is the one that counts.
		parent: func(index int) int {
			if _, depth := p.locate(int32(index)); depth == 0 {
				return -1
			}
			return index - 1
		},
		stack: func(in *instance) int32 { return int32(p.samples[p.owners[in.tag]].stack) },
	}
}
