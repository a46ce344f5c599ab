package schedule

// With many threads, nearly every read of a record or of a thread's state misses the
// processor's cache. Reading a batch of them in one short loop lets the misses overlap.

import (
	"tracetui/internal/scan"
	"tracetui/model"
)

// manyThreads is more than the processor's cache holds the state of. Reading ahead then pays.
const manyThreads = 1 << 12

// fetchRecords brings the records of some events into the cache.
func fetchRecords(trace *model.Trace, rows []int32) (sum int32) {
	for _, row := range rows {
		sum += int32(trace.Event(int(row)).PID())
	}
	return sum
}

// fetchField does the same for a field that lies far into its record.
func fetchField(trace *model.Trace, rows []int32, field scan.Field) (sum int32) {
	for _, row := range rows {
		value, _ := field.Int(trace.Event(int(row)))
		sum += int32(value)
	}
	return sum
}
