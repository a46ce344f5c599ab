package perfdata

import (
	"cmp"
	"slices"

	"tracetui/readers/internal/perffile"
)

// counters turns the running totals that samples read into what each gained.
// It keeps every reading, since a file need not hold them in time order.
type counters struct {
	// members lists, for an event that reads counters, the events that it reads. One may be nil.
	members map[*perffile.Attr][]*perffile.Attr
	series  map[seriesKey]*series
}

// A seriesKey names one instance of a group: on one CPU, or in one thread.
type seriesKey struct {
	leader *perffile.Attr
	id     uint64
	owner  int32
}

type series struct {
	readings []reading
	totals   []uint64 // a row for each reading, in file order
}

type reading struct {
	time   uint64
	number int64 // of the record
	row    int
}

func compareReadings(x, y reading) int {
	return cmp.Or(cmp.Compare(x.time, y.time), cmp.Compare(x.number, y.number))
}

func keyOf(s *perffile.Sample) seriesKey {
	key := seriesKey{leader: s.Attr, id: cmp.Or(s.Counts.ID(0), s.ID)}
	if s.Attr.CountsPerThread() {
		key.owner = s.TID
	} else if key.id == 0 {
		key.owner = s.CPU
	}
	return key
}

// note keeps a sample's totals, and returns about how many bytes that takes.
func (c *counters) note(file *perffile.File, s *perffile.Sample, number int64) int64 {
	if c.members == nil {
		c.members, c.series = map[*perffile.Attr][]*perffile.Attr{}, map[seriesKey]*series{}
	}
	n := s.Counts.Len()
	if c.members[s.Attr] == nil {
		for i := range n {
			c.members[s.Attr] = append(c.members[s.Attr], file.Member(s.Attr, &s.Counts, i))
		}
	}
	if n == 0 || n != len(c.members[s.Attr]) {
		return 0
	}
	key := keyOf(s)
	readings := c.series[key]
	if readings == nil {
		readings = new(series)
		c.series[key] = readings
	}
	readings.readings = append(readings.readings, reading{s.Time, number, len(readings.readings)})
	for i := range n {
		readings.totals = append(readings.totals, s.Counts.Value(i))
	}
	return int64(32 + 10*n)
}

func (c *counters) sort() {
	for _, s := range c.series {
		slices.SortFunc(s.readings, compareReadings)
	}
}

// gains appends what each counter of a sample gained since the reading before it. It reports false for a sample that note passed over.
func (c *counters) gains(dst []uint64, s *perffile.Sample, number int64) ([]uint64, bool) {
	n := s.Counts.Len()
	if n == 0 {
		return dst, false
	}
	readings := c.series[keyOf(s)]
	if readings == nil || len(readings.totals) != n*len(readings.readings) {
		return dst, false
	}
	at, found := slices.BinarySearchFunc(readings.readings, reading{time: s.Time, number: number}, compareReadings)
	for i := range n {
		gain := s.Counts.Value(i)
		// A total that falls has started again: a new thread has the old one's tid.
		if at > 0 {
			if before := readings.totals[readings.readings[at-1].row*n+i]; before <= gain {
				gain -= before
			}
		}
		dst = append(dst, gain)
	}
	return dst, found
}
