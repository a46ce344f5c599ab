//go:build !linux

package memory

import "math"

// These systems page out what does not fit; they do not kill.
func available(int64) int64 { return math.MaxInt64 }

// PreferHugePages does nothing on this system.
func PreferHugePages[T any]([]T) {}

// RestartIfCapped does nothing on this system.
func RestartIfCapped() {}
