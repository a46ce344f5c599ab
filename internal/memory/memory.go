// Package memory asks the system how much the program may still allocate, and keeps it within that.
package memory

import (
	"math"
	"os"
	"runtime/debug"
)

// addressSpace is what a process can count on where pointers have 32 bits.
const addressSpace = 2 << 30

// Available returns the bytes that can be allocated before the system steps in.
func Available() int64 {
	if math.MaxInt == math.MaxInt32 {
		return min(available(), addressSpace)
	}
	return available()
}

// StayWithinAvailable has the collector work harder as the heap nears what is available.
func StayWithinAvailable() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(Available() / 10 * 9)
	}
}

// Economize keeps the heap near what is live. Traces and tables have few pointers, so collecting often costs little.
func Economize() {
	const growthPercent = 15
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(growthPercent)
	}
}
