package tables

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"tracetui/internal/memory"
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var profileTable = definition{
	name: "profile", measures: "where samples fell",
	instance: "a perf sample, weighted by its period",
	lacks:    "perf samples", record: []string{"perf record -g -- COMMAND"},
	supported:  func(s *Source) bool { return s.sampledEvents() != nil },
	windowed:   true,
	takesEvent: true,
	plan:       func(r *builder) (plan, error) { return planProfile(r, nil) },
}

// planProfile takes only the samples that pass a test, if there is one.
func planProfile(r *builder, wanted func(model.Event) bool) (plan, error) {
	event, notes, err := r.profiledEvent()
	if err != nil {
		return plan{}, err
	}
	p := &profile{
		trace: r.Trace, event: event, window: r.query.Bounds(), wanted: wanted, inline: r.query.Inline, notes: notes,
	}
	return plan{[]scan.Need{scan.Consumer{Types: event.types, Step: p.add}}, p.finish}, nil
}

// A profile has an instance for each frame of each sample, the innermost first. Frames are not stored
// for each sample: an instance's Item is its node in the tree of stacks, negated unless it is the innermost.
type profile struct {
	trace  *model.Trace
	event  *sampledEvent
	window query.Window
	wanted func(model.Event) bool
	// inline asks for inlined frames, and inlined is set once there is one.
	inline, inlined bool
	notes           []string

	tree    *model.StackTree // set by finish
	total   int64            // of the periods
	samples []sample
	frames  query.Sections // by sample
	// innermost has a bit for each instance.
	innermost []uint64
}

type sample struct {
	period int64
	row    int32
	stack  model.Stack
}

func (p *profile) add(e model.Event) {
	if !p.window.Holds(e.Time()) || p.wanted != nil && !p.wanted(e) {
		return
	}
	period, counts := p.event.weigh(e)
	if !counts {
		return
	}
	p.samples = memory.Append(p.samples, sample{period, int32(e.Row()), p.stackOf(e)})
	p.total += period
}

func (p *profile) stackOf(e model.Event) (stack model.Stack) {
	if p.inline {
		stack = e.InlinedStack()
		p.inlined = p.inlined || stack != e.Stack()
	} else {
		stack = e.Stack()
	}
	if stack == model.NoStack {
		return p.trace.Callee(model.NoStack, model.Frame{Symbol: "[unknown]", Object: "[unknown]"})
	}
	return stack
}

// layOut gives the frames of the samples their places, and reports whether all have one.
func (p *profile) layOut() bool {
	p.tree = p.trace.StackTree()
	for _, s := range p.samples {
		first, depth := p.frames.Start(len(p.frames)), p.tree.Depth(s.stack)
		if first > math.MaxInt32-depth {
			return false
		}
		for len(p.innermost) <= (first+depth)/64 {
			p.innermost = append(p.innermost, 0)
		}
		p.innermost[first/64] |= 1 << (first % 64)
		p.frames.Add(depth)
	}
	return true
}

func (p *profile) finish(context.Context) (*query.Set, error) {
	if !p.layOut() {
		return nil, fmt.Errorf("the samples have more than %d frames in all: choose a shorter window", math.MaxInt32)
	}
	if p.inline && !p.inlined && len(p.samples) > 0 {
		p.notes = append(p.notes, "no sample is in an inlined function that debug information tells of: compile with -g, or install the debug files")
	}
	return &query.Set{
		Whole: p.frames.List(p.fill), Clipped: true,
		Notes:   slices.Concat(p.notes, p.trace.SymbolWarnings()),
		Keying:  query.Keying{By: []string{"symbol"}, Keys: slices.Concat(p.frameKeys(), p.sourceKeys()), Details: []string{"dso"}},
		Ends:    query.Ends{Starts: p.event.types, Stops: p.event.types, Instant: true},
		Figures: p.figures(),
		Nesting: query.Nesting{Parent: p.parent, Repeated: true, Stack: p.sampleStack},
	}, nil
}

func (p *profile) fill(number, from int, buffer []query.Instance) {
	s := &p.samples[number]
	e, node := p.trace.Event(int(s.row)), s.stack
	in := query.Instance{Start: e.Time(), Stop: e.Time(), Value: s.period, StartRow: s.row, StopRow: s.row, Thread: e.Thread(), Item: int32(node)}
	for depth := range from + len(buffer) {
		if depth >= from {
			buffer[depth-from] = in
		}
		node = p.tree.Caller(node)
		in.Item = -int32(node)
	}
}

