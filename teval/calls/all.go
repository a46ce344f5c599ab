package calls

import (
	"iter"

	"tracetui/model"
)

// Started yields the calls whose start was seen, each after the one that it lies in.
func (f *Forest) Started() iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		for id := range int32(f.Len()) {
			c := f.Call(id)
			if (c.StartRow != None || c.Partial) && c.Stop >= c.Start && !yield(c) {
				return
			}
		}
	}
}

// IsApart reports whether the call is a span that may overlap others.
func (c *Call) IsApart() bool { return c.kind == apart }

// IsInstant reports whether the call is a moment.
func (c *Call) IsInstant() bool { return c.kind == instant }

// Owner is the thread in whose lanes the call is drawn.
func (c *Call) Owner() model.Thread { return c.owner }
