package analysis

import (
	"cmp"
	"iter"
	"slices"

	"tracetui/model"
	"tracetui/teval"
)

// An Instance is one interval of a table, or any stretch of a thread's or a CPU's time.
type Instance struct {
	Start, Stop int64
	// Value is what its table takes statistics of: mostly Stop - Start.
	Value  int64
	Thread model.Thread
	CPU    int // -1 if unknown
	// OfCPU is set when it belongs to the CPU, and not to the thread.
	OfCPU bool
	// StartRow and StopRow are the events at its ends, or -1.
	StartRow, StopRow int
	// Name says what it is, for sentences. It may be empty.
	Name string
	// Aside is what its table has to say of any explanation of it. It may be empty.
	Aside string
}

func (in Instance) asides() []string {
	if in.Aside == "" {
		return nil
	}
	return []string{in.Aside}
}

func (r *Result) instance(in *instance) Instance {
	return Instance{
		Start: in.start, Stop: in.stop, Value: r.set.valueOf(in), Thread: r.threadOf(in), CPU: r.cpuOf(in),
		OfCPU: r.set.ofCPU != nil && r.set.ofCPU(in), StartRow: int(in.startRow), StopRow: int(in.stopRow), Aside: r.set.aside,
	}
}

func (r *Result) namedInstance(index int) Instance {
	out := r.instance(r.list.at(index))
	out.Name = r.RowName(int(r.groupOf[index]))
	return out
}

func (r *Result) isListed(index int) bool {
	return r.groupOf[index] != leftOut && !(r.set.repeated && r.nested(index, false))
}

// All yields the instances that were selected, without their names.
func (r *Result) All() iter.Seq[Instance] {
	return func(yield func(Instance) bool) {
		const stride = 1 << 12
		for from, more := 0, true; from < r.list.count && more; from += stride {
			r.list.each(from, from+min(stride, r.list.count-from), func(index int, in *instance) {
				more = more && (!r.isListed(index) || yield(r.instance(in)))
			})
		}
	}
}

// Worst returns a row's instance of the greatest value, the earliest of several.
func (r *Result) Worst(row int) Instance { return r.namedInstance(r.groups[row].worst) }

// between returns the instances whose value is in a range, greatest first and then earliest.
func (r *Result) between(least, greatest int64) []int {
	type candidate struct {
		index       int
		value, stop int64
	}
	var found []candidate
	r.list.each(0, r.list.count, func(index int, in *instance) {
		if !r.isListed(index) {
			return
		}
		if v := r.set.valueOf(in); v >= least && v <= greatest {
			found = append(found, candidate{index, v, in.stop})
		}
	})
	slices.SortStableFunc(found, func(x, y candidate) int { return cmp.Or(cmp.Compare(y.value, x.value), cmp.Compare(x.stop, y.stop)) })
	indexes := make([]int, len(found))
	for i, c := range found {
		indexes[i] = c.index
	}
	return indexes
}

// Rank returns the instance with the n-th greatest value, counting from 1.
func (r *Result) Rank(n int) (Instance, bool) {
	values := r.AllValues()
	if n < 1 || n > len(values) {
		return Instance{}, false
	}
	// Half a place below the rank keeps rounding from reaching the next one.
	value := teval.Percentiles(values, 100*(float64(len(values)-n)+0.5)/float64(len(values)))[0]
	for _, v := range values {
		if v > value {
			n--
		}
	}
	ties := r.between(value, value)
	return r.namedInstance(ties[min(max(n, 1), len(ties))-1]), true
}

// Tail returns the instances at or above the 99th percentile, greatest first, and the median one.
func (r *Result) Tail() (tail []Instance, typical Instance) {
	if r.Count() == 0 {
		return nil, Instance{}
	}
	marks := teval.Percentiles(r.AllValues(), 50, 99)
	for _, index := range r.between(marks[1], always.To) {
		tail = append(tail, r.namedInstance(index))
	}
	return tail, r.namedInstance(r.between(marks[0], marks[0])[0])
}

// Instances returns a row for each instance, not yet sorted, and a function that gives the instance of a row's id.
func (r *Result) Instances() (Sheet, func(id int) Instance) {
	indexes := make([]int32, 0, r.Count())
	for index := range r.list.count {
		if r.isListed(index) {
			indexes = append(indexes, int32(index))
		}
	}
	names := []string{"start_ts", "stop_ts", r.Value.Name}
	if r.Query.Unpaired {
		names = append(names, "unpaired")
	}
	keys := slices.Clone(r.keys)
	for _, name := range slices.Concat(names, r.set.details, []string{"comm", "pid", "cpu"}) {
		// Details that the trace lacks are passed over.
		if k, err := r.key(name); err == nil && !slices.ContainsFunc(keys, func(shown key) bool { return shown.name == name }) {
			keys = append(keys, k)
		}
	}
	sheet := Sheet{Columns: keyColumns(keys), Rows: len(indexes), Order: []string{"-" + r.Value.Name, "start_ts"}}
	for i := range sheet.Columns[len(r.keys):] {
		sheet.Columns[len(r.keys)+i].Key = false
	}
	sheet.Cell = func(id, column int) Cell {
		index := int(indexes[id])
		if column < len(r.keys) {
			return r.groups[r.groupOf[index]].keys[column]
		}
		return keys[column].cell(r.list.at(index))
	}
	return sheet, func(id int) Instance { return r.namedInstance(int(indexes[id])) }
}