func (p *profile) readInnermost(from int, buffer []query.Instance) int {
	for i := range buffer {
		p.fill(from+i, 0, buffer[i:i+1])
	}
	return len(buffer)
}

func isInnermost(in *query.Instance) bool { return in.Item > 0 }

// stackUpTo returns the stack that ends in an instance's frame.
func stackUpTo(in *query.Instance) model.Stack { return model.Stack(max(in.Item, -in.Item)) }

// parent lets the frame further in stand for the sample, so that a row's innermost frame is the one that counts.
func (p *profile) parent(index int) int {
	if p.innermost[index/64]>>(index%64)&1 != 0 {
		return -1
	}
	return index - 1
}

func (p *profile) sampleStack(in *query.Instance) model.Stack {
	if isInnermost(in) {
		return model.Stack(in.Item)
	}
	return p.samples[sort.Search(len(p.samples), func(i int) bool { return p.samples[i].row >= in.StartRow })].stack
}

func (p *profile) frameKeys() []query.Key {
	caller := func(in *query.Instance) model.Stack { return p.tree.Caller(stackUpTo(in)) }
	symbol := func(f model.Frame) string { return f.Symbol }
	return []query.Key{
		p.frameKey("symbol", stackUpTo, symbol),
		p.frameKey("dso", stackUpTo, func(f model.Frame) string { return f.Object }),
		p.frameKey("caller", caller, symbol),
	}
}

func (p *profile) frameKey(name string, stack func(*query.Instance) model.Stack, part func(model.Frame) string) query.Key {
	k := query.TextKey(name, func(in *query.Instance) string { return part(p.tree.Frame(stack(in))) })
	k.IDs = query.EachID(func(in *query.Instance) int64 { return int64(p.tree.FrameNumber(stack(in))) })
	return k
}

func (p *profile) figures() query.Figures {
	unit, total := p.event.unit(), max(p.total, 1)
	samples := func(in *query.Instance) sheet.Cell { return sheet.CountIf(isInnermost(in)) }
	self := func(in *query.Instance) sheet.Cell { return sheet.NumberCell(in.Value * samples(in).Number) }
	inclusive := func(in *query.Instance) sheet.Cell { return sheet.NumberCell(in.Value) }
	return query.Figures{
		Value:   sheet.Column{Name: "period", Unit: unit},
		Main:    "self",
		ForMain: &query.List{Count: len(p.samples), Read: p.readInnermost},
		Sampled: sampled(p.event),
		Measures: append([]query.Measure{
			{Name: "samples", Unit: sheet.Count, Of: samples},
			{Name: "self", Unit: unit, Of: self},
			{Name: "inclusive", Unit: unit, Of: inclusive, Once: true},
			{Name: "self_percent", Unit: sheet.Percent, Of: self, ShareOf: total},
			{Name: "inclusive_percent", Unit: sheet.Percent, Of: inclusive, Once: true, ShareOf: total},
		}, p.counterMeasures()...),
	}
}

// counterMeasures gives what each counter of a group gained in a row's own samples.
func (p *profile) counterMeasures() (measures []query.Measure) {
	counters := p.event.group
	if len(counters) < 2 {
		return nil
	}
	for _, counter := range counters {
		measures = append(measures, query.Measure{Name: counter.name, Unit: counter.unit(), Of: func(in *query.Instance) sheet.Cell {
			if !isInnermost(in) {
				return sheet.NumberCell(0)
			}
			gain, _ := counter.weigh(p.trace.Event(int(in.StartRow)))
			return sheet.NumberCell(gain)
		}})
	}
	named := func(names ...string) int {
		return slices.IndexFunc(measures, func(m query.Measure) bool {
			base, _, _ := strings.Cut(m.Name, ":")
			return slices.Contains(names, base)
		})
	}
	instructions, cycles := named("instructions"), named("cycles", "cpu-cycles")
	if instructions >= 0 && cycles >= 0 {
		measures = append(measures, query.Quotient("ipc", measures[instructions], measures[cycles]))
	}
	return measures
}
