package calls

import (
	"tracetui/model"
	"tracetui/teval/kernel"
)

// Nests is false for a span that may end in another thread, or overlap its neighbours.
func (c *Call) Nests() bool { return c.kind == nested }

// Inside returns the lane of the calls that lie directly inside a thread's interval, and the
// name of the innermost call around it. Spans come before functions. Either result may be missing.
func (c *Calls) Inside(thread model.Thread, from, to int64) (callees *Lane, caller string) {
	for _, lane := range c.lanes(thread) {
		if len(lane.ids) == 0 || !lane.forest.Call(lane.ids[0]).Nests() {
			continue
		}
		for call := range lane.Between(from, to) {
			switch {
			case call.Start <= from && call.Stop >= to:
				caller = call.Name
			case call.Start >= from && call.Stop <= to:
				return &lane, caller
			}
		}
	}
	return nil, caller
}

// SlowCallee follows the calls that take at least some of an interval's time inwards, and returns the innermost with its time.
func (c *Calls) SlowCallee(thread model.Thread, from, to, least int64) (name string, took int64) {
	for _, lane := range c.lanes(thread) {
		if len(lane.ids) == 0 || !lane.forest.Call(lane.ids[0]).Nests() {
			continue
		}
		totals, longest := map[string]int64{}, map[string]kernel.Stretch{}
		var top string
		for call := range lane.Between(from, to) {
			if call.Start < from || call.Stop > to || name == "" && call.Duration() == to-from {
				continue
			}
			totals[call.Name] += call.Duration()
			if call.Duration() > longest[call.Name].Duration() {
				longest[call.Name] = call
			}
			if totals[call.Name] > totals[top] {
				top = call.Name
			}
		}
		if totals[top] >= max(least, 1) {
			name, took = top, totals[top]
			from, to = longest[top].Start, longest[top].Stop
		}
	}
	return name, took
}
