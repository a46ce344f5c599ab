package query

import (
	"context"
	"math"
	"slices"

	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/sheet"
)

// A Set is a table's instances and what can be asked of them. Only Whole is
// required. Its functions must accept unpaired instances, and be safe for concurrent use.
type Set struct {
	Whole, Unpaired List
	Pairing         *teval.Counts // nil where nothing is paired
	// Clipped is set when the lists are already cut to the window.
	Clipped bool
	// Divided, if set, lets buckets of time cut the instances. It amends a copy of the set whose instances are such pieces.
	Divided func(*Set)
	// ByOwner is set when Whole goes through one thread or CPU after another, and not in the order of the stops.
	ByOwner bool
	Notes   []string

	Keying
	Ends
	Ownership
	Figures
	Nesting
}

// Keying is what instances are grouped by.
type Keying struct {
	By   []string // the default keys
	Keys []Key    // of two with one name, the first counts
	// Details names the keys worth showing beside each instance.
	Details []string
	// Life, if set, is one of the keys. It keeps apart, when grouping by pid, the threads that used the same one.
	Life *Key
}

// Ends holds the types of the events at the two ends, whose fields are keys too.
type Ends struct {
	Starts, Stops []*model.Type
	// Instant is set when the two ends are one event.
	Instant bool
	// SharesFields is set where a field belongs to the instance, whichever end gives it.
	SharesFields bool
	// Steps, if set, lists the rows between an instance's ends without which its stop would not find its start.
	Steps func(*Instance) []int32
}

// Both lists the types at both ends.
func (e Ends) Both() []*model.Type { return slices.Concat(e.Starts, e.Stops) }

// Ownership says whose an instance is.
type Ownership struct {
	// OfCPU, if set, picks the instances that belong to a CPU and not to a thread.
	OfCPU func(*Instance) bool
	CPU   func(*Instance) int // the stop event's by default
	// Overdue, if set, picks the instances that are Subject.Overdue.
	Overdue func(*Instance) bool
	// Aside is a note for every explanation of an instance.
	Aside string
}

// Figures is a table's columns.
type Figures struct {
	// Value says what Instance.Value is, if it is not the duration.
	Value    sheet.Column
	Measures []Measure
	// Sampled is set if the values are the periods of samples. It says what they count, by the ID of their type.
	Sampled map[int]string
	// Main, if set, names the measure that rows are sorted by. The table then has its measures in place of statistics.
	Main string
	// OnlyCounts is set when the one measure is the number of instances, and they come in time order with no value.
	OnlyCounts bool
	// AddUp, if set, adds an instance to the totals of all the measures in one call.
	AddUp func(in *Instance, totals []Total)
	// Peak, if set, is that of all the instances. A table that found it during the scan spares its summary a pass.
	Peak *Peak
	// Concern, if set, ranks an instance before its value does, when a summary names the worst.
	Concern func(*Instance) Concern
	// ForMain lists, where instances are Repeated, those with no Parent. No other adds to Main, so a summary groups only these.
	ForMain *List
	// Tally, if set, is a quicker way than grouping to the number of the instances that the trace owns, and to each row's total of Main.
	Tally func(context.Context) (count int, rows []Tallied)
}

// Nesting says how instances lie in each other, and in call stacks.
type Nesting struct {
	// Parent returns the index of the instance around one, or -1.
	Parent func(index int) int
	// Repeated is set when an instance inside another is the same thing again, and is not listed.
	Repeated bool
	// Stack returns an instance's call stack: its event's by default.
	Stack func(*Instance) model.Stack
	// Weight is an instance's own part in a flame graph: its value by default.
	Weight func(*Instance) int64
}

// ValueColumn is the name and the unit of Instance.Value.
func (f *Figures) ValueColumn() sheet.Column {
	if f.Value.Name == "" {
		return sheet.Column{Name: "duration", Unit: sheet.Duration}
	}
	return f.Value
}

// A Measure is a further column: a sum or a maximum over a row's instances.
type Measure struct {
	Name string
	Unit sheet.Unit
	Of   func(*Instance) sheet.Cell
	Max  bool
	// Once leaves out an instance that lies inside another of its row.
	Once bool
	// ShareOf, if not 0, makes the column a percentage of that total.
	ShareOf int64
	// Ratio, if set, makes the column the total of one measure over that of another.
	Ratio *[2]string
}

// Quotient makes a measure of two others, which the table must have too.
func Quotient(name string, over, under Measure) Measure {
	return Measure{
		Name: name, Unit: sheet.Decimal, Ratio: &[2]string{over.Name, under.Name},
		Of: func(in *Instance) sheet.Cell {
			x, y := over.Of(in), under.Of(in)
			return sheet.Decimal.Cell(float64(x.Number)/float64(y.Number), x.Valid && y.Number > 0)
		},
	}
}

// divide keeps two decimals.
func divide(over, under sheet.Cell) sheet.Cell {
	if under.Number <= 0 {
		return sheet.Cell{}
	}
	hundredths := math.Round(min(100*float64(over.Number)/float64(under.Number), 1e14))
	return sheet.Maybe(int64(hundredths)*(sheet.Million/100), over.Valid)
}

// A Total is a measure of some instances, in a quarter of the room of a cell.
type Total int64

// NoTotal is the total of no values, and tooLarge one that does not fit. Both are shown as empty.
const (
	NoTotal  Total = math.MinInt64
	tooLarge Total = math.MaxInt64
)

// Add adds a value.
func (t *Total) Add(n int64) {
	switch {
	case *t == NoTotal:
		*t = Total(n)
	case *t == tooLarge, n > 0 && *t > tooLarge-Total(n):
		*t = tooLarge
	default:
		*t += Total(n)
	}
}

// Cell returns the total as it is shown.
func (t Total) Cell() sheet.Cell { return sheet.Maybe(int64(t), t != NoTotal && t != tooLarge) }

// join is combine for a total of further instances.
func (m *Measure) join(total *Total, other Total) {
	m.combine(total, sheet.Maybe(int64(other), other != NoTotal))
}

func (m *Measure) combine(total *Total, cell sheet.Cell) {
	switch {
	case !cell.Valid:
	case m.Max:
		*total = max(*total, Total(cell.Number))
	default:
		total.Add(cell.Number)
	}
}
