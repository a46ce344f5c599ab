package memory

import (
	"os"
	"runtime/debug"
	"sync"
)

// How far the heap may grow between collections, in percent.
const (
	usualGrowth      = 100
	economicalGrowth = 15
)

var pace struct {
	sync.Mutex
	economical bool
	relaxers   int
}

func setPace(change func()) {
	pace.Lock()
	defer pace.Unlock()
	change()
	switch {
	case !pace.economical || os.Getenv("GOGC") != "":
	case pace.relaxers > 0:
		debug.SetGCPercent(usualGrowth)
	default:
		debug.SetGCPercent(economicalGrowth)
	}
}

// Economize keeps the heap near what is live. Traces and tables have few pointers, so collecting often costs little.
func Economize() { setPace(func() { pace.economical = true }) }

// Relax suspends that until its result is called, for work that keeps nearly all that it allocates.
func Relax() (resume func()) {
	setPace(func() { pace.relaxers++ })
	return func() { setPace(func() { pace.relaxers-- }) }
}
