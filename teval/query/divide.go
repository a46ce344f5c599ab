package query

import (
	"context"
	"fmt"
	"regexp"

	"tracetui/internal/memory"
	"tracetui/internal/units"
)

// mostCuts bounds the instances that cutting at the edges of buckets may add.
const mostCuts = 20 * MostBuckets

var bucketOfStart = regexp.MustCompile(`^\s*bucket\s*\(\s*(start_)?ts\s*,`)

// divide cuts the stretches of a table of states at the edges of its buckets of time, as a window cuts them at its own.
// A bucket then holds the time that was spent in it.
func (r *Result) divide(ctx context.Context) error {
	column, width := r.TimeBuckets()
	if width == 0 || r.Set.Divided == nil || r.Query.Unpaired || !bucketOfStart.MatchString(r.keys[column].Name) {
		return nil
	}
	whole, shift := r.Set.Whole, r.Query.Shift
	bucketStart := func(ts int64) int64 { return ts - ((ts+shift)%width+width)%width }
	pieces, cuts := memory.Make[int32](whole.Count)[:0], int64(0)
	whole.Each(ctx, 0, whole.Count, func(index int, in *Instance) {
		cuts = min(cuts+max(in.Stop-1-bucketStart(in.Start), 0)/width, mostCuts+1)
		pieces = append(pieces, int32(int64(index)+1+cuts))
	})
	if cuts > mostCuts {
		return fmt.Errorf("such buckets would cut the stretches more than %s times: use wider ones, or a window", units.Count(mostCuts))
	}
	set := *r.Set
	set.Whole = Sections(pieces).List(func(index, from int, buffer []Instance) {
		whole.Read(index, buffer[:1])
		in := buffer[0]
		if Sections(pieces).Len(index) == 1 {
			return
		}
		for i := range buffer {
			start := bucketStart(in.Start) + int64(from+i)*width
			buffer[i].Fill(max(start, in.Start), start+min(width, in.Stop-start), in.StartRow, in.StopRow, in.Thread, in.Item)
		}
	})
	r.Set.Divided(&set)
	r.Set = &set
	return context.Cause(ctx)
}
