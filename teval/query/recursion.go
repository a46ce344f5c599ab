package query

import "tracetui/internal/memory"

// findRecursion marks the instances that lie inside another of their own row. It goes through
// each tree once, where asking each instance for all those around it would cost the square of the depth.
func (r *Result) findRecursion() []bool {
	const none = -1
	count := r.list.Count
	// firstInside leads to one instance inside another, and beside from that to the others.
	firstInside, beside := memory.Filled[int32](count, none), memory.Make[int32](count)
	var path []int32
	for index := range int32(count) {
		if parent := r.Set.Parent(int(index)); parent < 0 {
			path = append(path, index)
		} else {
			beside[index], firstInside[parent] = firstInside[parent], index
		}
	}
	recurs, openInRow := memory.Make[bool](count), memory.Make[int32](len(r.rows))
	// The path has the instances still to enter and, as complements, those to leave.
	for len(path) > 0 {
		index := path[len(path)-1]
		path = path[:len(path)-1]
		if index < 0 {
			openInRow[r.RowOf(int(^index))]--
			continue
		}
		if row := r.RowOf(int(index)); row != leftOut {
			recurs[index] = openInRow[row] > 0
			openInRow[row]++
			path = append(path, ^index)
		}
		for inner := firstInside[index]; inner != none; inner = beside[inner] {
			path = append(path, inner)
		}
	}
	return recurs
}
