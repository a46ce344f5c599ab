package tables

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"tracetui/internal/scan"
	"tracetui/internal/suggest"
	"tracetui/model"
	"tracetui/teval/analysis/internal/query"
	"tracetui/teval/analysis/internal/sheet"
)

var profileTable = definition{
	name: "profile", measures: "where samples fell",
	instance: "a perf sample, weighted by its period",
	lacks:    "perf samples", record: []string{"perf record -g -- COMMAND"},
	supported:  func(s *Source) bool { return s.sampled() != nil },
	windowed:   true,
	takesEvent: true,
	plan:       planProfile,
}

func planProfile(r *request) (plan, error) {
	types, notes, err := r.profiledEvent()
	p := &profile{trace: r.Trace, window: r.query.Span(), types: types, notes: notes, frames: map[model.Stack][]model.Frame{}}
	return plan{[]scan.Need{scan.Consumer{Types: types, Step: p.add}}, p.finish}, err
}

// sampled lists the types that perf sampled with a place in the code, the one with most samples first.
func (s *Source) sampled() []*model.Type {
	var types []*model.Type
	for _, typ := range s.Trace.Types() {
		if typ.Period() != nil && typ.HasStack() {
			types = append(types, typ)
		}
	}
	isTracepoint := func(t *model.Type) int64 { return sheet.CountIf(t.System() != "perf").Number }
	slices.SortStableFunc(types, func(x, y *model.Type) int {
		return cmp.Or(cmp.Compare(isTracepoint(x), isTracepoint(y)), y.Count()-x.Count())
	})
	return types
}

// profiledEvent picks one event: periods of different ones cannot be added.
func (r *request) profiledEvent() (types []*model.Type, note []string, err error) {
	var names []string
	for _, typ := range r.sampled() {
		if !slices.Contains(names, typ.Name()) {
			names = append(names, typ.Name())
		}
	}
	name := cmp.Or(r.query.Event, names[0])
	types = slices.DeleteFunc(r.types(name), func(t *model.Type) bool { return !slices.Contains(r.sampled(), t) })
	if len(types) == 0 {
		return nil, nil, suggest.Unknown("sampled event", name, names)
	}
	if len(names) > 1 && r.query.Event == "" {
		note = []string{fmt.Sprintf("this is the profile of %s; --event picks another of %v", name, names)}
	}
	return types, note, nil
}

// A profile has an instance for each frame of each sample, the leaf first. Its Item is the frame's number among all.
type profile struct {
	trace  *model.Trace
	window query.Window
	types  []*model.Type
	notes  []string

	total   int64 // of the periods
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

func (p *profile) add(e model.Event) {
	if !p.window.Holds(e.Time()) {
		return
	}
	period, _ := e.Type().Period().Int(e)
	p.total += period
	stack := e.Stack()
	frames, known := p.frames[stack]
	if !known {
		frames = p.trace.Frames(stack)
		if frames == nil {
			frames = []model.Frame{{Symbol: "[unknown]", Object: "[unknown]"}}
		}
		p.frames[stack] = frames
	}
	for range min(len(frames), math.MaxInt32-len(p.owners)) {
		p.owners = append(p.owners, int32(len(p.samples)))
	}
	p.samples = append(p.samples, sample{int32(e.Row()), e.Thread(), stack, period, frames})
	p.ends = append(p.ends, len(p.owners))
}

// locate returns a frame's sample, and how far from the leaf the frame is.
func (p *profile) locate(frame int32) (*sample, int) {
	i := p.owners[frame]
	return &p.samples[i], len(p.samples[i].frames) - (p.ends[i] - int(frame))
}

func (p *profile) finish(context.Context) (*query.Set, error) {
	if len(p.owners) == math.MaxInt32 {
		return nil, fmt.Errorf("the samples have more than %d frames in all: choose a shorter window", math.MaxInt32)
	}
	total := max(p.total, 1)
	return &query.Set{
		Whole: query.Generated(len(p.owners), p.instance), Clipped: true,
		Notes: slices.Concat(p.notes, p.trace.SymbolWarnings()),
		Keying: query.Keying{
			By: []string{"symbol"},
			Keys: []query.Key{
				query.TextKey("symbol", func(in *query.Instance) string { return p.frame(in).Symbol }),
				query.TextKey("dso", func(in *query.Instance) string { return p.frame(in).Object }),
			},
			Details: []string{"dso"},
		},
		Ends: query.Ends{Starts: p.types, Stops: p.types, Instant: true},
		Figures: query.Figures{
			Value: sheet.Column{Name: "period", Unit: sheet.Count},
			Main:  "self",
			Measures: []query.Measure{
				{Name: "samples", Unit: sheet.Count, Of: p.isLeaf},
				{Name: "self", Unit: sheet.Count, Of: p.self},
				{Name: "inclusive", Unit: sheet.Count, Of: p.inclusive, Once: true},
				{Name: "self_percent", Unit: sheet.Percent, Of: p.self, ShareOf: total},
				{Name: "inclusive_percent", Unit: sheet.Percent, Of: p.inclusive, Once: true, ShareOf: total},
			},
		},
		Nesting: query.Nesting{
			Parent: p.parent, Repeated: true,
			Stack: func(in *query.Instance) model.Stack { return p.samples[p.owners[in.Item]].stack },
		},
	}, nil
}

func (p *profile) instance(frame int) query.Instance {
	s := &p.samples[p.owners[frame]]
	ts := p.trace.Event(int(s.row)).Time()
	return query.Instance{Start: ts, Stop: ts, Value: s.period, StartRow: s.row, StopRow: s.row, Thread: s.thread, Item: int32(frame)}
}

func (p *profile) frame(in *query.Instance) model.Frame {
	s, depth := p.locate(in.Item)
	return s.frames[depth]
}

func (p *profile) isLeaf(in *query.Instance) sheet.Cell {
	_, depth := p.locate(in.Item)
	return sheet.CountIf(depth == 0)
}

func (p *profile) self(in *query.Instance) sheet.Cell {
	return sheet.NumberCell(in.Value * p.isLeaf(in).Number)
}

func (p *profile) inclusive(in *query.Instance) sheet.Cell { return sheet.NumberCell(in.Value) }

// parent lets the frame further in stand for the sample, so that a row's leaf is the one that counts.
func (p *profile) parent(frame int) int {
	if _, depth := p.locate(int32(frame)); depth == 0 {
		return -1
	}
	return frame - 1
}
