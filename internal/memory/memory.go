// Package memory asks the system how much the program may still allocate.
package memory

import "math"

// addressSpace is what a process can count on where pointers have 32 bits.
const addressSpace = 2 << 30

// Available returns the bytes that can be allocated before the system steps in.
func Available() int64 {
	if math.MaxInt == math.MaxInt32 {
		return min(available(), addressSpace)
	}
	return available()
}
