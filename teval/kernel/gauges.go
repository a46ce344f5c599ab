package kernel

import "strconv"

// A Gauge is a number that the kernel reports whenever it changes, for each value of a key.
type Gauge struct {
	Name, Event, Field, Key string
	// Rests is set if -1, in an unsigned field of 32 bits, means that there is no value.
	Rests bool
	Text  func(value int64) string
}

// Gauges lists those that a timeline shows without being asked.
var Gauges = []Gauge{
	{Name: "C-state", Event: "cpu_idle", Field: "state", Key: "cpu_id", Rests: true, Text: idleStateText},
	{Name: "frequency", Event: "cpu_frequency", Field: "state", Key: "cpu_id", Text: thousandthsOf("MHz")},
	{Name: "temperature", Event: "thermal_temperature", Field: "temp", Key: "thermal_zone", Text: thousandthsOf("°C")},
}

// idleStateText gives the driver's number for the state, which need not be the one in the processor's manual.
func idleStateText(state int64) string {
	if state < 0 {
		return "awake"
	}
	return "state " + strconv.FormatInt(state, 10)
}

func thousandthsOf(unit string) func(int64) string {
	return func(n int64) string { return strconv.FormatFloat(float64(n)/1e3, 'f', -1, 64) + " " + unit }
}
