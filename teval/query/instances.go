package query

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"tracetui/internal/memory"
	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/internal/greatest"
	"tracetui/teval/sheet"
)

func (r *Result) namedSubject(index int) Subject {
	in := r.list.At(index)
	subject := r.Subject(in)
	subject.Name = nameOf(r.keys, in)
	return subject
}

func (r *Result) isListed(index int) bool {
	return r.groupOf[index] != leftOut && !(r.Set.Repeated && r.nested(index, false))
}

// EachListed visits the instances that were selected, in no set order. The Instance is reused.
func (r *Result) EachListed(ctx context.Context, visit func(index int, in *Instance)) {
	r.list.EachBatch(ctx, 0, r.list.Count, func(first int, batch []Instance) {
		for i := range batch {
			if r.isListed(first + i) {
				visit(first+i, &batch[i])
			}
		}
	})
}

// listed returns the indexes of the instances that were selected.
func (r *Result) listed() []int32 {
	indexes := memory.Make[int32](r.Count())[:0]
	for index := range r.list.Count {
		if r.isListed(index) {
			indexes = append(indexes, int32(index))
		}
	}
	return indexes
}

// inStopOrder is listed, in the order of the instances' stop events.
func (r *Result) inStopOrder() []int32 {
	indexes := r.listed()
	if !r.Set.ByOwner {
		return indexes
	}
	rows := memory.Make[int32](len(indexes))[:0]
	r.EachListed(unstoppable, func(_ int, in *Instance) { rows = append(rows, in.StopRow) })
	byRow := sheet.New(len(rows), sheet.Numbers("row", sheet.Unsigned, func(id int) int64 { return int64(rows[id]) }))
	// The column exists, and nothing can cancel this.
	byRow, _ = byRow.Sorted(unstoppable, "row")
	ordered := memory.Make[int32](len(indexes))
	for i := range ordered {
		ordered[i] = indexes[byRow.ID(i)]
	}
	return ordered
}

// All yields the instances that were selected, without their names.
func (r *Result) All() iter.Seq[Subject] {
	return func(yield func(Subject) bool) {
		buffer := make([]Instance, 1)
		for _, index := range r.inStopOrder() {
			r.list.Read(int(index), buffer)
			if !yield(r.Subject(&buffer[0])) {
				return
			}
		}
	}
}

// Worst returns a row's instance of the greatest value, the earliest of several. An empty bucket has none.
func (r *Result) Worst(row int) Subject {
	if r.IsEmpty(row) {
		return Subject{Thread: model.NoThread, CPU: -1, StartRow: NoRow, StopRow: NoRow}
	}
	return r.namedSubject(int(r.rows[row].worst))
}

// between returns the instances whose value is in a range, greatest first and then earliest.
func (r *Result) between(least, most int64) []int {
	type candidate struct {
		index       int
		value, stop int64
	}
	var found []candidate
	r.EachListed(unstoppable, func(index int, in *Instance) {
		if value := r.valueOf(in); value >= least && value <= most {
			found = append(found, candidate{index, value, in.Stop})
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
func (r *Result) Rank(n int) (Subject, bool) {
	values := r.AllValues()
	if n < 1 || n > len(values) {
		return Subject{}, false
	}
	value := greatest.Nth(values, n)
	for _, v := range values {
		if v > value {
			n--
		}
	}
	ties := r.between(value, value)
	return r.namedSubject(ties[min(max(n, 1), len(ties))-1]), true
}

// Tail returns the instances at or above the 99th percentile, greatest first, and the median one.
func (r *Result) Tail() (tail []Subject, typical Subject) {
	if r.Count() == 0 {
		return nil, Subject{}
	}
	marks := teval.Percentiles(r.AllValues(), 50, 99)
	median, p99 := marks[0], marks[1]
	for _, index := range r.between(p99, Always.To) {
		tail = append(tail, r.namedSubject(index))
	}
	return tail, r.namedSubject(r.between(median, median)[0])
}

// instanceKeys lists the columns of Instances.
func (r *Result) instanceKeys() []Key {
	names := []string{"start_ts", "stop_ts", r.ValueColumn().Name, r.Set.ValueColumn().Name}
	if r.Query.Unpaired {
		names = append(names, "unpaired")
	}
	keys := slices.Clone(r.keys)
	for _, name := range slices.Concat(names, r.Set.Details, []string{"comm", "pid", "cpu"}) {
		// Details that the trace lacks are passed over.
		k, err := r.Key(name)
		if err == nil && !slices.ContainsFunc(keys, func(shown Key) bool { return shown.Name == name }) {
			keys = append(keys, k)
		}
	}
	return keys
}

// Instances returns a row for each instance, not yet sorted, and a function that gives the instance of a row's id.
func (r *Result) Instances() (sheet.Sheet, func(id int) Subject) {
	indexes, keys := r.listed(), r.instanceKeys()
	out := sheet.Sheet{Columns: keyColumns(keys), Rows: len(indexes), Order: []string{"-" + r.ValueColumn().Name, "start_ts"}}
	if r.Set.ByOwner {
		out.LastTie = "stop_ts"
	}
	for i := len(r.keys); i < len(keys); i++ {
		out.Columns[i].Key = false
	}
	out.Cell = func(id, column int) sheet.Cell { return r.cellOf(int(indexes[id]), &keys[column]) }
	return out, func(id int) Subject { return r.namedSubject(int(indexes[id])) }
}
