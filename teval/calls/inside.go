package calls

import "tracetui/model"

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
