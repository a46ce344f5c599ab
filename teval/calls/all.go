package calls

import (
	"iter"

	"tracetui/teval/kernel"
)

// Started yields the calls whose start was seen, each after the one that it lies in, and with the
// stretch that the lanes of its owner draw. If a call's end was not seen, its StopRow is -1.
func (f *Forest) Started() iter.Seq2[*Call, kernel.Stretch] {
	return func(yield func(*Call, kernel.Stretch) bool) {
		for id := range int32(f.Len()) {
			c := f.Call(id)
			drawn := c.stretch()
			drawn.Thread = c.owner
			if (c.StartRow != None || c.Partial) && c.Stop >= c.Start && !yield(c, drawn) {
				return
			}
		}
	}
}

// IsInstant reports whether the call is a moment.
func (c *Call) IsInstant() bool { return c.kind == instant }
