package memory

import (
	"os"
	"runtime/debug"
)

// Economize keeps the heap near what is live. Traces and tables have few pointers, so collecting often costs little.
func Economize() {
	const growthPercent = 10
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(growthPercent)
	}
}
