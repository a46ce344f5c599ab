package query

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/sheet"
)

// A Portion is a table's summary of some windows of a file. It refers to no trace, and its size does not grow with the instances.
type Portion struct {
	Table Table
	// IsEstimate is set if the instances themselves may differ from those of the file loaded at once.
	IsEstimate bool
	// IsWorstEstimate is set if the worst is chosen by what a thread slept for, which a window may not show.
	IsWorstEstimate bool
	// Carried counts the instances that began before their window's events.
	Carried int
	// Window is the one with the worst instance, or else the first that has any.
	Window *model.Window

	count int
	// values counts the instances by bucketOf their value. A table without statistics has totals instead, by the ID of the row.
	values  []int64
	max     int64
	worst   Subject
	concern Concern
	totals  map[string]Tallied
}

// exactBits is how many leading bits of a value its bucket keeps, so a p99 is off by less than 0.1%.
const exactBits = 11

func bucketOf(value int64) int {
	shift := max(bits.Len64(uint64(value))-exactBits, 0)
	return shift<<(exactBits-1) + int(value>>shift)
}

func middleOf(bucket int) int64 {
	shift := max(bucket>>(exactBits-1)-1, 0)
	return int64(bucket-shift<<(exactBits-1))<<shift + int64(1)<<shift/2
}

// PortionOf sums up the instances that a window owns. It also lists the rows that the next window, whose events begin at a time, needs to pair its own.
func PortionOf(ctx context.Context, scope Scope, next int64) (p *Portion, carry []int32, err error) {
	window, set := *scope.Trace.Window(), scope.Set
	p = &Portion{Table: scope.Table, Window: &window, totals: map[string]Tallied{}}
	if set.Tally != nil {
		count, rows := set.Tally(ctx)
		p.count = count
		p.addTotals(slices.Values(rows))
		return p, nil, nil
	}
	peak := findPeak(ctx, scope, Always, func(batch []Instance) {
		for i := range batch {
			in := &batch[i]
			carry = set.appendIfOpen(carry, in, next)
			if !window.Owns(in.Stop) {
				continue
			}
			if in.Start < window.From {
				p.Carried++
			}
			p.addValues(bucketOf(max(in.Value, 0)), 1)
		}
	})
	set.Unpaired.Each(ctx, 0, set.Unpaired.Count, func(_ int, in *Instance) { carry = set.appendIfOpen(carry, in, next) })
	keys, err := scope.Keys(set.By)
	if err == nil {
		err = scope.buildIndexes(ctx, keys)
	}
	if err != nil || peak.Count == 0 {
		return p, carry, err
	}
	worst := mostConcerning(ctx, scope, Always, peak)
	p.count, p.max, p.worst, p.concern = peak.Count, peak.Worst.Value, scope.Subject(&worst), set.concernOf(&worst)
	p.worst.Name = strings.Clone(nameOf(keys, &worst))
	return p, carry, nil
}

func (s *Set) concernOf(in *Instance) Concern {
	if s.Concern == nil {
		return OfProgram
	}
	return s.Concern(in)
}

func (s *Set) appendIfOpen(rows []int32, in *Instance, ts int64) []int32 {
	if in.Start >= ts || in.Stop < ts || in.StartRow == NoRow {
		return rows
	}
	if s.Steps != nil {
		rows = append(rows, s.Steps(in)...)
	}
	return append(rows, in.StartRow)
}

func (p *Portion) addValues(bucket int, count int64) {
	if bucket >= len(p.values) {
		p.values = append(p.values, make([]int64, bucket+1-len(p.values))...)
	}
	p.values[bucket] += count
}

// addTotals gives a row its latest name.
func (p *Portion) addTotals(rows iter.Seq[Tallied]) {
	for row := range rows {
		id := strings.Clone(row.ID)
		p.totals[id] = Tallied{id, strings.Clone(row.Name), p.totals[id].Total + row.Total, row.Concern}
	}
}

// Join adds the portion of a later window.
func (p *Portion) Join(later *Portion) {
	isWorse := cmp.Or(cmp.Compare(later.concern, p.concern), cmp.Compare(later.worst.Value, p.worst.Value)) > 0
	if later.count > 0 && (p.count == 0 || isWorse) {
		p.worst, p.concern, p.Window = later.worst, later.concern, later.Window
	}
	p.max = max(p.max, later.max)
	p.count, p.Carried, p.IsEstimate = p.count+later.count, p.Carried+later.Carried, p.IsEstimate || later.IsEstimate
	for bucket, count := range later.values {
		p.addValues(bucket, count)
	}
	p.addTotals(maps.Values(later.totals))
}

// Summary returns the figures. Its P99 is always an estimate.
func (p *Portion) Summary() Summary {
	s := Summary{Table: p.Table, Count: p.count, Worst: p.worst.Name}
	if p.worst.Value != p.max {
		s.Instead = &p.worst
	}
	if len(p.totals) > 0 {
		s.Worst = leaderOf(slices.Collect(maps.Values(p.totals)))
	}
	above := int64(p.count/100 + 1)
	for bucket, count := range slices.Backward(p.values) {
		if above -= count; above <= 0 {
			s.P99, s.Max = sheet.NumberCell(min(middleOf(bucket), p.max)), sheet.NumberCell(p.max)
			break
		}
	}
	return s
}
